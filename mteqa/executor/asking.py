"""Asking when confused: Algorithm 1 of ELBA, around any module that gives a distribution.

Binding the slot `confusion` turns it on. The slots of `ask` then join each instruction that has
such a module. So does `heed`, which applies an answer for a module that does not listen itself.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from attrs import evolve

from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import BOOL
from mteqa.executor.calls import Move, Odds, Question
from mteqa.executor.context import Context
from mteqa.executor.dialog import ASK, NAVIGATOR, ORACLE, Dialog
from mteqa.executor.replies import as_move, as_value
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading

CONFUSION, HEED = "confusion", "heed"


@lru_cache(16)
def asking_op(language: Language) -> Op:
    """The language's own `ask`, if it has one, with every slot that asking needs."""
    ask = language.ops.get(ASK.name, ASK)
    return evolve(ask, slots=(CONFUSION, HEED, *ask.slots))


def deliberate(context: Context, slot: str) -> Coroutine[Any]:
    """The reply of a slot's module, after a question if it is confused."""
    before = context.kept.get(slot)
    move = yield from context.ask(slot)
    if CONFUSION not in context.modules or not isinstance(move, Move) or move.odds is None:
        return move
    first = yield from _heeding(context, as_move(move, context.possible_actions))
    confused = as_value((yield from context.put(CONFUSION, first)), BOOL, ())
    if not (isinstance(confused, Reading) and confused.value and (yield from _consult(context))):
        return first
    if HEED in context.modules:
        second = yield from _heeding(context, move)
    else:
        context.kept[slot] = before
        second = as_move((yield from context.ask(slot)), context.possible_actions)
    if first.odds and second.odds and clarifies(first.odds, second.odds):
        return second
    context.questions[-1] = context.questions[-1]._replace(kept=False)
    context.kept[slot] = move.state
    return first


def clarifies(before: Odds, after: Odds) -> bool:
    """Whether an answer lowered the entropy of the action, or of the object that it acts on."""
    (action, thing), (new_action, new_thing) = before.entropies, after.entropies
    return new_action < action or (before.interacts and new_thing < thing)


def _consult(context: Context) -> Coroutine[bool]:
    own, first = context.args, context.args[0] if context.args else context.op
    dialog = getattr(first, "value", None)
    if not isinstance(dialog, Dialog):
        dialog = Dialog(str(getattr(first, "phrase", first)))
    for each in (question for question in context.questions if question.kept):
        dialog = dialog.saying(NAVIGATOR, each.question).saying(ORACLE, each.answer)
    context.args, procedure = (Reading(dialog), *own), asking_op(context.language).procedure
    assert procedure is not None
    heard = yield from procedure(context)
    context.args = own
    if isinstance(heard, Reading):
        said = heard.value.last(NAVIGATOR), heard.value.last(ORACLE)
        context.questions.append(Question(*said, context.earlier_steps + len(context.actions)))
    return isinstance(heard, Reading)


def _heeding(context: Context, move: Move) -> Coroutine[Move]:
    """In the light of this instruction's last answer, and of the actions since."""
    heard = [own_question for own_question in context.own_questions if own_question.kept]
    if HEED not in context.modules or not heard:
        return move
    since = tuple(context.actions[heard[-1].step - context.earlier_steps :])
    reply = yield from context.put(HEED, move, heard[-1].answer, since)
    return as_move(reply, context.possible_actions)
