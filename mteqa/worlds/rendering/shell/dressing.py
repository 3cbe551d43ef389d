"""The shell in the textured look: a material for each coat."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from mteqa.worlds.rendering.mesh import Material, Mesh, Surfaces
from mteqa.worlds.rendering.shell.patches import GLASS, GLOW, OUTDOORS, PAINT, Coat, Patches
from mteqa.worlds.rendering.textures.mapping import in_repeats, projected
from mteqa.worlds.rendering.textures.swatches import Swatch, Swatches, outdoors
from mteqa.worlds.sweethome.assets import texture_of

_PLAIN = {PAINT: Material(), GLASS: Material(opacity=0.15), GLOW: Material(glows=True)}


class _Covering(NamedTuple):
    material: Material
    color: ArrayLike
    size: tuple[float, float] = (1.0, 1.0)
    degrees: float = 0.0


def dressed(patches: Patches, swatches: Swatches) -> Mesh:
    mesh, coats = patches.mesh(), dict.fromkeys(patches.coats)
    numbers = {coat: number for number, coat in enumerate(coats)}
    indices = np.array([numbers[coat] for coat in patches.coats], np.int32).repeat(2)
    coverings = [_covering(coat, swatches) for coat in coats]
    uv = projected(mesh.triangles, from_six_sides=False)
    for number, covering in enumerate(coverings):
        uv[indices == number] = in_repeats(uv[indices == number], covering.size, covering.degrees)
    colors = np.array([each.color for each in coverings]).round().clip(0, 255).astype(np.uint8)
    materials = tuple(each.material for each in coverings)
    surfaces = evolve(Surfaces.plain(mesh.triangles), materials=materials, indices=indices, uv=uv)
    return evolve(mesh, colors=colors[indices], surfaces=surfaces)


def swatch_for(coat: Coat, swatches: Swatches) -> Swatch | None:
    """None for a coat that is plain, or that has a designer's picture."""
    if coat.use == OUTDOORS:
        return outdoors(swatches.seed)
    return None if coat.use in _PLAIN else swatches.choose(coat.use, coat.variant)


def _covering(coat: Coat, swatches: Swatches) -> _Covering:
    if picture := coat.picture:
        material = Material(texture_of(picture.asset).solid)
        return _Covering(material, coat.color, (picture.width, picture.height), picture.angle)
    swatch = swatch_for(coat, swatches)
    if swatch is None:
        return _Covering(_PLAIN[coat.use], coat.color)
    is_outdoors, is_turned = coat.use == OUTDOORS, coat.use == "planks" and coat.variant % 2
    return _Covering(
        material=Material(swatch.texture, glows=is_outdoors),
        color=swatch.texture.mean if swatch.name or is_outdoors else coat.color,
        size=(swatch.width, swatch.height),
        degrees=90 if is_turned or coat.use == "wood" else 0,
    )
