"""The picture of a house: its floor plan, beside numbered views from inside its rooms."""

from __future__ import annotations

import math
import textwrap

import numpy as np
import shapely
from attrs import evolve, frozen
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from mteqa.worlds.floorplan import INK, PAPER, FloorPlan, floor_plan, font
from mteqa.worlds.house.annotations import House, Room
from mteqa.worlds.house.colors import Rgb
from mteqa.worlds.rendering.credits import credit_line, makers_shown
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulators.house_simulator import HouseSimulator

MARKER: Rgb = (214, 40, 96)

_CAMERA = Camera(440, 310, fov=80, pitch=-14)
_EYE = 1.45
"""Metres. From higher than the agent's camera, what lies on the furniture shows."""
_VIEWS = 6
_STANDPOINTS = 32
_FIRST = ("living room", "kitchen", "bedroom", "bathroom")
_GUTTER, _CAPTION, _TITLE, _CREDIT = 16, 30, 48, 20


@frozen
class View:
    room: Room
    x: float
    z: float
    yaw: float


def house_picture(house: House, simulator: HouseSimulator) -> Image.Image:
    views = choose_views(house, simulator)
    plan = floor_plan(house, keep_clear=[(view.x, view.z) for view in views])
    for number, view in enumerate(views, 1):
        _mark(plan, number, view)
    # The views go under a wide plan and beside a tall one.
    under = plan.image.width > 1.25 * plan.image.height
    columns = min(len(views), 3) if under else math.ceil(len(views) / 3)
    rows = math.ceil(len(views) / max(columns, 1))
    across, down = _CAMERA.width + _GUTTER, _CAMERA.height + _CAPTION + _GUTTER // 2
    left, top = (_GUTTER, _TITLE + plan.image.height) if under else (plan.image.width, _TITLE)
    width = max(plan.image.width, left + columns * across)
    credits = textwrap.wrap(credit_line(makers_shown(house, simulator.renderer)), width // 8)
    height = max(_TITLE + plan.image.height, top + rows * down)
    picture = Image.new("RGB", (width, height + _CREDIT * len(credits)), PAPER)
    picture.paste(plan.image, ((width - plan.image.width) // 2 if under else 0, _TITLE))
    draw = ImageDraw.Draw(picture)
    draw.text((_GUTTER + 8, _GUTTER), _title(house), INK, font(22))
    for row, line in enumerate(credits):
        draw.text((_GUTTER + 8, height + _CREDIT * row - 4), line, INK, font(13))
    for index, view in enumerate(views):
        x, y = left + index % columns * across, top + index // columns * down
        _number(draw, index + 1, x + 11, y + _CAPTION // 2)
        draw.text((x + 30, y + 4), view.room.type, INK, font(17))
        picture.paste(_photograph(house, simulator, view), (x, y + _CAPTION))
    return picture


def choose_views(house: House, simulator: HouseSimulator) -> list[View]:
    """The best view of each of a few rooms: of as many types as may be, the main ones first."""

    def rank(room: Room) -> tuple[int, int, float]:
        larger = sum(other.type == room.type and other.area > room.area for other in house.rooms)
        return larger, _FIRST.index(room.type) if room.type in _FIRST else len(_FIRST), -room.area

    views = (_best_view(house, simulator, room) for room in sorted(house.rooms, key=rank)[:_VIEWS])
    return [view for view in views if view]


def _title(house: House) -> str:
    counts = ((len(house.rooms), "room"), (len(house.objects), "object"))
    rooms, objects = (f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts)
    name = house.name if len(house.name) <= 50 else f"...{house.name[-47:]}"
    return f"{name}: {rooms}, {objects}, {sum(room.area for room in house.rooms):.0f} sq m"


def _eye(house: House) -> float:
    return min(_EYE, 0.8 * house.height)


def _standpoints(house: House, room: Room) -> NDArray[np.float64]:
    """(N, 2) points round the rim of the bare floor, from where most of a room is in view."""
    footprints = [shapely.Polygon(item.footprint) for item in house.objects if item.room == room.id]
    floor = shapely.make_valid(shapely.Polygon(room.outline))
    bare = floor.difference(shapely.union_all(shapely.make_valid(footprints)))
    free = bare.buffer(-0.3 - house.wall_thickness / 2)
    if free.is_empty:
        return np.empty((0, 2))
    shares = np.arange(_STANDPOINTS) / _STANDPOINTS
    points = shapely.line_interpolate_point(free.boundary, shares, normalized=True)
    return shapely.get_coordinates(points)


def _best_view(house: House, simulator: HouseSimulator, room: Room) -> View | None:
    eye, points = _eye(house), _standpoints(house, room).tolist()
    sparse = 1 if simulator.kind == "builtin" else 3
    poses = [(x, eye, z, yaw) for x, z in points[::sparse] for yaw in range(0, 360, 15 * sparse)]
    if not poses:
        return None
    camera = evolve(_CAMERA, width=44, height=31)
    frames = simulator.draw([house] * len(poses), poses, camera, ("depth", "instances"))
    worth = np.zeros(FIRST_OBJECT + len(house.objects))
    for item in house.objects:
        worth[FIRST_OBJECT + item.id] = (item.room == room.id) * min(item.volume, 3.0) ** 0.45
    shares = np.array([np.bincount(ids.ravel(), minlength=len(worth)) for ids in frames.instances])
    # The root prefers many things to one that fills the frame, and the depth prefers to stand back.
    interest = np.sqrt(np.minimum(shares / (44 * 31), 0.12)) @ worth + 0.05
    openness = np.minimum(frames.depth / 2.0, 1.0).mean(axis=(1, 2))
    x, _, z, yaw = poses[int(np.argmax(interest * openness**3))]
    return View(room, x, z, yaw)


def _photograph(house: House, simulator: HouseSimulator, view: View) -> Image.Image:
    """Rendered large and shrunk, which smooths its edges."""
    camera = evolve(_CAMERA, width=2 * _CAMERA.width, height=2 * _CAMERA.height)
    frames = simulator.draw([house], [(view.x, _eye(house), view.z, view.yaw)], camera, ("rgb",))
    return Image.fromarray(frames.rgb[0]).reduce(2)


def _mark(plan: FloorPlan, number: int, view: View) -> None:
    x, y = plan.projection.pixel(view.x, view.z)
    draw = ImageDraw.Draw(plan.image, "RGBA")
    # Pillow's angles run clockwise from the right; yaw runs the other way, from the top.
    ahead, half = -90 - view.yaw, _CAMERA.fov / 2
    draw.pieslice((x - 44, y - 44, x + 44, y + 44), ahead - half, ahead + half, (*MARKER, 70))
    _number(draw, number, x, y)


def _number(draw: ImageDraw.ImageDraw, number: int, x: float, y: float) -> None:
    draw.ellipse((x - 11, y - 11, x + 11, y + 11), MARKER)
    draw.text((x - font(15).getlength(str(number)) / 2, y - 9), str(number), PAPER, font(15))
