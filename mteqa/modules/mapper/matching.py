"""The oracle for the map's matching of detections to objects, which a diagnosis swaps in."""

from __future__ import annotations

import numpy as np

from mteqa.modules.mapper.instances import Instances
from mteqa.modules.mapper.merging import Ints
from mteqa.worlds.rendering.mesh import DOOR, FIRST_OBJECT, WINDOW


def match_truly(
    instances: Instances, new: int, objects: Ints, true_ids: Ints, known: dict[int, int]
) -> Ints:
    """Joins each detection to the instance of the true object that most of its pixels show.

    `known` has the instance of each true object so far, and is added to. A detection of a wall or
    a floor becomes an instance by itself, since dropping it would mend the perceiver's mistake.
    """
    found, first = np.full(new, -1, np.int32), instances.count
    for detection in range(new):
        shown = true_ids[objects == detection]
        if not len(shown) or instances.is_too_poor(first + detection):
            continue
        true_id = int(np.bincount(shown).argmax())
        same = known.get(true_id, -1)
        if true_id in (DOOR, WINDOW):  # All share one id, and are told apart by where they are.
            same = instances.likeliest(first + detection)
        found[detection] = instances.adopt(first + detection, same)
        if true_id >= FIRST_OBJECT:
            known[true_id] = int(found[detection])
    return found
