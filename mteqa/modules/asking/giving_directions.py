"""The way ahead, in words."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

from mteqa.worlds.house.annotations import Vector
from mteqa.worlds.simulators.graphs.bearings import bearing, swing

RISE = 0.35
"""Metres in one hop that make it a part of a staircase."""
_BEND, _BACK = math.radians(42), math.radians(140)
_DULL = ("wall", "ceiling", "floor", "light", "window", "frame", "object", "decor", "door", "stair")
_WORDS = {
    "around": ("turn around", "go back the way you came", "turn back", "it is behind you"),
    "turn": ("turn {}", "go {}", "take a {}", "make a {}", "head to your {}", "go to the {}"),
    "ahead": ("go straight", "keep going straight", "continue forward", "go straight ahead"),
    "stairs": ("go {} the stairs", "take the stairs {}", "head {}stairs", "go {} the steps"),
    "past": ("go past the {}", "walk by the {}", "head toward the {}", "pass the {}"),
    "room": ("go into the {}", "enter the {}", "head to the {}", "go through the {}"),
    "there": ("you are there", "this is the room", "it is right here", "stop, this is it"),
    "end": ("that is the goal room", "the {} is there", "that should be it", "you will see the {}"),
    "more": ("then ask me again", "stop there", "that is as far as I can see", "", "", ""),
    "join": (", then ", " and ", ". Then ", ", ", " and then "),
}


class Spot(NamedTuple):
    position: Vector
    """As a graph has it."""
    things: tuple[str, ...]
    room: str | None


class Way(NamedTuple):
    heading: float
    """The navigator's."""
    spots: tuple[Spot, ...]
    """Where the navigator stands, and each hop that the guide is shown."""
    arrives: bool
    legs: tuple[tuple[float, float], ...] | None = None
    """For a body, which has no edges to keep to: each turn to the right in degrees, and the metres
    after it."""


def moves_along(way: Way) -> Iterator[tuple[str, str, Spot]]:
    """For each hop, its kind and its direction, and where it ends."""
    heading = way.heading
    for at, (a, b) in enumerate(pairwise(way.spots)):
        onward, rise = bearing(a.position, b.position), b.position[2] - a.position[2]
        bend, heading = swing(onward - heading), onward
        if abs(bend) > _BACK and not at:
            yield "around", "", a
        elif abs(bend) > _BEND:
            yield "turn", "right" if bend > 0 else "left", a
        elif not at:
            yield "ahead", "", a
        yield ("stairs", "up" if rise > 0 else "down", b) if abs(rise) > RISE else ("hop", "", b)


def tell(way: Way, target: str, rng: Random) -> str:
    def say(kind: str, word: str = "") -> str:
        return rng.choice(_WORDS[kind]).format(word)

    if len(way.spots) == 1 and not way.legs:
        return f"{say('there').capitalize()}."
    clauses, known = list[str](), {*way.spots[0].things, way.spots[0].room}
    for degrees, metres in way.legs or ():
        side = "right" if degrees > 0 else "left"
        clauses += [f"{say('turn', side)} by {abs(degrees):g} degrees"] * bool(degrees)
        clauses += [f"{say('ahead')} for {metres:g} metre{'s' * (metres != 1)}"] * bool(metres)
    for (kind, word), moves in groupby(() if way.legs else moves_along(way), lambda e: e[:2]):
        spots = [spot for *_, spot in moves]
        if kind != "hop":
            clauses.append(say(kind, word))
            continue
        rooms = [spot.room for spot in spots if spot.room and spot.room not in known]
        things = _landmarks(spots, known)
        if rooms:
            clauses += [say("room", each) for each in dict.fromkeys(rooms)]
        elif things and rng.random() < 0.7:
            clauses.append(say("past", rng.choice(things)))
        elif len(spots) > 2:
            clauses.append(say("ahead"))
        known |= {*rooms, *(thing for spot in spots for thing in spot.things)}
    text = clauses[0] + "".join(say("join") + clause for clause in clauses[1:])
    ending = say("end" if way.arrives else "more", target)
    return " ".join(f"{each[0].upper()}{each[1:]}." for each in (text, ending) if each)


def _landmarks(spots: Sequence[Spot], known: Collection[str | None]) -> list[str]:
    things = dict.fromkeys(thing for spot in spots for thing in spot.things)
    plain = (thing for thing in things if thing.replace(" ", "").isalpha() and thing not in known)
    return [each for each in plain if not any(word in each for word in _DULL)]
