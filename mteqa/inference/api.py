"""`infer`: the probability of each answer to a program, as tensors through which gradients flow."""

from __future__ import annotations

import math
import warnings
from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from mteqa.dsl.program import Program
from mteqa.errors import InputError, SamplingWarning
from mteqa.executor.parsing import as_program
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.inference.belief import Belief
from mteqa.inference.chances import Chances
from mteqa.inference.solutions import BUDGET, SAMPLES, Solution, influences, solve
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Item

ProgramSpec = str | Path | Program


class Distribution(dict[Any, torch.Tensor]):
    """A dict from each answer to its probability, likeliest first. The key None is a refusal."""

    def __init__(self, probabilities: Iterable[torch.Tensor], solution: Solution, chances: Chances):
        pairs = list(zip(solution.answers, probabilities, strict=True))
        super().__init__(
            pairs[index] for index in np.argsort(-solution.probabilities, kind="stable")
        )
        self._solution, self._chances = solution, chances
        self.exact = not solution.samples
        self.samples = solution.samples
        """How many worlds were drawn, if it is not exact."""
        self.reason = solution.reason
        """Why it is not exact."""

    @property
    def error(self) -> float:
        """The greatest standard error among the probabilities, which is 0 if they are exact."""
        if self.exact:
            return 0.0
        # One more of each outcome, so that a unanimous sample does not claim to be certain.
        smoothed = (self._solution.probabilities * self.samples + 1) / (self.samples + 2)
        return math.sqrt((smoothed * (1 - smoothed)).max() / self.samples)

    def depends_on(self, answer: Hashable = ...) -> list[tuple[Item, float]]:
        """The objects on which an answer depends, most first; by default the likeliest answer.

        Each comes with the change in that answer's probability to be expected from knowing it.
        """
        answer = next(iter(self)) if answer is ... else answer
        changes = influences(self._solution, self._chances, {answer: 1.0})
        objects, order = self._chances.house.objects, np.argsort(-changes, kind="stable").tolist()
        return [
            (objects[index], float(changes[index])) for index in order if changes[index] > 1e-12
        ]


class _Job(NamedTuple):
    solution: Solution
    inputs: dict[str, int]
    """For each array of its belief, the place of that tensor among the inputs."""


class _Probabilities(torch.autograd.Function):
    """The probabilities of a whole batch, end to end, as one node of torch's graph."""

    @staticmethod
    def forward(context: Any, jobs: list[_Job], *inputs: torch.Tensor) -> torch.Tensor:
        context.jobs, context.inputs = jobs, [tensor.detach() for tensor in inputs]
        return torch.from_numpy(np.concatenate([job.solution.probabilities for job in jobs]))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, worths: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        totals, start = [np.zeros(tensor.shape) for tensor in context.inputs], 0
        for solution, inputs in context.jobs:
            own = worths[start : start + len(solution.answers)].contiguous().numpy()
            gradient, start = solution.pull_back(own), start + len(solution.answers)
            for name, place in inputs.items():
                if (part := getattr(gradient, name)) is not None:
                    totals[place] += part
        gradients = []
        for tensor, total in zip(context.inputs, totals, strict=True):
            gradient = torch.from_numpy(total).to(tensor)
            if gradient.ndim == 2:  # Each row was divided by its sum.
                sums = tensor.sum(dim=1, keepdim=True)
                gradient = (gradient - (gradient * tensor).sum(dim=1, keepdim=True) / sums) / sums
            gradients.append(gradient)
        return None, *gradients


def infer(
    program: ProgramSpec | Sequence[ProgramSpec],
    belief: Belief | Sequence[Belief],
    *,
    spawn: tuple[float, float, float] = (0, 0, 0),
    language: LanguageSpec = (),
    budget: int = BUDGET,
    samples: int = SAMPLES,
    seed: int = 0,
) -> Any:
    """The probability of each answer: the total weight of the worlds in which `reference` gives it.

    >>> import torch, mteqa
    >>> house = mteqa.load_house("examples/houses/flat.yaml")
    >>> belief = mteqa.Belief(house, exists=torch.full((len(house.objects),), 0.75))
    >>> dict(infer("Is there a bed?", belief))
    {'yes': tensor(0.7500), 'no': tensor(0.2500)}

    It gives a Distribution, or for a list of programs a list of them. It is exact within `budget`
    steps. Beyond that it warns and draws `samples` worlds, or with 0 `samples` it refuses.
    """
    for name, number in ("budget", budget), ("samples", samples):
        if not isinstance(number, int) or number < 0:
            raise InputError(f"{name} must be a whole number from 0 up, not {number!r}.")
    is_batch = isinstance(program, list | tuple) or isinstance(belief, list | tuple)
    programs, beliefs = _paired(program, belief)
    known, inputs = load_language(language), list[torch.Tensor]()
    read: dict[Belief, tuple[Chances, dict[str, int]]] = {}
    jobs = []
    for text, own in zip(programs, beliefs, strict=True):
        if own not in read:
            tensors = own.tensors()
            places = {name: len(inputs) + index for index, name in enumerate(tensors)}
            read[own] = own.chances(tensors), places
            inputs += tensors.values()
        chances, places = read[own]
        checked = as_program(text, known)
        solution = solve(
            checked, chances, Pose(*spawn), known, budget=budget, samples=samples, seed=seed
        )
        jobs.append(_Job(solution, places))
    if not jobs:
        return []
    for reason in dict.fromkeys(job.solution.reason for job in jobs if job.solution.samples):
        message = f"Probabilities were estimated from {samples:,} worlds, because {reason}."
        warnings.warn(message, SamplingWarning, stacklevel=2)
    joined = _Probabilities.apply(jobs, *inputs)  # type: ignore[no-untyped-call]
    parts = joined.split([len(job.solution.answers) for job in jobs])
    results = []
    for job, own, part in zip(jobs, beliefs, parts, strict=True):
        typed = _like(part, [inputs[place] for place in job.inputs.values()])
        results.append(Distribution(typed.unbind(), job.solution, read[own][0]))
    return results if is_batch else results[0]


def _paired(program: Any, belief: Any) -> tuple[list[ProgramSpec], list[Belief]]:
    programs = list(program) if isinstance(program, list | tuple) else None
    beliefs = list(belief) if isinstance(belief, list | tuple) else None
    if programs is None:
        programs = [program] * (1 if beliefs is None else len(beliefs))
    if beliefs is None:
        beliefs = [belief] * len(programs)
    if len(programs) != len(beliefs):
        raise InputError(
            f"There are {len(programs)} programs and {len(beliefs)} beliefs. "
            "Give one belief for them all, or one for each."
        )
    for each in beliefs:
        if not isinstance(each, Belief):
            raise InputError(f"infer needs a mteqa.Belief, and was given a {type(each).__name__}.")
    return programs, beliefs


def _like(probabilities: torch.Tensor, inputs: list[torch.Tensor]) -> torch.Tensor:
    if not inputs:
        return probabilities.to(torch.get_default_dtype())
    dtype = reduce(torch.promote_types, (tensor.dtype for tensor in inputs))
    return probabilities.to(inputs[0].device, dtype)
