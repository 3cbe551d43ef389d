"""Our own JSON form of a house, which loses nothing, and a hash of a house's content."""

from __future__ import annotations

import gzip
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from mteqa.errors import HouseError
from mteqa.files.atomic import replacing
from mteqa.files.fields import read_fields, shown
from mteqa.worlds.house import House, Item, Opening, Room, Scan

FORMAT = "mteqa-house"
VERSION = 1

_Convert = Callable[[Any], Any]
"""Returns a value in its one proper type, or raises a ValueError that says what that is."""


def _number(value: Any) -> float:
    if type(value) is float:
        return value
    if isinstance(value, bool) or not hasattr(value, "__float__") or abs(value) > 1e30:
        raise ValueError("numbers")
    return float(value)


def _whole(value: Any) -> int:
    if type(value) is not int and not _number(value).is_integer():
        raise ValueError("whole numbers")
    return int(value)


def _exactly(kind: type, words: str) -> _Convert:
    def convert(value: Any) -> Any:
        if not isinstance(value, kind):
            raise ValueError(words)
        return value

    return convert


def _one_of(*options: object) -> _Convert:
    def convert(value: Any) -> Any:
        if value not in options:
            raise ValueError(" or ".join(map(json.dumps, options)))
        return options[options.index(value)]

    return convert


def _tuple(part: _Convert, length: int | None = None) -> _Convert:
    def convert(value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or length not in (None, len(value)):
            raise ValueError(f"a list of {length}" if length else "a list")
        return tuple(map(part, value))

    return convert


def _optional(convert: _Convert) -> _Convert:
    return lambda value: None if value is None else convert(value)


_text, _flag, _list = _exactly(str, "text"), _one_of(True, False), _exactly(list, "a list")
_point, _vector, _rgb = _tuple(_number, 2), _tuple(_number, 3), _tuple(_whole, 3)
_PARTS: dict[str, type] = {"rooms": Room, "objects": Item, "openings": Opening}
_FIELDS: dict[type, dict[str, _Convert]] = {
    House: {"height": _number, "wall_thickness": _number, "sun": _vector},
    Scan: {
        "dataset": _text,
        "scene": _text,
        "floor": _number,
        "ids": _tuple(_whole),
        "digest": _text,
    },
    Room: {
        "id": _whole,
        "type": _text,
        "outline": _tuple(_point),
        "wall_color": _rgb,
        "floor_color": _rgb,
        "flooring": _one_of("plain", "planks", "tiles"),
        "light": _vector,
    },
    Opening: {
        "kind": _one_of("door", "open", "window", "front door"),
        "start": _point,
        "end": _point,
        "bottom": _number,
        "top": _number,
    },
    Item: {
        "id": _whole,
        "category": _text,
        "room": _whole,
        "center": _vector,
        "size": _vector,
        "yaw": _number,
        "color": _text,
        "style": _whole,
        "parent": _optional(_whole),
        "enclosed": _flag,
        "levels": _tuple(_number),
        "outline": _optional(_tuple(_point)),
        "estimated": _flag,
    },
}
_REQUIRED = {
    kind: [field.name for field in attrs.fields(kind) if field.default is attrs.NOTHING]
    for kind in (*_PARTS.values(), Scan)
}


def _plain(thing: object) -> dict[str, Any]:
    return {key: convert(getattr(thing, key)) for key, convert in _FIELDS[type(thing)].items()}


def _content(house: House) -> dict[str, Any]:
    return _plain(house) | {key: list(map(_plain, getattr(house, key))) for key in _PARTS}


def house_to_json(house: House) -> str:
    """One line, with no line end: the whole of a .json file, or a line of a .jsonl file."""
    document = {"format": FORMAT, "version": VERSION, "name": house.name} | _content(house)
    document |= {"scan": _plain(house.scan)} if house.scan else {}
    return json.dumps(document, separators=(",", ":"))


def write_house(house: House, path: Path) -> None:
    """Gzipped if the name ends in .gz. The same house always gives the same bytes."""
    content = f"{house_to_json(house)}\n".encode()
    with replacing(path) as stream:
        stream.write(gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content)


def fingerprint(house: House) -> str:
    """Sixteen hex digits that follow everything in a house but its name, and where its scene is."""
    scan = [_plain(attrs.evolve(house.scan, dataset=""))] if house.scan else []
    text = json.dumps(_micrometres([*_content(house).values(), *scan]))
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _micrometres(values: Any) -> list[Any]:
    """Rounded, because the last digit of a sine differs between machines."""
    return [
        round(value * 1e6)
        if (kind := type(value)) is float
        else _micrometres(value.values() if kind is dict else value)
        if kind in (tuple, list, dict)
        else value
        for value in values
    ]


def is_stored(document: dict[str, Any]) -> bool:
    return document.get("format") == FORMAT


def read_stored(document: dict[str, Any], name: str) -> House:
    if (version := document.get("version")) != VERSION:
        found = f"{name} is in version {shown(version)} of the house format"
        raise HouseError(f"{found}, and this release reads version {VERSION}. Upgrade mteqa.")
    header = dict.fromkeys(("format", "version", "name"), lambda value: value)
    known = header | _FIELDS[House] | dict.fromkeys(_PARTS, _list) | {"scan": lambda value: value}
    values = _converted(document, name, "the house", known, list(_PARTS))
    for key, kind in _PARTS.items():
        values[key] = tuple(
            kind(**_converted(entry, name, f"{key[:-1]} {index}", _FIELDS[kind], _REQUIRED[kind]))
            for index, entry in enumerate(values[key])
        )
    if "scan" in values:
        values["scan"] = Scan(
            **_converted(values["scan"], name, "its scan", _FIELDS[Scan], _REQUIRED[Scan])
        )
    return House(name, **{key: value for key, value in values.items() if key not in header})


def _converted(
    entry: object, name: str, what: str, known: dict[str, _Convert], required: list[str]
) -> dict[str, Any]:
    fields = read_fields(entry, name, what, known, error_type=HouseError)
    for key in required:
        fields.get(key)
    values = {}
    for key, value in fields.values.items():
        try:
            values[key] = known[key](value)
        except ValueError as expected:
            raise fields.error(f'"{key}" takes {expected}, not {shown(value)}.', key) from None
    return values
