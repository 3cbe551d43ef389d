"""What mteqa ndh and mteqa cvdn share: their flags, and their tables."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, say, table

if TYPE_CHECKING:
    from mteqa.analysis.dialog import DialogTrace


def file_option(name: str, metavar: str, help_: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(f"--{name}", metavar=metavar, type=options.PATH, help=help_, **more)


graphs = options.together(
    file_option("graphs", "DIR", "The folder of Matterport connectivity files."), options.world
)
sights = options.together(
    file_option(
        "objects", "F", "Object labels for each viewpoint. Results mark them as privileged."
    ),
    file_option("features", "F.tsv", "Precomputed features, such as ResNet's."),
)
supervision = click.option(
    "--supervision",
    metavar="S",
    default="mixed",
    help="oracle, navigator or mixed: the path whose end a learner, and success, aim at.",
)
files = options.together(options.report, file_option("save", "F.json", "Keep the trace."))


def agent(default: str) -> Callable[[Any], Any]:
    known = "follower, shortest, random, wander, person, a folder from ndh train, a module or YAML."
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
    notes += [f"{summary['failed']} episodes failed."] * bool(summary["failed"])
    hopeless = "error: every episode failed." if summary["failed"] == summary["n"] else None
    return Output(summary, "\n\n".join([*parts, "\n".join(notes)]), hopeless)


def present(trace: "DialogTrace", wanted: dict[str, Path]) -> Output:
    from mteqa.analysis.dialog import value_in_words
    from mteqa.analysis.scenes import module_names
    from mteqa.dsl.printer import print_instruction

    for kind, path in wanted.items():
        getattr(trace, kind)(path)
        say(f"Wrote {path}")
    program, lines = trace.episode.program, [f"Hint: the goal room contains: {trace.dialog.target}"]
    lines += [f"{e.role.replace('oracle', 'guide')}: {e.message}" for e in trace.dialog.turns]
    rows: list[tuple[object, ...]] = [("#", "instruction", "module", "steps", "value")]
    for at, record in enumerate(trace.records):
        if program.instructions[at].op not in ("hint", "said"):
            value = value_in_words(record)
            bound, short = (
                module_names(trace.modules[at]),
                value if len(value) < 50 else f"{value[:47]}...",
            )
            rows.append((at, print_instruction(program, at), bound, len(record.actions), short))
    ending = f"{trace.verdict}; privileged: {', '.join(trace.privileged) or 'nothing'}"
    text = "\n\n".join(["\n".join(lines), table(rows, "><<><"), ending])
    return Output(trace.to_json(), text, trace.error and f"error: {trace.error}")
