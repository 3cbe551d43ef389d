"""The method `shapley`: each slot's Shapley share of the gap, over every episode.

In each episode the players are the slots that its program uses, with the parser and the perceiver.
A coalition is worth the episode's score with those slots swapped for oracles.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from random import Random
from statistics import variance
from typing import Any, Generic, NamedTuple, TypeVar

from attrs import frozen

from mteqa.analysis.diagnosis.swaps import Swaps, keys_of, slot_of
from mteqa.dsl.language import PARSE, PERCEIVE, Language
from mteqa.evaluation.intervals import Result
from mteqa.executor.context import perceiver_of
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace

EXACT_UP_TO = 7
DRAWS = 16
"""With more players, so many orders are drawn, and each is also taken backwards."""

Player = TypeVar("Player", bound=Hashable)
Worth = Callable[[Iterable[str]], Coroutine[float]]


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


@frozen
class Shapley:
    by_instruction: bool
    name = "shapley"
    most_at_once = 16
    """Episodes with a map, since every version of each one's is held."""

    def examine(self, swaps: Swaps) -> Coroutine[tuple[Trace, dict[str, Any]]]:
        trace = yield from swaps.trace()
        parse = [] if swaps.parsed is None else [PARSE]
        traces = [(yield from swaps.trace(parse)), trace]
        # A slot that holds the oracle already adds nothing to any coalition, so it need not play.
        playing = [*parse, *dict.fromkeys(key for trace in traces for key in swaps.keys(trace))]
        every = [*parse, *(key for trace in traces for key in _all_keys(trace, swaps.language))]
        players: dict[str, list[str]] = defaultdict(list)
        for key in playing:
            players[slot_of(key)].append(key)

        def worth(keys: Iterable[str]) -> Coroutine[float]:
            """A slot whose keys are all swapped is so in any instruction that a task adds later."""
            swapped = set(keys)
            whole = [slot for slot, own in players.items() if swapped.issuperset(own)]
            return swaps.score([*swapped, *whole])

        shares, errors, split = yield from self._shares(players, worth, Random(swaps.episode.key))
        slots = {}
        for slot in dict.fromkeys(map(slot_of, every)):
            slots[slot] = {
                "share": shares.get(slot, 0.0),
                "repaired": (yield from worth(players.get(slot, []))),
                "alone": (yield from worth(key for key in playing if slot_of(key) != slot)),
            }
        found: dict[str, Any] = {"oracle": (yield from worth(playing)), "slots": slots}
        found["swapped"] = [slot for slot, keys in players.items() if keys]
        if errors:
            found["variances"] = errors
        if self.by_instruction:
            found["instructions"] = dict.fromkeys(every, 0.0) | split
        return trace, found

    def revise(self, results: Sequence[Result]) -> Sequence[Result]:
        """An episode's shares do not depend on any other episode."""
        return results

    def _shares(
        self, players: dict[str, list[str]], worth: Worth, rng: Random
    ) -> Coroutine[tuple[dict[str, float], dict[str, float], dict[str, float]]]:
        """With the variance of those that are sampled, and each slot's share split among its
        instructions by the same rule (Owen's value)."""
        parts: dict[str, dict[int | None, float]] = {slot: defaultdict(float) for slot in players}
        split: dict[str, float] = defaultdict(float)
        for slot, coalition, weight, draw in list(joinings(list(players), rng)):
            before = [place for each in coalition for place in players[each]]
            gain = (yield from worth([*before, *players[slot]])) - (yield from worth(before))
            parts[slot][draw] += weight * gain
            for place, inner, part, _ in joinings(players[slot] * self.by_instruction, rng):
                without = yield from worth([*before, *inner])
                gain = (yield from worth([*before, *inner, place])) - without
                split[place] += weight * part * gain
        shares = {slot: math.fsum(each.values()) for slot, each in parts.items()}
        sampled = {slot: each for slot, each in parts.items() if None not in each}
        return shares, {s: DRAWS * variance(each.values()) for s, each in sampled.items()}, split


def _all_keys(trace: Trace, language: Language) -> list[str]:
    keys = [key for *_, key in keys_of(trace.episode.program, language)] if trace.records else []
    return [PERCEIVE, *keys] if perceiver_of(trace.wiring) else keys
