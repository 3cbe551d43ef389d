"""answer: the whole program of an end-to-end agent, which is given only the question."""

from __future__ import annotations

from typing import Any

from attrs import evolve

from mteqa.dsl.language import ANSWER, Op
from mteqa.dsl.program import Instruction, Name, Program
from mteqa.dsl.types import NAME, Signature, Type
from mteqa.errors import InputError
from mteqa.executor.calls import STOP, Move
from mteqa.executor.context import Context
from mteqa.executor.replies import as_move, as_value
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.semantics.reference import Situation, answer_of, reference_values
from mteqa.executor.text_replies import as_plain_answer
from mteqa.executor.values import Reading, Unknown, Value
from mteqa.grammars.english.parser import read_question

ANY_ANSWER = Type("Answer", (str, bool, int, float, tuple))


def whole_program(question: str) -> Program:
    return Program((Instruction(ANSWER, (Name(question),)),))


def _true_answer(situation: Situation, question: str) -> Any:
    """It is that of the grammar's program, and None where the grammar has none."""
    house, spawn, language = situation.house, situation.spawn, situation.language
    try:
        program = read_question(question, language)
        return answer_of(program, reference_values(program, house, spawn, language))
    except InputError:
        return None


def _walk_and_answer(context: Context) -> Coroutine[Value]:
    """The module is called until it replies with something that is not an action."""
    while True:
        reply = yield from context.ask(ANSWER)
        is_action = isinstance(reply, str) and (reply in context.possible_actions or reply == STOP)
        if not (is_action or isinstance(reply, Move)):
            break
        action = as_move(reply, context.possible_actions).action
        if action == STOP or not context.steps_left:
            ending = "stopped" if action == STOP else "ran out of steps"
            return Unknown(f"it {ending} without giving an answer")
        yield from context.act(action)
    value = as_value(reply, ANY_ANSWER, ())
    if isinstance(value, Reading) and isinstance(value.value, str):
        return evolve(value, value=as_plain_answer(value.value))
    return value


ANSWER_OP = Op(
    name=ANSWER,
    signatures=(Signature((NAME,), ANY_ANSWER),),
    reference=_true_answer,
    procedure=_walk_and_answer,
    meaning="Walk and answer a question in English, with no program.",
)
