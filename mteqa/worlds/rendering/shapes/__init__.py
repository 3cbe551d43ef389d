"""A parametric mesh for each category of object.

To add one, write a function that draws it on a `Sketch`, and list it in its file's `SHAPES`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from attrs import evolve

from mteqa.worlds.house.annotations import Item, Vector
from mteqa.worlds.house.catalog import likeness
from mteqa.worlds.rendering.mesh import Mesh
from mteqa.worlds.rendering.shapes import (
    appliances,
    decor,
    furniture,
    gear,
    kitchenware,
    seating,
    washing,
)
from mteqa.worlds.rendering.shapes.sketch import Shape, Sketch

SHAPES: dict[str, Shape] = {
    name: shape
    for theme in (seating, furniture, appliances, kitchenware, washing, decor, gear)
    for name, shape in theme.SHAPES.items()
}
_BUILT_IN = ("sink", "stove", "oven", "dishwasher")


def objects_mesh(
    items: Sequence[Item], sun: Vector = (0.47, 0.83, 0.31), lights: Sequence[Vector] | None = None
) -> Mesh:
    """One group for each object. `sun` has length 1, and `lights` has the light on each object."""
    return sketch_of(items).mesh(sun, lights or [(1.0, 1.0, 1.0)] * len(items))


def sketch_of(items: Sequence[Item]) -> Sketch:
    rooms: dict[int, list[Item]] = defaultdict(list)
    drawn = []
    for item in items:
        like = likeness(item.category)
        drawn.append(item if like == item.category else evolve(item, category=like))
        rooms[item.room].append(drawn[-1])
    sketch = Sketch()
    for item in drawn:
        sketch.begin(item, rooms[item.room])
        shape = furniture.counter if item.outline else SHAPES.get(item.category, decor.anything)
        shape(sketch)
    return sketch
