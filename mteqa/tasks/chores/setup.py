"""Setting a task up: choosing its room, adding the small things that it lacks, and undoing it."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from attrs import evolve

from mteqa.dsl.lexicon import matches
from mteqa.errors import HouseError, did_you_mean
from mteqa.tasks.chores.chore import Chore
from mteqa.tasks.chores.expert import Lacking, subgoals
from mteqa.tasks.chores.goals import Goal, Need
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.house.catalog import draw_color, draw_size, holds
from mteqa.worlds.navigation.planner import GridPlanner
from mteqa.worlds.simulators.things import kinds
from mteqa.worlds.simulators.things.layout import Layout, Thing
from mteqa.worlds.simulators.things.resting import rested
from mteqa.worlds.simulators.things.rules import Refused
from mteqa.worlds.simulators.things.simulator import Home

_HIDDEN, _DIRTY = 0.25, 0.6
"""The chances that a thing which is needed starts shut away, and that one to be clean is dirty."""
_TRIES, _MOST_ADDED = 8, 60
_WORKTOPS = ("counter", "kitchen island", "dining table", "desk", "workbench", "sideboard")


def set_up(
    goal: Goal, house: House, planner: GridPlanner, rng: Random, room: str | None = None
) -> tuple[Home, Pose]:
    """A task is feasible if the expert's interactions meet its goal, with no walking counted."""
    reasons = []
    for each in _rooms(goal, house, room):
        chore = Chore(goal, house, each, planner)
        try:
            for _ in range(_TRIES):
                layout = _stocked(chore, rng)
                if not chore.progress(layout).success:
                    return Home(house, layout, chore), _spawn(chore, rng)
            raise Refused("it is done already")
        except (Lacking, Refused) as reason:
            reasons.append(f"in the {each.type}, {reason}")
    raise HouseError(f'"{goal.text}" cannot be set in {house.name}: {reasons[0]}.')


def _rooms(goal: Goal, house: House, named: str | None) -> list[Room]:
    """The likeliest first: the kitchen for food and dishes, and else where most kinds are."""
    types = [each.type for each in house.rooms]
    meant = types if named is None else matches(named, types)
    if not meant:
        raise HouseError(f'{house.name} has no room "{named}".{did_you_mean(str(named), types)}')
    needs, own = list(goal.needs()), {*kinds.PIECES, *kinds.WHOLES, *kinds.DISHES, "house plant"}
    culinary = any(own.intersection(need.kinds) for need in needs)

    def merit(room: Room) -> tuple[bool, int]:
        names = {item.category for item in house.objects if item.room == room.id}
        return culinary and room.type == "kitchen", sum(
            any(map(need.covers, names)) for need in needs
        )

    return sorted((each for each in house.rooms if each.type in meant), key=merit, reverse=True)


def _stocked(chore: Chore, rng: Random) -> Layout:
    layout, needs = Layout.of(chore.house), list(chore.goal.needs())
    for need in (need for need in needs if need.count is None):
        while len(need.kin(chore.things(layout))) < 1 + kinds.lifts(need.kinds[0]):
            layout = _added(chore, layout, need.kinds, rng)
    for thing in chore.things(layout):
        layout = _disturbed(chore, layout, layout.things[thing.id], needs, rng)
    for _ in range(_MOST_ADDED):
        try:
            list(subgoals(chore, layout, chore.room.outline[0]))
        except Lacking as lack:
            wanting = lack.kinds[0]
            layout = _added(chore, layout, lack.kinds, rng)
            layout = _disturbed(chore, layout, layout.things[-1], needs, rng)
        else:
            for need in (need for need in needs if need.count is None):
                if len(need.kin(chore.usable(layout))) < len(need.kin(chore.things(layout))):
                    raise Refused(f"one {need.kinds[0]} is out of reach")
            return layout
    raise Refused(f"no {wanting} can play the part that the task gives it")


def _sample(name: str, rng: Random) -> Item:
    size = (0.2, 0.3, 0.2) if name == "house plant" else draw_size(name, rng)
    return Item(
        0, name, 0, (0, size[1] / 2, 0), size, 0, draw_color(name, rng), rng.getrandbits(31)
    )


def _added(chore: Chore, layout: Layout, wanted: Sequence[str], rng: Random) -> Layout:
    name = kinds.WHOLES.get(wanted[0], wanted[0])
    if not (kinds.lifts(name) or name in kinds.WORKTOP_THINGS - {"faucet"}):
        raise Lacking(*wanted)
    item = evolve(_sample(name, rng), id=len(layout.things), room=chore.room.id)
    thing = Thing(item, chore.room.id)
    return _put(chore, layout.having(thing), thing, _tops(chore, layout), rng)


def _tops(chore: Chore, layout: Layout) -> list[Thing]:
    """Worktops; or else other furniture; or else a sink, a bathtub and the like."""
    fixed = [
        thing for thing in chore.usable(layout) if holds(thing.name) and not kinds.lifts(thing.kind)
    ]
    fixed = [each for each in fixed if each.kind not in (*kinds.SHUT_IN, *kinds.ONLY, "stove")]
    flat = [each for each in fixed if holds(each.name) not in ("hollow", "sink", "toilet")]
    return [each for each in flat if each.kind in _WORKTOPS] or flat or fixed


def _put(chore: Chore, layout: Layout, thing: Thing, bases: list[Thing], rng: Random) -> Layout:
    for base in rng.choices(bases, k=20) if bases else ():
        x, _, z = base.item.center
        near = x + rng.uniform(-1, 1), z + rng.uniform(-1, 1)
        turned = evolve(thing, item=evolve(thing.item, yaw=base.item.yaw))
        moved = rested(layout, turned, base, near, base.kind in kinds.SHUT_IN)
        if chore.can_reach(moved.things[thing.id].item):
            return moved
    raise Refused(f"there is nowhere to put a {thing.name}")


def _disturbed(
    chore: Chore, layout: Layout, thing: Thing, needs: Sequence[Need], rng: Random
) -> Layout:
    """If it is of a kind that is needed: in the states that are not wanted, and perhaps hidden."""
    name, piece = thing.name, kinds.piece_of(thing.name)
    own = [need for need in needs if need.covers(name) or need.covers(piece)]
    if not own:
        return layout
    unwanted = {k for each in own for k, wanted in each.conditions.items() if not wanted}
    gained = unwanted & {kinds.ON, kinds.OPEN, kinds.WATER, kinds.COFFEE}
    thing = thing.but(gained | (unwanted & {kinds.DIRTY} if rng.random() < _DIRTY else set()))
    layout = layout.having(thing)
    if not kinds.lifts(thing.kind):
        return layout
    store = "fridge" if thing.kind in kinds.PIECES else "cabinet"
    stores = [each for each in chore.usable(layout) if each.kind == store]
    if stores and thing.kind not in kinds.SWITCHED and rng.random() < _HIDDEN:
        return _put(chore, layout, thing, stores, rng)
    if not chore.can_reach(thing.item) or any(
        need.covers(b.name) for need in needs for b in layout.under(thing)
    ):
        others = [
            top for top in _tops(chore, layout) if not any(need.covers(top.name) for need in needs)
        ]
        return _put(chore, layout, thing, others or _tops(chore, layout), rng)
    return layout


def _spawn(chore: Chore, rng: Random) -> Pose:
    for _ in range(2000):
        pose = chore.planner.spawn(rng)
        if chore.house.room_at(pose.x, pose.z) == chore.room:
            return pose
    raise Refused("there is no room to stand")
