"""The mapper's `navigate` and `select`: for a room, an object, or every member of a set.

SELECT fires on a confirmed view. If a search can confirm nothing, the navigator goes to its best
guess and stops there. Another's navigator will not fetch the closer look that confirms a thing, so
beside one `select` takes those steps itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from mteqa.dsl.lexicon import canonical, matches
from mteqa.executor.calls import STOP, Call, Decision, Move, Steps
from mteqa.executor.values import Unknown
from mteqa.modules.mapper.beliefs import (
    anchors,
    fits,
    home_of,
    identified,
    share_of,
    type_chances,
    which_room,
)
from mteqa.modules.mapper.instances import PIXELS, VIEWS
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.recorded.coverage import never_shown, thoroughness
from mteqa.modules.mapper.recorded.memory import RecordedMap
from mteqa.modules.mapper.relations import is_shut
from mteqa.modules.mapper.search_priorities import for_objects, for_room, for_room_type
from mteqa.modules.mapper.walking import Walk
from mteqa.worlds.house.fixtures import is_fixture_name
from mteqa.worlds.navigation.floor import Floats

CONFIRMED, LIKELY, POSSIBLE = 0.8, 0.5, 0.12
_CLEAR_PIXELS, _FILLING = 50, 0.25
_MOST_LOOKS = 2
_WORTH_A_DETOUR = 0.25
_GOOD_ENOUGH = 0.2, 0.05, 0.0
"""After each phase of a search for an object, the chance at which it settles for its best."""


def _move(walk: Walk, action: str | None, confidence: float = 1.0) -> Move:
    return Move(action or STOP, walk, confidence=confidence)


def _confirmed_rooms(own: Map, phrase: str) -> Floats:
    """A few things can make a room look like another, so most of it must have been seen."""
    if (key := ("confirmed", phrase)) not in own.survey.thoughts:
        chances, measures = type_chances(own, phrase), own.survey.layout.measures.tolist()
        needed = [
            0.85 if own.is_mapped(at) else 0.98 if measured[0] > 3 else 1
            for at, measured in enumerate(measures)
        ]
        own.survey.thoughts[key] = chances * (chances > [*needed, 1])
    confirmed: Floats = own.survey.thoughts[key]
    return confirmed


def navigate_to_room(call: Call) -> Move | Unknown:
    if unseen := never_shown(call):
        return unseen
    walk, own = Walk.of(call), call.memory
    own.thoughts[_steering(call)] = True
    confirmed = _confirmed_rooms(own, call.phrase)
    if confirmed.any():
        if confirmed[own.room_at(own.pose)] and walk.is_inside(own.room_at(own.pose)):
            return _move(walk, None)
        room = int(confirmed.argmax())
        if (action := walk.enter(room)) or own.room_at(own.pose) == room:
            return _move(walk, action)
    chances = type_chances(own, call.phrase)[:-1]
    while not walk.settled and call.step < walk.patience(0.6):
        if action := walk.explore(lambda: for_room_type(own, call.phrase, walk.phase)):
            return _move(walk, action)
        walk.next_phase(walk.phase > 0 or chances.max(initial=0) > LIKELY)
    return _move(walk, walk.enter(int(chances.argmax())) if len(chances) else None)


def select_room(call: Call) -> Decision | Steps:
    own = call.memory
    room = own.room_at(own.pose)
    if room < 0:
        return Decision(0.0, features={own.producer: 0})
    chance = float(type_chances(own, call.phrase)[room])
    fires = _confirmed_rooms(own, call.phrase)[room] and Walk.of(call).is_inside(room)
    if not fires and chance > LIKELY and _steering(call) not in own.thoughts and call.steps_left:
        walk = Walk.of(call)
        action = None if own.is_mapped(room) else walk.explore(lambda: for_room(own, room))
        if action := action or walk.enter(room):
            return Steps(action, walk)
        fires = True
    return Decision(min(1.0, chance if fires else chance / 2), features={own.producer: 0})


def navigate_to_home(call: Call) -> Move:
    walk, own = Walk.of(call), call.memory
    room = home_of(own, call.args[0])
    if not (own.is_mapped(room) or walk.settled) and call.step < min(40, walk.patience(0)):
        if action := walk.explore(lambda: for_room(own, room)):
            return _move(walk, action)
        walk.next_phase(True)
    return _move(walk, walk.enter(room) if room >= 0 else None)


def select_home(call: Call) -> Decision:
    own = call.memory
    room = home_of(own, call.args[0])
    fires = own.is_mapped(room) and Walk.of(call).is_inside(room)
    return Decision(float(fires), features={own.producer: 0})


def _is_confirmed(own: Map, chances: Floats, instance: int, least: float = CONFIRMED) -> bool:
    row = own.table[instance]
    return bool(chances[instance] > least and row[VIEWS] > 1 and row[PIXELS] > _CLEAR_PIXELS)


def _the_one(own: Map, operands: Sequence[Any]) -> tuple[Floats, int, bool]:
    chances = fits(own, operands)
    if not len(chances):
        return chances, -1, False
    best = int(chances.argmax())
    return chances, best, _is_confirmed(own, chances, best)


def _inspect(walk: Walk, chances: Floats, doubtful: Sequence[int]) -> str | None:
    """A closer look at whichever may be it. The one that is being walked to keeps its turn."""
    own, plan = walk.map, walk.plan
    if not doubtful:
        return None
    away = np.hypot(own.table[:, 0] - own.pose.x, own.table[:, 2] - own.pose.z)
    going = plan.purpose[1] if plan and plan.purpose[0] == "view" else None
    for instance in sorted(doubtful, key=lambda e: (e != going, (2 + away[e]) / chances[e])):
        while (looks := len(walk.looks.get(instance, ()))) < 1 + (chances[instance] > 0.3):
            if action := walk.view(instance, fresh=looks > 0):
                return action
    return None


def _steering(call: Call) -> tuple[object, ...]:
    """What the mapper's own navigator notes on the map, for `select` to see in the same step."""
    return "steering", call.op, call.phrase, call.step


def _closer_look(call: Call, chances: Floats, decision: Decision) -> Decision | Steps:
    """Beside another's navigator, goes to see what may be the thing before it is left behind."""
    own = call.memory
    if decision.fires or _steering(call) in own.thoughts or not len(chances):
        return decision
    walk, best = Walk.of(call), int(chances.argmax())
    action = None
    if call.steps_left:
        action = _inspect(walk, chances, np.flatnonzero(chances > _WORTH_A_DETOUR).tolist())
    if action is None and chances[best] > LIKELY:
        if own.sighted(own.pose).get(best, (0, 0))[0] > _CLEAR_PIXELS / 2:
            return Decision(float(chances[best]), walk, {own.producer: best})
        if call.steps_left and len(walk.looks.get(best, ())) <= _MOST_LOOKS + 1:
            action = walk.view(best)
    return Steps(action, walk) if action else evolve(decision, state=walk)


def _blind_to(call: Call) -> Unknown | None:
    """After a search. A perceiver that has named no door or window may take them for wall."""
    if is_fixture_name(call.phrase) and not matches(call.phrase, call.memory.fixtures_named):
        return Unknown(f"its perceiver told no {canonical(call.phrase)} from the wall")
    return None


def navigate_to_object(call: Call) -> Move | Unknown:
    if unseen := never_shown(call):
        return unseen
    walk, own = Walk.of(call), call.memory
    own.thoughts[_steering(call)] = True
    chances, best, confirmed = _the_one(own, call.args)
    patience = walk.patience(0.35 if call.args[1:] else 0.8)
    while not (confirmed or walk.settled):
        if call.step >= patience:
            walk.next_phase(True)
            break
        action = _inspect(walk, chances, np.flatnonzero(chances > POSSIBLE).tolist())
        if action := action or walk.explore(lambda: for_objects(own, call.args, walk.phase)):
            return _move(walk, action)
        walk.next_phase(chances.max(initial=0) >= _GOOD_ENOUGH[walk.phase])
    while best >= 0 and len(walk.looks.get(best, ())) <= _MOST_LOOKS + confirmed:
        if action := walk.view(best):
            return _move(walk, action)
        if best in own.sighted(own.pose):
            break
    return _blind_to(call) or _move(walk, None)


def select_object(call: Call) -> Decision | Steps:
    return _closer_look(call, fits(call.memory, call.args), _judge_object(call))


def _judge_object(call: Call) -> Decision:
    own = call.memory
    chances, best, confirmed = _the_one(own, call.args)
    if best < 0 or chances[best] < 0.02 or best not in (seen := own.sighted(own.pose)):
        return Decision(0.0)
    pixels, iou = seen[best]
    fires = confirmed and pixels > _CLEAR_PIXELS
    fires = fires and (iou > _FILLING or Walk.of(call).frames_well(best))
    trust = share_of(own, chances, best)
    score = 0.51 + 0.49 * trust if fires else trust / 2
    return Decision(score, features={own.producer: best} if fires else None)


def _left(call: Call) -> Floats:
    """As `fits`, without the members that have been selected."""
    chances = fits(call.memory, call.args).copy()
    chances[[each.which for each in identified(call.memory, call.found) if each.which >= 0]] = 0
    return chances


def _look_for_lintels(call: Call, walk: Walk) -> str | None:
    """The usual search goes too near to a room's walls to see the tops of its doors and windows."""
    if not (is_fixture_name(call.phrase) and len(call.args) == 2):
        return None
    room = which_room(call.memory, call.args[1]).which
    return walk.look_round(room) if room >= 0 else None


def navigate_to_members(call: Call) -> Move | Unknown:
    walk, own, chances = Walk.of(call), call.memory, _left(call)
    own.thoughts[_steering(call)] = True
    if call.args[1:2] == ("in",) and any(
        is_shut(own, anchor) for anchor in anchors(own, call.args[2])
    ):
        return Unknown(f"the {call.args[2].phrase} is shut, and the body opens nothing")
    likely = np.flatnonzero(chances > LIKELY).tolist()
    patience = min(walk.patience(0.3 if call.args[1:] else 0.9), walk.allowance - 10 * len(likely))
    if not walk.settled and call.step < patience:
        if action := _look_for_lintels(call, walk):
            return _move(walk, action)
        near = np.hypot(own.table[:, 0] - own.pose.x, own.table[:, 2] - own.pose.z) < 3.5
        doubtful = np.flatnonzero((chances > 1.5 * POSSIBLE) & near).tolist()
        action = _inspect(walk, chances, doubtful)
        action = action or walk.explore(lambda: for_objects(own, call.args, 0))
        if action := action or _inspect(walk, chances, np.flatnonzero(chances > POSSIBLE).tolist()):
            return _move(walk, action)
        walk.next_phase(True)
    if call.steps_left and (action := _inspect(walk, chances, likely)):
        return _move(walk, action)
    if blind := _blind_to(call):
        return blind
    thorough, least = 0.97 if walk.settled else 0.8, 0.02
    if isinstance(own, RecordedMap):  # Real frames leave hundreds of specks that could be anything.
        thorough, least = thoroughness(own, call), 0.2
    if not len(own.categories.columns(call.phrase)):  # The perceiver has never said that name.
        thorough = 0.3
    elif is_fixture_name(call.phrase):  # Its lintel may never have come into view.
        thorough *= 0.85
    return _move(walk, None, thorough * float(np.prod(1 - chances[chances > least].clip(0, 0.6))))


def select_member(call: Call) -> Decision | Steps:
    chances = _left(call)
    return _closer_look(call, chances, _judge_member(call, chances))


def _judge_member(call: Call, chances: Floats) -> Decision:
    own = call.memory
    seen = own.sighted(own.pose)
    shown = (each for each, (pixels, _) in seen.items() if pixels > _CLEAR_PIXELS / 2)
    best = max(shown, key=lambda each: chances[each], default=None)
    if best is None:
        return Decision(0.0)
    # What is likely is taken. The ops that read a set weigh each member again, by later views too.
    likely = chances[best] > LIKELY and own.table[best, PIXELS] > _CLEAR_PIXELS
    if likely and (_is_confirmed(own, chances, best, 0.9) or Walk.of(call).frames_well(best)):
        return Decision(float(chances[best]), features={own.producer: best})
    return Decision(float(chances[best]) / 2)
