"""A request for an answer, as the plain question that it holds.

"Please tell me if there is an egg" becomes "is there an egg". Words keep their place in the
original, so that a refusal still points at what was typed.
"""

from __future__ import annotations

from collections.abc import Sequence

from mteqa.grammars.english.tokens import Word

_GREETINGS = ("please", "hi", "hello", "hey", "excuse me", ",", ".", "!")
_THANKS = ("please", "thanks", "thank you", ",", ".", "?")
_COULD_YOU = ("can you", "could you", "would you", "will you")
_TELL_ME = (
    "tell me", "let me know", "check", "find out", "do you know", "i wonder", "i want to know",
    "i need to know", "i would like to know", "i'd like to know", "describe", "identify", "specify",
    "estimate",
)  # fmt: skip
_I_THINK = ("i think that", "i think", "i believe that", "i believe")
_IS_THAT_SO = (
    *(f"is {it} {so}" for it in ("that", "this", "it") for so in ("correct", "right", "true")),
    "am i right", "right", "correct",
)  # fmt: skip
_ASKING_FOR = (
    *(f"{wh} {noun}" for wh in ("what", "which") for noun in ("color", "colour", "room")),
    *(f"how {size}" for size in ("tall", "wide", "big", "large", "long", "far")),
    "where",
)
_BE, _HAVE = ("is", "are", "am"), ("has", "have", "contains", "contain")


def plain_question(words: list[Word]) -> list[Word]:
    while (rest := _after(words, _GREETINGS)) is not None and rest:
        words = rest
    while (rest := _before(words, _THANKS)) is not None and rest:
        words = rest
    if (claim := _after(words, _I_THINK)) and (claim := _before(claim, _IS_THAT_SO)):
        return _inverted(claim[:-1]) if claim[-1].text in ".,;" else words
    if claim := _after(words, ["is it true that"]):
        return _inverted(claim)
    request = _after(words, _COULD_YOU) or words
    request = _after(request, ["please"]) or request
    if (asked := _after(request, _TELL_ME)) is None:
        return request if request[:1] and request[0].text == "count" else _unpleased(words)
    asked = _after(asked, [",", ":"]) or asked
    if claim := _after(asked, ["if", "whether"]):
        return _inverted(claim)
    if (rest := _after(asked, _ASKING_FOR)) and rest[0].text not in _BE:
        return [*asked[: -len(rest)], *_inverted(rest)]
    if asked[:1] and asked[0].text == "the":
        return [words[0]._replace(text="what"), words[0]._replace(text="is"), *asked]
    return asked or words


def _unpleased(words: list[Word]) -> list[Word]:
    """ "Can you please find a mug" without its "please"."""
    return [word for at, word in enumerate(words) if (at, word.text) != (2, "please")]


def _inverted(statement: list[Word]) -> list[Word]:
    """A statement as a question: its first verb moves to the front."""
    for at, word in enumerate(statement):
        is_relative = at > 0 and statement[at - 1].text in ("that", "which")
        if word.text in _BE and not is_relative:
            return [word, *statement[:at], *statement[at + 1 :]]
        if word.text == "there's":
            return [word._replace(text="is"), word._replace(text="there"), *statement[at + 1 :]]
        if word.text in _HAVE and not is_relative:
            return [word._replace(text="does"), *statement]
    return statement


def _after(words: list[Word], openings: Sequence[str]) -> list[Word] | None:
    """What follows one of some openings, if the words begin with one."""
    for opening in map(str.split, openings):
        if [word.text for word in words[: len(opening)]] == opening:
            return words[len(opening) :]
    return None


def _before(words: list[Word], endings: Sequence[str]) -> list[Word] | None:
    for ending in map(str.split, endings):
        if [word.text for word in words[-len(ending) :]] == ending:
            return words[: -len(ending)]
    return None
