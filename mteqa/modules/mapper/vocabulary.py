"""The columns in which a map keeps its evidence for each category, or for each type of room."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from mteqa.dsl.kinds import members
from mteqa.dsl.lexicon import canonical, is_room, matches
from mteqa.modules.mapper.merging import Singles
from mteqa.worlds.house.catalog import likeness
from mteqa.worlds.house.fixtures import is_fixture_name


@frozen(cache_hash=True)
class Vocabulary:
    """The names that the priors know, and after them any that a perceiver has added."""

    names: tuple[str, ...]
    known: int

    def including(self, names: tuple[str, ...]) -> Vocabulary:
        return self if names is self.names else _placed(self, names)[0]

    def spread(self, names: tuple[str, ...], chances: Singles) -> Singles:
        """Probabilities of some of these names as probabilities of them all."""
        if names is self.names:
            return chances
        table = np.zeros((len(chances), len(self.names)), np.float32)
        np.add.at(table.T, _placed(self, names)[1], chances.T)
        return np.asarray(table + (1 - table.sum(axis=1, keepdims=True)).clip(0) / len(self.names))

    def columns(self, phrase: str) -> NDArray[np.int64]:
        """What a phrase means. One that fits no name means what it looks most like, if anything."""
        return _columns(self, phrase)


@lru_cache(1024)
def _placed(old: Vocabulary, names: tuple[str, ...]) -> tuple[Vocabulary, NDArray[np.int64]]:
    meant = [canonical(name) for name in names]
    grown = tuple(dict.fromkeys([*old.names, *meant]))
    new = old if len(grown) == len(old.names) else Vocabulary(grown, old.known)
    return new, np.array([grown.index(each) for each in meant], np.int64)


@lru_cache(4096)
def _columns(vocabulary: Vocabulary, phrase: str) -> NDArray[np.int64]:
    names = vocabulary.names
    meant = matches(phrase, names) if is_room(phrase) else members(phrase, names)
    if not is_fixture_name(phrase):  # "object" covers no door or window.
        meant = tuple(each for each in meant if not is_fixture_name(each))
    meant = meant or matches(likeness(phrase), names)
    return np.array([names.index(each) for each in meant], np.int64)
