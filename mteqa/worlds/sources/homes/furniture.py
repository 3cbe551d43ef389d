"""A home's furniture, as objects with their own models, and as props."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from attrs import evolve

from mteqa.errors import FileError
from mteqa.worlds.house.annotations import Item, Outline, Room, Vector
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.design import UNCHANGED, Finish, Matrix, Piece, Prop
from mteqa.worlds.house.pixel_colors import clear_shares
from mteqa.worlds.navigation.floor import ABOVE_EYE, STEP_OVER
from mteqa.worlds.rendering.furniture.fitting import Fit, placed
from mteqa.worlds.rendering.furniture.painting import CLEAR, clear_color, finished
from mteqa.worlds.rendering.furniture.textured_model import detail_for
from mteqa.worlds.sources.homes.document import Node, PlanPiece
from mteqa.worlds.sources.homes.finishes import finish_of
from mteqa.worlds.sources.homes.names import is_bare_light, is_bare_shape, object_named, plain_name
from mteqa.worlds.sources.homes.storey import Storey
from mteqa.worlds.sources.resting import fit_to_children, with_parents
from mteqa.worlds.sources.validation import MAX_EXTENT
from mteqa.worlds.sweethome.assets import asset_in
from mteqa.worlds.sweethome.catalogs import matrix_of, rotation_of

_THINNEST = 0.004
_FACING_AWAY = np.diag([-1.0, 1.0, -1.0])


class Contents(NamedTuple):
    objects: tuple[Item, ...]
    props: tuple[Prop, ...]
    unknown: list[str]
    """The names that mean no known kind of object, and are kept as they are."""


def contents_of(storey: Storey, rooms: Sequence[Room]) -> Contents:
    shapes = [shapely.Polygon(room.outline) for room in rooms]
    items, props, unknown = list[Item](), [], []
    for drawn in (piece for piece in storey.pieces if not piece.is_opening):
        name, catalog_id, box = drawn.name, drawn.node.text("catalogId"), _box(storey, drawn)
        room = _room_of(box, shapes)
        if reason := _objection(storey, drawn, box, room):
            storey.leave_out(name, reason)
            continue
        category, piece = object_named(name, catalog_id, box.size), _piece(storey, drawn)
        if category is None and is_bare_shape(name, catalog_id):
            prop = piece and Prop(piece, box.center, box.size, box.yaw)
            props += [evolve(prop, outline=_in_the_way(prop, shapes))] if prop else []
            continue
        unknown += [] if category else [name]
        color, has_color = _color(
            piece, box, finish_of(drawn.node, "color", "", storey.plan.archive)
        )
        named = evolve(box, id=len(items), category=category or plain_name(name), room=room or 0)
        items.append(evolve(named, color=color, has_color=has_color, piece=piece))
    return Contents(fit_to_children(with_parents(items)), tuple(props), unknown)


def _objection(storey: Storey, drawn: PlanPiece, box: Item, room: int | None) -> str | None:
    if not drawn.is_visible:
        return "it is hidden"
    if is_bare_light(drawn.name, drawn.node.text("catalogId")):
        return "it is light with no lamp"
    if room is None or max(box.size) > MAX_EXTENT:
        return "it is outside the rooms"
    if box.bottom >= storey.height or box.top <= 0:
        return "it is above the ceiling or under the floor"
    return None


def _own_size(node: Node) -> Vector:
    width, height, depth = (
        max(node.metres(key), _THINNEST) for key in ("width", "height", "depth")
    )
    return width, height, depth


def _tilt(node: Node) -> np.ndarray:
    """Sweet Home 3D pitches a piece about its x, and then rolls it about its z."""
    (sin_p, cos_p), (sin_r, cos_r) = (
        (math.sin(each), math.cos(each))
        for each in (-node.number("pitch", 0), -node.number("roll", 0))
    )
    pitch = np.array([(1, 0, 0), (0, cos_p, -sin_p), (0, sin_p, cos_p)])
    return np.asarray(np.array([(cos_r, -sin_r, 0), (sin_r, cos_r, 0), (0, 0, 1)]) @ pitch)


def _box(storey: Storey, drawn: PlanPiece) -> Item:
    """An object with only its place and size. A tilted piece has those of its bounds."""
    node, (x, z) = drawn.node, drawn.place
    bounds = np.abs(_tilt(node)) @ _own_size(node)
    keys = "widthInPlan", "heightInPlan", "depthInPlan"
    width, height, depth = (
        round(max(node.metres(key, side), _THINNEST), 4)
        for key, side in zip(keys, bounds.tolist(), strict=True)
    )
    center = round(x, 4), round(storey.base_of(drawn) + height / 2, 4), round(z, 4)
    yaw = round(180 - math.degrees(node.number("angle", 0)), 2) % 360
    return Item(
        0, "", 0, center, (width, height, depth), yaw, "gray", zlib.crc32(repr(center).encode())
    )


def _room_of(box: Item, shapes: Sequence[shapely.Polygon]) -> int | None:
    """The one that has most of it. What hangs on a wall may have its middle inside that wall."""
    footprint = shapely.Polygon(box.footprint).buffer(0.01)
    areas = shapely.area(shapely.intersection(shapes, footprint))
    return int(areas.argmax()) if areas.sum() > 0.25 * footprint.area else None


def _piece(storey: Storey, drawn: PlanPiece) -> Piece | None:
    node, archive, size = drawn.node, storey.plan.archive, _own_size(drawn.node)
    materials = [
        (each.text("name"), finish_of(each, "color", "", archive))
        for each in node.children("material")
    ]
    materials.append(("", finish_of(node, "color", "", archive)))
    try:
        piece = Piece(
            asset=asset_in(archive, node.text("model"), node.text("creator"), with_its_folder=True),
            detail=detail_for(size),
            upright=rotation_of(node.text("modelRotation")),
            shape=_shape(node, size),
            finishes=tuple((name, finish) for name, finish in materials if finish),
        )
        Fit.of(piece)
    except (FileError, ValueError):
        storey.leave_out(
            f"the model of {drawn.name}", "it is missing, damaged or not an OBJ, so ours is drawn"
        )
        return None
    return piece


def _shape(node: Node, size: Vector) -> Matrix:
    mirror = np.diag([-1.0 if node.is_set("modelMirrored") else 1.0, 1.0, 1.0])
    if not (node.number("pitch", 0) or node.number("roll", 0)):
        return matrix_of(mirror) if node.is_set("modelMirrored") else UNCHANGED
    return matrix_of(_FACING_AWAY @ _tilt(node) @ mirror @ np.diag(size) @ _FACING_AWAY)


def _color(piece: Piece | None, box: Item, finish: Finish | None) -> tuple[str, bool]:
    """The name of its commonest colour, and whether it clearly has that one."""
    if piece is not None:
        return clear_color(finished(Fit.of(piece).model, piece.finishes, box.size))
    if finish is None:
        return "gray", False
    shares = clear_shares(finish.color)[:-1]
    return list(COLORS)[shares.argmax()], bool(shares.max() >= CLEAR)


def _in_the_way(prop: Prop, rooms: Sequence[shapely.Polygon]) -> Outline:
    """The outline of the part that is at a body's height, which for a sloping roof is a strip."""
    triangles = placed(Fit.of(prop.piece), prop, 0).triangles.astype(np.float64)
    starts, ends = triangles.reshape(-1, 3), triangles[:, [1, 2, 0]].reshape(-1, 3)
    low, high = STEP_OVER, 1 + ABOVE_EYE
    points = [starts[(starts[:, 1] > low) & (starts[:, 1] < high)]]
    for height in low, high:
        crosses = (starts[:, 1] > height) != (ends[:, 1] > height)
        a, b = starts[crosses], ends[crosses]
        points.append(a + (b - a) * ((height - a[:, 1:2]) / (b[:, 1:2] - a[:, 1:2])))
    hull = shapely.MultiPoint(np.concatenate(points)[:, ::2].round(3)).convex_hull
    hull = hull.intersection(shapely.union_all(rooms).convex_hull).simplify(0.01)
    return (
        tuple((x, z) for x, z in shapely.get_coordinates(hull)[:-1].tolist()) if hull.area else ()
    )
