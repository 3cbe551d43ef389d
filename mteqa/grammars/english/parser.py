"""An English question to a Program, or a refusal with the nearest question that works.

There are five stages: splitting.py, grammar.py, building/, lowering/, and the last here, which
accepts a question only if all of its well-typed readings give the same program.
"""

from __future__ import annotations

from functools import lru_cache

from mteqa.dsl.language import Language
from mteqa.dsl.outline import outline
from mteqa.dsl.program import Program
from mteqa.errors import InputError, ParseError
from mteqa.grammars.english.building import readings_of
from mteqa.grammars.english.grammar import grammar_of
from mteqa.grammars.english.logical_form import Added, Question
from mteqa.grammars.english.lowering import lower
from mteqa.grammars.english.paraphrase import bracketed
from mteqa.grammars.english.requests import plain_question
from mteqa.grammars.english.splitting import Parts, parts_of
from mteqa.grammars.english.suggestions import with_nearest
from mteqa.grammars.english.tokens import split

MAX_CHARACTERS = 1_000
MAX_WORDS = 80
"""Of the question and its situation, without choices and instructions."""


def parse_question(text: str, language: Language) -> Program:
    """Raises ParseError for whatever the language cannot say; it never guesses."""
    try:
        return read_question(text, language)
    except ParseError as error:
        if len(text) > MAX_CHARACTERS or len(split(error.text)) > MAX_WORDS:
            raise
        raise with_nearest(error, language, read_question) from None


@lru_cache(256)
def read_question(text: str, language: Language) -> Program:
    """As `parse_question`, but a refusal suggests no other question, and so is quick."""
    if "find_all" not in language.ops and not language.forms:
        raise InputError("This language has no English question forms; write a program.")
    if len(text) > MAX_CHARACTERS:
        count = f"{len(text):,} characters"
        raise ParseError(f"The question has {count}; the limit is {MAX_CHARACTERS:,}.")
    parts = parts_of(text)
    try:
        return _agreed(_readings(parts, language), parts, language)
    except ParseError as error:
        raise ParseError(error.message, parts.question, error.span) from None


def _readings(parts: Parts, language: Language) -> list[Question]:
    grammar, words = grammar_of(language.forms), plain_question(split(parts.question))
    if not words:
        raise ParseError("The question is empty.")
    if len(words) > MAX_WORDS:
        raise ParseError(f"The question has {len(words)} words; the limit is {MAX_WORDS}.")
    words = grammar.classify(words)
    readings = readings_of(grammar.parse(words), words, grammar)
    # A user's form wins, so that a newer built-in rule never takes a question away from it.
    most = max(map(_added_forms, readings))
    return [each for each in readings if _added_forms(each) == most]


def _added_forms(reading: Question) -> int:
    clauses = getattr(reading.form, "clauses", (reading.form,))
    return sum(isinstance(each, Added) for each in clauses)


def _agreed(readings: list[Question], parts: Parts, language: Language) -> Program:
    programs, refusals = dict[str, tuple[Question, Program]](), list[ParseError]()
    for reading in readings:
        try:
            program = lower(reading, parts, language)
        except ParseError as error:
            refusals.append(error)
        else:
            programs.setdefault(repr(outline(program)), (reading, program))
    if not programs:
        raise refusals[0]
    if len(programs) > 1:
        listed = "".join(f"\n  {bracketed(each, parts.question)}" for each, _ in programs.values())
        raise ParseError(f"It can be read in {len(programs)} ways:{listed}\nSay it in only one.")
    [(_, program)] = programs.values()
    return program
