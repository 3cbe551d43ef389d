"""An English question to a Program, or a refusal with the nearest question that works.

There are five stages: splitting.py, grammar.py, building/, lowering/, and the last here, which
accepts a question only if all of its well-typed readings give the same program. One that is
refused has a second try, in looking/.
"""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from mteqa.dsl.language import LOOK, Language
from mteqa.dsl.names import is_misspelt
from mteqa.dsl.outline import outline
from mteqa.dsl.program import Program
from mteqa.errors import InputError, ParseError
from mteqa.grammars.english.building import readings_of
from mteqa.grammars.english.grammar import grammar_of
from mteqa.grammars.english.logical_form import Added, Attribute, Look, Question
from mteqa.grammars.english.looking.asides import without_asides
from mteqa.grammars.english.looking.frames import subjects_of
from mteqa.grammars.english.looking.patterns import added
from mteqa.grammars.english.lowering import lower
from mteqa.grammars.english.paraphrase import bracketed
from mteqa.grammars.english.requests import plain_question
from mteqa.grammars.english.splitting import Parts, parts_of
from mteqa.grammars.english.suggestions import with_nearest
from mteqa.grammars.english.tokens import Word, split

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
        raise with_nearest(error, language, _by_geometry) from None


@lru_cache(256)
def read_question(text: str, language: Language) -> Program:
    """As `parse_question`, but a refusal suggests no other question, and so is quick."""
    try:
        return _by_geometry(text, language)
    except ParseError:
        can_look = LOOK in language.ops and language.ops[LOOK].built_in
        if can_look and len(text) <= MAX_CHARACTERS and (program := _by_looking(text, language)):
            return program
        raise


def _by_geometry(text: str, language: Language) -> Program:
    if "find_all" not in language.ops and not language.forms:
        raise InputError("This language has no English question forms; write a program.")
    if len(text) > MAX_CHARACTERS:
        count = f"{len(text):,} characters"
        raise ParseError(f"The question has {count}; the limit is {MAX_CHARACTERS:,}.")
    parts = parts_of(text)
    try:
        words = plain_question(split(parts.question))
        return _agreed(_readings(words, language), parts, language)
    except ParseError as error:
        raise ParseError(error.message, parts.question, error.span) from None


def _by_looking(text: str, language: Language) -> Program | None:
    """First with words such as "woven" left to a model, and then with all that is asked."""
    parts = parts_of(text)
    if len(words := split(parts.question)) > MAX_WORDS or any(
        is_misspelt(word.text) for word in words
    ):
        return None
    words, readings = without_asides(words), list[Question]()
    with suppress(ParseError):
        return _agreed(_readings(words, language, looks=True), parts, language)
    for subject in subjects_of(words):
        # The grammar reads a thing only within a question, so it is given one that takes any.
        with suppress(ParseError):
            asked = _readings([*added("how tall is", subject[0]), *subject], language, looks=True)
            forms = (each.form for each in asked if each == Question(each.form))
            readings += [Question(Look(form.of)) for form in forms if isinstance(form, Attribute)]
    with suppress(ParseError):
        return _agreed(readings, parts, language) if readings else None
    return None


def _readings(words: list[Word], language: Language, looks: bool = False) -> list[Question]:
    """With `looks`, a word before a name may be one that only a look can tell."""
    grammar = grammar_of(language.forms)
    if not words:
        raise ParseError("The question is empty.")
    if len(words) > MAX_WORDS:
        raise ParseError(f"The question has {len(words)} words; the limit is {MAX_WORDS}.")
    words = grammar.classify(words, looks)
    readings = readings_of(grammar.parse(words), words, grammar)
    # A user's form wins, so that a newer built-in rule never takes a question away from it.
    most = max(map(_added_forms, readings))
    return [reading for reading in readings if _added_forms(reading) == most]


def _added_forms(reading: Question) -> int:
    clauses = getattr(reading.form, "clauses", (reading.form,))
    return sum(isinstance(clause, Added) for clause in clauses)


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
