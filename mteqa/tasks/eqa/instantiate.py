"""Filling a template's holes from one house, and answering the question in another."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from attrs import frozen

from mteqa.dsl.checker import check
from mteqa.dsl.lexicon import matches
from mteqa.dsl.program import Program
from mteqa.errors import ReferentError
from mteqa.executor.semantics.reference import (
    Situation,
    answer_of,
    needs_pose,
    needs_spawn,
    values_in,
)
from mteqa.tasks.eqa.balance import TOO_CLOSE
from mteqa.tasks.eqa.inventory import is_clear
from mteqa.tasks.eqa.template_files import Filling, ProgramTemplate
from mteqa.worlds.body import Pose
from mteqa.worlds.generator.sampling import pick
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.fixtures import Fixture
from mteqa.worlds.house.room_types import UNNAMED, is_nameless
from mteqa.worlds.simulator import Planner

_SPAWNS = 60


class Seen(NamedTuple):
    id: int
    room: str
    category: str
    color: str


@frozen
class Stock:
    """What can fill holes in a house."""

    rooms: tuple[str, ...]
    """Those that a name picks out, and that steps reach."""
    clear: tuple[Seen, ...]
    """The objects that are big enough to ask about, and can be seen."""
    single: frozenset[tuple[str | None, str]]
    """Of those, each (room, category) that names one object; with None for the whole house."""
    starts: tuple[Pose, ...]
    """One in each room."""
    poses: tuple[Pose, ...]
    """One in each room, for a question that depends on the very pose. It is the first that
    Random(0) draws there, so that it can be found again from the room alone."""


class Found(NamedTuple):
    answer: Any
    room: int | None
    """Where the body starts, if the answer depends on that."""


def take_stock(house: House, planner: Planner) -> Stock:
    rng, types = Random(0), Counter(room.type for room in house.rooms)
    spawns = [planner.spawn(rng) for _ in range(_SPAWNS)]
    reached = {room.id for room in house.rooms if planner.route(spawns[0], room)}
    rooms = sorted(
        r.type
        for r in house.rooms
        if types[r.type] == 1 and r.id in reached and not is_nameless(r, house)
    )
    every = [Seen(i.id, house.rooms[i.room].type, i.category, i.color) for i in house.objects]
    clear = [every[i.id] for i in house.objects if i.room in reached and is_clear(i, planner)]
    counts = Counter((room, each.category) for each in every for room in (each.room, None))
    keys = ((room, each.category) for each in clear for room in (each.room, None))
    starts = {house.room_at(spawn.x, spawn.z): spawn for spawn in spawns}
    single = frozenset(key for key in keys if counts[key] == 1)
    firsts = {house.room_at(spawn.x, spawn.z): spawn for spawn in reversed(spawns)}
    return Stock(tuple(rooms), tuple(clear), single, tuple(starts.values()), tuple(firsts.values()))


def draw_filling(template: ProgramTemplate, stock: Stock, rng: Random) -> Filling | None:
    """No two holes get the same room or object. A color is that of the last object, if any."""
    filled, taken, last = dict[str, str](), set[object](), None
    for name, hole in template.holes.items():
        room = hole.room and filled[hole.room]
        if hole.choices:
            filled[name] = pick(rng, list(hole.choices))
        elif hole.kind == "room":
            if not (rooms := [room for room in stock.rooms if room not in taken]):
                return None
            filled[name] = pick(rng, rooms)
            taken.add(filled[name])
        elif not stock.clear:
            return None
        elif hole.kind == "color":
            filled[name] = (last or pick(rng, stock.clear)).color
        else:
            options = [
                each
                for each in stock.clear
                if room in (None, each.room)
                and (room, each.category) not in taken
                and (hole.kind == "category" or (room, each.category) in stock.single)
            ]
            if not options:
                return None
            last = pick(rng, options)
            filled[name] = last.category
            taken.add((room, last.category))
    return tuple(filled.items())


def can_ask(template: ProgramTemplate, filling: Filling, stock: Stock) -> bool:
    """Whether every room and object is there to be named. A category may be absent."""
    filled = dict(filling)
    for name, hole in template.holes.items():
        if hole.kind == "room" and filled[name] not in stock.rooms:
            return False
        if (
            hole.kind == "object"
            and (hole.room and filled[hole.room], filled[name]) not in stock.single
        ):
            return False
    return True


@lru_cache(8192)
def programs_of(template: ProgramTemplate, filling: Filling) -> tuple[Program, Program]:
    program = template.program(filling)
    return program, template.constrained(program, filling)


def answer_in(
    template: ProgramTemplate, filling: Filling, house: House, stock: Stock, key: str
) -> Found | str:
    """Or why the question is not asked there."""
    (program, constrained), language = programs_of(template, filling), template.language
    names = [value for name, value in filling if template.holes[name].kind == "category"]
    categories = {item.category for item in house.objects}
    if any(matches(name, categories) not in ((), (name,)) for name in names):
        return "a name stands for another category there"
    anchored = needs_spawn(program, language)
    starts = stock.poses if needs_pose(program, language) else stock.starts
    spawn = pick(Random(f"{key}/{filling}"), starts) if anchored else starts[0]
    situation = Situation(house, spawn, language)
    try:
        values = values_in(situation, constrained.instructions, check(constrained, language))
    except ReferentError:
        return "it needs one thing, and there are none or several"
    if (template.constraints and not values[-1]) or values[program.result] is None:
        return "a constraint does not hold"
    own = values[: len(program.instructions)]
    things = (thing for value in own for thing in (value if isinstance(value, tuple) else (value,)))
    items = [
        thing for thing in things if isinstance(thing, Item) and not isinstance(thing, Fixture)
    ]
    if items and not {item.id for item in items} <= {each.id for each in stock.clear}:
        return "an object is too small, or cannot be seen"
    if template.margins and any(item.estimated for item in items):
        return TOO_CLOSE
    if not all(margin.holds(program, own, situation) for margin in template.margins):
        return TOO_CLOSE
    answer, room = answer_of(program, own), house.room_at(spawn.x, spawn.z)
    if UNNAMED in (answer if isinstance(answer, list) else [answer]):
        return "its answer is a room of no known type"
    return Found(
        tuple(answer) if isinstance(answer, list) else answer,
        room.id if anchored and room else None,
    )
