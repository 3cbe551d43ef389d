"""mteqa compare"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, table


@command
@click.argument("run_a", type=options.PATH)
@click.argument("run_b", type=options.PATH)
@click.option(
    "--show",
    metavar="N",
    type=click.IntRange(min=0),
    default=10,
    help="List so many flips each way. --json and --csv have them all.",
)
@click.option("--csv", metavar="F.csv", type=options.PATH, help="Write the flipped episodes.")
@options.overwrite
def compare(run_a: Path, run_b: Path, show: int, csv: Path | None, overwrite: bool) -> Output:
    """Give the paired difference between two runs, and the episodes that flipped.

    Each is a folder from eval --out or diagnose --out. Differences are B less A.
    """
    from mteqa.analysis.tables import points, span
    from mteqa.api import diagnosing

    found = diagnosing.compare(run_a, run_b, csv=csv, overwrite=overwrite)
    rows = [("forced accuracy", "n", "A", "B", "B - A", "95% interval", "gained", "lost")]
    for name, each in [("overall", found), *found["by_type"].items()]:
        scores = f"{each['a']:.1%}", f"{each['b']:.1%}", points(each["difference"])
        rows.append(
            (name, each["n"], *scores, span(each["interval"]), each["gained"], each["lost"])
        )
    runs = [f"{side.upper()}: {_run(found, side)}" for side in "ab"]
    parts = ["\n".join(runs), table(rows, "<>>>><>>"), *_flips(found, show), _verdict(found)]
    return Output(found, "\n\n".join(parts))


def _run(found: dict[str, Any], side: str) -> str:
    run, alone = found["runs"][side], found[f"only_in_{side}"]
    notes = [" --use ".join([run["agent"], *run["use"]]), *["unfinished"] * (not run["finished"])]
    notes += [f"{alone:,} episodes that the other lacks are left out"] * bool(alone)
    return f"{run['name']} ({'; '.join(notes)})"


def _flips(found: dict[str, Any], show: int) -> list[str]:
    from mteqa.analysis.comparison import cause_of

    parts = []
    for change, side in ("lost", "B"), ("gained", "A"):
        own = [each for each in found["flipped"] if each["change"] == change]
        rows = [(each["id"], cause_of(each), each["question"]) for each in own[:show]]
        if rows:
            header = (
                f"{change} ({len(rows)} of {len(own)})",
                f"first failure in {side}",
                "question",
            )
            parts.append(table([header, *rows], "<<<"))
    return parts


def _verdict(found: dict[str, Any]) -> str:
    amount, interval = f"{100 * abs(found['difference']):.1f} points", found["interval"]
    if found["difference"] == 0:
        return "The two runs score the same."
    leader = "B" if found["difference"] > 0 else "A"
    if interval is None:
        return f"{leader} is ahead by {amount}. With one house there is no interval."
    if interval[0] <= 0 <= interval[1]:
        return f"{leader} is ahead by {amount}, which is within chance."
    return f"{leader} is better, by {amount}."
