"""mteqa ask and mteqa run, which differ only in where the program comes from."""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.cli.traces import episode_options, present, wanted_files

_flags = options.together(
    options.house,
    options.agent,
    options.use,
    options.ask,
    options.seed,
    options.random_spawn,
    episode_options,
    options.world,
    options.language,
)


@command
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@_flags
def ask(question: tuple[str, ...], **flags: Any) -> Output:
    """Answer a question, in English or as a chain, by walking through a house."""
    return _walk(" ".join(question), **flags)


@command
@click.argument("file", type=options.PATH, metavar="FILE.eqa")
@_flags
def run(file: Path, **flags: Any) -> Output:
    """Run a program by walking through a house."""
    return _walk(file, **flags)


def _walk(program: str | Path, house: str, **flags: Any) -> Output:
    from mteqa.tasks.eqa import api

    files = wanted_files(flags, house)
    return present(api.run(program, house, **flags), files)
