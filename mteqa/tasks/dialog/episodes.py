"""An NDH instance, and a whole game, each as one growing program on the one executor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import Any, cast

from mteqa.dsl.checker import check
from mteqa.dsl.program import Instruction, Name, Program, Ref, Symbol
from mteqa.dsl.types import ROOM
from mteqa.errors import InputError
from mteqa.executor.bindings import Agent
from mteqa.executor.dialog import Dialog
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.growing import Failed, Growing
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading
from mteqa.grammars.program import parse_program
from mteqa.tasks.dialog.ops import LANGUAGE
from mteqa.tasks.dialog.prompts import Prompt
from mteqa.tasks.dialog.records import Game, Instance
from mteqa.worlds.graphs.bearings import angles, view_at
from mteqa.worlds.graphs.graph import Graph
from mteqa.worlds.graphs.simulator import Entry, Quest

MAX_QUESTIONS = 30
_LIMITS = Limits(episode=None, instruction=1000)


def _episode(quest: Quest, entry: Entry, key: str) -> Episode:
    return Episode(Program(()), cast(Any, quest), cast(Any, entry), key, _LIMITS)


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


def _walk(run: Growing, dialog: Ref) -> Coroutine[None]:
    plan = yield from run.then("interpret", dialog)
    try:
        program = _planned(plan.value if isinstance(plan, Reading) else "follow(dialog)")
    except InputError as error:
        raise run.fail(f"its plan cannot be run. {error}") from None
    yield from run.splice(program, {0: dialog})


def instance_episode(
    interpreter: Interpreter,
    agent: Agent,
    instance: Instance,
    graph: Graph,
    supervision: str,
    key: str,
) -> Coroutine[Growing]:
    end = next(iter(instance.path(supervision)[-1:]), None)
    quest = Quest(graph, frozenset(instance.goals), end)
    entry = Entry(instance.start, view_at(instance.heading), instance.history)
    run = Growing(interpreter, _episode(quest, entry, key), agent)
    with suppress(Failed):
        yield from run.run(*_opening(instance.dialog))
        yield from _walk(run, run.last)
    return run


def game_episode(
    interpreter: Interpreter, agent: Agent, prompt: Prompt, graph: Graph, heading: float, key: str
) -> Coroutine[Growing]:
    """Until the navigator guesses right. After a wrong guess, or none, it has to ask."""
    quest, entry = Quest(graph, frozenset(prompt.goals)), Entry(prompt.start, view_at(heading))
    run = Growing(interpreter, _episode(quest, entry, key), agent)
    with suppress(Failed):
        yield from run.run(*_opening(Dialog(prompt.target)))
        dialog = run.last
        for asked in range(MAX_QUESTIONS + 1):
            yield from _walk(run, dialog)
            found = yield from run.then("guess", run.last)
            if (isinstance(found, Reading) and found.value) or asked == MAX_QUESTIONS:
                break
            if not isinstance((yield from run.then("ask", dialog, name="dialog")), Reading):
                break
            dialog = run.last
    return run


def states_of(trace: Trace) -> list[Any]:
    return [trace.records[0].states[0], *(e for record in trace.records for e in record.states[1:])]


def path_of(trace: Trace) -> list[str]:
    return [id_ for id_, _ in groupby(each.pose.viewpoint for each in states_of(trace))]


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
