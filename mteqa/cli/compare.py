"""mteqa compare"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, say, table


@command
@click.argument("run_a", type=options.PATH)
@click.argument("run_b", type=options.PATH)
@click.argument("more", nargs=-1, type=options.PATH)
@click.option(
    "--show",
    metavar="N",
    type=click.IntRange(min=0),
    default=10,
    help="List so many flips each way. --json and --csv have them all.",
)
@click.option("--csv", metavar="F.csv", type=options.PATH, help="Write the flipped episodes.")
@options.exports("each agent's mean")
@options.overwrite
def compare(run_a: Path, run_b: Path, more: tuple[Path, ...], show: int, **flags: Any) -> Output:
    """Give the paired difference between two runs, or the means of many.

    Each is a folder from eval --out or diagnose --out. With two, differences are B less A. With
    more, runs that differ only in --seed are one group, and so are those written LABEL=FOLDER.
    """
    from mteqa.analysis import comparison
    from mteqa.analysis.groups import group_table

    found = comparison.compare(run_a, run_b, *more, **flags)
    for path in filter(None, (flags[name] for name in ("csv", "latex", "figure"))):
        say(f"Wrote {path}")
    if more:
        groups = group_table(found)
        return Output(found, "\n\n".join([table(groups.rows, groups.align), *groups.notes]))
    header = (found["metric"], "n", "A", "B", "B - A", "95% interval", "gained", "lost")
    rows: list[tuple[object, ...]] = [header]
    types = {name: each for name, each in found["by_type"].items() if name != "all"}
    for name, each in [("overall", found), *types.items()]:
        rows.append(
            (name, each["n"], *_scores(each, found["is_share"]), each["gained"], each["lost"])
        )
    runs = [f"{side.upper()}: {_run(found, side)}" for side in "ab"]
    parts = ["\n".join(runs), table(rows, "<>>>><>>"), *_flips(found, show), _verdict(found)]
    return Output(found, "\n\n".join(parts))


def _scores(means: dict[str, Any], is_share: bool) -> tuple[str, ...]:
    from mteqa.evaluation.tables import points, span

    a, b, difference, interval = (means[key] for key in ("a", "b", "difference", "interval"))
    if is_share:
        return f"{a:.1%}", f"{b:.1%}", points(difference), span(interval)
    ends = " to ".join(f"{end:.2f}" for end in interval) if interval else "-"
    return f"{a:.2f}", f"{b:.2f}", f"{difference:.2f}", ends


def _run(found: dict[str, Any], side: str) -> str:
    run, alone = found["runs"][side], found[f"only_in_{side}"]
    notes = [" --use ".join([run["agent"], *run["use"]])]
    if not run["finished"]:
        notes.append("unfinished")
    if alone:
        notes.append(f"{alone:,} episodes that the other lacks are left out")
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
    size, interval = abs(found["difference"]), found["interval"]
    amount = f"{100 * size:.1f} points" if found["is_share"] else f"{size:.2f} in {found['metric']}"
    if found["difference"] == 0:
        return "The two runs score the same."
    leader = "B" if found["difference"] > 0 else "A"
    if interval is None:
        return f"{leader} is ahead by {amount}. With one house there is no interval."
    if interval[0] <= 0 <= interval[1]:
        return f"{leader} is ahead by {amount}, which is within chance."
    return f"{leader} is better, by {amount}."
