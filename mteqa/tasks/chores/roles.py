"""A goal as parts for single things to play, and which thing plays each."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from attrs import define

from mteqa.tasks.chores.goals import RECEIVES, Goal, Need, Nested, has
from mteqa.worlds.house.annotations import Point
from mteqa.worlds.simulators.things.kinds import PIECES, WHOLES
from mteqa.worlds.simulators.things.layout import Layout, Thing


@define(eq=False)
class Role:
    need: Need
    thing: Thing | None = None
    """A whole food stands in for a slice that is yet to be cut."""
    base: Role | None = None
    """What it has to rest on or in."""
    anywhere: bool = False
    """Whether anything that fits the base's need will do."""

    def rests(self, thing: Thing, layout: Layout) -> bool:
        if self.base is None:
            return True
        need, chosen = self.base.need, self.base.thing
        if self.anywhere:
            return any(
                need.covers(base.name) and not need.unmet(base) for base in layout.under(thing)
            )
        return chosen is not None and layout.bears(chosen, thing)


def cast(goal: Goal, layout: Layout, things: Sequence[Thing], near: Point) -> list[Role]:
    """Bases come first. Each role takes the thing that is furthest along, then the one last
    handled, then the nearest; so the choice holds still while it is being worked on."""
    roles = list[Role]()
    _expand(goal, 1, things, roles)
    roles = sorted(roles, key=lambda role: -_height(role, roles))
    taken: dict[tuple[object, int], int] = {
        (None, role.thing.id): 1 for role in roles if role.thing
    }
    for role in (each for each in roles if each.thing is None):
        _fill(role, roles, layout, things, near, taken)
    return roles


def _height(role: Role, roles: Sequence[Role]) -> int:
    return max((1 + _height(each, roles) for each in roles if each.base is role), default=0)


def _fill(
    role: Role,
    roles: Sequence[Role],
    layout: Layout,
    things: Sequence[Thing],
    near: Point,
    taken: dict[tuple[object, int], int],
) -> None:
    need, wanted = role.need, Counter(each.need for each in roles if each.base is role)
    owner, wholes = need if need.shared else None, {WHOLES.get(kind) for kind in need.kinds}
    bases = {each.base for each in roles if each.base and not each.anywhere} - {role.base}
    others = [base.thing for base in bases if base and base.thing]
    rivals = any(base and base is not role and base.need.kinds == need.kinds for base in bases)

    def merit(thing: Thing) -> tuple[float, ...]:
        if wanted and rivals:  # Two plates would take turns at being the furthest along.
            return (-thing.id,)
        borne = layout.within(thing) if wanted else []
        fitting = sum(
            min(wanted[each], sum(each.covers(thing.name) for thing in borne)) for each in wanted
        )
        return (
            need.covers(thing.name),
            not any(layout.bears(other, thing) for other in others),
            fitting,
            role.rests(thing, layout) - len(need.unmet(thing)),
            thing.handled if not need.shared else 0,
            -math.dist(near, thing.item.center[::2]) - 10 * bool(layout.shutting(thing)),
        )

    free = [
        each
        for each in things
        for uses in [
            1 if need.covers(each.name) else PIECES[each.kind] if each.name in wholes else 0
        ]
        if taken.get((owner, each.id), 0) < uses
        and (RECEIVES not in need.conditions or has(each, RECEIVES))
    ]
    if (chosen := max(free, key=merit, default=None)) is not None:
        role.thing, taken[owner, chosen.id] = chosen, taken.get((owner, chosen.id), 0) + 1


def _expand(goal: Goal, times: int, things: Sequence[Thing], roles: list[Role]) -> list[Role]:
    """Adds a goal's roles, and returns those of its anchor."""
    own = dict[str | None, list[Role]]()
    for key, part in goal.components.items():
        if isinstance(part, Nested):
            own[key] = _expand(part.goal, times * part.count, things, roles) if part.count else []
            continue
        if part.count is None:
            own[key] = [Role(part, each) for each in part.kin(things)]
        else:
            own[key] = [Role(part) for _ in range(part.count * (1 if part.shared else times))]
        roles += own[key]
    for relation in (relation for relation in goal.relations if own[relation.tail]):
        for key, count in relation.heads.items():
            heads, bases = own[key][: count and count * times], own[relation.tail]
            for at, head in enumerate(heads):
                head.base = bases[at * len(bases) // len(heads)]
                head.anywhere = not relation.together
    return own.get(goal.anchor, [])
