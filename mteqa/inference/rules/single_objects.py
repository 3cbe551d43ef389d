"""Ops on single objects, for which a run of the reference for each candidate would be slow."""

from __future__ import annotations

from typing import Any

import numpy as np

from mteqa.dsl.types import POSITION, Signature
from mteqa.executor.semantics.attributes import TIE, gap
from mteqa.inference.diagrams import REFERENCE_STEPS, Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.rules.criteria import may_be_related, passing
from mteqa.inference.worlds import Worlds
from mteqa.worlds.house.annotations import Item


def query(worlds: Worlds, _: Signature, thing: Diagram, name: Diagram) -> Any:
    diagrams, things, [attribute] = worlds.diagrams, worlds.outcomes(thing), worlds.outcomes(name)
    values = worlds.attribute(things, attribute)
    if (values >= 0).any():  # The attribute is itself uncertain for some of them.
        return diagrams.pick(worlds.flags_in(worlds.as_members(thing), things), values)
    by_terminal = dict(zip(diagrams.constants(things).tolist(), values.tolist(), strict=True))

    def results_of(leaves: Ints) -> Ints:
        return np.array([by_terminal[leaf] for leaf in leaves[:, 0].tolist()], np.int32)

    return diagrams.combine(results_of, thing)


def relate(worlds: Worlds, signature: Signature, item: Diagram, *test: Diagram) -> Any:
    items = worlds.as_members(item)
    passed = passing(worlds, items.things, test, signature.params[1:])
    return worlds.any_of(worlds.both(items.flags, passed))


def place_of(worlds: Worlds, _: Signature, item: Diagram) -> Any:
    """The op goes through every object, but only those that are close can matter."""
    items, places = worlds.as_members(item), []
    for own in items.things:
        assert isinstance(own, Item)
        scope = [
            other for other in worlds.house.objects if may_be_related(worlds, own, "next_to", other)
        ]
        meaning = worlds.situation.language.ops["place_of"].reference
        places.append(worlds.explore(meaning, (own,), scope=scope))
    return worlds.diagrams.pick(items.flags, np.array(places, np.int32))


def compare(worlds: Worlds, signature: Signature, *operands: Diagram) -> Any:
    """With all the combinations in arrays, since two or three uncertain objects have thousands."""
    diagrams, [way] = worlds.diagrams, worlds.outcomes(operands[-1])

    def amounts(terminals: Ints) -> Any:
        distinct, places = np.unique(terminals, return_inverse=True)
        return np.array(diagrams.values_of(distinct), np.float64)[places]

    def gaps(anchors: Ints, others: Ints) -> Any:
        pairs = (anchors.astype(np.int64) << 32) | (~others)
        _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
        diagrams.spend(REFERENCE_STEPS * len(firsts))
        outlines = diagrams.values_of(anchors[firsts]), diagrams.values_of(others[firsts])
        return np.array(list(map(gap, *outlines)), np.float64)[places]

    def results_of(leaves: Ints) -> Ints:
        if signature.params[0] == POSITION:
            both = gaps(np.tile(leaves[:, 0], 2), leaves[:, 1:].T.ravel())
        else:
            both = amounts(leaves.T.ravel())
        first, second = both.reshape(2, -1)
        lead = first - second if way in ("bigger", "farther") else second - first
        return np.where(lead > TIE, diagrams.yes, diagrams.no)

    return diagrams.combine(results_of, *operands[:-1])
