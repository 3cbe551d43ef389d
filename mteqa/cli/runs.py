"""What the commands that score an agent on many episodes share, whatever the task."""

from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, say, table

if TYPE_CHECKING:
    from mteqa.evaluation.tables import Table

_FILES = ("report", "csv", "latex", "figure", "predictions")


def run_options(out_help: str = "", batch: int = 128) -> options.Decorator:
    """`out_help` says what else --out may name."""
    return options.together(
        options.limit,
        click.option(
            "--batch", metavar="N", type=options.COUNT, default=batch, help="Episodes run together."
        ),
        click.option(
            "--workers",
            metavar="N",
            type=options.COUNT,
            help="Processes. One by default, or one a core for a long run of the oracle or mapper.",
        ),
        options.ray,
        options.file("out", "DIR", f"Keep each result here. The same command resumes. {out_help}"),
        options.overwrite,
        click.option(
            "--retry-failed", is_flag=True, help="Run the --out run's failed episodes again."
        ),
        options.report,
        options.file("csv", "F.csv", "Write a row for each episode."),
        options.exports("the result"),
        options.file("predictions", "F", "Write the run in its benchmark's own format."),
    )


def drawn(tables: list["Table"]) -> list[str]:
    return ["\n".join([table(each.rows, each.align), *each.notes]) for each in tables]


def _opening(diagnosis: dict[str, Any]) -> str:
    command = (diagnosis["typical_failure"] or {}).get("command")
    return f"{diagnosis['verdict']}" + (f"\nA typical failure: {command}" if command else "")


def present_run(
    summary: dict[str, Any],
    tables: list["Table"],
    flags: dict[str, Any],
    noted: list["Table"] | None = None,
) -> Output:
    """The notes are those of the tables, unless others are `noted`."""
    from mteqa.evaluation.tables import heading, notes

    for kind in "skipped", "disputed":
        for row in summary.get(f"{kind}_rows", ()):
            say(f"{summary['data']}:{row['line']}: {kind}: {row['reason']}")
    for each in {each["task"]: each for each in summary["left_out"][::-1]}.values():
        say(f"Left out: {each['infeasible']}")
    errors = summary["errors"]
    for error in errors:
        say(f"{errors[error]} of the episodes: {error}" if isinstance(errors, dict) else error)
    for path in filter(None, (flags[name] for name in _FILES)):
        say(f"Wrote {path}")
    parts = [", ".join(heading(summary)), *(table(each.rows, each.align) for each in tables)]
    parts.append(
        "\n".join([*(note for each in noted or tables for note in each.notes), *notes(summary)])
    )
    text = "\n\n".join([_opening(summary), *parts] if "verdict" in summary else parts)
    hopeless = summary["failed"] == summary["n"]
    return Output(summary, text, "error: every episode failed." if hopeless else None)
