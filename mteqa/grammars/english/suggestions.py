"""The question to offer in place of one that is refused: a form's example, in the user's nouns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mteqa.dsl.lexicon import canonical, is_known, is_room, plural, singular
from mteqa.dsl.nouns import is_listed, word_class
from mteqa.dsl.types import COLOR
from mteqa.grammars.english.grammar import Grammar, Word, split
from mteqa.grammars.english.words import objection, spelled

_LONGEST_NAME = 3
_ARTICLES = ("the", "a", "an", "any", "my", "many", "of")


class _Noun(NamedTuple):
    text: str
    start: int
    end: int
    is_room: bool


def examples_for(words: list[Word], grammar: Grammar) -> Iterator[str]:
    """Questions about the same things as these words, the most alike first."""

    def features(texts: list[str]) -> set[str]:
        rooms = sum(map(is_room, texts))
        return {spelled(text) for text in texts if text in grammar.keywords} | {f"{rooms} rooms"}

    texts = [word.text for word in words]
    own, scores = features(texts), {}
    for form in grammar.forms.values():
        for example in form.examples:
            other = features([word.text for word in split(example)])
            scores[example] = len(own & other) / len(own | other) + len({*form.cues} & {*texts})
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    nouns = list({canonical(noun.text): noun for noun in _nouns(words)}.values())
    if nouns:
        yield from filter(None, (_reworded(example, nouns) for example in ranked))
        yield from (f"What is in the {singular(noun.text)}?" for noun in nouns if noun.is_room)
    yield from ranked


def _nouns(words: list[Word]) -> list[_Noun]:
    """The rooms and objects that some words name, in order."""
    found, at = [], 0
    while at < len(words):
        for length in range(min(_LONGEST_NAME, len(words) - at), 0, -1):
            run = words[at : at + length]
            text = " ".join(word.text for word in run)
            if _is_a_name(text, words[at - 1].text if at else ""):
                found.append(_Noun(text, run[0].start, run[-1].end, is_room(text)))
                at += length - 1
                break
        at += 1
    return found


def _is_a_name(text: str, before: str) -> bool:
    if text.startswith('"'):
        return True
    if " " in text:
        words = text.split()
        is_plain = all(word.isalpha() and objection(word) is None for word in words)
        is_compound_room = len(words) == 2 and words[1] == "room"
        return is_known(text) or (is_plain and (is_listed(text) or is_compound_room))
    if objection(text) is not None or (text == "can" and before not in _ARTICLES):
        return False
    return is_known(text) or word_class(text) in ("thing", "room", "building")


def _reworded(example: str, nouns: list[_Noun]) -> str | None:
    """An example with these nouns for its own, or None if it needs more objects than there are."""
    objects = [noun.text for noun in nouns if not noun.is_room]
    rooms = [noun.text for noun in nouns if noun.is_room]
    slots = _nouns(split(example))
    if objects and all(slot.is_room for slot in slots):
        return None
    text, done = "", 0
    for slot in slots:
        text, done = text + example[done : slot.start], slot.end
        left = rooms if slot.is_room else objects
        if not left and slot.is_room and text.endswith(" in the "):
            text = text.removesuffix(" in the ")
        elif not left:
            return None
        else:
            text = _with_name(text, left.pop(0), several=singular(slot.text) != slot.text)
    return text + example[done:]


def _with_name(start: str, name: str, several: bool) -> str:
    """The start of a question and then a name, in the number and with the article that fit."""
    if not name.startswith('"'):
        name = plural(singular(name)) if several else singular(name)
    *before, last = start.split()
    if last in COLOR.words:  # The example's color is not the user's.
        *before, last = before
    if last in ("a", "an"):
        last = "an" if name[0] in "aeiou" else "a"
    return " ".join([*before, last, name])
