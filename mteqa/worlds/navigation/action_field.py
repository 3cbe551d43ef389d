"""The expert's advice from every pose at once, for teaching a navigator that has strayed."""

from __future__ import annotations

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from mteqa.worlds.body import Body, Pose
from mteqa.worlds.navigation.floor import CELLS_A_METRE, Floats, Floor
from mteqa.worlds.navigation.search import MOST_ACTIONS, Ints, goals_found, open_tiles, plant_many

_NO_WAY = MOST_ACTIONS + 1


@frozen(eq=False)
class ActionField:
    floor: Floor
    body: Body
    left: NDArray[np.uint8]
    """(squares, headings): the fewest actions to a goal, up to merging poses within 0.1 m."""

    def actions_left(self, pose: Pose) -> int | None:
        row = int((pose.z - self.floor.corner[1]) * CELLS_A_METRE) // 2
        column = int((pose.x - self.floor.corner[0]) * CELLS_A_METRE) // 2
        heading = round(pose.yaw / self.body.turn) % self.body.headings
        count: int = self.left.item(row * (self.floor.space.shape[1] // 2) + column, heading)
        return None if count == _NO_WAY else count

    def best(self, pose: Pose) -> list[bool]:
        """For forward, left and right: whether it starts a shortest way. None does if none is."""
        turn = self.body.turn
        after = self.floor.stepped(pose, self.body.step), pose.turned(turn), pose.turned(-turn)
        counts = [each and self.actions_left(each) for each in after]
        least = min((count for count in counts if count is not None), default=-1)
        return [count == least for count in counts]


def action_field_to(
    floor: Floor, body: Body, strides: Floats, places: Floats, squares: Ints, headings: Ints
) -> ActionField:
    """Searches backwards from the goals, which are each a place, its square and a heading."""
    tree = plant_many(floor.space, places, squares, headings, len(strides))
    left = np.full((floor.space.size // 4, len(strides)), _NO_WAY, np.uint8)
    nowhere = np.zeros(floor.space.size // 4, np.uint16), np.zeros(len(strides), np.uint16)
    tiles = open_tiles(floor.space, float(body.step))
    # With no goal to stop at, the search covers the whole floor before it ends.
    next(goals_found(tree, floor, tiles, -strides, *nowhere, record=left), None)
    return ActionField(floor, body, left)
