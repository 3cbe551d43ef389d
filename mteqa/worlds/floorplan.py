"""A labelled floor plan of any house, seen from above: x runs to the right and z down.

To draw a path over it:

    plan = floor_plan(house)
    ImageDraw.Draw(plan.image).line([plan.projection.pixel(x, z) for x, z in path], "red")
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import shapely
from attrs import frozen
from PIL import Image, ImageDraw, ImageFont
from shapely.geometry.base import BaseGeometry

from mteqa.errors import HouseError, InputError
from mteqa.worlds.house.annotations import House, Item, Opening, Point, Room, edges
from mteqa.worlds.house.barriers import built_in
from mteqa.worlds.house.colors import COLORS, Rgb

PAPER: Rgb = (255, 255, 255)
INK: Rgb = (44, 46, 54)
GLASS: Rgb = (150, 204, 240)
WOOD: Rgb = (176, 104, 48)

_MARGIN, _FOOTER = 28, 34
_FINE = 2
"""Shapes are drawn this many times too large and then shrunk, since Pillow does not smooth them."""
_LABELLED = 0.1
"""Square metres of footprint from which an object is named, if there is space for its name."""

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


@frozen
class Projection:
    """From metres on the floor to pixels of the plan."""

    origin: Point
    """The point of the house that lies at the top left corner of the image."""
    scale: float
    """Pixels to a metre."""

    def pixel(self, x: float, z: float) -> tuple[float, float]:
        return (x - self.origin[0]) * self.scale, (z - self.origin[1]) * self.scale


@frozen
class Label:
    text: str
    box: Box
    size: int
    color: Rgb = INK
    ground: Rgb | None = None
    """Painted behind it, where it may lie over other things."""
    upright: bool = False
    """Whether it reads from bottom to top."""


@frozen(eq=False)
class FloorPlan:
    image: Image.Image
    projection: Projection
    labels: tuple[Label, ...]


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The one that comes with Pillow, so that no font need be installed."""
    return ImageFont.load_default(size)


def floor_plan(house: House, size: int = 1100, keep_clear: Sequence[Point] = ()) -> FloorPlan:
    """The plan, at most `size` pixels each way. No label covers a point of `keep_clear`."""
    if not house.rooms:
        raise HouseError(f"{house.name} has no rooms to draw.")
    if not 200 <= size <= 4096:
        raise InputError(f"A floor plan is 200 to 4096 pixels across, not {size}.")
    xs, zs = zip(*(point for room in house.rooms for point in room.outline), strict=True)
    width, depth = max(max(xs) - min(xs), 1.0), max(max(zs) - min(zs), 1.0)
    scale = min((size - 2 * _MARGIN) / width, (size - 2 * _MARGIN - _FOOTER) / depth)
    projection = Projection((min(xs) - _MARGIN / scale, min(zs) - _MARGIN / scale), scale)
    shape = round(width * scale) + 2 * _MARGIN, round(depth * scale) + 2 * _MARGIN + _FOOTER
    fine = Image.new("RGB", (shape[0] * _FINE, shape[1] * _FINE), PAPER)
    _draw_house(ImageDraw.Draw(fine), house, Projection(projection.origin, scale * _FINE))
    image = fine.reduce(_FINE)
    labels = _labels(house, projection, shape, keep_clear)
    for label in labels:
        _write(image, label)
    _draw_scale_bar(image, scale)
    return FloorPlan(image, projection, tuple(labels))


def _mix(color: Rgb, other: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(color, other, strict=True))
    return red, green, blue


def _tint(room: Room | None) -> Rgb:
    return _mix(room.floor_color, PAPER, 0.62) if room else PAPER


def _draw_house(draw: ImageDraw.ImageDraw, house: House, to: Projection) -> None:
    for room in house.rooms:
        draw.polygon([to.pixel(*point) for point in room.outline], _tint(room))
    for item in sorted(house.objects, key=lambda item: (item.parent is not None, item.top)):
        if not item.enclosed:
            corners, color = [to.pixel(*point) for point in item.footprint], COLORS[item.color]
            draw.polygon(corners, color)
            rim = _mix(color, PAPER, 0.4) if item.color == "black" else _mix(color, INK, 0.6)
            draw.line([*corners, corners[0]], rim, _FINE)
    for outline in built_in(house, 0.1, 1.0):
        draw.polygon([to.pixel(*point) for point in outline], _mix(INK, PAPER, 0.25))
    half = max(house.wall_thickness, 0.07, 3 * _FINE / to.scale) / 2
    for room in house.rooms:
        for start, end in edges(room.outline):
            draw.polygon(_strip(to, start, end, -half, half, half), INK)
    for opening in house.openings:
        _draw_opening(draw, house, opening, to, half)


def _strip(
    to: Projection, start: Point, end: Point, left: float, right: float, beyond: float = 0.0
) -> list[tuple[float, float]]:
    """The corners of a band beside a line, which runs `beyond` past each of its ends."""
    length = math.dist(start, end) or 1.0
    dx, dz = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    ends = ((start, -beyond), (end, beyond), (end, beyond), (start, -beyond))
    return [
        to.pixel(x + along * dx - aside * dz, z + along * dz + aside * dx)
        for ((x, z), along), aside in zip(ends, (left, left, right, right), strict=True)
    ]


def _draw_opening(
    draw: ImageDraw.ImageDraw, house: House, opening: Opening, to: Projection, half: float
) -> None:
    start, end = opening.start, opening.end
    if not opening.passable:
        color = GLASS if opening.kind == "window" else WOOD
        draw.polygon(_strip(to, start, end, -half, half), color, INK, _FINE)
        return
    # An open boundary may end at a wall that crosses it, which must stay whole.
    short = -half if opening.kind == "open" else 0.0
    metres = Projection((0.0, 0.0), 1.0)
    for side in (-half - 1 / to.scale, half + 1 / to.scale):
        x, z = np.mean(_strip(metres, start, end, 0, side), axis=0)
        draw.polygon(_strip(to, start, end, 0, side, short), _tint(house.room_at(x, z)))
    if opening.kind == "door":
        draw.line([to.pixel(*start), to.pixel(*end)], WOOD, _FINE)
        return
    points = np.linspace(to.pixel(*start), to.pixel(*end), 2 * int(math.dist(start, end) * 4) + 2)
    for dash in points.reshape(-1, 4):
        draw.line(dash.tolist(), _mix(INK, PAPER, 0.4), _FINE)


def _draw_scale_bar(image: Image.Image, scale: float) -> None:
    lengths = (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)
    metres = max((length for length in lengths if length * scale <= image.width / 4), default=0.1)
    draw, right, y = ImageDraw.Draw(image), _MARGIN + metres * scale, image.height - 26
    draw.line([(_MARGIN, y - 6), (_MARGIN, y), (right, y), (right, y - 6)], INK, 2)
    draw.text((right + 8, y - 11), f"{metres:g} m", INK, font(14))
    left = right + 70
    for name, color in (("window", GLASS), ("front door", WOOD)):
        if left + 110 < image.width:
            draw.rectangle((left, y - 6, left + 26, y), color, INK)
            draw.text((left + 33, y - 11), name, INK, font(14))
        left += 110


def _extent(text: str, size: int) -> tuple[float, float]:
    lines = text.split("\n")
    return max(font(size).getlength(line) for line in lines) + 4, len(lines) * (size + 1) + 3


def _around(x: float, y: float, width: float, height: float) -> Box:
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def _is_free(box: Box, taken: list[Box], shape: tuple[int, int]) -> bool:
    left, top, right, bottom = box
    if left < 0 or top < 0 or right > shape[0] or bottom > shape[1] - _FOOTER:
        return False
    return not any(left < r and x < right and top < b and y < bottom for x, y, r, b in taken)


def _labels(
    house: House, to: Projection, shape: tuple[int, int], keep_clear: Sequence[Point]
) -> list[Label]:
    """Rooms choose first, then objects from the largest down. What finds no space is left out."""
    taken = [_around(*to.pixel(*point), 26, 26) for point in keep_clear]
    shown = [item for item in house.objects if not item.enclosed]
    shapes = {item.id: shapely.Polygon([to.pixel(*p) for p in item.footprint]) for item in shown}
    rooms = [shapely.Polygon([to.pixel(*p) for p in room.outline]) for room in house.rooms]
    furniture = shapely.union_all(shapely.make_valid(list(shapes.values())))
    shapely.prepare(furniture)
    large = [
        item
        for item in sorted(shown, key=lambda item: -shapes[item.id].area)
        if shapes[item.id].area >= _LABELLED * to.scale**2
        and (item.parent is None or item.volume > 0.1)
    ]
    size = min(14, max(11, round(to.scale / 6)))
    choices = [_room_labels(room, rooms[room.id], furniture, size + 4) for room in house.rooms]
    for item in large:
        above = [shapes[other.id] for other in shown if other.bottom > item.bottom]
        things = [each for each in above if each.intersects(shapes[item.id])]
        choices.append(
            _item_labels(item, shapes[item.id], things, rooms[item.room], furniture, size)
        )
    labels = []
    for options in choices:
        if label := next(
            (option for option in options if _is_free(option.box, taken, shape)), None
        ):
            labels.append(label)
            taken.append(label.box)
    return labels


def _spots(shape: BaseGeometry, extent: tuple[float, float], count: int) -> list[Box]:
    """Boxes whose middles lie on a grid over a shape, nearest to its middle first."""
    left, top, right, bottom = shape.bounds
    xs, ys = np.linspace(left, right, count)[1:-1], np.linspace(top, bottom, count)[1:-1]
    middle = (left + right) / 2, (top + bottom) / 2
    points = sorted(((x, y) for x in xs for y in ys), key=lambda point: math.dist(point, middle))
    return [_around(float(x), float(y), *extent) for x, y in points]


def _room_labels(
    room: Room, shape: shapely.Polygon, furniture: BaseGeometry, size: int
) -> Iterator[Label]:
    """On bare floor if there is enough, else anywhere in the room, else over its walls."""
    text = f"{room.type.upper()}\n{room.area:.1f} sq m"
    for fussy, points in ((2, size), (2, size - 3), (1, size - 3), (0, size - 3)):
        spots = _spots(shape, _extent(text, points), 21)
        boxes = shapely.box(*(np.array(spots) + np.array([-4, -2, 4, 2])).T)
        good = shapely.contains(shape, boxes if fussy else shapely.centroid(boxes))
        if fussy == 2:
            good &= ~shapely.intersects(furniture, boxes)
        for index in np.flatnonzero(good):
            yield Label(text, spots[index], points, ground=_tint(room))


def _item_labels(
    item: Item,
    shape: shapely.Polygon,
    things: list[shapely.Polygon],
    room: shapely.Polygon,
    furniture: BaseGeometry,
    size: int,
) -> Iterator[Label]:
    """On a bare part of the object; else on the floor by it; else over what rests on it."""
    fill = COLORS[item.color]
    ink = INK if 0.3 * fill[0] + 0.59 * fill[1] + 0.11 * fill[2] > 150 else PAPER
    texts = dict.fromkeys((item.category, item.category.replace(" ", "\n", 1)))
    clutter, covering = shapely.union_all(things), []
    for points, upright in ((size, False), (size, True), (size - 2, False), (size - 2, True)):
        for text in texts:
            width, height = _extent(text, points)
            spots = _spots(shape, (height, width) if upright else (width, height), 11)
            boxes = shapely.box(*np.array(spots).T)
            for index in np.flatnonzero(shapely.contains(shape, boxes)):
                label = Label(text, spots[index], points, ink, fill, upright)
                if clutter.intersects(boxes[index]):
                    covering.append(label)
                else:
                    yield label
    left, top, right, bottom = shape.bounds
    x, y = (left + right) / 2, (top + bottom) / 2
    for text in texts:
        width, height = _extent(text, size - 2)
        dx, dy = (right - left + width) / 2 + 1, (bottom - top + height) / 2 + 1
        for u, v in ((0, dy), (0, -dy), (dx, 0), (-dx, 0)):
            box = _around(x + u, y + v, width, height)
            if room.contains(shapely.box(*box)) and not furniture.intersects(shapely.box(*box)):
                yield Label(text, box, size - 2)
    yield from covering


def _write(image: Image.Image, label: Label) -> None:
    width, height = _extent(label.text, label.size)
    ground = (*label.ground, 230) if label.ground else (*label.color, 0)
    layer = Image.new("RGBA", (int(width), int(height)), ground)
    draw = ImageDraw.Draw(layer)
    for row, line in enumerate(label.text.split("\n")):
        at = (width - font(label.size).getlength(line)) / 2, row * (label.size + 1)
        draw.text(at, line, label.color, font(label.size))
    if label.upright:
        layer = layer.transpose(Image.Transpose.ROTATE_90)
    image.paste(layer, (round(label.box[0]), round(label.box[1])), layer)
