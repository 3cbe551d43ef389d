"""What the commands of dialog, chores and description share: flags, tables and one episode."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, say, table

if TYPE_CHECKING:
    from mteqa.analysis.task_traces import TaskTrace


def file_option(name: str, metavar: str, help_: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(f"--{name}", metavar=metavar, type=options.PATH, help=help_, **more)


files = options.together(
    options.report, file_option("save", "F.json", "Keep the trace."), options.overwrite
)


rows = options.together(file_option("out", "F.csv", "Write a row for each."), options.overwrite)


def write_rows(file: Path | None, own: list[dict[str, Any]]) -> None:
    from mteqa.files.spreadsheet import write_csv

    if file is not None:
        write_csv(file, [list(own[0]), *(list(each.values()) for each in own)])


def agent(default: str, known: str) -> Callable[[Any], Any]:
    return options.together(
        click.option("--agent", metavar="A", default=default, help=known), options.use, options.seed
    )


def mean(summary: dict[str, Any], name: str, form: str = ".2f") -> str:
    if summary[name] is None:
        return "-"
    span = summary["intervals"][name]
    return f"{summary[name]:{form}}" + (f" ({span[0]:{form}} to {span[1]:{form}})" if span else "")


def concluded(summary: dict[str, Any], *parts: str) -> Output:
    """With what was privileged, and what failed."""
    for error in summary["errors"]:
        say(error)
    notes = [f"Privileged: {', '.join(summary['privileged']) or 'nothing'}"]
    notes += [f"Episodes in which a module raised an error: {summary['failed']}"] * bool(
        summary["failed"]
    )
    return Output(summary, "\n\n".join([*parts, "\n".join(notes)]))


def write(trace: "TaskTrace", wanted: dict[str, Path]) -> None:
    for kind, path in wanted.items():
        getattr(trace, kind)(path)
        say(f"Wrote {path}")


def present(trace: "TaskTrace", wanted: dict[str, Path]) -> Output:
    from mteqa.analysis.scenes import module_names
    from mteqa.analysis.task_traces import value_in_words
    from mteqa.dsl.printer import print_instruction

    write(trace, wanted)
    program, lines = trace.episode.program, [trace.title, *map(": ".join, trace.talk)]
    rows: list[tuple[object, ...]] = [("#", "instruction", "module", "steps", "value")]
    for at, record in enumerate(trace.records):
        if program.instructions[at].op not in trace.unlisted:
            value, bound = value_in_words(record), module_names(trace.modules[at])
            short = value if len(value) < 60 else f"{value[:57]}..."
            rows.append((at, print_instruction(program, at), bound, len(record.actions), short))
    ending = f"{trace.verdict}\nprivileged: {', '.join(trace.privileged) or 'nothing'}"
    text = "\n\n".join(["\n".join(lines), table(rows, "><<><"), ending])
    return Output(trace.to_json(), text, trace.error and f"error: {trace.error}")
