"""From the name of a house, or of a set of houses, to the reader that it needs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from mteqa.errors import FileError, HouseError, did_you_mean
from mteqa.files.lines import count_lines, line_at
from mteqa.files.paths import user_path
from mteqa.files.text import parse_json, read_text, stamp, unfenced
from mteqa.files.yamlfile import read_yaml
from mteqa.worlds.house.annotations import House
from mteqa.worlds.recordings.recording import Recording, folder_of, no_annotations
from mteqa.worlds.sources.assets import DATABASE_NAME, find_assets
from mteqa.worlds.sources.box_files import Scene, is_scene_of_boxes, read_scene, scenes_in
from mteqa.worlds.sources.boxes import house_of
from mteqa.worlds.sources.handwritten import read_handwritten
from mteqa.worlds.sources.holodeck import is_holodeck, read_holodeck
from mteqa.worlds.sources.procthor import is_procthor, read_procthor
from mteqa.worlds.sources.stored import is_stored, read_stored
from mteqa.worlds.sources.validation import validate

MAX_SEEDS = 1_000_000

_FORMATS = {
    ".yaml": "yaml",
    ".yml": "yaml",
    ".json": "json",
    ".jsonl": "lines",
    ".ndjson": "lines",
    ".sh3d": "home",
}
_SEEDS = re.compile(r"seed\s*:\s*([0-9]{1,18})(?:\s*\.\.\s*([0-9]{1,18}))?", re.IGNORECASE)
_FURNISHED = re.compile(r"furnished\s*:", re.IGNORECASE)
_SCENE = re.compile(r"habitat\s*:", re.IGNORECASE)
_HOME = re.compile(r"(.*?\.sh3d)\s*(?:#(.*))?", re.IGNORECASE | re.DOTALL)
_NAMING = (
    "A house is named seed:7, house.yaml, home.sh3d, house.json, houses.jsonl.gz#12, "
    "furnished:700, boxes.json#SCENE, habitat:SCENE or walk:DIR."
)


class Lookup(NamedTuple):
    """The files that a house's name may need beside it."""

    assets: Path | None = None
    scene_dataset: Path | None = None

    @classmethod
    def of(cls, assets: str | Path | None, scene_dataset: str | Path | None) -> Lookup:
        return cls(*(user_path(each) if each else None for each in (assets, scene_dataset)))

    def house(self, spec: str | Path | House) -> House:
        return self.relocated(spec) if isinstance(spec, House) else load_house(spec, *self)

    def place(self, spec: str | Path | House) -> House | Recording:
        """A house, or the recorded walk that "walk:DIR" names."""
        if folder_of(spec) is None:
            return self.house(spec)
        from mteqa.worlds.recordings.reading import load_recording

        return load_recording(str(spec))

    def relocated(self, house: House) -> House:
        """A stored Habitat scene is looked for in the dataset that is named now."""
        if house.scan is None or self.scene_dataset is None:
            return house
        from mteqa.worlds.simulators.habitat.scenes import config_at

        dataset = str(config_at(self.scene_dataset, house.name))
        return evolve(house, scan=evolve(house.scan, dataset=dataset))


def is_scene(spec: str | Path) -> bool:
    return bool(_SCENE.match(str(spec).strip()))


def load_house(
    spec: str | Path, assets: str | Path | None = None, scene_dataset: str | Path | None = None
) -> House:
    """The house named "seed:7", "house.yaml", "house.json", "houses.jsonl.gz#12" (from 0),
    "home.sh3d" with any "#LEVEL", "furnished:700", or "habitat:SCENE" of the Habitat dataset
    whose config is `scene_dataset`.

    `assets` is ProcTHOR's asset database. Without it, the database is looked for beside the
    house, one folder up, and in an installed `procthor` package.
    """
    name, lookup = str(spec).strip(), Lookup.of(assets, scene_dataset)
    _refuse_a_walk(name)
    if is_scene(name):
        from mteqa.worlds.simulators.habitat.scenes import load_scene

        return load_scene(name.partition(":")[2], lookup.scene_dataset)
    if _FURNISHED.match(name):
        from mteqa.worlds.sources.furnished import furnished_house

        first, *others = house_names(name)
        if others:
            raise _several(name, 1 + len(others), first)
        return validate(furnished_house(int(first.partition(":")[2])))
    if (seeds := _seeds(name)) is not None:
        if len(seeds) > 1:
            raise _several(name, len(seeds), f"seed:{seeds[0]}")
        from mteqa.worlds.generator import generate_house

        return validate(generate_house(seeds[0]))
    if home := _home(name):
        from mteqa.worlds.sources.homes import read_home

        return validate(read_home(*home, name))
    if scene := scene_of_boxes(name):
        return validate(house_of(scene, name))
    path, index = _split(name)
    if os.path.isdir(path):
        names = _in_folder(path)
        raise HouseError(f"{path} is a folder, and one house is needed, such as {names[0]}.")
    return lookup.relocated(validate(_read(_document(path, index), name, path, lookup.assets)))


def house_names(spec: str | Path, scene_dataset: Path | None = None) -> list[str]:
    """The houses of a set: "seed:0..99" (both included), a JSON Lines file, a folder,
    "habitat:*", or one house."""
    name = str(spec).strip()
    _refuse_a_walk(name)
    if is_scene(name):
        from mteqa.worlds.simulators.habitat.scenes import scene_names

        return scene_names(name.partition(":")[2], scene_dataset)
    if furnished := _FURNISHED.match(name):
        return [f"furnished:{seed}" for seed in _seeds(f"seed:{name[furnished.end() :]}") or ()]
    if (seeds := _seeds(name)) is not None:
        return [f"seed:{seed}" for seed in seeds]
    if (home := _home(name)) and home[1] is not None:
        return [name]
    if scene_of_boxes(name):
        return [name]
    path, index = _split(name)
    if os.path.isdir(path):
        return _in_folder(path)
    if index is None:
        return _in_file(path)
    _line(path, index)
    return [f"{path}#{index}"]


def _refuse_a_walk(name: str) -> None:
    if folder_of(name) is not None:
        raise HouseError(f"{no_annotations(name)}, and this needs them. Use ask, run or eval.")


def houses_by_id(spec: str | Path) -> dict[str, str]:
    """The name of each house of a set, by what a file of questions would call it: a scene by its
    own name, and any other house by its file's, without the ending."""
    found = {}
    for name in house_names(spec):
        file, mark, part = name.rpartition("#")
        is_scene_name = mark and _format(Path(file)) == "json"
        found[part if is_scene_name else Path(name).name.partition(".")[0]] = name
        if mark and _format(Path(file)) == "home":
            found[Path(file).stem], found[f"{Path(file).stem}#{part}"] = file, name
    return found


def building_of(name: str) -> str | None:
    """What the floors of one building have in common. None for a house that is not a floor."""
    if is_scene(name):
        return name.partition("#")[0]
    home = _home(name)
    return home and str(home[0])


def _home(name: str) -> tuple[Path, str | None] | None:
    """The file and the level that "home.sh3d#Attic" names. None for a name of any other form."""
    found = _HOME.fullmatch(os.path.expanduser(name))
    if found is None or os.path.isdir(found[1]):
        return None
    return user_path(found[1]), (found[2] or "").strip() or None


def scene_of_boxes(name: str) -> Scene | None:
    """The scene that "boxes.json#scene0050_00" names. None for a name of any other form."""
    file, mark, wanted = (part.strip() for part in os.path.expanduser(name).rpartition("#"))
    if not mark or _format(Path(file)) != "json" or os.path.exists(name):
        return None
    if not (scenes := _scenes(Path(file), stamp(Path(file)))):
        return None
    if wanted not in scenes:
        hint = did_you_mean(wanted, scenes) or f" It has {len(scenes):,}, such as {min(scenes)}."
        raise HouseError(f'{file} has no scene "{wanted}".{hint}')
    return read_scene(scenes[wanted], name)


@lru_cache(4)
def _scenes(path: Path, _: object) -> dict[str, Any]:
    """Those of a file of boxes. A house of another kind always has "rooms", and is not parsed."""
    text = unfenced(read_text(path))
    return {} if '"rooms"' in text else scenes_in(parse_json(text, path))


def _seeds(name: str) -> range | None:
    if not (match := _SEEDS.fullmatch(name)):
        if re.match(r"seeds?\s*[:=]|seed\s*[0-9]+$", name, re.I) and not os.path.exists(name):
            rule = "Write seed:7 for one house or seed:0..99 for a set, in whole numbers from 0."
            raise HouseError(f'"{name}" is not a seed. {rule}')
        return None
    first, last = int(match[1]), int(match[2] or match[1])
    if last < first:
        raise HouseError(f"{name} runs backwards. Write seed:{last}..{first}.")
    if last - first >= MAX_SEEDS:
        raise HouseError(f"{name} is more than {MAX_SEEDS:,} houses, the limit.")
    return range(first, last + 1)


def _split(name: str) -> tuple[Path, int | None]:
    """The file, which exists, and the number after its "#"."""
    if not name:
        raise HouseError(f"No house is named. {_NAMING}")
    whole = os.path.expanduser(name)
    file, mark, number = (part.strip() for part in whole.rpartition("#"))
    path = Path(file)
    if not mark or os.path.exists(whole) or not (_format(path) or os.path.exists(file)):
        path = Path(whole)
        if not os.path.exists(path) and not path.suffix and len(path.parts) == 1:
            raise FileError(f'"{name}": no such file or folder. {_NAMING}')
        stamp(path)
        return path, None
    stamp(path)
    if _format(path) != "lines":
        raise HouseError(f'{name}: only a .jsonl file has numbered houses. Drop "#{number}".')
    if not re.fullmatch(r"[0-9]{1,18}", number):
        raise HouseError(f'{name}: a house\'s number, from 0, should follow "#", as in {path}#0.')
    return path, int(number)


def _format(path: Path) -> str | None:
    return _FORMATS.get(os.path.splitext(path.name.lower().removesuffix(".gz"))[1])


def _known_format(path: Path) -> str:
    if (form := _format(path)) is None:
        raise FileError(f"{path} is not a .yaml, .json, .jsonl or .sh3d file. {_NAMING}")
    return form


def _in_file(path: Path) -> list[str]:
    if _known_format(path) == "lines":
        return [f"{path}#{index}" for index in range(count_lines(path))]
    if _format(path) == "home":
        from mteqa.worlds.sources.homes import level_names

        return level_names(path)
    scenes: Iterable[str] = ()
    if _format(path) == "json":
        with suppress(FileError):  # It is told when that house is loaded.
            scenes = _scenes(path, stamp(path))
    return [f"{path}#{scene}" for scene in scenes] or [str(path)]


def _in_folder(folder: Path) -> list[str]:
    try:
        files = [path for path in folder.iterdir() if _format(path) and path.is_file()]
    except OSError as error:
        raise FileError(f"{folder} cannot be read: {error.strerror}.") from None
    files = [path for path in files if not path.name.startswith((".", DATABASE_NAME))]
    if not files:
        # Path.glob raises if another program removes a subfolder meanwhile.
        below = (folder / each for each in sorted(glob("*/*", root_dir=folder)))
        inner = [each for each in below if _format(each)]
        hint = f" Did you mean {inner[0].parent}?" if inner else ""
        raise HouseError(f"{folder} holds no .yaml, .json, .jsonl or .sh3d file of houses.{hint}")
    return [name for path in sorted(files, key=_natural) for name in _in_file(path)]


def _natural(path: Path) -> tuple[str, str]:
    """Sorts "house2" before "house10"."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name), path.name


def _several(name: object, count: int, example: str) -> HouseError:
    return HouseError(f"{name} is a set of {count:,} houses, and one is needed, such as {example}.")


def _line(path: Path, index: int) -> str:
    if (line := line_at(path, index)) is None:
        last = count_lines(path) - 1
        raise HouseError(f"{path} has no house #{index}. Its houses are #0 to #{last}.")
    return line


def _document(path: Path, index: int | None) -> object:
    form = _known_format(path)
    if form == "yaml":
        return read_yaml(path)
    if form == "json":
        return _whole_json(path)
    if index is None and line_at(path, 1) is not None:
        raise _several(path, count_lines(path), f"{path}#0")
    line = _line(path, index or 0)
    if line == "[":
        raise FileError(f"{path} is one JSON list. A .jsonl file has a whole house on each line.")
    return parse_json(line, f"{path}#{index or 0}")


def _whole_json(path: Path) -> object:
    text = unfenced(read_text(path))
    first, _, rest = text.strip().partition("\n")
    if first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        raise FileError(f"{path} has a JSON value on each line. Rename it to end in .jsonl.")
    document = parse_json(text, path)
    if isinstance(document, list) and len(document) > 1:
        fix = "Save a set as a .jsonl file, one house to a line."
        raise HouseError(f"{path} is a list of {len(document):,} entries, not a house. {fix}")
    return document[0] if isinstance(document, list) and document else document


def _read(document: object, name: str, path: Path, assets: Path | None) -> House:
    if isinstance(document, dict):
        if is_stored(document):
            return read_stored(document, name)
        if scenes := scenes_in(document):
            raise _several(name, len(scenes), f"{name}#{min(scenes)}")
        if is_scene_of_boxes(document) and _format(path) != "yaml":
            return house_of(read_scene(document, name), name)
        if is_procthor(document):
            reader = read_holodeck if is_holodeck(document) else read_procthor
            return reader(document, name, find_assets(path, assets))
        if _format(path) != "yaml" and not any(key.strip().lower() == "rooms" for key in document):
            raise HouseError(f'{name} is not a house: it has no "rooms". {_NAMING}')
    return read_handwritten(document, name)
