"""The second stage: Lark's Earley parser finds every way in which the words fit the rules."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from attrs import frozen
from lark import Lark, LarkError, Token, Tree, UnexpectedEOF, UnexpectedToken
from lark.lexer import Lexer

from mteqa.dsl.checker import either
from mteqa.dsl.forms import QuestionForm
from mteqa.errors import InputError, ParseError, Span
from mteqa.grammars.english import tokens
from mteqa.grammars.english.lexicon import CLASSES, SYNONYMS
from mteqa.grammars.english.tokens import NAME, ONE_WORD, Word
from mteqa.grammars.english.words import as_numeral, objection, spelled

USERS_RULE = "users_"
"""Begins the name of each rule of an added form, so that it cannot clash with a built-in one."""
_QUOTED_WORD = re.compile(r'"([^"\n]*)"')
_RULE_NAME = re.compile(r"^\s*[?!]?(_?[a-z]\w*)\s*:", re.MULTILINE)
_MOST_EXPECTED = 6


@frozen
class Grammar:
    forms: dict[str, QuestionForm]
    """The added ones, by the label of their branch in `clause`."""
    parser: Lark
    terminals: dict[str, str]
    """The terminal of each word that a rule quotes."""
    keywords: frozenset[str]
    """The words that the built-in rules quote."""
    users_words: frozenset[str]

    def classify(self, words: Sequence[Word], looks: bool = False) -> list[Word]:
        return tokens.classified(words, self.keywords, self.users_words, looks)

    def parse(self, words: Sequence[Word]) -> Tree[Token]:
        """Each token's `start_pos` is its word's index. A ParseError does not hold the text."""
        try:
            return _parsed(self.parser, tuple(map(self._terminal, words)))
        except UnexpectedEOF as error:
            message = f"The question ends too soon.{self._expecting(error.expected)}"
            raise ParseError(message, span=Span(1, max(word.end for word in words) + 1)) from None
        except UnexpectedToken as error:
            raise self._stuck(words, error.token.start_pos or 0, error.expected) from None

    def _terminal(self, word: Word) -> str:
        if word.kind != NAME and spelled(word.text) in self.users_words:
            return self.terminals[spelled(word.text)]
        return self.terminals.get(word.kind, word.kind)

    def _stuck(self, words: Sequence[Word], at: int, expected: Any) -> ParseError:
        word = words[at]
        if word.text == "than" and at and words[at - 1].kind == NAME:
            last = words[at - 1].text.rpartition(" ")[2]
            span = Span(1, words[at - 1].end - len(last) + 1, len(last))
            return ParseError(f'"{last}" is not a known comparison.', span=span)
        reason = objection(word.text) if word.kind != NAME else None
        shown = word.text if word.text[0] in "\"'" else f'"{word.text}"'
        shown = shown if shown.isprintable() else ascii(word.text)
        why = f" {reason}." if reason else self._expecting(expected)
        return ParseError(f"Cannot read {shown} here.{why}", span=word.span)

    def _expecting(self, expected: Any) -> str:
        if NAME in expected:
            return " Expected a name."
        words = sorted(f'"{word}"' for word, name in self.terminals.items() if name in expected)
        is_whole = len(words) == len(set(expected))
        return (
            f" Expected {either(words)}." if is_whole and 0 < len(words) <= _MOST_EXPECTED else ""
        )


@lru_cache(1024)
def _parsed(parser: Lark, terminals: tuple[str, ...]) -> Tree[Token]:
    """Questions that differ only in their names have one tree, so it is kept."""
    fed: Any = [Token(terminal, terminal, at) for at, terminal in enumerate(terminals)]
    return parser.parse(fed)


class _GivenTokens(Lexer):
    """`Grammar.parse` hands over tokens, and not text."""

    def __init__(self, _: object) -> None: ...

    def lex(self, given: Any, *_: Any) -> Iterator[Token]:
        yield from given


@lru_cache(maxsize=16)
def grammar_of(forms: tuple[QuestionForm, ...]) -> Grammar:
    """Raises InputError if an added form's rules are malformed."""
    shared = re.sub(r"//.*", "", Path(__file__).with_name("question.lark").read_text("utf-8"))
    users_words = {spelled(word) for form in forms for word in _QUOTED_WORD.findall(form.rules)}
    for word in (users_word for users_word in users_words if not ONE_WORD.fullmatch(users_word)):
        raise InputError(f'The rules of a question form quote one word at a time, not "{word}".')
    try:
        parser = _parser(shared, forms, users_words)
    except LarkError as error:
        lengths = range(1, len(forms) + 1)
        culprit = next(forms[n - 1] for n in lengths if not _builds(shared, forms[:n]))
        message = f'The question form "{culprit.name}" is malformed.'
        raise InputError(f"{message}\n{str(error).strip().replace(USERS_RULE, '')}") from None
    return Grammar(
        forms={f"form_{number}": form for number, form in enumerate(forms)},
        parser=parser,
        terminals={terminal.pattern.value: terminal.name for terminal in parser.terminals},
        keywords=frozenset(_QUOTED_WORD.findall(shared)),
        users_words=frozenset(users_words),
    )


def _builds(shared: str, forms: tuple[QuestionForm, ...]) -> bool:
    try:
        _parser(shared, forms, set())
    except LarkError:
        return False
    return True


def _parser(shared: str, forms: tuple[QuestionForm, ...], users_words: set[str]) -> Lark:
    classes = [*CLASSES, NAME, tokens.QUOTED, tokens.NUMBER, tokens.GERUND, tokens.LOOK_WORD]
    rules = _sharing(shared, users_words) + _users_rules(forms)
    # A quoted word's terminal is named after it in capitals, as "number" and NUMBER would be.
    named = [
        f'KEYWORD_{at}: "{word}"'
        for at, word in enumerate(sorted(set(_QUOTED_WORD.findall(rules))))
    ]
    return Lark(
        "\n".join([rules, *named, f"%declare {' '.join(classes)}"]),
        start="text",
        parser="earley",
        ambiguity="explicit",
        lexer=_GivenTokens,
        keep_all_tokens=True,
        maybe_placeholders=False,
    )


def _sharing(shared: str, users_words: set[str]) -> str:
    """A word that an added form quotes still does all that it did in the built-in rules."""
    for word in sorted(users_words):
        plain = SYNONYMS.get(word, word)
        roles = [kind for kind, listed in CLASSES.items() if plain in listed]
        roles += [f'"{plain}"'] if plain != word else []
        roles += [tokens.NUMBER] if as_numeral(word) is not None else []
        for role in roles:
            shared = re.sub(rf"(?<!\w){role}(?!\w)", f'({role} | "{word}")', shared)
    if names := [f'"{word}"' for word in sorted(users_words) if _can_name(word)]:
        shared = shared.replace("_name: WORD", f"_name: (WORD | {' | '.join(names)})+")
    return shared


def _can_name(word: str) -> bool:
    return word[0].isalpha() and objection(word) is None and word != "room"


def _users_rules(forms: tuple[QuestionForm, ...]) -> str:
    own = "\n".join(line.strip() for form in forms for line in form.rules.split("\n"))
    defined = {*_RULE_NAME.findall(own), *(form.name for form in forms)}

    def renamed(found: re.Match[str]) -> str:
        text = found[0]
        if text.startswith('"'):
            return f'"{spelled(text[1:-1])}"'
        if text not in defined:
            return text
        return f"_{USERS_RULE}{text}" if text.startswith("_") else f"{USERS_RULE}{text}"

    own = re.sub(r'"[^"\n]*"|\w+', renamed, re.sub(r"->\s*\w+", "", own))
    branches = [f"{USERS_RULE}{form.name} -> form_{number}" for number, form in enumerate(forms)]
    return f"\n{own}\nadded: {' | '.join(branches)}\n%extend clause: added\n" if forms else ""
