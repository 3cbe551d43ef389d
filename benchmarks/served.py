"""Throughput against a stand-in server that takes 300 ms a call, and fails one call in seven.

python -m benchmarks.served --limit 150
"""

import argparse
import os
import tempfile
from pathlib import Path

import mteqa
from mteqa.files.paths import cache_folder
from tests.modules.served.mock_server import MockServer, Refusal

KEY = "sk-benchmark-0123456789"
_FAULTS = Refusal(500), Refusal(429), Refusal(503)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, default=150)
    limit = parser.parse_args().limit
    os.environ["OPENAI_API_KEY"] = KEY
    with tempfile.TemporaryDirectory() as name, MockServer(seconds=0.3) as server:
        folder = Path(name)
        server.reply = lambda seen: "red" if seen.number % 7 else _FAULTS[seen.number % 3]
        rows = (f"What color is the {each}?,{house}" for house, each in _named_things(limit))
        (folder / "q.csv").write_text("\n".join(["question,house", *rows]))
        mteqa.evaluate(folder / "q.csv", "oracle", limit=2, progress=False)  # It compiles.
        # Another name of the model has none of the first run's replies in the cache.
        runs = {"one at a time": "first,concurrency=1", "default": "second", "rerun": "second"}
        for label, options in runs.items():
            spec = f"served:url={server.url},resolution=128,model={folder.name}-{options}"
            before, out = len(server.seen), folder / label
            found = mteqa.evaluate(
                folder / "q.csv", "oracle", {"query": spec}, out=out, progress=False
            )
            summary = found.summary
            print(
                f"{label}: {found.n} episodes, {summary['failed'] + summary['abstained']} lost, "
                f"{len(server.seen) - before} requests, {summary['seconds']:.1f} s"
            )
        files = [*folder.rglob("*"), *(cache_folder() / "replies").rglob("*")]
        with_key = sum(KEY.encode() in each.read_bytes() for each in files if each.is_file())
        print(f"files with the key: {with_key} of {len(files)}")


def _named_things(count: int) -> list[tuple[str, str]]:
    """Objects that are the only ones of their kind in their houses, and can be seen."""
    found: list[tuple[str, str]] = []
    for house in (f"seed:{seed}" for seed in range(count)):
        objects = mteqa.load_house(house).objects
        kinds = [each.category for each in objects]
        large = (each for each in objects if each.volume > 0.05 and not each.enclosed)
        found += [(house, each.category) for each in large if kinds.count(each.category) == 1]
        if len(found) >= count:
            break
    return found[:count]


if __name__ == "__main__":
    main()
