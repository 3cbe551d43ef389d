"""The typed lexicon: the class and the meaning of each word that the grammar knows.

The names of things are not here. They are open, and tokens.py finds them.
"""

from __future__ import annotations

from typing import Any

from mteqa.dsl.forms import SUPERLATIVES
from mteqa.dsl.types import COLOR


def _alike(words: str) -> dict[str, Any]:
    return {word: word for word in words.split()}


def _meaning(**senses: str) -> dict[str, Any]:
    return {word: meaning for meaning, words in senses.items() for word in words.split()}


SYNONYMS = _meaning(
    me="i myself we us you yourself",
    my="our your",
    this="these those",
    it="them",
    contain="contains",
    hold="holds",
    room="rooms",
    number="amount quantity",
    direction="way",
    side="dimension",
    kind="type sort kinds types",
    reach="touch",
    position="location",
    view="perspective viewpoint",
    imagine="suppose assume assuming",
    to="towards toward",
    on="upon atop",
    above="over",
    **{"is": "am", "if": "when", "while": "but"},
)
"""Beyond words.SPELLINGS, which programs share."""

PHRASES = {
    "i'm": "i am",
    "i'd": "i would",
    "i'll": "i will",
    "having to move": "moving",
    "left back": "back_left",
    "right back": "back_right",
    "left front": "front_left",
    "right front": "front_right",
    "bump into": "run into",
    "walk into": "run into",
    "you're": "you are",
    "what's": "what is",
    "where's": "where is",
    "there's": "there is",
    "that's": "that is",
    "infront": "in front",
    "oclock": "o'clock",
    "o clock": "o'clock",
    "o ' clock": "o'clock",
    "floor area": "area",
    "floor space": "area",
    "most common": "commonest",
    "most frequent": "commonest",
    "would like": "want",
    "left hand": "left",
    "right hand": "right",
    "left-hand": "left",
    "right-hand": "right",
    "inside of": "in",
    "according to": "relative to",
    "my current": "my",
    "-": ",",
    ";": ",",
    ":": ",",
    "?": ".",
    "!": ".",
    **{
        f"{end}{joint}{side}": f"{end}_{side}"
        for end in ("front", "back")
        for side in ("left", "right")
        for joint in " -"
    },
    **{
        f"{power} {unit}": f"{power}_{unit}"
        for power in ("square", "cubic")
        for unit in ("meters", "metres", "meter", "metre", "feet", "foot", "centimeters")
    },
}
"""Words that are read as other words, before any is looked up."""

_LENGTHS = _meaning(
    meters="meters meter metres metre m",
    centimeters="centimeters centimeter centimetres centimetre cm",
    millimeters="millimeters millimeter millimetres millimetre mm",
    feet="feet foot ft",
    inches="inches inch",
)

CLASSES: dict[str, dict[str, Any]] = {
    "COLOR_WORD": dict(COLOR.words),
    "SUPERLATIVE": _alike(" ".join(SUPERLATIVES)),
    "RANKING": _meaning(nearest="nearest first", farthest="farthest"),
    "NEARNESS": _alike("closer farther"),
    "COMPARATIVE": {
        "bigger": (None, "bigger"),
        "greater": (None, "bigger"),
        "smaller": (None, "smaller"),
        "lesser": (None, "smaller"),
        "taller": ("height", "bigger"),
        "shorter": ("height", "smaller"),
        "wider": ("width", "bigger"),
        "narrower": ("width", "smaller"),
        "longer": ("longest_side", "bigger"),
    },
    "MORE": {"more": "bigger", "fewer": "smaller"},
    "EXTREME": _meaning(most="most", least="least fewest"),
    "ATTRIBUTE": _meaning(
        color="color",
        size="size sizes volume volumes",
        area="area areas",
        height="height heights",
        width="width widths",
        longest_side="length lengths",
    ),
    "MEASURED": {"tall": "height", "wide": "width", "big": "size", "long": "longest_side"},
    "AGGREGATE": _meaning(
        total="total combined",
        mean="average mean",
        commonest="commonest",
        most="greatest maximum",
        least="minimum",
    ),
    "PARITY": _alike("odd even"),
    "SHAPE": _meaning(round="round circular", square="square", oblong="rectangular oblong"),
    "UNIT": _LENGTHS
    | {
        f"{power}_{word}": f"{power}_{unit}"
        for power in ("square", "cubic")
        for word, unit in _LENGTHS.items()
    }
    | _meaning(liters="liters litres", square_meters="m2 sqm", cubic_meters="m3"),
    "SIDE": _alike("left right front front_left front_right back_left back_right")
    | _meaning(back="back rear backward backwards", front="forward")
    | {"leftwards": "left", "rightwards": "right"},
    "DEGREE": _alike("directly immediately direct immediate straight just"),
    "NEAR": {"near": "near", "surrounding": "near"} | _meaning(next_to="adjacent alongside"),
    "POSTURE": _alike(
        "located situated placed positioned kept stored displayed installed mounted hung found "
        "posted sitting seated standing hanging lying resting"
    ),
    "MODAL": _alike("can could should would will must shall"),
    "WANT": _alike("want wanted need needed gotta wish"),
    "GO": _alike("go walk move head turn turned look face proceed"),
    "PUT": _alike("put place leave keep hang store"),
    "ACT": _alike(
        "use get grab fetch take watch open close shut read play check access enter exit approach "
        "sit lie sleep rest relax write pick wash throw dump dispose toss cook print make switch "
        "water clean"
    ),
    "PARTICLE": _alike("up down out away off"),
}
"""For each class, its words and what each means. A comparative means an attribute, if it names
one, and an order."""

_SUBJECT_OR_TO = frozenset({"me", "to", "WANT"})
ONLY_AFTER: dict[str, frozenset[str]] = {
    **dict.fromkeys(("GO", "PUT", "ACT", "find"), _SUBJECT_OR_TO),
    "see": _SUBJECT_OR_TO | {"MODAL"},
    "WANT": frozenset({"me", ".", ""}),
    "PARTICLE": frozenset({"ACT", "GO", "PUT"}),
    "UNIT": frozenset({"NUMBER", "in"}),
    "reach": _SUBJECT_OR_TO | {"within", "in", "my"},
    "side": frozenset({"SIDE", "SUPERLATIVE", "what"}),
    "direction": frozenset({"what", "o'clock", "clock", "the"}),
    **dict.fromkeys(("one", "kind", "clock"), frozenset({"what"})),
    **dict.fromkeys(("head", "view"), frozenset({"my"})),
    "position": frozenset({"my", "the"}),
    **dict.fromkeys(("order", "terms", "relation"), frozenset({"in"})),
    **dict.fromkeys(("run", "encounter"), frozenset({"me", "MODAL"})),
    "count": frozenset({"me", ",", ".", ""}),
    "back": frozenset({"GO"}),
    "SHAPE": frozenset({"WORD", "SIDE", "me", "side", "o'clock", "direction", "facing", ",", "or"}),
    "turning": frozenset({"without"}),
}
"""These words and classes can also be names, so they are the grammar's own only after certain
others. "" is the start of the text."""

PURPOSES = _meaning(
    door="exit leave exit:room leave:room",
    sink="wash:hand wash:face wash:dish",
    chair="sit take:seat",
    bed="sleep lie take:nap",
    bathtub="take:bath",
    stove="cook",
    printer="print",
    copier="make:copy",
    **{
        "trash can": "throw throw:trash throw:garbage throw:rubbish throw:litter throw:waste "
        "dump:trash toss:trash dispose:trash dispose:garbage"
    },
)
"""Where one goes in order to do something. A key is a verb, or a verb and its object."""
NOT_GOING_THERE = frozenset({"wash", "throw", "dump", "dispose", "toss", "cook", "print", "make"})
"""The object of any other verb of ACT or GO is the place to go to."""
