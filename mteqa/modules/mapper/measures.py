"""Attributes of an instance, each with how far it may be off."""

from __future__ import annotations

import math
from typing import NamedTuple

from mteqa.modules.mapper.instances import CROSSWISE, LOG_SIZES, SPREADS
from mteqa.worlds.navigation.floor import Floats

_DRIFT = 0.01
"""Metres by which sides that were seen at different times may disagree."""


class Amount(NamedTuple):
    value: float
    spread: float = 0.0
    """A standard deviation: of its logarithm if it is `relative`, and otherwise in its own unit."""
    relative: bool = True


def chance_above(z: float) -> float:
    """A logistic, whose tails are heavier than a normal's."""
    return 1 / (1 + math.exp(-min(max(1.7 * z, -30), 30)))


def exceeds(a: Amount, b: Amount) -> float:
    """The probability that the first is the greater."""
    if a.relative and b.relative and min(a.value, b.value) > 0:
        lead, spread = math.log(a.value / b.value), math.hypot(a.spread, b.spread)
    else:
        lead = a.value - b.value
        spread = math.hypot(
            *(each.spread * (each.value if each.relative else 1) for each in (a, b))
        )
    return chance_above(lead / spread) if spread else float(lead > 1e-7)


def side(row: Floats, axis: int) -> Amount:
    """From the sizes that single views gave, and from the two sides, which may be of two views."""
    length, ends = 2 * row[3 + axis], row[SPREADS + 2 * axis : SPREADS + 2 * axis + 2]
    own, between = row[SPREADS + 6 + axis], (math.hypot(*ends) + _DRIFT) / length
    share = own**2 / (own**2 + between**2)
    mean = row[LOG_SIZES + axis] + share * (math.log(length) - row[LOG_SIZES + axis])
    return Amount(math.exp(mean), 1.4 * float(min(own, between)))


def amount(row: Floats, attribute: str) -> Amount:
    if attribute == "size":
        sides = [side(row, axis) for axis in range(3)]
        spread = 1.3 * math.hypot(*(each.spread for each in sides))
        return Amount(math.prod(each.value for each in sides), spread)
    if attribute == "longest_side":
        return max(side(row, axis) for axis in range(3))
    across = 0 if row[CROSSWISE] > 0 else 2
    return side(row, {"height": 1, "front_to_back": 2 - across}.get(attribute, across))


def blur(row: Floats) -> float:
    """Metres by which the edge of its footprint may be off."""
    return float(row[SPREADS] + row[SPREADS + 1] + row[SPREADS + 4] + row[SPREADS + 5]) / 3 + _DRIFT
