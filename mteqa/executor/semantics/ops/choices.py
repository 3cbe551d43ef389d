"""Multiple choice: which of some given answers a value is. No match is unknown, never a guess."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from mteqa.dsl.kinds import members
from mteqa.dsl.language import Language, Op
from mteqa.dsl.lexicon import canonical, matches
from mteqa.dsl.types import CATEGORY, NAME, NOT_ANSWERS, Signature
from mteqa.errors import ReferentError
from mteqa.executor.semantics.ops.computed import computed
from mteqa.executor.values import shown
from mteqa.grammars.english.words import as_numeral

SEPARATOR = "|"
_NEAR_ENOUGH = 0.15
"""A measured amount is a choice's if it is nearest to that one, and within this share of it."""
_DRESSING = re.compile(
    r"^((it|they|that)( is| are|'s|'re) )?((in|on|to|at) )?((the|an?|my|your) )?"
    r"|( of)? (me|you|side|direction|way)$"
)
_SAME_WORDS = {
    "behind": "back",
    "backward": "back",
    "backwards": "back",
    "rear": "back",
    "forward": "front",
    "forwards": "front",
    "ahead": "front",
    "grey": "gray",
    "true": "yes",
    "false": "no",
}


def chosen(value: Any, choices: Sequence[str]) -> str:
    """The one choice that says the same as a value, or that is among a list of categories.

    >>> chosen(True, ["No, it is not", "Yes, it is"]), chosen("sofa", ["A bed", "A couch"])
    ('Yes, it is', 'A couch')
    """
    if isinstance(value, bool):
        word = "yes" if value else "no"
        fitting = [choice for choice in choices if _plain(choice).split()[:1] == [word]]
    elif isinstance(value, int | float):
        fitting = _nearest(value, choices)
    else:
        fitting = _naming(value if isinstance(value, tuple) else (str(value),), choices)
    if len(fitting) != 1:
        count = "several" if fitting else "none"
        raise ReferentError(f"The answer is {shown(value)}, which matches {count} of the choices.")
    return fitting[0]


def _plain(text: str) -> str:
    words = re.sub(r"[^\w' ]+", " ", text.lower().replace("_", " ")).split()
    return " ".join(_SAME_WORDS.get(word, word) for word in words)


def _naming(names: Sequence[str], choices: Sequence[str]) -> list[str]:
    """Those that use the very name come first, and only then those that name its kind."""
    own = [_DRESSING.sub("", _plain(name)) for name in names]
    bare = {choice: _DRESSING.sub("", _plain(choice)) for choice in choices}
    exact = [each for each in choices if canonical(bare[each]) in map(canonical, own)]
    return exact or [
        choice for choice in choices if matches(bare[choice], own) or members(bare[choice], own)
    ]


def _nearest(amount: float, choices: Sequence[str]) -> list[str]:
    """A choice with two numbers, or one like "more than 3", is not matched."""
    errors = {}
    for choice in choices:
        words = re.findall(r"\d+(?:\.\d+)?|[a-z]+", choice.lower())
        numbers = [0 if word == "none" else as_numeral(word) for word in words]
        given = [number for number in numbers if number is not None]
        if len(given) == 1 and {"than", "least", "most", "or", "over", "under"}.isdisjoint(words):
            errors[choice] = abs(given[0] - amount)
    allowed = _NEAR_ENOUGH * abs(amount) if isinstance(amount, float) else 0
    least = min(errors.values(), default=0)
    return [choice for choice, error in errors.items() if error == least <= allowed]


def _choice(_: Any, value: Any, listed: str) -> str:
    return chosen(value, [each.strip() for each in listed.split(SEPARATOR) if each.strip()])


def _overloads(language: Language) -> Iterator[Signature]:
    kinds = (value_type for value_type in language.value_types if value_type not in NOT_ANSWERS)
    return (Signature((kind, NAME), CATEGORY) for kind in kinds)


CHOICE = computed(
    Op(
        "choice",
        (),
        _choice,
        overloads=_overloads,
        meaning='The one of some choices, written "red | blue", that says the same as a value.',
    )
)
