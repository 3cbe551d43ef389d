"""The language of dialog navigation."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from attrs import evolve, frozen

from mteqa.dsl.authoring import signature
from mteqa.dsl.language import SEARCH, Language, Op
from mteqa.dsl.types import BOOL, Type
from mteqa.executor.context import Context
from mteqa.executor.episode import Status
from mteqa.executor.replies import as_value
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Unknown, Value

NAVIGATOR, ORACLE = "navigator", "oracle"
"""The roles, as CVDN's files name them. Its oracle is our guide."""
QUESTION, GUIDE = "question", "guide"


class Turn(NamedTuple):
    role: str
    message: str


@frozen
class Dialog:
    target: str
    """What the hint says that the goal room contains."""
    turns: tuple[Turn, ...] = ()
    live: bool = False
    """Whether there is a guide to ask again."""

    def saying(self, role: str, message: str) -> Dialog:
        return evolve(self, turns=(*self.turns, Turn(role, message)))

    def last(self, role: str) -> str:
        return next((each.message for each in self.turns[::-1] if each.role == role), "")

    def to_json(self) -> dict[str, Any]:
        return {"target": self.target, "turns": [each._asdict() for each in self.turns]}

    def __str__(self) -> str:
        said = self.turns[-1].message if self.turns else None
        return f"The goal room contains: {self.target}" if said is None else said


DIALOG, TEXT = Type("Dialog", (Dialog,)), Type("Text", (str,))
PLAN = Type("Plan", (str,))
"""The text of a program, in which `dialog` is the dialog so far. Its last line gives a Room."""


def _op(name: str, form: str, meaning: str, slots: Any = None, procedure: Any = None) -> Op:
    """What such an op gives depends on who answers and who walks, so it has no reference."""
    forms, own = (signature(form, (DIALOG, TEXT, PLAN)),), (name,) if slots is None else slots
    return Op(name, forms, lambda *_: None, own, procedure, meaning=meaning)


def _at_once(function: Callable[..., Any]) -> Callable[[Context], Coroutine[Value]]:
    def procedure(context: Context) -> Coroutine[Value]:
        yield from ()
        return Reading(function(*(getattr(each, "value", each) for each in context.args)))

    return procedure


def _ask(context: Context) -> Coroutine[Value]:
    said = context.args[0]
    for slot, role in (QUESTION, NAVIGATOR), (GUIDE, ORACLE):
        context.args = (said,)
        words = as_value((yield from context.ask(slot)), TEXT, ())
        if not isinstance(words, Reading):
            return words
        said = Reading(said.value.saying(role, words.value))
    return Reading(said.value)


def _guess(context: Context) -> Coroutine[Value]:
    chosen = as_value((yield from context.ask("guess")), BOOL, ())
    if not (isinstance(chosen, Reading) and chosen.value):
        context.status = Status.UNKNOWN
        return Unknown("the navigator did not guess")
    state = context.states[-1]
    return Reading(state.pose.viewpoint in state.quest.goals)


ASK = _op(
    "ask",
    "(Dialog) -> Dialog",
    "The navigator puts a question, and the guide answers it.",
    (QUESTION, GUIDE),
    _ask,
)
LANGUAGE = Language().extend(
    _op(
        "hint",
        "(Name, Bool) -> Dialog",
        "A dialog about a target, and whether a guide is there to be asked.",
        (),
        _at_once(lambda target, live: Dialog(target, (), live)),
    ),
    _op(
        "said",
        "(Dialog, navigator/oracle, Text) -> Dialog",
        "With one more turn of a recorded dialog.",
        (),
        _at_once(Dialog.saying),
    ),
    ASK,
    _op("interpret", "(Dialog) -> Plan", "Write the instructions that come next."),
    _op("follow", "(Dialog) -> Room", "Walk as far as a dialog leads.", SEARCH),
    _op("turn", "(left/right/around) -> Bool", "Take the next way that leads off to that side."),
    _op("go_ahead", "(Length) -> Bool", "Keep going for some metres."),
    _op("go_past", "(Name) -> Bool", "Go on until an object or a room has been reached."),
    _op("climb", "(up/down) -> Bool", "Find the stairs, and take them."),
    _op("find", "(Name, Length) -> Room", "Look for the target, for some metres at most.", SEARCH),
    _op(
        "guess",
        "(Room) -> Bool",
        "If the navigator chooses to guess, whether this is the goal room.",
        ("guess",),
        _guess,
    ),
)
