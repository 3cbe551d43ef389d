"""What asking does for the paper's navigator. Thresholds are chosen on the val split.

    python benchmarks/asking_paper.py --out runs/asking

The same command resumes.
"""

import argparse
from pathlib import Path

import mteqa

THRESHOLDS = {"entropy": (0.6, 0.9), "gradient": (0.3, 0.5)}
LIMITS = {"val": 300, "test": 600}


def run(out, split, when=None):
    use, folder = {"confusion": when} if when else {}, out / f"{split} {when}"
    return mteqa.evaluate("standard", "paper", use, split=split, limit=LIMITS[split], out=folder)


def main(out):
    chosen = []
    for measure, levels in THRESHOLDS.items():
        keys = [f"{measure}:threshold={each}" for each in levels]
        chosen.append(max(keys, key=lambda each: run(out, "val", each).forced_accuracy))
    never = run(out, "test")
    print("| asking | forced accuracy | gain | in the room | at the object | consulted | kept |")
    for when in None, *chosen, "random:rate=0.1":
        own = run(out, "test", when)
        gain, summary = mteqa.compare(never, own), own.summary
        low, high = (100 * each for each in gain["interval"])
        cells = [f"`{when or 'never'}`", f"{100 * own.forced_accuracy:.1f}"]
        cells += [f"{100 * gain['difference']:+.1f} ({low:+.1f} to {high:+.1f})"]
        cells += [f"{100 * summary[each]:.1f}" for each in ("r_T", "h_T")]
        cells += [f"{summary[each]:.2f}" for each in ("questions", "questions_kept")]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    main(parser.parse_args().out)
