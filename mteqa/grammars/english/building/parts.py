"""What one rule of the grammar matched: its words, and what its inner rules were built into."""

from __future__ import annotations

from typing import Any, TypeVar

from mteqa.dsl.forms import SPEAKER
from mteqa.errors import ParseError
from mteqa.grammars.english.logical_form import Form, Link, Mention, Noun
from mteqa.grammars.english.tokens import Word

T = TypeVar("T")


class Parts(tuple[Any, ...]):
    def all(self, cls: type[T]) -> tuple[T, ...]:
        return tuple(each for each in self if isinstance(each, cls))

    def first(self, cls: type[T]) -> T | None:
        return next(iter(self.all(cls)), None)

    @property
    def words(self) -> tuple[Word, ...]:
        return self.all(Word)

    @property
    def mentions(self) -> tuple[Mention, ...]:
        return self.all(Mention)

    @property
    def links(self) -> tuple[Link, ...]:
        return self.all(Link)

    @property
    def forms(self) -> tuple[Form, ...]:
        return tuple(each for each in self if isinstance(each, Form))

    @property
    def placed(self) -> tuple[Mention, ...]:
        """The mentions, the last of which takes any place that follows it."""
        *others, last = self.mentions
        return (*others, Mention(last.noun, (*last.links, *self.links)))

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)

    def meaning(self, kind: str) -> Any:
        """That of the first word of a class, or None."""
        return next((word.meaning for word in self.words if word.kind == kind), None)

    @property
    def speaker(self) -> Noun:
        """Whoever asks, where the words leave them unsaid."""
        return Noun(SPEAKER, self.words[-1].span, article="the")

    def refusal(self, message: str, kind: str = "") -> ParseError:
        """An error to raise, with its caret under the word of a class, or else the first word."""
        word = next((word for word in self.words if word.kind == kind), None)
        word = word or next(iter(self.words), None)
        nouns = iter(
            [mention.noun for mention in self.mentions] + [link.noun for link in self.links]
        )
        return ParseError(message, span=getattr(word or next(nouns, None), "span", None))
