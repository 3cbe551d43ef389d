"""Names are open: case, plurals, underscores and synonyms all resolve here.

>>> canonical("Couches")
'sofa'
>>> matches("table", ["bed", "coffee table", "dining table", "table lamp"])
('coffee table', 'dining table')
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from mteqa.dsl.vocabulary import ANYTHING, COVERS, IRREGULAR_PLURALS, NOT_PLURAL, OBJECTS, ROOMS

ROOM_TYPES: frozenset[str] = frozenset(ROOMS)
"""The canonical names of the rooms that the lexicon lists. `is_room` knows more."""

_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])")
_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015]+")
_SINGULARS = {plural: one for one, plurals in IRREGULAR_PLURALS.items() for plural in plurals}
_NOT_ROOMS = ("broom", "mushroom", "groom")
_TOO_GENERAL = frozenset({"room", "area", "unit", "set"})


def _singular(word: str) -> str:
    if not word.endswith("s"):
        return _SINGULARS.get(word, word)
    if word in _SINGULARS:
        return _SINGULARS[word]
    if word.endswith(("shelves", "knives")):
        return word[:-3] + ("f" if word.endswith("lves") else "fe")
    if len(word) < 3 or word in NOT_PLURAL or word.endswith(("ss", "us", "is", "'s")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    stem = word[:-2] if word.endswith(("sses", "shes", "ches", "xes")) else word[:-1]
    return _SINGULARS.get(stem, stem)


@lru_cache(maxsize=8192)
def _spelling(name: str) -> str:
    """The name in lower-case singular words, with no synonym replaced."""
    text = _CAMEL_JOINT.sub(" ", unicodedata.normalize("NFKC", name))
    text = unicodedata.normalize("NFKC", text.lower()).replace("\u2019", "'")
    words = _SEPARATORS.sub(" ", text).split()
    if words:
        # In "loaves of bread" the plural is not the last word.
        head = words.index("of", 1) - 1 if "of" in words[1:] else -1
        words[head] = _singular(words[head])
    return " ".join(words)


def singular(name: str) -> str:
    return _spelling(name)


def plural(name: str) -> str:
    head, of, rest = name.partition(" of ")
    start, _, word = head.rpartition(" ")
    if word in IRREGULAR_PLURALS:
        word = IRREGULAR_PLURALS[word][0]
    elif word.endswith("shelf"):
        word = f"{word[:-1]}ves"
    elif re.search(r"[^aeiou]y$", word):
        word = f"{word[:-1]}ies"
    elif _singular(word) == word and word not in NOT_PLURAL:
        word += "es" if word.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{start} {word}".lstrip() + of + rest


def _joined(name: str) -> str:
    """Where the spaces go never tells two things apart: "arm chair" is "armchair"."""
    return name.replace(" ", "")


_KNOWN = {
    _joined(spelling): name
    for name, synonyms in (ROOMS | OBJECTS).items()
    for word in (name, *synonyms)
    for spelling in (word, _spelling(word))
}


def _look_up(name: str) -> str | None:
    # The second try is for odd capitals ("sOfAS"), which look like CamelCase.
    return _KNOWN.get(_joined(_spelling(name))) or _KNOWN.get(_joined(_spelling(name.lower())))


@lru_cache(maxsize=8192)
def canonical(name: str) -> str:
    """The one spelling of a name. A name that the lexicon has never met is only normalised."""
    return _look_up(name) or _spelling(name)


def is_known(name: str) -> bool:
    """Whether the lexicon lists this very name, for a room or for an object."""
    name = canonical(name)
    return name in OBJECTS or name in ROOMS or name in COVERS


def is_room(name: str) -> bool:
    """Whether a name is a room's: a listed one, "music room", "sunroom" or "attic bedroom"."""
    name = canonical(name)
    if name in ROOMS or name in OBJECTS:
        return name in ROOMS
    head = canonical(name.rpartition(" ")[2])
    if head in _TOO_GENERAL:
        return head in ("room", "area") and head != name
    return head in ROOMS or (head.endswith("room") and not head.endswith(_NOT_ROOMS))


def matches(name: str, categories: Collection[str]) -> tuple[str, ...]:
    """Which of a house's own categories, or room types, a name means; in alphabetical order.

    The first rule that finds any decides: the same word; a synonym; a general word ("lamp"),
    which also covers the categories that the lexicon has never met and that end in it.
    """
    return _matches(name, frozenset(categories))


@lru_cache(maxsize=4096)
def _matches(name: str, categories: frozenset[str]) -> tuple[str, ...]:
    own = sorted(categories)
    spelling, meaning = _joined(_spelling(name)), canonical(name)
    if not spelling:
        return ()
    return (
        tuple(each for each in own if _joined(_spelling(each)) == spelling)
        or tuple(each for each in own if canonical(each) == meaning)
        or tuple(each for each in own if meaning in ANYTHING or _covers(meaning, canonical(each)))
        or tuple(sorted({each for other in alternatives(name) for each in matches(other, own)}))
    )


def alternatives(name: str) -> list[str]:
    """A "fish tank/bowl" is a fish tank or a fish bowl, and a "sofa/couch" either of those."""
    start, _, last = name.rpartition(" ")
    return [f"{start} {each}".strip() for each in last.split("/")] if "/" in last else []


def _covers(general: str, category: str) -> bool:
    kinds = COVERS.get(general, ())
    if is_known(category) or general in _TOO_GENERAL:
        return category in kinds
    # The longest known ending is the head: a "large dog bed" is a dog bed, and so not a bed.
    words = category.partition(" of ")[0].split()
    for start in range(len(words)):
        ending = " ".join(words[start:])
        if canonical(ending) == general:
            return True
        if is_known(ending):
            return canonical(ending) in kinds
    return False
