"""A Sweet Home 3D model: an OBJ entry of a zip, with its materials and textures beside it."""

from __future__ import annotations

import hashlib
import io
import json
import posixpath
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from mteqa.errors import FileError
from mteqa.files.archives import Archive
from mteqa.files.text import printable
from mteqa.worlds.house.design import Asset, Matrix
from mteqa.worlds.rendering.furniture.textured_model import TexturedModel, textured_model
from mteqa.worlds.rendering.gltf.parts import Part
from mteqa.worlds.sweethome.assets import archive_of

_FACING_AWAY = np.diag([-1.0, 1.0, -1.0])
"""Sweet Home 3D's models face +z, and ours -z."""
_ALL_MATERIALS, _PANE = "all.mtl", "sweethome3d_window_pane"
_PANE_GROUP = re.compile(rf"(?m)^[go] +{_PANE}.*\n(?:(?![go] ).*\n)*")
_USE = re.compile(r"(?m)^usemtl[ \t]+(.*\S)")


@lru_cache(256)
def model_of(asset: Asset, upright: Matrix, detail: int) -> TexturedModel:
    """It is read from its zip only if it is not in the cache."""
    name = Path(asset.file, printable(asset.entry))

    def read() -> list[Part]:
        from mteqa.worlds.rendering.gltf import checked_parts

        archive = archive_of(asset, with_its_folder=True)
        return checked_parts(name, lambda: _parts(archive, asset.entry, name))

    key = hashlib.blake2b(f"{asset.digest} {upright}".encode(), digest_size=12).hexdigest()
    return textured_model(str(name), key, read, np.transpose(upright) @ _FACING_AWAY, detail)


def _parts(archive: Archive, entry: str, name: Path) -> list[Part]:
    import trimesh

    from mteqa.worlds.rendering.gltf.other_formats import parts_of

    text = archive.read(entry).decode("latin-1").replace("\r\n", "\n") + "\n"
    if not re.search(r"(?m)^[ \t]*f[ \t]+-?\d", text):
        raise FileError(f"{name} is not an OBJ model.")
    files = _Files(archive, posixpath.dirname(entry))
    own = [files.text(each) for each in re.findall(r"(?m)^mtllib[ \t]+(.*\S)", text)]
    files.materials = "\n".join([_standard_materials(), *own])
    known = set(re.findall(r"(?m)^[ \t]*newmtl[ \t]+(.*\S)", files.materials))
    text = _USE.sub(lambda use: use[0] if use[1] in known else "usemtl default", text)
    text = _PANE_GROUP.sub(lambda group: _USE.sub(f"usemtl {_PANE}", group[0]), text)
    text = f"mtllib {_ALL_MATERIALS}\nusemtl default\n" + re.sub(r"(?m)^(mtllib|#).*", "", text)
    resolver: Any = files
    scene = trimesh.load_scene(io.BytesIO(text.encode()), "obj", resolver=resolver, process=False)
    return [part for part in parts_of(scene, name, two_sided=True) if part.skin.opacity > 0]


class _Files:
    """Gives trimesh the files that a model names, from the model's folder in the zip."""

    def __init__(self, archive: Archive, folder: str) -> None:
        self._archive, self._folder, self.materials = archive, folder, ""

    def text(self, name: str) -> str:
        """Nothing, if there is no such file. Sweet Home 3D goes on without it too."""
        try:
            return self.get(name).decode("latin-1").replace("\r\n", "\n")
        except KeyError:
            return ""

    def get(self, name: str) -> bytes:
        if name == _ALL_MATERIALS:
            return self.materials.encode()
        # A texture's name may come after options, as in "-s 2 2 1 oak.jpg".
        for written in name.strip(), name.split()[-1]:
            entry = posixpath.normpath(posixpath.join(self._folder, written.replace("\\", "/")))
            if entry in self._archive.entries:
                return self._archive.read(entry)
        raise KeyError(name)

    __getitem__ = get


@cache
def _standard_materials() -> str:
    """Wavefront's traditional materials, which a model may use by name without defining them."""
    colors = json.loads(Path(__file__).with_name("standard_materials.json").read_text())
    lines = []
    for name, color in {**colors, _PANE: "#dde6ee50"}.items():
        red, green, blue, *opacity = (level / 255 for level in bytes.fromhex(color[1:]))
        lines += [f"newmtl {name}", f"Kd {red} {green} {blue}", *(f"d {each}" for each in opacity)]
    return "\n".join(lines)
