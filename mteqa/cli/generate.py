"""mteqa generate"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from mteqa.cli.options import Assets, Json, Overwrite, Seed
from mteqa.cli.output import Output, table
from mteqa.errors import InputError


def generate(
    houses: Annotated[
        str, Option(metavar="SET", help="seed:0..99, a .jsonl[.gz] file, a folder, or one house.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The dataset's folder.")],
    seed: Seed = 0,
    per_house: Annotated[
        int, Option(metavar="N", min=1, help="The cap on questions, as a mean over houses.")
    ] = 30,
    splits: Annotated[
        str, Option(metavar="A,B,C", help="The shares of houses in train, val and test.")
    ] = "80,10,10",
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Processes; one a core by default.")
    ] = None,
    assets: Assets = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> Output:
    """Make a balanced dataset of questions about a set of houses."""
    try:
        shares = [float(each) for each in splits.replace("/", ",").split(",")]
    except ValueError:
        raise InputError(f'--splits is three numbers, as in 80,10,10; not "{splits}".') from None
    from mteqa.api import benchmarking

    card = benchmarking.generate(
        houses,
        out,
        seed=seed,
        per_house=per_house,
        splits=shares,
        assets=assets,
        workers=workers,
        overwrite=overwrite,
    )
    return Output(card, _summary(card, out))


def _summary(card: dict[str, Any], out: Path) -> str:
    columns = {**card["splits"], "all": card}
    counts: list[list[object]] = [["", *columns]]
    counts += [
        [kind, *(each["by_type"][kind] for each in columns.values())] for kind in card["by_type"]
    ]
    counts += [[key, *(each[key] for each in columns.values())] for key in ("questions", "houses")]
    rejected = [
        (f"{count:,}", kind, cause)
        for kind, causes in card["rejected"].items()
        for cause, count in causes.items()
    ]
    parts = [table(counts, "<" + ">" * len(columns))]
    if rejected:
        parts.append("Rejected\n" + table(rejected, "><<"))
    return "\n\n".join([*parts, f"{card['balance']}\nWritten to {out}"])
