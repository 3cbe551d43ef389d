"""The probability of each answer to a program: exact where that is affordable, else sampled."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol

import numpy as np
from attrs import evolve

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.executor.semantics.attributes import RELATIONS
from mteqa.executor.semantics.reference import Situation
from mteqa.inference import kernels
from mteqa.inference.chances import Arrays, Chances, Floats
from mteqa.inference.compiler import compile_program
from mteqa.inference.diagrams import Intractable
from mteqa.inference.meanings import users_names, words_of
from mteqa.inference.sampling import Sampled
from mteqa.inference.variables import Variables
from mteqa.inference.worlds import BOX_ATTRIBUTES, Worlds
from mteqa.worlds.body import Pose

BUDGET, SAMPLES = 20_000_000, 2000
"""The default steps of exact inference, about a second's work, and the worlds drawn past that."""

_READ_BOXES = BOX_ATTRIBUTES.union(
    RELATIONS,
    ("near", "between", "support", "me", "viewpoint", "place_of", "distance", "separation"),
    ("biggest", "smallest", "nearest", "farthest", "answer"),
)
"""A program with none of these words gives the same answer wherever the boxes are."""


class Solution(Protocol):
    answers: Sequence[Hashable]
    probabilities: Floats
    samples: int
    """How many worlds were drawn. It is 0 if the probabilities are exact."""
    reason: str | None
    """Why they were drawn."""

    def pull_back(self, worths: Floats) -> Arrays:
        """The gradient of `worths @ probabilities` with respect to the belief."""


class Exact:
    samples = 0
    reason: str | None = None

    def __init__(self, program: Program, chances: Chances, situation: Situation, budget: int):
        self._variables = Variables(chances, program, situation.language)
        worlds = Worlds(self._variables, situation, budget)
        self._nodes, answers = worlds.diagrams.extract(compile_program(program, worlds))
        self._masses, totals = np.zeros(len(self._nodes.variables)), np.zeros(len(answers))
        if len(self._masses):
            kernels.flow_down(*self._nodes, self._variables.weights, self._masses, totals)
        else:
            totals[0] = 1
        # A diagram tells 1 from 1.0, and a dict does not.
        places: dict[Hashable, int] = {}
        self._places = np.array([places.setdefault(answer, len(places)) for answer in answers])
        self.answers: Sequence[Hashable] = list(places)
        self.probabilities: Floats = np.bincount(self._places, totals).astype(np.float64)

    def pull_back(self, worths: Floats) -> Arrays:
        weights = self._variables.weights
        gradient = np.zeros_like(weights)
        kernels.flow_up(*self._nodes, weights, self._masses, worths[self._places], gradient)
        return self._variables.pull_back(gradient)


def solve(
    program: Program,
    chances: Chances,
    spawn: Pose,
    language: Language,
    *,
    budget: int = BUDGET,
    samples: int = SAMPLES,
    seed: object = 0,
) -> Solution:
    """With 0 `samples`, what cannot be exact is refused."""
    situation = Situation(chances.house, spawn, language)
    reads_boxes = words_of(program) & _READ_BOXES or users_names(program, language)
    if chances.has_uncertain_boxes and reads_boxes:
        reason = "sizes or places are uncertain"
    else:
        # Worlds of no weight matter only to the gradient, so they are the first to be given up.
        attempts = [chances, evolve(chances, differentiated=frozenset())]
        for attempt in attempts[: 2 if chances.differentiates_zeros else 1]:
            try:
                return Exact(program, attempt, situation, budget)
            except Intractable as error:
                reason = str(error)
    if not samples:
        raise InputError(
            f"The probabilities cannot be exact, because {reason}. Allow some samples."
        )
    return Sampled(program, chances, situation, samples, seed, reason)


def influences(solution: Solution, chances: Chances, worths: Mapping[Hashable, float]) -> Floats:
    """For each object, by how much the answers' expected worth is likely to change if that object
    became known. It is summed over its existence, category, colour, size and place.

    With a worth of 1 for one answer, that is the change in the answer's probability.
    """
    by_answer = np.array([worths.get(answer, 0.0) for answer in solution.answers])
    gradient = solution.pull_back(by_answer)
    arrays, total = chances.arrays, np.zeros(len(chances.house.objects))
    if arrays.exists is not None and gradient.exists is not None:
        total += 2 * arrays.exists * (1 - arrays.exists) * np.abs(gradient.exists)
    for own, slopes in (arrays.category, gradient.category), (arrays.color, gradient.color):
        if own is not None and slopes is not None:
            changes = slopes - (own * slopes).sum(axis=1, keepdims=True)
            total += (own * np.abs(changes)).sum(axis=1)
    if isinstance(solution, Sampled):
        total += solution.influence_of_boxes(by_answer)
    return total
