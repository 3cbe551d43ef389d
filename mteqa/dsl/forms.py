"""An English question form: grammar rules, and the program that a match stands for."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from attrs import frozen

from mteqa.dsl.program import Name, Ref

if TYPE_CHECKING:
    from mteqa.dsl.draft import Draft


@frozen
class Thing:
    """A room or an object that a question mentions."""

    name: Name
    kind: Literal["room", "object"] | None
    """None for a name that could be either, since the lexicon has never met it."""
    room: Name | None = None
    in_house: bool = False
    """Whether it is said to be "in the house"."""


@frozen
class QuestionForm:
    """For example, with a `build` that visits `draft.things` and compares them:

    QuestionForm("taller", 'taller: "is" thing "taller" "than" thing', build, ("Is the ...?",))
    """

    name: str
    rules: str
    """Lark rules, one of them called `name`, made of lower-case words, `thing` and `place`."""
    build: Callable[[Draft], Ref]
    """Adds the instructions to the draft, and returns the one that is the answer."""
    examples: tuple[str, ...]
    """Questions of this form. A question that is refused is offered the nearest."""
    cues: tuple[str, ...] = ()
    """Words that it does not read, but which suggest that it is the nearest form."""
