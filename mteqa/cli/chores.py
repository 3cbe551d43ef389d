"""mteqa do and mteqa chores"""

from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.cli.runs import present_run, run_options
from mteqa.cli.traces import episode_files, present, wanted_files

_shared = options.together(
    options.player("elba", "elba, oracle, a folder from train, a module or a YAML file."),
    options.ask,
    options.file("definitions", "PATH", "Tasks in TEACh's format: a folder, or one file."),
    click.option("--room", metavar="NAME", help="By default, the one that suits the task best."),
    click.option(
        "--max-steps", metavar="N", type=options.COUNT, default=200, help="For each task."
    ),
    options.world,
)


@command
@click.argument("task", nargs=-1, required=True, metavar="TASK")
@options.house
@options.file("program", "F.eqa", "Run these instructions, and check the task's goal.")
@episode_files
@_shared
def do(task: tuple[str, ...], house: str, **flags: Any) -> Output:
    """Do a household task, such as "make coffee" or "put all the books on the sofa"."""
    from mteqa.tasks.chores import api

    wanted = wanted_files(flags, house, flags["definitions"])
    return present(api.do(" ".join(task), house, **flags), wanted)


@command
@click.option("--houses", metavar="SET", required=True, help="seed:700..739, a file or a folder.")
@click.option("--task", "tasks", metavar="TASK", multiple=True, help="By default, each family.")
@run_options("Or name a .csv file, for a row for each.", batch=64)
@_shared
def chores(houses: str, **flags: Any) -> Output:
    """Score an agent on household tasks, with TEACh's metrics."""
    from mteqa.tasks.chores.api import evaluate_chores
    from mteqa.tasks.chores.task import Chores

    summary = evaluate_chores(houses, **flags)
    return present_run(summary, Chores().tables(summary), flags)
