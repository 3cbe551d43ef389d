"""Files of labelled boxes: our own form, and VSI-Bench's meta_info. docs/real-rooms.md has both."""

from __future__ import annotations

import math
from typing import Annotated, Any, ClassVar

from attrs import frozen

from mteqa.errors import HouseError
from mteqa.files.schema import Entry, Positive, Where, structure
from mteqa.worlds.house.annotations import Vector
from mteqa.worlds.house.colors import COLORS, color_name
from mteqa.worlds.sources.validation import MAX_OBJECTS, check_count

Triple = Annotated[tuple[float, float, float], "three numbers"]
Matrix = tuple[Vector, Vector, Vector]

UPS = {
    "y": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "-y": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "z": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-z": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    "-x": ((0, 1, 0), (-1, 0, 0), (0, 0, 1)),
}
"""For each up axis, the rotation into a house's frame. None mirrors, so left stays left."""


@frozen
class Box:
    """In the scene's own frame."""

    label: str
    center: Vector
    size: Vector
    axes: Matrix
    """Unit vectors, one for each of `size`."""
    color: str | None = None
    rgb: Vector | None = None


@frozen
class Scene:
    up: str
    boxes: tuple[Box, ...]
    floor_area: float | None = None
    room_type: str | None = None
    complete: bool = True
    alignment: tuple[float, ...] | None = None
    """The 4 x 4 matrix, row by row, that took the raw scan into the frame of the boxes."""


@frozen
class _WrittenBox(Entry):
    label: str
    center: Triple
    size: Triple
    yaw: float = 0.0
    axes: Any = None
    rgb: Triple | None = None
    color: str | None = None

    aliases: ClassVar = {"category": "label", "centre": "center", "colour": "color"}


@frozen
class _WrittenScene(Entry):
    objects: list[Any]
    up: str
    room_size: Positive | None = None
    room_type: str | None = None
    complete: bool = True
    axis_alignment: list[float] | None = None


@frozen
class _MeasuredBox(Entry):
    centroid: Triple
    axesLengths: Triple
    normalizedAxes: Any


def is_scene_of_boxes(entry: object) -> bool:
    if not isinstance(entry, dict) or "rooms" in entry:
        return False
    return "object_bbox" in entry or isinstance(entry.get("objects"), list)


def scenes_in(document: object) -> dict[str, Any]:
    """By name, the scenes of a file that holds many. It is empty for any other file."""
    if not isinstance(document, dict) or is_scene_of_boxes(document):
        return {}
    return document if any(map(is_scene_of_boxes, document.values())) else {}


def read_scene(entry: Any, name: str) -> Scene:
    where = Where(name, "the scene", HouseError)
    if isinstance(entry, dict) and "object_bbox" in entry:
        return _vsi_scene(entry, where)
    written = structure(_without_extras(entry), _WrittenScene, where)
    up, alignment = written.up.lower().removeprefix("+"), written.axis_alignment
    if up not in UPS:
        raise written.where.wrong("up", f"one of {', '.join(UPS)}")
    if alignment is not None and len(alignment) != 16:
        raise written.where.wrong("axis_alignment", "the 16 numbers of a 4 x 4 matrix")
    check_count(name, "objects", len(written.objects), MAX_OBJECTS)
    entries = [_without_extras(item) for item in written.objects]
    return Scene(
        up=up,
        boxes=tuple(_box(each, up) for each in where.each(entries, _WrittenBox, "object")),
        floor_area=written.room_size,
        room_type=written.room_type,
        complete=written.complete,
        alignment=None if alignment is None else tuple(alignment),
    )


_DETECTORS_KEYS = frozenset({"id", "score", "confidence", "instance_id", "name", "scene_id"})


def _without_extras(entry: object) -> object:
    """Without what a detector usually adds. Any other key is refused: it may be a rotation."""
    if not isinstance(entry, dict):
        return entry
    return {key: value for key, value in entry.items() if key not in _DETECTORS_KEYS}


def _box(written: _WrittenBox, up: str) -> Box:
    where, color = written.where, written.color and color_name(written.color)
    if color and color not in COLORS:
        raise where.wrong("color", f"one of {', '.join(COLORS)}")
    if written.rgb and not all(0 <= level <= 255 for level in written.rgb):
        raise where.wrong("rgb", "three levels from 0 to 255")
    if min(written.size) < 0:
        raise where.wrong("size", "three lengths in metres, none below 0")
    if written.axes is not None and written.yaw:
        raise where.error('give "yaw" or "axes", and not both.')
    axes = _turned(up, written.yaw) if written.axes is None else _axes(written.axes, where, "axes")
    return Box(written.label, written.center, written.size, axes, color, written.rgb)


def _turned(up: str, degrees: float) -> Matrix:
    """The scene's axes, turned anticlockwise as seen from above."""
    angle = math.radians(-degrees if up.startswith("-") else degrees)
    sin, cos = math.sin(angle), math.cos(angle)
    return {
        "x": ((1.0, 0.0, 0.0), (0.0, cos, sin), (0.0, -sin, cos)),
        "y": ((cos, 0.0, -sin), (0.0, 1.0, 0.0), (sin, 0.0, cos)),
        "z": ((cos, sin, 0.0), (-sin, cos, 0.0), (0.0, 0.0, 1.0)),
    }[up[-1]]


def _axes(written: Any, where: Where, key: str) -> Matrix:
    rows = written if isinstance(written, list) else []
    flat = [number for row in rows for number in (row if isinstance(row, list) else [row])]
    if len(flat) == 9 and all(type(number) in (int, float) for number in flat):
        a, b, c = ((flat[at], flat[at + 1], flat[at + 2]) for at in (0, 3, 6))
        products = [
            sum(p * q for p, q in zip(*pair, strict=True)) for pair in ((a, b), (b, c), (a, c))
        ]
        errors = [*products, *(math.hypot(*axis) - 1 for axis in (a, b, c))]
        if all(abs(error) < 0.02 for error in errors):
            return a, b, c
    raise where.wrong(key, "three unit vectors at right angles, one for each side")


def _vsi_scene(entry: dict[str, Any], where: Where) -> Scene:
    """It lists a few kinds of object, with no colours and no walls."""
    by_label, area = entry["object_bbox"], entry.get("room_size")
    if not (isinstance(by_label, dict) and all(type(boxes) is list for boxes in by_label.values())):
        raise where.error('"object_bbox" should have a list of boxes for each label.')
    if not (area is None or type(area) in (int, float)):
        raise where.error('"room_size" should be a number of square metres.')
    check_count(str(where.file), "objects", sum(map(len, by_label.values())), MAX_OBJECTS)
    boxes = []
    for label, listed in by_label.items():
        keys = "centroid", "axesLengths", "normalizedAxes"
        needed = [
            {key: entry.get(key) for key in keys} if type(entry) is dict else entry
            for entry in listed
        ]
        for box in where.each(needed, _MeasuredBox, label):
            axes = _axes(box.normalizedAxes, box.where, "normalizedAxes")
            boxes.append(Box(label, box.centroid, box.axesLengths, axes))
    return Scene("z", tuple(boxes), area, complete=False)
