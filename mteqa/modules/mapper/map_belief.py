"""The belief that a map gives, for one program.

Each instance that the program could mean is a candidate. So is one unseen object for each search,
since the search may have missed something. A belief's objects are in known rooms and on known
holders, so an instance whose room or holder is in doubt becomes a candidate for each way, and its
chance of existing is shared among them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from mteqa.dsl.constants import operands
from mteqa.dsl.kinds import members
from mteqa.dsl.lexicon import matches
from mteqa.dsl.program import Program
from mteqa.dsl.types import Signature
from mteqa.executor.values import Collection, Selection, Unknown, Value
from mteqa.inference.chances import Arrays, Chances, Floats
from mteqa.inference.meanings import words_of
from mteqa.modules.mapper.beliefs import anchors, context_of, fits, room_weights
from mteqa.modules.mapper.confidence import reliability
from mteqa.modules.mapper.imagining import box_of, holder_of
from mteqa.modules.mapper.instances import PAINTS, REAL
from mteqa.modules.mapper.measures import amount, blur
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.relations import neighbours
from mteqa.modules.mapper.searching import LIKELY
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.fixtures import is_fixture_name

UNSEEN = -1
"""The instance of a candidate that is not on the map."""
_POSSIBLE, _RIVALS = 0.03, 4
"""The least chance of a set's candidate, and how many a search for one object has."""
_UNCONFIRMED = 0.4
"""What is left of the chance of an object that a search could not confirm. Most of those are
fragments of another."""
_NEED_HOLDERS = frozenset({"on", "in", "next_to", "near", "place_of", "support"})
_AROUND_THE_SPAWN = ((-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0))
_NOWHERE = ((9.0, 9.0), (9.1, 9.0), (9.0, 9.1))
"""A room's outline serves only to say which room `here` is."""
_UNSEEN_SPREADS = 0.4, 1.5
"""Of an unseen object's size and place."""
_UNSEEN_ONE, _UNSEEN_MEMBER = 0.4, 0.35
"""The shares of the map's own doubt that go to an unseen object, in a search for one and for a set.
The rest of that doubt is already in the other candidates. Like the next, they were chosen on the
val split of `furnished`."""
_LEAST_ERROR, _STRANGE_ERROR = 0.005, 0.3
"""The chance that a colour is just wrong, and what the strangeness of the house adds to it."""
_SIZE_SPREAD, _PLACE_SPREAD = 0.8, 0.7
"""What the spreads on the map are multiplied by."""


class Search(NamedTuple):
    """An instruction that looked for objects by name."""

    operands: tuple[Any, ...]
    found: Selection | Collection
    columns: Any
    """The map's categories that its name means."""
    is_presupposed: bool
    """Whether the question takes for granted that exactly one object fits."""


class Candidate(NamedTuple):
    instance: int
    item: Item
    holder: int | None
    """The instance that it is on or in."""
    exists: float
    categories: Floats
    colors: Floats
    size_spread: float
    place_spread: float


class MapBelief(NamedTuple):
    chances: Chances
    instances: list[int]
    """For each candidate, its instance on the map, or UNSEEN."""


def belief_of(
    own: Map, program: Program, signatures: Sequence[Signature], values: Sequence[Value]
) -> MapBelief | None:
    """From the values of the instructions so far. None if a search came to nothing."""
    searches, rooms = [], {}
    for instruction, signature, value in zip(
        program.instructions, signatures, values, strict=False
    ):
        is_search = instruction.op in ("nav_room", "nav_object", "find_all")
        if is_search and isinstance(value, Unknown) and instruction.guard is None:
            return None
        if instruction.op in ("nav_room", "here") and isinstance(value, Selection):
            rooms[value.phrase] = value
        elif instruction.op in ("nav_object", "find_all") and not isinstance(value, Unknown):
            given = operands(instruction, signature, values.__getitem__)
            is_presupposed = instruction.op == "nav_object" and instruction.guard is None
            assert isinstance(value, Selection | Collection)
            searches.append(Search(given, value, own.categories.columns(given[0]), is_presupposed))
    if not searches or not all(len(search.columns) for search in searches):
        return None
    if any(is_fixture_name(search.operands[0]) for search in searches):
        return None  # A candidate is in one room, and a door is in two.
    if any(search.is_presupposed and not fits(own, search.operands).any() for search in searches):
        return None  # An answer about nothing that was seen would come from the priors alone.
    return _Builder(own, words_of(program), searches, list(rooms.values())).build()


class _Builder:
    def __init__(
        self, own: Map, words: set[str], searches: list[Search], selected: list[Selection]
    ) -> None:
        self._own, self._words, self._searches, self._selected = own, words, searches, selected
        self._strangeness = 1 - reliability(own)
        self._rooms = [self._selected_room(index, room) for index, room in enumerate(selected)]
        self._unconfirmed = {each for search in searches for each in _unconfirmed(own, search)}

    def build(self) -> MapBelief:
        own = self._own
        candidates = [each for instance in self._instances() for each in self._ways_of(instance)]
        candidates += map(self._unseen, self._searches)
        exists = np.array([candidate.exists for candidate in candidates])
        categories = np.array([candidate.categories for candidate in candidates])
        for search in self._searches:
            if search.is_presupposed:
                _make_one_likely(exists, categories, self._in_scope(search, candidates), search)
        names = list(own.categories.names)
        for search in self._searches:  # The map reads a name that it lacks as one that is like it.
            if not members(search.operands[0], names):
                names[search.columns[0]] = search.operands[0]
        used = np.flatnonzero(categories.any(axis=0))
        arrays = Arrays(
            exists=exists,
            category=categories[:, used],
            color=np.array([candidate.colors for candidate in candidates]),
            size_spread=np.array([candidate.size_spread for candidate in candidates]),
            place_spread=np.array([candidate.place_spread for candidate in candidates]),
        )
        house = House("the map", tuple(self._rooms), _items_of(candidates), ())
        chances = Chances(house, arrays, tuple(names[column] for column in used), tuple(COLORS))
        return MapBelief(chances, [candidate.instance for candidate in candidates])

    def _instances(self) -> list[int]:
        own, wanted = self._own, set[int]()
        for search in self._searches:
            is_related = len(search.operands) == 3
            chances = fits(own, search.operands)
            if isinstance(search.found, Selection):
                best = np.argsort(-chances)[:_RIVALS]
                wanted.update(best[chances[best] > _POSSIBLE * chances.max(initial=0)].tolist())
                continue
            wanted.update(np.flatnonzero(chances > _POSSIBLE / (1 + 2 * is_related)).tolist())
        if "place_of" in self._words:
            wanted.update(other for instance in list(wanted) for other in neighbours(own, instance))
        return sorted(wanted)

    def _ways_of(self, instance: int) -> Iterator[Candidate]:
        own, row = self._own, self._own.table[instance]
        holder, is_held = None, 0.0
        if self._words & _NEED_HOLDERS:
            holder, is_held = holder_of(own, instance)
        error = _LEAST_ERROR + _STRANGE_ERROR * self._strangeness
        colors = own.instances.chances[instance, :PAINTS].astype(np.float64) + 1e-9
        candidate = Candidate(
            instance=instance,
            item=box_of(row),
            holder=None,
            exists=float(row[REAL]) * (_UNCONFIRMED if instance in self._unconfirmed else 1),
            categories=self._categories(instance),
            colors=(1 - error) * colors / colors.sum() + error / PAINTS,
            size_spread=_SIZE_SPREAD * (amount(row, "size").spread / math.sqrt(3) + error),
            place_spread=_PLACE_SPREAD * blur(row),
        )
        for room, is_inside in self._rooms_of(instance):
            for support, chance in (holder, is_held), (None, 1 - is_held):
                if is_inside * chance > 0.01:
                    item, exists = evolve(candidate.item, room=room), candidate.exists
                    yield candidate._replace(
                        item=item, holder=support, exists=exists * is_inside * chance
                    )

    def _categories(self, instance: int) -> Floats:
        """Those that are likely, given the room, and those that the program names."""
        own = self._own
        chances = own.instances.chances[instance, PAINTS:].astype(np.float64) + 1e-9
        chances[: own.categories.known] *= context_of(own)[own.homes[instance]]
        chances /= chances.sum()
        is_named = np.zeros(len(chances), bool)
        is_named[np.concatenate([search.columns for search in self._searches])] = True
        is_kept = (chances > _POSSIBLE) | (
            is_named & (chances > _POSSIBLE * chances[is_named].max())
        )
        rest = np.where(is_kept | is_named, 0, chances)
        kept = np.where(is_kept, chances, 0)
        kept[rest.argmax()] += rest.sum()
        return np.asarray(kept / kept.sum())

    def _rooms_of(self, instance: int) -> Iterator[tuple[int, float]]:
        """Each room of the belief that it may be in, with the chance."""
        own, home = self._own, int(self._own.homes[instance])
        chances = [float(room_weights(own, room)[home]) for room in self._selected]
        total = max(1.0, sum(chances))
        yield from ((room, chance / total) for room, chance in enumerate(chances))
        if (elsewhere := 1 - sum(chances) / total) > 0.01:
            types = own.survey.types[home]
            likely = (
                np.flatnonzero(types > 0.05) if "room_of" in self._words else types.argmax()[None]
            )
            for column in likely.tolist():
                share = (types[column] + 1e-9) / (types[likely] + 1e-9).sum()
                yield self._other_room(own.room_names.names[column]), elsewhere * float(share)

    def _selected_room(self, index: int, room: Selection) -> Room:
        own = self._own
        if room.op == "nav_room":
            return Room(index, room.phrase, _NOWHERE)
        likeliest = own.survey.types[room_weights(own, room).argmax()].argmax()
        return Room(index, self._unclaimed(own.room_names.names[likeliest]), _AROUND_THE_SPAWN)

    def _other_room(self, kind: str) -> int:
        kind = self._unclaimed(kind)
        for room in self._rooms[len(self._selected) :]:
            if room.type == kind:
                return room.id
        self._rooms.append(Room(len(self._rooms), kind, _NOWHERE))
        return len(self._rooms) - 1

    def _unclaimed(self, kind: str) -> str:
        """A question takes for granted that the room which it names is the only one of its type."""
        names = (room.phrase for room in self._selected if room.op == "nav_room")
        return "other room" if any(matches(name, [kind]) for name in names) else kind

    def _room_of(self, search: Search) -> int | None:
        where = search.operands[1] if len(search.operands) == 2 else None
        phrases = [room.phrase for room in self._selected]
        return phrases.index(where.phrase) if where and where.phrase in phrases else None

    def _in_scope(self, search: Search, candidates: list[Candidate]) -> Any:
        room = self._room_of(search)
        return np.array([room in (None, candidate.item.room) for candidate in candidates])

    def _unseen(self, search: Search) -> Candidate:
        own, holder = self._own, None
        if isinstance(search.found, Selection):
            exists = _UNSEEN_ONE * own.unseen_odds
        else:
            exists = _UNSEEN_MEMBER * (1 - search.found.confidence)
        categories = np.zeros(len(own.categories.names))
        categories[search.columns[:8]] = 1 / len(search.columns[:8])
        known = search.columns[search.columns < own.categories.known]
        log_size = own.priors.log_sizes[known].mean(axis=0) if len(known) else np.full(3, -1.0)
        width, height, depth = np.exp(log_size).tolist()
        room, (x, z) = self._room_of(search), own.pose[:2]
        if len(search.operands) == 3 and (others := anchors(own, search.operands[2])):
            holder = others[0] if search.operands[1] in ("on", "in") else None
            room, (x, z) = (
                max(self._rooms_of(others[0]), key=lambda way: way[1])[0],
                own.table[others[0], [0, 2]].tolist(),
            )
        room = self._other_room("other room") if room is None else room
        item = Item(0, "", room, (x, height / 2, z), (width, height, depth), 0.0, "gray")
        colors = np.full(PAINTS, 1 / PAINTS)
        return Candidate(UNSEEN, item, holder, exists, categories, colors, *_UNSEEN_SPREADS)


def _unconfirmed(own: Map, search: Search) -> set[int]:
    """The likely members of a set that its search went to see, and could not select."""
    if not isinstance(search.found, Collection):
        return set()
    likely = np.flatnonzero(fits(own, search.operands) > LIKELY).tolist()
    return set(likely) - set(anchors(own, search.found))


def _items_of(candidates: list[Candidate]) -> tuple[Item, ...]:
    """Each rests on the likeliest candidate for its holder, unless that would make a circle."""
    likeliest = {}
    for index in sorted(range(len(candidates)), key=lambda index: candidates[index].exists):
        likeliest[candidates[index].instance] = index
    items: list[Item] = []
    for index, candidate in enumerate(candidates):
        parent = None if candidate.holder is None else likeliest.get(candidate.holder)
        if parent is not None and candidates[parent].item.bottom >= candidate.item.bottom:
            parent = parent if candidate.instance == UNSEEN else None
        items.append(evolve(candidate.item, id=index, parent=parent))
    return tuple(items)


def _make_one_likely(exists: Floats, categories: Floats, in_scope: Any, search: Search) -> None:
    """Multiplies every candidate's odds of fitting by one factor, in place.

    Among the worlds in which exactly one fits, that changes nothing. But it makes those worlds
    common, so that few samples are wasted on the others.
    """
    meant = categories[:, search.columns].sum(axis=1)
    chances = (exists * meant * in_scope).clip(max=1 - 1e-6)
    odds = chances / (1 - chances)
    factors = np.where(in_scope, (odds.max() * (odds.sum() - odds.max()) + 1e-12) ** -0.5, 1.0)
    categories[:, search.columns] *= factors[:, None]
    present = exists * categories.sum(axis=1)
    exists[:] = present / (present + 1 - exists)
    categories /= categories.sum(axis=1, keepdims=True)
