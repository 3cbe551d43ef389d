"""ProcTHOR's assets: the type and box of each, from its database or else from its id."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from attrs import frozen

from mteqa.dsl.lexicon import canonical, is_known, is_room
from mteqa.errors import FileError
from mteqa.files.text import parse_json, read_text, stamp
from mteqa.worlds.house.annotations import Vector

DATABASE_NAME = "asset-database.json"

# Words in asset ids that the lexicon does not read as the database's type.
_ID_WORDS = {
    "bin": "garbage can",
    "photo": "painting",
    "office chair": "chair",
    "bnyd salt": "salt shaker",
}


@frozen
class Asset:
    category: str
    size: Vector


@frozen
class Assets:
    by_id: Mapping[str, Asset]
    database: Path | None
    """None if there is no database to be found."""


def find_assets(house_file: Path, given: Path | None) -> Assets:
    path = given or next(filter(os.path.isfile, _places(house_file)), None)
    if path is None:
        return Assets({}, None)
    if os.path.isdir(path):
        path = Path(path, DATABASE_NAME)
    return _read_database(Path(path), stamp(Path(path)))


def _places(house_file: Path) -> Iterator[Path]:
    folder = Path(os.path.abspath(house_file)).parent
    for place in (folder, folder.parent):
        yield place / DATABASE_NAME
        yield place / f"{DATABASE_NAME}.gz"
    # The package is found but not imported: that would start its simulator's dependencies.
    if package := find_spec("procthor"):
        for root in package.submodule_search_locations or ():
            yield Path(root, "databases", DATABASE_NAME)


@lru_cache(maxsize=4)
def _read_database(path: Path, version: object) -> Assets:
    document = parse_json(read_text(path), path)
    try:
        by_id = {
            entry["assetId"]: Asset(
                canonical(entry.get("objectType", kind)),
                (float(box["x"]), float(box["y"]), float(box["z"])),
            )
            for kind, entries in document.items()
            for entry in entries
            for box in [entry["boundingBox"]]
        }
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        by_id = {}
    if not by_id:
        shape = 'maps each type to a list of assets with "assetId" and "boundingBox"'
        raise FileError(f"{path} is not ProcTHOR's {DATABASE_NAME}, which {shape}.")
    return Assets(by_id, path)


@lru_cache(maxsize=4096)
def spelt_category(asset_id: str) -> str | None:
    """The object that an id such as "Bath_Towel_Holder1" or "RoboTHOR_sofa_alrid" names."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", asset_id[:100])]
    if len(asset_id) >= 20 and re.fullmatch(r"[0-9a-f-]+", asset_id):
        return None
    for length in (3, 2, 1):
        names = [" ".join(words[at : at + length]) for at in range(len(words) - length + 1)]
        if special := next((name for name in names if name in _ID_WORDS), None):
            return _ID_WORDS[special]
        # A RoboTHOR id goes on to a brand. In any other the head comes last: "Towel_Statue".
        for name in names if asset_id.startswith("RoboTHOR") else reversed(names):
            if is_known(name) and not is_room(name):
                return canonical(name)
    return None
