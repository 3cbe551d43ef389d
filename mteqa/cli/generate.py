"""mteqa generate"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, table
from mteqa.errors import InputError


@command
@click.option(
    "--houses",
    metavar="SET",
    required=True,
    help="seed:0..99, a .jsonl[.gz] file, a folder, habitat:*, or one house.",
)
@click.option(
    "--out", metavar="DIR", type=options.PATH, required=True, help="The dataset's folder."
)
@click.option(
    "--template",
    metavar="FILE",
    type=options.PATH,
    multiple=True,
    help="Question types of your own, in place of the paper's six. May be repeated.",
)
@options.seed
@click.option(
    "--per-house",
    metavar="N",
    type=options.COUNT,
    default=30,
    help="The cap on questions, as a mean over houses.",
)
@click.option(
    "--splits", metavar="A,B,C", default="80,10,10", help="Shares of train, val and test."
)
@options.all_workers
@options.ray
@options.world
@options.overwrite
@options.language
def generate(houses: str, out: Path, splits: str, **flags: Any) -> Output:
    """Make a balanced dataset of questions about a set of houses."""
    try:
        shares = [float(each) for each in splits.replace("/", ",").split(",")]
    except ValueError:
        raise InputError(f'--splits is three numbers, as in 80,10,10; not "{splits}".') from None
    from mteqa.tasks.eqa import generating

    card = generating.generate(houses, out, splits=shares, **flags)
    return Output(card, _summary(card, out))


def _summary(card: dict[str, Any], out: Path) -> str:
    columns = {**card["splits"], "all": card}
    counts: list[list[object]] = [["", *columns]]
    counts += [
        [kind, *(column["by_type"][kind] for column in columns.values())]
        for kind in card["by_type"]
    ]
    counts += [
        [key, *(column[key] for column in columns.values())] for key in ("questions", "houses")
    ]
    rejected = [
        (f"{count:,}", kind, cause)
        for kind, causes in card["rejected"].items()
        for cause, count in causes.items()
    ]
    parts = [table(counts, "<" + ">" * len(columns))]
    if rejected:
        parts.append("Rejected\n" + table(rejected, "><<"))
    return "\n\n".join([*parts, f"{card['balance']}\nWritten to {out}"])
