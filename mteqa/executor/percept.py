"""What a module in the slot `perceive` replies: the objects and rooms that one frame shows.

def perceive(call):
    red = call.observation["rgb"][..., 0] > 2 * call.observation["rgb"][..., 1]
    return Percept.of([Detection(red, "sofa", "red")], room="living room")
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from mteqa.dsl.lexicon import canonical
from mteqa.errors import ModuleError, did_you_mean
from mteqa.worlds.house.colors import COLORS, color_name

Guess = str | Mapping[str, float]
"""A name, or the probability of each of several."""


@frozen(eq=False)
class Detection:
    mask: ArrayLike
    """(height, width), true on the object. Where two overlap, the smaller one has the pixel."""
    category: Guess
    color: Guess | None = None
    confidence: float = 1.0
    """That the mask is one whole object."""


class Boxes(NamedTuple):
    """Whole objects, hidden parts too. Each is in the body's frame turned by its yaw, in metres:
    x to the right, y up from the floor, and -z ahead."""

    yaws: NDArray[np.float64]
    """(objects,) radians."""
    sides: NDArray[np.float64]
    """(objects, 3, 2): the least and the greatest x, y and z."""
    side_spreads: NDArray[np.float64]
    log_sizes: NDArray[np.float64]
    """(objects, 3). For a thin thing, these say more than its sides do."""
    size_spreads: NDArray[np.float64]
    crosswise: NDArray[np.float64]
    """(objects,) the probability that its width lies along x, and not along z."""


class ViewReader(Protocol):
    """What names an object from several views of it."""

    @property
    def most(self) -> int:
        """The views that it wants of one object."""

    @property
    def margin(self) -> float:
        """By how much a new view's merit must beat the worst one's, to take its place."""

    @property
    def least_real(self) -> float:
        """An object is not read while the map is less sure than this that it is there."""

    def __call__(
        self, sets: Sequence[Sequence[Any]]
    ) -> tuple[tuple[str, ...], NDArray[np.float32], NDArray[np.float32]]:
        """From each object's views to `names`, `categories` and `colors`, as in a Percept."""


class Views(NamedTuple):
    """What the map keeps of each object in a frame, if this turns out to be among its best."""

    merits: Sequence[float]
    contents: Sequence[Any]
    """Whatever the reader needs; or None, for a view that is not worth keeping."""
    reader: ViewReader


@frozen(eq=False)
class Percept:
    objects: NDArray[np.int32]
    """(height, width): the object at each pixel, counted from 0; or -1."""
    names: tuple[str, ...]
    categories: NDArray[np.float32]
    """(objects, names) probabilities. What a row lacks of 1 is the chance of anything else."""
    colors: NDArray[np.float32]
    """(objects, COLORS) probabilities."""
    confidences: NDArray[np.float32]
    rooms: NDArray[np.int32]
    """(height, width): the room that each pixel shows a part of, counted from 0; or -1."""
    room_names: tuple[str, ...]
    room_types: NDArray[np.float32]
    """(rooms, room_names) probabilities."""
    boxes: Boxes | None = None
    """Without them, the map measures each mask in the depth frame."""
    views: Views | None = None
    """Without them, the map takes a weighted mean of what each frame said."""
    depth: NDArray[np.float32] | None = None
    """For the map to use in place of the sensor's: with its noise smoothed and its holes filled."""

    def __attrs_post_init__(self) -> None:
        count = len(self.confidences)
        found = self.categories.shape, self.colors.shape, self.room_types.shape[1:]
        wanted = (count, len(self.names)), (count, len(COLORS)), (len(self.room_names),)
        if found != wanted or any(len(each) != count for each in self.boxes or ()):
            raise ModuleError("the parts of its Percept do not fit together; use Percept.of")

    @classmethod
    def of(cls, detections: Iterable[Detection], room: Guess | None = None) -> Percept:
        """`room` is the type of the room that the frame mostly shows."""
        found = list(detections)
        for each in (each for each in found if not isinstance(each, Detection)):
            raise ModuleError(f"a Percept is made of Detections, and not of {type(each).__name__}")
        masks = [np.asarray(each.mask).astype(bool) for each in found]
        shape = masks[0].shape if masks else (1, 1)
        if len(shape) != 2 or not all(shape) or any(mask.shape != shape for mask in masks):
            shapes = ", ".join(sorted({str(mask.shape) for mask in masks}))
            raise ModuleError(f"every mask has one shape, (height, width); these have {shapes}")
        objects = np.full(shape, -1, np.int32)
        for at in sorted(range(len(masks)), key=lambda at: -int(masks[at].sum())):
            objects[masks[at]] = at
        kinds = [_chances(each.category, canonical) for each in found]
        paints = [_chances(each.color or {}, color_name) for each in found]
        for name in (name for each in paints for name in each if name not in COLORS):
            hint = did_you_mean(name, COLORS)
            raise ModuleError(f'"{name}" is none of the colours {", ".join(COLORS)}.{hint}')
        confidences = np.array([each.confidence for each in found], np.float32)
        if not ((confidences >= 0) & (confidences <= 1)).all():
            raise ModuleError("a Detection's confidence is from 0 to 1")
        types = [] if room is None else [_chances(room, canonical)]
        names, room_names = (
            tuple(sorted({n for distribution in distributions for n in distribution}))
            for distributions in (kinds, types)
        )
        colors = _table(paints, tuple(COLORS))
        colors += (1 - colors.sum(axis=1, keepdims=True)).clip(0) / len(COLORS)
        return cls(
            objects,
            names,
            _table(kinds, names),
            colors,
            confidences,
            np.full((1, 1), len(types) - 1, np.int32),
            room_names,
            _table(types, room_names),
        )


def _chances(guess: Guess, spelling: Callable[[str], str]) -> dict[str, float]:
    if not isinstance(guess, str | Mapping):
        raise ModuleError(f"a guess is a name, or names with probabilities; not {guess!r:.60}")
    chances: dict[str, float] = {}
    for name, chance in ({guess: 1.0} if isinstance(guess, str) else guess).items():
        chances[spelling(str(name))] = chances.get(spelling(str(name)), 0) + float(chance)
    if not (all(chance >= 0 for chance in chances.values()) and sum(chances.values()) < 1.01):
        raise ModuleError(f"probabilities are from 0 to 1, and add up to 1 at most: {guess!r:.80}")
    return chances


def _table(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> NDArray[np.float32]:
    table = [[row.get(name, 0.0) for name in names] for row in rows]
    return np.array(table, np.float32).reshape(len(rows), len(names))
