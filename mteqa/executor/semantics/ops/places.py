"""Where an object is within its room, in words."""

from __future__ import annotations

from mteqa.dsl.authoring import op
from mteqa.executor.semantics.attributes import NEAR, TOUCHING, gap, related
from mteqa.executor.semantics.reference import Situation
from mteqa.worlds.house.annotations import House, Item, edges
from mteqa.worlds.house.fixtures import Fixture


@op("(Object) -> Category")
def place_of(situation: Situation, item: Item) -> str:
    """Where an object is in its room, as in "on the counter" or "next to the sofa"."""
    house = situation.house

    def others(relation: str) -> list[Item]:
        return [
            other
            for other in house.objects
            if related(item, relation, other, house, situation.near)
        ]

    if isinstance(item, Fixture):
        landmark = max(others("next_to"), key=lambda other: other.volume, default=None)
        return f"next to the {landmark.category}" if landmark else "in the wall"
    if item.parent is not None:
        holder = house.objects[item.parent]
        return f"{'on' if related(item, 'on', holder, house) else 'in'} the {holder.category}"
    if item.bottom <= TOUCHING:
        landmark = max(others("next_to"), key=lambda other: other.volume, default=None)
        return f"next to the {landmark.category}" if landmark else "on the floor"
    if under := max(others("above"), key=lambda other: other.top, default=None):
        return f"above the {under.category}"
    return "on the wall" if _is_at_a_wall(item, house) else "above the floor"


def _is_at_a_wall(item: Item, house: House) -> bool:
    walls = edges(house.rooms[item.room].outline)
    return any(gap(item.footprint, wall) <= NEAR + house.wall_thickness / 2 for wall in walls)
