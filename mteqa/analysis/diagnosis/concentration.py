"""Where a run's loss is concentrated: the slices of its episodes that lose more than the rest.

Many slices are tried, and one of them will always look bad by chance. So each is held against the
worst slice of runs whose losses are shuffled (Westfall and Young's correction).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from mteqa.evaluation.intervals import Result

_SHUFFLES, _LEVEL = 1000, 0.05
_FEWEST_EPISODES, _MOST_LISTED = 5, 5


def concentration(results: Sequence[Result], losses: Sequence[float]) -> dict[str, Any]:
    """How many slices were tried, and those that stand out, the clearest first."""
    members: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, result in enumerate(results):
        facets = {"question type": [result["type"]], **result["diagnosis"].get("facets", {})}
        for facet, values in facets.items():
            for value in values:
                members[facet, value].append(row)
    most = len(results) - _FEWEST_EPISODES
    slices = sorted(key for key, rows in members.items() if _FEWEST_EPISODES <= len(rows) <= most)
    loss = np.array(losses, float)
    if not slices or loss.sum() <= 0:
        return {"slices_tried": len(slices), "concentration": []}
    inside = np.zeros((len(slices), len(results)), bool)
    for at, key in enumerate(slices):
        inside[at, members[key]] = True
    # The loss of a slice beyond its fair part, in units that are alike for slices of any size.
    contrast = (inside - inside.mean(axis=1, keepdims=True)) / inside.std(axis=1, keepdims=True)
    excess, rng = contrast @ loss, np.random.default_rng(0)
    by_chance = np.array([(contrast @ rng.permutation(loss)).max() for _ in range(_SHUFFLES)])
    found = []
    for at in np.argsort(-excess, kind="stable")[:_MOST_LISTED]:
        chance = (1 + int((by_chance >= excess[at] - 1e-9).sum())) / (1 + _SHUFFLES)
        if chance <= _LEVEL:
            found.append(
                {
                    "facet": slices[at][0],
                    "value": slices[at][1],
                    "n": int(inside[at].sum()),
                    "loss": float(loss[inside[at]].mean()),
                    "loss_elsewhere": float(loss[~inside[at]].mean()),
                    "share_of_loss": float(loss[inside[at]].sum() / loss.sum()),
                    "p": chance,
                }
            )
    return {"slices_tried": len(slices), "concentration": found}
