"""A question of each kind. A refusal offers the nearest, and a language model is shown them all."""

from __future__ import annotations

from mteqa.dsl.language import Language

_SHADES = "darker lighter brighter paler different match shade colored"
_SIZES = "heavier higher deeper small"

EXAMPLES = {
    "Is the sofa the same color as the bed?": _SHADES,
    "Does the bathtub have the same color as the sink in the bathroom?": _SHADES,
    "Are the sofa and the bed the same color?": _SHADES,
    "Is the bed bigger than the sofa?": _SIZES,
    "Is the dresser in the bedroom smaller than the oven in the kitchen?": _SIZES,
    "Is the kitchen bigger than the bedroom?": _SIZES,
    "Is the fridge taller than the bookshelf?": _SIZES,
    "Which is taller, the fridge or the bookshelf?": "",
    "Is the fridge closer to the sink than the stove is?": "",
    "Is the sofa farther from the lamp than from the television?": "",
    "What color is the sofa in the living room?": "made material shape",
    "How tall is the fridge?": "heavy",
    "What is the longest side of the bed, in centimeters?": "",
    "What room is the piano located in?": "",
    "What is next to the bed in the bedroom?": "behind front",
    "What is on the desk?": "",
    "What is the biggest object on the desk?": "",
    "How far is the sofa from the television?": "",
    "Is the lamp on the desk?": "",
    "Is the sofa red?": "",
    "Is the lamp between the bed and the desk?": "",
    "Are all the chairs in the kitchen brown?": "",
    "Is there a red chair in the kitchen?": "",
    "Is there an egg in the fridge?": "",
    "How many chairs are in the dining room?": "",
    "Are there more chairs than stools?": "",
    "Are there at least two pillows on the bed?": "",
    "Is the number of chairs odd or even?": "",
    "What is the most common color of the chairs?": "",
    "How many bedrooms are there?": "",
    "Which room has the most chairs?": "",
    "How many chairs are on my left?": "",
    "Which way should I turn to face the sofa?": "",
    "If I am standing by the bed and facing the desk, is the lamp on my left or right?": "",
}
"""Each with any words that it does not read, but which suggest that it is the nearest."""


def examples_of(language: Language) -> dict[str, tuple[str, ...]]:
    """The built-in ones and those of the language's added forms, each with its cues."""
    added = {example: form.cues for form in language.forms for example in form.examples}
    return {example: tuple(cues.split()) for example, cues in EXAMPLES.items()} | added
