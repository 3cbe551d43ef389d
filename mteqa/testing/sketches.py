"""Small houses that are drawn from a few choices, and can be written as YAML."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import yaml
from attrs import evolve, frozen

from mteqa.dsl.types import COLOR_WORDS
from mteqa.worlds.house.annotations import House, place
from mteqa.worlds.sources.handwritten import read_handwritten
from mteqa.worlds.sources.validation import validate

Choose = Callable[[Sequence[Any]], Any]
"""Picks one of some options, of which the first is the simplest."""

ROOMS = ("kitchen", "bedroom", "office")
FURNITURE = ("desk", "dresser", "chair", "cabinet", "sofa", "bed", "fridge", "stool")
SMALL = ("vase", "mug", "book", "laptop")
_TOPS, _INSIDES = ("desk", "dresser", "cabinet"), ("fridge", "cabinet")
_DEPTH, _SPOTS = 4.0, 8


@frozen
class Piece:
    room: str
    spot: int
    """Four along the north wall, and then four along the south."""
    category: str
    color: str
    size: tuple[float, float, float]
    held: str | None = None
    """ "on" or "in" the piece in its spot."""


@frozen
class Sketch:
    """Rooms in a row, each with its width. Every object that is not shut away can be seen."""

    rooms: tuple[tuple[str, float], ...]
    pieces: tuple[Piece, ...]
    shift: tuple[float, float] = (0, 0)
    turn: float = 0
    mirrored: bool = False

    @cached_property
    def house(self) -> House:
        return validate(read_handwritten(self._document(), "house.yaml"))

    @property
    def yaml(self) -> str:
        lines = []
        for key, entries in self._document().items():
            flat = (
                yaml.safe_dump(entry, default_flow_style=True, sort_keys=False, width=999)
                for entry in entries
            )
            lines += [f"{key}:\n", *(f"  - {each}" for each in flat)]
        return "".join(lines).replace("'on':", "on:")

    def smaller(self) -> Iterator[Sketch]:
        """Each with one room or one piece fewer."""
        for name, _ in self.rooms if self.rooms[1:] else ():
            pieces = tuple(piece for piece in self.pieces if piece.room != name)
            yield evolve(self, rooms=tuple(r for r in self.rooms if r[0] != name), pieces=pieces)
        for piece in self.pieces:
            beside = (
                other
                for other in self.pieces
                if (other.room, other.spot) == (piece.room, piece.spot)
            )
            gone = [piece] if piece.held else list(beside)
            yield evolve(self, pieces=tuple(piece for piece in self.pieces if piece not in gone))

    def _document(self) -> dict[str, list[dict[str, Any]]]:
        def point(x: float, z: float) -> list[float]:
            x = -x if self.mirrored else x
            return [round(each, 10) + 0.0 for each in place(((x, z),), *self.shift, self.turn)[0]]

        rooms, lefts, left = [], {}, 0.0
        for name, width in self.rooms:
            corners = (left, 0), (left + width, 0), (left + width, _DEPTH), (left, _DEPTH)
            rooms.append({"name": name, "outline": [point(*corner) for corner in corners]})
            lefts[name], left = left, left + width
        objects = []
        for piece in self.pieces:
            south, along = divmod(piece.spot, _SPOTS // 2)
            entry = {"category": piece.category, "color": piece.color, "size": list(piece.size)}
            host = {piece.held or "name": f"{piece.room} {piece.spot}"}
            holds = any(
                (other.room, other.spot) == (piece.room, piece.spot) and other.held
                for other in self.pieces
            )
            at = point(lefts[piece.room] + 0.6 + 0.9 * along, _DEPTH - 0.5 if south else 0.5)
            facing = (self.turn + (0 if south else 180)) % 360
            objects.append(entry | (host if holds else {}) | {"at": at, "facing": facing})
        return {"rooms": rooms, "objects": objects} if objects else {"rooms": rooms}


def draw_sketch(choose: Choose, crowded: bool = False) -> Sketch:
    """A `crowded` one is a room in which most things have a neighbour on each side."""
    count = 1 if crowded else choose((1, 2, 3))
    rooms = tuple((name, choose((4.0, 5.0, 6.0))) for name in ROOMS[:count])
    pieces, free = [], [(name, spot) for name, _ in rooms for spot in range(_SPOTS)]
    free = free[: _SPOTS // 2] if crowded else free
    for number in range(len(free) if crowded else choose(range(2, 5 + 2 * len(rooms)))):
        room, spot = choose(free)
        free.remove((room, spot))
        # Counted on from a different one each time, so that the simplest house has no two alike.
        category = choose([*FURNITURE[number % 8 :], *FURNITURE[: number % 8]])
        size = choose((0.5, 0.3, 0.8)), choose((0.6, 0.75, 0.9)), choose((0.5, 0.3, 0.85))
        pieces.append(Piece(room, spot, category, _color(choose), size))
        ways = [None, *["on"] * 2 * (category in _TOPS), *["in"] * (category in _INSIDES)]
        if held := choose(ways):
            side = choose((0.12, 0.16)) if held == "on" else 0.08
            pieces.append(Piece(room, spot, choose(SMALL), _color(choose), (side,) * 3, held))
    return Sketch(rooms, tuple(pieces))


def _color(choose: Choose) -> str:
    """Mostly one of a few, so that two are often the same."""
    return str(choose(["red", "blue", "white"] * 6 + COLOR_WORDS))
