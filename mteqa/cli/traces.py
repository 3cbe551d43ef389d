"""What ask, run and replay share: an episode as text, and the files made from it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, say, table

if TYPE_CHECKING:
    from mteqa.analysis.trace import Trace

_FILES = {"report": ".html", "video": ".gif", "save": ".json"}

episode_files = options.together(
    options.report,
    options.file("video", "F.gif", "Write an animation."),
    options.file("save", "F.json", "Keep the trace, for replay."),
    options.overwrite,
)
episode_options = options.together(
    click.option(
        "--diagnose",
        is_flag=True,
        help="Find the fewest instructions whose swap for oracles repairs the answer.",
    ),
    episode_files,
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
    """Writes the files that are wanted, and gives the episode as text."""
    from mteqa.analysis.reports.words import conversation
    from mteqa.cli.programs import typed_listing
    from mteqa.executor.exchanges import usage_in_words

    for kind, path in files.items():
        getattr(trace, kind)(path)
        say(f"Wrote {path}")
    talk = [f"{who}, at step {step}: {words}" for who, words, step in conversation(trace)]
    privileged = f"privileged: {', '.join(trace.privileged) or 'nothing'}"
    if trace.is_question:
        listing = typed_listing(trace.episode.program, trace.origin.language)
        parts = [[listing], [instruction_table(trace)], talk]
        ending = _answer(trace, privileged)
    else:
        parts = [[trace.caption.title, *talk], [instruction_table(trace)]]
        ending = [trace.verdict, privileged]
    if usage := trace.usage_json().get("usage"):
        remarks = (*remarks, f"Models: {usage_in_words(usage)}")
    parts.append([*remarks, *trace.findings, *ending])
    text = "\n\n".join("\n".join(lines) for lines in parts if lines)
    return Output(trace.to_json(), text, trace.error and f"error: {trace.error}")


def _answer(trace: "Trace", privileged: str) -> list[str]:
    from mteqa.analysis.reports.words import dependences_in_words, shares_in_words
    from mteqa.evaluation.tables import counted
    from mteqa.executor.values import shown

    notes = [counted(trace.steps, "step"), f"the truth is {shown(trace.truth)}", privileged]
    if trace.confidence is not None and trace.confidence < 1:
        notes.insert(1, f"confidence {min(trace.confidence, 0.99):.0%}")
    answer = shown(trace.answer) + (f": {trace.reason}" if trace.reason else "")
    shares = ", ".join(f"{words} ({chance:.0%})" for words, chance in shares_in_words(trace))
    doubts = filter(None, [shares and f"Probabilities: {shares}", dependences_in_words(trace)])
    return ["; ".join(notes)] if trace.error else [*doubts, "; ".join(notes), answer]


def instruction_table(trace: "Trace", start: int = 0, header: bool = True) -> str:
    from mteqa.analysis.reports.words import module_names, value_in_words
    from mteqa.dsl.outline import instruction_data
    from mteqa.dsl.program import print_instruction

    rows: list[tuple[object, ...]] = (
        [("#", "instruction", "module", "steps", "value")] if header else []
    )
    program, hidden = trace.episode.program, trace.caption.hidden_ops
    for index, record in enumerate(trace.records[start:], start):
        each: dict[str, Any] = instruction_data(program, index)
        call, value = print_instruction(program, index), value_in_words(record, trace.episode.place)
        if trace.is_question:  # The listing above has the variables.
            call = f"{each['op']}({', '.join(map(str, each['args']))})"
        elif len(value) >= 60:
            value = f"{value[:57]}..."
        if each["op"] not in hidden:
            rows.append(
                (index, call, module_names(trace.modules[index]), len(record.actions), value)
            )
    return table(rows, "><<><")
