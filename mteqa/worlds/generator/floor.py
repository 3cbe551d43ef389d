"""The floor of one room as it fills up, and the promise that a body can still get about on it.

The places where a WAY-wide square fits are the bits of one integer, a bit to each point of the
grid. Spreading through them is then a few shifts a step, cheap enough to repeat for every piece.
"""

from __future__ import annotations

from typing import NamedTuple

from mteqa.worlds.generator.layout import GRID, Plot
from mteqa.worlds.generator.plan import Gap
from mteqa.worlds.generator.rect import Edge, Rect

WAY = 700
"""The width of the clear way from each door to each piece of furniture."""
HALF_WALL = 50
_SKIRTING = 20
"""Between a wall and what stands against it."""
_SHORTEST = 300
"""A shorter stretch of wall is of no use."""
_REACH = 550
"""The middle of a way comes this close to what it serves."""
_NOOK = 20
"""So many points of the grid may be cut off. More would leave a part of the room bare."""
_APRON = 500
"""Only a seat or a table stands this near the front of a piece, so that its doors could open."""


class Stance(NamedTuple):
    """Where something stands, or might."""

    back: Edge
    """As wide as the thing, and looking the way that it faces."""
    depth: int
    height: int
    all_round: bool = False
    """Whether any side will do to reach it, as for a table or a chair drawn up to one."""

    @property
    def rect(self) -> Rect:
        back = self.back
        return back.ahead(back.start, back.end, 0, self.depth)

    @property
    def apron(self) -> Rect:
        back = self.back
        return back.ahead(back.start, back.end, self.depth, self.depth + _APRON)

    @property
    def front(self) -> Edge:
        return self.back.advanced(self.depth)


class Floor:
    def __init__(self, plot: Plot, gaps: list[Gap]) -> None:
        """The edge of each gap looks into this room."""
        self._inside = plot.box.grown(-HALF_WALL)
        self.widest = _widest(plot).grown(-HALF_WALL)
        self.walls = _faces(plot, [gap.edge for gap in gaps if gap.kind != "window"])
        """The stretches against which nothing stands yet."""
        self.blind_walls = _faces(plot, [gap.edge for gap in gaps])
        """The stretches with neither door nor window."""
        self._reserved = [plot.notch.grown(HALF_WALL)] if plot.notch else []
        self._standing: list[Rect] = []
        self._aprons: list[Rect] = []
        self._ceilings: list[tuple[Rect, int]] = []
        self._box = plot.box
        self._columns, self._rows = plot.box.width // GRID + 1, plot.box.depth // GRID + 1
        self._first_column = ((1 << self._columns * self._rows) - 1) // ((1 << self._columns) - 1)
        # The points on the walls are never free, so no step wraps round to the next row.
        self._free = self._points(self._inside.grown(-WAY // 2))
        for solid in self._reserved:
            self._free &= ~self._points(solid.grown(WAY // 2 - 1))
        self._goals: list[int] = []
        for gap in gaps:
            edge = gap.edge
            if gap.kind == "window":
                self.keep_below(edge.ahead(edge.start, edge.end, 0, 400), gap.bottom + 50)
                continue
            self._reserved.append(edge.ahead(edge.start, edge.end, 0, HALF_WALL + WAY))
            middle, near = edge.middle // GRID * GRID, HALF_WALL + WAY // 2
            self._goals.append(self._points(edge.ahead(middle, middle, near, near)))

    def keep_below(self, rect: Rect, height: int) -> None:
        """Let nothing taller stand here: in front of a window, or between sofa and television."""
        self._ceilings.append((rect, height))

    def fits(self, stance: Stance) -> bool:
        rect, height = stance.rect, stance.height
        if rect.meets(self._standing) or rect.meets(self._reserved) or not self._inside.holds(rect):
            return False
        if not stance.all_round and (
            rect.meets(self._aprons) or stance.apron.meets(self._standing)
        ):
            return False
        return not rect.meets([zone for zone, limit in self._ceilings if height > limit])

    def take(self, *stances: Stance) -> bool:
        """Give floor to all of these or to none: to none if a door or a piece would be cut off."""
        if not all(map(self.fits, stances)):
            return False
        free, goals, rects = self._free, self._goals.copy(), [stance.rect for stance in stances]
        for stance, rect in zip(stances, rects, strict=True):
            free &= ~self._points(rect.grown(WAY // 2 - 1))
            goals.append(self._points(_approach(stance)))
        if not all(goal & free for goal in reversed(goals)):
            return False
        reached, before, row = goals[0], 0, self._columns
        while reached != before:
            before = reached
            # The carry of an addition runs along a whole row of free points at once.
            reached |= free & ((free + reached) ^ free | reached >> 1)
            reached |= free & (reached << row | reached >> row)
        if (free ^ reached).bit_count() > _NOOK or not all(goal & reached for goal in goals):
            return False
        self._free, self._goals = reached, goals
        self._standing += rects
        for rect in rects:
            self.walls = [part for wall in self.walls for part in _bare(wall, rect)]
        self._aprons += [stance.apron for stance in stances if not stance.all_round]
        return True

    def _points(self, rect: Rect) -> int:
        """The points of the grid in a rectangle, or on its sides."""
        x, z = self._box[:2]
        left, top = max(0, -((x - rect.x0) // GRID)), max(0, -((z - rect.z0) // GRID))
        right = min(self._columns, (rect.x1 - x) // GRID + 1)
        bottom = min(self._rows, (rect.z1 - z) // GRID + 1)
        if left >= right or top >= bottom:
            return 0
        column = self._first_column >> (self._rows - bottom + top) * self._columns
        return column * ((1 << right) - (1 << left)) << top * self._columns


def _approach(stance: Stance) -> Rect:
    if stance.all_round:
        return stance.rect.grown(_REACH)
    back = stance.back
    return back.ahead(back.start - 200, back.end + 200, stance.depth, stance.depth + _REACH)


def _widest(plot: Plot) -> Rect:
    """The whole of a rectangular room, or the wider arm of an L."""
    box, notch = plot.box, plot.notch
    if notch is None:
        return box
    arms = (
        box._replace(x0=notch.x1) if notch.x0 == box.x0 else box._replace(x1=notch.x0),
        box._replace(z0=notch.z1) if notch.z0 == box.z0 else box._replace(z1=notch.z0),
    )
    return max(arms, key=lambda arm: min(arm.width, arm.depth))


def _bare(wall: Edge, rect: Rect) -> list[Edge]:
    """What is left of a stretch of wall once something stands on `rect`."""
    heading, line, start, end = wall
    x0, z0, x1, z1 = rect
    low, high, near, far = (z0, z1, x0, x1) if heading & 1 else (x0, x1, z0, z1)
    if high <= start or end <= low or near - line > _SHORTEST or line - far > _SHORTEST:
        return [wall]
    parts = wall.part(start, low - 60), wall.part(high + 60, end)
    return [part for part in parts if part.length >= _SHORTEST]


def _faces(plot: Plot, gaps: list[Edge]) -> list[Edge]:
    """The stretches of wall that things can back on to."""
    clear = HALF_WALL + _SKIRTING
    return [
        part.advanced(clear)
        for wall in plot.walls()
        for part in wall.part(wall.start + clear, wall.end - clear).without(gaps, 100)
        if part.length >= _SHORTEST
    ]
