"""How things lie to each other."""

from __future__ import annotations

from mteqa.dsl.authoring import op
from mteqa.executor.semantics.attributes import RELATIONS, gap, related
from mteqa.executor.semantics.reference import Situation
from mteqa.worlds.house.annotations import Item, Outline

RELATION = "/".join(RELATIONS)


@op(f"(Object, {RELATION}, Object) -> Bool")
def relate(situation: Situation, a: Item, relation: str, b: Item | tuple[Item, ...]) -> bool:
    """Whether the first is on, in, above, below or next to the second."""
    others = b if isinstance(b, tuple) else (b,)
    return any(related(a, relation, each, situation.house, situation.near) for each in others)


@op("(Object, Object) -> Length", "(Position, Position) -> Length")
def distance(_: Situation, a: Item | Outline, b: Item | Outline) -> float:
    """The gap between two footprints, in metres."""
    return gap(*(each.footprint if isinstance(each, Item) else each for each in (a, b)))
