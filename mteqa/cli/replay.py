"""mteqa replay"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.cli.traces import episode_options, present, wanted_files
from mteqa.worlds.rendering.appearance import Appearance


@command
@click.argument("trace", type=options.PATH)
@click.option("--episode", metavar="ID", help="Which one, if TRACE is a run's folder.")
@click.option(
    "--from",
    "start",
    metavar="K",
    type=click.IntRange(min=0),
    default=0,
    help="Keep the instructions before K as they were, and run the rest.",
)
@click.option("--agent", metavar="A", help="In place of all the trace's bindings.")
@options.use
@click.option("--trust", is_flag=True, help="Run the files of Python that the trace names.")
@episode_options
@click.option("--house", metavar="H", help="Where the house is now, if it has moved.")
@click.option("--task", metavar="T", help="The task, if it was an object or has moved.")
@options.world
@options.language
def replay(trace: Path, episode: str | None, house: str | None, **flags: Any) -> Output:
    """Run a stored episode again, or go on from one instruction under other bindings.

    TRACE is from --save or from ask --json, or is a run's folder from --out. With no other
    bindings, a replay that differs from its trace exits 1.
    """
    from mteqa.analysis.replay import api
    from mteqa.analysis.replay.rerun import first_difference
    from mteqa.executor.values import shown

    files = wanted_files(flags, trace, house)
    names = (
        "language",
        "assets",
        "scene_dataset",
        "simulator",
        "furniture",
        "look",
        "textures",
        "task",
    )
    places = {name: flags.pop(name) for name in names}
    stored = api.load_trace(trace, episode, house=house, trust=flags["trust"], **places)
    again = api.replay(stored, **flags)
    differs = first_difference(stored, again)
    remark = "It is the same as the stored trace."
    if differs is not None:
        before = (
            f"answer was {shown(stored.answer)}"
            if stored.is_question
            else f"result: {stored.verdict}"
        )
        remark = f"It differs from instruction {differs} on. The stored {before.removesuffix('.')}."
    data, text, failure = present(again, files, (remark,))
    data |= {"same": differs is None, "first_difference": differs, "stored_answer": stored.answer}
    is_redrawn = places["simulator"] or Appearance.among(places).options
    changed = flags["agent"] or flags["use"] or is_redrawn
    if differs is not None and not changed:
        failure = failure or f"error: instruction {differs} did not repeat. Has its module changed?"
    return Output(data, text, failure)
