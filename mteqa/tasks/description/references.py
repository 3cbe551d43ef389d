"""Descriptions to be compared with: written from a house's annotations, or read from a file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from mteqa.dsl.lexicon import plural
from mteqa.errors import FileError
from mteqa.files.table import read_table
from mteqa.files.text import parse_json, read_json, read_lines, read_text, unfenced
from mteqa.files.values import fold_key, shown
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.sources import fingerprint, load_house

_WORDS = 88
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_COLUMNS = {
    **dict.fromkeys(("house", "scene", "scan", "sceneid"), "house"),
    **dict.fromkeys(("description", "descriptions", "reference", "references", "text"), "text"),
    **dict.fromkeys(("rating", "score"), "rating"),
    "generated": "generated",
}


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))


def _counted(name: str, count: int) -> str:
    number = _NUMBERS[count] if count < len(_NUMBERS) else "many"
    return f"{number} {name if count == 1 else plural(name)}"


def _visitor(room: Room, items: Sequence[Item]) -> str:
    noticed = listed([f"the {item.category}" for item in items])
    return f"Walking on, I came to the {room.type}, where I noticed {noticed}."


def _agent(room: Room, items: Sequence[Item]) -> str:
    size = "spacious" if room.area > 16 else "compact" if room.area < 8 else "comfortable"
    return (
        f"Its {size} {room.type} comes complete with {listed([item.category for item in items])}."
    )


def _named(item: Item) -> str:
    return f"{item.color} {item.category}" if item.has_color else item.category


def _painter(room: Room, items: Sequence[Item]) -> str:
    looks = (item.color if item.has_color else "there" for item in items)
    first, *rest = (
        f"the {item.category} is {look}" for item, look in zip(items[:3], looks, strict=False)
    )
    return f"As for the {room.type}, {first}{', while ' * bool(rest)}{' and '.join(rest)}."


def _lodger(room: Room, items: Sequence[Item]) -> str:
    rest = [f"their {item.category}" for item in items[1:3]]
    besides = f", along with {listed(rest)}" if rest else ""
    kept = f"{_named(items[0])} in their {room.type}"
    return f"Whoever lives here keeps their {kept}{besides}."


def _clerk(room: Room, items: Sequence[Item]) -> str:
    stock = ", ".join(map(_named, items))
    return f"{room.type.capitalize()}, about {room.area:.0f} square metres: {stock}."


_VOICES: dict[str, Callable[[Room, Sequence[Item]], str]] = {
    "I toured a single-storey house and counted {}.": _visitor,
    "Now on offer: one bright, well-kept property boasting {}.": _agent,
    "Plain colours set the mood across this dwelling's {}.": _painter,
    "Someone's everyday residence, spread over {}.": _lodger,
    "Inventory of the premises, comprising {}.": _clerk,
}


def generated_references(house: House) -> list[str]:
    """Five, each in its own voice and with its own draw of the larger things."""
    rng, counts, found = Random(fingerprint(house)), Counter(room.type for room in house.rooms), []
    for opening, voice in _VOICES.items():
        text = opening.format(listed([_counted(*each) for each in counts.most_common()]))
        for room in sorted(house.rooms, key=lambda each: -each.area * rng.uniform(0.5, 1.5)):
            own = [item for item in house.objects if item.room == room.id and not item.enclosed]
            own.sort(key=lambda each: -(each.volume**0.5) * rng.random())
            items = list({each.category: each for each in own[::-1]}.values())
            items = sorted(items, key=own.index)[:4]
            if items and len(text.split()) < _WORDS:
                text += f" {voice(room, items)}"
        found.append(text)
    return found


def read_rows(path: Path, *needed: str) -> list[dict[str, Any]]:
    """Each has a house, a text and where it is, and perhaps a rating. A CSV or JSON Lines file has
    one a row. JSON is a list of them, or {house: [texts]}."""
    found = []
    for where, row in _rows(path):
        own = {_column(key): value for key, value in row.items() if _column(key) != "text"}
        given = (value for key, value in row.items() if _column(key) == "text")
        texts = [
            text for value in given for text in (value if isinstance(value, list) else [value])
        ]
        own["text"] = texts = [text for text in texts if text is not None and str(text).strip()]
        for name in (
            each for each in ("house", "text", *needed) if own.get(each) in (None, "", [])
        ):
            raise FileError(f"{where}: it has no {name.replace('text', 'description')}.")
        for each in (text for text in texts if not isinstance(text, str)):
            raise FileError(f"{where}: a description is text, not {shown(each)}.")
        house = str(own["house"]).strip()
        found += [
            own | {"house": house, "text": " ".join(text.split()), "where": where} for text in texts
        ]
    if not found:
        raise FileError(f"{path} has no rows under a header such as house,description.")
    return found


def _column(key: object) -> str:
    """ "Reference 2" is a text too."""
    return _COLUMNS.get(fold_key(key).rstrip("0123456789"), "")


def _rows(path: Path) -> Iterator[tuple[str, Mapping[Any, Any]]]:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if ".jsonl" in suffixes:
        lines = [(f"{path}:{at}", line) for at, line in read_lines(path) if line.strip()]
        rows = [(where, parse_json(line, where)) for where, line in lines]
    elif ".json" in suffixes:
        content = read_json(path)
        if isinstance(content, Mapping):
            content = [{"house": house, "text": texts} for house, texts in content.items()]
        entries = content if isinstance(content, list) else [content]
        rows = [(f"{path}: entry {at}", each) for at, each in enumerate(entries, 1)]
    else:
        rows = list(_table(path))
    for where, row in rows:
        if not isinstance(row, Mapping):
            raise FileError(
                f'{where}: it is {shown(row)}, not {{"house": ..., "description": ...}}.'
            )
        yield where, row


def _table(path: Path) -> Iterator[tuple[str, Any]]:
    rows = read_table(unfenced(read_text(path)), lambda cells: len(set(map(_column, cells)) - {""}))
    header = next(rows, None)
    for row in rows:
        assert header is not None
        if row.fault or len(row.cells) > len(header.cells):
            fault = row.fault or "it has more cells than the header. Put quotes round the text"
            raise FileError(f"{path}:{row.line}: {fault}.")
        names = (f"{name}{at}" for at, name in enumerate(header.cells))
        yield f"{path}:{row.line}", dict(zip(names, row.cells, strict=False))


class References:
    def __init__(self, path: Path | None = None) -> None:
        self._path, self._by_house = path, dict[str, list[str]]()
        rows = read_rows(path) if path else []
        for row in rows:
            self._by_house.setdefault(row["house"].casefold(), []).append(row["text"])
        marks = (str(row.get("generated")).strip().lower() for row in rows)
        self.generated = path is None or any(mark in ("true", "yes", "1") for mark in marks)

    def of(self, house: House) -> list[str]:
        return generated_references(house) if self._path is None else self.named(house.name)

    def named(self, house: str) -> list[str]:
        if self._path is None:
            return generated_references(load_house(house))
        for name in house, Path(house).name, house.removeprefix("habitat:"):
            if own := self._by_house.get(name.casefold()):
                return own
        some = ", ".join(list(self._by_house)[:5])
        raise FileError(f"{self._path} has no reference for {house}. Its houses include {some}.")
