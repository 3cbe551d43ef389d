"""Reading YAML into plain data, with errors that name the line.

It departs from PyYAML where that surprises people: a key is always text (`on:` is not True),
`1e-4` is a number, `010` is ten, and `12:30` and `2024-01-02` stay text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mteqa.errors import FileError
from mteqa.files.text import read_text, unfenced

if TYPE_CHECKING:
    import yaml

MAX_DEPTH = 50
MAX_VALUES = 1_000_000
"""The most values in a file, counting each alias as all that it stands for."""

_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[0-9]{1,3}(_[0-9]{3}){1,9}")
_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null")),
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
    **{word: float(word.replace(".", "")) for word in (".nan", ".inf", "+.inf", "-.inf")},
}
# Text pasted from a web page or a word processor is indented with spaces that YAML does not know.
_ODD_SPACES = {0xA0: " ", 0x2007: " ", 0x202F: " ", 0x3000: " ", 0x200B: ""}


class YamlMapping(dict[str, Any]):
    """A dict that remembers where it and each of its keys were written."""

    def __init__(self, line: int = 1) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


def read_yaml(path: Path) -> object:
    """The one document in a file: YamlMappings, lists, text, numbers, booleans and None."""
    import yaml

    text = unfenced(read_text(path)).translate(_ODD_SPACES)
    events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    try:
        return _Builder(events, path).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, path) from None
    except (yaml.YAMLError, ValueError):
        control = re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]", text)
        line = f":{text.count(chr(10), 0, control.start()) + 1}" if control else ""
        raise FileError(f"{path}{line}: YAML allows no control characters. Remove it.") from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, path: Path) -> FileError:
    lines = text.rstrip().split("\n")
    at = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    began = min(error.context_mark.line, at) if error.context_mark else at
    context = error.context or ""
    if re.match(r" *\t", lines[at]):
        cause = "this line is indented with a tab. YAML needs spaces."
    elif "flow" in context or "quoted" in context:
        mark = "quote" if "quoted" in context else "bracket"
        cause = f"{error.problem}. Is a {mark} or a comma missing, or is the file cut off?"
        at = began
    elif "simple key" in context:
        cause, at = 'this line should read "key: value", with a space after the colon.', began
    else:
        cause = f"{error.problem}. Check the indentation, and that a space follows each colon."
    return FileError(f"{path}:{at + 1}: not YAML: {cause}\n  {lines[at].strip()[:120]}")


def _plain(text: str) -> object:
    if _INTEGER.fullmatch(text) or _GROUPED.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)


class _Builder:
    """Builds from the parser's events, so that the limits hold before anything has grown."""

    def __init__(self, events: Iterator[Any], path: Path) -> None:
        self.events, self.path = events, path
        self.anchors: dict[str, tuple[object, int]] = {}
        self.count = 0

    def document(self) -> object:
        found = None
        for event in self.events:
            if event.__class__.__name__ == "DocumentStartEvent":
                value = self.value(next(self.events), 0)
                if found is None:
                    found = value
                elif value is not None:
                    raise self.error(event, "a second document begins here. Keep one to a file.")
        if found is None:
            raise FileError(f"{self.path} is empty, apart from comments.")
        return found

    def error(self, event: Any, message: str) -> FileError:
        return FileError(f"{self.path}:{event.start_mark.line + 1}: {message}")

    def value(self, event: Any, depth: int) -> object:
        kind, before = event.__class__.__name__, self.count
        if depth > MAX_DEPTH:
            raise self.error(event, f"this nests more than {MAX_DEPTH} deep, the limit.")
        if kind == "AliasEvent":
            if event.anchor not in self.anchors:
                raise self.error(event, f"*{event.anchor} needs a complete &{event.anchor} above.")
            value, weight = self.anchors[event.anchor]
            self.add(weight, event)
            return value
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            tag = event.tag.replace("tag:yaml.org,2002:", "!!")
            raise self.error(event, f"the tag {tag} is not read. Write a plain value, or quote it.")
        self.add(1, event)
        if kind == "ScalarEvent":
            value = event.value if event.style or event.tag else _plain(event.value)
        elif kind == "SequenceStartEvent":
            value = [self.value(entry, depth + 1) for entry in self.until("SequenceEndEvent")]
        else:
            value = self.mapping(event, depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.count - before
        return value

    def add(self, count: int, event: Any) -> None:
        self.count += count
        if self.count > MAX_VALUES:
            limit = f"more than {MAX_VALUES:,} values, the limit"
            raise self.error(event, f"with its aliases expanded, the file holds {limit}.")

    def until(self, end: str) -> Iterator[Any]:
        while (event := next(self.events)).__class__.__name__ != end:
            yield event

    def mapping(self, start: Any, depth: int) -> YamlMapping:
        mapping = YamlMapping(start.start_mark.line + 1)
        bases: list[YamlMapping] = []
        for event in self.until("MappingEndEvent"):
            if event.__class__.__name__ != "ScalarEvent":
                raise self.error(event, "a key must be a word, not a list, a mapping or an alias.")
            key, value = event.value, self.value(next(self.events), depth)
            if key == "<<":
                merged: list[Any] = value if isinstance(value, list) else [value]
                if not all(isinstance(base, YamlMapping) for base in merged):
                    raise self.error(event, '"<<" merges only mappings.')
                bases += merged
            elif key in mapping:
                first = mapping.lines[key]
                raise self.error(event, f'"{key}" is already given on line {first}. Keep one.')
            else:
                mapping[key], mapping.lines[key] = value, event.start_mark.line + 1
        for base in bases:
            for key in (key for key in base if key not in mapping):
                mapping[key], mapping.lines[key] = base[key], base.lines[key]
        return mapping
