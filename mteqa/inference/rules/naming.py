"""Finding objects by name, where each object's category is uncertain."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve

from mteqa.dsl.lexicon import is_known
from mteqa.dsl.types import Signature
from mteqa.executor.semantics.ops.absence import (
    doubt_about_contents,
    doubt_about_holder,
    doubt_about_name,
)
from mteqa.inference.diagrams import REFUSED, Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.meanings import DOUBTING, meaning_of, resolver_for, roles_for
from mteqa.inference.rules.criteria import passing, single
from mteqa.inference.worlds import Members, Thing, Uncertain, Worlds
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.fixtures import fixtures_named

_NOTHING = frozenset[Any]()


def _named(worlds: Worlds, op: str, name: str, scope: Sequence[Item]) -> Members:
    """The objects that a name means among some of them, or failing those its doors and windows."""
    diagrams = worlds.diagrams
    meaning = meaning_of(resolver_for(op, worlds.house), name, worlds.variables.all_categories)
    flags = worlds.by_category(scope, meaning.meant.__contains__, False)
    if meaning.shut_out:
        losers = worlds.by_category(scope, lambda c: meaning.shut_out.get(c, _NOTHING), _NOTHING)
        shut_out = diagrams.fold(operator.or_, losers[flags != diagrams.no], _NOTHING)
        own = worlds.by_category(scope, lambda c: c if c in meaning.meant else None, None)
        flags = diagrams.apply(lambda c, out: c is not None and c not in out, own, shut_out)
    fixtures = fixtures_named(name, worlds.house)
    if fixtures:
        has_none = diagrams.apply(operator.not_, worlds.any_of(flags))
        flags = np.concatenate([flags, np.full(len(fixtures), has_none, np.int32)])
    return worlds.members([*scope, *fixtures], flags, diagrams.yes)


def nav_object(worlds: Worlds, _: Signature, name: Diagram, room: Diagram | None = None) -> Diagram:
    [text], objects = worlds.outcomes(name), worlds.house.objects
    if room is None:
        return worlds.the_only(_named(worlds, "nav_object", text, objects))
    rooms, found = worlds.as_members(room), []
    for each in rooms.things:
        scope = [item for item in objects if item.room == each.id]
        named = _named(worlds, "nav_object", text, scope)
        is_inside = np.array([each.id in _rooms_of(thing) for thing in named.things], bool)
        flags = np.where(is_inside, named.flags, worlds.diagrams.no)
        found.append(worlds.the_only(worlds.members(named.things, flags, named.status)))
    if len(found) == 1:
        return found[0]
    return int(worlds.diagrams.pick(rooms.flags, np.array(found, np.int32)))


def _rooms_of(thing: Thing) -> tuple[int, ...]:
    assert isinstance(thing, Item)
    return thing.rooms


def find_all(worlds: Worlds, signature: Signature, name: Diagram, *where: Uncertain) -> Members:
    diagrams, [text] = worlds.diagrams, worlds.outcomes(name)
    params = signature.params[1:]
    test = (diagrams.constant("in"), *where) if len(where) == 1 else where

    def are_there(things: Sequence[Thing], flags: Ints) -> Ints:
        return np.asarray(
            worlds.both(flags, passing(worlds, things, test, params)) if test else flags
        )

    named = _named(worlds, "find_all", text, worlds.house.objects)
    flags = are_there(named.things, named.flags)
    about_name = _doubt_about_name(worlds, text, are_there)
    about_holders = _doubt_about_holders(worlds, text, *where) if len(where) == 2 else diagrams.no
    status = diagrams.yes
    if (about_name, about_holders) != (diagrams.no, diagrams.no):

        def status_of(is_found: bool, doubts_name: bool, doubts_holders: bool) -> Any:
            is_doubted = doubts_name or doubts_holders
            if is_found:
                is_doubted = doubts_name and not worlds.house.complete
            return REFUSED if is_doubted else True

        status = diagrams.apply(status_of, worlds.any_of(flags), about_name, about_holders)
    return worlds.members(named.things, flags, status)


def _doubt_about_name(worlds: Worlds, name: str, are_there: Any) -> Diagram:
    """One object of each role that is present is witness enough, so the reference semantics is
    asked about a house that has only those."""
    diagrams, house, categories = worlds.diagrams, worlds.house, worlds.variables.all_categories
    if (
        house.complete
        and is_known(name)
        and not doubt_about_name(name, evolve(house, objects=()), ())
    ):
        return diagrams.no
    meanings = [meaning_of(resolver, name, categories) for resolver in DOUBTING]
    roles = dict(zip(categories, roles_for(DOUBTING, name, categories), strict=True))
    witnesses = {
        category: categories[list(roles.values()).index(role)]
        for category, role in roles.items()
        if any(category in meaning.meant for meaning in meanings)
    }
    own = worlds.by_category(house.objects, witnesses.get, None)
    places = np.flatnonzero(own != diagrams.none)
    things = [house.objects[place] for place in places.tolist()]
    searched = are_there(things, np.full(len(things), diagrams.yes, np.int32))

    def as_evidence(witness: str | None, is_searched: bool) -> frozenset[tuple[str, bool]]:
        return _NOTHING if witness is None else frozenset({(witness, is_searched)})

    def is_doubted(evidence: frozenset[tuple[str, bool]]) -> bool:
        items = {pair: evolve(things[0], category=pair[0]) for pair in sorted(evidence)}
        those_searched = [item for (_, is_searched), item in items.items() if is_searched]
        return bool(
            doubt_about_name(name, evolve(house, objects=tuple(items.values())), those_searched)
        )

    evidence = diagrams.apply(as_evidence, own[places], searched)
    return int(diagrams.apply(is_doubted, diagrams.fold(operator.or_, evidence, _NOTHING)))


def _doubt_about_holders(
    worlds: Worlds, name: str, relation: Uncertain, anchors: Uncertain
) -> Diagram:
    [word], holders = worlds.outcomes(single(relation)), worlds.as_members(anchors)
    doubts = worlds.by_category(
        holders.things, lambda category: bool(doubt_about_contents(name, word, category)), False
    )
    for index, holder in enumerate(holders.things):
        if isinstance(holder, Item) and not worlds.is_candidate(holder):
            doubts[index] = worlds.diagrams.constant(bool(doubt_about_holder(name, word, holder)))
    if (doubts == worlds.diagrams.no).all():
        return worlds.diagrams.no
    return int(worlds.any_of(worlds.both(holders.flags, doubts)))
