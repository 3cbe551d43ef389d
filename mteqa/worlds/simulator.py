"""What the executor knows of a simulator, and what an oracle may also ask of one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from random import Random
from typing import Any, NamedTuple, Protocol

from attrs import frozen

from mteqa.errors import ModuleError
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Item, Room

VIEW_SIZE = 64
"""The side, in pixels, of the frames in which visibility and IoU are measured."""
VISIBLE_PIXELS = 4
"""An object is visible in such a frame if it covers at least this many pixels."""
MIDDLE = 0.25, 0.75, 0.25, 0.85
"""The left, right, top and bottom of the part of a frame that a good view fills."""
HIT = 0.5
"""A view is on target if its IoU is over this share of the best view's."""


@frozen(cache_hash=True)
class Sensors:
    names: frozenset[str] = frozenset()
    width: int = 64
    height: int = 64


class Observation(dict[str, Any]):
    """A reading for each sensor that was asked for, such as `observation["rgb"]`."""

    def __missing__(self, name: str) -> Any:
        raise ModuleError(f'it reads "{name}" without declaring it; give it sensors = ["{name}"]')


class Simulator(Protocol):
    """Every method takes a batch. States are immutable, and have a `to_json()`."""

    @property
    def actions(self) -> Sequence[str]: ...

    @property
    def sensors(self) -> Sequence[str]: ...

    @property
    def privileged_sensors(self) -> Sequence[str]:
        """Those of its sensors that give ground truth away."""

    def reset(self, places: Sequence[Any], spawns: Sequence[Any]) -> Sequence[Any]: ...

    def step(self, states: Sequence[Any], actions: Sequence[str]) -> Sequence[Any]: ...

    def observe(self, states: Sequence[Any], sensors: Sensors) -> Sequence[Observation]: ...


class View(NamedTuple):
    """How well one object shows from a pose."""

    pose: Pose
    pixels: int
    iou: float
    """Of its mask with the rectangle in the middle of the frame."""

    @property
    def visible(self) -> bool:
        return self.pixels >= VISIBLE_PIXELS


@frozen
class Route:
    actions: tuple[str, ...]
    poses: tuple[Pose, ...]
    """One more than the actions: the start, then where each action ends."""


class Planner(Protocol):
    """Ways and views in one house, against the simulator's own collisions and frames."""

    def spawn(self, rng: Random) -> Pose:
        """A pose drawn evenly from the floor that steps connect."""

    def holds(self, pose: Pose) -> bool:
        """Whether the body may stand there."""

    def settled(self, pose: Pose) -> Pose:
        """The pose, or else the nearest that could be a spawn."""

    def is_clear(self, pose: Pose) -> bool:
        """Whether a step forward would be taken."""

    def route(self, start: Pose, target: Room | Item) -> Route | None:
        """The fewest actions to a key pose: one that looks into the room, or at the object."""

    def view(self, pose: Pose, item: Item) -> View: ...

    def best_view(self, item: Item) -> View | None:
        """None if it is visible from nowhere that the body can stand."""

    def iou_ratio(self, pose: Pose, item: Item) -> float:
        """The IoU from a pose as a share of the best view's, from 0 to 1."""

    def shows(self, item: Item, pixels: int) -> bool:
        """Whether it covers so many pixels from somewhere in its room."""

    def distance(self, pose: Pose, item: Item) -> float | None:
        """Metres over the floor to the object's footprint. None if there is no way."""


class Plans(Protocol):
    """The optional ability to plan, which oracles, diagnoses and navigation metrics need."""

    def planner(self, place: Any) -> Planner: ...


class HasNoise(Protocol):
    """The optional ability to read truly, by which a diagnosis can blame a sensor."""

    @property
    def noisy_sensors(self) -> Sequence[str]: ...

    def without_noise(self, sensors: Collection[str]) -> Simulator:
        """The same simulator, but for the noise of those sensors."""


class HasOwnPlaces(Protocol):
    """What a simulator adds if its places are not Houses, or its spawns are not Poses.

    Only the first two are needed then. By default a place is stored by its name, and a spawn as
    the plain data that it is.
    """

    def open_place(self, name: str) -> Any:
        """The place that a user names with --house, or that a task's sample names."""

    def spawn(self, place: Any, rng: Random) -> Any: ...

    def place_to_json(self, place: Any) -> Any: ...

    def place_from_json(self, stored: Any) -> Any: ...

    def spawn_to_json(self, spawn: Any) -> Any: ...

    def spawn_from_json(self, stored: Any) -> Any: ...


class HasTours(Protocol):
    """What a simulator adds if its places are recordings, in which the body has no choice."""

    def tour(self, first: Any) -> Sequence[Any]:
        """The states that every memory is shown before the first instruction. That is done once
        for each place, and each episode gets a copy."""


class Overview(NamedTuple):
    """How a report shows a walk. A simulator may give its own, from `overview(first_state)`."""

    plan: Any
    """A PIL image of the place from above, or None."""
    marker: Callable[[Any], Sequence[float]]
    """A state's pixel on the plan, and its yaw."""
    frames: Callable[[Sequence[Any], int], list[Any]]
    """A square PIL image for each of some states, with a side of so many pixels."""
    look: Callable[[Any], Hashable]
    """States for which this is equal share one frame."""
    legend: str = "The path has its instruction's colour. The ring is the spawn."
    pixel: Callable[[float, float], tuple[float, float]] | None = None
    """From an x and a z in the spawn's frame to the plan, so that an agent's map can lie on it."""
