"""From text to the words that the grammar reads, each with its class.

A word that the grammar does not know joins the name beside it, but only if it can be part of one.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from mteqa.dsl.lexicon import canonical, is_known, is_room
from mteqa.dsl.nouns import is_listed, word_class
from mteqa.dsl.vocabulary import ANYTHING
from mteqa.errors import Span
from mteqa.grammars.english.lexicon import CLASSES, ONLY_AFTER, PHRASES, SYNONYMS
from mteqa.grammars.english.looking.qualities import can_pick_out
from mteqa.grammars.english.words import as_numeral, objection, spelled

NAME, QUOTED, NUMBER, GERUND, UNREADABLE = "WORD", "QUOTED", "NUMBER", "GERUND", "UNREADABLE"
LOOK_WORD = "LOOK_WORD"
"""One that picks a thing out by what only a look can tell, as "woven" does."""
ONE_WORD = re.compile(
    r"""\d+\.\d+|\d+(?=(?:[cm]?m|ft)\b)|\w+(?:['/-]\w+)*|"[^"]*"|'[^']+'(?!\w)|\S""", re.IGNORECASE
)
_LONGEST_NAME, _LONGEST_PHRASE = 4, 3
_BEFORE_A_NAME = ("the", "a", "any", "my", "this", "that", "many", "COLOR_WORD", "SUPERLATIVE")
_TAKING_TO = ("next", "close", "than", "NEAR", "NEARNESS", "RANKING")
"""After one of these, "to" leads to a thing and not to a verb: "closer to watch than to pen"."""
_PLACING = ("next", "beside", "above", "below", "behind", "in", "by", "on")


class Word(NamedTuple):
    text: str
    """In lower case, unless it is a name in quotes."""
    start: int
    end: int
    kind: str = ""
    """A class of the lexicon, NAME and the like, or else the word's own plainest spelling."""
    meaning: Any = None

    @property
    def span(self) -> Span:
        return Span(1, self.start + 1, self.end - self.start)


def split(text: str) -> list[Word]:
    """The words and marks, less the marks that end the text."""
    return [
        Word(match[0] if match[0][0] in "\"'" else match[0].lower(), *match.span())
        for match in ONE_WORD.finditer(text.rstrip("?.! "))
    ]


def classified(
    words: Sequence[Word], keywords: Collection[str], users_words: Collection[str], looks: bool
) -> list[Word]:
    """`keywords` are quoted by the built-in rules, and `users_words` by added forms."""
    words, found = list(_rephrased(words, users_words)), list[Word]()
    while len(found) < len(words):
        at = len(found)
        if length := _listed_name_at(words, at):
            found += (word._replace(kind=NAME) for word in words[at : at + length])
            continue
        following = words[at + 1].text if at + 1 < len(words) else ""
        kind, meaning = _classify(words[at].text, found, following, keywords)
        if looks and _picks_out(words[at].text, found, following):
            kind, meaning = LOOK_WORD, words[at].text
        is_in_a_name = kind == NAME and spelled(words[at].text) == "room"  # "the music room"
        if (
            spelled(words[at].text) in users_words
            and kind in (NAME, UNREADABLE)
            and not is_in_a_name
        ):
            kind = spelled(words[at].text)
        found.append(words[at]._replace(kind=kind, meaning=meaning))
    return list(_with_whole_names(found))


def _rephrased(words: Sequence[Word], kept: Collection[str]) -> Iterator[Word]:
    at = 0
    while at < len(words):
        for length in range(min(_LONGEST_PHRASE, len(words) - at), 0, -1):
            run = words[at : at + length]
            phrase = PHRASES.get(" ".join(word.text for word in run))
            if phrase and not any(spelled(word.text) in kept for word in run):
                yield from (Word(text, run[0].start, run[-1].end) for text in phrase.split())
                break
        else:
            yield words[at]
        at += length


def _listed_name_at(words: Sequence[Word], at: int) -> int:
    """The length of a name of several words that would otherwise be broken up, such as "walk in
    closet", "side table" or "front door"; or 0."""
    for length in range(min(_LONGEST_NAME, len(words) - at), 1, -1):
        texts = [word.text for word in words[at : at + length]]
        if not all(text[0].isalpha() for text in texts):
            continue
        name = " ".join(texts)
        # Spaces tell no listed names apart, and "tall is" is not a tallis.
        is_plain = min(map(len, texts)) > 2 and "the" not in texts and objection(texts[-1]) is None
        is_plain = is_plain and texts[0] not in CLASSES["COLOR_WORD"]  # "Brown bread" is bread.
        if is_known(name) or (
            is_plain and is_listed(name) and word_class(name) in ("thing", "room", "building")
        ):
            return length
    return 0


def _classify(
    text: str, before: Sequence[Word], following: str, keywords: Collection[str]
) -> tuple[str, Any]:
    if text[0] in "\"'":
        return QUOTED if text[1:-1].strip() else UNREADABLE, None
    last = before[-1].kind if before else ""
    if _is_a_name_here(text, last, following):
        return NAME, None
    if last == "for" and text.endswith("ing"):
        return GERUND, text
    plain = SYNONYMS.get(text) or SYNONYMS.get(spelled(text)) or spelled(text)
    if plain == "right" and spelled(following) in _PLACING and last in ("is", NAME, "POSTURE"):
        return "DEGREE", plain
    if plain == "left" and following in ("on", "in") and last == NAME:
        return "POSTURE", plain  # "Is the laptop left on the table?"
    if last == "to" and before[-2:-1] and before[-2].kind in _TAKING_TO:
        last = "the"
    kinds = [kind for kind, listed in CLASSES.items() if plain in listed]
    kinds = [plain, *kinds] if plain in keywords else kinds
    # A reading that only some places allow comes first.
    for kind in sorted(kinds, key=lambda each: each not in ONLY_AFTER):
        if last in ONLY_AFTER.get(kind, (last,)):
            return kind, CLASSES[kind][plain] if kind in CLASSES else plain
    if (number := as_numeral(text)) is not None:
        return NUMBER, number
    if canonical(text) in ANYTHING and last != NAME:
        return NAME, None
    return NAME if text[0].isalnum() and objection(text) is None else UNREADABLE, None


def _picks_out(text: str, before: Sequence[Word], following: str) -> bool:
    is_before_a_name = bool(before) and before[-1].kind in (*_BEFORE_A_NAME, LOOK_WORD)
    goes_on = following[:1].isalpha() and (
        objection(following) is None
        or can_pick_out(following)
        or following in CLASSES["COLOR_WORD"]
        or canonical(following) in ANYTHING
    )
    return is_before_a_name and goes_on and can_pick_out(text)


def _is_a_name_here(text: str, last: str, following: str) -> bool:
    """For the few words of the grammar that are also things: "an orange", "a can", "a hanging
    plant", "the music room"."""
    is_noun = not following or objection(following) is None or canonical(following) in ANYTHING
    goes_on = following[:1].isalpha() and is_noun
    if text in ("orange", "oranges"):
        is_subject = last == "is" and following == "the"
        return is_subject or (not goes_on and last not in (NAME, "is", "or", ","))
    if text in ("can", "cans"):
        return text == "cans" or (last in (*_BEFORE_A_NAME, NAME) and following not in ("i", "you"))
    if text in ("room", "rooms", "area", "areas"):
        return last == NAME or (text.startswith("room") and is_room(f"{text} {following}"))
    return text in CLASSES["POSTURE"] and text.endswith("ing") and last in _BEFORE_A_NAME


def _with_whole_names(words: Sequence[Word]) -> Iterator[Word]:
    """Each run of name words as one, with any "of" between two of them: "box of matches"."""
    name: Word | None = None
    for word, after in zip(words, [*words[1:], None], strict=False):
        joins = name is not None and word.text == "of" and after is not None and after.kind == NAME
        if word.kind == NAME or (joins and after and canonical(after.text) not in ANYTHING):
            text = f"{name.text} {word.text}" if name else word.text
            name = Word(text, name.start if name else word.start, word.end, NAME)
            continue
        yield from filter(None, (name, word))
        name = None
    yield from filter(None, (name,))
