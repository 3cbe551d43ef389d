"""The fourth stage: a logical form becomes a program. `Draft` does so for the things in it."""

from __future__ import annotations

from functools import partial, singledispatchmethod
from typing import Any

from attrs import evolve

from mteqa.dsl.checker import check, errors
from mteqa.dsl.draft import Draft, relations_of
from mteqa.dsl.forms import HOUSE_NAMES, RANKINGS, STARTING_ROOM, Thing
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import ROOM_TYPES, canonical, singular
from mteqa.dsl.names import possible_claim
from mteqa.dsl.program import Name, Program, Ref
from mteqa.dsl.types import BOOL
from mteqa.dsl.units import UNITS
from mteqa.errors import InputError, MteqaError, ParseError
from mteqa.grammars.english import logical_form as lf
from mteqa.grammars.english.ellipsis import both_sides, require_same_kind, sharing_a_relation
from mteqa.grammars.english.splitting import Parts
from mteqa.grammars.english.things import things_of

_PLURAL_NAMES = ("stairs", "blinds", "boots", "headphones")
"""Each of these is one thing."""
_PER_UNIT = {unit: size for units in UNITS.values() for unit, size in units.items()}


def lower(question: lf.Question, parts: Parts, language: Language) -> Program:
    """Raises ParseError if the reading is not well typed."""
    lowering = _Lowering(question, parts, language)
    draft, answer = lowering.draft, lowering.clause(question.form)
    if question.unit is not None:
        answer = lowering.in_unit(answer, question.unit)
    if parts.choices:
        answer = lowering.one_of(answer, parts.choices)
    program = draft.build(answer)
    if not lowering.has_added_form:
        _require_sound(program, language)
    return program


def _require_sound(program: Program, language: Language) -> None:
    for each in program.instructions:
        if each.op in language.ops and not language.ops[each.op].built_in:
            why = f'This needs the built-in "{each.op}", and the language has another of that name.'
            raise ParseError(why, span=each.span)
    for error in errors(program, language):
        cause = error.message.partition("\n")[0]
        raise ParseError(f"Its parts do not fit together. In {cause}", span=error.span)


class _Lowering:
    def __init__(self, question: lf.Question, parts: Parts, language: Language) -> None:
        self.draft = draft = Draft(language, parts.question)
        self._parts, self._places, self.has_added_form = parts, question.places, False
        self._things: dict[int, Thing] = {}
        stance = question.stance
        self._resolve([each for each in (stance.at, stance.facing) if each])
        draft.at, draft.facing = (each and self._thing(each) for each in (stance.at, stance.facing))
        draft.turn, draft.from_the_body = stance.turn, parts.from_the_body
        room = next((each.room for each in (draft.at, draft.facing) if each and each.room), None)
        if room and not self._places and room.span:
            self._places = (lf.Link("in", lf.Noun(room.text, room.span, quoted=True)),)

    def _resolve(self, mentions: list[lf.Mention], closing: tuple[lf.Link, ...] = ()) -> None:
        """Settles which room each is in."""
        things = things_of(mentions, self._places, closing) if mentions else ()
        self._things |= dict(zip(map(id, mentions), things, strict=True))

    def _thing(self, mention: lf.Mention) -> Thing:
        return self._things[id(mention)]

    def _alone(self, mention: lf.Mention) -> Thing:
        return things_of([mention], self._places, ())[0]

    def clause(self, form: lf.Form) -> Ref:
        if not isinstance(form, lf.Joined):
            self._resolve(list(lf.mentions_in(form)), getattr(form, "places", ()))
        answer = self.value(form)
        assert isinstance(answer, Ref)
        return answer

    def _type_of(self, value: Ref) -> Any:
        program = self.draft.build(value)
        if not self.has_added_form:
            _require_sound(program, self.draft.language)
        return check(program, self.draft.language)[program.result].result

    def in_unit(self, amount: Ref, unit: str) -> Ref:
        kind = self._type_of(amount)
        if unit not in UNITS.get(kind, ()):
            raise ParseError(f"The answer is a {kind}, which is not in {unit.replace('_', ' ')}.")
        return amount if _PER_UNIT[unit] == 1 else self.draft.add("in_units", amount, unit)

    def one_of(self, value: Ref, choices: tuple[str, ...]) -> Ref:
        listed = " | ".join(each.replace("|", "/") for each in choices)
        return self.draft.add("choice", value, Name(listed))

    @singledispatchmethod
    def value(self, form: object) -> Any:
        raise AssertionError(f"no lowering for {form}")

    # Values.

    @value.register
    def _count(self, form: lf.Count) -> Ref:
        return self.draft.add("count", self.draft.visit_all(self._thing(form.of)))

    @value.register
    def _attribute(self, form: lf.Attribute) -> Ref:
        draft, thing, name, over = self.draft, self._thing(form.of), form.name, form.over
        if name == "area":
            if thing.kind != "room":
                raise draft.refusal(thing, "Only a room has an area. Ask for a size or a width.")
            name = "size"
        is_all_rooms = self._parts.whole_space and thing.name.text == "room"
        if name == "size" and (thing.name.text in HOUSE_NAMES or is_all_rooms):
            over = over or "total"
        elif name == "color" and _is_several(thing):
            over = over or ("commonest" if self._parts.brief else "shared")
        if over is None:
            return draft.read(thing, name)
        members = draft.visit_all(thing)
        if over != "mean":
            return draft.add(over, members, name)
        return draft.add("divide", draft.add("total", members, name), draft.add("count", members))

    @value.register
    def _distance(self, form: lf.Distance) -> Ref:
        draft, things = self.draft, (self._thing(form.start), self._thing(form.end))
        if self._parts.closest_points or any(each.kind == "speaker" for each in things):
            start, end = sorted(things, key=lambda each: each.kind != "speaker")
            return self._distance_to(end, self._origin(start), start)
        return draft.add("distance", *(draft.read(thing, "position") for thing in things))

    def _origin(self, thing: Thing) -> Ref:
        if self._parts.closest_points and thing.kind != "speaker" and _is_bare(thing):
            return self.draft.visit_all(thing)
        return self.draft.visit_place(thing)

    def _distance_to(self, thing: Thing, origin: Ref, origin_thing: Thing) -> Ref:
        """Where the thing is any of several, the nearest counts."""
        draft, is_any = (
            self.draft,
            thing.article != "the" or thing.plural or self._parts.from_the_body,
        )
        if thing.kind == "speaker":
            return draft.add("distance", draft.visit_place(thing), origin)
        if self._parts.closest_points and origin_thing.kind != "speaker":
            end = self._origin(thing)
            return draft.add("separation", *((end, origin) if _is_bare(thing) else (origin, end)))
        if is_any and _is_bare(thing):
            return draft.add(
                "distance", origin, draft.add("nearest", draft.visit_all(thing), origin)
            )
        return draft.add("distance", origin, draft.visit_object(thing))

    @value.register
    def _amount(self, form: lf.Amount) -> float:
        return form.value if form.unit is None else round(form.value * _PER_UNIT[form.unit], 9)

    @value.register
    def _arithmetic(self, form: lf.Arithmetic) -> Ref:
        draft, a, b = self.draft, self.value(form.first), self.value(form.second)
        if form.op != "difference":
            return draft.add(form.op, a, b)
        is_more = draft.add("compare", a, b, "bigger")
        return draft.add("if", is_more, draft.add("subtract", a, b), draft.add("subtract", b, a))

    @value.register
    def _parity(self, form: lf.Parity) -> Ref:
        rest = self.draft.add("remainder", self.value(form.of), 2)
        return self.draft.add("if", self.draft.add("equal", rest, 1), Name("odd"), Name("even"))

    @value.register
    def _direction(self, form: lf.Direction) -> Ref:
        draft, against = self.draft, form.seen_against
        view = draft.view_towards(self._thing(against)) if against else draft.viewpoint()
        thing = self._thing(form.of)
        if form.is_any and not (thing.room or thing.in_house or thing.relation):
            is_door = canonical(thing.name.text) == "door"
            thing = evolve(thing, room=Name(STARTING_ROOM, thing.name.span)) if is_door else thing
        target = draft.visit_object(thing, nearest=form.is_any or thing.plural)
        return draft.add("direction", view, target, form.scheme)

    @value.register
    def _identity(self, form: lf.Identity) -> Ref:
        draft, thing = self.draft, self._thing(form.of)
        if not (
            form.lists or thing.superlative or thing.relation or thing.color or thing.restrictions
        ):
            message = f"Say what is asked of the {thing.name.text}, such as its color."
            raise draft.refusal(thing, message)
        if not (form.lists or _is_several(thing)) or not _is_a_set(thing):
            return self._one_category(thing)
        if not self._parts.brief or self._parts.choices or thing.kind == "room":
            return draft.add("categories", draft.visit_all(thing))
        has_bearing = any(each.needs_viewpoint for each in thing.restrictions)
        return draft.read(
            thing if has_bearing else evolve(thing, superlative="biggest"), "category"
        )

    def _one_category(self, thing: Thing) -> Ref:
        """Where there are choices, "the closest to the bed" is the closest of those."""
        is_open = thing.relation in RANKINGS and singular(thing.name.text) == "object"
        if self._parts.choices and is_open and thing.anchor and not thing.restrictions:
            order = "smaller" if thing.relation == "nearest" else "bigger"
            return self._best(self._candidates(thing.name), thing.anchor, order)
        return self.draft.read(thing, "category")

    @value.register
    def _location(self, form: lf.Location) -> Ref:
        """Whoever names the room and asks where wants the place within that room, and whoever
        says which way they face wants a direction."""
        draft, thing = self.draft, self._thing(form.of)
        if thing.kind == "speaker":
            return draft.add("query", draft.visit_room(Name(STARTING_ROOM)), "category")
        is_situated = draft.from_the_body or draft.facing
        if is_situated and not (form.room_only or thing.placed or thing.room):
            return draft.add("direction", draft.viewpoint(), draft.visit_object(thing), "ways")
        target = draft.visit_object(thing)
        anchors = [thing.anchor, *(each.anchors[0] for each in thing.restrictions)]
        knows_room = thing.room or any(e and (e.room or e.kind == "speaker") for e in anchors)
        if not form.room_only and (knows_room or draft.from_the_body):
            return draft.add("place_of", target)
        return draft.add("query", draft.add("room_of", target), "category")

    @value.register
    def _fullest(self, form: lf.Fullest) -> Ref:
        draft = self.draft
        rooms, held = (draft.visit_all(self._thing(each)) for each in (form.rooms, form.held))
        return draft.add("query", draft.add(form.op, rooms, held), "category")

    @value.register
    def _winner(self, form: lf.Winner) -> Ref:
        things = [self._thing(each) for each in form.candidates]
        by = self._thing(form.by) if isinstance(form.by, lf.Mention) else form.by
        return self._best(things or self._candidates(Name("", form.span)), by, form.order)

    def _candidates(self, at: Name) -> list[Thing]:
        """The question's choices, as things."""
        if not self._parts.choices or at.span is None:
            raise ParseError("Say which things are compared, or give choices.", span=at.span)
        things = []
        for choice in self._parts.choices:
            article, _, rest = choice.lower().partition(" ")
            name = rest if article in ("the", "a", "an") and rest else choice.lower()
            noun = lf.Noun(name, at.span, article="the" if article == "the" else None)
            things.append(self._alone(lf.Mention(noun)))
        return things

    def _best(self, things: list[Thing], by: str | Thing, order: str) -> Ref:
        """The answer is the name of one. Where two tie, that is the later."""
        draft, names = self.draft, self._names_of(things)
        if isinstance(by, Thing):
            origin = self._origin(by)
            amounts = [self._distance_to(each, origin, by) for each in things]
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

    def _names_of(self, things: list[Thing]) -> list[Name]:
        names = [" ".join(filter(None, (e.superlative, e.color, e.name.text))) for e in things]
        if len(set(map(canonical, names))) < len(names):
            rooms = [each.room.text for each in things if each.room]
            if len(set(rooms)) < len(things):
                raise self.draft.refusal(things[-1], "The answer would not say which is meant.")
            names = [f"{name} in the {room}" for name, room in zip(names, rooms, strict=True)]
        return [Name(name) for name in names]

    @value.register
    def _one_of(self, form: lf.OneOf) -> Ref:
        return self.one_of(self.value(form.value), form.options)

    # Answers that are yes or no.

    @value.register
    def _exists(self, form: lf.Exists) -> Ref:
        def exists(thing: Thing) -> Ref:
            return draft.add("exists", draft.visit_all(thing))

        draft, things = self.draft, [self._thing(each) for each in form.things]
        first, *rest = sharing_a_relation(draft, things, form.word)
        answer = exists(first)
        for thing in rest:
            answer = draft.join(form.word, answer, partial(exists, thing))
        return answer

    @value.register
    def _comparison(self, form: lf.Comparison) -> Ref:
        draft, first, second = self.draft, form.first, form.second
        if isinstance(first, lf.Count) and isinstance(second, lf.Count):
            sides = both_sides(draft, self._thing(first.of), self._thing(second.of))
            self._things |= {id(first.of): sides[0], id(second.of): sides[1]}
        if isinstance(first, lf.Attribute) and isinstance(second, lf.Attribute):
            if first.name == "color" and form.order == "equal":
                return draft.add("equal_color", self.value(first), self.value(second))
            things = require_same_kind(
                draft, [self._thing(e.of) for e in (first, second)], first.name
            )
            self._things |= {id(first.of): things[0], id(second.of): things[1]}
        a, b = self.value(first), self.value(second)
        if isinstance(second, lf.Amount):
            self._require_unit(self._type_of(a), second)
        if form.order == "equal":
            return draft.add("equal", a, b)
        if form.order in ("at_least", "at_most"):
            beyond = "smaller" if form.order == "at_least" else "bigger"
            return draft.add("not", draft.add("compare", a, b, beyond))
        return draft.add("compare", a, b, form.order)

    @staticmethod
    def _require_unit(kind: Any, amount: lf.Amount) -> None:
        if amount.unit not in UNITS.get(kind, (None,)):
            units = ", ".join(UNITS.get(kind, ())).replace("_", " ") or "no unit"
            raise ParseError(f"That is a {kind}, which is given in {units}.", span=amount.span)

    @value.register
    def _nearer(self, form: lf.Nearer) -> Ref:
        draft = self.draft
        thing, anchor, rival = (self._thing(each) for each in (form.thing, form.anchor, form.rival))
        if self._parts.closest_points or "speaker" in (thing.kind, anchor.kind, rival.kind):
            origin = self._origin(anchor)
            a, b = (self._distance_to(each, origin, anchor) for each in (thing, rival))
            return draft.add("compare", a, b, "smaller" if form.order == "closer" else "bigger")
        a, middle, b = (draft.read(each, "position") for each in (thing, anchor, rival))
        return draft.add("compare", middle, a, b, form.order)

    @value.register
    def _all_alike(self, form: lf.AllAlike) -> Ref:
        """They all are if they are all like the one that is nearest to hand."""
        draft, members = self.draft, self.draft.visit_all(self._thing(form.things))
        one = draft.add("nearest", members, draft.viewpoint(needs_heading=False))
        return draft.add("all", members, form.attribute, draft.add("query", one, form.attribute))

    @value.register
    def _claim(self, form: lf.Claim) -> Ref:
        draft, subject = self.draft, self._thing(form.subject)
        if subject.kind == "speaker":
            return self._claim_of_speaker(form, subject)
        if subject.kind == "room":
            raise draft.refusal(
                subject, f'"{subject.name.text}" is a room, but this needs an object.'
            )
        draft.require_plain_name(subject)
        if not (subject.quoted or subject.indefinite) and (
            word := possible_claim(subject.name.text)
        ):
            message = f'Cannot read "{word}" here. If it is part of a name, put the name in quotes.'
            raise draft.refusal(subject, message)
        if form.color is None:
            return self._claim_of_place(form, subject)
        if form.every or subject.indefinite or _is_several(subject):
            op = "any" if subject.indefinite and not form.every else "all"
            return draft.add(op, draft.visit_all(subject), "color", form.color)
        return draft.add("equal_color", draft.read(subject, "color"), form.color)

    def _claim_of_place(self, form: lf.Claim, subject: Thing) -> Ref:
        draft, noun = self.draft, evolve(form.subject.noun, ranking=None)
        said = self._alone(lf.Mention(noun, form.links))
        said = evolve(said, room=said.room or subject.room)
        if said.relation in RANKINGS or (form.every and not (said.anchor or said.restrictions)):
            raise draft.refusal(subject, f"Say what is asked of the {subject.name.text}.")
        anchors = [said.anchor] if said.anchor else []
        anchors += [anchor for each in said.restrictions for anchor in each.anchors]
        is_loose = any(each.indefinite or each.plural for each in anchors)
        if not form.every and (subject.indefinite or is_loose or not anchors):
            return draft.add("exists", draft.visit_all(self._alone(form.subject.then(form.links))))
        if form.every or (_is_several(subject) and said.restrictions):
            op, target = "all", draft.visit_all(subject)
        else:
            op, target = "relate", draft.visit_object(subject)
        tests = [partial(self._passes, op, target, said, each) for each in said.restrictions]
        if said.anchor:
            tests.insert(0, partial(self._is_related, op, target, said))
        answer = tests[0]()
        for test in tests[1:]:
            answer = draft.join("and", answer, test)
        return answer

    def _passes(self, op: str, target: Ref, said: Thing, restriction: Any) -> Ref:
        test = self.draft.test(said, restriction)
        if op == "relate" and restriction.relation == "support":
            return self.draft.add("equal", self.draft.add("query", target, "support"), test[1])
        return self.draft.add(op, target, *test)

    def _is_related(self, op: str, subject: Ref, said: Thing) -> Ref:
        """Whether the subject stands to the anchor in any relation that the word can mean."""
        draft = self.draft
        anchor, (usual, *others) = draft.visit_anchor(said), relations_of(said)
        answer = draft.add(op, subject, usual, anchor)
        for relation in others:
            answer = draft.join("or", answer, partial(draft.add, op, subject, relation, anchor))
        return answer

    def _claim_of_speaker(self, form: lf.Claim, speaker: Thing) -> Ref:
        """ "Am I in the kitchen?", and "Am I near a door?"."""
        draft, (first, *rest) = self.draft, form.links or [None]
        if first and first.relation in ("near", "next_to") and first.noun != form.subject.noun:
            things = lf.Mention(first.noun, tuple(filter(None, rest)))
            near = things.then((lf.Link("near", form.subject.noun),))
            return draft.add("exists", draft.visit_all(self._alone(near)))
        room = things_of([lf.Mention(form.subject.noun, form.links)], (), ())[0].room
        if room is None or rest or canonical(room.text) not in ROOM_TYPES:
            raise draft.refusal(
                speaker, "Ask which room you are in, or what you are near or facing."
            )
        here = draft.add("query", draft.visit_room(Name(STARTING_ROOM)), "category")
        return draft.add("equal", here, room)

    @value.register
    def _joined(self, form: lf.Joined) -> Ref:
        def polar(clause: lf.Form) -> Ref:
            answer = self.clause(clause)
            if self._type_of(answer) != BOOL:
                message = (
                    f'Only questions whose answer is yes or no can be joined by "{form.word}".'
                )
                raise ParseError(message, span=form.span)
            return answer

        answer = polar(form.clauses[0])
        for clause in form.clauses[1:]:
            answer = self.draft.join(form.word, answer, partial(polar, clause))
        return answer

    @value.register
    def _added(self, form: lf.Added) -> Ref:
        self.has_added_form, name = True, form.form.name
        self.draft.things, self.draft.words = tuple(map(self._thing, form.mentions)), form.words
        try:
            answer = form.form.build(self.draft)
        except MteqaError:
            raise
        except Exception as error:
            raise InputError(
                f'The form "{name}" failed: {type(error).__name__}: {error}'
            ) from error
        if not isinstance(answer, Ref):
            raise InputError(f'The form "{name}" must return the Ref of its answer.')
        return answer


def _is_several(thing: Thing) -> bool:
    return thing.plural and thing.name.text not in _PLURAL_NAMES and _is_a_set(thing)


def _is_a_set(thing: Thing) -> bool:
    """Whether nothing in its description picks out one member."""
    relations = thing.relation, *(each.relation for each in thing.restrictions)
    return not thing.superlative and set(RANKINGS).isdisjoint(relations)


def _is_bare(thing: Thing) -> bool:
    return _is_a_set(thing) and not any(each.needs_viewpoint for each in thing.restrictions)
