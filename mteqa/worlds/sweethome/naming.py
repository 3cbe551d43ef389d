"""From what a catalogue or a designer calls a piece of furniture to one of our categories.

A name is read as English is: its last words say what the thing is. So a "Computer desk" is a desk,
and an "Apple iPod" is no apple.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from mteqa.dsl.lexicon import canonical, is_known, is_room, singular
from mteqa.worlds.house.catalog import CATALOG, likeness

_OTHER_NAMES = {
    "armchair": "recliner",
    "bathtub": "bath",
    "bed": "futon",
    "bicycle": "bike",
    "bookshelf": "book case",
    "cabinet": "cupboard, locker",
    "car": "sedan, suv, van, hatchback",
    "ceiling lamp": "pendant lamp, hanging light, hanging lamp, pendant, fluorescent light",
    "light": "spotlight",
    "cell phone": "iphone, smartphone",
    "coat rack": "clothes rack, hat stand",
    "coffee machine": "coffee brewer, espresso machine",
    "computer": "imac",
    "counter": "lower cabinet, base cabinet, drawer cabinet, worktop",
    "crib": "baby bed, cot",
    "cutting board": "chopping board",
    "clothes dryer": "dryer machine, tumble dryer",
    "desk": "desk table, technical table",
    "desk lamp": "work lamp",
    "dresser": "chest",
    "exercise bike": "indoor bike",
    "floor lamp": "floor uplight",
    "fridge": "fridge freezer",
    "garbage can": "dustbin, trashcan, bin",
    "house plant": "ficus, cactus, bonsai tree, yucca, orchid, spathiphyllum, bamboo, flower, "
    "tulip, lily, flower box, plant box",
    "kitchen island": "island",
    "laptop": "ibook, notebook computer",
    "laundry hamper": "clothes basket",
    "pool table": "football table, billiard table",
    "ottoman": "puff, pouf, pouffe",
    "painting": "frame",
    "range hood": "hood",
    "rug": "carpet",
    "shower": "shower stall, shower cabin",
    "sink": "washbasin, basin, vanity, sink cabinet, lavatory",
    "soap bar": "soap",
    "stairs": "staircase",
    "stool": "bar chair",
    "stove": "cooker",
    "toilet": "toilet unit, wc",
    "tv stand": "tv unit, television cabinet, tv cabinet",
    "wall lamp": "wall uplight, wall light",
    "wardrobe": "sliding door",
    "washing machine": "clothes washer",
    "weight bench": "abdominal bench",
}
"""Words that catalogues use, and that the lexicon lacks or means otherwise."""
_NAMED = {
    singular(name): kind for kind, names in _OTHER_NAMES.items() for name in names.split(", ")
}
_AFTER_THE_NOUN = re.compile(
    r"\s(with|and|on|for|under)\s.*|\s-\s.*|[,(#].*|\s\d.*", re.IGNORECASE | re.DOTALL
)
_KINDS = {
    "table": ("dining table", "coffee table", "side table", "console table"),
    "lamp": ("desk lamp", "floor lamp"),
}
"""The kinds of a general name, which are told apart by size."""


def category_named(name: str, size: Sequence[float]) -> str | None:
    """`size` is the width, height and depth in metres.

    >>> category_named("Computer desk", (1, 1, 1)), category_named("Apple iPod", (1, 1, 1))
    ('desk', None)
    """
    phrase = _AFTER_THE_NOUN.sub("", name[:200].lower().replace("&", " ").replace("_", " "))
    words = re.sub(r"[\W\d]+", " ", singular(phrase)).split()
    for start in range(len(words)):
        ending = " ".join(map(singular, words[start:]))
        found = _NAMED.get(ending) or (
            canonical(ending) if is_known(ending) and not is_room(ending) else None
        )
        if found == "shelf":
            return "shelving unit" if size[1] > 0.6 else found
        if found:
            return kind_by_size(found, size) if found == "lamp" else found
    return None


def kind_by_size(category: str, size: Sequence[float]) -> str:
    """Which of our kinds of table, or of lamp, something of a size is most like."""
    return min(_KINDS.get(category, [category]), key=lambda kind: oddness(kind, size))


def oddness(category: str, size: Sequence[float]) -> float:
    """By what factor a size is at worst outside a category's range, turned or not. 1 is usual."""
    entry = CATALOG.get(likeness(category))
    if entry is None:
        return 1.0

    def worst(sides: Sequence[float]) -> float:
        ranges = zip(sides, entry.smallest, entry.largest, strict=True)
        # A few centimetres do not count, or every thin thing would be odd.
        return max(
            max((low + 0.04) / (side + 0.04), (side + 0.04) / (high + 0.04), 1)
            for side, low, high in ranges
        )

    return min(worst(size), worst(size[::-1]))
