"""The agent `follower`: it writes an answer as a program, and carries out each op of that.

It knows the viewpoints that it has visited and their neighbours, and any labels at the former.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mteqa.dsl.language import NAVIGATE, SELECT, Op
from mteqa.dsl.lexicon import matches
from mteqa.errors import BindingError
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call, Move, Steps
from mteqa.modules.asking.giving_directions import RISE
from mteqa.tasks.dialog.modules.directions import plan_for
from mteqa.tasks.dialog.modules.walking import SENSORS, facing, hopping, ways_from
from mteqa.worlds.house.room_types import signs_of
from mteqa.worlds.simulators.graphs.bearings import TURN, angles, bearing, swing
from mteqa.worlds.simulators.graphs.files import Label
from mteqa.worlds.simulators.graphs.graph import Neighbour, Viewpoint
from mteqa.worlds.simulators.graphs.simulator import hop

# The worth of a hop, beside the cosine of its angle to the way that is wished.
_OUTWARD, _AFAR, _FRESH = 0.25, 0.2, 0.5
"""For each metre: along the known graph from where the dialog began; straight from there; and from
the nearest viewpoint that was visited, up to 3."""
_DETOUR, _LONG, _STAIRS, _LEVEL = 0.6, 0.14, 3.0, 0.5
"""Against each metre of the way there, and of the hop; for stairs if wished; against others."""
_FIRM, _LOOSE, _SEEN = 2.0, 0.35, 1.0
"""What that cosine weighs: when told a way, when left to itself, and towards a landmark."""
_BEND, _SOON, _FAR = math.radians(80), 3.0, 12.0
"""Of a turn; and the metres within which a turn or a landmark, and stairs, are expected."""
_SIDES = {"left": -1, "right": 1, "around": 0}


class Wish(NamedTuple):
    """What a hop is chosen for."""

    heading: float
    firmness: float
    rise: int = 0


class Leg(NamedTuple):
    """How far an instruction has got."""

    first_heading: float
    heading: float
    walked: float = 0.0
    climbed: float = 0.0


def _best(visited: Sequence[Viewpoint], wish: Wish, roaming: float) -> Neighbour | None:
    """The first hop towards the unvisited viewpoint that best fits a wish, less the way there.
    When it has been told a way, a neighbour that it has visited will do too."""
    here, seen = visited[-1], {each.id for each in visited}
    outward = ways_from(visited[0], visited)

    def worth(metres: float, way: list[Neighbour]) -> float:
        there = way[-1]
        rise = max(-1, min(1, (there.position[2] - here.position[2]) / RISE))
        novelty = (
            _OUTWARD * outward.get(there.id, (0,))[0]
            + _AFAR * math.dist(there.position, visited[0].position)
            + _FRESH * min(3, *(math.dist(there.position, each.position) for each in visited))
        )
        return (
            wish.firmness * math.cos(bearing(here.position, there.position) - wish.heading)
            + roaming * novelty
            + (_STAIRS * wish.rise * rise if wish.rise else -_LEVEL * abs(rise))
            - _DETOUR * (metres - there.distance)
            - _LONG * there.distance
        )

    ways = [own for id_, own in ways_from(here, visited).items() if id_ not in seen]
    if wish.firmness >= _FIRM or wish.rise:
        ways += [
            (neighbour.distance, [neighbour])
            for neighbour in here.neighbours
            if neighbour.id in seen
        ]
    return max(ways, key=lambda own: worth(*own))[1][0] if ways else None


def _begun(call: Call) -> Leg:
    heading = facing(call.observation["visited"], call.observation["view"])
    return Leg(heading, heading)


def _after(leg: Leg, here: Viewpoint, there: Neighbour) -> Leg:
    rise = there.position[2] - here.position[2]
    return Leg(leg.first_heading, there.heading, leg.walked + there.distance, leg.climbed + rise)


def _stepping(choose: Callable[[Call, Leg], Wish | bool], roaming: float, *more: str) -> Any:
    """A module that takes hop after hop, until `choose` says whether the op was done."""

    @module(sensors=(*SENSORS, *more))
    def step(call: Call) -> Steps | bool:
        visited, leg = call.observation["visited"], call.state or _begun(call)
        wish = choose(call, leg)
        if isinstance(wish, bool) or (there := _best(visited, wish, roaming)) is None:
            return wish is True
        actions = hop(visited[-1], call.observation["view"], there)
        return Steps(actions, _after(leg, visited[-1], there))

    return step


def _sighted(call: Call, name: str) -> list[Label]:
    """What here is a thing of that name, or marks a room of it."""
    labels = call.observation["objects"][call.observation["visited"][-1].id]
    return [
        label
        for label in labels
        if any(matches(word, [label.name]) for word in (name, *signs_of(name)))
    ]


def _turn(call: Call, leg: Leg) -> Wish | bool:
    side = _SIDES[call.args[0]]
    if leg.walked and (not side or side * swing(leg.heading - leg.first_heading) > TURN):
        return True
    return leg.walked < _SOON and Wish(leg.heading + (side * _BEND or math.pi), _FIRM)


def _go_ahead(call: Call, leg: Leg) -> Wish | bool:
    return bool(leg.walked >= call.args[0].value) or Wish(leg.heading, _FIRM)


def _go_past(call: Call, leg: Leg) -> Wish | bool:
    seen = _sighted(call, call.args[0])
    if (seen and leg.walked) or leg.walked >= _SOON:
        return bool(seen)
    if views := [angles(view)[0] for each in seen for view in each.views]:
        return Wish(math.atan2(sum(map(math.sin, views)), sum(map(math.cos, views))), _SEEN)
    return Wish(leg.heading, _FIRM)


def _climb(call: Call, leg: Leg) -> Wish | bool:
    way, here = 1 if call.args[0] == "up" else -1, call.observation["visited"][-1]
    more = any(
        way * (neighbour.position[2] - here.position[2]) > RISE / 2 for neighbour in here.neighbours
    )
    begun = way * leg.climbed > RISE
    patience = _FAR * (1.5 if more else 1 - 0.2 * begun)
    if (way * leg.climbed > 2 and not more) or leg.walked >= patience:
        return begun
    return Wish(leg.heading, _LOOSE, way)


def _search(call: Call, roaming: float) -> Move:
    visited = call.observation["visited"]

    def choose(leg: Leg | None) -> tuple[Neighbour | None, Leg | None]:
        leg = leg or _begun(call)
        there = _best(visited, Wish(leg.heading, _LOOSE), roaming)
        if there is None or leg.walked >= call.args[1].value:
            return None, None
        return there, _after(leg, visited[-1], there)

    return hopping(call, choose)


@module(sensors=(*SENSORS, "objects"))
def _found(call: Call) -> bool:
    """A target that was passed before is taken to be in one of the other rooms that have one."""
    *before, here = call.observation["visited"]
    return bool(call.step and here not in before and _sighted(call, call.args[0]))


class Follower:
    """`onward` is how many metres it looks for the target after the directions end. `roaming`
    weighs its liking for new ground, away from where the dialog began."""

    def __init__(self, onward: float = 12, roaming: float = 1) -> None:
        for value in onward, roaming:
            if type(value) not in (int, float) or not 0 <= value <= 1000:
                raise BindingError(f"onward and roaming are 0 to 1,000, not {value!r}.")
        self._by_slot: dict[str, Callable[[Call], Any]] = {
            "interpret": lambda call: plan_for(call.args[0].value, onward),
            "turn": _stepping(_turn, roaming),
            "go_ahead": _stepping(_go_ahead, roaming),
            "go_past": _stepping(_go_past, roaming, "objects"),
            "climb": _stepping(_climb, roaming),
            f"find.{NAVIGATE}": module(sensors=SENSORS)(partial(_search, roaming=roaming)),
            f"find.{SELECT}": _found,
        }

    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        return self._by_slot.get(op.slot_name(slot))


class Player(Follower):
    """In a game, where asking again is better than wandering on."""

    def __init__(self, onward: float = 0, roaming: float = 0) -> None:
        super().__init__(onward, roaming)
