"""From a module's own confidence to the mapper's, and from there to saying "unknown"."""

from __future__ import annotations

import math
from collections.abc import Mapping

from attrs import evolve

from mteqa.dsl.types import COUNT, THINGS
from mteqa.executor.calls import Call
from mteqa.executor.values import Collection, Reading, Unknown, as_answer
from mteqa.modules.mapper.instances import PAINTS, REAL, SUPPORT
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.recorded.memory import RecordedMap

Calibration = Mapping[str, tuple[float, float]]
"""For each `kind_of` reading, the slope and the intercept that correct its confidence's logit."""

_STRANGE, _DRIFTING = 0.4, 0.02
"""The shares of a confidence that are lost if no object can be named, and if odometry drifts."""
_DESPITE_SETS = {True: 0.62, False: 0.25}
"""The chance of being right although a set is not, by whether the reply is to a yes or no test."""
_A_COIN, _A_GUESS = 0.52, 0.12
"""The confidences under which a yes or a no, and a colour or a category, are not worth giving."""


def kind_of(op: str, signature: object) -> str:
    return f"{op}{signature}"


def logit(chance: float) -> float:
    return math.log((chance + 1e-3) / (1 - chance + 1e-3))


def reliability(own: Map) -> float:
    """How far the map can be trusted here. In frames that are noisy, or unlike any in training, the
    perceiver is unsure of most things, and then it is also wrong about more of the rest."""
    chances = own.instances.chances[: own.instances.count, PAINTS:]
    weights = own.table[:, SUPPORT] * own.table[:, REAL]
    unnamed = 1 - chances.max(axis=1, initial=0) @ weights / weights.sum() if weights.any() else 1
    drifts = own.tracker is not None and own.tracker.drifts
    return float(1 - _STRANGE * max(0, unnamed) - _DRIFTING * drifts)


def _is_from_sets(call: Call) -> bool:
    """Then its confidence is the chance that the sets are exactly right, which it seldom needs."""
    first = call.args[0]
    return call.signature.params[0] == COUNT or (isinstance(first, Collection) and len(first) > 0)


def judged(reading: Reading, call: Call, calibration: Calibration) -> Reading | Unknown:
    own, sure = call.memory, reading.confidence
    is_verdict = isinstance(reading.value, bool)
    if own.is_wary:
        if _is_from_sets(call):
            least = _DESPITE_SETS[is_verdict or call.op == "filter"]
            sure = least + (1 - least) * math.sqrt(sure)
        blind = min(sure, 0.5) if is_verdict else 0.0
        if call.signature.result not in THINGS:  # Those are not yet the answer.
            sure = blind + (sure - blind) * reliability(own)
    # The lines were fitted in simulated houses.
    line = not isinstance(own, RecordedMap) and calibration.get(kind_of(call.op, call.signature))
    if line:
        sure = 1 / (1 + math.exp(-line[0] * logit(sure) - line[1]))
    reading = evolve(reading, confidence=sure)
    return worth_giving(reading) if own.is_wary and (is_verdict or call.op == "query") else reading


def worth_giving(reading: Reading) -> Reading | Unknown:
    """Unknown in place of a yes or a no, a colour or a category that would be a mere guess."""
    is_verdict, sure = isinstance(reading.value, bool), reading.confidence
    if sure < (_A_COIN if is_verdict else _A_GUESS if isinstance(reading.value, str) else 0):
        return Unknown(f'"{as_answer(reading)}" would be a guess, only {sure:.0%} likely')
    return reading
