"""An NDH instance, and a whole game, each as one growing program on the one executor."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

from mteqa.dsl.checker import check
from mteqa.dsl.program import Instruction, Name, Program, Ref, Symbol
from mteqa.dsl.types import ROOM
from mteqa.errors import InputError
from mteqa.executor.dialog import Dialog
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.playthrough import Playthrough
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading
from mteqa.grammars.program.parser import parse_program
from mteqa.tasks.dialog.ops import LANGUAGE
from mteqa.tasks.dialog.records import Game
from mteqa.worlds.simulators.graphs.bearings import angles
from mteqa.worlds.simulators.graphs.simulator import Entry, Quest

MAX_QUESTIONS = 30
_LIMITS = Limits(episode=None, instruction=1000)


def dialog_episode(dialog: Dialog, quest: Quest, entry: Entry, key: str, expected: Any) -> Episode:
    """Its program opens by stating the dialog so far."""
    return Episode(Program(tuple(_opening(dialog))), quest, entry, key, _LIMITS, expected=expected)


def _opening(dialog: Dialog) -> Iterator[Instruction]:
    names = [*(f"turn{at}" for at in range(len(dialog.turns))), "dialog"]
    yield Instruction("hint", (Name(dialog.target),), names[0])
    for at, (role, message) in enumerate(dialog.turns):
        words = Name(message if message.strip() else "...")
        yield Instruction("said", (Ref(at), Symbol(role), words), names[at + 1])


@lru_cache(4096)
def _planned(text: str) -> Program:
    program = parse_program(f'dialog = hint("it"); {text}', LANGUAGE)
    last = len(program.instructions) - 1
    if program.result != last or check(program, LANGUAGE)[last].result != ROOM:
        raise InputError("a plan's last line must give a Room, as find and follow do")
    return program


def _walk(run: Playthrough, dialog: Ref) -> Coroutine[None]:
    plan = yield from run.then("interpret", dialog)
    try:
        program = _planned(plan.value if isinstance(plan, Reading) else "follow(dialog)")
    except InputError as error:
        raise run.fail(f"its plan cannot be run. {error}") from None
    yield from run.splice(program, {0: dialog})


def play_instance(run: Playthrough) -> Coroutine[None]:
    yield from run.start()
    yield from _walk(run, run.last)


def play_game(run: Playthrough) -> Coroutine[None]:
    """Until the navigator guesses right. After a wrong guess, or none, it has to ask."""
    yield from run.start()
    for asked in range(MAX_QUESTIONS + 1):
        dialog = run.last
        yield from _walk(run, dialog)
        found = yield from run.then("guess", run.last)
        if (isinstance(found, Reading) and found.value) or asked == MAX_QUESTIONS:
            return
        if not isinstance((yield from run.then("ask", dialog, name="dialog")), Reading):
            return


def path_of(trace: Trace) -> list[str]:
    return [viewpoint for viewpoint, _ in groupby(state.pose.viewpoint for state in trace.states)]


def game_of(trace: Trace, number: int, players: tuple[str, str], generated: bool) -> Game:
    dialog, places, headings, guesses = Dialog(""), list[int](), list[float](), []
    for instruction, record in zip(trace.episode.program.instructions, trace.records, strict=False):
        state, value = record.states[-1], getattr(record.value, "value", None)
        if instruction.op == "guess" and value is not None:
            guesses.append(len(state.trail) - 1)
        if isinstance(value, Dialog) and len(value.turns) >= len(dialog.turns):
            new, dialog = len(value.turns) - len(places), value
            places += [len(state.trail) - 1] * new
            headings += [angles(state.pose.view)[0]] * new
    first = trace.records[0].states[0]
    return Game(
        id=number,
        scan=first.quest.name,
        dialog=dialog,
        places=tuple(places),
        steps=tuple(path_of(trace)),
        heading=angles(first.pose.view)[0],
        goals=tuple(sorted(first.quest.goals)),
        headings=tuple(headings),
        guesses=tuple(guesses),
        players=players,
        generated=generated,
    )
