"""A question without what people say round it: why they ask, and that they mean the present."""

from __future__ import annotations

from itertools import groupby

from mteqa.dsl.lexicon import is_room
from mteqa.grammars.english.looking.patterns import ANY_WORD, PLACING, Words, added, matched, one_of
from mteqa.grammars.english.requests import plain_question

_I_AM = one_of("i'm, i am")
_LEFT = one_of("placed, left, put")
_SEEKING = (
    f"(?:{_I_AM}{one_of('looking for, trying to find, trying to locate')}"
    f"|{_I_AM}trying to remember where i {_LEFT}"
    f"|i {one_of('need to, want to')}{one_of('find, locate, retrieve')}"
    f"""|i {one_of("can't find, cannot find, seem to have misplaced")}"""
    f"""|i {one_of("can't remember, cannot remember")}where i {_LEFT}"""
    f"|i remember leaving |{one_of('do, did')}you see (?=the |my )"
    f"|can you {one_of('find me, locate')})(?P<thing>{ANY_WORD}+?){one_of('anywhere, somewhere')}?"
)
_IT = one_of("it, they, them")
_WHERE_IS_IT = (
    f"(?:where {one_of('is, are')}{_IT}|(?:can you see )?where {_IT}{one_of('is, are')}"
    f"|where did i (?:last )?{one_of('put, leave, place')}{_IT}"
    f"|can you {one_of('find, locate')}{_IT}(?:for me )?)"
    f"{one_of('last, located')}?(?P<place>in {ANY_WORD}+)?"
)
_IS_IT = f"(?:{one_of('is, are')}{_IT}|it is )(?P<place>{ANY_WORD}+)"
_A_REASON = (
    f"(?:{one_of('guests are, guest is, a guest is')}coming "
    f"|{_I_AM}{one_of('expecting, waiting for, going to')}{ANY_WORD}+"
    f"|i {one_of('need to, want to, wanna, invited, played, was playing, shall')}{ANY_WORD}+)"
)
_POINTS_BACK = frozenset(
    "it they them one ones those these right behind front ahead way direction".split()  # noqa: SIM905
)
_SOMEONE = (
    f"{one_of('my, our, the')}{one_of('husband, wife, kid, kids, son, daughter, housekeeper')}"
)
_THE_SAME = (
    ("", "currently ", "", ""),
    ("", "(?<!my )(?<!the )right now ", "", ""),
    ("", "now ", "", ""),
    (f"{ANY_WORD}*{one_of('there, i, we')}{ANY_WORD}*", one_of("still, already"), "", ""),
    (f"{ANY_WORD}*where ", "exactly ", "", ""),
    (f"{ANY_WORD}*where did {ANY_WORD}+", "at ", f"(?:{PLACING}{ANY_WORD}+|\\? {ANY_WORD}+)?", ""),
    (
        f"{one_of('what is, is there, are there')}{ANY_WORD}*",
        "(?<!my )(?<!the )left ",
        f"{PLACING}{ANY_WORD}+",
        "",
    ),
    (f"{ANY_WORD}*{PLACING}", "one of the ", "", "any"),
    (f"{ANY_WORD}*did ", _SOMEONE, "", "i"),
)
"""What goes before some words, those words, what follows them, and what says the same as they do.
Every question is about the house as it is now, whoever left it so."""


def without_asides(words: Words) -> Words:
    sentences = [
        list(own) for is_end, own in groupby(_plainer(words), _ends_a_sentence) if not is_end
    ]
    while len(sentences) > 1 and matched(_A_REASON, sentences[-1]) is not None:
        sentences.pop()
    *before, last = sentences or [[]]
    if not before and (sought := matched(_SEEKING, last)):
        return [*added("where is", last[0]), *sought["thing"]]
    if len(before) == 1 and (sought := matched(_SEEKING, before[0])):
        for pattern, opening in (_WHERE_IS_IT, "where is"), (_IS_IT, "is"):
            if asked := matched(pattern, last):
                return [*added(opening, last[0]), *sought["thing"], *asked["place"]]
    is_alone = all(
        matched(_A_REASON, each) is not None and _stands_alone(last, each) for each in before
    )
    return plain_question(last if is_alone else _plainer(words))


def _ends_a_sentence(word: object) -> bool:
    return getattr(word, "text", "") in (".", "?", "!", ";")


def _plainer(words: Words) -> Words:
    for before, own, after, instead in _THE_SAME:
        anything = f"{ANY_WORD}*?"
        pattern = f"(?P<before>{before or anything})(?P<own>{own})(?P<after>{after or anything})"
        if found := matched(pattern, words):
            words = [*found["before"], *added(instead, found["own"][0]), *found["after"]]
    return words


def _names_a_room(words: Words) -> bool:
    return any(word.text in ("room", "area") or is_room(word.text) for word in words)


def _stands_alone(question: Words, reason: Words) -> bool:
    """Whether it says where its thing is, and leans on no word of a sentence before it."""
    texts = [word.text for word in question]
    has_place = matched(f"{ANY_WORD}+{PLACING}{ANY_WORD}+", question) is not None
    loses_room = _names_a_room(reason) and not _names_a_room(question)
    is_of_a_side = "left" in texts and texts[texts.index("left") - 1] in ("my", "the")
    return has_place and _POINTS_BACK.isdisjoint(texts) and not (loses_room or is_of_a_side)
