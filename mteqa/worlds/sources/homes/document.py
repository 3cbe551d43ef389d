"""The Home.xml of a .sh3d file, as plain records in metres.

Its plan has x to the right and y downwards, which are our x and z.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from attrs import frozen

from mteqa.errors import FileError, HouseError
from mteqa.files.archives import Archive, open_archive
from mteqa.files.text import printable
from mteqa.worlds.house.annotations import Outline, Point
from mteqa.worlds.sources.validation import MAX_COORDINATE, MAX_OBJECTS, MAX_WALLS, check_count

_ENTRY, _MAX_BYTES = "Home.xml", 2**25
_PIECES = ("pieceOfFurniture", "doorOrWindow", "light", "shelfUnit")
_MAX_ROOMS, _MAX_LEVELS, _MAX_POINTS = 1000, 100, 5000
_BEND = math.radians(12)
"""A round wall is drawn as straight ones that turn by no more than this."""


@frozen(eq=False)
class Node:
    """An element of the file. Its methods name it and the file when a value is wrong."""

    element: Element
    file: Path

    def text(self, key: str) -> str:
        return self.element.get(key, "").strip()

    def is_set(self, key: str, default: bool = False) -> bool:
        return self.text(key) == "true" if self.text(key) else default

    def number(self, key: str, default: float | None = None) -> float:
        try:
            value = default if default is not None and not self.text(key) else float(self.text(key))
        except ValueError:
            value = math.nan
        if not abs(value) <= 100 * MAX_COORDINATE:
            name = self.text("name") or self.text("id")
            what = (
                f'the {self.element.tag} "{printable(name[:60])}"'
                if name
                else f"a {self.element.tag}"
            )
            written = f'is "{printable(self.text(key)[:30])}"' if self.text(key) else "is missing"
            raise HouseError(
                f"{self.file}: the {key} of {what} {written}, "
                f"and must be a number within {MAX_COORDINATE:g} m."
            )
        return value

    def metres(self, key: str, default: float | None = None) -> float:
        """`default` is in metres too. The file has centimetres."""
        return self.number(key, default and 100 * default) / 100

    def children(self, tag: str, attribute: str | None = None) -> list[Node]:
        """Those with a tag, and perhaps only those that set one attribute of this element."""
        found = [Node(child, self.file) for child in self.element.findall(tag)]
        return [child for child in found if attribute in (None, child.text("attribute"))]


@frozen(eq=False)
class Level:
    id: str
    name: str
    elevation: float
    height: float
    is_viewable: bool = True


@frozen(eq=False)
class PlanWall:
    """A straight wall, or a straight part of a round one."""

    node: Node
    level: Level
    start: Point
    end: Point
    thickness: float
    heights: tuple[float, float]
    """Above its level, at its start and at its end."""
    joined: tuple[bool, bool]
    """Whether another wall goes on from each of those."""


@frozen(eq=False)
class PlanRoom:
    node: Node
    level: Level
    points: Outline

    @property
    def name(self) -> str:
        return " ".join(self.node.text("name").split())


@frozen(eq=False)
class PlanPiece:
    """A piece of furniture, a light, a door or a window."""

    node: Node
    level: Level
    is_visible: bool

    @property
    def name(self) -> str:
        return " ".join(self.node.text("name").split())[:80] or "unnamed piece"

    @property
    def place(self) -> Point:
        return self.node.metres("x"), self.node.metres("y")

    @property
    def is_opening(self) -> bool:
        return self.node.element.tag == "doorOrWindow" or self.node.is_set("doorOrWindow")


@frozen(eq=False)
class Plan:
    archive: Archive
    levels: tuple[Level, ...]
    """From the lowest. A home that has none has one here, with no name."""
    walls: tuple[PlanWall, ...]
    rooms: tuple[PlanRoom, ...]
    pieces: tuple[PlanPiece, ...]


def read_plan(path: Path) -> Plan:
    return _plan(open_archive(path))


@lru_cache(2)
def _plan(archive: Archive) -> Plan:
    home, name = _root(archive), str(archive.path)
    for tag, limit in ("level", _MAX_LEVELS), ("room", _MAX_ROOMS), ("wall", MAX_WALLS):
        check_count(name, f"{tag}s", len(home.element.findall(tag)), limit)
    check_count(name, "corners of rooms", len(home.element.findall("room/point")), _MAX_POINTS)
    count = sum(1 for tag in _PIECES for _ in home.element.iter(tag))
    check_count(name, "pieces of furniture", count, MAX_OBJECTS)
    wall_height = home.metres("wallHeight", 2.5)
    nodes = sorted(
        home.children("level"),
        key=lambda each: (each.number("elevation"), each.number("elevationIndex", 0)),
    )
    levels = [
        Level(
            each.text("id"),
            each.text("name"),
            each.metres("elevation"),
            each.metres("height", wall_height),
            each.is_set("viewable", True),
        )
        for each in nodes
    ] or [Level("", "", 0.0, wall_height)]
    by_id = {level.id: level for level in levels}

    def level_of(node: Node) -> Level:
        return by_id.get(node.text("level"), levels[0])

    rooms = (
        PlanRoom(
            each,
            level_of(each),
            tuple((point.metres("x"), point.metres("y")) for point in each.children("point")),
        )
        for each in home.children("room")
    )
    return Plan(
        archive=archive,
        levels=tuple(levels),
        walls=tuple(
            part
            for each in home.children("wall")
            for part in _straight_parts(each, level_of(each), wall_height)
        ),
        rooms=tuple(rooms),
        pieces=tuple(
            PlanPiece(node, level_of(outermost), is_visible)
            for node, outermost, is_visible in _pieces(home)
        ),
    )


def _root(archive: Archive) -> Node:
    path = archive.path
    if _ENTRY not in archive.entries:
        if "Home" in archive.entries:
            raise FileError(
                f"{path} is in Sweet Home 3D's old format, with no {_ENTRY}. "
                "Open it in a current version (5.3 or later), and save it again."
            )
        raise FileError(f"{path} is not a Sweet Home 3D home: it has no {_ENTRY}.")
    data = archive.read(_ENTRY, _MAX_BYTES)
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise FileError(f"{path}: its {_ENTRY} defines XML entities, which no home does.")
    try:
        root = fromstring(data)
    except (ParseError, LookupError, ValueError) as error:
        raise FileError(f"{path}: its {_ENTRY} is damaged: {error}.") from None
    if root.tag != "home":
        raise FileError(f"{path} is not a Sweet Home 3D home: its {_ENTRY} has no <home>.")
    return Node(root, path)


def _pieces(home: Node) -> Iterator[tuple[Node, Node, bool]]:
    """Each piece in order, with the outermost group that it is in, or itself, and whether it
    shows. A piece in a group has its own place on the plan already."""
    waiting = [(child, Node(child, home.file), True) for child in reversed(home.element)]
    while waiting:
        element, outermost, is_visible = waiting.pop()
        node = Node(element, home.file)
        is_visible = is_visible and node.is_set("visible", True)
        if element.tag == "furnitureGroup":
            waiting += [(child, outermost, is_visible) for child in reversed(element)]
        elif element.tag in _PIECES:
            yield node, outermost, is_visible


def _straight_parts(node: Node, level: Level, usual_height: float) -> Iterator[PlanWall]:
    start, end = (
        complex(node.metres(f"x{which}"), node.metres(f"y{which}")) for which in ("Start", "End")
    )
    first, turn = node.metres("height", usual_height), node.number("arcExtent", 0)
    last, points = node.metres("heightAtEnd", first), [start, end]
    if 0.01 < abs(turn) < 2 * math.pi - 0.01:
        center = (start + end) / 2 + 1j * (end - start) / 2 / math.tan(turn / 2)
        count = math.ceil(abs(turn) / _BEND)
        angles = (turn * step / count for step in range(count + 1))
        points = [
            center + (start - center) * complex(math.cos(angle), math.sin(angle))
            for angle in angles
        ]
    count = len(points) - 1
    for step, (a, b) in enumerate(pairwise(points)):
        if abs(b - a) > 0.005:
            low, high = (first + (last - first) * share / count for share in (step, step + 1))
            joined = (
                bool(step or node.text("wallAtStart")),
                bool(step < count - 1 or node.text("wallAtEnd")),
            )
            thickness = max(node.metres("thickness"), 0.002)
            yield PlanWall(
                node, level, (a.real, a.imag), (b.real, b.imag), thickness, (low, high), joined
            )
