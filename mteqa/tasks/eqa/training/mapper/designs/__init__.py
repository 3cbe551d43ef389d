"""Furniture that no house of ours has, for teaching a perceiver that its shapes are not the only
ones. Each model is one of our shapes made over, or a second design for its category."""

from __future__ import annotations

from random import Random

import numpy as np

from mteqa.tasks.eqa.training.mapper.designs import fittings, furniture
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


def draw_furniture(rng: Random) -> Furnisher:
    """A few models of every category, and more of those with a second design."""
    counts = {name: 14 if name in DESIGNS else 4 for name in CATALOG}
    models = {name: [draw_model(name, rng) for _ in range(n)] for name, n in counts.items()}
    candidates = {
        name: [Candidate(name=name, size=model.size, flat=model) for model in own]
        for name, own in models.items()
    }
    return Furnisher(Furniture(candidates))


def draw_model(category: str, rng: Random) -> Model:
    second = category in DESIGNS and rng.random() < _SECOND
    # Drawn small, a thing has thick legs and boards.
    size, scale = draw_size(category, rng), 1.0 if second else rng.uniform(0.5, 1.2)
    small = size[0] * scale, size[1] * scale, size[2] * scale
    looks = draw_color(category, rng), rng.getrandbits(31)
    item = Item(0, category, 0, (0, small[1] / 2 + 0.1, 0), small, 0, *looks)
    sketch = RandomisedSketch(rng)
    sketch.begin(item, [item])
    (DESIGNS[category] if second else SHAPES[category])(sketch)
    mesh = sketch.mesh((0, 0, 0), [(1 / 0.85,) * 3])
    triangles = mesh.triangles.astype(np.float64)
    if rng.random() < 0.5:
        triangles = triangles[:, ::-1] * (-1, 1, 1)
    return Model.of(category, triangles, mesh.colors)
