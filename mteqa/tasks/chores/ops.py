"""The language of household tasks."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple

from mteqa.dsl.language import SEARCH, Language
from mteqa.dsl.program import quoted
from mteqa.errors import ModuleError
from mteqa.executor.asking import deliberate
from mteqa.executor.calls import STOP
from mteqa.executor.context import Context
from mteqa.executor.dialog import GUIDE, HINT, NAVIGATOR, ORACLE, speak, task_op
from mteqa.executor.replies import as_move
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Unknown, Value
from mteqa.worlds.simulators.things.kinds import VERBS

ACT, PLANNER, GENERATOR, EVALUATOR = "act", "planner", "generator", "evaluator"
_MEANINGS = (
    "Take a small thing into the empty hand.",
    "Put what is held on a thing, or in it if that is open.",
    "Open a cupboard, a book or a laptop.",
    "Close it.",
    "Switch a thing on. It then works on whatever is in it.",
    "Switch it off.",
    "Cut food with the knife in the hand, or crack an egg.",
    "Empty what is held into a vessel, a plant or a sink.",
)


class Pair(NamedTuple):
    """A candidate. One with no answer of its own is for the guide."""

    question: str
    answer: str | None = None


def _act(context: Context) -> Coroutine[Value]:
    while not isinstance(reply := (yield from deliberate(context, ACT)), Unknown):
        verb, _, name = as_move(reply, context.possible_actions).action.partition(" ")
        if verb == STOP or not context.steps_left:
            return Unknown("it stopped" if verb == STOP else "the steps ran out")
        if name:
            return Reading(f"{verb}({quoted(name)})")
        yield from context.act(verb)
    return reply


def _interact(context: Context) -> Coroutine[Value]:
    if not context.steps_left:
        return Unknown("the steps ran out")
    yield from context.act(f"{context.op} {getattr(context.args[0], 'phrase', context.args[0])}")
    failure = context.states[-1].failure
    return Unknown(failure) if failure else Reading(True)


def _listed(reply: Any, what: str) -> Sequence[Any]:
    reply = reply.tolist() if hasattr(reply, "tolist") else reply
    if not isinstance(reply, list | tuple):
        raise ModuleError(f"it replied {reply!r:.60}, where a list of {what} is expected")
    return reply


def _ask(context: Context) -> Coroutine[Value]:
    """ELBA's questioner. No question is put twice, and none is answered before it is chosen."""
    said, asked = context.args[0], {question.question for question in context.questions}
    asked |= {turn.message for turn in said.value.turns if turn.role == NAVIGATOR}
    plan = _listed((yield from context.put(PLANNER, said)), "subgoals")
    made = _listed((yield from context.put(GENERATOR, said, tuple(map(str, plan)))), "questions")
    pairs = [Pair(each) if isinstance(each, str) else Pair(*each) for each in made]
    if not (pairs := [pair for pair in pairs if pair.question not in asked]):
        return Unknown("there is nothing new to ask")
    scores = _listed((yield from context.put(EVALUATOR, said, tuple(pairs))), "scores")
    if len(scores) != len(pairs) or not all(
        isinstance(score, Real) and isfinite(score) for score in scores
    ):
        raise ModuleError(f"it replied {scores!r:.60}, and not a number for each of {len(pairs)}")
    question, answer = pairs[list(scores).index(max(scores))]
    dialog = said.value.saying(NAVIGATOR, question)
    if answer is not None:
        return Reading(dialog.saying(ORACLE, answer))
    return (yield from speak(context, Reading(dialog), GUIDE, ORACLE))


LANGUAGE = Language().extend(
    HINT,
    task_op(
        "ask",
        "(Dialog) -> Dialog",
        "Choose a question about the current subgoal, and hear its answer.",
        (PLANNER, GENERATOR, EVALUATOR, GUIDE),
        _ask,
    ),
    task_op(ACT, "(Dialog) -> Plan", "Walk until it is time to interact, and say how.", None, _act),
    task_op("nav_object", "(Name) -> Object", "Go to within reach of a thing.", SEARCH),
    *(
        task_op(verb, "(Object) -> Bool; (Name) -> Bool", meaning, (), _interact)
        for verb, meaning in zip(VERBS, _MEANINGS, strict=True)
    ),
)
