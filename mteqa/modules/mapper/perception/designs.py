"""The two designs of the perceiver. A file of weights says which it is for."""

from __future__ import annotations

from collections.abc import Callable

from attrs import frozen

from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.perception.crops import CHANNELS, MEASURES
from mteqa.modules.mapper.perception.details import DETAILED_CHANNELS, DETAILED_MEASURES
from mteqa.modules.mapper.perception.graph import Graph, graph_by_color, graph_by_shape
from mteqa.modules.mapper.perception.patches import Bytes
from mteqa.worlds.optics import Optics


@frozen(kw_only=True)
class Design:
    """How a frame is cut into patches, and the sizes of the networks that read them."""

    name: str
    graph: Callable[[Bytes, Singles, Optics], Graph]
    patch_features: int
    patch_width: int
    """The size of a patch's state in the grouper."""
    rounds: int
    """Of messages between patches."""
    side: int
    """Of a crop, in cells."""
    channels: int
    measures: int
    width: int
    """The size of a group's state in the namer."""


COLOR = Design(
    name="color",
    graph=graph_by_color,
    patch_features=28,
    patch_width=48,
    rounds=3,
    side=20,
    channels=CHANNELS,
    measures=MEASURES,
    width=256,
)
"""Cuts a frame where its colour changes. It is for the flat look only."""

SHAPE = Design(
    name="shape",
    graph=graph_by_shape,
    patch_features=34,
    patch_width=64,
    rounds=4,
    side=24,
    channels=DETAILED_CHANNELS,
    measures=DETAILED_MEASURES + 64,
    width=320,
)
"""Cuts a frame into planes, and names an object from its best views together."""

DESIGNS = {design.name: design for design in (COLOR, SHAPE)}
