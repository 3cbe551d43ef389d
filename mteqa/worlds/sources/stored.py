"""Our own JSON form of a house, which loses nothing, and a hash of a house's content."""

from __future__ import annotations

import gzip
import hashlib
import json
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from attrs import evolve, frozen
from cattrs import Converter
from cattrs.gen import make_dict_unstructure_fn, override

from mteqa.errors import HouseError
from mteqa.files.atomic import replacing
from mteqa.files.schema import Where, structure
from mteqa.files.values import shown
from mteqa.worlds.house.annotations import House, Item, Opening, Room, Scan, Vector
from mteqa.worlds.house.design import Design

FORMAT = "mteqa-house"
VERSION = 2
_SINCE_VERSION_2 = {Room: ("estimated", "floor_area"), Item: ("has_color", "axes", "piece")}
"""These are written only where they differ from their defaults. A house that needs none of them
is still version 1, with the hash that it always had."""

_WRITER = Converter()
_WRITER.register_unstructure_hook(float, float)  # A house built in Python may have 2 for 2.0.
_WRITER.register_unstructure_hook(int, int)
_WRITER.register_unstructure_hook(bool, bool)
for _class, _fields in _SINCE_VERSION_2.items():
    _optional: dict[str, Any] = dict.fromkeys(_fields, override(omit_if_default=True))
    _WRITER.register_unstructure_hook(
        _class, make_dict_unstructure_fn(_class, _WRITER, **_optional)
    )
_FINGERPRINTS = WeakKeyDictionary[House, str]()


@frozen
class _Document:
    rooms: list[Any]
    objects: list[Any]
    openings: list[Any]
    height: float = 2.6
    wall_thickness: float = 0.1
    sun: Vector = (0.45, 0.8, 0.3)
    scan: Any = None
    complete: bool = True
    design: Any = None
    name: Any = None
    format: str = FORMAT
    version: int = VERSION


def _content(house: House) -> dict[str, Any]:
    """In the order on which every stored hash depends."""
    plain = _WRITER.unstructure(house)
    keys = "height", "wall_thickness", "sun", "rooms", "objects", "openings"
    content = {key: plain[key] for key in keys} | ({} if house.complete else {"complete": False})
    return content | ({"design": plain["design"]} if house.design else {})


def _version_of(content: dict[str, Any]) -> int:
    entries = (Room, content["rooms"]), (Item, content["objects"])
    is_new = (
        "complete" in content
        or "design" in content
        or any(
            key in entry
            for cls, listed in entries
            for entry in listed
            for key in _SINCE_VERSION_2[cls]
        )
    )
    return 2 if is_new else 1


def house_to_json(house: House) -> str:
    """One line, with no line end: the whole of a .json file, or a line of a .jsonl file."""
    content = _content(house)
    document = {"format": FORMAT, "version": _version_of(content), "name": house.name} | content
    document |= {"scan": _WRITER.unstructure(house.scan)} if house.scan else {}
    return json.dumps(document, separators=(",", ":"))


def write_house(house: House, path: str | Path) -> None:
    """Gzipped if the name ends in .gz. The same house always gives the same bytes."""
    path, content = Path(path), f"{house_to_json(house)}\n".encode()
    with replacing(path) as stream:
        stream.write(gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content)


def fingerprint(house: House) -> str:
    """Sixteen hex digits of everything in a house but its name, and where its files are."""
    if house not in _FINGERPRINTS:
        scan = [_WRITER.unstructure(evolve(house.scan, dataset=""))] if house.scan else []
        text = json.dumps(_micrometres([*_content(house).values(), *scan]))
        _FINGERPRINTS[house] = hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
    return _FINGERPRINTS[house]


def _micrometres(values: Any) -> list[Any]:
    """Rounded, because the last digit of a sine differs between machines."""
    return [
        round(value * 1e6)
        if (kind := type(value)) is float
        else _micrometres((value | {"file": ""} if "file" in value else value).values())
        if kind is dict
        else _micrometres(value)
        if kind in (tuple, list)
        else value
        for value in values
    ]


def is_stored(document: dict[str, Any]) -> bool:
    return document.get("format") == FORMAT


def read_stored(document: dict[str, Any], name: str) -> House:
    if (version := document.get("version")) not in range(1, VERSION + 1):
        found = f"{name} is in version {shown(version)} of the house format"
        raise HouseError(f"{found}, and this release reads up to {VERSION}. Upgrade mteqa.")
    where = Where(name, "the house", HouseError)
    stored = structure(document, _Document, where)

    def each(entries: list[Any], kind: type, noun: str) -> tuple[Any, ...]:
        places = (where.inside(f"{noun} {index}") for index in range(len(entries)))
        return tuple(map(structure, entries, [kind] * len(entries), places))

    return House(
        name=name,
        rooms=each(stored.rooms, Room, "room"),
        objects=each(stored.objects, Item, "object"),
        openings=each(stored.openings, Opening, "opening"),
        height=stored.height,
        wall_thickness=stored.wall_thickness,
        sun=stored.sun,
        scan=stored.scan and structure(stored.scan, Scan, where.inside("its scan")),
        complete=stored.complete,
        design=stored.design and structure(stored.design, Design, where.inside("its design")),
    )
