"""What is drawn of a home's walls: the paint of each side, and the parts inside rooms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import shapely

from mteqa.worlds.house.annotations import Room
from mteqa.worlds.house.design import Block, Finish, WallFace
from mteqa.worlds.sources.homes.document import PlanWall
from mteqa.worlds.sources.homes.finishes import finish_of
from mteqa.worlds.sources.homes.passages import Hole
from mteqa.worlds.sources.homes.storey import Storey, extent_of, footprint_of
from mteqa.worlds.sources.validation import MIN_SIZE, outline_fault
from mteqa.worlds.sources.walls import Wall

UNPAINTED = Finish((228, 228, 226))
_SLIVER = 0.015
"""A wall that reaches less than this into a room was meant to end at its edge."""


def faces_of(storey: Storey) -> Iterator[WallFace]:
    for wall in storey.walls:
        line, node = Wall(wall.start, wall.end), wall.node
        # The right side is the one that `Wall.inward` points to.
        for side, way in ("right", 1), ("left", -1):
            dx, dz = (way * wall.thickness / 2 * each for each in line.inward)
            start, end = [(round(x + dx, 4), round(z + dz, 4)) for x, z in (wall.start, wall.end)][
                ::way
            ]
            finish = finish_of(node, f"{side}SideColor", f"{side}SideTexture", storey.plan.archive)
            boards = [
                finish_of(each, "color", "", storey.plan.archive)
                for each in node.children("baseboard", f"{side}SideBaseboard")
            ]
            yield WallFace(
                start,
                end,
                finish or UNPAINTED,
                next((board.color for board in boards if board), None),
            )


def blocks_of(storey: Storey, rooms: Sequence[Room], holes: Sequence[Hole]) -> Iterator[Block]:
    floor = shapely.union_all([shapely.Polygon(room.outline) for room in rooms])
    for wall in storey.walls:
        for along, bottom, top in _solid_parts(storey, wall, holes):
            inside = footprint_of(wall, along).intersection(floor).simplify(2e-4)
            for part in (each for each in shapely.get_parts(inside) if each.area):
                outline = tuple((round(x, 4), round(z, 4)) for x, z in part.exterior.coords[:-1])
                depths = [Wall(wall.start, wall.end).project(corner)[1] for corner in outline]
                is_sliver = max(depths) - min(depths) < min(_SLIVER, wall.thickness / 2)
                if not is_sliver and not outline_fault(outline, MIN_SIZE):
                    # A lintel hangs a little lower than the room's own wall above the door.
                    yield Block(outline, round(max(bottom - 0.002, 0), 4), round(top, 4))


def _solid_parts(
    storey: Storey, wall: PlanWall, holes: Sequence[Hole]
) -> Iterator[tuple[tuple[float, float], float, float]]:
    """Stretches of a wall, each with a bottom and a top, that its doors and windows leave."""
    line = Wall(wall.start, wall.end)
    cuts = [
        (stretch, hole)
        for hole in holes
        if (stretch := hole.along(line, (wall.thickness + hole.piece.node.metres("depth")) / 2))
    ]
    for low, high in pairwise(
        sorted({*extent_of(wall), *(end for stretch, _ in cuts for end in stretch)})
    ):
        share, reached = min(max((low + high) / 2 / line.length, 0), 1), 0.0
        own_height = wall.heights[0] + share * (wall.heights[1] - wall.heights[0])
        top = min(storey.above_floor(wall.level) + own_height, storey.height)
        gaps = sorted(
            (0.0 if hole.is_passable else hole.bottom, hole.top)
            for (first, last), hole in cuts
            if first <= low and high <= last
        )
        for gap_bottom, gap_top in [*gaps, (top, top)]:
            if min(gap_bottom, top) > reached + 0.01 and high - low > 0.001:
                yield (low, high), reached, min(gap_bottom, top)
            reached = max(reached, gap_top)
