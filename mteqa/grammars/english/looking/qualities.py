"""The words for what only a look can tell: a thing's state, material, shape or pattern."""

from __future__ import annotations

from functools import lru_cache

from mteqa.dsl.nouns import word_class
from mteqa.grammars.english.lexicon import CLASSES
from mteqa.grammars.english.words import as_numeral, objection

_ALWAYS = frozenset(
    """
    open closed shut empty full clean dirty broken wet dry tidy messy neat made lit drawn plain
    round square rectangular oval circular oblong sheer thick thin smooth rough solid simple soft
    beige tan teal cyan magenta maroon navy violet turquoise crimson gold golden silver dark pale
    bright colorful colourful plush wicker wooden woven ceramic metallic plastic leather upright
    """.split()  # noqa: SIM905
)
_ROUGH_SIZES = frozenset("small large big little tiny huge tall short long".split())  # noqa: SIM905
_NEVER = frozenset(
    """
    other same different similar identical equal main upper lower top bottom front back rear middle
    left right extra favorite favourite usual own new old first second third last next only whole
    entire individual single double available visible present missing hidden nearby adjacent close
    near far opposite parallel perpendicular diagonal level high low higher upstairs downstairs
    outside inside outdoor indoor enough many much more most less few several such certain total
    located situated placed positioned facing touching blocking blocked surrounded attached aligned
    centered stacked leaning standing hanging sitting lying heavy wide narrow deep current previous
    true correct possible real actual various remaining needed used related said
    did had been not very still
    """.split()  # noqa: SIM905
)
"""These say where a thing is, which of several is meant, or how it compares with another."""


@lru_cache(4096)
def is_quality(word: str) -> bool:
    """Whether it can be asked of a thing, as in "Is the bed unmade?"."""
    if word in _ALWAYS:
        return True
    is_grammars = as_numeral(word) is not None or any(word in each for each in CLASSES.values())
    if is_grammars or word in _NEVER or word in _ROUGH_SIZES:
        return False
    first, _, last = word.rpartition("-")
    if (
        objection(word) == ""
        or not last.isalpha()
        or last.endswith(("er", "est"))
        or first in _NEVER
    ):
        return False
    return word_class(last) in ("adjective", "modifier", "participle") or (
        bool(first) and last.endswith("ed")
    )


def can_pick_out(word: str) -> bool:
    """Whether it can stand before a name, as in "the woven basket". "Folding" names a sort."""
    return word in _ROUGH_SIZES or (is_quality(word) and not word.endswith("ing"))
