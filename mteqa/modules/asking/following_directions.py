"""Directions in words, for a navigator that reads none: they weigh on its own distribution."""

from __future__ import annotations

import re
from functools import lru_cache

from attrs import evolve

from mteqa.executor.asking import HEED
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call, Move
from mteqa.executor.dialog import QUESTION
from mteqa.worlds.body import FORWARD, LEFT, RIGHT, Body

_TRUST = 0.98
"""The share of the odds that goes to what it was told."""
_CUE = re.compile(
    r"\b(left|right(?! (?:t?here|in front))|around|back|behind|straight|forward|ahead)\b"
    r"(?:[a-z ]{0,12}?(\d+(?:\.\d+)?))?"
)


@lru_cache(4096)
def actions_in(answer: str, body: Body = Body()) -> tuple[str, ...]:  # noqa: B008
    """Where no amount is given, a turn is a right angle and a stretch is 2 m.

    >>> actions_in("Turn left by 60 degrees, then go straight for 0.5 metres")
    ('left', 'left', 'forward')
    """
    actions = list[str]()
    for word, amount in _CUE.findall(answer.lower()):
        if word in ("straight", "forward", "ahead"):
            actions += [FORWARD] * round(min(float(amount or 2), 100) / body.step)
        else:
            degrees = min(float(amount or (90 if word in (LEFT, RIGHT) else 180)), 360)
            actions += [RIGHT if word == RIGHT else LEFT] * round(degrees / body.turn)
    return tuple(actions)


@module(slots=[HEED])
def directions(call: Call) -> Move:
    """Until the directions run out, or the body has strayed from them."""
    move: Move = call.args[0]
    told, taken = actions_in(call.args[1]), call.args[2]
    if move.odds is None or len(taken) >= len(told) or told[: len(taken)] != taken:
        return move
    wished = told[len(taken)]
    mixed = {k: _TRUST * (k == wished) + (1 - _TRUST) * v for k, v in move.odds.actions.items()}
    return evolve(move, action=wished, odds=evolve(move.odds, actions=mixed))


@module(slots=[QUESTION])
def which_way(call: Call) -> str:
    return f"Which way to the {call.args[0].value.target} from here?"
