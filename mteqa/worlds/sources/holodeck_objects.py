"""The objects of a Holodeck scene. They are one flat list, whose ids say what rests on what.

The id of furniture is "desk-0 (study)", and that of a mug on it is "mug-0|desk-0 (study)".
"""

from __future__ import annotations

import math
import re
import warnings

from attrs import evolve

from mteqa.dsl.lexicon import canonical, is_known
from mteqa.errors import HouseWarning
from mteqa.files.values import as_number
from mteqa.worlds.house.annotations import Item, Point, place
from mteqa.worlds.sources.procthor_objects import THINNEST, Setting, read_item
from mteqa.worlds.sources.resting import fit_to_children
from mteqa.worlds.sources.unity import Entry, on_floor
from mteqa.worlds.sources.validation import MAX_CORNERS, MAX_OBJECTS, check_count

_PADDING = 0.1
"""Metres that Holodeck adds to the width and the depth of what it places on the floor."""
_OFF_THE_WALL = 0.01
"""Metres by which Holodeck moves a hung object, and not its "vertices", away from the wall."""
_ESTIMATED = (
    "A Holodeck scene gives whole boxes only for what stands on the floor, "
    "so the sizes of some objects are estimated."
)


def read_objects(root: Entry, setting: Setting) -> tuple[Item, ...]:
    """Reads a scene's objects. Each comes after the one that it rests on."""
    entries = root.entries("objects", "object", MAX_OBJECTS)
    hung = {each.text("id", "") for each in root.entries("wall_objects", "object", MAX_OBJECTS)}
    items: list[Item] = []
    by_id: dict[str, Item] = {}
    entries.sort(key=lambda entry: entry.text("id", "").count("|"))
    waiting: list[tuple[Entry, Item | None]] = [(entry, None) for entry in reversed(entries)]
    while waiting:
        entry, parent = waiting.pop()
        own_id = entry.text("id", "")
        _, on, support_id = own_id.partition("|")
        support = by_id.get(support_id) if on else None
        item = read_item(len(items), entry, parent or support, setting, _category(entry))
        if item.estimated and not on:
            item = _measured(item, entry, own_id in hung, setting.shell.height)
        items.append(item)
        by_id[own_id] = item
        # Holodeck writes no children, but Unity reads them, so an edited scene may have some.
        children = entry.entries("children", "object", MAX_OBJECTS)
        waiting += [(child, item) for child in reversed(children)]
        check_count(root.house, "or more objects", len(items) + len(waiting), MAX_OBJECTS)
    if any(item.estimated for item in items):
        warnings.warn(_ESTIMATED, HouseWarning, stacklevel=1)
    return fit_to_children(items)


def _category(entry: Entry) -> str:
    """It is empty if the object has no name, as one that was added by hand may not."""
    own_id = entry.text("id", "")
    from_id = own_id.partition("|")[0].partition(" (")[0] if own_id.endswith(")") else ""
    category = category_of(entry.text("object_name", "") or from_id)
    return "ceiling light" if category == "ceiling" else category


def category_of(name: str) -> str:
    """The category in the name that Holodeck's language model gave to an object.

    >>> [category_of(name) for name in ("side_table-1", "49 inch TV-0", "remote control for TV-0")]
    ['side table', 'television', 'remote control']
    """
    unnumbered = re.sub(r"-[0-9]+$", "", name).replace("_", " ")
    # In "vase with flowers" and "chair (left)" the kind of thing comes first.
    head = re.split(r" (?:for|with) | ?\(", unnumbered, maxsplit=1)[0] or unnumbered
    head = re.sub(r"^[0-9.]+[ -]?(?:inch|cm)[ -]", "", head)
    return canonical(head if is_known(head) else head.rstrip("0123456789 -") or head)


def _measured(item: Item, entry: Entry, listed_as_hung: bool, ceiling: float) -> Item:
    """Corrects a guessed size with whatever the scene says of the object's box."""
    x, y, z = item.center
    width, height, depth = item.size
    if entry.text("id", "").startswith("ceiling ("):
        return evolve(item, size=(width, max(2 * (ceiling - y), THINNEST), depth))
    if not (corners := _vertices(entry)):
        return item
    across, along = zip(*place(corners, 0.0, 0.0, -item.yaw), strict=True)
    width, depth = max(across) - min(across), max(along) - min(along)
    middle = [(min(axis) + max(axis)) / 2 for axis in zip(*corners, strict=True)]
    hung = listed_as_hung or math.isclose(math.dist(middle, (x, z)), _OFF_THE_WALL, abs_tol=1e-4)
    if hung:
        # Nothing gives the height of a hung object, so that stays a guess.
        height = min(height, 2 * (ceiling - y))
    else:
        width, height, depth = width - _PADDING, 2 * y, depth - _PADDING
    width, height, depth = (max(round(side, 6), THINNEST) for side in (width, height, depth))
    return evolve(item, size=(width, height, depth), outline=None, estimated=hung)


def _vertices(entry: Entry) -> tuple[Point, ...]:
    """Reads the rectangle that an object covers, which the file gives in centimetres."""
    written = entry.values.get("vertices")
    if not written:
        return ()
    wrong = entry.wrong("vertices", "the corners of a rectangle, each [x, z] in centimetres")
    if not isinstance(written, list) or not 4 <= len(written) <= MAX_CORNERS:
        raise wrong
    corners = []
    for corner in written:
        is_pair = isinstance(corner, list) and len(corner) == 2
        x, z = map(as_number, corner) if is_pair else (None, None)
        if x is None or z is None:
            raise wrong
        corners.append(on_floor((x / 100, 0.0, z / 100)))
    return tuple(corners)
