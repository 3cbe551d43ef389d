"""The objects of a ProcTHOR house: their real boxes where known, and colours of our own."""

from __future__ import annotations

import re
import warnings
import zlib
from random import Random

from attrs import evolve, frozen

from mteqa.dsl.lexicon import canonical
from mteqa.errors import HouseWarning
from mteqa.worlds.house.annotations import House, Item, Outline, Point, Vector, place
from mteqa.worlds.house.catalog import CATALOG, draw_color, holds, typical_size
from mteqa.worlds.sources.assets import DATABASE_NAME, Assets, spelt_category
from mteqa.worlds.sources.resting import fit_to_children
from mteqa.worlds.sources.unity import Entry, on_floor, upright
from mteqa.worlds.sources.validation import MAX_OBJECTS, check_count
from mteqa.worlds.sources.walls import Wall, walls_of

_FOOT = 0.3048
_COUNTER_ARM = 0.61
_COUNTER_HEIGHT = 0.94
_COUNTER = re.compile(r"Countertop_(L|C|I|Island)_([0-9]{1,2})x([0-9]{1,2})")
_FLAT = ("painting", "picture", "poster", "mirror", "wall clock", "artwork", "photo")
THINNEST = 0.002
"""Metres. No side of an object is shorter."""


@frozen
class Setting:
    """What is needed of a house to read the objects in it."""

    shell: House
    walls: list[list[Wall]]
    """The walls of each room."""
    assets: Assets
    key: str
    """It tells this house's colours from another's."""

    @classmethod
    def of(cls, shell: House, assets: Assets, key: str) -> Setting:
        return cls(shell, [walls_of(room) for room in shell.rooms], assets, key)


def read_objects(root: Entry, shell: House, assets: Assets, key: str) -> tuple[Item, ...]:
    """Each object follows its parent. `key` tells this house's colours from another's."""
    items: list[Item] = []
    setting = Setting.of(shell, assets, key)
    waiting: list[tuple[Entry, Item | None]]
    waiting = [(entry, None) for entry in root.entries("objects", "object", MAX_OBJECTS)[::-1]]
    while waiting:
        entry, parent = waiting.pop()
        item = read_item(len(items), entry, parent, setting)
        items.append(item)
        waiting += [(each, item) for each in entry.entries("children", "object", MAX_OBJECTS)[::-1]]
        check_count(shell.name, "or more objects", len(items) + len(waiting), MAX_OBJECTS)
    if any(item.estimated for item in items):
        warnings.warn(_estimated(assets), HouseWarning, stacklevel=1)
    return fit_to_children(items)


def _estimated(assets: Assets) -> str:
    """The same words for every house, so that Python shows them once for a whole set."""
    if assets.database:
        return f"Some objects are not in {assets.database}, so their sizes are estimated."
    return (
        f"ProcTHOR's {DATABASE_NAME} was not found, so the sizes of objects are estimated. "
        "Put it beside the houses or name it with --assets; the procthor package holds a copy."
    )


def read_item(
    index: int, entry: Entry, parent: Item | None, setting: Setting, category: str = ""
) -> Item:
    """Reads one object. Its asset gives its category, unless the caller knows that already."""
    asset_id, own_id = entry.text("assetId"), entry.text("id", str(index))
    position = entry.vector("position")
    rotation = entry.vector("rotation") if "rotation" in entry.values else (0.0, 0.0, 0.0)
    x, z = on_floor(position)
    asset = setting.assets.by_id.get(asset_id)
    category = category or (asset.category if asset else _category(entry, asset_id, own_id))
    size, yaw = upright(asset.size if asset else typical_size(category), rotation)
    rng = Random(f"{setting.key}/{own_id}/{asset_id}".encode(errors="replace"))
    item = Item(
        index,
        category,
        _room(setting.shell, setting.walls, (x, z)),
        (x, position[1], z),
        (max(size[0], THINNEST), max(size[1], THINNEST), max(size[2], THINNEST)),
        yaw,
        draw_color(category, rng),
        style=zlib.crc32(asset_id.encode(errors="replace")) >> 1,
        parent=parent.id if parent else None,
        estimated=asset is None,
    )
    counter = _COUNTER.match(asset_id)
    if asset is None and counter:
        width, depth = int(counter[2]) * _FOOT, int(counter[3]) * _FOOT
        item = evolve(item, size=(width, _COUNTER_HEIGHT, depth))
    elif asset is None:
        item = evolve(item, size=_estimate(item, parent, setting.walls[item.room]))
    if counter and counter[1] in ("L", "C"):
        item = evolve(item, outline=_arms(counter[1], item.size))
    # A thing that fell to the floor when the house settled is still listed under its table.
    if parent and item.bottom < 0.01 and holds(parent.category) not in ("hollow", "cupboard"):
        item = evolve(item, parent=None)
    return item


def _category(entry: Entry, asset_id: str, own_id: str) -> str:
    written = entry.text("objectType", "")
    if not written and re.match(r"[A-Z][A-Za-z]+\|", own_id):
        written = own_id.partition("|")[0]
    return canonical(written.removeprefix("Obja")) or spelt_category(asset_id) or "object"


def _room(shell: House, walls: list[list[Wall]], point: Point) -> int:
    if room := shell.room_at(*point):
        return room.id
    gaps = [min(wall.distance(point) for wall in own) for own in walls]
    return gaps.index(min(gaps))


def _arms(shape: str, size: Vector) -> Outline | None:
    """An L runs along its back and its +x side; a C along its -x side too."""
    u, v = size[0] / 2, size[2] / 2
    side, back = u - _COUNTER_ARM, v - _COUNTER_ARM
    if back <= -v or side <= (0 if shape == "C" else -u):
        return None
    left = ((-u, back),) if shape == "L" else ((-side, back), (-side, -v), (-u, -v))
    return (-u, v), (u, v), (u, -v), (side, -v), (side, back), *left


def _estimate(item: Item, parent: Item | None, walls: list[Wall]) -> Vector:
    """A usual size for the category, corrected by what the centre's position gives away."""
    width, height, depth = item.size
    x, y, z = item.center
    gap = min(wall.distance((x, z)) for wall in walls)
    hung = parent is None and (item.category in _FLAT or y > 1.25 or (y > 0.7 and gap < 0.14))
    if hung and item.category not in CATALOG:
        width, height, depth = 0.5, 0.5, 0.04 if item.category in _FLAT else 0.2
    elif not hung:
        # The centre is half the height above whatever holds the object.
        measured = 2 * (y - (parent.top if parent else 0.0))
        if measured > THINNEST and (parent is None or measured < min(0.9, 2 * height)):
            if item.category not in CATALOG:
                width = depth = min(max(0.7 * measured, 0.1), 0.6)
            height = measured
        elif item.category not in CATALOG:
            width = height = depth = 0.12
    # It must not stick through the floor or a wall.
    across, ahead = place(((1.0, 0.0), (0.0, 1.0)), 0.0, 0.0, item.yaw)
    return (
        max(min(width, 2 * _clearance((x, z), across, walls)), THINNEST),
        max(min(height, 2 * y), THINNEST),
        max(min(depth, 2 * _clearance((x, z), ahead, walls)), THINNEST),
    )


def _clearance(point: Point, direction: Point, walls: list[Wall]) -> float:
    """The distance to the nearest wall, forwards or backwards along a unit direction."""
    nearest = float("inf")
    for wall in walls:
        (along, across), (nx, nz) = wall.project(point), wall.inward
        if abs(rate := direction[0] * nx + direction[1] * nz) > 1e-6:
            reach = -across / rate
            if 0 <= along + reach * (direction[0] * nz - direction[1] * nx) <= wall.length:
                nearest = min(nearest, abs(reach))
    return nearest
