"""Where the body is, from its own actions and frames: a step that changes no pixel was blocked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import frozen

from mteqa.executor.calls import Call
from mteqa.worlds.body import FORWARD, LEFT, Body, Pose, ahead

_BODY = Body()


def digest(observation: Mapping[str, Any]) -> int:
    """Equal for equal pictures, within one process."""
    frame = observation.get("rgb", observation.get("depth"))
    return 0 if frame is None else hash(frame.tobytes())


def moved(pose: Pose, action: str, changed: bool) -> Pose:
    if action != FORWARD:
        return pose.turned(_BODY.turn if action == LEFT else -_BODY.turn)
    dx, dz = ahead(pose.yaw, _BODY.step)
    return Pose(pose.x + dx, pose.z + dz, pose.yaw) if changed else pose


def track(actions: Sequence[str], digests: Sequence[int]) -> list[Pose]:
    """The pose at each observation of a leg, in the frame of its last."""
    poses = [Pose(0, 0)]
    for action, before, after in zip(actions, digests, digests[1:], strict=False):
        poses.append(moved(poses[-1], action, before != after))
    places = poses[-1].locate(tuple((pose.x, pose.z) for pose in poses))
    return [Pose(*at, pose.yaw - poses[-1].yaw) for at, pose in zip(places, poses, strict=True)]


@frozen
class Trail:
    """The episode so far, the latest moment first."""

    moments: tuple[tuple[int, Pose], ...]

    def __deepcopy__(self, _: object) -> Trail:
        return self

    def pose_at(self, seen: int) -> Pose:
        """In the spawn's frame, when a picture with this digest was last seen."""
        return next((pose for each, pose in self.moments if each == seen), self.moments[0][1])


@frozen(eq=False)
class Reckoning:
    """A memory that keeps a Trail."""

    sensors: tuple[str, ...]
    resolution: Any

    def __call__(self, call: Call) -> Trail:
        seen = digest(call.observation)
        if call.state is None or call.last_action is None:
            return Trail(((seen, Pose(0, 0)),))
        before, pose = call.state.moments[0]
        return Trail(((seen, moved(pose, call.last_action, seen != before)), *call.state.moments))
