"""The houses and questions that training may see."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.tasks.eqa.dataset import Dataset, Question
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_HOUSES_KEPT = 800
_QUESTIONS_A_VISIT = 8
"""Questions are drawn a few to a house, so that they share what is planned in it."""


class TrainingData:
    def __init__(self, dataset: Dataset, split: str) -> None:
        self.dataset, self.simulator = dataset, BuiltinSimulator()
        self.identity = dataset.identity
        self.house = lru_cache(_HOUSES_KEPT)(dataset.house)
        self._questions: dict[str, list[Question]] = {}
        for question in dataset.in_split(split):
            self._questions.setdefault(question.house, []).append(question)
        self.house_names = list(self._questions)

    @classmethod
    def open(cls, data: str, show: bool) -> TrainingData:
        dataset = open_dataset(data, ["train", "val"], LANGUAGE, show)
        dataset.in_split("val")
        return cls(dataset, "train")

    def questions(self, count: int, rng: Random) -> Sequence[Question]:
        drawn: list[Question] = []
        sizes = [len(question) for question in self._questions.values()]
        while len(drawn) < count:
            [own] = rng.choices(list(self._questions.values()), sizes)
            drawn += rng.sample(own, min(len(own), _QUESTIONS_A_VISIT))
        return drawn[:count]
