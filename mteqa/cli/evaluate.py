"""mteqa eval, and what diagnose shares with it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, say, table

if TYPE_CHECKING:
    from mteqa.analysis.tables import Table

run_options: Callable[[Any], Any] = options.together(
    click.option(
        "--split", metavar="S", help="train, val, test or all. By default test; for a file, all."
    ),
    options.agent,
    options.use,
    options.ask,
    options.paper_spawn,
    options.limit,
    options.seed,
    click.option(
        "--batch", metavar="N", type=options.COUNT, default=128, help="Episodes run together."
    ),
    options.workers,
    options.ray,
    click.option(
        "--out",
        metavar="DIR",
        type=options.PATH,
        help="Keep each episode's result here. The same command resumes.",
    ),
    options.overwrite,
    click.option(
        "--retry-failed", is_flag=True, help="Run again the episodes that failed in the --out run."
    ),
    options.report,
    click.option("--csv", metavar="F.csv", type=options.PATH, help="Write a row an episode."),
    click.option(
        "--houses",
        metavar="DIR",
        type=options.PATH,
        help="Where the houses that a file names by id are.",
    ),
    options.world,
    options.language,
)


@command
@click.argument("data")
@run_options
def evaluate(data: str, **flags: Any) -> Output:
    """Score an agent on a dataset, with the metrics of the MT-EQA paper.

    DATA is standard, compositional, a folder from generate, or a CSV or JSON Lines file.
    """
    from mteqa.analysis.tables import cause_tables, score_tables
    from mteqa.api import benchmarking

    summary = benchmarking.evaluate(data, **flags).summary
    return present_run(summary, [*score_tables(summary), *cause_tables(summary)], flags)


def present_run(
    summary: dict[str, Any], tables: list["Table"], flags: dict[str, Any], *ending: str
) -> Output:
    from mteqa.analysis.tables import notes, title

    for kind in "skipped", "disputed":
        for row in summary[f"{kind}_rows"]:
            say(f"{summary['data']}:{row['line']}: {kind}: {row['reason']}")
    for error, count in summary["errors"].items():
        say(f"{count} of the episodes: {error}")
    for path in filter(None, (flags["report"], flags["csv"])):
        say(f"Wrote {path}")
    drawn = [table(each.rows, each.align) for each in tables]
    text = "\n\n".join([title(summary), *drawn, "\n".join(notes(summary)), *ending])
    hopeless = summary["failed"] == summary["n"]
    return Output(summary, text, "error: every episode failed." if hopeless else None)
