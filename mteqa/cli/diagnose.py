"""mteqa diagnose"""

from typing import Any

import click

from mteqa.cli.evaluate import present_run, run_options
from mteqa.cli.output import Output, command


@command
@click.argument("data")
@run_options
@click.option(
    "--by-instruction", is_flag=True, help="Also split each slot's blame among its instructions."
)
def diagnose(data: str, **flags: Any) -> Output:
    """Say which slots cost an agent its accuracy, by swapping each for its oracle.

    DATA is as for eval. For one episode, add --diagnose to ask, run or replay.
    """
    from mteqa.analysis.tables import blame_tables, cause_tables
    from mteqa.api import benchmarking

    summary = benchmarking.diagnose(data, **flags).summary
    tables = [*blame_tables(summary), *cause_tables(summary)]
    return present_run(summary, tables, flags, summary["verdict"])
