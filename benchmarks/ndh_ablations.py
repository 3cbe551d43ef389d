"""Trains the sequence-to-sequence model for each row of the paper's Tables 3 and 4, and scores it.

    python benchmarks/ndh_ablations.py NDH_FOLDER --out runs/ndh

The folder holds val_seen.json, val_unseen.json, connectivity/, CVDN's two files of regions and
viewpoint-objects.json.gz. The same command resumes.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import mteqa

SIZE = "--hidden 64 --embedding 32 --batch 64 --iterations 1000 --learning-rate 0.006 --dropout 0"
SUPERVISIONS = "oracle", "navigator", "mixed"
ROWS = {
    "neither": ("--face-arrival --history none --blind", "0.69, 1.32, 1.07"),
    "views only": ("--face-arrival --history none", "0.85, 1.38, 1.15"),
    "words only": ("--face-arrival --history all --blind", "1.68, 1.39, 1.64"),
    "target": ("--face-arrival --history target", "0.74, 1.33, 1.29"),
    "and last answer": ("--face-arrival --history answer", "1.14, 1.62, 2.05"),
    "and its question": ("--face-arrival --history exchange", "1.11, 1.70, 1.83"),
    "all dialog": ("--face-arrival --history all", "1.23, 1.98, 2.10"),
    "and past views": ("--face-arrival --history all --nav-history", "1.19, 1.86, 1.84"),
    "all dialog, recorded heading": ("--history all", "1.23, 1.98, 2.10"),
}
"""Each one's flags, and the paper's goal progress on val_unseen."""


def unless_there(made: Path, *arguments: object) -> None:
    if not made.exists():
        command = [sys.executable, "-m", "mteqa", *map(str, arguments)]
        subprocess.run(command, check=True, stdout=sys.stderr)


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    graphs, unseen, games = data / "connectivity", data / "val_unseen.json", out / "games.json"
    world = "--graphs", graphs, "--objects", data / "viewpoint-objects.json.gz"
    drawn = "--games", 2000, "--apart-from", unseen
    unless_there(games, "cvdn", "generate", *drawn, "--out", games, *world)
    sources, files = ("--episodes", games, "--episodes", data / "val_seen.json"), {}
    for kind in SUPERVISIONS[::-1]:
        for name, (flags, _) in ROWS.items():
            folder = out / f"{kind}-{name.replace(',', '').replace(' ', '-')}"
            recipe = *SIZE.split(), *flags.split(), "--supervision", kind, "--out", folder
            unless_there(folder / "card.json", "ndh", "train", *sources, *recipe, *world)
            file = files[name, kind] = folder / "val_unseen.json"
            scored = "--agent", folder, "--episodes", unseen, "--out", file
            unless_there(file, "ndh", "run", *scored, *world)
    found = mteqa.score_ndh(list(files.values()), unseen, graphs=graphs)
    print(f"| input | {' | '.join(SUPERVISIONS)} | the paper |\n|---|---|---|---|---|")
    for name, (_, paper) in ROWS.items():
        runs = (found["runs"][str(files[name, kind])] for kind in SUPERVISIONS)
        cells = (f"{e['goal_progress']:.2f} in {e['path_length']:.1f}" for e in runs)
        print(f"| {name} | {' | '.join(cells)} | *{paper}* |")
    print("\n| A | B | B - A, m | corrected p |\n|---|---|---|---|")
    for each in found["tests"]:
        a, b = (Path(each[side]).parent.name for side in "ab")
        print(f"| {a} | {b} | {each['difference']:+.2f} | {each['corrected_p']:.2g} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    main(**vars(parser.parse_args()))
