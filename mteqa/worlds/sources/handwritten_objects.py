"""The objects of a handwritten house, with whatever the writer left out filled in."""

from __future__ import annotations

import math
import warnings
from collections import defaultdict
from collections.abc import Hashable
from random import Random
from typing import Annotated, Any, ClassVar

import numpy as np
import shapely
from attrs import evolve, frozen
from numpy.typing import NDArray

from mteqa.dsl.lexicon import canonical, is_known, matches
from mteqa.errors import HouseWarning, did_you_mean
from mteqa.files.schema import Entry, Where, choice
from mteqa.files.values import as_number
from mteqa.worlds.house.annotations import House, Item, Point, Room, encloses, place
from mteqa.worlds.house.catalog import CATALOG, draw_color, holds, typical_size
from mteqa.worlds.house.resting_places import Surface, surfaces
from mteqa.worlds.sources.handwritten_space import LEVEL_SLACK, WallSpace
from mteqa.worlds.sources.plan import COMPASS, At, Plan, Side, color_name, label, with_side
from mteqa.worlds.sources.validation import item_fault
from mteqa.worlds.sources.walls import TOUCHING, Wall, walls_of

_HUNG = {"painting": 1.2, "mirror": 1.1, "wall clock": 1.7}
"""The usual heights of their lower edges."""
_APART = 0.02
"""Metres that are left between things on one surface."""


@frozen
class _Object(Entry):
    category: str
    name: str | None = None
    room: str | None = None
    at: At | None = None
    against: Side | None = None
    on: str | None = None
    in_: str | None = None
    facing: str | None = None
    size: (
        Annotated[tuple[float, float, float], "[width, height, depth] in finite numbers"] | None
    ) = None
    color: str | None = None
    elevation: float | None = None

    aliases: ClassVar = {"type": "category", "colour": "color", "position": "at", "inside": "in"}

    @property
    def holder(self) -> str | None:
        return self.on or self.in_


class _Placed:
    """The objects so far, listed in each way that a later one looks for them."""

    def __init__(self, house: House) -> None:
        self._house = house
        self._spaces: dict[int, WallSpace] = {}
        self.items: dict[int, Item] = {}
        self.shapes: dict[int, shapely.Polygon] = {}
        self.named: dict[str, list[Item]] = {}
        self.by_category: dict[int | None, dict[str, list[Item]]] = defaultdict(dict)
        """For each room's id, and under None for the whole house."""
        self.resting_on: dict[int | None, list[Item]] = defaultdict(list)
        self.spots_taken: dict[Hashable, int] = {}
        """How many of a surface's first spots are known to be taken, for a size and a yaw."""

    def space(self, room: int) -> WallSpace:
        if room not in self._spaces:
            self._spaces[room] = WallSpace(self._house, self._house.rooms[room])
        return self._spaces[room]

    def add(self, item: Item, name: str | None) -> None:
        self.items[item.id], self.shapes[item.id] = item, _shape(item)
        if name is not None:
            self.named.setdefault(label(name), []).append(item)
        for where in item.room, None:
            self.by_category[where].setdefault(item.category, []).append(item)
        self.resting_on[item.parent].append(item)
        if item.parent is None:  # What rests on another comes last, and is in nothing's way.
            self.space(item.room).add(item)


def read_objects(listed: list[Any], where: Where, plan: Plan) -> tuple[Item, ...]:
    entries = [
        evolve(entry, where=evolve(entry.where, what=f"{entry.where.what} ({entry.category})"))
        for entry in where.each(listed, _Object, "object")
    ]
    placed = _Placed(plan.house)
    bounds = np.array([shapely.Polygon(room.outline).bounds for room in plan.house.rooms])
    # What has a place of its own goes first, so that the rest can keep out of its way.
    for index, entry in sorted(enumerate(entries), key=lambda pair: _turn(pair[1])):
        item = _unplaced(index, entry)
        if entry.holder:
            item = _resting(item, entry, _parent(entry, plan, placed), placed)
        else:
            item = _standing(item, entry, plan, _room(entry, plan, bounds), placed)
        if fault := item_fault(item):
            raise entry.where.error(fault)
        placed.add(item, entry.name)
    items = tuple(placed.items[index] for index in range(len(entries)))
    _warn_of_guesses(items, plan.house.name)
    return items


def _turn(entry: _Object) -> int:
    return 2 if entry.holder else 0 if entry.at else 1


def _warn_of_guesses(items: tuple[Item, ...], name: str) -> None:
    if guessed := sorted({item.category for item in items if item.estimated}):
        hints = "".join(did_you_mean(each, CATALOG) for each in guessed if not is_known(each))
        message = f'{name}: no usual size is known for {", ".join(guessed)}, so give a "size".'
        warnings.warn(message + hints, HouseWarning, stacklevel=1)


def _unplaced(index: int, entry: _Object) -> Item:
    category = canonical(entry.category)
    width, height, depth = typical_size(category)
    if entry.size:
        width, height, depth = entry.size
    # Keyed by its own entry, so that editing one object does not recolour the others.
    names = [
        label(each or "") for each in (entry.name, entry.room, entry.on, entry.in_, entry.against)
    ]
    at = entry.at or ()
    rng = Random(f"{category}{names}{at}".encode(errors="replace"))
    style = int(rng.random() * 2**31)
    color = (
        color_name(entry.where, "color", entry.color) if entry.color else draw_color(category, rng)
    )
    guessed = entry.size is None and category not in CATALOG
    item = Item(index, category, 0, (0, 0, 0), (width, height, depth), 0, color, style)
    if fault := item_fault(item):
        raise entry.where.error(fault, "size")
    return evolve(item, estimated=guessed)


def _yaw_towards(direction: Point) -> float:
    return round(math.degrees(math.atan2(-direction[0], -direction[1])), 6) % 360


def _facing(entry: _Object, default: float) -> float:
    if entry.facing is None:
        return default
    if (degrees := as_number(entry.facing)) is not None:
        return degrees % 360
    return _yaw_towards(COMPASS[choice(entry.where, "facing", entry.facing, COMPASS)])


def _moved(item: Item, point: Point, bottom: float, yaw: float) -> Item:
    # Finer than the tie of a comparison, or rounding could decide which of two things is nearer.
    center = round(point[0], 9), round(bottom + item.size[1] / 2, 6), round(point[1], 9)
    return evolve(item, center=center, yaw=yaw)


def _shape(item: Item) -> shapely.Polygon:
    return shapely.Polygon(item.footprint)


def _standing(item: Item, entry: _Object, plan: Plan, room: Room, placed: _Placed) -> Item:
    house, space = plan.house, placed.space(room.id)
    item = evolve(item, room=room.id)
    bottom = _HUNG.get(item.category, 0.0) if entry.elevation is None else entry.elevation
    if bottom < 0 or bottom + item.size[1] > house.height + 1e-6:
        span = f"{bottom:g} to {bottom + item.size[1]:g} m"
        fix = 'Change its "size" or its "elevation".'
        raise entry.where.error(f"it reaches from {span} in a room {house.height:g} m high. {fix}")
    walls = with_side(entry.where, "against", entry.against, walls_of(room), "wall")
    if entry.at is None:

        def placing(wall: Wall, offset: float) -> Item:
            return _against(item, entry, wall, offset, bottom, house)

        if fitted := space.first_fit(walls, placing, bottom, bottom + item.size[1]):
            return fitted
        fix = 'Give it "at: [x, z]" or a smaller "size".'
        raise entry.where.error(f"no wall of the {plan.names[room.id]} has room for it. {fix}")
    x, z = entry.at
    wall = min(walls, key=lambda each: each.distance((x, z)))
    if entry.against or item.category in _HUNG:
        item = _against(item, entry, wall, wall.project((x, z))[0], bottom, house)
    else:
        item = _moved(item, (x, z), bottom, _facing(entry, _yaw_towards(wall.inward)))
    if not space.floor.contains(_shape(item)):
        size = f"{item.size[0]:g} m wide and {item.size[2]:g} m deep"
        fix = '"at" is its centre: move it, turn it with "facing", or give a smaller "size".'
        raise entry.where.error(
            f"at {size} it sticks out of the {plan.names[room.id]}. {fix}", "at"
        )
    return item


def _room(entry: _Object, plan: Plan, bounds: NDArray[np.float64]) -> Room:
    """`bounds` is (rooms, 4): the least x and z of each room, and then the greatest."""
    named = plan.room(entry.where, "room", entry.room) if entry.room else None
    if entry.at is None:
        if named is None:
            raise entry.where.error('it has no place. Give "at: [x, z]", "room", "on" or "in".')
        return named
    x, z = entry.at
    in_bounds = ((bounds[:, :2] - TOUCHING < (x, z)) & (bounds[:, 2:] + TOUCHING > (x, z))).all(1)
    around = [plan.house.rooms[index] for index in np.flatnonzero(in_bounds)]
    rooms = [named] if named else around
    on_wall = (room for room in rooms if min(w.distance((x, z)) for w in walls_of(room)) < 1e-6)
    touching = list(on_wall)
    if len(touching) > 1:
        raise entry.where.error(f'[{x:g}, {z:g}] is on a wall between rooms. Add a "room".', "at")
    room = next(iter(touching or [each for each in around if encloses(each.outline, x, z)]), None)
    if room is None or room not in rooms:
        found = f"in the {plan.names[room.id]}" if room else "outside every room"
        fix = '"at" is measured from the origin of the house, not from the corner of a room.'
        raise entry.where.error(f"[{x:g}, {z:g}] is {found}. {fix}", "at")
    return room


def _against(
    item: Item, entry: _Object, wall: Wall, offset: float, bottom: float, house: House
) -> Item:
    away = _yaw_towards(wall.inward)
    yaw = _facing(entry, away)
    turn = math.radians(yaw - away)
    reach = abs(math.cos(turn)) * item.size[2] + abs(math.sin(turn)) * item.size[0]
    gap = (reach + house.wall_thickness) / 2 + 0.005
    (x, z), (nx, nz) = wall.at(offset), wall.inward
    return _moved(item, (x + nx * gap, z + nz * gap), bottom, yaw)


def _parent(entry: _Object, plan: Plan, placed: _Placed) -> Item:
    key = "on" if entry.on else "in"
    for other in ("in", "against", "elevation"):
        if other in entry.where.written and other != key:
            raise entry.where.error(f'"{key}" and "{other}" cannot both place it. Keep one.', other)
    name = str(entry.holder)
    room = plan.room(entry.where, "room", entry.room).id if entry.room else None
    categories = placed.by_category[room]
    found = [each for each in placed.named.get(label(name), ()) if room in (None, each.room)]
    if not found:
        found = [each for meant in matches(name, categories) for each in categories[meant]]
    if len(found) > 1 and entry.at:
        point = shapely.Point(entry.at)
        covering = shapely.covers([placed.shapes[each.id] for each in found], point)
        found = [found[index] for index in np.flatnonzero(covering)] or found
    if len(found) > 1:
        fix = 'Add its "room", or give that object a "name" and use it here.'
        raise entry.where.error(f'{len(found)} objects fit "{name}". {fix}', key)
    if not found:
        hint = did_you_mean(name, [*placed.named, *categories]) or " List it before this object."
        if label(name) in map(label, plan.names):
            hint = f' For a room, write "room: {name}".'
        raise entry.where.error(f'there is no "{name}" for it to be {key}.{hint}', key)
    return found[0]


def _resting(item: Item, entry: _Object, parent: Item, placed: _Placed) -> Item:
    key = "on" if entry.on else "in"
    item = evolve(item, room=parent.room, parent=parent.id)
    yaw = _facing(entry, parent.yaw)
    offered = _surfaces(parent, key, item.size[1])
    if not offered:
        fix = 'Write "on", or give a smaller "size".'
        raise entry.where.error(f"the {parent.category} has no inside that it fits. {fix}", key)
    if entry.at:
        x, z = entry.at
        if not _shape(parent).covers(shapely.Point(x, z)):
            centre = f"whose centre is at [{parent.center[0]:g}, {parent.center[2]:g}]"
            raise entry.where.error(f"[{x:g}, {z:g}] is off the {parent.category}, {centre}.", "at")
        item = evolve(item, enclosed=offered[0].enclosed)
        return _moved(item, (x, z), parent.bottom + offered[0].height, yaw)
    for surface in offered:
        if fitted := _first_fit_on(surface, parent, evolve(item, yaw=yaw), placed):
            return evolve(fitted, enclosed=surface.enclosed)
    fix = 'Give it "at: [x, z]" or a smaller "size".'
    raise entry.where.error(f"there is no room left {key} the {parent.category}. {fix}", key)


def _first_fit_on(surface: Surface, parent: Item, item: Item, placed: _Placed) -> Item | None:
    """An object at the first free spot of a surface, or None if there is none."""
    bottom = parent.bottom + surface.height
    top = bottom + item.size[1]
    taken = [
        placed.shapes[sibling.id]
        for sibling in placed.resting_on[parent.id]
        if sibling.bottom < top - LEVEL_SLACK and sibling.top > bottom + LEVEL_SLACK
    ]
    spots = place(_spots(surface, item), parent.center[0], parent.center[2], parent.yaw)
    form = parent.id, surface, item.size, item.yaw
    for number in range(placed.spots_taken.get(form, 0), len(spots)):
        moved = _moved(item, spots[number], bottom, item.yaw)
        if not _crowds(_shape(moved), taken):
            return moved
        placed.spots_taken[form] = number + 1
    return None


def _crowds(shape: shapely.Polygon, others: list[shapely.Polygon]) -> bool:
    """Whether a shape is within _APART of any other."""
    if not shapely.dwithin(others, shape, _APART + 1e-9).any():
        return False
    if shapely.dwithin(others, shape, _APART - 1e-9).any():
        return True
    # Here a last digit decides, and houses that were stored have it from the others' union.
    return bool(shapely.dwithin(shapely.union_all(others), shape, _APART))


def _surfaces(parent: Item, key: str, height: float) -> list[Surface]:
    offered = [each for each in surfaces(parent) if each.headroom >= height]
    if key == "in":
        inner = [each for each in offered if each.height < parent.size[1]]
        return inner if holds(parent.category) != "top" else []
    u, v = parent.size[0] / 2, parent.size[2] / 2
    top = Surface(parent.size[1], (-u, u), (-v, v))
    return [each for each in offered if not each.enclosed] or [top]


def _spots(surface: Surface, item: Item) -> tuple[Point, ...]:
    """Where an object's centre can go on a surface, from the middle outwards."""

    def across(span: tuple[float, float], length: float) -> list[tuple[int, float]]:
        slack = max(0.0, span[1] - span[0] - length)
        return [(abs(n), sum(span) / 2 + slack * n / 8) for n in (range(-4, 5) if slack else [0])]

    xs, zs = across(surface.x, item.size[0]), across(surface.z, item.size[2])
    return tuple((x, z) for _, z in sorted(zs) for _, x in sorted(xs))
