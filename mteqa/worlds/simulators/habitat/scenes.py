"""From `habitat:SCENE`, with `#1` for a floor, to a House."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from mteqa.errors import FileError, HouseError, did_you_mean
from mteqa.files.text import stamp
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulators.habitat.hm3d_labels import find_corrections
from mteqa.worlds.simulators.habitat.reading import read_house
from mteqa.worlds.simulators.habitat.stage import OPEN_SCENES, Stage, library, opened, scene_copies

_NAME = re.compile(r"\s*(?P<scene>.*?)\s*(?:#\s*(?P<floor>[0-9]{1,3}))?\s*", re.S)


def config_at(path: Path | None, name: str) -> Path:
    """`path` is the config, or a folder with only one."""
    library()
    if path is None:
        raise HouseError(
            f"{name} is a Habitat scene. Name its dataset with --scene-dataset CONFIG."
        )
    found = sorted(path.glob("*.scene_dataset_config.json")) if path.is_dir() else [path]
    if len(found) != 1:
        which = f"Name one: {', '.join(each.name for each in found)}." if found else ""
        raise FileError(f"{path} holds {len(found)} .scene_dataset_config.json files. {which}")
    return Path(os.path.abspath(found[0]))


def _meant(dataset: Path, pattern: str) -> dict[str, list[str]]:
    """By its name, a pattern, or a part of its path that is a folder's or a file's whole name."""
    scenes = scene_copies(dataset)
    if not scenes:
        raise HouseError(f"{dataset} lists no scene that exists. Are its files where it says?")
    by_name = {name: own for name, own in scenes.items() if fnmatchcase(name, pattern or "*")}
    found = by_name or {
        name: copies
        for name, copies in scenes.items()
        if any(f"/{pattern}/" in f"/{handle}/" for handle in copies)
    }
    if not found:
        hint = did_you_mean(pattern, scenes) or f" It has {', '.join(list(scenes)[:5])}"
        more = "" if hint[-1] == "?" else ", ..." if len(scenes) > 5 else "."
        raise HouseError(f'{dataset} has no scene "{pattern}".{hint}{more}')
    return found


def scene_names(written: str, path: Path | None) -> list[str]:
    """`written` follows "habitat:". It is scenes or patterns, with commas between them."""
    dataset, names = config_at(path, f"habitat:{written}"), []
    for found in filter(None, map(_NAME.fullmatch, written.split(","))):
        floor = f"#{found['floor']}" if found["floor"] else ""
        names += [f"habitat:{name}{floor}" for name in _meant(dataset, found["scene"])]
    return list(dict.fromkeys(names))


def load_scene(written: str, path: Path | None) -> House:
    name, *others = scene_names(written, path)
    if others:
        count = f"{len(others) + 1:,} scenes"
        raise HouseError(f"habitat:{written} is {count}, and one is needed, such as {name}.")
    scene, _, floor = name.removeprefix("habitat:").partition("#")
    stage = open_scene(dataset := config_at(path, name), scene)
    level = int(floor) if floor else None
    found = stage.annotations()
    corrections = find_corrections(dataset) if found.are_hm3d else {}
    return read_house(name, str(dataset), scene, level, found, stage.draw, corrections)


def open_scene(dataset: Path, scene: str, most: int = OPEN_SCENES) -> Stage:
    if not dataset.exists():
        raise FileError(f"{dataset}, which holds the scene {scene}, is gone. Give --scene-dataset.")
    return opened((dataset, stamp(dataset), scene), partial(_stage, dataset, scene), most)


def _stage(dataset: Path, scene: str) -> Stage:
    """mteqa 0.1 could store a scene under its folder's name, "val", and meant the last in it."""
    copies = max(_meant(dataset, scene).values(), key=lambda own: Path(own[0]).parts[-2:])
    return Stage(dataset, copies[0])
