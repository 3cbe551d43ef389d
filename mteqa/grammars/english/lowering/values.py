"""Questions whose answer is an amount, a name or a direction."""

from __future__ import annotations

from functools import partial

from attrs import evolve

from mteqa.dsl.forms import HOUSE_NAMES, RANKINGS, STARTING_ROOM, Thing
from mteqa.dsl.lexicon import canonical, singular
from mteqa.dsl.program import Name, Ref
from mteqa.errors import ParseError
from mteqa.grammars.english import logical_form as lf
from mteqa.grammars.english.ellipsis import require_same_kind
from mteqa.grammars.english.lowering.looks import is_a_surface
from mteqa.grammars.english.lowering.scope import (
    PER_UNIT,
    Scope,
    is_a_set,
    is_bare,
    is_several,
    lowered,
)

_OBLONG = 1.25
"""The ratio of a footprint's sides beyond which it is neither square nor round."""


@lowered.register
def _count(form: lf.Count, scope: Scope) -> Ref:
    return scope.draft.add("count", scope.draft.visit_all(scope.thing(form.of)))


@lowered.register
def _attribute(form: lf.Attribute, scope: Scope) -> Ref:
    draft, thing, name, over = scope.draft, scope.thing(form.of), form.name, form.over
    if name == "color" and is_a_surface(thing):
        looked: Ref = lowered(lf.Look(form.of), scope)
        return looked
    if name == "area":
        if thing.kind != "room":
            raise draft.refusal(thing, "Only a room has an area. Ask for a size or a width.")
        name = "size"
    is_all_rooms = scope.parts.whole_space and thing.name.text == "room"
    if name == "size" and (thing.name.text in HOUSE_NAMES or is_all_rooms):
        over = over or "total"
    elif name == "color" and is_several(thing):
        over = over or ("commonest" if scope.parts.brief else "shared")
    if over is None:
        return draft.read(thing, name)
    members = draft.visit_all(thing)
    if over != "mean":
        return draft.add(over, members, name)
    return draft.add("divide", draft.add("total", members, name), draft.add("count", members))


@lowered.register
def _distance(form: lf.Distance, scope: Scope) -> Ref:
    draft, things = scope.draft, (scope.thing(form.start), scope.thing(form.end))
    if scope.parts.closest_points or any(thing.kind == "speaker" for thing in things):
        start, end = sorted(things, key=lambda each: each.kind != "speaker")
        return distance_to(scope, end, origin_of(scope, start), start)
    return draft.add("distance", *(draft.read(thing, "position") for thing in things))


def origin_of(scope: Scope, thing: Thing) -> Ref:
    if scope.parts.closest_points and thing.kind != "speaker" and is_bare(thing):
        return scope.draft.visit_all(thing)
    return scope.draft.visit_place(thing)


def distance_to(scope: Scope, thing: Thing, origin: Ref, origin_thing: Thing) -> Ref:
    """Where the thing is any of several, the nearest counts."""
    draft, is_any = (
        scope.draft,
        thing.article != "the" or thing.plural or scope.parts.from_the_body,
    )
    if thing.kind == "speaker":
        return draft.add("distance", draft.visit_place(thing), origin)
    if scope.parts.closest_points and origin_thing.kind != "speaker":
        end = origin_of(scope, thing)
        return draft.add("separation", *((end, origin) if is_bare(thing) else (origin, end)))
    if is_any and is_bare(thing):
        return draft.add("distance", origin, draft.add("nearest", draft.visit_all(thing), origin))
    return draft.add("distance", origin, draft.visit_object(thing))


@lowered.register
def _amount(form: lf.Amount, scope: Scope) -> float:
    return form.value if form.unit is None else round(form.value * PER_UNIT[form.unit], 9)


@lowered.register
def _arithmetic(form: lf.Arithmetic, scope: Scope) -> Ref:
    draft, a, b = scope.draft, lowered(form.first, scope), lowered(form.second, scope)
    if form.op != "difference":
        return draft.add(form.op, a, b)
    is_more = draft.add("compare", a, b, "bigger")
    return draft.add("if", is_more, draft.add("subtract", a, b), draft.add("subtract", b, a))


@lowered.register
def _parity(form: lf.Parity, scope: Scope) -> Ref:
    rest = scope.draft.add("remainder", lowered(form.of, scope), 2)
    return scope.draft.add("if", scope.draft.add("equal", rest, 1), Name("odd"), Name("even"))


@lowered.register
def _outline(form: lf.Outline, scope: Scope) -> Ref:
    draft, thing = scope.draft, scope.draft.visit_object(scope.thing(form.of))
    ratio = draft.add(
        "divide", *(draft.add("query", thing, side) for side in ("width", "front_to_back"))
    )
    is_wide = draft.add("compare", ratio, _OBLONG, "bigger")
    is_oblong = draft.join(
        "or", is_wide, partial(draft.add, "compare", ratio, 1 / _OBLONG, "smaller")
    )
    return draft.add("if", is_oblong, Name(form.oblong), Name(form.otherwise))


@lowered.register
def _direction(form: lf.Direction, scope: Scope) -> Ref:
    draft, against = scope.draft, form.seen_against
    view = draft.view_towards(scope.thing(against)) if against else draft.viewpoint()
    thing = scope.thing(form.of)
    if form.is_any and not (thing.room or thing.in_house or thing.relation):
        is_door = canonical(thing.name.text) == "door"
        thing = evolve(thing, room=Name(STARTING_ROOM, thing.name.span)) if is_door else thing
    target = draft.visit_object(thing, nearest=form.is_any or thing.plural)
    return draft.add("direction", view, target, form.scheme)


@lowered.register
def _identity(form: lf.Identity, scope: Scope) -> Ref:
    draft, thing = scope.draft, scope.thing(form.of)
    is_described = thing.superlative or thing.relation or thing.color or thing.looks
    if not (form.lists or is_described or thing.restrictions):
        message = f"Say what is asked of the {thing.name.text}, such as its color."
        raise draft.refusal(thing, message)
    if not (form.lists or is_several(thing)) or not is_a_set(thing):
        return _one_category(scope, thing)
    if not scope.parts.brief or scope.parts.choices or thing.kind == "room":
        return draft.add("categories", draft.visit_all(thing))
    has_bearing = any(restriction.needs_viewpoint for restriction in thing.restrictions)
    return draft.read(thing if has_bearing else evolve(thing, superlative="biggest"), "category")


def _one_category(scope: Scope, thing: Thing) -> Ref:
    """Where there are choices, "the closest to the bed" is the closest of those."""
    is_open = thing.relation in RANKINGS and singular(thing.name.text) == "object"
    if scope.parts.choices and is_open and thing.anchor and not thing.restrictions:
        order = "smaller" if thing.relation == "nearest" else "bigger"
        return _best(scope, _candidates(scope, thing.name), thing.anchor, order)
    return scope.draft.read(thing, "category")


@lowered.register
def _location(form: lf.Location, scope: Scope) -> Ref:
    """Whoever names the room and asks where wants the place within that room, and whoever
    says which way they face wants a direction."""
    draft, thing = scope.draft, scope.thing(form.of)
    if thing.kind == "speaker":
        return draft.add("query", draft.visit_room(Name(STARTING_ROOM)), "category")
    is_situated = draft.from_the_body or draft.facing
    if is_situated and not (form.room_only or thing.placed or thing.room):
        return draft.add("direction", draft.viewpoint(), draft.visit_object(thing), "ways")
    target = draft.visit_object(thing)
    anchors = [thing.anchor, *(restriction.anchors[0] for restriction in thing.restrictions)]
    knows_room = thing.room or any(
        anchor and (anchor.room or anchor.kind == "speaker") for anchor in anchors
    )
    if not form.room_only and (knows_room or draft.from_the_body):
        return draft.add("place_of", target)
    return draft.add("query", draft.add("room_of", target), "category")


@lowered.register
def _fullest(form: lf.Fullest, scope: Scope) -> Ref:
    draft = scope.draft
    rooms, held = (draft.visit_all(scope.thing(each)) for each in (form.rooms, form.held))
    return draft.add("query", draft.add(form.op, rooms, held), "category")


@lowered.register
def _winner(form: lf.Winner, scope: Scope) -> Ref:
    things = [scope.thing(candidate) for candidate in form.candidates]
    by = scope.thing(form.by) if isinstance(form.by, lf.Mention) else form.by
    return _best(scope, things or _candidates(scope, Name("", form.span)), by, form.order)


def _candidates(scope: Scope, at: Name) -> list[Thing]:
    """The question's choices, as things."""
    if not scope.parts.choices or at.span is None:
        raise ParseError("Say which things are compared, or give choices.", span=at.span)
    things = []
    for choice in scope.parts.choices:
        article, _, rest = choice.lower().partition(" ")
        name = rest if article in ("the", "a", "an") and rest else choice.lower()
        noun = lf.Noun(name, at.span, article="the" if article == "the" else None)
        things.append(scope.alone(lf.Mention(noun)))
    return things


def _best(scope: Scope, things: list[Thing], by: str | Thing, order: str) -> Ref:
    """The answer is the name of one. Where two tie, that is the later."""
    draft, names = scope.draft, _names_of(scope, things)
    if isinstance(by, Thing):
        origin = origin_of(scope, by)
        amounts = [distance_to(scope, thing, origin, by) for thing in things]
    else:
        by = "size" if by == "area" else by
        amounts = [draft.read(each, by) for each in require_same_kind(draft, things, by)]
    best: Ref | Name = names[0]
    lead = amounts[0]
    for at, (name, amount) in enumerate(zip(names[1:], amounts[1:], strict=True), 2):
        stays = draft.add("compare", lead, amount, order)
        lead = draft.add("if", stays, lead, amount) if at < len(names) else lead
        best = draft.add("if", stays, best, name)
    assert isinstance(best, Ref)
    return best


def _names_of(scope: Scope, things: list[Thing]) -> list[Name]:
    names = [
        " ".join(filter(None, (thing.superlative, *thing.looks, thing.color, thing.name.text)))
        for thing in things
    ]
    if len(set(map(canonical, names))) < len(names):
        rooms = [thing.room.text for thing in things if thing.room]
        if len(set(rooms)) < len(things):
            raise scope.draft.refusal(things[-1], "The answer would not say which is meant.")
        names = [f"{name} in the {room}" for name, room in zip(names, rooms, strict=True)]
    return [Name(name) for name in names]


@lowered.register
def _one_of(form: lf.OneOf, scope: Scope) -> Ref:
    return scope.one_of(lowered(form.value, scope), form.options)
