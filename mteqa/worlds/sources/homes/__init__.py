"""Homes that people drew in Sweet Home 3D. Each level that has rooms is a house."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from mteqa.errors import HouseError, HouseWarning, InputError, did_you_mean
from mteqa.files.text import printable
from mteqa.worlds.house.annotations import House, Room
from mteqa.worlds.house.design import Design, Finish
from mteqa.worlds.house.fixtures import rooms_beside
from mteqa.worlds.house.room_types import UNNAMED, type_shown
from mteqa.worlds.sources.homes.document import Level, Plan, read_plan
from mteqa.worlds.sources.homes.finishes import finish_of
from mteqa.worlds.sources.homes.furniture import contents_of
from mteqa.worlds.sources.homes.names import room_named
from mteqa.worlds.sources.homes.passages import holes_of, joined
from mteqa.worlds.sources.homes.spaces import Space, spaces_of
from mteqa.worlds.sources.homes.storey import Storey
from mteqa.worlds.sources.homes.wall_parts import UNPAINTED, blocks_of, faces_of
from mteqa.worlds.sources.validation import validate_shell

_BARE_FLOOR, _BARE_CEILING = Finish((190, 188, 184)), Finish((238, 238, 236))
_MOST_NAMED = 6
"""In one warning."""


def level_names(path: Path) -> list[str]:
    """The name of each house in a file. A fault in the file is told when its house is loaded."""
    try:
        plan = read_plan(path)
        numbers = [plan.levels.index(storey.level) for storey in _storeys_with_rooms(plan)]
    except InputError:
        numbers = []
    return [f"{path}#{number}" for number in numbers] if len(numbers) > 1 else [str(path)]


def read_home(path: Path, level: str | None, name: str) -> House:
    """`level` is a level's name, or its number from 0 at the lowest."""
    plan = read_plan(path)
    storey = Storey(plan, _main_level(plan) if level is None else _level_called(level, plan))
    spaces = spaces_of(storey)
    if not spaces:
        raise _no_rooms(name, storey)
    rooms = [Room(number, UNNAMED, space.outline) for number, space in enumerate(spaces)]
    validate_shell(House(name, tuple(rooms), (), (), storey.height))
    holes = holes_of(storey)
    outlines, openings = joined(storey, rooms, holes)
    floors, ceilings = (
        _finishes(storey, spaces, "floor", _BARE_FLOOR),
        _finishes(storey, spaces, "ceiling", _BARE_CEILING),
    )
    rooms = [
        evolve(
            room,
            outline=outline,
            floor_area=round(space.area, 4),
            floor_color=floor.color,
            wall_color=UNPAINTED.color,
        )
        for room, outline, space, floor in zip(rooms, outlines, spaces, floors, strict=True)
    ]
    contents = contents_of(storey, rooms)
    design = Design(
        floors=floors,
        ceilings=ceilings,
        faces=tuple(faces_of(storey)),
        blocks=tuple(blocks_of(storey, rooms, holes)),
        props=contents.props,
        left_out=tuple(
            f"{what} ({count}): {why}" if count > 1 else f"{what}: {why}"
            for (what, why), count in storey.left_out.items()
        ),
    )
    house = House(
        name, tuple(rooms), contents.objects, tuple(openings), storey.height, 0.0, design=design
    )
    _warn(name, "these are no known kind of object, and keep their names", contents.unknown)
    _warn(name, "mteqa house lists why these are left out", [what for what, _ in storey.left_out])
    return _with_types(house, spaces)


def _finishes(
    storey: Storey, spaces: Sequence[Space], part: str, bare: Finish
) -> tuple[Finish, ...]:
    nodes = [space.drawn and space.drawn.node for space in spaces]
    return tuple(
        (node and finish_of(node, f"{part}Color", f"{part}Texture", storey.plan.archive)) or bare
        for node in nodes
    )


def _with_types(house: House, spaces: Sequence[Space]) -> House:
    ways = Counter(
        room
        for opening in house.openings
        if opening.passable
        for room in rooms_beside(opening, house)
    )
    rooms, guesses = [], []
    for room, space in zip(house.rooms, spaces, strict=True):
        written = space.drawn.name[:60] if space.drawn else ""
        kind = room_named(written)
        if kind is None:
            held = [item.category for item in house.objects if item.room == room.id]
            kind = type_shown(held) or ("hallway" if ways[room.id] > 1 else UNNAMED)
            called = (
                f'"{written}"'
                if written
                else "the unnamed one"
                if space.drawn
                else "the undrawn one"
            )
            guess = "of no type" if kind == UNNAMED else f"a {kind}"
            guesses.append(f"{called} of {room.area:.1f} m² is {guess}")
        rooms.append(evolve(room, type=kind))
    _warn(house.name, "some rooms' names do not say their types, so by what they hold", guesses)
    return evolve(house, rooms=tuple(rooms))


def _warn(name: str, about: str, things: Sequence[str]) -> None:
    if distinct := list(dict.fromkeys(things)):
        more = f", and {len(distinct) - _MOST_NAMED} more" if len(distinct) > _MOST_NAMED else ""
        warnings.warn(
            printable(f"{name}: {about}: {', '.join(distinct[:_MOST_NAMED])}{more}."),
            HouseWarning,
            stacklevel=3,
        )


def _storeys_with_rooms(plan: Plan) -> list[Storey]:
    """Where any room is drawn, walls alone do not make a storey: they are a roof's, or footings."""
    drawn = {room.level for room in plan.rooms}
    storeys = [Storey(plan, level) for level in plan.levels]
    found = [storey for storey in storeys if storey.level in drawn and spaces_of(storey)]
    return found or [
        storey
        for storey in storeys
        if any(wall.level is storey.level for wall in plan.walls) and spaces_of(storey)
    ]


def _main_level(plan: Plan) -> Level:
    storeys = _storeys_with_rooms(plan) if len(plan.levels) > 1 else []
    if not storeys:
        return plan.levels[0]
    main = max(storeys, key=lambda storey: (storey.level.is_viewable, len(storey.pieces))).level
    if others := [_label(storey.level, plan) for storey in storeys if storey.level is not main]:
        message = (
            f"{plan.archive.path} has several levels, and this is {_label(main, plan)}, which has "
            f"most furniture. Name another after the file: {', '.join(others)}."
        )
        warnings.warn(printable(message), HouseWarning, stacklevel=3)
    return main


def _label(level: Level, plan: Plan) -> str:
    return f"#{plan.levels.index(level)}" + (f" ({level.name[:40]})" if level.name else "")


def _level_called(wanted: str, plan: Plan) -> Level:
    """A number goes before a name, since the houses of a set are named by their numbers."""
    by_key = {
        key.casefold(): level for level in reversed(plan.levels) for key in (level.id, level.name)
    }
    by_key |= {str(number): level for number, level in enumerate(plan.levels)}
    if wanted.casefold() not in by_key:
        hint = did_you_mean(wanted, [level.name for level in plan.levels])
        known = ", ".join(_label(level, plan) for level in plan.levels)
        raise HouseError(
            printable(f'{plan.archive.path} has no level "{wanted}".{hint} It has {known}.')
        )
    return by_key[wanted.casefold()]


def _no_rooms(name: str, storey: Storey) -> HouseError:
    causes = [f"{what}: {why}" for what, why in storey.left_out][:_MOST_NAMED]
    fix = (
        f"Left out were {'; '.join(causes)}."
        if causes
        else "Draw some with Create rooms, or close its walls."
    )
    others = [_label(each.level, storey.plan) for each in _storeys_with_rooms(storey.plan)]
    return HouseError(
        printable(
            f"{name} has no rooms indoors. {fix}"
            + (f" These levels have: {', '.join(others)}." if others else "")
        )
    )
