"""Each interaction: what it needs, and what it changes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from attrs import evolve

from mteqa.dsl.lexicon import matches
from mteqa.worlds.body import Pose, ahead
from mteqa.worlds.house.annotations import House, Point
from mteqa.worlds.simulators.things import kinds
from mteqa.worlds.simulators.things.kinds import (
    BOILED,
    COFFEE,
    COOKED,
    DIRTY,
    HELD,
    ON,
    OPEN,
    SLICED,
    WATER,
)
from mteqa.worlds.simulators.things.layout import Layout, Thing
from mteqa.worlds.simulators.things.reach import reaches
from mteqa.worlds.simulators.things.resting import rested


class Refused(Exception):
    """A precondition does not hold. Nothing has changed."""


def _need(met: object, reason: str) -> None:
    if not met:
        raise Refused(reason)


def _in_hand(layout: Layout) -> Thing:
    if layout.held is None:
        raise Refused("the hand is empty")
    return layout.held


def _pick_up(layout: Layout, thing: Thing, near: Point) -> Layout:
    _need(kinds.lifts(thing.kind), f"the {thing.name} cannot be lifted")
    if layout.held:
        raise Refused(f"the hand is full: it holds the {layout.held.name}")
    return layout.having(
        evolve(thing.but([HELD]), item=evolve(thing.item, parent=None, enclosed=False))
    )


def _place(layout: Layout, base: Thing, near: Point) -> Layout:
    held, inside = _in_hand(layout), base.kind in kinds.SHUT_IN
    _need(
        kinds.receives(base.name) and SLICED not in base.states, f"nothing goes on the {base.name}"
    )
    _need(not inside or OPEN in base.states, f"the {base.name} is closed")
    if base.kind in kinds.ONLY:
        taken, most = kinds.ONLY[base.kind]
        _need(held.name in taken, f"the {base.name} takes only a {' or a '.join(sorted(taken))}")
        _need(len(layout.on(base)) < most, f"the {base.name} is full")
    elif kinds.lifts(base.kind):
        fits = held.kind in kinds.PIECES or held.item.size[0] < base.item.size[0]
        _need(fits, f"the {held.name} does not fit in the {base.name}")
    held = evolve(held, handled=base.handled)
    return rested(layout, held, base, near, inside)


def _switch(state: str, wanted: bool) -> Callable[[Layout, Thing, Point], Layout]:
    word = {(OPEN, True): "open", (OPEN, False): "closed", (ON, True): "on", (ON, False): "off"}

    def switch(layout: Layout, thing: Thing, near: Point) -> Layout:
        able = kinds.opens(thing.name) if state == OPEN else thing.kind in kinds.SWITCHED
        _need(able, f"the {thing.name} " + ("does not open" if state == OPEN else "has no switch"))
        _need(
            (state in thing.states) != wanted, f"the {thing.name} is {word[state, wanted]} already"
        )
        if not wanted:
            return layout.having(thing.but(lost=[state]))
        if thing.kind == "microwave":
            _need(OPEN not in thing.states, "the microwave is open")
            thing = thing.but(lost=[ON])
        return layout.having(thing.but([state]))

    return switch


def _slice(layout: Layout, thing: Thing, near: Point) -> Layout:
    _need(thing.kind in kinds.PIECES, f"the {thing.name} cannot be sliced")
    _need(SLICED not in thing.states, f"the {thing.name} cannot be sliced again")
    armed = layout.held and layout.held.kind in kinds.KNIVES
    _need(armed or thing.kind == "egg", f"slicing the {thing.name} takes a knife in the hand")
    item, count = thing.item, kinds.PIECES[thing.kind]
    (width, height, depth), (x, _, z) = item.size, item.center
    size = (width, height, depth / count / 2) if count > 1 else (2 * width, 0.015, 2 * width)
    pieces = []
    for at in range(count):
        dx, dz = ahead(item.yaw, depth * ((at + 0.5) / count - 0.5))
        id_ = len(layout.things) + at - 1 if at else item.id
        center = (x + dx, item.bottom + size[1] / 2, z + dz)
        pieces.append(
            evolve(thing.but([SLICED]), item=evolve(item, id=id_, size=size, center=center))
        )
    return layout.having(*pieces)


def _pour(layout: Layout, target: Thing, near: Point) -> Layout:
    held = _in_hand(layout)
    _need(liquid := held.states & kinds.LIQUIDS, f"the {held.name} is empty")
    takes = target.kind in (*kinds.VESSELS, "house plant")
    _need(takes or target.kind in kinds.DRAINS, f"the {target.name} takes no liquid")
    return layout.having(
        held.but(lost=liquid), target.but(liquid, kinds.LIQUIDS) if takes else target
    )


_RULES = {
    kinds.PICK_UP: _pick_up,
    kinds.PLACE: _place,
    OPEN: _switch(OPEN, True),
    kinds.CLOSE: _switch(OPEN, False),
    kinds.TOGGLE_ON: _switch(ON, True),
    kinds.TOGGLE_OFF: _switch(ON, False),
    kinds.SLICE: _slice,
    kinds.POUR: _pour,
}


def _worked_on(layout: Layout, machine: Thing) -> Iterator[Thing]:
    """What a running machine makes of the things in it."""
    if machine.kind == "faucet" and machine.item.parent is not None:
        for each in layout.within(layout.things[machine.item.parent]):
            fills = each.kind in kinds.VESSELS
            yield each.but([WATER] * fills, (DIRTY, COFFEE))
    elif machine.kind == "coffee machine":
        yield from (
            thing.but([COFFEE]) for thing in layout.on(machine) if WATER not in thing.states
        )
    elif machine.kind in ("toaster", "stove", "microwave", "oven"):
        for food in (each for each in layout.within(machine) if each.kind in kinds.PIECES):
            chain = [food, *layout.under(food)]
            in_a_pan = chain[1].kind in ("pot", "pan")
            inside = any(each.item.enclosed for each in chain)
            if machine.kind == "toaster" or (in_a_pan if machine.kind == "stove" else inside):
                yield food.but([COOKED, BOILED] if WATER in chain[1].states else [COOKED])


def interact(layout: Layout, verb: str, thing: Thing, near: Point) -> Layout:
    """With a thing that is within reach of a body at `near`."""
    _need(not layout.carried(thing), f"the {thing.name} is in the hand")
    if shut := layout.shutting(thing):
        raise Refused(f"the {thing.name} is shut in the {shut.name}")
    thing = evolve(thing, handled=layout.deeds + 1)
    layout = evolve(_RULES[verb](layout.having(thing), thing, near), deeds=layout.deeds + 1)
    for machine in [each for each in layout.things if ON in each.states]:
        layout = layout.having(*_worked_on(layout, machine))
    return layout


def named(layout: Layout, name: str) -> list[Thing]:
    """`name` is a kind, or one thing, as in "mug #12"."""
    name, _, number = name.partition(" #")
    meant = matches(name, {thing.name for thing in layout.things})
    return [
        thing for thing in layout.things if thing.name in meant and number in ("", str(thing.id))
    ]


def act(house: House, layout: Layout, pose: Pose, verb: str, name: str) -> Layout:
    """On the thing of that name within reach. Of several that allow it, it takes the one nearest
    to the middle of the view, but leaves what is on a dish until last."""
    (dx, dz), known = ahead(pose.yaw, 0.7), named(layout, name)

    def order(thing: Thing) -> tuple[bool, float]:
        served = any(each.kind in kinds.DISHES for each in layout.under(thing))
        away = math.dist((pose.x + dx, pose.z + dz), thing.item.center[::2])
        return served, away

    near = [
        thing for thing in known if not layout.carried(thing) and reaches(house, pose, thing.item)
    ]
    refusals = []
    for thing in sorted(near, key=order):
        try:
            return interact(layout, verb, thing, (pose.x + dx, pose.z + dz))
        except Refused as refusal:
            refusals.append(refusal)
    raise refusals[0] if refusals else Refused(f"no {name} is within reach")
