"""What a name does with each category, learned by trying the reference semantics' own functions.

A name's meaning depends on what else is there: "the lamp" is a floor lamp only if nothing is just a
lamp. So one category may shut others out.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

from mteqa.dsl.kinds import members, possible_members, referents
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import matches
from mteqa.dsl.program import Instruction, Name, Program, Symbol
from mteqa.dsl.types import OBJECT
from mteqa.executor.semantics.attributes import RELATIONS, is_hollow
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.ops.absence import doubt_about_contents
from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.catalog import holds

Resolver = Callable[[str, Collection[str]], tuple[str, ...]]
"""From a name and the categories that are present to those that it means."""

_READ_CATEGORIES = frozenset({"categories", "place_of", "answer", "category", "support"})
"""The built-in ops and attributes that can tell any two categories apart."""


class Meaning(NamedTuple):
    meant: frozenset[str]
    """The categories that the name means, if nothing shuts them out."""
    shut_out: dict[str, frozenset[str]]
    """For a category that shuts others out by being present, those others."""

    def role_of(self, category: str) -> Hashable:
        rivals = frozenset(rival for rival, losers in self.shut_out.items() if category in losers)
        return category in self.meant, self.shut_out.get(category), rivals


@lru_cache(1024)
def meaning_of(resolver: Resolver, name: str, categories: tuple[str, ...]) -> Meaning:
    meant = frozenset(category for category in categories if resolver(name, [category]))
    losers = meant.difference(resolver(name, meant))
    shut_out = {
        rival: frozenset(loser for loser in losers if loser not in resolver(name, {loser, rival}))
        for rival in meant
    }
    return Meaning(meant, {rival: own for rival, own in shut_out.items() if own})


def resolver_for(op: str, house: House) -> Resolver:
    return members if op == "find_all" and house.complete else referents


def has_alternatives(name: str) -> bool:
    """Whether it is like "sofa/couch". There, two categories together may shut out what neither
    does alone, so a Meaning does not describe it."""
    return "/" in name


def role_in_relations(category: str, is_scan: bool) -> Hashable:
    """All that `related` asks of a category."""
    return is_hollow(category), is_scan and holds(category)


def is_scan(house: House) -> bool:
    return any(room.estimated for room in house.rooms)


def users_names(program: Program, language: Language) -> list[str]:
    """The ops and attributes of a program that are a user's own, and so may read anything."""
    names = [
        instruction.op
        for instruction in program.instructions
        if not language.ops[instruction.op].built_in
    ]
    for (kind, name), attribute in language.attributes.items():
        is_users = attribute is not LANGUAGE.attributes.get((kind, name))
        if is_users and kind == OBJECT and name in words_of(program):
            names.append(name)
    return names


def words_of(program: Program) -> set[str]:
    """Its ops, and the bare words among their operands."""
    words = {instruction.op for instruction in program.instructions}
    operands = (operand for instruction in program.instructions for operand in instruction.args)
    return words | {operand.text for operand in operands if isinstance(operand, Symbol)}


def classes_of(
    categories: tuple[str, ...], program: Program, language: Language, house: House
) -> list[int]:
    """For each category, the number of its class. The program cannot tell two of a class apart, so
    of a hundred categories it usually sees only three or four."""
    words = words_of(program)
    naming = [
        instruction
        for instruction in program.instructions
        if instruction.op in ("nav_object", "find_all")
    ]
    if (
        words & _READ_CATEGORIES
        or users_names(program, language)
        or any(has_alternatives(_name_in(instruction)) for instruction in naming)
    ):
        return list(range(len(categories)))
    columns = [column for each in naming for column in _roles(each, categories, house)]
    if words.intersection(RELATIONS):
        columns.append(_roles_in_relations(categories, is_scan(house)))
    return list(_numbered(zip(*columns, strict=True))) if columns else [0] * len(categories)


def _name_in(instruction: Instruction) -> str:
    name = instruction.args[0]
    assert isinstance(name, Name)
    return name.text


def _roles(
    instruction: Instruction, categories: tuple[str, ...], house: House
) -> Iterator[tuple[int, ...]]:
    name = _name_in(instruction)
    yield roles_for((resolver_for(instruction.op, house),), name, categories)
    if instruction.op == "find_all":
        yield roles_for(DOUBTING, name, categories)
        if isinstance(relation := instruction.args[1:2] and instruction.args[1], Symbol):
            yield _roles_as_holders(name, relation.text, categories)


DOUBTING: tuple[Resolver, ...] = (matches, members, possible_members)
"""All that `doubt_about_name` asks of the categories that are present."""


@lru_cache(1024)
def roles_for(
    resolvers: tuple[Resolver, ...], name: str, categories: tuple[str, ...]
) -> tuple[int, ...]:
    meanings = [meaning_of(resolver, name, categories) for resolver in resolvers]
    return _numbered(
        tuple(meaning.role_of(category) for meaning in meanings) for category in categories
    )


@lru_cache(64)
def _roles_in_relations(categories: tuple[str, ...], in_a_scan: bool) -> tuple[int, ...]:
    return _numbered(role_in_relations(category, in_a_scan) for category in categories)


@lru_cache(1024)
def _roles_as_holders(name: str, relation: str, categories: tuple[str, ...]) -> tuple[int, ...]:
    return _numbered(
        bool(doubt_about_contents(name, relation, category)) for category in categories
    )


def _numbered(keys: Iterator[Hashable]) -> tuple[int, ...]:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(key, len(numbers)) for key in keys)
