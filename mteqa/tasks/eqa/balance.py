"""Drawing questions in twins, one yes and one no, so that no answer can be guessed.

Twins that share their wording leave each question string with an entropy of exactly 1, which
goes further than the paper's filter at 0.9. Twins are kept or dropped together.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

from mteqa.tasks.eqa.inventory import Inventory
from mteqa.tasks.eqa.templates import Key, Template
from mteqa.worlds.generator.sampling import pick, shuffled

TOO_CLOSE = "too close to call"
OVER_CAP = "over the cap of its type"
FEW_HOUSES = 10
"""A split with fewer may be balanced by type, where balancing by string leaves too little."""


class Proposal(NamedTuple):
    house: int
    text: str
    answer: Any
    program: str | None = None
    """Without it, the text is parsed."""
    room: int | None = None
    """Where the body must start."""


Twins = tuple[Proposal, Proposal]
Group = tuple[Proposal, ...]
"""One question for each answer. They are kept or dropped together."""
Houses = Mapping[int, Inventory]


class Draw(NamedTuple):
    """The groups of one type in one split."""

    split: str
    type: str
    groups: Sequence[Group]
    cap: int
    by_string: bool


def with_spare(groups: int) -> int:
    """How many are tried out, for so many that are needed."""
    return math.ceil(groups * 1.04) + 2


def twins_by_string(
    template: Template, houses: Houses, wanted: int, rng: Random
) -> tuple[list[Twins], Counter[str]]:
    """At most `wanted`, in random order, and why each other candidate was left.

    Candidates are counted in one pass and picked in a second, so that they are never all held.
    """
    rejected, counts = Counter[str](), dict[Key, list[int]]()
    for inventory in houses.values():
        for key, truth in template.candidates(inventory):
            if truth is None:
                rejected[TOO_CLOSE] += 1
            else:
                counts.setdefault(key, [0, 0])[truth] += 1
    for no, yes in counts.values():
        if no + yes == 1:
            rejected["asked in only one house of its split"] += 1
        else:
            cause = "thins out the commoner answer" if no and yes else "always has one answer"
            rejected[cause] += abs(no - yes)
    keys = [key for key, pair in counts.items() if min(pair)]
    ends = list(accumulate(min(counts[key]) for key in keys))
    supply = ends[-1] if ends else 0
    drawn = [keys[bisect_right(ends, each)] for each in _sample(rng, supply, wanted)]
    rejected[OVER_CAP] += 2 * (supply - len(drawn))

    found: dict[Key, tuple[list[int], list[int]]] = {key: ([], []) for key in drawn}
    for house, inventory in houses.items():
        for key, truth in template.candidates(inventory):
            if truth is not None and key in found:
                found[key][truth].append(house)
    twins = []
    for key in drawn:
        text, opposite = pick(rng, template.wordings(*key))
        no, yes = (each.pop(int(rng.random() * len(each))) for each in found[key])
        twins.append((Proposal(no, text, opposite), Proposal(yes, text, not opposite)))
    return twins, rejected


def twins_by_type(
    template: Template, houses: Houses, wanted: int, rng: Random
) -> tuple[list[Twins], Counter[str]]:
    """For few houses. Half the answers are yes, but the names may give each answer away."""
    rejected, candidates = Counter[str](), []
    for house, inventory in houses.items():
        for key, truth in template.candidates(inventory):
            if truth is None:
                rejected[TOO_CLOSE] += 1
            else:
                candidates.append((house, key, truth))
    sides: tuple[list[Proposal], list[Proposal]] = ([], [])
    for house, key, truth in shuffled(rng, candidates):
        lacking = len(sides[True]) < len(sides[False])
        options = [Proposal(house, text, truth != flip) for text, flip in template.wordings(*key)]
        chosen = pick(rng, [option for option in options if option.answer == lacking] or options)
        sides[chosen.answer].append(chosen)
    twins = list(zip(*sides, strict=False))
    rejected["thins out the commoner answer"] += len(candidates) - 2 * len(twins)
    rejected[OVER_CAP] += 2 * len(twins[wanted:])
    return twins[:wanted], rejected


def _sample(rng: Random, count: int, wanted: int) -> list[int]:
    """Distinct numbers under `count`: the first few of a shuffle that is never written out."""
    moved: dict[int, int] = {}
    drawn = []
    for at in range(min(wanted, count)):
        other = at + int(rng.random() * (count - at))
        drawn.append(moved.get(other, other))
        moved[other] = moved.get(at, at)
    return drawn
