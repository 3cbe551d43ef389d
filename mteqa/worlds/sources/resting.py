"""What rests on what, and fitting furniture to it, where a source gives only boxes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from attrs import evolve

from mteqa.worlds.house.annotations import Item, encloses
from mteqa.worlds.house.catalog import holds

_TOUCHING = 0.02
_SHELF_GAP = 0.1
"""Heights closer than this are one shelf, the lowest of them."""
_BUNK_GAP = 0.7
_MAX_SHELVES = 12


def with_parents(items: Sequence[Item]) -> list[Item]:
    """Each rests on, or in, the smallest larger thing that has its centre over it and its base
    within reach. What stands on the floor rests on nothing."""
    by_size, found = sorted(items, key=lambda each: each.volume), []
    for item in items:
        holders = (
            other.id
            for other in by_size
            if other.room == item.room
            and other.size[0] * other.size[2] > item.size[0] * item.size[2]
            and other.bottom < item.bottom < other.top + _TOUCHING
            and encloses(other.footprint, item.center[0], item.center[2])
        )
        found.append(evolve(item, parent=next(holders, None)) if item.bottom > _TOUCHING else item)
    return found


def fit_to_children(items: Sequence[Item]) -> tuple[Item, ...]:
    """Sets `levels`, so that no mesh buries a child, and `enclosed` for those behind a door."""
    fitted = list(items)
    bases: dict[int, list[float]] = defaultdict(list)
    for item in items:
        if item.parent is not None:
            parent = items[item.parent]
            bases[parent.id].append(item.bottom - parent.bottom)
            if holds(parent.category) == "cupboard" and item.top < parent.top + _TOUCHING / 4:
                fitted[item.id] = evolve(item, enclosed=item.bottom < parent.top - _TOUCHING)
    for index, heights in bases.items():
        if levels := _levels(items[index], sorted(heights)):
            fitted[index] = evolve(fitted[index], levels=levels)
    return tuple(fitted)


def _levels(item: Item, bases: list[float]) -> tuple[float, ...]:
    kind, height = holds(item.category), item.size[1]
    inside = [max(base, 0.0) for base in bases if -_TOUCHING < base < height - _TOUCHING]
    if kind in ("bed", "seat"):
        # What lies lower than this is under the bed, not on it.
        upon = [min(base, height) for base in bases if base > min(0.2 * height, 0.25)]
        upper_bunk = [base for base in upon if kind == "bed" and base > upon[0] + _BUNK_GAP]
        return (*upon[:1], *upper_bunk[:1])
    if kind == "hollow":
        return tuple(inside[:1])
    if kind not in ("top", "stand", "shelves", "cupboard"):
        return ()
    shelves: list[float] = []
    for base in inside:
        if not shelves or base - shelves[-1] > _SHELF_GAP:
            shelves.append(base)
    return tuple(shelves[:_MAX_SHELVES])
