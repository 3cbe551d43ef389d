"""The losses by which naming is learned in one house, and how the result is scored."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Program
from mteqa.errors import SamplingWarning
from mteqa.executor.semantics.attributes import same_answer
from mteqa.inference.api import Distribution, infer
from mteqa.inference.belief import Belief
from mteqa.tasks.eqa.training.answers.students import Names
from mteqa.tasks.eqa.training.answers.surveys import Survey
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.colors import COLORS

Method = Literal["exact", "reinforce", "labels"]
_MAP_IS_WRONG = 0.003
"""Added to each answer's probability, so that one which the map cannot give costs only so much."""
_BUDGET, _SAMPLES = 2_000_000, 8
_NO_LABEL = -100


class Lesson(NamedTuple):
    """All that is known of one house, other than its annotations."""

    survey: Survey
    programs: list[Program]
    answers: list[Hashable]


class Labels(NamedTuple):
    """Ground truth, for each object of a survey."""

    category: Tensor
    color: Tensor

    @classmethod
    def of(cls, items: Sequence[Item | None], categories: Sequence[str]) -> Labels:
        columns = {canonical(name): column for column, name in enumerate(categories)}
        kinds = [
            columns.get(canonical(item.category), _NO_LABEL) if item else _NO_LABEL
            for item in items
        ]
        colors = [
            list(COLORS).index(item.color) if item and item.has_color else _NO_LABEL
            for item in items
        ]
        return cls(torch.tensor(kinds), torch.tensor(colors))


def answer_loss(
    names: Names, lesson: Lesson, categories: Sequence[str], method: Method, seed: int
) -> Tensor:
    """`exact` raises the logarithm of each true answer's probability. `reinforce` raises its share
    of a few sampled worlds, by the score function with their mean as the baseline."""
    is_exact = method == "exact"
    distributions = _inferred(names, lesson, categories, _BUDGET if is_exact else 0, seed)
    nothing = names.category.new_zeros(())
    chances = torch.stack(
        [
            sum((chance for given, chance in own.items() if same_answer(given, answer)), nothing)
            for own, answer in zip(distributions, lesson.answers, strict=True)
        ]
    )
    return -(chances + _MAP_IS_WRONG).log().mean() if is_exact else 1 - chances.mean()


def label_loss(names: Names, labels: Labels) -> Tensor:
    losses = (
        cross_entropy(logits, truth.to(logits.device), reduction="sum")
        for logits, truth in zip(names[:2], labels, strict=False)
    )
    return torch.stack(list(losses)).sum() / len(labels.category)


def _inferred(
    names: Names, lesson: Lesson, categories: Sequence[str], budget: int, seed: int
) -> list[Distribution]:
    belief = Belief(
        lesson.survey.house,
        exists=lesson.survey.exists.to(names.category.device),
        category=dict(zip(categories, names.category.softmax(dim=1).unbind(dim=1), strict=True)),
        color=dict(zip(COLORS, names.color.softmax(dim=1).unbind(dim=1), strict=True)),
    )
    with warnings.catch_warnings(action="ignore", category=SamplingWarning):
        return list(infer(lesson.programs, belief, budget=budget, samples=_SAMPLES, seed=seed))


class Scores:
    """Over some houses: the share of questions answered rightly, and of objects named rightly."""

    def __init__(self, categories: Sequence[str], new_words: int) -> None:
        self._categories, self._first_new = categories, len(categories) - new_words
        self._marks = defaultdict[str, list[bool]](list)

    def add(self, names: Names, lesson: Lesson, labels: Labels) -> None:
        marks = self._marks
        distributions = _inferred(names, lesson, self._categories, _BUDGET, 0)
        for distribution, answer in zip(distributions, lesson.answers, strict=True):
            likeliest = next((given for given in distribution if given is not None), None)
            marks["answers"].append(same_answer(likeliest, answer))
        categories, colors = (
            logits.argmax(dim=1).cpu() for logits in names[:2] if logits is not None
        )
        is_right = categories == labels.category
        marks["category"] += is_right[labels.category >= 0].tolist()
        marks["color"] += (colors == labels.color)[labels.color >= 0].tolist()
        marks["new_word_recall"] += is_right[labels.category >= self._first_new].tolist()
        marks["new_word_precision"] += is_right[
            (categories >= self._first_new) & (labels.category >= 0)
        ].tolist()

    def means(self) -> dict[str, float]:
        """`answers` comes first, so the weights that are kept are chosen without any label."""
        return {name: sum(marks) / len(marks) for name, marks in self._marks.items() if marks}
