"""A user's folder of models, matched to categories by their names or by a YAML file."""

from __future__ import annotations

import hashlib
import re
import warnings
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from attrs import field, frozen

from mteqa.dsl.lexicon import canonical, is_known, is_room, singular
from mteqa.dsl.vocabulary import OBJECTS, STRUCTURE
from mteqa.errors import FileError, did_you_mean
from mteqa.files.paths import user_path
from mteqa.files.schema import Entry, Where, structure
from mteqa.files.text import missing, stamp
from mteqa.files.values import shown
from mteqa.files.yamlfile import read_yaml
from mteqa.worlds.house.catalog import typical_size
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.rendering.furniture.choosing import (
    Candidate,
    Furniture,
    together,
    with_look_alikes,
)
from mteqa.worlds.rendering.furniture.models import Model
from mteqa.worlds.rendering.furniture.textured_model import (
    TexturedModel,
    detail_for,
    textured_model,
)
from mteqa.worlds.rendering.gltf import parts_in, read_mesh
from mteqa.worlds.sweethome.furniture_libraries import read_libraries

_SUFFIXES = ".glb", ".gltf", ".obj"
_LISTS = "furniture.yaml", "furniture.yml"
_AXES = {
    f"{sign}{axis}": way * np.eye(3)[at]
    for at, axis in enumerate("xyz")
    for sign, way in (("+", 1), ("-", -1))
}
_MOST_WORDS = 6


@frozen
class _Listing(Entry):
    folder: str = "."
    up: str = "+y"
    front: str = ""
    models: Annotated[dict[str, Any], 'pairs such as "sofa: [couch.glb, settee*.obj]"'] = field(
        factory=dict
    )
    ignore: Any = field(factory=list)


class Plan(NamedTuple):
    """Which files draw what."""

    files: tuple[tuple[str, Path], ...]
    """Each with its category."""
    unmatched: tuple[Path, ...]
    up: str = "+y"
    front: str = "+z"
    """glTF's own conventions."""


def category_of(stem: str) -> str | None:
    """The longest known name that a file's words make, in any order; and of those, the first.

    >>> category_of("tableCoffeeSquare"), category_of("office_chair_02"), category_of("wallHalf")
    ('coffee table', 'office chair', None)
    """
    words = re.sub(r"[\W\d_]+", " ", singular(stem)).split()[:_MOST_WORDS]
    for length in range(min(3, len(words)), 0, -1):
        for name in map(" ".join, permutations(words, length)):
            if is_known(name) and not is_room(name) and canonical(name) not in STRUCTURE:
                return canonical(name)
    return None


def plan_of(path: Path) -> Plan:
    """`path` is a folder, which may hold a furniture.yaml; or such a file, by any name."""
    if not path.exists():
        raise FileError(f"{missing(path)} It is wanted for its furniture, as --furniture names.")
    lists = (
        [path]
        if path.is_file()
        else [file for file in path.iterdir() if file.name.lower() in _LISTS]
    )
    if path.is_file() and path.suffix.lower() not in (".yaml", ".yml"):
        kinds = "a folder of models, a YAML file that lists them, or a .sh3f library"
        raise FileError(f"{path}: furniture is {kinds}.")
    document = (read_yaml(lists[0]) or {}) if lists else {}
    listing = structure(document, _Listing, Where(lists[0] if lists else path, "the furniture"))
    where, listed = listing.where, listing.models
    folder = (lists[0].parent if lists else path) / user_path(listing.folder)
    if not folder.is_dir():
        raise where.error(f"there is no folder {folder}.", "folder")
    found = sorted(
        each
        for each in folder.rglob("*")
        if each.suffix.lower() in _SUFFIXES and each.is_file() and not each.name.startswith(".")
    )
    if not found:
        raise FileError(f"{folder} holds no model: no file that ends in {', '.join(_SUFFIXES)}.")
    ignored = _matching(where, "ignore", listing.ignore, found, folder)
    for name in map(str, listed):
        if is_room(name):
            raise where.error(f'"{name}" is a room, and models are listed by object.', "models")
        if not is_known(name):
            hint = did_you_mean(name, OBJECTS)
            warnings.warn(
                f'{where.file}: only a house that has a "{name}" uses it.{hint}', stacklevel=2
            )
    files = [
        (canonical(str(category)), each)
        for category, patterns in listed.items()
        for each in _matching(where, "models", patterns, found, folder)
        if each not in ignored
    ]
    taken = {*ignored, *(each for _, each in files)}
    named = [
        (category_of(entry.stem) or category_of(entry.relative_to(folder).parent.name), entry)
        for entry in found
        if entry not in taken
    ]
    files += [(category, each) for category, each in named if category]
    if not files:
        raise FileError(
            f"No model in {folder} is named after a kind of object, as sofa_2.glb is. Rename "
            f"them, or list them in {_LISTS[0]}, as in: models: {{sofa: {found[0].name}}}"
        )
    up, front = _axis(where, "up", listing.up), _axis(where, "front", listing.front)
    up = up or "+y"
    front = front or ("-y" if up[1] == "z" else "+z")
    if up[1] == front[1]:
        raise where.error('"up" and "front" must be different axes.', "front")
    return Plan(tuple(files), tuple(each for category, each in named if not category), up, front)


def _axis(where: Where, key: str, typed: str) -> str:
    written = typed.lower().replace(" ", "").replace("\u2212", "-")
    if (axis := f"+{written}" if len(written) == 1 else written) and axis not in _AXES:
        raise where.wrong(key, f"one of {', '.join(_AXES)}")
    return axis


def _matching(
    where: Where, key: str, patterns: object, found: list[Path], folder: Path
) -> list[Path]:
    """A pattern fits a file's name or its path in the folder, with or without the ending."""
    matched: dict[Path, None] = {}
    for pattern in patterns if isinstance(patterns, list) else [patterns]:
        if not isinstance(pattern, str | int):
            raise where.error(f"a model is named by its file, not by {shown(pattern)}.", key)
        wanted = str(pattern).strip().replace("\\", "/").removeprefix("./").casefold()
        own = [
            each
            for each in found
            for inner in [each.relative_to(folder)]
            for name in (each.name, each.stem, inner.as_posix(), inner.with_suffix("").as_posix())
            if name.casefold() == wanted or fnmatchcase(name.casefold(), wanted)
        ]
        if not own and key == "models":
            hint = did_you_mean(str(pattern), [each.name for each in found])
            raise where.error(f'no model in {folder} is called "{pattern}".{hint}', key)
        matched |= dict.fromkeys(own)
    return list(matched)


def read_furniture(path: Path) -> Furniture:
    """`path` is a folder of models or of Sweet Home 3D libraries, a YAML file, or one library."""
    libraries = [path] if path.is_file() else sorted(path.glob("[!.]*"))
    libraries = [library for library in libraries if library.suffix.lower() == ".sh3f"]
    has_models = any(each.suffix.lower() in _SUFFIXES for each in path.rglob("[!.]*"))
    if libraries and not has_models:
        return read_libraries(libraries)
    plan = plan_of(path)
    loose = _read(plan, tuple(stamp(file) for _, file in plan.files))
    return together(loose, read_libraries(libraries)) if libraries else loose


@lru_cache(2)
def _read(plan: Plan, _: object) -> Furniture:
    up, back = _AXES[plan.up], -_AXES[plan.front]
    axes, models = np.stack([np.cross(up, back), up, back], axis=1), defaultdict(list)
    digest = hashlib.sha256()
    for category, file in plan.files:
        mesh = read_mesh(file, backs=True)
        digest.update(category.encode() + (mesh.triangles @ axes).tobytes() + mesh.colors.tobytes())
        if not np.ptp(mesh.triangles, axis=(0, 1)).any():
            raise FileError(f"{file} has no size.")
        flat = Model.of(file.name, mesh.triangles @ axes, mesh.colors)
        load = partial(_textured, file, axes, detail_for(typical_size(category)))
        models[category].append(Candidate(name=file.name, size=flat.size, load=load, flat=flat))
    unmatched = tuple(file.name for file in plan.unmatched)
    return Furniture(with_look_alikes(models), digest.hexdigest()[:12], unmatched)


def _textured(file: Path, axes: Floats, detail: int) -> TexturedModel:
    """The cache's key is what the file holds, since its textures may be in other files."""
    parts, digest = parts_in(file), hashlib.blake2b(axes.tobytes(), digest_size=16)
    for part in parts:
        skin = part.skin
        digest.update(part.triangles.tobytes() + part.colors.tobytes())
        digest.update(f"{skin.name} {skin.opacity} {part.two_sided}".encode())
        if skin.picture is not None and skin.uv is not None:
            digest.update(skin.picture().tobytes() + skin.uv.tobytes())
    return textured_model(str(file), digest.hexdigest(), lambda: parts, axes, detail)
