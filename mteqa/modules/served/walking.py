"""A served model's `navigate` and `select`, and the model as a whole agent."""

from __future__ import annotations

import re
from itertools import groupby
from typing import Any, NamedTuple

from attrs import frozen

from mteqa.dsl.types import SETS
from mteqa.executor.calls import STOP, Call, Decision, Move, Odds, Steps
from mteqa.executor.values import Reading, Unknown
from mteqa.modules.served.forms import OneOf, Prose, yes_or_no
from mteqa.modules.served.looking import answer_freely
from mteqa.modules.served.model import Model
from mteqa.modules.served.pictures import picture_of
from mteqa.modules.served.words import sought
from mteqa.worlds.body import ACTIONS
from mteqa.worlds.recordings.recording import turn_to

_ANSWER = "answer"
_RECALLED, _OTHERS_SHOWN = 12, 3
"""The actions that a model is reminded of, and the members of a set that it is shown again."""
_SAME_ACTIONS = {"straight": "forward", "ahead": "forward", "move_forward": "forward"}
_SAME_ACTIONS |= {"turn_left": "left", "turn_right": "right"}


def _recent(call: Call, earlier: tuple[str, ...]) -> tuple[str, ...]:
    if call.last_action is None:
        return earlier
    blocked = " (blocked)" if call.observation["collision"] else ""
    return (*earlier, f"{call.last_action}{blocked}")[-_RECALLED:]


def _in_words(actions: tuple[str, ...]) -> str:
    runs = ((action, len(list(same))) for action, same in groupby(actions))
    return ", ".join(f"{action} {n} times" if n > 1 else action for action, n in runs) or "none"


async def navigate(model: Model, call: Call) -> Move | Unknown:
    step, actions = call.state or (None, ())
    actions = actions if step == call.step else _recent(call, actions)
    told = [
        f"You asked: {asked.question} You were told: {asked.answer}"
        for asked in call.questions
        if asked.kept
    ]
    answer = await model.ask(
        call,
        "navigate",
        OneOf((*ACTIONS, STOP), _SAME_ACTIONS, may_decline=False),
        [picture_of(call.observation)],
        target=sought(call),
        actions=_in_words(actions),
        dialog=" ".join(told[-2:]),
    )
    if isinstance(answer, Unknown):
        return answer
    odds = Odds(answer.chances) if answer.chances else None
    return Move(answer.value, (call.step, actions), odds=odds)


async def select(model: Model, call: Call) -> Decision | Unknown:
    """Of a set it takes one member from a view, since it has no way to point at a second."""
    if call.signature.result in SETS and call.found and call.state == call.step:
        return Decision(0.0, call.state)
    others = [picture_of(each.view) for each in call.found[-_OTHERS_SHOWN:]]
    answer = await model.ask(
        call,
        "select_another" if others else "select",
        yes_or_no(may_decline=False),
        [*others, picture_of(call.observation)],
        target=sought(call),
    )
    if isinstance(answer, Unknown):
        return Decision(0.0) if answer.reason == "the model cannot tell" else answer
    is_yes = answer.value == "yes"
    score = answer.chances["yes"] if answer.chances else float(is_yes)
    # Its reply decides, also where the alternatives to that reply add up to more.
    score = min(1.0, max(score, 0.501)) if is_yes else min(score, 0.5)
    return Decision(score, call.step if is_yes else None)


@frozen
class _ActionOrAnswer:
    options = (*ACTIONS, _ANSWER)
    wanted = OneOf(options, may_decline=False).wanted

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def read(self, answer: Any) -> str:
        """A model that answers the question at once is taken to be ready to."""
        word = re.sub(
            r"^(go|move|turn|step) |\W+$", "", Prose().read(answer).lower().strip("*\"'`")
        )
        word = _SAME_ACTIONS.get(word, word)
        return word if word in ACTIONS else _ANSWER


class _Journey(NamedTuple):
    actions: tuple[str, ...] = ()
    views: tuple[Any, ...] = ()


async def answer(model: Model, call: Call) -> Move | Steps | Reading | Unknown:
    """It walks until it says that it is ready, and then answers from views spread over its walk."""
    count, question = model.settings.pictures, call.args[0]
    if (frame := call.observation.get("frame")) is not None:
        if not call.seen:
            return Steps(
                [turn_to((2 * at + 1) * frame.count // (2 * count)) for at in range(count)]
            )
        return await answer_freely(
            model, call, "answer", question, list(map(picture_of, call.seen))
        )
    before = call.state or _Journey()
    now = _Journey(_recent(call, before.actions), (*before.views, picture_of(call.observation)))
    if call.steps_left and call.step < model.settings.turns:
        told = {"question": question, "actions": _in_words(now.actions)}
        reply = await model.ask(call, "explore", _ActionOrAnswer(), now.views[-1:], **told)
        if not isinstance(reply, Unknown) and reply.value != _ANSWER:
            return Move(reply.value, now)
    spacing = -(-len(now.views) // count)
    return await answer_freely(model, call, "answer", question, now.views[::-spacing][::-1])
