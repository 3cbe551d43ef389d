"""A library of furniture (.sh3f), matched to our categories by its catalogue's names."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from mteqa.errors import FileError
from mteqa.files.archives import Archive, open_archive
from mteqa.worlds.house.catalog import likeness, typical_size
from mteqa.worlds.house.design import Piece
from mteqa.worlds.rendering.furniture.choosing import Candidate, Furniture, with_look_alikes
from mteqa.worlds.rendering.furniture.textured_model import detail_for
from mteqa.worlds.sweethome.assets import asset_in
from mteqa.worlds.sweethome.catalogs import metres, read_catalog, rotation_of
from mteqa.worlds.sweethome.models import model_of
from mteqa.worlds.sweethome.naming import category_named, kind_by_size, oddness

_ODDEST = 1.62
"""A model whose size is further than this from its category's is something else: a doll's chair."""
_OTHER_THINGS = re.compile(r"(street|outdoor|camping) lamp|garden|changing table|bread box", re.I)
_UNLIKE_OURS = (
    "pool table",
    "tray",
    "high chair",
    "crib",
    "jar",
    "basket",
    "freezer",
    "rug",
    "bath mat",
    "doormat",
)
"""We draw these like other things, but their models could not pass for those."""
_HUNG = ("painting", "mirror", "wall clock", "television", "cabinet")
"""Large things that may be off the floor. A hanging sink or lamp cannot pass for one of ours."""


def read_libraries(paths: Sequence[Path]) -> Furniture:
    return _read(tuple(map(open_archive, paths)))


@lru_cache(4)
def _read(archives: tuple[Archive, ...]) -> Furniture:
    models: dict[str, list[Candidate]] = defaultdict(list)
    unmatched, digest = [], hashlib.sha256()
    for archive in archives:
        for entry in read_catalog(archive, "Furniture"):
            try:
                category, candidate = _category(entry), candidate_of(archive, entry)
            except (FileError, ValueError):
                category = None
            if category and candidate.piece:
                models[category].append(candidate)
                digest.update(f"{category} {candidate.piece.asset.digest}".encode())
            else:
                unmatched.append(entry.get("name", "one with no name"))
    if not models:
        files = ", ".join(str(archive.path) for archive in archives)
        raise FileError(f"No OBJ model in {files} has an English name such as Sofa or Oak table.")
    return Furniture(with_look_alikes(models), digest.hexdigest()[:12], tuple(unmatched))


def _category(entry: Mapping[str, str]) -> str | None:
    size = metres(entry, "width", "height", "depth")
    category = category_named(entry.get("name", ""), size)
    category = category and kind_by_size(category, size)
    if _OTHER_THINGS.search(entry.get("name", "")) or category in _UNLIKE_OURS:
        return None
    if category in ("chair", "armchair") and entry.get("category") == "Office":
        category = "office chair"
    if category is None or entry.get("doorOrWindow") == "true" or oddness(category, size) > _ODDEST:
        return None
    is_hung = float(entry.get("elevation") or 0) > 20 and typical_size(category)[1] > 0.4
    return None if is_hung and likeness(category) not in _HUNG else category


def candidate_of(archive: Archive, entry: Mapping[str, str]) -> Candidate:
    size, model = metres(entry, "width", "height", "depth"), entry.get("model", "").lstrip("/")
    if not model.lower().endswith(".obj"):
        raise ValueError("only OBJ models are read")
    library, creator = archive.path.stem, entry.get("creator", "")
    maker = f"{creator} ({library})" if creator and creator != library else library
    piece = Piece(
        asset_in(archive, model, maker, with_its_folder=True),
        detail_for(size),
        rotation_of(entry.get("modelRotation")),
    )
    load = partial(model_of, piece.asset, piece.upright, piece.detail)
    return Candidate(name=entry.get("name", ""), size=np.array(size), load=load, piece=piece)
