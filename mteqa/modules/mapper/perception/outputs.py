"""What the perceiver's networks give. They are trained in torch, and on a CPU they run in NumPy, so
each of these holds either tensors or arrays."""

from __future__ import annotations

from types import ModuleType
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from mteqa.executor.percept import ViewReader
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.designs import SHAPE, Design
from mteqa.worlds.house.colors import COLORS

Numbers = TypeVar("Numbers")
MOST_VIEWS = 6
VIEW_FEATURES = 96


class Grouping(NamedTuple, Generic[Numbers]):
    solid: Numbers
    """(patches,) the logit of being a part of an object."""
    links: Numbers
    """(borders, 2) the logits of lying within one object, and within one room."""
    features: Numbers


class Naming(NamedTuple, Generic[Numbers]):
    """For each group. A side is given as how far it lies beyond what shows: see `box_of`."""

    category: Numbers
    """Logits; the last is for what is no object."""
    color: Numbers
    whole: Numbers
    """The logit of its IoU with the object that it is mostly a part of."""
    crosswise: Numbers
    beyond: Numbers
    log_side_spreads: Numbers
    log_sizes: Numbers
    log_size_spreads: Numbers
    view: Numbers
    """What a ViewNamer reads besides the logits. It is empty in the design `color`."""


class Networks(Protocol):
    """The networks as the perceiver calls them, with arrays."""

    categories: tuple[str, ...]
    rooms: tuple[str, ...]
    design: Design

    @property
    def device(self) -> object: ...

    def group(self, patches: Singles, pairs: Ints, borders: Singles) -> Grouping[Singles]: ...

    def name(self, crops: Singles, measures: Singles) -> Naming[Singles]: ...

    def type_rooms(self, summaries: Singles) -> Singles:
        """The logits of each region's type of room."""

    def view_reader(self) -> ViewReader | None: ...


def naming_widths(design: Design, categories: int) -> list[int]:
    """The columns of each field of a Naming."""
    view = VIEW_FEATURES + 1 if design is SHAPE else 0
    return [categories + 1, len(COLORS), 1, 1, 6, 6, 3, 3, view]


def as_views(naming: Naming[Numbers], library: ModuleType) -> Numbers:
    """The rows that a ViewNamer reads. `library` is numpy or torch."""
    rows: Numbers = library.concatenate([naming.category, naming.color, naming.view], axis=1)
    return rows


def box_of(naming: Naming[Any], extents: Any, library: ModuleType) -> tuple[Any, Any, Any, Any]:
    """The sides and log sizes of `Boxes`, each with its spread: the scale of a Laplace."""
    shown = extents[..., 1] - extents[..., 0]
    unit = 0.1 * (0.1 + library.amax(shown, 1))[:, None, None]
    beyond = unit * library.sinh(naming.beyond.reshape(-1, 3, 2).clip(-6, 6))
    return (
        extents + library.stack([-beyond[..., 0], beyond[..., 1]], -1),
        0.002 + unit * library.exp(naming.log_side_spreads.reshape(-1, 3, 2).clip(max=6)),
        library.log(shown + 0.03) + 0.5 * naming.log_sizes,
        0.01 + 0.3 * library.exp(naming.log_size_spreads.clip(max=3)),
    )
