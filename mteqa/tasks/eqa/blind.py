"""The blind baselines of the paper's Table 3. They read the question and never enter the house."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
from attrs import frozen

from mteqa.errors import InputError
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.task import Sample
from mteqa.executor.semantics.attributes import same_answer
from mteqa.tasks.eqa.dataset import Question
from mteqa.tasks.eqa.metrics import difficulty, forced
from mteqa.worlds.generator.sampling import pick, shuffled

Words = tuple[str, ...]
Guesser = Callable[[list[Words], list[int], list[Words], int], Sequence[int]]
"""(training questions, their answers as numbers from 0, questions to answer, seed) -> answers"""

_UNKNOWN_WITHOUT_A_WALK = ("confidence", "failure", "reason", "parse", "steps", "spawn", "key")
_FOLDS = 5
_AT_ONCE = 256


@frozen
class BlindAgent:
    name: str
    guesser: Guesser | None = None
    """None for one that learns nothing."""
    own = used = bindings = ()

    def binds(self, key: str) -> bool:
        return False

    def results(self, setup: Setup, samples: Sequence[Sample]) -> Iterator[Result]:
        """The lines of a run, as if each episode had ended before its first step."""
        task: Any = setup.task
        questions = [sample.data for sample in samples]
        for question, answer in self.answers(questions, task.opened.questions, setup.seed):
            steps = {start.protocol: start.oracle_steps for start in question.starts}.get(
                task.spawn
            )
            house = task.opened.houses.get(question.house)
            score = forced(answer, question.answer, task.choices[question.type])
            yield {
                **dict.fromkeys(_UNKNOWN_WITHOUT_A_WALK),
                **{key: [] for key in ("privileged", "bindings", "legs", "instructions")},
                "id": question.id,
                "house": question.house,
                "house_hash": house and house.hash,
                "type": question.type,
                "question": question.text or question.program,
                "program": question.program,
                "answer": answer,
                "truth": question.answer,
                "correct": same_answer(answer, question.answer),
                "score": score,
                "forced": score,
                "lucky": False,
                "failed": False,
                "questions": 0,
                "questions_kept": 0,
                "oracle_steps": steps,
                "difficulty": difficulty(steps),
            }

    def answers(
        self, asked: Sequence[Question], known: Sequence[Question], seed: int
    ) -> Iterator[tuple[Question, Any]]:
        """`known` is the whole dataset. No question is answered by a model that has seen it."""
        if self.guesser is None:
            options = answers_by_type(known)
            for question in asked:
                rng = Random(f"{seed}/{question.id}")
                yield question, "no" if self is ALWAYS_NO else pick(rng, options[question.type])
            return
        for training, held_out in _folds(asked, known, seed):
            labels = {each: at for at, each in enumerate(dict.fromkeys(q.answer for q in training))}
            numbers = [labels[each.answer] for each in training]
            guesses = self.guesser(_words(training), numbers, _words(held_out), seed)
            yield from zip(held_out, (list(labels)[each] for each in guesses), strict=True)


def answers_by_type(questions: Sequence[Question]) -> dict[str, list[Any]]:
    found: dict[str, set[Any]] = defaultdict(set)
    for each in questions:
        found[each.type] |= {"yes", "no"} if each.answer in ("yes", "no") else {each.answer}
    return {kind: sorted(answers, key=repr) for kind, answers in found.items()}


def _folds(
    asked: Sequence[Question], known: Sequence[Question], seed: int
) -> Iterator[tuple[list[Question], list[Question]]]:
    """The train split teaches the others, and they teach it. Without one: five folds of houses."""
    if len(known) < 2:
        raise InputError("A baseline that learns from other questions needs at least two.")
    if len({each.split == "train" for each in known}) == 2:
        fold = {each.id: int(each.split == "train") for each in known}
    else:
        several = len({each.house for each in known}) > 1
        group = {each.id: each.house if several else each.id for each in known}
        order = {
            name: at
            for at, name in enumerate(shuffled(Random(seed), dict.fromkeys(group.values())))
        }
        fold = {name: order[group[name]] % _FOLDS for name in group}
    for number in sorted({fold[each.id] for each in asked}):
        training = [each for each in known if fold[each.id] != number]
        yield training, [each for each in asked if fold[each.id] == number]


def _words(questions: Sequence[Question]) -> list[Words]:
    return [
        tuple(re.findall(r"\w+", (question.text or question.program).casefold()))
        for question in questions
    ]


def _counts(*groups: list[Any]) -> list[Any]:
    """For each group, a sparse matrix of how often each question has each term of the first."""
    from scipy.sparse import csr_array

    columns = {term: at for at, term in enumerate(sorted({t for each in groups[0] for t in each}))}
    matrices = []
    for group in groups:
        cells = [(row, columns[t]) for row, each in enumerate(group) for t in each if t in columns]
        where = np.array(cells, np.int64).reshape(-1, 2).T
        matrices.append(csr_array((np.ones(len(cells)), where), (len(group), len(columns))))
    return matrices


def _bag_of_words(known: list[Words], answers: list[int], asked: list[Words], _: int) -> list[int]:
    """Logistic regression on word counts."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    inputs, tests = _counts(*([("", *each) for each in group] for group in (known, asked)))
    targets = np.eye(max(answers) + 1)[answers]
    shape = (inputs.shape[1], targets.shape[1])

    def loss(flat: Any) -> tuple[float, Any]:
        scores = log_softmax(inputs @ flat.reshape(shape), axis=1)
        slope = inputs.T @ (np.exp(scores) - targets)
        return flat @ flat / 2 - (scores * targets).sum(), flat + slope.ravel()

    fitted = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x
    return list((tests @ fitted.reshape(shape)).argmax(axis=1))


def _nearest(known: list[Words], answers: list[int], asked: list[Words], seed: int) -> list[int]:
    """The commonest answer to the most alike question, by cosine over words and pairs of words."""
    votes: dict[Words, Counter[int]] = defaultdict(Counter)
    for words, answer in zip(known, answers, strict=True):
        votes[words][answer] += 1
    strings = list(votes)
    terms = [
        [[*each, *map(" ".join, pairwise(each))] for each in group] for group in (strings, asked)
    ]
    stored, tests = _counts(*terms)
    lengths = np.sqrt((stored * stored).sum(axis=1)) + 1e-9
    guesses = []
    for first in range(0, len(asked), _AT_ONCE):
        alike = (stored @ tests[first : first + _AT_ONCE].toarray().T).T / lengths
        for words in (strings[each] for each in alike.argmax(axis=1)):
            tied = [a for a, n in sorted(votes[words].items()) if n == max(votes[words].values())]
            guesses.append(pick(Random(f"{seed}/{words}"), tied))
    return guesses


def _lstm(known: list[Words], answers: list[int], asked: list[Words], seed: int) -> list[int]:
    from mteqa.tasks.eqa.question_lstm import fit_and_answer

    return fit_and_answer(known, answers, asked, seed)


ALWAYS_NO = BlindAgent("always-no")
BLIND_AGENTS = {
    agent.name: agent
    for agent in (
        BlindAgent("random"),
        ALWAYS_NO,
        BlindAgent("bag-of-words", _bag_of_words),
        BlindAgent("nearest-neighbour", _nearest),
        BlindAgent("question-lstm", _lstm),
    )
}
