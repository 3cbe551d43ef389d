"""mteqa eval and mteqa diagnose"""

from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.cli.runs import present_run, run_options

_flags = options.together(
    click.argument("data", required=False),
    click.option(
        "--task", metavar="T", help="eqa, the default; another built-in task; or FILE.py:NAME."
    ),
    click.option(
        "--split", metavar="S", help="train, val, test or all. By default test; for a file, all."
    ),
    click.option(
        "--agent",
        metavar="A",
        help="A built-in agent, a YAML file of bindings, a folder from train, or a module. By "
        "default it is the task's own, which for questions is mapper.",
    ),
    options.use,
    options.ask,
    click.option("--spawn", metavar="paper|random", help=f"{options.SPAWNS} [default: paper]"),
    options.seed,
    run_options(),
    options.file("houses", "DIR", "Where the houses that a file names by id are."),
    options.world,
    options.language,
)


@command
@_flags
@click.option(
    "--judge", metavar="MODULE", help="Also have free answers rated, as by served:model=NAME."
)
def evaluate(data: str | None, **flags: Any) -> Output:
    """Score an agent on a dataset of questions, or on any other task.

    DATA is standard, compositional, spatial, a folder from generate, a CSV or JSON Lines file, or
    the questions of VSI-Bench, SQA3D or HM-EQA.
    """
    from mteqa.analysis.diagnosis.tables import cause_tables
    from mteqa.tasks import api

    run = api.evaluate(data, **flags)
    return present_run(run.summary, [*run.tables, *cause_tables(run.summary)], flags)


@command
@_flags
@click.option(
    "--method",
    metavar="repair|shapley",
    help="repair, the default, mends only the episodes that failed. shapley tries every set of "
    "slots on every episode.",
)
@click.option(
    "--by-instruction", is_flag=True, help="Also split each slot's blame among its instructions."
)
def diagnose(data: str | None, **flags: Any) -> Output:
    """Say what costs an agent its score, by swapping each suspect for its oracle.

    DATA is as for eval. For one episode, add --diagnose to ask, run or replay.
    """
    from mteqa.analysis.diagnosis.tables import blame_tables, cause_tables
    from mteqa.tasks import api

    run = api.diagnose(data, **flags)
    tables = [*blame_tables(run.summary), *cause_tables(run.summary)]
    return present_run(run.summary, tables, flags, [*tables, *run.tables])
