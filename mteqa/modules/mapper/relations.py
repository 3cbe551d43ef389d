"""The probability that one instance is on, in, above, below or next to another.

These follow the definitions in `executor.attributes`, softened by how well each box is known.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from mteqa.executor.semantics.attributes import NEAR, TOUCHING, is_hollow
from mteqa.modules.mapper.boxes import separation
from mteqa.modules.mapper.instances import PAINTS, REAL, SPREADS
from mteqa.modules.mapper.measures import blur, chance_above
from mteqa.modules.mapper.memory import Map
from mteqa.worlds.house.catalog import holds
from mteqa.worlds.navigation.floor import Floats


def neighbours(own: Map, instance: int) -> list[int]:
    """Those that could stand in any relation to it."""
    table = own.table
    reach = np.hypot(table[:, 3], table[:, 5])
    away = np.hypot(table[:, 0] - table[instance, 0], table[:, 2] - table[instance, 2])
    near = (away < reach + reach[instance] + 2 * NEAR) & (table[:, REAL] > 0.05)
    return [each for each in np.flatnonzero(near).tolist() if each != instance]


def related(own: Map, a: int, relation: str, b: int) -> float:
    if a == b:
        return 0.0
    one, other = own.table[a], own.table[b]
    apart = own.homes[a] != own.homes[b] and min(own.homes[a], own.homes[b]) >= 0
    together = 0.15 if apart else 1.0
    if relation in ("above", "below"):
        return together * (_over(one, other) if relation == "above" else _over(other, one))
    if relation in ("on", "in"):
        hollow = _share(own, b, is_hollow) * chance_above(
            (_top(other) - _bottom(one) - 0.02) / 0.01
        )
        return together * _rests(own, a, b) * (hollow if relation == "in" else 1 - hollow)
    spread = math.hypot(blur(one), blur(other))
    upright = max(_bottom(one) - _top(other), _bottom(other) - _top(one))
    near = chance_above((NEAR - separation(one, other)) / spread)
    near *= chance_above((NEAR - upright) / _upright_spread(one, other))
    for x, y in (a, b), (b, a):
        near *= (1 - _over(own.table[x], own.table[y])) * (1 - _held(own, x, y))
    return together * near


def is_shut(own: Map, instance: int) -> bool:
    return _share(own, instance, lambda category: holds(category) == "cupboard") > 0.5


def _bottom(row: Floats) -> float:
    return float(row[1] - row[4])


def _top(row: Floats) -> float:
    return float(row[1] + row[4])


def _upright_spread(upper: Floats, lower: Floats) -> float:
    return math.hypot(upper[SPREADS + 2], lower[SPREADS + 3]) + 0.008


def _over(a: Floats, b: Floats) -> float:
    clear = chance_above((_bottom(a) - _top(b) + TOUCHING) / _upright_spread(a, b))
    return clear * chance_above(-separation(a, b) / (0.5 * math.hypot(blur(a), blur(b))))


def _share(own: Map, instance: int, fits: Callable[[str], object]) -> float:
    """The probability that its category passes a test."""
    chances, names = own.instances.chances[instance, PAINTS:], own.categories.names
    return sum(float(chances[at]) for at in np.flatnonzero(chances > 0.02) if fits(names[at]))


def _held(own: Map, a: int, b: int) -> float:
    """That the first is off the floor, and stands within the second's footprint and height."""
    one, other = own.table[a], own.table[b]
    if one[3] * one[5] > 1.2 * other[3] * other[5]:
        return 0.0
    middle, spread = one.copy(), _upright_spread(one, other)
    middle[3] = middle[5] = 0
    inside = chance_above(-separation(middle, other) / (0.5 * math.hypot(blur(one), blur(other))))
    raised = chance_above((_bottom(one) - _bottom(other) - 0.015) / (one[SPREADS + 2] + 0.005))
    touches = chance_above((_top(other) + TOUCHING + 0.02 - _bottom(one)) / spread)
    return inside * raised * touches * (0.3 + 0.7 * _share(own, b, holds))


def _rests(own: Map, a: int, b: int) -> float:
    """Of the things that could hold it, the smallest does."""
    chance, table = _held(own, a, b), own.table
    for other in neighbours(own, a) if chance > 0.05 else ():
        if other != b and table[other, 3] * table[other, 5] < 0.7 * table[b, 3] * table[b, 5]:
            chance *= 1 - table[other, REAL] * _held(own, a, other) * _share(own, other, holds)
    return chance
