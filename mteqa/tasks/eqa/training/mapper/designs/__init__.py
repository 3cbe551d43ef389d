"""Furniture that no house of ours has, for teaching a perceiver that its shapes are not the only
ones. Each model is one of our shapes made over, or a second design for its category."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random

import numpy as np

from mteqa.tasks.eqa.training.mapper.designs import fittings, furniture, household, showroom
from mteqa.tasks.eqa.training.mapper.designs.furniture import Design
from mteqa.tasks.eqa.training.mapper.designs.randomised import RandomisedSketch
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.catalog import CATALOG, draw_color, draw_size
from mteqa.worlds.rendering.furniture.choosing import Candidate, Furniture
from mteqa.worlds.rendering.furniture.drawing import Furnisher
from mteqa.worlds.rendering.furniture.models import Model
from mteqa.worlds.rendering.shapes import SHAPES

DESIGNS = furniture.DESIGNS | fittings.DESIGNS
_SECOND = 0.72
"""The share of a category's models that take its second design, if it has one."""


def draw_furniture(rng: Random, per_design: int = 14, per_shape: int = 4) -> Furnisher:
    """A few models of every category, and more of those with a second design."""
    counts = {name: per_design if name in DESIGNS else per_shape for name in CATALOG}
    return Furnisher(_furniture(counts, rng))


def draw_household(rng: Random) -> Furniture:
    """Models of the categories that our own shapes lack."""
    return _furniture(dict.fromkeys(household.DESIGNS, 8), rng)


def draw_showroom(rng: Random) -> Furniture:
    return _furniture(dict.fromkeys(showroom.DESIGNS, 8), rng, showroom.DESIGNS)


def _furniture(
    counts: Mapping[str, int], rng: Random, designs: Mapping[str, Design] = {}
) -> Furniture:
    models = {
        name: [draw_model(name, rng, designs.get(name)) for _ in range(count)]
        for name, count in counts.items()
    }
    return Furniture(
        {
            name: [Candidate(name=name, size=model.size, flat=model) for model in own]
            for name, own in models.items()
        }
    )


def draw_model(category: str, rng: Random, design: Design | None = None) -> Model:
    if design is not None:
        size, scale = draw_size(category, rng), 1.0
    elif category in household.DESIGNS:
        design, scale = household.DESIGNS[category], 1.0
        size = household.draw_household_size(category, rng)
    else:
        second = category in DESIGNS and rng.random() < _SECOND
        design = DESIGNS[category] if second else SHAPES[category]
        # Drawn small, a thing has thick legs and boards.
        size, scale = draw_size(category, rng), 1.0 if second else rng.uniform(0.5, 1.2)
    small = size[0] * scale, size[1] * scale, size[2] * scale
    looks = draw_color(category, rng), rng.getrandbits(31)
    item = Item(0, category, 0, (0, small[1] / 2 + 0.1, 0), small, 0, *looks)
    sketch = RandomisedSketch(rng)
    sketch.begin(item, [item])
    design(sketch)
    mesh = sketch.mesh((0, 0, 0), [(1 / 0.85,) * 3])
    triangles = mesh.triangles.astype(np.float64)
    if rng.random() < 0.5:
        triangles = triangles[:, ::-1] * (-1, 1, 1)
    return Model.of(category, triangles, mesh.colors)
