"""Regular expressions over a question's words. In one, each word is followed by a space."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mteqa.grammars.english.looking.qualities import is_quality
from mteqa.grammars.english.tokens import Word

Words = list[Word]
ANY_WORD = r"(?:\S+ )"
QUALITY = r"(?-i:[A-Z][A-Z-]* )"
"""A word for which `is_quality` holds. Those alone are in capitals when a pattern is matched."""


def one_of(phrases: str) -> str:
    """A pattern for any of some phrases, which are separated by commas."""
    return f"(?:(?:{'|'.join(each.strip() for each in phrases.split(','))}) )"


PLACING = one_of("in, inside, on, at, by, near, next to, beside, under, above, below, around")


def matched(pattern: str, words: Sequence[Word]) -> dict[str, Words] | None:
    """The words of each named group, if the pattern matches all the words."""
    plain = (word.text.lower().replace(" ", "_") for word in words)
    text = "".join(f"{each.upper() if is_quality(each) else each} " for each in plain)
    if (found := re.fullmatch(pattern, text, re.IGNORECASE)) is None:
        return None
    spans = {name: found.span(name) for name in found.groupdict()}
    return {
        name: list(words[text.count(" ", 0, max(0, start)) : text.count(" ", 0, max(0, end))])
        for name, (start, end) in spans.items()
    }


def added(text: str, beside: Word) -> Words:
    """Words that were not typed. An error about one points at the word that they stand beside."""
    return [beside._replace(text=word) for word in text.split()]
