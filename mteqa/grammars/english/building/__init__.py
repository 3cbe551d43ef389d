"""The third stage: each way in which the words fit the rules becomes a logical form.

A rule's function raises ParseError for a reading that makes no sense, and that reading is dropped.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from lark import Token, Tree

from mteqa.errors import ParseError
from mteqa.grammars.english.building import descriptions, open_questions, polar, texts, values
from mteqa.grammars.english.building.parts import Parts
from mteqa.grammars.english.grammar import USERS_RULE, Grammar
from mteqa.grammars.english.logical_form import Added, Question
from mteqa.grammars.english.tokens import NUMBER, Word
from mteqa.grammars.english.words import spelled

MOST_READINGS = 64
_RULES = {
    name: function
    for module in (descriptions, values, polar, open_questions, texts)
    for name, function in vars(module).items()
    if getattr(function, "__module__", None) == module.__name__ and name.islower()
}


def readings_of(tree: Tree[Token], words: Sequence[Word], grammar: Grammar) -> list[Question]:
    """At least one, or else the error of the reading that got the farthest."""
    errors: list[ParseError] = []
    built: dict[int, list[Any]] = {}

    def readings(node: Tree[Token] | Token) -> list[Any]:
        if isinstance(node, Token):
            return [words[node.start_pos or 0]]
        if id(node) not in built:
            found = list(islice(dict.fromkeys(alternatives(node)), MOST_READINGS + 1))
            if len(found) > MOST_READINGS:
                raise ParseError("It can be read in too many ways. Ask it in a simpler form.")
            built[id(node)] = found
        return built[id(node)]

    def alternatives(node: Tree[Token]) -> Iterator[Any]:
        children = [readings(child) for child in node.children]
        if node.data == "_ambig":
            yield from (each for child in children for each in child)
            return
        for parts in product(*children):
            try:
                yield _build(node.data, Parts(parts), grammar)
            except ParseError as error:
                errors.append(error)

    if found := readings(tree):
        return found
    raise errors[-1]


def _build(rule: str, parts: Parts, grammar: Grammar) -> Any:
    if rule.startswith(USERS_RULE):
        return parts
    if rule not in grammar.forms:
        return _RULES[rule](parts)
    parts = Parts(_flattened(parts))
    words = (
        str(word.meaning) if word.kind == NUMBER else spelled(word.text) for word in parts.words
    )
    return Added(grammar.forms[rule], parts.mentions, parts.links, tuple(words))


def _flattened(parts: Parts) -> Iterator[Any]:
    for each in parts:
        yield from _flattened(each) if isinstance(each, Parts) else (each,)
