"""The Position-Aware Semantic score: an F1 in which the earlier words weigh more."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

from mteqa.tasks.description.wordnet import wordnet

_ALIKE = 0.9
_STOP_WORDS = frozenset(
    """a about above after again against all am an and any are as at be because been before being
    below between both but by can did do does doing down during each few for from further had has
    have having he her here hers him his how i if in into is it its itself just me more most my no
    nor not now of off on once only or other our out over own s same she should so some such t than
    that the their them then there these they this those through to too under until up very was we
    were what when where which while who whom why will with you your""".split()  # noqa: SIM905
)


def lemmas(text: str) -> list[str]:
    words = (each for each in re.findall(r"[^\W\d_]+", text.lower()) if each not in _STOP_WORDS)
    # As NLTK's lemmatiser: the shortest base form of a noun.
    return [min(wordnet()._morphy(word, "n"), key=len, default=word) for word in words]


@lru_cache(2**18)
def _alike(a: str, b: str) -> bool:
    """By any two of their senses. WordNet is 20 deep, so senses that near share an ancestor within
    four steps, which is far quicker to test."""
    near = (
        (x, y)
        for x, above in _senses(a)
        for y, others in _senses(b)
        if not above.isdisjoint(others)
    )
    return a == b or any((x.wup_similarity(y) or 0) >= _ALIKE for x, y in near)


@lru_cache(2**14)
def _senses(word: str) -> list[tuple[Any, frozenset[object]]]:
    return [
        (each, frozenset(own for own, steps in each.hypernym_distances() if steps <= 4))
        for each in wordnet().synsets(word)
    ]


def _matched(words: Sequence[str], others: Sequence[str]) -> float:
    weights, known = [1 / (at + 1) for at in range(len(words))], dict.fromkeys(others)
    found = (any(_alike(word, other) for other in known) for word in words)
    return sum(w for w, hit in zip(weights, found, strict=True) if hit) / (sum(weights) or 1)


def pas(text: str, references: Sequence[str]) -> float:
    own, scores = lemmas(text), []
    for other in map(lemmas, references):
        precision, recall = _matched(own, other), _matched(other, own)
        scores.append(2 * precision * recall / (precision + recall or 1))
    return fmean(scores)
