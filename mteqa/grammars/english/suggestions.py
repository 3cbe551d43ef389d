"""What to offer for a refused question: a small repair, or an example in the user's nouns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import canonical, is_known, is_room, plural, singular
from mteqa.dsl.names import stray_word
from mteqa.dsl.nouns import is_listed, word_class
from mteqa.dsl.types import COLOR
from mteqa.errors import InputError, ParseError, Span
from mteqa.grammars.english.examples import examples_of
from mteqa.grammars.english.grammar import grammar_of
from mteqa.grammars.english.lexicon import CLASSES, SYNONYMS
from mteqa.grammars.english.tokens import Word, split
from mteqa.grammars.english.words import SPELLINGS, objection, spelled

_LONGEST_NAME = 3
_ARTICLES = ("the", "a", "an", "any", "my", "many", "of")


class _Noun(NamedTuple):
    text: str
    start: int
    end: int
    is_room: bool


def with_nearest(
    error: ParseError, language: Language, read: Callable[[str, Language], object]
) -> ParseError:
    """The same refusal, ending with the nearest question that can be `read`."""

    def works(candidate: str) -> bool:
        try:
            read(candidate, language)
        except InputError:
            return False
        return True

    grammar, question = grammar_of(language.forms), error.text
    keywords = {*grammar.keywords, *grammar.users_words, *SYNONYMS, *SPELLINGS}
    keywords = keywords.union(*(each for kind, each in CLASSES.items() if kind != "COLOR_WORD"))
    words, message, span = split(question), error.message, error.span
    nearest: str | None
    for repair, misspelt in _repairs(question, words, span, sorted(keywords)):
        if works(repair):
            if misspelt:
                message, span = f'Cannot read "{misspelt.text}" here.', misspelt.span
            nearest = " ".join(repair.split()).rstrip("?.!, ") + "?"
            break
    else:
        nearest = next(filter(works, _examples_for(words, keywords, language)), None)
    hint = f"\nThe nearest form that works: {nearest}" if nearest else ""
    return ParseError(message + hint, question, span)


def _repairs(
    question: str, words: list[Word], span: Span | None, keywords: Collection[str]
) -> Iterator[tuple[str, Word | None]]:
    """The question with one word respelt, with the word at fault left out, or cut short there."""
    from difflib import get_close_matches

    if span is None:
        return
    for word in words:
        text = word.text
        if text not in keywords and not objection(text) and not is_listed(text):
            for keyword in get_close_matches(text, keywords, n=4, cutoff=0.75):
                yield question[: word.start] + keyword + question[word.end :], word
    start = span.column - 1
    before = question[:start]
    fault = question[start:][: span.length]
    after = question[start + span.length :]
    if (stray := stray_word(fault.lower())) and f"{stray} of " not in fault.lower():
        yield (
            before + " ".join(word for word in fault.split() if word.lower() != stray) + after,
            None,
        )
    if fault.lower() in ("against", "opposite", "along"):
        yield f"{before}near{after}", None
    for word in words:
        if word.start == start and word.text not in keywords:
            yield before + after, None
    yield before.rstrip(", "), None


def _examples_for(words: list[Word], keywords: set[str], language: Language) -> Iterator[str]:
    """Questions about the same things as these words, the most alike first."""

    def features(texts: list[str]) -> set[str]:
        rooms = sum(map(is_room, texts))
        return {spelled(text) for text in texts if text in keywords} | {f"{rooms} rooms"}

    texts = [word.text for word in words]
    own, scores = features(texts), {}
    for example, cues in examples_of(language).items():
        other = features([word.text for word in split(example)])
        scores[example] = len(own & other) / len(own | other) + len({*cues} & {*texts})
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
