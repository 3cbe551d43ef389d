"""The things that a text mentions, and its words as numbers."""

from __future__ import annotations

import re
import zlib
from functools import lru_cache

from mteqa.dsl.lexicon import canonical
from mteqa.worlds.house.catalog import CATALOG
from mteqa.worlds.simulators.things.kinds import WHOLES

NAMES = (*CATALOG, *WHOLES)
BUCKETS, LONGEST = 1024, 20
_WORD = re.compile(r"\d+(?:\.\d+)?|\w+")


@lru_cache(8192)
def _read(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    words, names, others, at = _WORD.findall(text.lower()), [], [], 0
    while at < len(words):
        spans = (canonical(" ".join(words[at : at + size])) for size in (3, 2, 1))
        size, name = next(
            ((3 - n, span) for n, span in enumerate(spans) if span in NAMES), (1, None)
        )
        names += [name] if name else []
        others += [] if name else [words[at]]
        at += size
    return tuple(dict.fromkeys(names)), tuple(others)


def mentions(text: str) -> tuple[str, ...]:
    """
    >>> mentions("Put the bread slices on the couch")
    ('bread slice', 'sofa')
    """
    return _read(text)[0]


def word_numbers(text: str) -> list[int]:
    """Of the words that name nothing, padded with 0. Hashing needs no vocabulary."""
    numbers = [1 + zlib.crc32(each.encode()) % (BUCKETS - 1) for each in _read(text)[1][:LONGEST]]
    return numbers + [0] * (LONGEST - len(numbers))
