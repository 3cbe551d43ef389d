"""The tables of docs/chores.md. Thresholds are chosen on validation houses, and then kept.

    python benchmarks/elba_tables.py --out runs/elba

The same command resumes.
"""

import argparse
import json
from pathlib import Path

import mteqa
from mteqa.evaluation.intervals import Tally

VALIDATION, TEST = "seed:600..614", "seed:700..729"
THRESHOLDS = {"entropy": (0.6, 0.9, 1.2), "gradient": (2, 3, 4)}


def run(out, houses, agent="elba", *use):
    path = out / f"{' '.join([houses, agent, *use]).replace('/', '_')}.json"
    if not path.exists():
        path.write_text(json.dumps(mteqa.evaluate_chores(houses, agent, use)))
    return json.loads(path.read_text())


def gain(before, after):
    """Paired, with an interval over houses."""
    tally = Tally()
    for a, b in zip(before["episodes"], after["episodes"], strict=True):
        tally.add("gain", a["house"], 100 * (b["success"] - a["success"]))
    mean = tally.mean("gain")
    return f"{mean.value:+.1f} ({mean.interval[0]:+.1f} to {mean.interval[1]:+.1f})"


def row(name, own, never):
    low, high = (100 * each for each in own["intervals"]["success"])
    success, conditions = (
        f"{100 * own[each]:.1f} [{100 * own[each + '_weighted']:.1f}]"
        for each in ("success", "goal_conditions")
    )
    counts = f"{own['questions']:.2f} | {own['questions_kept']:.2f}"
    cells = name, success, f"{low:.1f} to {high:.1f}", gain(never, own), conditions, counts
    print(f"| {' | '.join(cells)} |", flush=True)


def main(out):
    out.mkdir(parents=True, exist_ok=True)
    chosen = {}
    for measure, levels in THRESHOLDS.items():
        keys = [f"confusion={measure}:threshold={each}" for each in levels]
        runs = {key: run(out, VALIDATION, "elba", key) for key in keys}
        chosen[measure] = max(runs, key=lambda e: (runs[e]["success"], -runs[e]["questions"]))
        for key, own in runs.items():
            print(f"{key}: {own['success']:.1%} with {own['questions']:.2f} questions", flush=True)
    never, entropy = run(out, TEST), chosen["entropy"]
    rows = {
        "never": never,
        "the oracle actioner": run(out, TEST, "oracle"),
        **{key: run(out, TEST, "elba", key) for key in chosen.values()},
        **{f"budget={n}": run(out, TEST, "elba", f"{entropy},budget={n}") for n in (1, 2)},
        **{
            f"rate={p}": run(out, TEST, "elba", f"confusion=random:rate={p}")
            for p in (0.05, 0.1, 0.2)
        },
        **{f"mask={e}": run(out, TEST, f"elba:mask={e}", entropy) for e in ("empty", "unk")},
    }
    print("\n| asking | success | interval | gain | goal conditions | consulted | kept |")
    for name, own in rows.items():
        row(name, own, never)
    for asked in (name for name in rows if name.startswith(("confusion", "budget"))):
        for control in (name for name in rows if name.startswith("rate")):
            print(f"{asked} against {control}: {gain(rows[control], rows[asked])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    main(parser.parse_args().out)
