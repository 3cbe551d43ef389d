"""The houses of the benchmark `furnished`: generated ones, with only other makers' furniture.

Each split has its own makers and its own textures. An object is left out if its split has no model
for it, so nothing that a test house shows is in a training house.
"""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from attrs import evolve

from mteqa.errors import FileError
from mteqa.worlds.generator import generate_house
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.house.design import Design, Split
from mteqa.worlds.house.room_types import UNNAMED, signs_of, type_scores
from mteqa.worlds.rendering.furniture.choosing import Furniture
from mteqa.worlds.rendering.furniture.painting import clear_color
from mteqa.worlds.sweethome.assets import HOW_TO_GET_LIBRARIES, library_folders
from mteqa.worlds.sweethome.furniture_libraries import read_libraries

LIBRARIES: dict[Split, tuple[str, ...]] = {
    "train": ("Scopia", "KatorLegaz"),
    "val": ("BlendSwap-CC-BY",),
    "test": ("BlendSwap-CC-0",),
}
_HELD_OUT: dict[Split, range] = {"val": range(600, 700), "test": range(700, 800)}
"""Any other seed is a training house."""
_STAND_INS = {
    "bookshelf": "shelving unit",
    "coffee table": "dining table",
    "console table": "dining table",
    "dresser": "nightstand",
    "kitchen island": "counter",
    "monitor": "television",
    "shelving unit": "bookshelf",
    "side table": "dining table",
    "sideboard": "cabinet",
    "tv stand": "cabinet",
}
"""For a category that a maker lacks, one whose models look like it once they have its size."""


def furnished_house(seed: int) -> House:
    split: Split = next((name for name, seeds in _HELD_OUT.items() if seed in seeds), "train")
    house, furniture = generate_house(seed), with_stand_ins(read_libraries(libraries_of(split)))
    children = defaultdict(list)
    for item in house.objects:
        if furniture.model_for(item) and not item.enclosed:
            children[item.parent].append(item)
    kept, waiting = {}, children[None]
    for item in waiting:
        kept[item.id], held = with_model(item, children[item.id], furniture)
        waiting += held
    numbers = {old: new for new, old in enumerate(sorted(kept))}
    objects = tuple(
        evolve(
            kept[old],
            id=new,
            parent=None if (parent := kept[old].parent) is None else numbers[parent],
        )
        for old, new in numbers.items()
    )
    rooms = tuple(_as_it_looks(room, objects) for room in house.rooms)
    return evolve(
        house, name=f"furnished:{seed}", rooms=rooms, objects=objects, design=Design(textures=split)
    )


def with_stand_ins(furniture: Furniture) -> Furniture:
    stand_ins = {
        name: furniture.models[other]
        for name, other in _STAND_INS.items()
        if other in furniture.models
    }
    return evolve(furniture, models={**stand_ins, **furniture.models})


def libraries_of(split: Split) -> list[Path]:
    found, folders = [], library_folders()
    for name in LIBRARIES[split]:
        paths = [
            folder / f"{name}.sh3f" for folder in folders if (folder / f"{name}.sh3f").is_file()
        ]
        if not paths:
            looked = " or ".join(map(str, folders))
            raise FileError(
                f"furnished needs Sweet Home 3D's furniture, and there is no "
                f"{name}.sh3f in {looked}. {HOW_TO_GET_LIBRARIES}"
            )
        found.append(paths[0])
    return found


def with_model(item: Item, children: list[Item], furniture: Furniture) -> tuple[Item, list[Item]]:
    """The object with a model, and those of the things on it that the model holds.

    Half of the objects keep their makers' colours. The others are painted, or a model would
    always have the same answer.
    """
    best = None
    for candidate, fit, unsupported in furniture.fits_for(item, children):
        if best is None or len(unsupported) < len(best[2]):
            best = candidate, fit, unsupported
        if not unsupported:
            break
    assert best is not None
    (candidate, fit, unsupported), is_painted = best, item.style // 13 % 2 == 0
    assert candidate.piece is not None
    color, has_color = (item.color, True) if is_painted else clear_color(fit.model)
    piece = evolve(candidate.piece, shape=fit.shape, heights=fit.heights, repainted=is_painted)
    held = [child for child in children if child not in unsupported]
    return evolve(item, piece=piece, color=color, has_color=has_color), held


def _as_it_looks(room: Room, objects: tuple[Item, ...]) -> Room:
    """A garage that has lost its car and its workbench is no longer called one."""
    scores = type_scores(item.category for item in objects if item.room == room.id)
    return evolve(room, type=UNNAMED) if signs_of(room.type) and not scores[room.type] else room
