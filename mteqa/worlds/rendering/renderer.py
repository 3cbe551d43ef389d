"""From a house to its mesh and its scene, in the look and with the furniture that a user chose."""

from __future__ import annotations

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from mteqa.errors import InputError, did_you_mean
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.appearance import FLAT, LOOKS, TEXTURED, USUAL, Appearance
from mteqa.worlds.rendering.house_mesh import Shapes, contents_mesh, sun_of
from mteqa.worlds.rendering.mesh import Mesh, join
from mteqa.worlds.rendering.render import Scene
from mteqa.worlds.rendering.shapes import objects_mesh
from mteqa.worlds.rendering.shell import shell_of

# A flat house with our own shapes needs none of these, and they are slow to import.
if TYPE_CHECKING:
    from mteqa.worlds.rendering.furniture.choosing import Furniture
    from mteqa.worlds.rendering.furniture.drawing import Furnisher
    from mteqa.worlds.rendering.lighting.gathering import Light
    from mteqa.worlds.rendering.textures.swatches import Swatches


class Renderer:
    """A user's files are read when it is made, so that a fault in them is told at once.

    scene = Renderer(Appearance(look="textured")).scene(house)
    """

    def __init__(self, appearance: Appearance = USUAL) -> None:
        self.appearance = furniture, look, textures = appearance.with_whole_paths()
        if look and look not in LOOKS:
            raise InputError(
                f'A look is flat or textured, not "{look}".{did_you_mean(look, LOOKS)}'
            )
        if textures and look == FLAT:
            raise InputError("The flat look has no textures. Drop --textures, or --look flat.")
        self.furniture: Furniture | None = None
        if furniture:
            from mteqa.worlds.rendering.furniture.reading import read_furniture

            self.furniture = read_furniture(Path(furniture))
        if textures:
            from mteqa.worlds.rendering.textures.photographs import read_photographs

            self.swatches = read_photographs(Path(textures))

    @cached_property
    def swatches(self) -> Swatches:
        from mteqa.worlds.rendering.textures.swatches import Swatches

        return Swatches()

    @property
    def digest(self) -> str | None:
        """Of the user's files, so that a run is not resumed with others."""
        textures = self.swatches.digest if self.appearance.textures else ""
        return (self.furniture.digest if self.furniture else "") + textures or None

    def is_textured(self, house: House) -> bool:
        if self.appearance.look:
            return self.appearance.look == TEXTURED
        return bool(house.design or self.appearance.textures)

    @property
    def flat_shapes(self) -> Shapes:
        from mteqa.worlds.rendering.furniture.drawing import Furnisher

        return Furnisher(self.furniture, None) if self.furniture else objects_mesh

    def shapes(self, house: House) -> Shapes:
        is_plain = not (self.furniture or house.design or self.is_textured(house))
        return objects_mesh if is_plain else self.furnisher(house)

    def furnisher(self, house: House) -> Furnisher:
        from mteqa.worlds.rendering.furniture.drawing import Furnisher

        return Furnisher(
            self.furniture, self.swatches.for_house(house) if self.is_textured(house) else None
        )

    def mesh(self, house: House, fixtures: bool = False) -> Mesh:
        """With `fixtures`, each door and window has an instance id of its own, as an object has."""
        patches = shell_of(house, sun_of(house), self.is_textured(house), fixtures)
        if patches.textured:
            from mteqa.worlds.rendering.shell.dressing import dressed

            shell = dressed(patches, self.swatches.for_house(house))
        else:
            shell = patches.mesh()
        props = house.design.props if house.design else ()
        drawn = [self.furnisher(house).prop_mesh(prop, sun_of(house)) for prop in props]
        return join([shell, contents_mesh(house, self.shapes(house)), *drawn])

    def scene(self, house: House, fixtures: bool = False) -> Scene:
        return scene_of(self.mesh(house, fixtures), house)


def scene_of(mesh: Mesh, house: House, light: Light | None = None) -> Scene:
    """`light` is the house's, if it has been measured before its mesh changed."""
    if mesh.surfaces is None:
        return Scene.of(mesh)
    from mteqa.worlds.rendering.lighting.lightmaps import lightmaps_of
    from mteqa.worlds.rendering.textured_scene import textured_scene

    return textured_scene(mesh, partial(lightmaps_of, mesh, house, light))
