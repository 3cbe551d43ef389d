"""What a designer chose for a house beyond its rooms and boxes: models, paint and wallpaper.

A house holds only references to models and pictures. They stay in the file that they came in.
"""

from __future__ import annotations

from typing import Literal

from attrs import frozen

from mteqa.worlds.house.colors import Rgb

_Point = tuple[float, float]
_Vector = tuple[float, float, float]
Matrix = tuple[_Vector, _Vector, _Vector]
"""Rows. It is applied to column vectors."""
UNCHANGED: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
Split = Literal["train", "val", "test"]


@frozen(cache_hash=True)
class Asset:
    """A model or a picture in a zip: a Sweet Home 3D home, or a library."""

    file: str
    """Where the zip was. It is no part of a house's hash, so the zip may move."""
    entry: str
    digest: str
    """Of the entry, and of the materials and textures beside it."""
    maker: str = ""
    """Whom to credit."""


@frozen
class Picture:
    """A photograph that repeats over a surface."""

    asset: Asset
    width: float
    height: float
    """Metres."""
    angle: float = 0.0
    """Degrees by which it is turned."""


@frozen
class Finish:
    """How a surface is covered. With a picture, `color` is that picture's mean."""

    color: Rgb
    picture: Picture | None = None


@frozen(cache_hash=True)
class Piece:
    """The model that draws an object. It is stretched to fill the object's box."""

    asset: Asset
    detail: int
    """It is simplified to about this many triangles."""
    upright: Matrix = UNCHANGED
    """Turns the file's model so that y is up and its front faces +z."""
    shape: Matrix = UNCHANGED
    """Mirrors, turns or tilts it after that, once it fills a cube."""
    finishes: tuple[tuple[str, Finish], ...] = ()
    """In place of the materials of these names. The name "" stands for all but glass."""
    heights: tuple[_Point, ...] = ()
    """Pairs of shares of its height: where a shelf is in the model, and where it must be."""
    repainted: bool = False
    """Whether its main materials are painted in the object's colour."""


@frozen
class Prop:
    """A model that is drawn and that blocks the way, but is no object: a beam, or a worktop."""

    piece: Piece
    center: _Vector
    size: _Vector
    yaw: float
    outline: tuple[_Point, ...] = ()
    """The floor that it keeps a body from, in the house's frame. A beam overhead has none."""


@frozen
class Block:
    """A part of a wall that stands inside a room: a partition, a low wall or a lintel."""

    outline: tuple[_Point, ...]
    bottom: float
    top: float


@frozen
class WallFace:
    """One side of a wall. Seen from its room, it runs from left to right."""

    start: _Point
    end: _Point
    finish: Finish
    skirting: Rgb | None = None


@frozen(cache_hash=True)
class Design:
    """A house that has one is drawn in the textured look, unless another look is asked for."""

    floors: tuple[Finish, ...] = ()
    ceilings: tuple[Finish, ...] = ()
    """One for each room. With none, the rooms are dressed as those of any other house."""
    faces: tuple[WallFace, ...] = ()
    blocks: tuple[Block, ...] = ()
    props: tuple[Prop, ...] = ()
    textures: Split | None = None
    """Keeps the house to the patterns and photographs of one split of a benchmark."""
    left_out: tuple[str, ...] = ()
    """What its file holds and the house does not, each with the reason."""
