"""A dialog, and the op `ask` that adds a question and its answer to one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from attrs import evolve, frozen

from mteqa.dsl.authoring import signature
from mteqa.dsl.language import Op
from mteqa.dsl.types import Type
from mteqa.executor.context import Context
from mteqa.executor.replies import as_value
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Value

NAVIGATOR, ORACLE = "navigator", "oracle"
"""The roles, as CVDN's files name them. Its oracle is our guide."""
QUESTION, GUIDE = "question", "guide"


class Turn(NamedTuple):
    role: str
    message: str


@frozen
class Dialog:
    target: str
    """What it is about: a thing to find, or a task."""
    turns: tuple[Turn, ...] = ()

    def saying(self, role: str, message: str) -> Dialog:
        return evolve(self, turns=(*self.turns, Turn(role, message)))

    def last(self, role: str) -> str:
        return next((turn.message for turn in self.turns[::-1] if turn.role == role), "")

    def to_json(self) -> dict[str, Any]:
        return {"target": self.target, "turns": [turn._asdict() for turn in self.turns]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Dialog:
        return cls(stored["target"], tuple(Turn(**each) for each in stored["turns"]))

    def __str__(self) -> str:
        return self.turns[-1].message if self.turns else self.target


DIALOG, TEXT = Type("Dialog", (Dialog,)), Type("Text", (str,))
PLAN = Type("Plan", (str,))
"""The text of the instructions that come next."""


def task_op(
    name: str, form: str, meaning: str, slots: Any = None, procedure: Any = None, types: Any = ()
) -> Op:
    """What such an op gives depends on who answers and who walks, so it has no reference.
    `form` is its signatures, with semicolons between them."""
    forms = tuple(signature(each, (DIALOG, TEXT, PLAN, *types)) for each in form.split(";"))
    own = (name,) if slots is None else slots
    return Op(name, forms, lambda *_: None, own, procedure, meaning=meaning)


def at_once(function: Callable[..., Any]) -> Callable[[Context], Coroutine[Value]]:
    """The procedure of an op that needs no module."""

    def procedure(context: Context) -> Coroutine[Value]:
        yield from ()
        return Reading(function(*(getattr(arg, "value", arg) for arg in context.args)))

    return procedure


def speak(context: Context, said: Value, slot: str, role: str) -> Coroutine[Value]:
    """The dialog, with one more turn from a slot's module."""
    if not isinstance(said, Reading):
        return said
    words = as_value((yield from context.put(slot, said, *context.args[1:])), TEXT, ())
    return Reading(said.value.saying(role, words.value)) if isinstance(words, Reading) else words


def _ask(context: Context) -> Coroutine[Value]:
    asked = yield from speak(context, context.args[0], QUESTION, NAVIGATOR)
    return (yield from speak(context, asked, GUIDE, ORACLE))


HINT = task_op(
    "hint", "(Name) -> Dialog", "A dialog about a target or a task.", (), at_once(Dialog)
)
ASK = task_op(
    "ask", "(Dialog) -> Dialog", "Put a question, and hear the answer.", (QUESTION, GUIDE), _ask
)


def longest_dialog(values: Iterable[Value]) -> Dialog | None:
    """The whole dialog of an episode, from the values of its instructions."""
    readings = (getattr(value, "value", None) for value in values)
    dialogs = [reading for reading in readings if isinstance(reading, Dialog)]
    return max(dialogs, key=lambda dialog: len(dialog.turns), default=None)
