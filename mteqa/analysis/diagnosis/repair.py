"""The fewest instructions whose swap for oracles makes an episode's answer right."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

from attrs import asdict, frozen

from mteqa.analysis.diagnosis.swaps import Swaps
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace

MOST_TRIES = 512

Judge = Callable[[Trace], bool]


@frozen
class Repair:
    instructions: tuple[int, ...] | None
    """None if the answer is wrong even with oracles everywhere."""
    smallest: bool = True
    """False if there were too many sets to try; then no one instruction can be left out."""
    sound: tuple[int, ...] | None = None
    """If that swap is right only by luck, a set after which nothing fails."""
    parse: bool = False
    """Whether it is the program that is wrong, so that no instruction is to blame."""

    def to_json(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    def __str__(self) -> str:
        if self.parse:
            return "It needs the right program: --use parse=oracle gives that."
        if self.instructions is None:
            return "No swap repairs it: with oracles everywhere the answer is still not right."
        text = "It needs no swap to be right"
        if self.instructions:
            text = f"The oracle at {_listed(self.instructions)} repairs it"
            text += "" if self.smallest else " (a smaller set may exist)"
        if self.sound is None:
            return f"{text}."
        return f"{text}, but by luck. With the oracle at {_listed(self.sound)}, nothing fails."


def _listed(indices: Sequence[int]) -> str:
    *others, last = map(str, indices)
    return f"instructions {', '.join(others)} and {last}" if others else f"instruction {last}"


def find_repair(swaps: Swaps, trace: Trace, right: Judge, flawless: Judge) -> Coroutine[Repair]:
    """Of the smallest sets, one that leaves nothing to luck is preferred, and then the earliest."""
    keys = swaps.keys(trace)
    every = tuple(dict.fromkeys(index for index in keys.values() if index is not None))

    def holds(judge: Judge, indices: Sequence[int]) -> Coroutine[bool]:
        return judge((yield from swaps.trace(key for key in keys if keys[key] in indices)))

    def pruned(judge: Judge) -> Coroutine[tuple[int, ...]]:
        kept, before = every, None
        while kept != before:
            before = kept
            for index in reversed(before):
                fewer = tuple(each for each in kept if each != index)
                kept = fewer if (yield from holds(judge, fewer)) else kept
        return kept

    if not ((yield from holds(right, ())) or (yield from holds(right, every))):
        return Repair(None)
    found, tries = list[tuple[int, ...]](), 0
    for size in range(len(every) + 1):
        tries += math.comb(len(every), size)
        if found or tries > MOST_TRIES:
            break
        for indices in combinations(every, size):
            if (yield from holds(right, indices)):
                if (yield from holds(flawless, indices)):
                    return Repair(indices)
                found.append(indices)
    chosen = found[0] if found else (yield from pruned(right))
    if (yield from holds(flawless, chosen)) or not (yield from holds(flawless, every)):
        return Repair(chosen, bool(found))
    return Repair(chosen, bool(found), (yield from pruned(flawless)))
