"""Other makers' models and photographs, which a recipe may name, put into training houses."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from attrs import evolve, frozen

from mteqa.dsl.lexicon import canonical
from mteqa.errors import FileError
from mteqa.files.archives import open_archive
from mteqa.worlds.house.annotations import House, Item, Vector, place
from mteqa.worlds.house.catalog import CATALOG, likeness
from mteqa.worlds.house.design import Piece
from mteqa.worlds.rendering.furniture.choosing import Candidate, Furniture
from mteqa.worlds.rendering.furniture.painting import clear_color
from mteqa.worlds.rendering.textures.photographs import read_photographs
from mteqa.worlds.rendering.textures.swatches import Swatches
from mteqa.worlds.sources.furnished import with_model, with_stand_ins
from mteqa.worlds.sweethome.assets import HOW_TO_GET_LIBRARIES, library_folders
from mteqa.worlds.sweethome.catalogs import metres, read_catalog
from mteqa.worlds.sweethome.furniture_libraries import candidate_of, read_libraries
from mteqa.worlds.sweethome.naming import category_named, kind_by_size

OTHER = "object"
"""The category of whatever has none of the others."""
MORE_CATEGORIES = ("fireplace", "water heater", OTHER)
_MODELLED, _STRAYS = 0.85, 0.13
"""The shares of objects that get a model if one fits, and that make way for any model at all."""
_KIN = (
    ("dining table", "coffee table", "console table", "side table"),
    ("dresser", "nightstand"),
    ("cabinet", "sideboard", "tv stand"),
    ("counter", "kitchen island"),
    ("television", "monitor"),
    ("sofa", "armchair"),
)
"""Categories that differ mostly in size, so that a model of one can be stretched into another."""
_BORROWED, _CHOICES = 0.5, 3
_SMALL, _LARGE = 0.6, 2.6
"""Metres along the longest side of what may stand on furniture, and of what may stand indoors."""


class Stray(NamedTuple):
    """A model at the size and the height that its maker gave it."""

    category: str
    candidate: Candidate
    elevation: float


@frozen(eq=False)
class Libraries:
    files: tuple[Path, ...]
    furniture: Furniture | None
    strays: tuple[Stray, ...]
    swatches: Swatches

    @classmethod
    def open(cls, names: Sequence[str], categories: Sequence[str]) -> Libraries:
        """Each is a path, or a file in the folders of libraries. A missing one is left out."""
        files = []
        for name in names:
            paths = Path(name), *(folder / name for folder in library_folders())
            if found := next(filter(Path.exists, paths), None):
                files.append(found)
            else:
                warnings.warn(f"Training without {name}. {HOW_TO_GET_LIBRARIES}", stacklevel=2)
        models = [file for file in files if file.suffix.lower() == ".sh3f"]
        pictures = [file for file in files if file not in models]
        if pictures[1:]:
            raise FileError("A recipe names one library or folder of textures, and no more.")
        return cls(
            files=tuple(files),
            furniture=with_stand_ins(read_libraries(models)) if models else None,
            strays=tuple(stray for file in models for stray in _strays(file, categories)),
            swatches=read_photographs(pictures[0]) if pictures else Swatches(),
        )

    @property
    def digest(self) -> str:
        return (self.furniture.digest if self.furniture else "") + self.swatches.digest

    def furnished(self, house: House, rng: Random) -> House:
        if self.furniture is None:
            return house
        children = defaultdict(list)
        for item in house.objects:
            children[item.parent].append(item)
        items = []
        for item in house.objects:
            if not children[item.id] and not item.enclosed and rng.random() < _STRAYS:
                item = self._stray_for(item, rng)
            elif (few := self._few_for(item, rng)).model_for(item) and rng.random() < _MODELLED:
                modelled, held = with_model(item, children[item.id], few)
                item = modelled if len(held) == len(children[item.id]) else item
            items.append(item)
        return evolve(house, objects=tuple(items))

    def _few_for(self, item: Item, rng: Random) -> Furniture:
        """Given them all, an object takes the model that fits it best, and most are never seen."""
        assert self.furniture is not None
        models, name = self.furniture.models, canonical(item.category)
        own = models.get(name) or models.get(likeness(name)) or ()
        kin = [
            model for names in _KIN if name in names for n in names for model in models.get(n, ())
        ]
        pool = kin if kin and rng.random() < _BORROWED else own
        return Furniture({name: rng.sample(pool, min(len(pool), _CHOICES))})

    def _stray_for(self, item: Item, rng: Random) -> Item:
        is_held, is_hung = item.parent is not None, item.parent is None and item.bottom > 0.05
        fitting = [
            stray
            for stray in self.strays
            if (
                stray.elevation > 0.2
                if is_hung
                else is_held == (max(stray.candidate.size) < _SMALL)
            )
        ]
        if not fitting:
            return item
        category, candidate, elevation = rng.choice(fitting)
        scale, piece = rng.uniform(0.85, 1.15), candidate.piece
        width, height, depth = (scale * rng.uniform(0.9, 1.1) * each for each in candidate.size)
        size: Vector = width, height, depth
        back = 0 if is_held else (item.size[2] - depth) / 2
        [(x, z)] = place(((0, back),), item.center[0], item.center[2], item.yaw)
        center = x, (item.bottom if is_held else elevation) + height / 2, z
        assert isinstance(piece, Piece)
        color, has_color = clear_color(candidate.textured)
        if rng.random() < 0.4:
            piece, color, has_color = evolve(piece, repainted=True), item.color, True
        return Item(
            id=item.id,
            category=category,
            room=item.room,
            center=center,
            size=size,
            yaw=item.yaw,
            color=color,
            style=item.style,
            parent=item.parent,
            has_color=has_color,
            piece=piece,
        )


def _strays(file: Path, categories: Sequence[str]) -> Iterator[Stray]:
    archive = open_archive(file)
    for entry in read_catalog(archive, "Furniture"):
        try:
            size, candidate = (
                metres(entry, "width", "height", "depth"),
                candidate_of(archive, entry),
            )
            elevation = float(entry.get("elevation") or 0) / 100
        except (FileError, ValueError):
            continue
        is_outdoor = entry.get("category") in ("Exterior", "Vehicles")
        if is_outdoor or entry.get("doorOrWindow") == "true" or not 0.1 < max(size) < _LARGE:
            continue
        name = kind_by_size(category_named(entry.get("name", ""), size) or OTHER, size)
        name = name if name in categories else likeness(name)
        is_known = name in CATALOG or name in categories
        yield Stray(name if is_known else OTHER, candidate, elevation)
