"""An English question form: grammar rules, and the program that a match stands for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

from attrs import frozen

from mteqa.dsl.program import Name, Ref

STARTING_ROOM = "this room"
HOUSE_NAMES = frozenset({"house", "home", "apartment", "flat", "building", "whole house"})
SPEAKER = "me"
"""The name of the Thing that stands for whoever asks."""
HOLDING = ("contained_by", "held_by")
"""The relations of "contains" and "has", which mean "on" or "in" according to what holds."""
DIRECTIONS = (
    "left", "right", "front", "back", "oclock",
    "front_left", "front_right", "back_left", "back_right",
)  # fmt: skip
RANKINGS = ("nearest", "farthest")
SUPERLATIVES = {
    "biggest": ("biggest",),
    "smallest": ("smallest",),
    "tallest": ("biggest", "height"),
    "shortest": ("smallest", "height"),
    "widest": ("biggest", "width"),
    "narrowest": ("smallest", "width"),
    "longest": ("biggest", "longest_side"),
}
"""The op of each, and its attribute."""


@frozen
class Restriction:
    """One more thing that is said of a Thing, such as "on my left" or "near the door"."""

    relation: str
    """One that `filter` takes, "nearest", "farthest", or "support" as in "on the wall"."""
    anchors: tuple[Thing, ...]
    hour: int | None = None
    direct: bool = False

    @property
    def needs_viewpoint(self) -> bool:
        is_of_speaker = any(anchor.kind == "speaker" for anchor in self.anchors)
        return is_of_speaker or self.relation in DIRECTIONS


@frozen
class Thing:
    """A room or an object that a question mentions."""

    name: Name
    kind: Literal["room", "object", "speaker"] | None
    """None for a name that could be either, since the lexicon has never met it."""
    room: Name | None = None
    in_house: bool = False
    """Whether it is said to be "in the house"."""
    color: str | None = None
    superlative: str | None = None
    relation: str | None = None
    """To the `anchor`: one of those that `find_all` takes, one of HOLDING, nearest or farthest."""
    anchor: Thing | None = None
    article: str | None = None
    plural: bool = False
    quoted: bool = False
    placed: bool = False
    """Whether a place or a relation follows its name."""
    restrictions: tuple[Restriction, ...] = ()
    looks: tuple[str, ...] = ()
    """What only a look can tell, such as "woven"."""

    @property
    def indefinite(self) -> bool:
        return self.article in ("a", "any") or (self.plural and self.article is None)


@frozen
class QuestionForm:
    """For example, with a `build` that visits `draft.things` and compares them:

    QuestionForm("heavier", 'heavier: "is" thing "heavier" "than" thing', build, ("Is ...?",))
    """

    name: str
    rules: str
    """Lark rules, one of them called `name`, made of lower-case words, `thing` and `place`."""
    build: Callable[[Any], Ref]
    """Adds the instructions to the draft, and returns the one that is the answer."""
    examples: tuple[str, ...]
    """Questions of this form. A question that is refused is offered the nearest."""
    cues: tuple[str, ...] = ()
    """Words that it does not read, but which suggest that it is the nearest form."""
