"""Splits a question into words, and matches them against the forms of a language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from attrs import frozen
from lark import Lark, LarkError, Token, Transformer, Tree, UnexpectedToken
from lark.lexer import Lexer

from mteqa.dsl.checker import either
from mteqa.dsl.forms import HOLDING, SUPERLATIVES, QuestionForm
from mteqa.dsl.lexicon import canonical, is_known
from mteqa.dsl.types import COLOR
from mteqa.dsl.vocabulary import ANYTHING, OBJECTS, ROOMS
from mteqa.errors import InputError, ParseError, Span
from mteqa.grammars.english.things import Link, Mention, Noun
from mteqa.grammars.english.words import NUMBERS, SPELLINGS, objection, spelled

_WORD = re.compile(r"""\w+(?:['/-]\w+)*|"[^"]*"|'[^']+'(?!\w)|\S""")

_NAMING = ("WORD", "QUOTED")


class Word(NamedTuple):
    text: str
    """In lower case, unless it is a name in quotes."""
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(1, self.start + 1, self.end - self.start)


def split(question: str) -> list[Word]:
    """The words and marks, less the marks that end the question."""
    return [
        Word(match[0] if match[0][0] in "\"'" else match[0].lower(), *match.span())
        for match in _WORD.finditer(question.rstrip("?.! "))
    ]


@frozen
class Match:
    form: QuestionForm
    mentions: list[Mention]
    opening: list[Link]
    closing: list[Link]
    words: list[str]


@frozen
class Grammar:
    forms: dict[str, QuestionForm]
    """By the label of its branch in the `form` rule."""
    parser: Lark
    keywords: dict[str, str]
    """The terminal of each word that the rules use, in every spelling."""

    def match(self, words: Sequence[Word]) -> Match:
        """Its ParseErrors hold only a message and a span."""
        parser: Any = self.parser.parse_interactive()
        kind = ""
        for at, word in enumerate(words):
            choices = parser.choices()
            kind = self._terminal(words, at, choices, kind)
            if kind not in choices:
                raise self._stuck(words, at)
            try:
                parser.feed_token(Token(kind, word.text, word.start, end_pos=word.end))
            except UnexpectedToken:
                raise self._stuck(words, at) from None
        try:
            parts = parser.feed_eof()
        except UnexpectedToken:
            raise self._stuck(words, len(words)) from None
        *opening, chosen = parts
        leaves = list(_leaves(chosen))
        return Match(
            self.forms[chosen.data],
            [leaf for leaf in leaves if isinstance(leaf, Mention)],
            [leaf for leaf in opening if isinstance(leaf, Link)],
            [leaf for leaf in leaves if isinstance(leaf, Link)],
            [_plain(leaf) for leaf in leaves if isinstance(leaf, Token)],
        )

    def _terminal(self, words: Sequence[Word], at: int, choices: dict[str, Any], last: str) -> str:
        """A keyword is one only where a rule can use it, so a new form spoils few names."""
        text = words[at].text
        if text in _NAME_WORDS and _within(words, at, _NAME_WORDS[text]):
            return "WORD"
        keyword = self.keywords.get(text)
        if text == "of" and last == "WORD" and 0 < at < len(words) - 1:
            beside = (words[at - 1].text, words[at + 1].text)
            if all(objection(word) is None for word in beside):
                return "WORD"
        if keyword is not None and keyword in choices:
            return keyword
        if text[0] in "\"'":
            return "QUOTED" if text[1:-1].strip() else ""
        if not text[0].isalnum():
            return ""
        after_name, word = last in _NAMING, spelled(text)
        if word in COLOR.words:
            is_name = self._is_name(words, at) and not (after_name and is_known(text))
            return "WORD" if is_name else "COLOR_WORD"
        if word in SUPERLATIVES:
            return "SUPERLATIVE"
        if "NUMBER" in choices and (word in NUMBERS or re.fullmatch("[0-9]{1,9}", word)):
            return "NUMBER"
        if not after_name and canonical(text) in ANYTHING:
            return "WORD"
        return "WORD" if objection(text) is None or self._is_name(words, at) else ""

    def _is_name(self, words: Sequence[Word], at: int) -> bool:
        """An "orange" and a "white board" are things, but an "orange chair" is a chair."""
        last = at + 1 == len(words) or words[at + 1].text in self.keywords
        return _within(words, at, {(0, 1 if last else 2), (1, 2)})

    def _stuck(self, words: Sequence[Word], at: int) -> ParseError:
        if at == len(words):
            expected = self._expected(words)
            span = Span(1, words[-1].end + 1)
            return ParseError(f"The question ends too soon: expected {expected}.", span=span)
        word = words[at]
        if word.text == "than" and at and words[at - 1].text not in self.keywords:
            word = words[at - 1]
            return ParseError(f'"{word.text}" is not a known comparison.', span=word.span)
        reason = objection(word.text) or f"Expected {self._expected(words[:at])}"
        shown = word.text if word.text[0] in "\"'" else f'"{word.text}"'
        if not shown.isprintable():
            shown = ascii(word.text)
        return ParseError(f"Cannot read {shown} here. {reason}.", span=word.span)

    def _expected(self, words: Sequence[Word]) -> str:
        # A parser that has refused a token may have reduced already, so begin again.
        parser: Any = self.parser.parse_interactive()
        kind = ""
        for at, word in enumerate(words):
            kind = self._terminal(words, at, parser.choices(), kind)
            try:
                parser.feed_token(Token(kind, word.text, word.start, end_pos=word.end))
            except UnexpectedToken:
                break
        accepted = parser.accepts()
        options = [
            f'"{word}"'
            for word, terminal in sorted(self.keywords.items())
            if terminal in accepted and word not in SPELLINGS and word not in HOLDING
        ]
        if "WORD" in accepted and kind != "WORD":
            options.insert(0, "a name")
        return either([*options, *(["the end"] if "$END" in accepted or not options else [])])


def _plain(token: Token) -> str:
    is_spelt_out = token.type == "NUMBER" and token in NUMBERS
    return str(NUMBERS.index(token)) if is_spelt_out else spelled(token)


def _name_words() -> dict[str, set[tuple[int, int]]]:
    shapes: dict[str, set[tuple[int, int]]] = {}
    for name, synonyms in (ROOMS | OBJECTS).items():
        for words in map(str.split, (name, *synonyms)):
            for at, word in enumerate(words if len(words) > 1 else ()):
                shapes.setdefault(word, set()).add((at, len(words)))
    return shapes


_NAME_WORDS = _name_words()
"""For each word of the lexicon's longer names ("walk in closet"): (its place, their length)."""


def _within(words: Sequence[Word], at: int, shapes: set[tuple[int, int]]) -> bool:
    return any(
        is_known(" ".join(word.text for word in words[at - place : at - place + length]))
        for place, length in shapes
        if place <= at <= len(words) + place - length
    )


def _leaves(tree: Tree[Any]) -> Iterator[Any]:
    for child in tree.children:
        if isinstance(child, Tree):
            yield from _leaves(child)
        else:
            yield child


class _Nouns(Transformer[Token, list[Any]]):
    def noun(self, tokens: list[Any]) -> Noun:
        name = [token for token in tokens if token.type in _NAMING]
        span = Span(1, name[0].start_pos + 1, name[-1].end_pos - name[0].start_pos)
        before = {token.type: spelled(token) for token in tokens if token.type not in _NAMING}
        first = spelled(tokens[0]) if tokens[0] is not name[0] else None
        quoted = name[0].type == "QUOTED"
        text = name[0][1:-1] if quoted else " ".join(" ".join(name).replace("_", " ").split())
        article = first if first in ("the", "a", "any") else None
        return Noun(
            text, span, quoted, article, before.get("COLOR_WORD"), before.get("SUPERLATIVE")
        )

    def place(self, parts: list[Any]) -> Link:
        last = parts[-1]
        if not isinstance(last, Noun):
            span = Span(1, last.start_pos + 1, last.end_pos - last.start_pos)
            last = Noun("house" if last == "house" else "room", span)
        return Link("in", last)

    def link(self, parts: list[Any]) -> Link:
        word = spelled(parts[0])
        return Link("next_to" if word in ("next", "beside") else word, parts[-1])

    def thing(self, parts: list[Any]) -> Mention:
        return Mention(parts[0], tuple(parts[1:]))

    def question(self, parts: list[Any]) -> list[Any]:
        return parts


class _NoLexer(Lexer):
    """`Grammar.match` feeds the parser itself."""

    def __init__(self, _: object) -> None: ...

    def lex(self, *_: Any) -> Iterator[Token]:
        return iter(())


@lru_cache(maxsize=16)
def grammar_of(forms: tuple[QuestionForm, ...]) -> Grammar:
    """Raises InputError if the rules are malformed, or could read one question in two ways."""
    if not forms:
        raise InputError("This language has no English question forms; write a program.")
    try:
        parser = _parser(forms)
    except LarkError as error:
        culprit = next(forms[n - 1] for n in range(1, len(forms) + 1) if not _builds(forms[:n]))
        message = f'The question form "{culprit.name}" is malformed, or overlaps with another.'
        raise InputError(f"{message}\n{str(error).strip()}") from None
    keywords = {}
    for terminal in parser.terminals:
        word = terminal.pattern.value
        if terminal.pattern.type != "str" or not _WORD.fullmatch(word):
            raise InputError(
                f'The rules of a question form quote one word at a time, not "{word}".'
            )
        keywords[word] = terminal.name
    keywords |= {other: keywords[word] for other, word in SPELLINGS.items() if word in keywords}
    return Grammar({f"form_{number}": form for number, form in enumerate(forms)}, parser, keywords)


def _builds(forms: tuple[QuestionForm, ...]) -> bool:
    try:
        _parser(forms)
    except LarkError:
        return False
    return True


def _parser(forms: tuple[QuestionForm, ...]) -> Lark:
    shared = Path(__file__).with_name("question.lark").read_text(encoding="utf-8")
    own = "\n".join(line.strip() for form in forms for line in form.rules.split("\n"))
    own = re.sub(r'"(\w+)"', lambda word: f'"{spelled(word[1])}"', own)
    choice = " | ".join(f"{form.name} -> form_{number}" for number, form in enumerate(forms))
    # Strict LALR refuses every conflict, which is the proof that a question has one parse.
    return Lark(
        f"{shared}\nform: {choice}\n{own}\n",
        start="question",
        parser="lalr",
        lexer=_NoLexer,
        strict=True,
        keep_all_tokens=True,
        maybe_placeholders=False,
        transformer=_Nouns(),
    )
