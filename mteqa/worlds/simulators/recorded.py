"""The simulator that plays recorded walks. In a house it is the built-in one.

The body cannot choose its way. Each of its usual actions plays the next frame, and "frame 12" turns
to that frame.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen

from mteqa.errors import HouseError, InputError
from mteqa.worlds.body import ACTIONS, Pose
from mteqa.worlds.recordings.drawing import plan_of, square_picture
from mteqa.worlds.recordings.reading import MOST_USED
from mteqa.worlds.recordings.recording import Frame, Recording, turn_to
from mteqa.worlds.simulator import Observation, Overview, Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_TURNS = {turn_to(number): number for number in range(MOST_USED)}


@frozen
class Moment:
    recording: Recording
    number: int = 0
    collided: bool = False
    """Whether the action that led here asked for a frame after the last."""

    @property
    def frame(self) -> Frame:
        return self.recording.frames[self.number]

    @property
    def pose(self) -> Pose:
        return self.frame.pose

    def to_json(self) -> dict[str, Any]:
        return {**self.pose._asdict(), "collided": self.collided, "frame": self.number}


class RecordedSimulator(BuiltinSimulator):
    kind = "recorded"
    actions = (*ACTIONS, *_TURNS)  # type: ignore[assignment]

    def reset(self, places: Sequence[Any], spawns: Sequence[Pose]) -> list[Any]:
        in_house = super().reset
        return [
            _start(place, spawn) if isinstance(place, Recording) else in_house([place], [spawn])[0]
            for place, spawn in zip(places, spawns, strict=True)
        ]

    def step(self, states: Sequence[Any], actions: Sequence[str]) -> list[Any]:
        in_house = super().step
        return [
            _played(state, action) if isinstance(state, Moment) else in_house([state], [action])[0]
            for state, action in zip(states, actions, strict=True)
        ]

    def observe(self, states: Sequence[Any], sensors: Sensors) -> list[Observation]:
        drawn = iter(super().observe(houses, sensors) if (houses := _in_houses(states)) else ())
        return [
            _observed(state, sensors) if isinstance(state, Moment) else next(drawn)
            for state in states
        ]

    def tour(self, first: Any) -> list[Moment]:
        if not isinstance(first, Moment):
            return []
        return [Moment(first.recording, number) for number in range(len(first.recording.frames))]

    def overview(self, first: Any) -> Overview | None:
        if not isinstance(first, Moment):
            return None
        plan, pixel = plan_of(first.recording)
        return Overview(
            plan=plan,
            marker=lambda state: (*pixel(*state.pose[:2]), state.pose.yaw),
            frames=lambda states, side: [square_picture(each.frame, side) for each in states],
            look=lambda state: state.number,
            legend=f"The gray line is the recorded walk. {first.recording.summary} The coloured "
            "line joins the frames that the agent turned to.",
            pixel=pixel,
        )


def _in_houses(states: Sequence[Any]) -> list[Any]:
    return [state for state in states if not isinstance(state, Moment)]


def _start(recording: Recording, spawn: Pose) -> Moment:
    if tuple(spawn) != (0, 0, 0):
        raise HouseError(f"{recording.name} starts at its first frame, so it takes no spawn.")
    return Moment(recording)


def _played(state: Moment, action: str) -> Moment:
    if action not in ACTIONS and action not in _TURNS:
        raise InputError(f'There is no action "{action}" in a recorded walk.')
    number = _TURNS.get(action, state.number + 1)
    if number >= len(state.recording.frames):
        return Moment(state.recording, state.number, collided=True)
    return Moment(state.recording, number)


def _observed(state: Moment, sensors: Sensors) -> Observation:
    frame, size = state.frame, (sensors.width, sensors.height)
    readings: dict[str, Callable[[], Any]] = {
        "rgb": lambda: frame.rgb(*size),
        "depth": lambda: frame.depth(*size),
        "odometry": lambda: frame.pose,
        "collision": lambda: state.collided,
    }
    for name in sensors.names - readings.keys():
        raise InputError(f'{state.recording.why_unannotated}, and no sensor "{name}".')
    return Observation({name: readings[name]() for name in sensors.names}, frame=frame)
