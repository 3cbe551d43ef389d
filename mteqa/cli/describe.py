"""mteqa describe and mteqa eed"""

import textwrap
from pathlib import Path
from typing import Any

import click

from mteqa.cli import options, tasks
from mteqa.cli.output import Output, command, table
from mteqa.cli.traces import wanted_files
from mteqa.files.outputs import fresh

_scoring = options.together(
    tasks.file_option("references", "F", "CSV or JSON, by house. By default they are generated."),
    click.option("--metrics", metavar="NAMES", help="all, none, or some of them, as in pas,bleu."),
    click.option(
        "--embedder",
        metavar="MODEL",
        default="sentence-transformers/all-MiniLM-L6-v2",
        help="For the similarity score.",
    ),
    tasks.file_option("hes", "DIR", "From mteqa train hes."),
)
_touring = options.together(
    tasks.agent(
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


def _scores(summary: dict[str, Any]) -> str:
    rows = [
        (
            name.replace("_", " "),
            tasks.mean(summary, name, ".1f" if name in ("words", "picture_count") else ".3f"),
        )
        for name in summary["intervals"]
    ]
    note = f"\nThe references are {summary['references']}." * bool(summary["references"])
    return f"{table([('n', summary['n']), *rows], '<<')}{note}"


@command
@options.house
@tasks.files
@_touring
def describe(house: str, **flags: Any) -> Output:
    """Explore a house, pick pictures, and describe it in about 100 words."""
    from mteqa.api import description

    wanted = wanted_files(flags, house, flags["references"])
    trace = description.describe(house, **flags)
    tasks.write(trace, wanted)
    own, notes = (
        trace.measures,
        [trace.verdict, f"privileged: {', '.join(trace.privileged) or 'nothing'}"],
    )
    if scores := [f"{name} {own[name]:.3f}" for name in _TEXT if name in own]:
        notes.insert(1, f"against {own['references']} references: {', '.join(scores)}")
    text = "\n\n".join([textwrap.fill(trace.description, 88), "\n".join(notes)])
    return Output(trace.to_json(), text, trace.error and f"error: {trace.error}")


@command
@_houses
@tasks.rows
@options.workers
@_touring
def run(houses: str, out: Path | None, overwrite: bool, **flags: Any) -> Output:
    """Describe each of some houses, and score the descriptions."""
    from mteqa.api.description import evaluate_descriptions

    file = fresh(out, ".csv", overwrite, flags["references"])
    summary = evaluate_descriptions(houses, **flags)
    tasks.write_rows(file, summary["episodes"])
    title = " --use ".join([summary["agent"], *summary["use"]]) + f" in {houses}"
    return tasks.concluded(summary, title, _scores(summary))


@command
@click.argument("descriptions", type=options.PATH)
@_scoring
@options.assets
@options.scene_dataset
def score(descriptions: Path, **flags: Any) -> Output:
    """Score a CSV or JSON file of houses and descriptions."""
    from mteqa.api.description import score_descriptions

    summary = score_descriptions(descriptions, **flags)
    return Output(summary, _scores(summary))


@command
@_houses
@tasks.rows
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
    tasks.write_rows(file, rows)
    listing = "\n".join(f"{each['house']} (generated): {each['description']}" for each in rows)
    return Output(
        {"references": rows}, f"Wrote {len(rows)} references to {file}" if file else listing
    )


eed = click.Group("eed", [run, score, references], help="Score descriptions of houses.")
