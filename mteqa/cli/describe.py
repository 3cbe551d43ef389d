"""mteqa describe and mteqa eed"""

import textwrap
from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.cli.runs import drawn, present_run, run_options
from mteqa.cli.traces import episode_files, present, wanted_files
from mteqa.files.outputs import fresh
from mteqa.files.spreadsheet import write_rows

_scoring = options.together(
    options.file("references", "F", "CSV or JSON, by house. By default they are generated."),
    click.option("--metrics", metavar="NAMES", help="all, none, or some of them, as in pas,bleu."),
    click.option(
        "--embedder",
        metavar="MODEL",
        default="sentence-transformers/all-MiniLM-L6-v2",
        help="For the similarity score.",
    ),
    options.file("hes", "DIR", "From mteqa train hes."),
)
_touring = options.together(
    options.player(
        "frontier", "The explorer: frontier, random, oracle, a reward's name, or your own."
    ),
    click.option(
        "--steps", metavar="N", type=click.IntRange(0), default=500, help="Of the tour, at most."
    ),
    click.option("--pictures", metavar="N", type=options.COUNT, default=10, help="At most."),
    _scoring,
    options.world,
)
_houses = click.option("--houses", metavar="SET", required=True, help="seed:700..729, or a file.")
_TEXT = ("similarity", "pas", "bleu", "rouge1", "meteor", "hes")


@command
@options.house
@episode_files
@_touring
def describe(house: str, **flags: Any) -> Output:
    """Explore a house, pick pictures, and describe it in about 100 words."""
    from mteqa.tasks.description import api

    wanted = wanted_files(flags, house, flags["references"])
    trace = api.describe(house, **flags)
    data, _, failure = present(trace, wanted)
    own = trace.measures
    notes = [trace.verdict, f"privileged: {', '.join(trace.privileged) or 'nothing'}"]
    if scores := [f"{name} {own[name]:.3f}" for name in _TEXT if name in own]:
        notes.insert(1, f"against {own['references']} references: {', '.join(scores)}")
    return Output(
        data, "\n\n".join([textwrap.fill(own["description"], 88), "\n".join(notes)]), failure
    )


@command
@_houses
@run_options("Or name a .csv file, for a row for each.", batch=16)
@_touring
def run(houses: str, **flags: Any) -> Output:
    """Describe each of some houses, and score the descriptions."""
    from mteqa.tasks.description.api import evaluate_descriptions
    from mteqa.tasks.description.task import HouseDescription

    summary = evaluate_descriptions(houses, **flags)
    return present_run(summary, HouseDescription().tables(summary), flags)


@command
@click.argument("descriptions", type=options.PATH)
@_scoring
@options.assets
@options.scene_dataset
def score(descriptions: Path, **flags: Any) -> Output:
    """Score a CSV or JSON file of houses and descriptions."""
    from mteqa.tasks.description.api import score_descriptions
    from mteqa.tasks.description.task import HouseDescription

    summary = score_descriptions(descriptions, **flags)
    return Output(summary, *drawn(HouseDescription().tables(summary)))


@command
@_houses
@options.file("out", "F.csv", "Write a row for each.")
@options.overwrite
@options.assets
@options.scene_dataset
def references(houses: str, out: Path | None, overwrite: bool, **flags: Any) -> Output:
    """Write five references for each house from its annotations, marked as generated."""
    from mteqa.tasks.description.references import generated_references
    from mteqa.worlds.sources import Lookup, house_names

    file, lookup = fresh(out, ".csv", overwrite), Lookup.of(**flags)
    rows = [
        {"house": name, "description": text, "generated": "yes"}
        for name in house_names(houses, lookup.scene_dataset)
        for text in generated_references(lookup.house(name))
    ]
    if file is not None:
        write_rows(file, rows)
    listing = "\n".join(f"{row['house']} (generated): {row['description']}" for row in rows)
    return Output(
        {"references": rows}, f"Wrote {len(rows)} references to {file}" if file else listing
    )


eed = click.Group("eed", [run, score, references], help="Score descriptions of houses.")
