"""One room being furnished, and the ways to add a thing: by a wall, on furniture, hung up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from attrs import Factory, define

from mteqa.worlds.generator.floor import Floor, Stance
from mteqa.worlds.generator.rect import EAST, NORTH, Edge, Rect
from mteqa.worlds.generator.sampling import between, chance, pick, shuffled
from mteqa.worlds.house.annotations import Item, Vector
from mteqa.worlds.house.catalog import CATALOG, draw_color, draw_size
from mteqa.worlds.house.resting_places import surfaces

_EYE = 1000
"""The height of the camera. Nothing low can be seen on a surface above it."""
_HIGHEST = 2300
"""Nothing that rests or hangs reaches above this."""


class Size(NamedTuple):
    width: int
    height: int
    depth: int


class Piece(NamedTuple):
    item: Item
    stance: Stance
    bottom: int
    wall: Edge | None
    """The stretch of wall that it stands against."""


class Ledge(NamedTuple):
    """A surface of a piece. It looks the way that the piece does."""

    back: Edge
    depth: int
    level: int
    headroom: int
    enclosed: bool
    taken: list[Rect]


def millimetres(size: Vector) -> Size:
    return Size(round(size[0] * 1000), round(size[1] * 1000), round(size[2] * 1000))


@define
class Furnishing:
    rng: Random
    floor: Floor
    room: int
    first_id: int
    pieces: list[Piece] = Factory(list)
    _ledges: dict[int, list[Ledge]] = Factory(dict)

    def size(self, category: str) -> Size:
        return millimetres(draw_size(category, self.rng))

    def sizes(self, category: str) -> Iterator[Size]:
        """A drawn size, then smaller ones for when that finds no place."""
        drawn, least = self.size(category), millimetres(CATALOG[category].smallest)
        yield drawn
        yield Size(*((a + b) // 2 for a, b in zip(drawn, least, strict=True)))
        yield least

    def add(
        self, category: str, stance: Stance, wall: Edge | None = None, like: Piece | None = None
    ) -> Piece:
        """Record a piece whose floor has been taken. One `like` another is of the same set."""
        return self._record(category, stance, 0, wall=wall, like=like)

    def stand(
        self, category: str, stance: Stance, wall: Edge | None = None, like: Piece | None = None
    ) -> Piece | None:
        return self.add(category, stance, wall, like) if self.floor.take(stance) else None

    def spots(self, width: int, tries: int, cornered: float = 0.4) -> Iterator[tuple[Edge, Edge]]:
        """Random stretches of wall, each with a part of it that is `width` long."""
        rng = self.rng
        walls = [wall for wall in self.floor.walls if wall.length >= width]
        for _ in range(tries if walls else 0):
            wall = pick(rng, walls)
            ends = wall.start, wall.end - width
            start = pick(rng, ends) if chance(rng, cornered) else between(rng, *ends)
            yield wall, wall.part(start, start + width)

    def by_wall(
        self,
        category: str,
        size: Size,
        tries: int = 5,
        cornered: float = 0.4,
        like: Piece | None = None,
    ) -> Piece | None:
        for wall, back in self.spots(size.width, tries, cornered):
            if piece := self.stand(category, Stance(back, size.depth, size.height), wall, like):
                return piece
        return None

    def beside(
        self, category: str, size: Size, other: Piece, gap: int, like: Piece | None = None
    ) -> Piece | None:
        """In line with another piece, on whichever side has room."""
        back, wall = other.stance.back, other.wall
        for start in shuffled(self.rng, (back.end + gap, back.start - gap - size.width)):
            if wall is None or wall.start <= start <= wall.end - size.width:
                stance = Stance(back.part(start, start + size.width), size.depth, size.height)
                if piece := self.stand(category, stance, wall, like):
                    return piece
        return None

    def anywhere(self, category: str, size: Size) -> Piece | None:
        """By a wall, and often next to another piece, whichever that is: neighbours must vary."""
        others = [piece for piece in self.pieces if piece.wall]
        for _ in range(2 if others and chance(self.rng, 0.3) else 0):
            other, gap = pick(self.rng, others), between(self.rng, 30, 160)
            if piece := self.beside(category, size, other, gap):
                return piece
        return self.by_wall(category, size)

    def essential(self, category: str, cornered: float = 0.4) -> Piece | None:
        for size in self.sizes(category):
            if piece := self.by_wall(category, size, 8, cornered):
                return piece
        return None

    def ledges(self, host: Piece) -> list[Ledge]:
        if host.item.id not in self._ledges:
            self._ledges[host.item.id] = _ledges(host)
        return self._ledges[host.item.id]

    def put(self, category: str, hosts: Sequence[Piece], hidden: bool = False) -> Piece | None:
        """Somewhere on one of the hosts, or shut inside one."""
        rng, size = self.rng, self.size(category)
        # What is small and has no front lies askew. The margins hold it at up to 20 degrees.
        askew = size.height < 120 and not hidden and chance(rng, 0.7)
        width = size.width + askew * size.depth * 35 // 100 + 20
        depth = size.depth + askew * size.width * 35 // 100 + 20
        highest = _HIGHEST if hidden else _EYE - 40 if size.height < 180 else _EYE + 400
        for _ in range(4 if hosts else 0):
            host = pick(rng, hosts)
            ledges = self.ledges(host)
            ledge = pick(rng, ledges)
            if host.item.category == "sink" or not (hidden or _is_shelving(host)):
                ledge = ledges[0] if chance(rng, 0.85) else ledge
            if ledge.enclosed != hidden or ledge.level > highest or ledge.headroom < size.height:
                continue
            if ledge.back.length < width or ledge.depth < depth:
                continue
            start = between(rng, ledge.back.start, ledge.back.end - width)
            near = between(rng, 0, ledge.depth - depth)
            claim = ledge.back.ahead(start, start + width, near, near + depth)
            if not claim.meets(ledge.taken):
                ledge.taken.append(claim)
                start, near = start + (width - size.width) // 2, near + (depth - size.depth) // 2
                back = ledge.back.advanced(near).part(start, start + size.width)
                stance = Stance(back, size.depth, size.height)
                turn = between(rng, -20, 20) if askew else 0
                return self._record(category, stance, ledge.level, host, hidden, turn)
        return None

    def set_on(
        self,
        category: str,
        size: Size,
        host: Piece,
        shift: int = 0,
        forward: int = 0,
        like: Piece | None = None,
    ) -> Piece | None:
        """Square on a host's first surface: from the middle of its back, as a faucet is."""
        ledge = self.ledges(host)[0]
        start = ledge.back.middle + shift - size.width // 2
        back = ledge.back.advanced(forward).part(start, start + size.width)
        stance = Stance(back, size.depth, size.height)
        if not host.stance.rect.holds(stance.rect) or stance.rect.meets(ledge.taken):
            return None
        ledge.taken.append(stance.rect)
        return self._record(category, stance, ledge.level, host, like=like)

    def hang(self, category: str, size: Size, bottom: int, over: Piece | None) -> Piece | None:
        """On a wall with no window there, at `bottom` or as much higher as clears the furniture."""
        walls = [wall for wall in self.floor.blind_walls if wall.length >= size.width + 100]
        if not walls:
            return None
        if over:
            back, start = over.stance.back, over.stance.back.middle - size.width // 2
            back = back.part(start, start + size.width)
            if not any(w[:2] == back[:2] and w.start <= start <= w.end - size.width for w in walls):
                return None
        else:
            wall = pick(self.rng, walls)
            start = between(self.rng, wall.start + 50, wall.end - size.width - 50)
            back = wall.part(start, start + size.width)
        view = [back.ahead(back.start - 40, back.end + 40, 0, max(450, size.depth))]
        lowest = bottom
        for piece in self.pieces:
            top = piece.bottom + piece.stance.height + 40
            if top > lowest and piece.stance.rect.meets(view):
                lowest = top
        if lowest > bottom + 400 or lowest + size.height > _HIGHEST:
            return None
        return self._record(category, Stance(back.advanced(-15), size.depth, size.height), lowest)

    def _record(
        self,
        category: str,
        stance: Stance,
        bottom: int,
        host: Piece | None = None,
        enclosed: bool = False,
        turn: int = 0,
        wall: Edge | None = None,
        like: Piece | None = None,
    ) -> Piece:
        x0, z0, x1, z1 = stance.rect
        item = Item(
            id=self.first_id + len(self.pieces),
            category=category,
            room=self.room,
            center=((x0 + x1) / 2000, (2 * bottom + stance.height) / 2000, (z0 + z1) / 2000),
            size=(stance.back.length / 1000, stance.height / 1000, stance.depth / 1000),
            yaw=float((90 * stance.back.heading + turn) % 360),
            color=like.item.color if like else draw_color(category, self.rng),
            style=like.item.style if like else between(self.rng, 0, 999_999),
            parent=host.item.id if host else None,
            enclosed=enclosed,
        )
        self.pieces.append(Piece(item, stance, bottom, wall))
        return self.pieces[-1]


def _is_shelving(piece: Piece) -> bool:
    return CATALOG[piece.item.category].holds == "shelves"


def _ledges(host: Piece) -> list[Ledge]:
    back, depth = host.stance.back, host.stance.depth
    # An object's own +z is to its back, and its own +x runs one way or the other along that.
    along = 1 if back.heading in (NORTH, EAST) else -1
    ledges = []
    for surface in surfaces(host.item):
        start, end = sorted(back.middle + int(x * 1000) * along for x in surface.x)
        near, far = depth // 2 - int(surface.z[1] * 1000), depth // 2 - int(surface.z[0] * 1000)
        level = host.bottom + round(surface.height * 1000)
        headroom = int(min(surface.headroom * 1000, _HIGHEST - level))
        edge = back.advanced(near).part(start, end)
        ledges.append(Ledge(edge, far - near, level, headroom, surface.enclosed, []))
    return ledges
