"""Ops that put a free question to a model, about what the annotations do not record.

Neither has a reference meaning, so a question that uses one has a truth only if its file gives one.
"""

from __future__ import annotations

import math

from attrs import evolve

from mteqa.dsl.language import LOOK, Op
from mteqa.dsl.types import NAME, OBJECT, OBJECTS, ROOM, Signature
from mteqa.executor.context import Context
from mteqa.executor.replies import as_value
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.semantics.ops.answering import ANY_ANSWER
from mteqa.executor.text_replies import as_plain_answer
from mteqa.executor.values import Collection, Reading, Selection, Unknown, Value, shown

_UNBOUND = "only a model can tell that, and none is bound. Add --use look=served:model=NAME,url=URL"


def _answer_about(context: Context, things: Selection | Collection) -> Coroutine[Value]:
    if isinstance(things, Collection) and not things:
        return Unknown(f"no {things.phrase} was found")
    value = as_value((yield from context.put(LOOK, things, context.args[1])), ANY_ANSWER, ())
    if not isinstance(value, Reading):
        return value
    plain = as_plain_answer(value.value) if isinstance(value.value, str) else value.value
    plain = {"yes": True, "no": False}.get(plain, plain) if isinstance(plain, str) else plain
    return evolve(value, value=plain)


def _look(context: Context) -> Coroutine[Value]:
    return _answer_about(context, context.args[0])


def _keep_if(context: Context) -> Coroutine[Value]:
    members, kept, confidences = context.args[0], list[Selection](), list[float]()
    for member in members:
        answer = yield from _answer_about(context, member)
        if not isinstance(answer, Reading):
            return answer
        if not isinstance(answer.value, bool):
            return Unknown(f'of a {member.phrase} it said "{shown(answer)}", and not yes or no')
        kept += [member] if answer.value else []
        confidences.append(answer.confidence)
    return Collection(members.phrase, tuple(kept), members.confidence * math.prod(confidences))


LOOKING_OPS = (
    Op(
        name=LOOK,
        signatures=tuple(Signature((each, NAME), ANY_ANSWER) for each in (OBJECT, ROOM, OBJECTS)),
        reference=lambda *_: None,
        procedure=_look,
        meaning="Ask a model a question in English about how a thing looks: its state, material, "
        "shape or use.",
        unbound=_UNBOUND,
    ),
    Op(
        name="keep_if",
        signatures=(Signature((OBJECTS, NAME), OBJECTS),),
        reference=lambda _, members, question: None if members else (),
        slots=(LOOK,),
        procedure=_keep_if,
        meaning='The members of which a model says yes, when asked as in "Is this chair wooden?"',
        unbound=_UNBOUND,
    ),
)
