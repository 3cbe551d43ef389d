"""Covering a model's materials with a designer's finishes, or painting it in an object's colour."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.colors import COLORS, shade_of
from mteqa.worlds.house.design import Finish
from mteqa.worlds.house.pixel_colors import clear_shares, named_colors
from mteqa.worlds.rendering.furniture.textured_model import TexturedModel
from mteqa.worlds.rendering.mesh import Material
from mteqa.worlds.rendering.textures.mapping import in_repeats, projected
from mteqa.worlds.rendering.textures.texture import PLAIN, Texture
from mteqa.worlds.sweethome.assets import texture_of

CLEAR = 0.7
"""An object has one clear colour if this share of what shows has it."""
_TINTED_GLASS = 0.85
"""The opacity of glass that has to carry an object's colour."""


def clear_color(model: TexturedModel) -> tuple[str, bool]:
    """A model's commonest colour, and whether a person would say that it has that colour."""
    is_solid = np.array([material.opacity > 0.6 for material in model.surfaces.materials])
    shares = model.shown[is_solid, :-1].sum(axis=0)
    if shares.max() >= CLEAR:
        return list(COLORS)[shares.argmax()], True
    main = model.mesh.colors[model.surfaces.indices == model.shown.sum(axis=1).argmax()]
    return list(COLORS)[named_colors(main[0])[0]], False


def finished(
    model: TexturedModel, finishes: Sequence[tuple[str, Finish]], size: ArrayLike
) -> TexturedModel:
    """`size` is that of the object, in metres, which a picture needs to have its own size."""
    chosen = dict(finishes)
    for number, (name, material) in enumerate(
        zip(model.names, model.surfaces.materials, strict=True)
    ):
        finish = (chosen.get("") if material.opacity == 1 else None) or chosen.get(name)
        if finish is None:
            continue
        # A colour replaces a texture, but a leaf keeps its outline.
        texture = material.texture.gray if material.texture.is_cut_out else PLAIN
        if picture := finish.picture:
            texture, own = texture_of(picture.asset), model.surfaces.indices == number
            uv, metres = model.surfaces.uv.copy(), projected(model.mesh.triangles[own] * size, True)
            uv[own] = in_repeats(metres, (picture.width, picture.height), picture.angle)
            model = evolve(model, mesh=evolve(model.mesh, surfaces=evolve(model.surfaces, uv=uv)))
        model = _covered(model, number, Material(texture, material.opacity), finish.color)
    return model


def repainted(model: TexturedModel, item: Item) -> TexturedModel:
    """Paints the materials that show most, until the object clearly has its annotated colour.
    They keep their patterns, and whatever has that colour already is left as it is."""
    wanted, shade = list(COLORS).index(item.color), shade_of(item.color, item.style)
    materials = model.surfaces.materials
    is_solid = np.array([material.opacity > 0.6 for material in materials])
    wrong = model.shown.sum(axis=1) - model.shown[:, wanted] * is_solid
    names, painted_names = model.shown.argmax(axis=1), set[int]()
    for number in np.lexsort((-wrong.round(6), ~is_solid)):
        # A sofa's arms are painted with its seat, if the two matched.
        matches = names[number] in painted_names and names[number] != wanted and is_solid[number]
        if 1 - wrong.sum() < CLEAR + 0.05 or matches:
            texture, opacity = materials[number].texture, materials[number].opacity
            material = Material(texture.gray, max(opacity, _TINTED_GLASS))
            model, wrong[number] = _covered(model, number, material, shade), 0
            painted_names.add(names[number])
    return model


def _covered(
    model: TexturedModel, number: int, material: Material, color: ArrayLike
) -> TexturedModel:
    materials, colors, shown = (
        list(model.surfaces.materials),
        model.mesh.colors.copy(),
        model.shown.copy(),
    )
    materials[number], colors[model.surfaces.indices == number] = material, color
    shown[number] = shown[number].sum() * clear_shares(_texels(material.texture, color))
    mesh = evolve(
        model.mesh, colors=colors, surfaces=evolve(model.surfaces, materials=tuple(materials))
    )
    return evolve(model, mesh=mesh, shown=shown)


def _texels(texture: Texture, color: ArrayLike) -> ArrayLike:
    """A sample of a texture's colours, when it lies on a triangle of some colour."""
    some = texture.pixels[::16, ::16, :3].reshape(-1, 3)
    return np.asarray((some / texture.mean.clip(1) * color).clip(0, 255))
