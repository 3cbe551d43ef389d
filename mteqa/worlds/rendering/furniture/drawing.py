"""Drawing objects: with a user's furniture, else with their own models, else with our shapes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from mteqa.errors import HouseError
from mteqa.worlds.house.annotations import Item, Vector
from mteqa.worlds.house.design import Prop
from mteqa.worlds.rendering.furniture.choosing import Candidate, Furniture
from mteqa.worlds.rendering.furniture.fitting import Fit, item_mesh, placed
from mteqa.worlds.rendering.furniture.models import Model, flat_mesh
from mteqa.worlds.rendering.furniture.painting import finished
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, WALL, Mesh, join
from mteqa.worlds.rendering.shapes import objects_mesh
from mteqa.worlds.rendering.shapes.dressing import dressed_shapes
from mteqa.worlds.rendering.shapes.sketch import lit
from mteqa.worlds.rendering.textures.swatches import Swatches

MAX_TRIANGLES = 20_000_000
"""In one house."""

Choice = tuple[Candidate | None, Fit | tuple[Model, bool] | None]
"""The user's model that was chosen, if any; and a fit, or a flat model and whether it is turned."""


@frozen(eq=False)
class Furnisher:
    """It is called as `objects_mesh` is. With `swatches`, it draws in the textured look."""

    furniture: Furniture | None = None
    swatches: Swatches | None = None

    def __call__(self, items: Sequence[Item], sun: Vector, lights: Sequence[Vector]) -> Mesh:
        chosen = [how for _, how in self.choices(items)]
        models = [how.model.mesh if isinstance(how, Fit) else how[0] for how in chosen if how]
        if (count := sum(len(model.triangles) for model in models)) > MAX_TRIANGLES:
            limit = f"The limit is {MAX_TRIANGLES:,}; use simpler models."
            raise HouseError(f"With this furniture the house has {count:,} triangles. {limit}")
        drawn, replaced = [], []
        for item, light, how in zip(items, lights, chosen, strict=True):
            if isinstance(how, Fit):
                drawn.append(self._in_this_look(item_mesh(how, item, light), sun))
            elif how:
                drawn.append(flat_mesh(item, *how, sun, light))
            replaced += [FIRST_OBJECT + item.id] if how else []
        if self.swatches is None:
            own = objects_mesh(items, sun, lights)
        else:
            own = dressed_shapes(items, lights, self.swatches)
        return join([own.only(~np.isin(own.instances, replaced)), *drawn])

    def choices(self, items: Sequence[Item]) -> list[Choice]:
        children = defaultdict(list)
        for item in items:
            children[item.parent].append(item)
        return [self._choice(item, children[item.id]) for item in items]

    def prop_mesh(self, prop: Prop, sun: Vector) -> Mesh:
        fit = Fit.of(prop.piece)
        fit = fit._replace(model=finished(fit.model, fit.finishes, prop.size))
        return self._in_this_look(placed(fit, prop, WALL), sun)

    def _choice(self, item: Item, children: list[Item]) -> Choice:
        if self.furniture and (found := self.furniture.model_for(item)):
            candidate, turned = found
            if candidate.flat and (self.swatches is None or candidate.load is None):
                return candidate, (candidate.flat, turned)
            for candidate, fit, unsupported in self.furniture.fits_for(item, children):
                if not unsupported:
                    return candidate, fit
        return None, Fit.of(item.piece) if item.piece else None

    def _in_this_look(self, mesh: Mesh, sun: Vector) -> Mesh:
        if self.swatches is not None:
            return mesh
        triangles, paints = mesh.triangles.astype(np.float64), mesh.colors.astype(np.float64)
        colors = lit(triangles, paints, np.array(sun, np.float64), np.ones(3))
        return evolve(mesh, colors=colors, surfaces=None)
