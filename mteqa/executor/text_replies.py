"""A colour or a name that a module gave as text, which is often a language model's."""

from __future__ import annotations

import re

from mteqa.dsl.types import COLOR_WORDS
from mteqa.errors import ModuleError
from mteqa.files.values import as_number
from mteqa.grammars.english.words import NUMBERS
from mteqa.worlds.house.colors import color_name

_DRESSING = " \t\r\n.!\"'`*_\u2018\u2019\u201c\u201d"
"""What text puts around a word: a full stop, quotes, or Markdown's emphasis."""
_MOST_WORDS = 6
_SENTENCE = re.compile(
    r"""[\n?!:;,] | \.\s
    | (^|\s) (i|i'm|it's|there|is|are|was|or|not|cannot|\w+n't|sorry|unable|maybe|perhaps
             |probably|possibly|seems|looks|appears) (\s|$)
    | ^ (unknown|unsure|unclear|none|nothing|null|nan|n/a|yes|no|no\ idea|not\ sure) $""",
    re.IGNORECASE | re.VERBOSE,
)
"""What marks text as a sentence, a hedge or a refusal, rather than as the name of a thing."""


def as_color(text: str, annotated: bool = False) -> str:
    """One of the eleven colours: "Grey." is gray. One that is `annotated` may be any name, since a
    user's own attribute can have other colours."""
    color = color_name(text.strip(_DRESSING))
    if color not in COLOR_WORDS and annotated:
        return as_name(color)
    if color not in COLOR_WORDS:
        raise ModuleError(
            f"it replied {text!r:.60}, which is no colour. The colours are "
            f"{', '.join(COLOR_WORDS)}; a module that cannot tell replies Unknown"
        )
    return color


def as_name(text: str) -> str:
    """Names are open, so this refuses only what is plainly no name. "A chair." is a chair."""
    name = re.sub(r"(?i)^(an?|the) +", "", text.strip(_DRESSING))
    spoken = _SENTENCE.search(name.replace("\u2019", "'")) or len(name.split()) > _MOST_WORDS
    if spoken or not any(map(str.isalpha, name)):
        raise ModuleError(
            f"it replied {text!r:.60}, which is not the name of a thing. A module that cannot "
            "tell replies Unknown"
        )
    return name


def as_plain_answer(text: str) -> str | int | float:
    """A free answer without its capitals, quotes and full stop. A number is read as one.

    >>> as_plain_answer('"Yes."'), as_plain_answer("3"), as_plain_answer("Two")
    ('yes', 3, 2)
    """
    plain = " ".join(text.lower().split()).strip("\"'`*.! ")
    number = NUMBERS.index(plain) if plain in NUMBERS else as_number(plain)
    if number is None:
        return plain
    return int(number) if number == int(number) else number
