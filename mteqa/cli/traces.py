"""What ask, run and replay share: an episode as text, and the files made from it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, say, table

if TYPE_CHECKING:
    from mteqa.analysis.traces import Trace

_FILES = {"report": ".html", "video": ".gif", "save": ".json"}

episode_options = options.together(
    click.option(
        "--diagnose",
        is_flag=True,
        help="Find the fewest instructions whose swap for oracles repairs the answer.",
    ),
    options.report,
    click.option("--video", metavar="F.gif", type=options.PATH, help="Write an animation."),
    click.option("--save", metavar="F.json", type=options.PATH, help="Keep the trace, for replay."),
    options.overwrite,
)


def wanted_files(flags: dict[str, Any], *inputs: object) -> dict[str, Path]:
    """Takes them out of the flags, and refuses now any that may not be written."""
    from mteqa.files.outputs import fresh

    overwrite = flags["overwrite"] if "out" in flags else flags.pop("overwrite")
    given = {
        kind: fresh(flags.pop(kind, None), _FILES[kind], overwrite, *inputs) for kind in _FILES
    }
    return {kind: path for kind, path in given.items() if path}


def present(trace: "Trace", files: dict[str, Path], remarks: tuple[str, ...] = ()) -> Output:
    from mteqa.analysis.scenes import conversation
    from mteqa.cli.programs import typed_listing
    from mteqa.executor.values import shown

    for kind, path in files.items():
        getattr(trace, kind)(path)
        say(f"Wrote {path}")
    notes = [f"{trace.steps} steps", f"the truth is {shown(trace.truth)}"]
    if trace.confidence is not None and trace.confidence < 1:
        notes.insert(1, f"confidence {min(trace.confidence, 0.99):.0%}")
    notes.append(f"privileged: {', '.join(trace.privileged) or 'nothing'}")
    answer = shown(trace.answer) + (f": {trace.reason}" if trace.reason else "")
    ending = [*remarks, *trace.findings, "; ".join(notes), *([] if trace.error else [answer])]
    parts = [
        typed_listing(trace.episode.program, trace.origin.language),
        instruction_table(trace),
        "\n".join(f"{who}: {words}" for who, words in conversation(trace)),
        "\n".join(ending),
    ]
    return Output(
        trace.to_json(), "\n\n".join(filter(None, parts)), trace.error and f"error: {trace.error}"
    )


def instruction_table(trace: "Trace", start: int = 0, header: bool = True) -> str:
    from mteqa.analysis.scenes import module_names, value_in_words
    from mteqa.dsl.printer import instruction_data

    rows: list[tuple[object, ...]] = [("#", "instruction", "module", "steps", "value")] * header
    for index, record in enumerate(trace.records[start:], start):
        each: dict[str, Any] = instruction_data(trace.episode.program, index)
        call, bound = (
            f"{each['op']}({', '.join(map(str, each['args']))})",
            module_names(trace.modules[index]),
        )
        value = value_in_words(record, trace.episode.house)
        rows.append((index, call, bound, len(record.actions), value))
    return table(rows, "><<><")
