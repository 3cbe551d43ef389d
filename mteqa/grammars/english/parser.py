"""An English question to a Program, or a refusal with the nearest question that works."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import partial

from mteqa.dsl.checker import check
from mteqa.dsl.draft import Draft
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import plural
from mteqa.dsl.names import stray_word
from mteqa.dsl.nouns import is_listed
from mteqa.dsl.program import Program, Ref
from mteqa.dsl.types import BOOL
from mteqa.errors import InputError, MteqaError, ParseError, Span
from mteqa.grammars.english.grammar import Grammar, Word, grammar_of, split
from mteqa.grammars.english.phrasing import clauses
from mteqa.grammars.english.suggestions import examples_for
from mteqa.grammars.english.things import Link, things_of
from mteqa.grammars.english.words import objection

MAX_CHARACTERS = 500

_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
)
_WHOLLY_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*)\1\??""")
_EITHER_NUMBER = re.compile(r"(\w+)\((?:e?s|ies)\)", re.IGNORECASE)
"""As in "chair(s)", which asks about any number of chairs."""


def parse_question(text: str, language: Language) -> Program:
    """Raises ParseError for whatever the language's forms do not cover; it never guesses."""
    grammar = grammar_of(language.forms)
    if len(text) > MAX_CHARACTERS:
        raise ParseError(
            f"The question has {len(text):,} characters; the limit is {MAX_CHARACTERS}."
        )
    question = _tidied(text)
    try:
        return _parse(question, grammar, language)
    except ParseError as error:
        raise _with_nearest(error, question, grammar, language) from None


def _tidied(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    text = _EITHER_NUMBER.sub(lambda found: plural(found[1].lower()), " ".join(text.split()))
    quoted = _WHOLLY_QUOTED.fullmatch(text)
    return quoted[2].strip() if quoted else text


def _parse(question: str, grammar: Grammar, language: Language) -> Program:
    words = split(question)
    if not words:
        raise ParseError("The question is empty.")
    (joiner, (first, *rest)), draft = clauses(words), Draft(language, question)

    opening: list[Link] = []

    def read(clause: list[Word]) -> Ref:
        match = grammar.match(clause)
        opening[:] = match.opening or opening  # It holds for the questions joined on, too.
        draft.things = things_of(match.mentions, opening, match.closing)
        draft.words = tuple(match.words)
        try:
            answer = match.form.build(draft)
        except MteqaError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f'The form "{match.form.name}" failed: {cause}') from error
        if not isinstance(answer, Ref):
            raise InputError(f'The form "{match.form.name}" must return the Ref of its answer.')
        if joiner and check(draft.build(answer), language)[answer.index].result != BOOL:
            message = f'Only questions whose answer is yes or no can be joined by "{joiner}".'
            raise ParseError(message, span=clause[0].span)
        return answer

    answer = read(first)
    for clause in rest:
        answer = draft.join(str(joiner), answer, partial(read, clause))
    return draft.build(answer)


def _with_nearest(
    error: ParseError, question: str, grammar: Grammar, language: Language
) -> ParseError:
    def works(candidate: str) -> bool:
        try:
            _parse(candidate, grammar, language)
        except InputError:
            return False
        return True

    words = split(question)
    message, span = error.message, error.span
    nearest: str | None
    for repair, misspelt in _repairs(question, words, span, grammar):
        if works(repair):
            if misspelt:
                message, span = f'Cannot read "{misspelt.text}" here.', misspelt.span
            nearest = " ".join(repair.split()).rstrip("?.!, ") + "?"
            break
    else:
        nearest = next(filter(works, examples_for(words, grammar)), None)
    hint = f"\nThe nearest form that works: {nearest}" if nearest else ""
    return ParseError(message + hint, question, span)


def _repairs(
    question: str, words: list[Word], span: Span | None, grammar: Grammar
) -> Iterator[tuple[str, Word | None]]:
    """The question with one word respelt, with the word at fault left out, or cut short there."""
    from difflib import get_close_matches

    if span is None:
        return
    for word in words:
        text = word.text
        if text not in grammar.keywords and not objection(text) and not is_listed(text):
            for keyword in get_close_matches(text, grammar.keywords, n=4, cutoff=0.75):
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
    if fault.lower() in ("near", "by", "alongside"):
        yield f"{before}next to{after}", None
    for word in words:
        if word.start == start and word.text not in grammar.keywords:
            yield before + after, None
    yield before.rstrip(", "), None
