"""Whether the words that a question gives as an object's name can be one.

Names are open, so a word that the grammar does not know joins the name beside it. This is where
"gramophone hidden" and "temperature" are turned away, and "gramophone" is let through.
"""

from __future__ import annotations

from difflib import get_close_matches
from functools import lru_cache

from mteqa.dsl.lexicon import canonical, is_known, singular
from mteqa.dsl.nouns import (
    NOT_NOUNS,
    WHY_NOT_AN_OBJECT,
    can_be_a_thing,
    head_of,
    is_listed,
    word_class,
)
from mteqa.dsl.vocabulary import ANYTHING, NO_CATEGORY, NOT_PLURAL, OBJECTS, ROOMS

_QUOTE_IT = "If it is a category of your houses, put it in quotes."
_PLACING = frozenset(
    "hanging covering facing lining filling holding leading seating housing running "  # noqa: SIM905
    "lighting blocking present".split()
)
"""Each can name an object, but after another name it says where that is."""
_MASS_ENDINGS = ("ware", "ment", "ure", "ery", "ry", "ing", "age", "work", "paper", "food", "art")
_MASS_NOUNS = frozenset({"bread", "lettuce", "fruit", "soap", "decor", "produce", "cloth"})


@lru_cache(maxsize=4096)
def objection_to_name(name: str) -> str | None:
    """Why some words are not the name of an object in any house, or None if they may be.

    >>> objection_to_name("gramophone"), objection_to_name("electric kettle")
    (None, None)
    """
    if is_known(name) or canonical(name) in ANYTHING:
        return None
    owner, possessive, part = name.partition("'s ")
    if possessive and word_class(owner) in ("thing", "part", "building"):
        return f'"{part}" {WHY_NOT_AN_OBJECT["part"]}. {_QUOTE_IT}'
    if (word := stray_word(name)) is not None:
        return (
            f'Cannot read "{word}" here. A thing can be picked out only by its name, color, size, '
            f"room and relations.\n{_QUOTE_IT}"
        )
    kind = word_class(name)
    if kind == "room":
        return f'"{name}" is not the name of an object. {_QUOTE_IT}'
    if kind is not None and kind in ("abstract", *NOT_NOUNS) and not can_be_a_thing(name):
        return f'"{name}" {WHY_NOT_AN_OBJECT[kind]}. {_QUOTE_IT}'
    return None


@lru_cache(maxsize=4096)
def objection_to_set(name: str) -> str | None:
    """Why finding none of a name would prove nothing in any house, or None if it might."""
    if is_known(name) or canonical(name) in ANYTHING:
        return None
    if problem := objection_to_name(name):
        return problem
    kind, head = word_class(name), head_of(name)
    if head in NO_CATEGORY and kind != "thing":
        return f'"{name}" {WHY_NOT_AN_OBJECT[kind or "abstract"]}. {_QUOTE_IT}'
    qualities = [word for word in name.split()[:-1] if word_class(word) in NOT_NOUNS]
    if canonical(name.split()[-1]) in ANYTHING or (
        qualities and is_known(head) and not is_listed(name)
    ):
        quality = " ".join(qualities or name.split()[:-1])
        return f'The annotations do not say what is "{quality}". {_QUOTE_IT}'
    return None


def stray_word(name: str) -> str | None:
    """The word of a longer name that is a verb or an adjective, and so no part of the name."""
    words = name.split()
    if len(words) < 2 or is_listed(name):
        return None
    if "of" in words[1:-1]:
        first, _, rest = name.partition(" of ")
        is_verb = word_class(first) in NOT_NOUNS and " " not in first and not can_be_a_thing(first)
        return first if is_verb else stray_word(first) or stray_word(rest)
    # A listed ending, such as "stuffed animal", is whole whatever its words are.
    before_head = len(words) - len(head_of(name).split())
    if len(ending := words[before_head:]) == 1 and _follows_a_name(words[-2], ending[0]):
        return ending[0]
    if len(words[0]) == 1 and words[0].isalpha() and word_class(words[1]) is None:
        return words[0]  # A slip for "a", before a name that is misspelt too.
    for at, word in enumerate(words[:before_head]):
        if _describes(word) or (
            at and word_class(word) == "participle" and _is_thing(words[at - 1])
        ):
            return word
    return None


def possible_claim(name: str) -> str | None:
    """The last word, if after "is the" it could be what is asked: "is the sofa light blue"."""
    start, _, last = name.rpartition(" ")
    if is_listed(name) or not start or not _is_thing(start):
        return None
    return last if is_known(start) or is_known(last) else None


def _is_thing(word: str) -> bool:
    return word_class(word) == "thing"


def _follows_a_name(before: str, word: str) -> bool:
    """Whether the last word says something of the name before it, as in "chairs stand"."""
    if is_known(word):
        return False
    if len(word) == 1:
        return True  # A label, as in "box b".
    if word in _PLACING or word_class(word) in NOT_NOUNS:
        return _is_thing(before) or word_class(before) not in NOT_NOUNS or not can_be_a_thing(word)
    is_plural = singular(before) != before and before not in NOT_PLURAL
    return is_plural and _is_thing(before) and word in ("stand", "rest", "fit", "face", "line")


def _describes(word: str) -> bool:
    """Whether a word describes a thing, as "striped" does. "Folding" names a sort of thing."""
    kind = word_class(word if is_listed(word) else word.rpartition("-")[2])
    return kind == "adjective" or (kind == "participle" and not word.endswith("ing"))


@lru_cache(maxsize=4096)
def is_misspelt(word: str) -> bool:
    """Whether nothing is known of a word, and it is nearly that of a room or an object.

    >>> is_misspelt("blancket"), is_misspelt("dinnig"), is_misspelt("gramophone")
    (True, True, False)
    """
    if len(word) < 5 or not word.isalpha() or word_class(word) is not None:
        return False
    usual = {each for name in (*OBJECTS, *ROOMS) for each in name.split()}
    return singular(word) not in usual and bool(get_close_matches(singular(word), usual, 1, 0.83))


@lru_cache(maxsize=4096)
def misspelling_in(name: str) -> str | None:
    """What to say of a name that is a slip for a listed one of several words. One word alone may be
    a category of someone's house, so that is left for the house to refuse.

    >>> misspelling_in("livig room")
    'Did you mean "living room"? If it is a category of your houses, put it in quotes.'
    """
    words = singular(name).split()
    if len(words) < 2 or all(word_class(word) is not None for word in words):
        return None
    listed = [each for each in (*OBJECTS, *ROOMS) if each.count(" ") == len(words) - 1]
    close = get_close_matches(" ".join(words), listed, 1, 0.9)
    return f'Did you mean "{close[0]}"? {_QUOTE_IT}' if close and not is_known(name) else None


def is_mass_noun(name: str) -> bool:
    """Whether a name in the singular can stand for several objects, as "furniture" can."""
    last = name.lower().split()[-1]
    is_listed_object = is_known(name) and not last.endswith(("paper", "equipment"))
    return last in _MASS_NOUNS | NOT_PLURAL or (
        last.endswith(_MASS_ENDINGS) and not is_listed_object
    )
