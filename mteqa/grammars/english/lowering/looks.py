"""Questions that end in a look: the program goes to the thing, and a model is asked the rest."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.forms import Thing
from mteqa.dsl.language import LOOK
from mteqa.dsl.lexicon import canonical, is_known, is_room, singular
from mteqa.dsl.program import Name, Ref
from mteqa.dsl.vocabulary import ANYTHING
from mteqa.grammars.english import logical_form as lf
from mteqa.grammars.english.looking.frames import is_a_part
from mteqa.grammars.english.lowering.scope import Scope, is_several, lowered
from mteqa.grammars.english.splitting import lettered

_SURFACES = ("wall", "floor", "flooring", "ceiling")
_ALL_ROUND = (*_SURFACES, "light", "ceiling light", "lighting", "tile")
"""One sees these of a room by looking round it."""
_MARKINGS = ("tile", "letter", "word", "writing", "text")


@lowered.register
def _look(form: lf.Look, scope: Scope) -> Ref:
    question = " ".join(lettered(scope.parts.question, scope.parts.choices).split())
    return scope.draft.add(LOOK, _visit(scope, _whole(scope.thing(form.of))), Name(question))


def is_a_surface(thing: Thing) -> bool:
    """Whether it is a named room's wall, floor or ceiling, of which nothing is annotated."""
    return bool(thing.room) and not thing.quoted and singular(thing.name.text) in _SURFACES


def _visit(scope: Scope, thing: Thing) -> Ref:
    draft = scope.draft
    if thing.kind == "room" and not (thing.plural or thing.indefinite):
        return draft.visit_one_room(thing)
    is_described = thing.relation or thing.restrictions or thing.color or thing.looks
    if singular(thing.name.text) in _ALL_ROUND and thing.room and not is_described:
        return draft.visit_room(thing.room)
    is_vague = canonical(thing.name.text) in ANYTHING and not is_described
    if thing.kind == "room" or is_vague or singular(thing.name.text) in _SURFACES:
        raise draft.refusal(thing, "Say which one is meant.")
    if is_several(thing) or thing.indefinite:
        return draft.visit_all(thing)
    return draft.visit_object(thing)


def _whole(thing: Thing) -> Thing:
    """To see "the piano lid" or "the microwave door", one goes to the piano or the microwave."""
    if thing.anchor and thing.relation in ("on", "in") and singular(thing.name.text) in _MARKINGS:
        return evolve(thing.anchor, room=thing.anchor.room or thing.room)
    owner, _, part = thing.name.text.rpartition(" ")
    owner, part = owner.removesuffix("'s"), singular(part)
    if thing.quoted or not owner or is_known(thing.name.text):
        return thing
    if is_room(owner) and part in _ALL_ROUND and not thing.room:
        return evolve(thing, name=Name(part, thing.name.span), room=Name(owner, thing.name.span))
    if is_known(owner) and not is_room(owner) and (is_a_part(part) or part == "door"):
        return evolve(thing, name=Name(owner, thing.name.span), kind="object", plural=False)
    return thing
