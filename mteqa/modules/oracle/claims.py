"""Which member of a set each SELECT stands for.

A search for a set has candidates, the objects or rooms that it should find. Each SELECT claims
the object that shows best from where it fired, or the room that it fired in, unless an earlier
SELECT has claimed that.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Item, Room, encloses
from mteqa.worlds.simulator import Planner


@frozen
class Claims:
    """The claims so far in one search. An oracle keeps them, so that each is worked out once."""

    unclaimed: tuple[Item | Room, ...]
    made: tuple[Item | Room | None, ...] = ()
    """What each SELECT claimed. It is None where no unclaimed candidate was visible."""

    def extended(self, planner: Planner, poses: Sequence[Pose]) -> Claims:
        """The claims after further SELECTs, one at each of some poses."""
        unclaimed, made = self.unclaimed, list(self.made)
        for pose in poses:
            best = claim(planner, pose, unclaimed)
            if best is not None:
                unclaimed = tuple(item for item in unclaimed if item.id != best.id)
            made.append(best)
        return Claims(unclaimed, tuple(made))


def claim(planner: Planner, pose: Pose, candidates: Sequence[Any]) -> Item | Room | None:
    if candidates and isinstance(candidates[0], Room):
        return next((room for room in candidates if encloses(room.outline, pose.x, pose.z)), None)
    shown = visible(planner, pose, candidates)
    return max(shown, key=lambda item: planner.iou_ratio(pose, item), default=None)


def visible(planner: Planner, pose: Pose, items: Sequence[Item]) -> list[Item]:
    """Those of some objects that are visible from a pose. A planner may have a quick way to tell
    for many at once, and need not."""
    if hasattr(planner, "visible_among"):
        return list(planner.visible_among(pose, items))
    return [item for item in items if planner.view(pose, item).visible]
