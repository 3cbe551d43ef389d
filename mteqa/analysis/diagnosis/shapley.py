"""Shapley values as weighted sums of what a player adds to a coalition."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import Generic, NamedTuple, TypeVar

EXACT_UP_TO = 7
DRAWS = 16
"""With more players, so many orders are drawn, and each is also taken backwards."""

Player = TypeVar("Player", bound=Hashable)


class Joining(NamedTuple, Generic[Player]):
    player: Player
    coalition: frozenset[Player]
    weight: float
    draw: int | None
    """Which of the DRAWS it belongs to; None if the sum is exact."""


def joinings(players: Sequence[Player], rng: Random) -> Iterator[Joining[Player]]:
    """A player's value is the sum of weight * (worth with it - worth without it).

    Sampled or not, the values add up to the worth of all less the worth of none.
    """
    count = len(players)
    if count <= EXACT_UP_TO:
        for player in players:
            others = [each for each in players if each != player]
            for size in range(count):
                weight = 1 / (count * math.comb(count - 1, size))
                for coalition in combinations(others, size):
                    yield Joining(player, frozenset(coalition), weight, None)
        return
    for draw in range(DRAWS):
        drawn = sorted(players, key=lambda _: rng.random())
        for order in drawn, drawn[::-1]:
            for at, player in enumerate(order):
                yield Joining(player, frozenset(order[:at]), 1 / (2 * DRAWS), draw)
