"""What people call rooms and furniture, in the languages that homes are most often drawn in."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from mteqa.dsl.lexicon import canonical, singular
from mteqa.dsl.vocabulary import ROOMS
from mteqa.files.yamlfile import read_yaml
from mteqa.worlds.sweethome.naming import category_named

OUTDOORS = (
    "balcony",
    "patio",
    "terrace",
    "porch",
    "veranda",
    "garden",
    "yard",
    "backyard",
    "courtyard",
)
_SHAPES = re.compile(
    r"(texturable ?)?(box|cube|cylinder|triangle|cone|sphere|prism|pyramid|plane"
    r"|boite|cylindre|kasten|quader|zylinder|caja|cilindro|scatola|caixa)"
)
_LIGHT = re.compile(r"light ?source|source lumineuse|lichtquelle|fuente de luz", re.IGNORECASE)


def _folded(name: str) -> str:
    """In lower case, without accents, digits or marks."""
    letters = unicodedata.normalize("NFKD", name[:200].casefold())
    return " ".join(
        re.sub(
            r"[\W\d_]+",
            " ",
            "".join(letter for letter in letters if not unicodedata.combining(letter)),
        ).split()
    )


@cache
def _other_words(kind: str) -> list[tuple[str, str]]:
    """Each with its meaning, the longest first."""
    tables: Any = read_yaml(Path(__file__).with_name("other_languages.yaml"))
    table = tables[kind]
    pairs = [
        (_folded(word), meaning) for meaning, words in table.items() for word in words.split(", ")
    ]
    return sorted(pairs, key=lambda pair: -len(pair[0]))


def _translated(name: str, kind: str) -> str | None:
    """The meaning of the first word or phrase that is known. A long word may also end another,
    as in "Kinderschlafzimmer", and one in Chinese or Japanese may stand anywhere."""
    spaced, found = f" {_folded(name)} ", list[tuple[int, int, str]]()
    for word, meaning in _other_words(kind):
        wanted = word if word[0] > "\u2e80" else f"{word} " if len(word) > 5 else f" {word} "
        if wanted in spaced:
            found.append((spaced.rfind(" ", 0, spaced.index(wanted) + 1), len(found), meaning))
    return min(found)[2] if found else None


def room_named(name: str) -> str | None:
    """The type of room that a name means.

    >>> room_named("Bedroom #2"), room_named("Bedrom"), room_named("Küche"), room_named("Anna")
    ('bedroom', 'bedroom', 'kitchen', None)
    """
    words = _folded(name).split()[:12]
    for length in 3, 2, 1:
        for start in range(len(words) - length + 1):
            if (meaning := canonical(" ".join(words[start : start + length]))) in ROOMS:
                return meaning
    misspelt = get_close_matches(" ".join(words), ROOMS, 1, 0.86)
    return _translated(name, "rooms") or (misspelt[0] if misspelt else None)


def object_named(name: str, catalog_id: str, size: Sequence[float]) -> str | None:
    """The category of a piece. Its id in the program's own catalogue is English in any language."""
    if is_bare_shape(name, ""):
        return None
    maker, _, key = catalog_id.rpartition("#")
    by_id = (
        None
        if is_bare_shape("", catalog_id)
        else category_named(singular(re.sub(r"\d.*", "", key)), size)
    )
    exact = next(
        (meaning for word, meaning in _other_words("objects") if word == _folded(name)), None
    )
    translated = _translated(name, "objects")
    by_name = category_named(exact or name, size)
    return (
        by_name
        or (by_id if maker == "eTeks" else None)
        or (translated and category_named(translated, size))
        or by_id
    )


def is_bare_shape(name: str, catalog_id: str) -> bool:
    """Whether it is a box or a cylinder, of which people build worktops, beams and roofs."""
    return any(_SHAPES.fullmatch(_folded(each)) for each in (name, catalog_id.rpartition("#")[2]))


def is_bare_light(name: str, catalog_id: str) -> bool:
    return bool(_LIGHT.search(f"{name} {catalog_id}"))


def plain_name(name: str) -> str:
    """A category for a piece whose name means none of ours."""
    return " ".join(re.sub(r"[\W\d_]+", " ", name.lower()).split()[:4]) or "thing"
