"""Tables 5, 6 and 7 of the MT-EQA paper, and its claims, on the test split of `standard`.

    python benchmarks/paper_tables.py --out runs/tables

It prints the Markdown of docs/results.md. Each row is a run under --out, so it resumes.
"""

import argparse
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import mteqa
from mteqa.grammars.english.question_types import QUESTION_TYPES

PATHS = {"navigate": "oracle"}
BEST_VIEW = {"navigate": "oracle", "select": "oracle"}
FULL, IMITATION = "Nav(RL)+Ctrl+cVQA", "Nav+Ctrl+cVQA"
WITH_SELECT, SEQUENCE = "[ShortestPath] + Ctrl + cVQA", "[ShortestPath] + seq-VQA"
WALKING = {
    "Nav+cVQA": ("paper-no-controller-imitation", {}),
    "Nav(RL)+cVQA": ("paper-no-controller", {}),
    IMITATION: ("paper-imitation", {}),
    FULL: ("paper", {}),
}
GUIDED = {
    "[BestView] + attn-VQA (cnn)": ("paper-attention-vqa", {}),
    "[BestView] + cVQA (cnn)": ("paper-cnn-vqa", {}),
    "[ShortestPath+BestView] + Ctrl + cVQA": ("paper", BEST_VIEW),
    SEQUENCE: ("paper-sequence-vqa", {}),
    WITH_SELECT: ("paper", PATHS),
}
CHECKS = {
    "every frame blanked": ("paper:blank=true", {}),
    "learned comparators, oracles elsewhere": ("paper", {**BEST_VIEW, "query": "oracle"}),
}
CLAIMS = [
    ("RL helps, with a controller", FULL, IMITATION),
    ("RL helps, without one", "Nav(RL)+cVQA", "Nav+cVQA"),
    ("the controller helps", FULL, "Nav(RL)+cVQA"),
    ("SELECT beats seq-VQA", WITH_SELECT, SEQUENCE),
]
TYPES = [
    kind
    for word in ("color", "object_size", "dist", "room_size")
    for kind in sorted(QUESTION_TYPES)
    if word in kind
]

# The paper's own figures, by row.
TABLE_5 = [
    (5.41, -0.64, 0.19, 0.15, 36, 34, 60, 153.13, 58.42, 53.29, 51.46, 53.24),
    (3.80, 0.10, 0.33, 0.30, 46, 40, 62, 144.80, 67.57, 55.91, 53.28, 57.40),
    (5.25, -0.56, 0.20, 0.18, 36, 37, 70, 145.20, 59.73, 53.48, 49.04, 54.44),
    (3.60, 0.16, 0.33, 0.29, 48, 43, 72, 127.71, 72.22, 59.97, 54.92, 61.45),
]
TABLE_6 = [
    (64.15, 52.47, 57.85, 55.68, 49.38, 48.37, 53.24),
    (71.24, 53.92, 74.38, 60.81, 51.23, 46.66, 57.40),
    (66.41, 52.65, 57.85, 53.48, 49.38, 48.37, 54.44),
    (72.68, 58.19, 76.86, 63.37, 54.94, 55.57, 61.45),
]
TABLE_7 = [
    (71.16, 59.56, 65.29, 65.93, 58.64, 49.74, 60.50),
    (82.92, 72.70, 80.99, 83.88, 69.75, 64.32, 74.14),
    (90.70, 85.49, 82.64, 88.64, 68.52, 71.87, 82.88),
    (53.32, 54.44, 51.24, 50.55, 47.53, 49.74, 52.36),
    (76.09, 69.11, 75.21, 79.49, 64.20, 61.23, 69.77),
]
NAVIGATION = (
    "d_T | d_Δ | h_T | IoU ratio | %stop_o | %r_T | %stop_r | length | easy | medium | hard "
    "| overall"
)
BY_TYPE = "colour, in room | colour, across | size, in room | size, across | distance | room size"


def forced(group: dict[str, Any]) -> str:
    return f"{100 * group['forced_accuracy']:.1f}"


def overall(summary: dict[str, Any]) -> str:
    low, high = summary["intervals"]["forced_accuracy"]
    return f"**{forced(summary)}** ({100 * low:.1f} to {100 * high:.1f})"


def navigation(summary: dict[str, Any]) -> list[str]:
    cells = [f"{summary[key]:.2f}" for key in ("d_T", "d_delta", "h_T", "iou_ratio")]
    cells += [f"{100 * summary[key]:.0f}" for key in ("stop_object", "r_T", "stop_room")]
    levels = (summary["by_difficulty"].get(each) for each in ("easy", "medium", "hard"))
    cells += [
        f"{summary['episode_length']:.0f}",
        *(forced(each) if each else "" for each in levels),
    ]
    return [*cells, overall(summary)]


def by_type(summary: dict[str, Any]) -> list[str]:
    return [*(forced(summary["by_type"][kind]) for kind in TYPES), overall(summary)]


def table(title: str, columns: str, rows: list[list[str]]) -> None:
    print(f"\n## {title}\n\n| | {columns} |\n|{'---|' * (columns.count('|') + 2)}")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def beside(ours: list[tuple[str, list[str]]], theirs: list[Any]) -> list[list[str]]:
    rows = []
    for (name, cells), figures in zip(ours, theirs, strict=True):
        rows += [[name, *cells], ["*the paper*", *(f"*{each:g}*" for each in figures)]]
    return rows


def verdict(claim: str, value: float, low: float, high: float) -> list[str]:
    holds = "holds" if low > 0 else "fails" if high < 0 else "is not shown"
    return [claim, f"{100 * value:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})", holds]


def paired(claim: str, better: mteqa.Evaluation, worse: mteqa.Evaluation) -> list[str]:
    found = mteqa.compare(worse, better)
    return verdict(claim, found["difference"], *found["interval"])


def easy_beats_hard(run: mteqa.Evaluation) -> list[str]:
    """The two are different questions in the same houses, so both are resampled together."""
    houses: dict[str, Any] = {}
    for each in (each for each in run.episodes() if each["difficulty"] != "medium"):
        own = houses.setdefault(each["house"], np.zeros((2, 2)))
        own[int(each["difficulty"] == "hard")] += each["forced"], 1
    sums = np.array(list(houses.values()))
    drawn = np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))
    totals = np.concatenate([sums.sum(axis=0)[None], sums[drawn].sum(axis=1)])
    gaps = (totals[..., 0] / totals[..., 1]) @ [1, -1]
    return verdict("easy beats hard", gaps[0], *np.nanquantile(gaps[1:], [0.025, 0.975]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--workers", type=int, default=2)
    options, runs = parser.parse_args(), {}
    for name, (agent, use) in (WALKING | GUIDED | CHECKS).items():
        out = options.out / re.sub(r"\W+", "-", name).strip("-")
        flags = {"limit": options.limit, "workers": options.workers, "out": out}
        runs[name] = mteqa.evaluate("standard", agent, use, split="test", **flags)

    def rows(names: Iterable[str], cells: Any) -> list[tuple[str, list[str]]]:
        return [(name, cells(runs[name].summary)) for name in names]

    types = f"{BY_TYPE} | overall"
    table(
        "Table 5: navigation and accuracy", NAVIGATION, beside(rows(WALKING, navigation), TABLE_5)
    )
    table("Table 6: accuracy by type", types, beside(rows(WALKING, by_type), TABLE_6))
    table("Table 7: with oracle paths", types, beside(rows(GUIDED, by_type), TABLE_7))
    claims = [paired(claim, runs[a], runs[b]) for claim, a, b in CLAIMS]
    claims.append(easy_beats_hard(runs[FULL]))
    table("The paper's claims", "points gained (95% interval) | here it", claims)
    table("Checks", types, [[name, *by_type(runs[name].summary)] for name in CHECKS])


if __name__ == "__main__":
    main()
