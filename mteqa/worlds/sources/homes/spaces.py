"""Which of a level's "rooms" are rooms. People also draw lawns, sills and rugs with that tool."""

from __future__ import annotations

from typing import Any, NamedTuple

import shapely

from mteqa.worlds.house.annotations import Outline
from mteqa.worlds.sources.homes.document import PlanRoom
from mteqa.worlds.sources.homes.names import OUTDOORS, room_named
from mteqa.worlds.sources.homes.storey import Storey
from mteqa.worlds.sources.outlines import largest_part, outlines_of

_BY_A_WALL = 0.3
_NARROWEST = 0.45
_SMALLEST_FOUND = 1.2
"""Square metres. A space between walls that nobody drew a room in is otherwise a duct."""
_LOOSE_ENDS = 0.5
"""Walls that stop short of each other by up to twice this still close a space."""


class Space(NamedTuple):
    drawn: PlanRoom | None
    """None if it was found between walls."""
    outline: Outline
    area: float


def spaces_of(storey: Storey) -> list[Space]:
    drawn = [room for room in storey.plan.rooms if room.level is storey.level]
    shapes = {room: _shape(room.points) for room in drawn}
    kept = []
    for room in drawn:
        others = shapely.union_all([shape for other, shape in shapes.items() if other is not room])
        smaller = [shape for shape in shapes.values() if shape.area < 0.95 * shapes[room].area]
        if reason := _objection(room, shapes[room], others, shapely.union_all(smaller), storey):
            storey.leave_out(_called(room, shapes[room]), reason)
        else:
            kept.append(room)
    found = _between_walls(storey, shapely.union_all(list(shapes.values())), bool(kept))
    outlines = outlines_of([*map(shapes.get, kept), *found])
    spaces = []
    for room, outline in zip(kept, outlines, strict=False):
        if outline is None:
            storey.leave_out(_called(room, shapes[room]), "it lies under other rooms")
        else:
            # An outline covers a stairwell in its middle, which is no part of the floor's area.
            area = shapely.Polygon(outline).intersection(shapes[room]).area
            spaces.append(Space(room, outline, area))
    undrawn = filter(None, outlines[len(kept) :])
    return spaces + [Space(None, outline, shapely.Polygon(outline).area) for outline in undrawn]


def _shape(points: Outline) -> Any:
    if len(set(points)) < 3:
        return shapely.Polygon()
    # Without spikes, which a click too many leaves.
    shape = shapely.make_valid(shapely.Polygon(points)).buffer(-0.002, join_style="mitre")
    return largest_part(shape.buffer(0.002, join_style="mitre")).simplify(0.001)


def _called(room: PlanRoom, shape: Any) -> str:
    return (
        f'the room "{room.name[:60]}"' if room.name else f"an unnamed room of {shape.area:.1f} m²"
    )


def _objection(room: PlanRoom, shape: Any, others: Any, smaller: Any, storey: Storey) -> str | None:
    """Why something that was drawn as a room is none."""
    if shape.buffer(-_NARROWEST / 2).is_empty:
        return "it is as narrow as a door sill"
    kind, has_ceiling = room_named(room.name), room.node.is_set("ceilingVisible", True)
    walled = _share_of_edge(shape, storey.tall_walls)
    if kind in OUTDOORS:
        return None if has_ceiling and walled > 0.9 else "it is outdoors"
    if kind:
        return None
    if not room.node.is_set("floorVisible", True) and (
        walled < 0.5 or shape.intersection(others).area > shape.area / 2
    ):
        return "it has no floor"
    in_the_building = shape.intersection(storey.tall_walls.convex_hull).area / shape.area
    if shape.intersection(smaller).area > 0.7 * shape.area:
        return "it lies under other rooms"
    if (not has_ceiling and walled < 0.6) or (
        storey.tall_walls.length > shape.length and in_the_building < 0.2 and walled < 0.6
    ):
        return "it is outdoors"
    if (
        not room.name
        and walled < 0.5
        and others.buffer(0.01).contains(shape)
        and not smaller.intersects(shape.centroid)
    ):
        return "it is a patch on the floor of another room"
    return None


def _share_of_edge(shape: Any, walls: Any) -> float:
    return float(
        shape.exterior.intersection(walls.buffer(_BY_A_WALL)).length / shape.exterior.length
    )


def _between_walls(storey: Storey, drawn: Any, has_rooms: bool) -> list[Any]:
    """Spaces that walls close in, where no room was drawn. Beside rooms that were drawn, one
    counts only if it is furnished or is a way through. Otherwise it was left bare on purpose."""
    walls = storey.tall_walls if has_rooms else _with_gaps_closed(storey.tall_walls)
    solid = shapely.get_parts(shapely.union_all([walls, drawn.buffer(0.01, join_style="mitre")]))
    holes = [shapely.Polygon(ring) for part in solid if part.area for ring in part.interiors]
    on_the_floor = [
        piece for piece in storey.pieces if piece.is_visible and storey.base_of(piece) < 0.3
    ]
    doors = [shapely.Point(each.place) for each in on_the_floor if each.is_opening]
    furniture = [
        shapely.Point(each.place)
        for each in on_the_floor
        if not (each.is_opening or each.node.text("staircaseCutOutShape"))
    ]
    found = []
    for hole in holes:
        core = largest_part(hole.difference(drawn).buffer(-0.1, join_style="mitre"))
        shape = core.buffer(0.1, join_style="mitre").simplify(0.005)
        if shape.area < _SMALLEST_FOUND or shape.buffer(-_NARROWEST / 2).is_empty:
            continue
        ways_in = sum(shape.dwithin(door, 0.4) for door in doors)
        if not has_rooms or ways_in > 1 or any(map(shape.contains, furniture)):
            found.append(shape)
        else:
            storey.leave_out(f"a space of {shape.area:.1f} m²", "no room is drawn in it")
    return found


def _with_gaps_closed(walls: Any) -> Any:
    """Closes gaps in the outer walls only, or every corridor would be filled in too."""
    swollen = shapely.get_parts(walls.buffer(_LOOSE_ENDS, join_style="mitre"))
    whole = shapely.union_all([shapely.Polygon(part.exterior) for part in swollen if part.area])
    return (
        shapely.union_all(
            [
                walls,
                whole.buffer(-_LOOSE_ENDS - 0.02, join_style="mitre").boundary.buffer(
                    0.02, join_style="mitre"
                ),
            ]
        )
        if whole.area
        else walls
    )
