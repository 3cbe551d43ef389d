"""The shipped agent at --batch 1 and at --batch 128: the time, and the answers that differ.

python benchmarks/batching.py --limit 512
"""

import argparse

import mteqa


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="paper")
    parser.add_argument("--limit", type=int, default=512)
    options = parser.parse_args()
    mteqa.evaluate("standard", options.agent, limit=2, progress=False)  # Loads the compiled code.
    many, one = (
        mteqa.evaluate("standard", options.agent, limit=options.limit, batch=size, progress=False)
        for size in (128, 1)
    )
    fast, slow = many.summary["seconds"], one.summary["seconds"]
    pairs = list(zip(many.episodes(), one.episodes(), strict=True))
    print(f"batch 1: {slow:.0f} s; batch 128: {fast:.0f} s; {slow / fast:.1f} times as fast")
    for key in "answer", "steps":
        print(f"{key}: {sum(a[key] != b[key] for a, b in pairs)} of {len(pairs)} differ")


if __name__ == "__main__":
    main()
