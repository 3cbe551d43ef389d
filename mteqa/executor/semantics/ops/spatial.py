"""How things lie to each other."""

from __future__ import annotations

from typing import Any

from mteqa.dsl.authoring import op
from mteqa.dsl.language import Op
from mteqa.dsl.types import BOOL, OBJECT, Choice, Signature
from mteqa.errors import ReferentError
from mteqa.executor.semantics.attributes import RELATIONS, gap
from mteqa.executor.semantics.ops.criteria import PLACEMENTS, passes
from mteqa.executor.semantics.reference import Situation
from mteqa.executor.semantics.separation import separation_of
from mteqa.worlds.house.annotations import Item, Outline

RELATION = "/".join(RELATIONS)

RELATE = Op(
    "relate",
    tuple(Signature((OBJECT, *each), BOOL) for each in [(Choice(RELATIONS), OBJECT), *PLACEMENTS]),
    passes,
    meaning="Whether an object is on, in, above, below, next to or near another, between two, or "
    "in some direction from a viewpoint.",
)


def footprint_of(situation: Situation, place: Any) -> Outline:
    """Of an object or a viewpoint, in the house's frame."""
    return place.footprint if isinstance(place, Item) else (situation.pose_of(place)[:2],)


@op("(Object, Object) -> Length", "(Position, Position) -> Length", "(Viewpoint, Object) -> Length")
def distance(situation: Situation, a: Any, b: Item | Outline) -> float:
    """The gap between two footprints, or from a viewpoint to one, in metres."""
    return gap(footprint_of(situation, a), b.footprint) if isinstance(b, Item) else gap(a, b)


@op("(Object, Object) -> Length", "(Objects, Object) -> Length", "(Objects, Objects) -> Length")
def separation(_: Situation, a: Item | tuple[Item, ...], b: Item | tuple[Item, ...]) -> float:
    """The distance between the closest points in three dimensions. Of a set, its nearest member
    counts."""
    if isinstance(a, Item) and isinstance(b, Item):
        return separation_of(a, b)
    first, second = (each if isinstance(each, tuple) else (each,) for each in (a, b))
    pairs = [(one, other) for one in first for other in second if one != other]
    if not pairs:
        raise ReferentError("separation needs two objects, and there are not so many.")
    return min(separation_of(one, other) for one, other in pairs)
