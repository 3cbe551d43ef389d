"""What real homes hold besides furniture, added to a training house: rugs, lamps, radiators."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from attrs import evolve

from mteqa.tasks.eqa.training.mapper.designs.household import draw_household_size
from mteqa.worlds.house.annotations import House, Item, Vector, place
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.fixtures import fixtures_of

_PALE = (*["white"] * 8, "gray", "gray", *COLORS)
_POSTER = 0.004
_OTHER_FITS = {
    "bed": ((0, 0), (0.4, 0.75)),
    "sink": ((0.45, 0.75), (0.2, 0.45)),
    "toilet": ((0, 0.12), (0.33, 0.48)),
}
"""Metres above the floor and in height, of things as our own houses never have them: a bed with no
headboard, and a basin or a pan that hangs on the wall."""


def with_extras(house: House, rng: Random) -> House:
    """They may overlap what is there, as everything in a reshaped house may."""
    added = [*_at_windows(house, rng), *_by_furniture(house, rng)]
    numbered = (
        evolve(item, id=number, style=rng.getrandbits(31))
        for number, item in enumerate(added, len(house.objects))
    )
    parents = {item.parent for item in house.objects}
    own = (item if item.id in parents else _refitted(item, rng) for item in house.objects)
    return evolve(house, objects=(*own, *numbered))


def _refitted(item: Item, rng: Random) -> Item:
    (x, y, z), (width, height, depth) = item.center, item.size
    if item.parent is not None or rng.random() > 0.35:
        return item
    if item.category == "painting":  # A poster, which only its colours tell from the wall.
        scale = rng.uniform(1, 1.7)
        size = width * scale, min(height * scale, 1.5), _POSTER
        poster = _against_wall(item, "painting", size, y - size[1] / 2, item.color)
        return evolve(poster, id=item.id, style=item.style)
    if item.category == "house plant":
        scale = rng.uniform(1.2, 2.3) / height
        size = width * scale * 0.8, height * scale, depth * scale * 0.8
        return evolve(item, center=(x, size[1] / 2, z), size=size)
    if item.category not in _OTHER_FITS:
        return item
    bottom, height = (rng.uniform(*each) for each in _OTHER_FITS[item.category])
    return evolve(item, center=(x, bottom + height / 2, z), size=(width, height, depth), levels=())


def _against_wall(
    beside: Item, category: str, size: Vector, bottom: float, color: str, across: float = 0
) -> Item:
    """A new object whose back is where another's is."""
    offset = across, (beside.size[2] - size[2]) / 2
    [(x, z)] = place((offset,), beside.center[0], beside.center[2], beside.yaw)
    return Item(0, category, beside.room, (x, bottom + size[1] / 2, z), size, beside.yaw, color)


def _at_windows(house: House, rng: Random) -> Iterator[Item]:
    for window in (each for each in fixtures_of(house) if each.category == "window"):
        for yaw in window.yaw, window.yaw + 180:
            inward = ((0, -window.size[2] / 2 - 0.03),)
            [(x, z)] = place(inward, window.center[0], window.center[2], yaw)
            if (room := house.room_at(x, z)) is None:
                continue
            wall = Item(0, "wall", room.id, (x, 0, z), (0, 0, 0), yaw, "white")
            if rng.random() < 0.3:
                size = draw_household_size("radiator", rng)
                yield _against_wall(wall, "radiator", size, 0.1, rng.choice(_PALE))
            if rng.random() < 0.25:
                size, color = draw_household_size("curtain", rng), rng.choice(list(COLORS))
                for way in rng.choice([(-1, 1), (-1, 1), (1,), (-1,)]):
                    across = way * max(window.size[0], size[0]) / 2
                    yield _against_wall(wall, "curtain", size, 2.33 - size[1], color, across)


def _by_furniture(house: House, rng: Random) -> Iterator[Item]:
    for item in (item for item in house.objects if item.parent is None and item.bottom < 0.05):
        (x, _, z), top, dice = item.center, item.size[1], rng.random()
        color = rng.choice(_PALE)
        if item.category == "stove" and dice < 0.6:
            size = draw_household_size("range hood", rng)
            yield _against_wall(item, "range hood", size, rng.uniform(1.4, 1.65), color)
        elif item.category == "counter" and dice < 0.5:
            size = min(item.size[0], rng.uniform(0.4, 1.4)), rng.uniform(0.4, 0.9), 0.35
            yield _against_wall(item, "cabinet", size, rng.uniform(1.35, 1.55), item.color)
        elif item.category in ("coffee table", "bed", "dining table", "sofa") and dice < 0.3:
            size, color = draw_household_size("rug", rng), rng.choice(list(COLORS))
            [(x, z)] = place(((rng.gauss(0, 0.3), -rng.random()),), x, z, item.yaw)
            yield Item(0, "rug", item.room, (x, size[1] / 2, z), size, item.yaw, color)
        elif dice > 0.95:
            size = draw_household_size("ceiling lamp", rng)
            [(x, z)] = place(((0, -rng.uniform(0, 1.5)),), x, z, item.yaw)
            center = x, house.height - size[1] / 2, z
            yield Item(0, "ceiling lamp", item.room, center, size, item.yaw, color)
        elif dice > 0.89 and top < 1.1 and item.category in _AT_WALLS:
            category = rng.choice(("shelf", "wall lamp"))
            size = draw_household_size(category, rng)
            yield _against_wall(item, category, size, rng.uniform(1.3, 1.8), color)


_AT_WALLS = (
    "bed", "cabinet", "console table", "counter", "desk", "dresser", "nightstand", "sideboard",
    "sink", "sofa", "toilet", "tv stand",
)  # fmt: skip
