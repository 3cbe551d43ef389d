"""One level of a home: the walls and the pieces that are at its height, from whichever level."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from attrs import field, frozen

from mteqa.worlds.sources.homes.document import Level, Plan, PlanPiece, PlanWall
from mteqa.worlds.sources.validation import HEIGHTS
from mteqa.worlds.sources.walls import Wall

_TALL = 1.9
"""A lower wall does not part two rooms, though it may be in the way."""
_SAME_HEIGHT = 0.15
_HEADROOM = 2.0


@frozen(eq=False, slots=False)
class Storey:
    plan: Plan
    level: Level
    left_out: Counter[tuple[str, str]] = field(factory=Counter)
    """How many things of each name are left out, for each reason."""

    def leave_out(self, name: str, reason: str) -> None:
        self.left_out[name, reason] += 1

    def above_floor(self, level: Level) -> float:
        return level.elevation - self.level.elevation

    def _is_shared(self, other: Level) -> bool:
        """A level at the same height with no rooms is a layer of this one. With rooms, it is
        another design of it."""
        is_rival = abs(self.above_floor(other)) < _SAME_HEIGHT and any(
            room.level is other for room in self.plan.rooms
        )
        return other is self.level or (other.is_viewable and not is_rival)

    @cached_property
    def _levels(self) -> set[Level]:
        return set(filter(self._is_shared, self.plan.levels))

    def top_of(self, wall: PlanWall) -> float:
        return self.above_floor(wall.level) + max(wall.heights)

    @cached_property
    def walls(self) -> list[PlanWall]:
        """A wall of a lower level may reach up through this one."""
        own = (wall for wall in self.plan.walls if wall.level in self._levels)
        return [
            wall
            for wall in own
            if self.above_floor(wall.level) < 1 and self.top_of(wall) > _SAME_HEIGHT
        ]

    @cached_property
    def tall_walls(self) -> Any:
        """The floor that they cover, as one shape."""
        shapes = [footprint_of(wall) for wall in self.walls if self.top_of(wall) >= _TALL]
        return shapely.union_all(shapes) if shapes else shapely.Polygon()

    @cached_property
    def height(self) -> float:
        """Of the ceiling. It is that of most walls, and no higher than the next floor."""
        tall = [wall for wall in self.walls if self.top_of(wall) >= _TALL]
        tall.sort(key=self.top_of)
        lengths = np.cumsum([Wall(wall.start, wall.end).length for wall in tall])
        usual = (
            self.top_of(tall[np.searchsorted(lengths, lengths[-1] / 2)])
            if tall
            else self.level.height
        )
        is_covered = any(self.above_floor(level) > _HEADROOM for level in self.plan.levels)
        return round(
            min(max(min(usual, self.level.height) if is_covered else usual, _HEADROOM), HEIGHTS[1]),
            4,
        )

    def base_of(self, piece: PlanPiece) -> float:
        return self.above_floor(piece.level) + piece.node.metres("elevation", 0)

    @cached_property
    def pieces(self) -> list[PlanPiece]:
        def is_here(piece: PlanPiece) -> bool:
            is_at_this_height = (
                piece.level in self._levels
                and -_SAME_HEIGHT < self.base_of(piece) < self.height - 0.01
            )
            return is_at_this_height or piece.level is self.level

        return list(filter(is_here, self.plan.pieces))


def footprint_of(wall: PlanWall, along: tuple[float, float] | None = None) -> Any:
    """Of a wall, or of a stretch of it. A wall reaches to the far side of one that it joins."""
    line, half = Wall(wall.start, wall.end), wall.thickness / 2
    first, last = along or extent_of(wall)
    return shapely.LineString([line.at(first), line.at(last)]).buffer(half, cap_style="flat")


def extent_of(wall: PlanWall) -> tuple[float, float]:
    reach = wall.thickness / 2 * (0.15 if wall.node.number("arcExtent", 0) else 1)
    return -reach * wall.joined[0], Wall(wall.start, wall.end).length + reach * wall.joined[1]
