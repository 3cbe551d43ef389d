"""The language of description."""

from __future__ import annotations

import re
from numbers import Integral
from typing import Any, NamedTuple

from attrs import evolve, frozen

from mteqa.dsl.language import Language
from mteqa.dsl.types import Type
from mteqa.errors import ModuleError
from mteqa.executor.asking import deliberate
from mteqa.executor.calls import STOP
from mteqa.executor.context import Context
from mteqa.executor.dialog import task_op
from mteqa.executor.replies import as_move
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Selection, Unknown, Value
from mteqa.worlds.body import Body

EXPLORE, SELECT_PICTURES, DESCRIBE = "explore", "select_pictures", "describe"
BODY = Body(step=0.25)
"""The paper's."""
STEPS, PICTURES = 500, 10


class Sentence(NamedTuple):
    text: str
    frames: tuple[int, ...] = ()
    """The steps whose frames support it."""


@frozen
class Description:
    sentences: tuple[Sentence, ...]

    def __str__(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def to_json(self) -> str:
        return str(self)


_TYPES = (
    Type("Tour", (Selection,)),
    Type("Pictures", (Selection,)),
    Type("Description", (Description,)),
)


def _explore(context: Context) -> Coroutine[Value]:
    while len(context.actions) < context.args[0].value and context.steps_left:
        if isinstance(reply := (yield from deliberate(context, EXPLORE)), Unknown):
            return reply
        if (action := as_move(reply, context.possible_actions).action) == STOP:
            break
        yield from context.act(action)
    return evolve(context.selection(0, True), phrase="tour")


def _select(context: Context) -> Coroutine[Value]:
    tour = context.args[0]
    most = context.args[1].value
    reply = yield from context.ask(SELECT_PICTURES)
    if isinstance(reply, Unknown):
        return reply
    steps = reply.tolist() if hasattr(reply, "tolist") else reply
    if not (isinstance(steps, list | tuple | range) and 0 < len(steps) <= most) or not all(
        isinstance(step, Integral) and 0 <= int(step) < len(tour.states) for step in steps
    ):
        wanted = f"a list of 1 to {most} steps, each from 0 to {len(tour.states) - 1}"
        raise ModuleError(f"it replied {steps!r:.60}, where {wanted} is expected")
    assert isinstance(tour, Selection)
    return tour.at_frames(list(dict.fromkeys(map(int, steps))), "pictures")


def _describe(context: Context) -> Coroutine[Value]:
    reply: Any = yield from context.ask(DESCRIBE)
    if isinstance(reply, str):
        texts = re.split(r"(?<=[.!?]) ", " ".join(reply.split()))
        frames = context.args[0].features["steps"]
        return Reading(Description(tuple(Sentence(text, frames) for text in texts)))
    if not isinstance(reply, Description | Unknown):
        raise ModuleError(f"it replied {reply!r:.60}, where text is expected")
    return reply if isinstance(reply, Unknown) else Reading(reply)


LANGUAGE = Language().extend(
    task_op(EXPLORE, "(Count) -> Tour", "Walk for some steps.", None, _explore, _TYPES),
    task_op(
        SELECT_PICTURES,
        "(Tour, Count) -> Pictures",
        "Pick so many frames at most.",
        None,
        _select,
        _TYPES,
    ),
    task_op(DESCRIBE, "(Pictures) -> Description", "In about 100 words.", None, _describe, _TYPES),
)
