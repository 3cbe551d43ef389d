"""The benchmark: one task of each family in each house."""

from __future__ import annotations

from collections import Counter
from random import Random

from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulators.things import kinds

FAMILIES = (
    "Coffee", "Toast", "Clean All X", "Put All X On Y", "Water Plant", "Simple Salad", "Sliced X",
    "Boil X", "Serve Toast", "Switch On All X",
)  # fmt: skip
_PARAMETERS = {
    "Clean All X": ("mug", "plate", "bowl", "cup", "pot", "pan"),
    "Sliced X": ("apple", "bread", "lettuce", "potato", "tomato"),
    "Boil X": ("potato", "egg"),
}
_LOOSE = ("book", "mug", "cup", "bowl", "vase", "candle", "pillow", "bottle", "tissue box", "apple")
_BASES = ("sofa", "bed", "dining table", "coffee table", "desk", "dresser", "armchair", "fridge")
_DEVICES = ("floor lamp", "desk lamp", "television", "laptop", "monitor", "candle")


def draw_task(family: str, house: House, rng: Random) -> str:
    """As `goal_for` reads it, with parameters that suit the house."""
    present = Counter(item.category for item in house.objects)
    params = [rng.choice(_PARAMETERS[family])] if family in _PARAMETERS else []
    if family == "Put All X On Y":
        base = rng.choice([each for each in _BASES if present[each]] or _BASES)
        params = [rng.choice(_LOOSE), "in" if base in kinds.SHUT_IN else "on", base]
    elif family == "Switch On All X":
        params = [rng.choice([each for each in _DEVICES if present[each]] or _DEVICES)]
    return f"{family}({', '.join(params)})"
