"""What type each room is: from the objects in it, and from what the perceiver took it for."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mteqa.modules.mapper.instances import PAINTS
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.priors import Priors
from mteqa.modules.mapper.sightings import SAMPLES, Lens
from mteqa.worlds.compiled import compiled
from mteqa.worlds.navigation.floor import Floats

_FROM_OBJECTS, _FROM_FRAMES = 0.5, 0.8
"""Neither the objects in a room nor its frames are independent of each other."""
_NOTICED = 0.7
"""The share of a room's categories that are recognised, once all of it has been seen."""
_DOUBLE, _AREA_SPREAD = 0.004, 0.8
"""The prior of each pair of types, beside 0.1 for one alone; and of a log area about its usual."""


class Hypotheses(NamedTuple):
    """What a room on the map may be: each type alone, and then each two that the map cannot tell
    apart, because nothing shows where one ends and the other begins."""

    types: Ints
    """(hypotheses, 2), the same twice for one alone."""
    log_priors: Floats
    log_areas: Floats
    present: Floats
    """(categories, hypotheses): the log odds that a category is recognised in it."""
    absent: Floats
    """(hypotheses,) the log probability that none is."""


@lru_cache(64)
def hypotheses_of(priors: Priors, names: int) -> Hypotheses:
    """A type that the priors lack is taken to be an average room."""
    known = len(priors.rooms)
    types = np.array([*((a, a) for a in range(names)), *combinations(range(known), 2)], np.int32)
    (first, second), alone = types.clip(max=known).T, types[:, 0] == types[:, 1]
    shares, areas, presence = (
        np.concatenate([each, [priors.commonness @ each]])
        for each in (priors.commonness, np.exp(priors.log_areas), priors.presence.clip(max=1))
    )
    chances = _NOTICED * (1 - (1 - presence[first]) * (1 - presence[second] * ~alone[:, None]))
    return Hypotheses(
        types,
        np.where(alone, 0.5 * np.log(0.1 * shares[first]), math.log(_DOUBLE)),
        np.log(areas[first] + areas[second] * ~alone),
        np.log(chances / (1 - chances)).T.copy(),
        np.log(1 - chances).sum(axis=1),
    )


@compiled
def glances_of(types: Singles, shown: Floats, points: Floats, lens: Lens) -> Floats:
    """A row for each sampled point of each room in a frame: where it is, where it was seen from,
    its weight, and the probability of each type."""
    rows, count = np.empty((SAMPLES * len(types), 5 + types.shape[1])), 0
    for room in range(len(types)):
        for point in range(SAMPLES if shown[room, 0] > 100 else 0):
            x, z, row = points[room, point, 0], points[room, point, 2], rows[count]
            nearer = min(1.0, 0.15 / (math.hypot(x - lens.x, z - lens.z) + 1e-9))
            row[0], row[1] = x + nearer * (lens.x - x), z + nearer * (lens.z - z)
            row[2], row[3] = lens.x, lens.z
            row[4] = math.sqrt(shown[room, 0]) / 100 * types[room].max() ** 3 / SAMPLES
            for at in range(types.shape[1]):
                row[5 + at] = types[room, at]
            count += 1
    return rows[:count]


@compiled
def room_types(
    measures: Floats,
    homes: Ints,
    real: Floats,
    chances: Singles,
    glanced: Ints,
    glances: Floats,
    kinds: Hypotheses,
) -> tuple[Floats, Floats]:
    """For each room, and last for none: the share of it that is of each type, and the probability
    that some of it is."""
    count, names, categories = len(measures) + 1, glances.shape[1] - 5, len(kinds.present)
    present, looks = np.zeros((count, categories)), np.full((count, names + 1), 0.2 / names)
    looks[:, names] = 0.2
    for instance, room in enumerate(homes):
        for at in range(categories if room >= 0 and real[instance] > 0.2 else 0):
            present[room, at] = max(
                present[room, at], real[instance] * chances[instance, PAINTS + at]
            )
    for glance, room in enumerate(glanced):
        for at in range(names + 1 if room >= 0 else 0):
            looks[room, at] += glances[glance, 4] * (glances[glance, 5 + at] if at < names else 1)
    shares = np.zeros((count, names))
    holds = np.zeros((count, names))
    scores = np.empty(len(kinds.types))
    for room in range(count):
        area, known = (measures[room, 0], measures[room, 1]) if room < count - 1 else (1.0, 0.0)
        most, total = -np.inf, 0.0
        for at in range(len(scores)):
            a, b = looks[room, kinds.types[at, 0]], looks[room, kinds.types[at, 1]]
            look = a if at < names else 0.25 * (a + b) + math.sqrt(a * b)
            excess = (math.log(area) - kinds.log_areas[at]) / _AREA_SPREAD
            scores[at] = kinds.log_priors[at] + _FROM_FRAMES * math.log(
                look / looks[room, names] + 1e-3
            )
            scores[at] += _FROM_OBJECTS * known * kinds.absent[at] - excess**2 / 2 * (
                1 if excess > 0 else known
            )
        for category in range(categories):
            sure = present[room, category]
            for at in range(len(scores) if sure > 0.15 else 0):
                scores[at] += _FROM_OBJECTS * sure * sure * kinds.present[category, at]
        for at in range(len(scores)):
            most = max(most, scores[at])
        for at in range(len(scores)):
            scores[at] = math.exp(scores[at] - most)
            total += scores[at]
        for at in range(len(scores)):
            for end in range(2):
                shares[room, kinds.types[at, end]] += scores[at] / total / 2
                holds[room, kinds.types[at, end]] += scores[at] / total / (1 + (at < names))
    return shares, holds
