"""English words: the spellings of the grammar's own, and those that cannot be part of a name.

Names are open, so any word that the grammar does not know would otherwise join the name beside
it, and "Is the bed much bigger than the sofa?" would look for a "bed much".
"""

from __future__ import annotations

import re

from mteqa.dsl.types import COLOR_WORDS

SPELLINGS = {
    "are": "is",
    "do": "does",
    "has": "have",
    "share": "have",
    "shares": "have",
    "an": "a",
    "they": "it",
    "inside": "in",
    "colour": "color",
    "colours": "color",
    "colors": "color",
    "larger": "bigger",
    "nearer": "closer",
    "further": "farther",
    "which": "what",
    "every": "all",
    "each": "all",
    "some": "any",
    "anywhere": "somewhere",
    "under": "below",
    "underneath": "below",
    "beneath": "below",
    "less": "fewer",
    "large": "big",
    "largest": "biggest",
    "closest": "nearest",
    "furthest": "farthest",
    "grey": "gray",
}
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMERALS = {word: number for number, word in enumerate(NUMBERS)}
_NUMERALS |= {
    word: number
    for number, word in enumerate(
        "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(),  # noqa: SIM905
        start=len(NUMBERS),
    )
}


def as_numeral(word: str) -> float | None:
    """The number that a word is, in digits or, up to twenty, in letters."""
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", word):
        return float(word) if "." in word else int(word)
    return _NUMERALS.get(word)


def in_letters(number: int) -> str:
    """Up to twenty. A larger number stays in digits."""
    return next((word for word, each in _NUMERALS.items() if each == number), str(number))


def spelled(word: str) -> str:
    """The one spelling of a word of the grammar."""
    word = word.lower()
    return SPELLINGS.get(word, word)


_LINKS = """
    about above across after against along alongside amid among around as at atop away before
    behind below beneath beside besides between beyond by despite down during except for from in
    including inside into like near nearby next of off on onto opposite out outside over past per
    plus since through throughout to toward towards under underneath unlike until up upon versus
    via vs with within and or but nor so than then though although because if unless whether
    while when whenever where which who whom whose what why how
"""
_GRAMMAR = """
    a the is am be been being was were does did have had having will would shall should could may
    might must same color bigger smaller closer farther it its itself he she him her his them
    their theirs we us our ours you your yours i me my mine this that these those there here
    something anything everything thing things object objects item items ones else please thanks
    look looks seem seems appear appears get gets got became become becomes located situated
    placed kept found used stands sits lies holds contains somewhere combined together compared
    many more most less least far way exact such close adjacent
"""
_KINDS = {
    "A question cannot be negated": """
        not no non never none neither without nothing cannot isnt arent doesnt dont
    """,
    "A question cannot say by how much": """
        much very lot lots bit little somewhat quite rather too almost twice thrice times half
        enough percent tad loads heaps miles slightly noticeably significantly considerably
        nearly barely roughly approximately extremely fairly completely fully partly
    """,
    "A question cannot ask about time or change: only the house as it stands is known": """
        still ever always often again sometimes already yet now today tonight yesterday tomorrow
        currently recently usually previously normally lately was were did had been will became
        become becomes since until during
    """,
    "An adverb would change the question in a way that no program can say": """
        even just also only perhaps maybe indeed overall anyway altogether instead
    """,
    "The state of a thing, such as whether it is open or clean, is not annotated": """
        open closed shut empty full clean dirty broken off
    """,
    "The relations are on, in, above, below, next to, near, between and the directions": """
        across against along amid among beyond opposite outside
    """,
    "Things cannot be counted or numbered in this place": """
        zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty
        fifty hundred thousand dozen first second third fourth fifth last all any both each every
        either few fewer several some
    """,
    f"The colors are {', '.join(COLOR_WORDS)}": """
        black blue brown gray grey green orange pink purple red white yellow beige tan teal cyan
        magenta maroon navy violet turquoise crimson gold golden silver dark pale bright colored
        coloured
    """,
    "A thing can be picked out only by its name, color, size, room and relations": """
        other others another different similar identical equal left right leftmost rightmost upper
        lower top bottom front back rear middle upstairs downstairs north south east west big small
        large tiny huge tall short long wide narrow heavy high low old new best worst nearest
        favorite favourite extra usual
    """,
    "The comparisons are of size, height, width, distance, number and sameness of color": """
        taller shorter higher wider narrower longer deeper thicker thinner heavier darker brighter
        paler older newer better worse cheaper warmer colder softer greater size sized
        height width length depth weight volume distance
    """,
    "The shape of a thing is not annotated, only its box": "shape shaped",
    "": _LINKS + _GRAMMAR,
}
_REASONS = {word: reason for reason, words in reversed(_KINDS.items()) for word in words.split()}
"""A word that is listed twice has the first of its reasons."""
_IN_COMPOUNDS = frozenset((_LINKS + " a the it top back front high low").split())

_ADVERB = re.compile(r"..+ly")
_SUPERLATIVE = re.compile(r"...+est")
_NOUNS = re.compile(
    r".*(chest|rest|guest|nest|vest|test|fly|family|assembly|supply|doily|lily|monopoly)"
    r"|[bjt]elly|[dh]olly|harvest"
)


def objection(word: str) -> str | None:
    """Why a lower-case word is no part of a name (perhaps ""), or None if it can be."""
    reason = _REASONS.get(SPELLINGS.get(word, word))
    if reason is not None:
        return reason
    if word.isalpha():
        if word.endswith(("ly", "est")) and not _NOUNS.fullmatch(word):
            if _ADVERB.fullmatch(word):
                return _REASONS["only"]
            if _SUPERLATIVE.fullmatch(word):
                return _REASONS["other"]
        return None
    if word.endswith("n't"):
        return _REASONS["not"]
    if word[0].isnumeric() and word != "3d":
        return _REASONS["two"]
    # A "built-in oven" is a name, but a "dark-blue chair" is not.
    parts = [part for part in re.split(r"[-_']", word) if part not in _IN_COMPOUNDS]
    reasons = (objection(part) for part in parts if part and part != word)
    return next((reason for reason in reasons if reason is not None), None)
