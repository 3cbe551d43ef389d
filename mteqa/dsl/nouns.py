"""What a word names, and what that is a kind of, from a small table made out of WordNet.

The table, nouns.json, holds WordNet's licence. tools/noun_table.py builds it.

>>> word_class("gramophones"), word_class("drawer"), word_class("temperature")
('thing', 'part', 'abstract')
>>> is_kind_of("teddy bear", "toy")
True
"""

from __future__ import annotations

import json
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from attrs import frozen

from mteqa.dsl.lexicon import canonical, is_known, is_room, singular

WordClass = Literal[
    "thing", "room", "building", "part", "substance", "being", "abstract",
    "adjective", "modifier", "verb", "participle", "adverb",
]  # fmt: skip
"""A thing is an object, or a kind of object. A being is a person or an animal. A modifier is an
adjective that can begin a name, as "electric" does and "comfortable" does not."""

NOT_NOUNS: frozenset[WordClass] = frozenset(
    {"adjective", "modifier", "verb", "participle", "adverb"}
)

WHY_NOT_AN_OBJECT: dict[WordClass, str] = {
    "room": "is a room, and a set holds only the objects of a house",
    "building": "is a part of the building, and only the objects in it are annotated",
    "part": "is a part of a thing, and parts are not annotated",
    "substance": "is a substance, and substances are not annotated",
    "being": "is a person or an animal, and they are not annotated",
    "abstract": "does not name an object, and only objects are annotated",
    "adjective": "is an adjective, and not the name of an object",
    "modifier": "is an adjective, and not the name of an object",
    "verb": "is a verb, and not the name of an object",
    "participle": "is a form of a verb, and not the name of an object",
    "adverb": "is an adverb, and not the name of an object",
}
"""For each class but "thing", the end of a sentence that begins with the word."""

_COLLECTIVES = frozenset({"pair", "set", "stack", "pile", "bunch", "row", "slice", "piece", "roll"})
"""A "pair of slippers" is named by its last word, whereas a "box of matches" is by its first."""
_PARTICIPLE = re.compile(r"..+(?<!e)(?<![b-]b)(?<!sl)ed|.*[aeiouy].*ing")
_ADJECTIVE = re.compile(r"...+(ous|ful|less)")


@frozen
class _Table:
    things: dict[str, str]
    """For each word, the name of the thing that it can mean. Synonyms share that name."""
    kinds: dict[str, str]
    """For each thing, the things that it is directly a kind of, separated by commas."""
    classes: dict[str, WordClass]
    """The class of each word whose usual sense is not a thing."""


@cache
def _table() -> _Table:
    stored = json.loads(Path(__file__).with_name("nouns.json").read_text("utf-8"))
    things, kinds = {}, {}
    for words, parents in stored["things"].items():
        name = words.partition(",")[0]
        kinds[name] = parents
        for word in words.split(","):
            things[word] = name
    classes = {word: name for name, words in stored["classes"].items() for word in words.split(",")}
    return _Table(things, kinds, classes)


def _entry(name: str) -> str | None:
    """The table's spelling of a name, if it has one. "Love seats" is there as "love seat"."""
    table, spelling = _table(), canonical(name)
    if spelling in table.things or spelling in table.classes:
        return spelling
    joined = spelling.replace(" ", "")
    return joined if joined in table.things else None


def is_listed(name: str) -> bool:
    """Whether this very name is in the lexicon or the table, rather than only its last word."""
    return is_known(name) or _entry(name) is not None


@lru_cache(maxsize=8192)
def head_of(name: str) -> str:
    """The part of a name that says what it is: its longest listed ending, or else its last word.

    >>> head_of("antique coffee tables"), head_of("box of matches"), head_of("pair of slippers")
    ('coffee table', 'box', 'slipper')
    """
    if is_listed(name):
        return canonical(name)
    first, of, rest = singular(name).partition(" of ")
    if of:
        return head_of(rest if first.rpartition(" ")[2] in _COLLECTIVES else first)
    _, space, ending = first.partition(" ")
    return head_of(ending) if space else first


@lru_cache(maxsize=8192)
def word_class(name: str) -> WordClass | None:
    """What a name usually is, going by its head. None if nothing is known of it."""
    if is_room(name):
        return "room"
    head = head_of(name)
    if (entry := _entry(head)) is not None:
        return _table().classes.get(entry, "thing")
    if _PARTICIPLE.fullmatch(head):
        return "participle"
    return "adjective" if _ADJECTIVE.fullmatch(head) else None


def can_be_a_thing(name: str) -> bool:
    """Whether any sense of a name is an object. A "figure" is usually a number, but not always."""
    return _entry(head_of(name)) in _table().things


def is_kind_of(name: str, kind: str) -> bool:
    """Whether whatever has this name is of that kind. Synonyms are kinds of each other."""
    things = _table().things
    own, wanted = things.get(_entry(head_of(name)) or ""), things.get(_entry(kind) or "")
    return own is not None and wanted in _lineage(own)


@lru_cache(maxsize=4096)
def _lineage(thing: str) -> frozenset[str]:
    """A thing, and everything that it is a kind of."""
    parents = filter(None, _table().kinds[thing].split(","))
    return frozenset({thing}).union(*map(_lineage, parents))
