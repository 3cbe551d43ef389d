"""mteqa shell"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mteqa.cli import options
from mteqa.cli.output import Output, command, say
from mteqa.errors import FileError, InputError, MteqaError, did_you_mean
from mteqa.files.paths import user_path
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.appearance import Appearance

if TYPE_CHECKING:
    from mteqa.tasks.eqa.session import Session

_HELP = """\
Type a statement, such as k = nav_room("kitchen"), or a question. A def ends at a blank line.
:house           the rooms and what is in them
:use KEY=MODULE  bind a slot or an op from now on
:undo            take back the last statement, and its steps
:program         everything so far, with its values
:save FILE       .eqa for the program, .json the trace, .html a report, .gif a video
:quit"""
_SAVERS = {".json": "save", ".html": "report", ".gif": "video"}


@command
@options.house
@options.agent
@options.use
@options.seed
@options.world
@options.language
def shell(house: str, seed: int, language: Any, **flags: Any) -> Output:
    """Run each statement as it is typed, in a live house. --json prints the trace at the end."""
    from mteqa.executor.semantics.extensions import load_language
    from mteqa.tasks.eqa.agents import embodied, load_agent
    from mteqa.tasks.eqa.api import open_place
    from mteqa.tasks.eqa.session import Session
    from mteqa.worlds.sources import Lookup

    lookup = Lookup.of(flags["assets"], flags["scene_dataset"])
    world, home = open_place(house, flags["simulator"], None, Appearance.among(flags), lookup)
    walker = embodied(load_agent(flags["agent"], flags["use"]))
    session = Session(home, walker, load_language(language), seed, world)
    say(f"{_whereabouts(session, house)} :help lists the commands.")
    refused = 0
    for entry in _entries():
        if entry in (":quit", ":q", ":exit", "quit", "exit"):
            break
        try:
            say(_reply(session, entry), sys.stdout)
        except MteqaError as error:
            refused += 1
            say(f"error: {error}")
        except KeyboardInterrupt:
            say("Interrupted; that statement is taken back.")
    data = {"program": session.source, "trace": session.trace and session.trace.to_json()}
    return Output(data, "", "" if refused and not sys.stdin.isatty() else None)


def _whereabouts(session: "Session", name: str) -> str:
    if not isinstance(session.house, House):
        return f"At the start of {name}. {session.house.summary}"
    room = session.house.room_at(*session.spawn[:2])
    return f"In the {room.type if room else 'house'} of {name}."


def _entries() -> Iterator[str]:
    """A statement goes on while a bracket is open, and a def until a line is not indented."""
    if typed := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401
    lines: list[str] = []
    while True:
        try:
            line = input(("... " if lines else ">>> ") * typed).lstrip("\ufeff").rstrip()
        except KeyboardInterrupt:
            lines = []
            say("")
            continue
        except (EOFError, UnicodeDecodeError):
            yield from ["\n".join(lines)] * bool(lines)
            return
        ends_def = bool(lines) and _is_def(lines[0]) and not (line[:1].isspace() or _is_open(lines))
        if ends_def or (lines and line.startswith(":")):
            yield "\n".join(lines)
            lines = []
        if line.partition("#")[0].strip():
            lines.append(line if lines else line.strip())
        is_block = (
            bool(lines) and _is_def(lines[0]) and lines[0].partition("#")[0].rstrip().endswith(":")
        )
        if lines and not is_block and not (line and _is_open(lines)):
            yield "\n".join(lines)
            lines = []


def _is_def(text: str) -> bool:
    return text.startswith("def ")


def _is_open(lines: list[str]) -> bool:
    code = re.sub(r'"[^"\n]*"|#.*', "", "\n".join(lines)).rstrip()
    return code.count("(") > code.count(")") or code.endswith(
        ("->", "→", " and", " or", " then", " else")
    )


def _reply(session: "Session", entry: str) -> str:
    from mteqa.cli.traces import instruction_table
    from mteqa.grammars.text import is_program

    trace = session.trace
    variables = (
        [instruction.variable for instruction in trace.episode.program.instructions]
        if trace
        else []
    )
    if trace and entry in variables:
        return instruction_table(trace, variables.index(entry), header=False).partition("\n")[0]
    if entry.startswith(":") or entry == "help":
        name, _, rest = entry.removeprefix(":").partition(" ")
        return _command(session, name, rest.strip())
    if _is_def(entry):
        session.define(entry)
        return "Defined."
    start = session.run(entry) if is_program(entry) else session.ask(entry)
    assert session.trace is not None
    return instruction_table(session.trace, start, header=False)


def _command(session: "Session", name: str, rest: str) -> str:
    from mteqa.cli.traces import instruction_table

    if name == "help":
        return _HELP
    if name == "house":
        if not isinstance(house := session.house, House):
            raise InputError(f"{house.why_unannotated} to list.")
        return "\n".join(_room(house, room.id) for room in house.rooms)
    if name == "use":
        session.use(rest)
        return "Bound."
    if name == "undo":
        session.undo()
        return "Taken back."
    if name not in ("program", "save"):
        hint = did_you_mean(name, re.findall(r"^:(\w+)", _HELP, re.M))
        raise InputError(f"There is no command :{name}.{hint} :help lists them.")
    if session.trace is None:
        raise InputError("Nothing has run yet.")
    if name == "program":
        return f"{session.source}\n{instruction_table(session.trace)}"
    return _save(session, user_path(rest.strip("\"'")))


def _room(house: House, number: int) -> str:
    counts = Counter(item.category for item in house.objects if item.room == number)
    listed = (name if count == 1 else f"{name} ({count})" for name, count in sorted(counts.items()))
    return f"{house.rooms[number].type}: {', '.join(listed)}"


def _save(session: "Session", path: Path) -> str:
    from mteqa.files.atomic import write_text

    if path.suffix not in (".eqa", *_SAVERS):
        raise InputError("Name a file that ends in .eqa, .json, .html or .gif.")
    if path.exists():
        raise FileError(f"{path} exists already. Name another file.")
    if path.suffix == ".eqa":
        write_text(path, session.source)
    else:
        getattr(session.trace, _SAVERS[path.suffix])(path)
    return f"Wrote {path}"
