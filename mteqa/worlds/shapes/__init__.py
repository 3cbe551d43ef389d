"""A parametric mesh for each category of object.

To add one, write a function that draws it on a `Sketch`, and list it in its file's `SHAPES`.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from mteqa.worlds.catalog import likeness
from mteqa.worlds.house import Item, Vector, encloses
from mteqa.worlds.mesh import Mesh
from mteqa.worlds.shapes import appliances, decor, furniture, gear, kitchenware, seating, washing
from mteqa.worlds.shapes.sketch import Shape, Sketch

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
    sketch = Sketch()
    built_in = [item for item in items if likeness(item.category) in _BUILT_IN]
    for item in items:
        like = likeness(item.category)
        shape = furniture.counter if item.outline else SHAPES.get(like, decor.anything)
        drawn = item if like == item.category else evolve(item, category=like)
        inset = built_in if shape is furniture.counter else ()
        sketch.begin(drawn, [other for other in inset if _is_set_into(other, item)])
        shape(sketch)
    return sketch.mesh(sun, lights or [(1.0, 1.0, 1.0)] * len(items))


def _is_set_into(item: Item, counter: Item) -> bool:
    sunk = item.bottom < counter.top - 0.02 and item.top > counter.bottom
    return sunk and encloses(counter.footprint, item.center[0], item.center[2])
