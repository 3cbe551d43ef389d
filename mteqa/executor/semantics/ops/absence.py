"""When an empty set is no answer, because the annotations would not have shown its members."""

from __future__ import annotations

from collections.abc import Iterable

from mteqa.dsl.kinds import is_part_of, members, possible_members, shows_things
from mteqa.dsl.lexicon import alternatives, canonical, is_room, matches
from mteqa.dsl.nouns import WHY_NOT_AN_OBJECT, word_class
from mteqa.dsl.vocabulary import ANYTHING
from mteqa.errors import did_you_mean
from mteqa.executor.semantics.naming import rooms_named
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.fixtures import Fixture, is_fixture_name, records_fixtures


def doubt_about_name(name: str, house: House, searched: Iterable[Item]) -> str | None:
    """Why finding nothing of a name among the objects that were searched proves nothing.

    A house that has the name as a category does annotate it, even if it is "drawer" or "door".
    """
    categories = {item.category for item in house.objects}
    if not (house.complete or (matches(name, categories) and canonical(name) not in ANYTHING)):
        return f'{house.name} lists only some kinds of object, so "{name}" may not be among them.'
    if canonical(name) in ANYTHING or members(name, categories):
        return None
    if is_fixture_name(name):
        return None if records_fixtures(house) else f'{house.name} does not record its "{name}".'
    for each in alternatives(name) or [name]:
        found = word_class(each)
        if found is None:
            return (
                f'"{each}" is not a known kind of object, and {house.name} has nothing of that '
                f"name, so whether there is any is unknown.{did_you_mean(each, categories)}"
            )
        if found != "thing":
            return f'"{each}" {WHY_NOT_AN_OBJECT[found]}.'
    if coarser := possible_members(name, categories):
        for item in searched:
            if item.category in coarser:
                return (
                    f'The annotations do not say whether the {item.category} counts as "{name}".'
                    f'\nAsk about "{item.category}" instead.'
                )
    return None


def doubt_about_room(name: str, house: House) -> str | None:
    """Why finding no room of a type proves nothing."""
    if not is_room(name):
        types = [room.type for room in house.rooms]
        return f'"{name}" is not a known type of room.{did_you_mean(name, types)}'
    if any(room.estimated for room in house.rooms):
        return f"{house.name} is a scan of one space, and says nothing of other rooms."
    head = name.rpartition(" ")[2]
    if head != name and is_room(head) and (coarser := rooms_named(head, house)):
        return f'The annotations do not say whether the {coarser[0].type} counts as "{name}".'
    return None


def doubt_about_holder(name: str, relation: str, holder: Item) -> str | None:
    """Why finding nothing of a name on or in an object proves nothing."""
    if relation in ("on", "in") and isinstance(holder, Fixture):
        return f"What is {relation} a {holder.category} is not annotated."
    return doubt_about_contents(name, relation, holder.category)


def doubt_about_contents(name: str, relation: str, category: str) -> str | None:
    """The part of `doubt_about_holder` that follows from the holder's category."""
    if relation in ("on", "in") and is_part_of(name, category):
        return f'"{name}" would be a part of the {category}, and parts are not annotated.'
    if relation == "in" and shows_things(category):
        return f"What is shown in the {category} is not annotated."
    return None
