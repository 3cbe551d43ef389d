"""Which of a house's categories a name means, when the name may be that of a whole kind.

>>> members("toys", ["bed", "doll", "teddy bear"])
('doll', 'teddy bear')
>>> referents("cushion", ["pillow", "sofa"])
('pillow',)
"""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from mteqa.dsl.lexicon import alternatives, canonical, is_known, matches
from mteqa.dsl.nouns import head_of, is_kind_of, word_class

_LISTED_KINDS = frozenset({"toy", "gym equipment", "cushion", "heater", "basket"})
"""Between two names that the lexicon lists, its own `COVERS` decides, since to WordNet a kettle is
a pot and a vase is a jar. These listed names are the exceptions."""
_STAND_INS = {"pillow": "cushion"}
"""What a name means in a house that has nothing else that it could mean."""
_NEIGHBOURS = frozenset(
    {"side table", "nightstand", "bookshelf", "shelving unit", "oven", "stove", "closet"}
)
"""In `COVERS`, each of these leads to things that are like it, and not to kinds of it."""
_TOLD_APART = frozenset(
    {"armchair", "office chair", "weight bench", "filing cabinet", "butter knife"}
    | {"wine bottle", "soap bottle", "spray bottle"}
)
"""The built-in houses and benchmarks tell these from plain chairs, bottles and so on."""

_ALSO_PARTS = {
    "shelf": ("furniture", "appliance", "counter"),
    "seat": ("seat", "toilet", "vehicle"),
    "mattress": ("bed",),
    "rack": ("appliance",),
    "key": ("instrument", "electronics"),
    "screen": ("device",),
    "battery": ("device",),
    "light": ("appliance", "light"),
}
"""Objects in their own right that are also parts of things of these kinds."""
_SHOWING = ("picture", "picture frame", "mirror", "screen", "publication")
_SHELVES_AND_SEATS = ("shelf", "shelving unit", "rack", "seat", "bed")
_TOPS = ("table", "counter", "kitchen island", "tv stand", "cart", "plate", "tray")


def referents(name: str, categories: Collection[str]) -> tuple[str, ...]:
    """The categories that "the ..." can mean: the closest that the house has, in sorted order."""
    return matches(name, categories) or members(name, categories)


def members(name: str, categories: Collection[str]) -> tuple[str, ...]:
    """The categories whose objects belong to a set: the name's own, and all of its kinds."""
    return _members(name, frozenset(categories))


@lru_cache(maxsize=4096)
def _members(name: str, categories: frozenset[str]) -> tuple[str, ...]:
    meaning = canonical(name)
    own = {category for category in categories if canonical(category) == meaning}
    kinds = {category for category in categories if _includes(name, category)}
    if own and meaning in _NEIGHBOURS:
        kinds = {kind for kind in kinds if head_of(kind) == meaning}
    elif own and is_known(name):
        kinds = {kind for kind in kinds if head_of(kind) not in _TOLD_APART - {meaning}}
    if not (own or kinds) and meaning in _STAND_INS:
        return matches(_STAND_INS[meaning], categories)
    return tuple(sorted(own | kinds))


@lru_cache(maxsize=16384)
def _includes(name: str, category: str) -> bool:
    """Whether the lexicon or the taxonomy says that a category falls under a name."""
    if matches(name, [category]):
        return True
    if is_known(name) and is_known(head_of(category)) and canonical(name) not in _LISTED_KINDS:
        return False
    return word_class(name) == word_class(category) == "thing" and is_kind_of(category, name)


def possible_members(name: str, categories: Collection[str]) -> tuple[str, ...]:
    """The categories that are too coarse to say whether an object has a name.

    A chair may be a recliner or a wooden chair, and a key chain may hold keys. A name that the
    lexicon lists has none, since an annotation would have used it.

    >>> possible_members("wooden chair", ["bed", "chair"])
    ('chair',)
    """
    if is_known(name):
        return ()
    head = head_of(name)
    found = {
        category
        for category in categories
        if is_kind_of(name, category) or canonical(name) in canonical(category).split()
    }
    return tuple(sorted(found.union(members(head, categories))))


def is_part_of(name: str, category: str) -> bool:
    """Whether, on or in an object of a category, a name would mean one of its own parts."""
    wholes = _ALSO_PARTS.get(head_of(name), ())
    return word_class(name) == "part" or _is_any_of(category, wholes)


def shows_things(category: str) -> bool:
    """Whether what is "in" it is only shown there, as in a painting or a mirror."""
    return _is_any_of(category, _SHOWING)


def holds_openly(name: str) -> bool:
    """Whether English says "in" of what rests on it, as of a bookshelf or an armchair."""
    return _is_any_of(name, _SHELVES_AND_SEATS)


def is_surface(name: str) -> bool:
    """Whether what it "contains" is what rests on it, as for a table and not for a fridge."""
    return _is_any_of(name, _SHELVES_AND_SEATS + _TOPS)


def _is_any_of(name: str, kinds: tuple[str, ...]) -> bool:
    return any(is_kind_of(each, kind) for each in alternatives(name) or [name] for kind in kinds)
