"""The default method: repair only the failed episodes, and share each loss among its explanations.

A failed episode often has several explanations. Any change sends an agent another way, and it may
then succeed by chance; and an oracle downstream of a fault hides that fault. So the loss goes
mostly to the suspects that also explain the run's other failures, and to those further upstream.
These are the responsibilities of a mixture model, fitted by expectation-maximisation.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from attrs import frozen

from mteqa.analysis.diagnosis.explanations import TIE, Explanation, Inquiry
from mteqa.analysis.diagnosis.swaps import Swaps, slot_of
from mteqa.evaluation.intervals import Result
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace

_HIDING = 1.6
"""How much likelier an oracle is to hide a fault upstream of it than to mend one by chance."""
_PRIOR = 0.25
"""The failures that each suspect is given at the start, so that a few decide little."""
_ROUNDS = 50


@frozen
class Repairing:
    by_instruction: bool
    name = "repair"
    most_at_once = 64

    def examine(self, swaps: Swaps) -> Coroutine[tuple[Trace, dict[str, Any]]]:
        inquiry = Inquiry(swaps)
        trace = yield from inquiry.open()
        explanations = yield from inquiry.explanations()
        named = [key for explanation in explanations for key in explanation.keys]
        return trace, {
            "oracle": inquiry.best,
            "keys": list(dict.fromkeys([*inquiry.keys, *named])),
            "swapped": list(dict.fromkeys([*inquiry.levels, *map(slot_of, named)])),
            "explanations": [explanation._asdict() for explanation in explanations],
        }

    def revise(self, results: Sequence[Result]) -> list[Result]:
        """The same results, each with its suspects' shares."""
        explained = [
            [Explanation(**each) for each in result["diagnosis"]["explanations"]]
            for result in results
        ]
        failures: dict[str, float] = {}
        for _ in range(_ROUNDS):
            counted: dict[str, float] = defaultdict(float)
            for explanations in filter(None, explained):
                for key, part in _responsibilities(explanations, failures).items():
                    counted[slot_of(key)] += part
            failures = counted
        return [
            self._with_shares(result, _responsibilities(explanations, failures))
            for result, explanations in zip(results, explained, strict=True)
        ]

    def _with_shares(self, result: Result, parts: dict[str, float]) -> Result:
        found, own = result["diagnosis"], result["score"] or 0
        loss = found["oracle"] - own
        if loss < -TIE:  # The agent beat the oracles here, and its suspects share the credit.
            own_keys = [key for key in found["keys"] if slot_of(key) in found["swapped"]]
            parts = dict.fromkeys(own_keys, 1 / len(own_keys))
        by_key = {key: loss * parts.get(key, 0.0) for key in found["keys"]}
        slots = {}
        for slot in dict.fromkeys(map(slot_of, by_key)):
            share = math.fsum(part for key, part in by_key.items() if slot_of(key) == slot)
            slots[slot] = {"share": share, "repaired": own + share, "alone": own + loss - share}
        split = {"instructions": by_key} if self.by_instruction else {}
        return result | {"diagnosis": found | {"slots": slots} | split}


def _responsibilities(
    explanations: Sequence[Explanation], failures: dict[str, float]
) -> dict[str, float]:
    """Each key's part of one episode's loss, given how many failures each suspect has so far."""
    weights: dict[str, float] = defaultdict(float)
    for keys, strength, level in explanations:
        hidden_by = {explanation.level for explanation in explanations if explanation.level > level}
        counts = [_PRIOR + failures.get(slot_of(key), 0.0) for key in keys]
        weight = strength * _HIDING ** len(hidden_by) * min(counts)
        for key in keys:
            weights[key] += weight / len(keys)
    total = math.fsum(weights.values())
    return {key: weight / total for key, weight in weights.items()}
