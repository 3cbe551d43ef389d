"""Axis-aligned geometry in whole millimetres, where no decision hangs on float rounding."""

from __future__ import annotations

from typing import NamedTuple

NORTH, WEST, SOUTH, EAST = range(4)
"""Headings, in quarter turns of yaw: along -z, -x, +z and +x."""


def opposite(heading: int) -> int:
    return heading ^ 2


class Rect(NamedTuple):
    x0: int
    z0: int
    x1: int
    z1: int

    @property
    def width(self) -> int:
        return self.x1 - self.x0

    @property
    def depth(self) -> int:
        return self.z1 - self.z0

    def grown(self, by: int) -> Rect:
        return Rect(self.x0 - by, self.z0 - by, self.x1 + by, self.z1 + by)

    def holds(self, other: Rect) -> bool:
        x0, z0, x1, z1 = other
        return self.x0 <= x0 and x1 <= self.x1 and self.z0 <= z0 and z1 <= self.z1

    def meets(self, others: list[Rect]) -> bool:
        """Whether it overlaps any of them. Touching is not overlapping."""
        x0, z0, x1, z1 = self
        for u0, v0, u1, v1 in others:  # noqa: SIM110 (a generator here slows a house by a tenth)
            if x0 < u1 and u0 < x1 and z0 < v1 and v0 < z1:
                return True
        return False

    def side(self, heading: int) -> Edge:
        """The side that looks outwards along `heading`."""
        x0, z0, x1, z1 = self
        if heading & 1:
            return Edge(heading, x0 if heading == WEST else x1, z0, z1)
        return Edge(heading, z0 if heading == NORTH else z1, x0, x1)


class Edge(NamedTuple):
    """A stretch of a line that looks one way: a wall into its room, or the front of a sofa."""

    heading: int
    line: int
    """Its z if it looks north or south, else its x."""
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def middle(self) -> int:
        return (self.start + self.end) // 2

    def part(self, start: int, end: int) -> Edge:
        return Edge(self.heading, self.line, start, end)

    def advanced(self, by: int) -> Edge:
        heading, line, start, end = self
        return Edge(heading, line + by if heading & 2 else line - by, start, end)

    def reversed(self) -> Edge:
        return Edge(opposite(self.heading), self.line, self.start, self.end)

    def ahead(self, start: int, end: int, near: int, far: int) -> Rect:
        """The floor from `near` to `far` in front of the line, from `start` to `end` along it."""
        heading, line = self.heading, self.line
        low, high = (line + near, line + far) if heading & 2 else (line - far, line - near)
        return Rect(low, start, high, end) if heading & 1 else Rect(start, low, end, high)

    def without(self, gaps: list[Edge], margin: int = 0) -> list[Edge]:
        """What is left once those gaps that lie on its line, and a margin round each, are cut."""
        parts, start = [], self.start
        for low, high in sorted(
            (gap.start - margin, gap.end + margin)
            for gap in gaps
            if gap.line == self.line and gap.heading & 1 == self.heading & 1
        ):
            if min(low, self.end) > start:
                parts.append(self.part(start, min(low, self.end)))
            start = max(start, high)
        return [*parts, self.part(start, self.end)] if start < self.end else parts
