"""One floor of a Habitat scene as a House, from its annotations and from views of it."""

from __future__ import annotations

import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import shapely
from attrs import evolve

from mteqa.dsl.lexicon import canonical
from mteqa.dsl.vocabulary import STRUCTURE
from mteqa.errors import HouseError, HouseWarning, Unannotated
from mteqa.worlds.body import Body
from mteqa.worlds.house.annotations import House, Item, Room, Scan
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import color_shares
from mteqa.worlds.simulators.habitat.annotations import (
    Annotations,
    Box,
    Draw,
    Region,
    Thing,
    digest_of,
)
from mteqa.worlds.simulators.habitat.hm3d_labels import corrected
from mteqa.worlds.simulators.habitat.navmesh import areas, navigable, on_level, storeys
from mteqa.worlds.simulators.habitat.rooms import (
    openings_of,
    shapes_from,
    type_from,
    type_of,
)
from mteqa.worlds.simulators.habitat.touring import (
    Seen,
    floor_and_ceiling,
    look_closely,
    stops_on,
    tour,
)
from mteqa.worlds.sources.outlines import outlines_of
from mteqa.worlds.sources.resting import fit_to_children, with_parents
from mteqa.worlds.sources.validation import HEIGHTS, MIN_SIZE, validate

_NO_OBJECT = {
    *STRUCTURE,
    "",
    "unknown",
    "unlabeled",
    "undefined",
    "void",
    "misc",
    "remove",
    "delete",
    "other",
    "door frame",
    "window frame",
    "beam",
    "column",
    "pillar",
    "railing",
    "handrail",
    "baseboard",
}
_NO_ROOM = ("junk", "outdoor")
_FEWEST_PIXELS = 12
_ASTRAY = 0.5
"""Metres outside every room that an object may be, as one on a wall is."""


def read_house(
    name: str,
    dataset: str,
    scene: str,
    level: int | None,
    found: Annotations,
    draw: Draw,
    corrections: Mapping[str, str] | None = None,
) -> House:
    """`level` counts floors from the lowest. By default it is the one with most objects.

    `corrections` is HM3D's table of labels. The scene's digest is of the labels before it is
    applied, so a stored house still finds its scene on a machine that lacks the table.
    """
    things = [
        thing._replace(category=_category(corrected(thing.category, corrections or {})))
        for thing in found.things
    ]
    if not any(map(_is_object, things)):
        raise Unannotated(
            f"{name} has no annotated objects, so no question about it has an answer. Does its "
            "dataset's config name the semantic files? HM3D has a config for its annotated scenes."
        )
    low, high = _storey(name, level, found, things)
    triangles = on_level(found.navmesh, low)
    floor, ceiling = floor_and_ceiling(stops := stops_on(triangles), draw)
    seen = {
        id_: Seen(own.points[kept], own.colors[kept])
        for id_, own in tour(stops, floor, draw).items()
        if (kept := (own.points[:, 1] > floor - 0.3) & (own.points[:, 1] < high - 0.15)).any()
    }
    if not any(thing.id and thing.id in seen for thing in things):
        raise Unannotated(
            f"{name} lists objects, and none of them shows in its semantic frames. Is its semantic "
            "mesh, such as NAME.semantic.glb or NAME_semantic.ply, where its dataset's config says?"
        )
    walkable = shapely.union_all(shapely.make_valid(shapely.polygons(triangles[:, :, ::2])))
    regions = _regions(name, found.regions, things, seen, floor, walkable)
    rooms = [Room(at, "room", own.outline or ()) for at, own in enumerate(regions.values())]
    numbers = {key: at for at, key in enumerate(regions)}
    here = [thing for thing in things if _is_object(thing)]
    items, ids = _objects(name, here, seen, (floor, high), rooms, numbers, draw)
    for at, region in enumerate(regions.values()):
        held = (item.category for item in items if item.room == at)
        rooms[at] = evolve(
            rooms[at],
            type=type_of(region.label) if region.label else type_from(held, -1 in regions),
        )
    if not all(region.label for region in regions.values()):
        _warn(name, "its rooms have no labels, so each one's type is a guess from what it holds.")
    height = float(np.clip(2.6 if ceiling is None else round(ceiling - floor, 2), *HEIGHTS))
    parts = (
        tuple(rooms),
        fit_to_children(with_parents(items)),
        openings_of(rooms, walkable, Body().radius),
    )
    house = validate(
        House(name, *parts, height, scan=Scan(dataset, scene, floor, ids, digest_of(found.things)))
    )
    grid = navigable(house, found.navmesh)
    if cut_off := [room.type for room in rooms if not grid.space[grid.rooms == room.id].any()]:
        rest = "The body keeps to the navmesh's main island"
        _warn(name, f"{rest}, from which there is no way to: {', '.join(cut_off)}.")
    return house


def _warn(name: str, message: str) -> None:
    warnings.warn(f"{name}: {message}", HouseWarning, stacklevel=3)


def _category(written: str) -> str:
    """HM3D writes remarks after a slash, as in "floor /outside" and "unknown/ probably vase"."""
    label = re.sub(r"\s*/+\s*(outside|other ?room|probably).*", "", written)
    return canonical("".join(each if each.isprintable() else " " for each in label))


def _is_object(thing: Thing) -> bool:
    return thing.category not in _NO_OBJECT and thing.category.split()[-1] not in STRUCTURE


def _storey(
    name: str, level: int | None, found: Annotations, things: Sequence[Thing]
) -> tuple[float, float]:
    """The heights of a floor's navmesh, and of the next one's."""
    heights = storeys(found.navmesh) if len(found.navmesh) else []
    if not heights:
        raise HouseError(f"{name} has no navigable floor. Is it in metres, and is its up right?")
    spans = list(zip(heights, [*heights[1:], np.inf], strict=True))
    bottoms = np.array([thing.box.bottom for thing in things if thing.box and _is_object(thing)])
    held = {(a, b): int(((bottoms > a - 0.3) & (bottoms < b - 0.3)).sum()) for a, b in spans}
    # A roof can be walked on too.
    spans = [each for each in spans if held[each]] or spans
    listed = ", ".join(f"#{at} at {low:.1f} m" for at, (low, _) in enumerate(spans))
    if level is None:
        area = {span: areas(on_level(found.navmesh, span[0])).sum() for span in spans}
        level = spans.index(max(spans, key=lambda each: (held[each], area[each])))
        if len(spans) > 1:
            other = f"{name}#{int(not level)}"
            _warn(name, f"its floors are {listed}. This is #{level}; for another, write {other}.")
    if level >= len(spans):
        raise HouseError(f"{name}: there is no floor #{level}. Its floors are {listed}.")
    return spans[level]


def _regions(
    name: str,
    regions: Sequence[Region],
    things: Sequence[Thing],
    seen: Mapping[int, Seen],
    floor: float,
    walkable: Any,
) -> dict[int, Region]:
    """Those on this floor, each with an outline."""
    points = defaultdict(list)
    for each in things:
        if each.region is not None and each.id in seen and each.category != "unknown":
            points[each.region].append(seen[each.id].points)
    traced, shapes = shapes_from({k: np.concatenate(own) for k, own in points.items()}), {}
    for at, region in enumerate(regions):
        low, high = region.heights or (floor, floor + 2)
        if not low < floor + 0.8 < high or (region.label and type_of(region.label) in _NO_ROOM):
            continue
        if region.outline:
            shapes[at] = shapely.Polygon(region.outline)
        elif at in traced:
            shapes[at] = traced[at]
        elif region.bounds:
            shapes[at] = shapely.Polygon(region.bounds)
    outlines = zip(shapes, outlines_of(list(shapes.values())), strict=True)
    if found := {at: regions[at]._replace(outline=own) for at, own in outlines if own}:
        return found
    _warn(name, "it has no regions on this floor, so the whole floor is one room.")
    whole = (
        shapes_from({0: np.concatenate([sighting.points for sighting in seen.values()])})[0]
        if seen
        else None
    )
    [outline] = outlines_of([shapely.union_all([whole, walkable.buffer(0.3, join_style="mitre")])])
    return {-1: Region(None, outline)}


def _checked(thing: Thing, sight: Seen) -> tuple[Box, bool]:
    """Its box, and whether that is a guess. habitat-sim gives some as empty, and some misplaced."""
    if thing.box and not thing.rough and thing.box.holds(sight.points, 0.1) > 0.7:
        return thing.box, False
    shown = Box.around(sight.points)
    agreed = thing.rough and thing.box and 0.8 < thing.box.volume / (shown.volume + 1e-9) < 1.25
    return shown, not agreed


def _objects(
    name: str,
    things: Sequence[Thing],
    seen: Mapping[int, Seen],
    heights: tuple[float, float],
    rooms: Sequence[Room],
    numbers: Mapping[int, int],
    draw: Draw,
) -> tuple[list[Item], tuple[int, ...]]:
    (floor, above), items, ids, unseen, outside = heights, list[Item](), [], 0, 0
    floors = np.array([shapely.Polygon(room.outline) for room in rooms])
    for thing in things:
        box, sight = thing.box, seen.get(thing.id)
        clear = sight is not None and len(sight.points) >= _FEWEST_PIXELS
        box, guessed = _checked(thing, sight) if sight and clear else (box, thing.rough)
        if box is None or not floor - 0.3 < box.bottom < above - 0.3:
            continue
        x, y, z = box.center
        away = shapely.distance(floors, shapely.Point(x, z))
        if thing.region is not None and thing.region in numbers:
            away[numbers[thing.region]] -= _ASTRAY
        if away.min() > _ASTRAY:
            outside += 1
            continue
        sight = sight if clear else look_closely(thing.id, box, draw) or sight
        color = list(COLORS)[color_shares(sight.colors).argmax()] if sight else "gray"
        unseen += sight is None
        width, height, depth = (max(MIN_SIZE, each) for each in box.size)
        place = int(away.argmin()), (x, round(y - floor, 4), z), (width, height, depth), box.yaw
        outline, guessed = None if guessed else thing.outline, guessed or thing.estimated
        items.append(
            Item(len(items), thing.category, *place, color, outline=outline, estimated=guessed)
        )
        ids.append(thing.id)
    for count, what in (
        (sum(item.estimated for item in items), "have no true box, so their sizes are estimated"),
        (unseen, "show in no view, and are called gray"),
        (outside, "are in no room, and are left out"),
    ):
        if count:
            _warn(name, f"{count} of its objects {what}.")
    return items, tuple(ids)
