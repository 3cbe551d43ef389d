"""Small beliefs, and their probabilities by listing every world."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.executor.parsing import as_program
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.executor.semantics.reference import Situation
from mteqa.inference.chances import Chances, world_of
from mteqa.inference.sampling import answer_in
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item

if TYPE_CHECKING:
    from mteqa.inference.belief import Belief

_MOST_WORLDS = 200_000
_OTHER_CATEGORIES = ("armchair", "couch", "bowl", "box", "piano", "door", "table", "side table")
"""Among these are synonyms, kinds of one another, and things that hold others inside."""


def enumerate_worlds(
    program: str | Path | Program,
    belief: Belief,
    *,
    spawn: tuple[float, float, float] = (0, 0, 0),
    language: LanguageSpec = (),
) -> dict[Hashable, float]:
    """What `mteqa.infer` means: the reference's answer in each world, weighed by its chance."""
    known, chances = load_language(language), belief.chances(belief.tensors())
    if chances.has_uncertain_boxes:
        raise InputError("A belief with uncertain sizes or places has too many worlds to list.")
    checked = as_program(program, known)
    states = [_states_of(index, chances) for index in range(len(belief.house.objects))]
    if (count := math.prod(map(len, states))) > _MOST_WORLDS:
        raise InputError(
            f"This belief has {count:,} worlds, and at most {_MOST_WORLDS:,} are listed."
        )
    totals: dict[Hashable, float] = defaultdict(float)
    for world in itertools.product(*states):
        house = world_of(belief.house, [item for item, _ in world if item is not None])
        answer = answer_in(checked, Situation(house, Pose(*spawn), known))
        totals[answer] += math.prod(chance for _, chance in world)
    return dict(totals)


def _states_of(index: int, chances: Chances) -> list[tuple[Item | None, float]]:
    arrays = chances.arrays
    exists = 1.0 if arrays.exists is None else float(arrays.exists[index])
    categories = [1.0] if arrays.category is None else arrays.category[index].tolist()
    colors = [1.0] if arrays.color is None else arrays.color[index].tolist()
    states: list[tuple[Item | None, float]] = [(None, 1 - exists)] if exists < 1 else []
    for (category, of_category), (color, of_color) in itertools.product(
        enumerate(categories), enumerate(colors)
    ):
        if (chance := exists * of_category * of_color) > 0:
            states.append((chances.item(index, category, color), chance))
    return states


def draw_chances(random: Random, house: House, program: Program, doubts: int = 6) -> dict[str, Any]:
    """The keywords of a Belief, as lists. A few of its variables are uncertain, mostly those
    of the objects that the program names."""
    objects = house.objects
    named = [item for item in objects if item.category in program.names]
    categories = [*program.names, *(item.category for item in objects), *_OTHER_CATEGORIES]
    categories = [name for name in categories if "|" not in name]
    exists = [1.0] * len(objects)
    rows = {
        "category": [{item.category: 1.0} for item in objects],
        "color": [{item.color: 1.0} for item in objects],
    }
    kinds = [
        random.choice(("exists", "category", "color")) for _ in range(doubts if objects else 0)
    ]
    for kind in kinds:
        index, share = random.choice([*named, *named, *objects]).id, random.uniform(0.1, 0.9)
        if kind == "exists":
            exists[index] = share
            continue
        row = rows[kind][index]
        names = ("red", "blue", "white") if kind == "color" else categories
        other = random.choice([*program.names, *names] if kind == "category" and named else names)
        rows[kind][index] = row = {name: chance * share for name, chance in row.items()}
        row[other] = row.get(other, 0.0) + 1 - share
    given: dict[str, Any] = {"exists": exists} if "exists" in kinds else {}
    for kind in sorted(rows.keys() & kinds):
        columns = dict.fromkeys(name for row in rows[kind] for name in row)
        given[kind] = {name: [row.get(name, 0.0) for row in rows[kind]] for name in columns}
    return given
