"""A served model's `query`, and its module for every other op that takes no step."""

from __future__ import annotations

from typing import Any

from PIL import Image

from mteqa.dsl import types
from mteqa.dsl.language import Op
from mteqa.dsl.types import COLOR_WORDS, DIRECTION_WORDS, SETS, THINGS, Signature, Type
from mteqa.dsl.units import UNITS
from mteqa.executor.calls import Call
from mteqa.executor.values import Collection, Reading, Selection, Unknown
from mteqa.modules.served.forms import Amount, AName, Form, ListOf, OneOf, Prose, yes_or_no
from mteqa.modules.served.model import Answer, Model
from mteqa.modules.served.pictures import picture_of
from mteqa.modules.served.words import UNIT_NAMES, amount_in_words, named

_PRODUCER = "served"
"""A reading's features hold, under this name, the thing and the picture that it was read from."""
_NOT_IN_WORDS = (types.POSITION, types.VIEWPOINT)
_ASKED_AS = {
    ("size", types.VOLUME): "volume",
    ("size", types.AREA): "floor area",
    ("front_to_back", types.LENGTH): "depth from front to back",
    ("category", types.CATEGORY): "kind",
    ("support", types.CATEGORY): "support, which it rests or hangs on,",
}
_SHORT_UNITS = {"cm": "centimeters", "mm": "millimeters", "ft": "feet", "foot": "feet"}
_SHORT_UNITS |= {"inch": "inches", "centimetres": "centimeters", "litres": "liters"}
_SHORT_UNITS |= {"ft²": "square_feet", "ft³": "cubic_feet", "cm³": "cubic_centimeters"}


def can_give(signature: Signature) -> bool:
    """A model cannot draw a footprint, or make a value of a user's own class."""
    kind = signature.result
    is_plain = kind in THINGS or bool({str, int, float, bool} & set(kind.holds))
    return kind == types.CATEGORIES or (is_plain and kind not in _NOT_IN_WORDS)


def form_for(kind: Type, call: Call) -> Form:
    if kind == types.COLOR:
        return OneOf(tuple(COLOR_WORDS), {"grey": "gray"})
    if kind == types.CATEGORIES:
        return ListOf(AName(), "Reply with their names, separated by commas, or with none.")
    if kind == types.DIRECTION:
        hours = tuple(f"{hour} o'clock" for hour in range(1, 13))
        return OneOf(hours if "clock" in call.args else tuple(DIRECTION_WORDS))
    if kind.holds == (bool,):
        return yes_or_no()
    if kind.is_number and str not in kind.holds:
        units = dict(UNITS.get(kind, {}))
        units |= {short: units[long] for short, long in _SHORT_UNITS.items() if long in units}
        return Amount(UNIT_NAMES.get(kind, ""), units, is_whole=float not in kind.holds)
    if kind.words:
        return OneOf(tuple(dict.fromkeys(map(str, kind.words.values()))))
    return AName() if kind == types.CATEGORY else Prose("Reply in a few words.")


def _reading(answer: Answer | Unknown, kind: Type, **features: Any) -> Reading | Unknown:
    if isinstance(answer, Unknown):
        return answer
    value = answer.value == "yes" if kind.holds == (bool,) else answer.value
    return Reading(value, answer.confidence, features)


async def query(model: Model, call: Call) -> Reading | Unknown:
    (thing, attribute), kind = call.args, call.signature.result
    picture = picture_of(thing.view)
    asked = _ASKED_AS.get((attribute, kind), attribute.replace("_", " "))
    told = {"thing": named(thing), "attribute": asked}
    answer = await model.ask(call, "query", form_for(kind, call), [picture], **told)
    return _reading(answer, kind, **{_PRODUCER: (f"the {asked} of {named(thing)}", picture)})


class _Operands:
    """An instruction's operands in words, with the pictures that those words refer to."""

    def __init__(self, call: Call) -> None:
        self.pictures: list[Image.Image] = []
        self.things: dict[str, Selection] = {}
        """By the number of each one's picture."""
        operands = zip(call.args, call.signature.params, strict=True)
        self.words = [self._described(*operand) for operand in operands]

    def _shown(self, picture: Image.Image) -> str:
        self.pictures.append(picture)
        return f"picture {len(self.pictures)}"

    def _described(self, operand: Any, kind: object) -> str:
        if isinstance(operand, Collection):
            members = "; ".join(self._described(each, kind) for each in operand)
            return f"a set of {len(operand)}: {members}" if operand else "an empty set"
        if isinstance(operand, Selection):
            self.things[str(len(self.pictures) + 1)] = operand
            return f"{named(operand)} in {self._shown(picture_of(operand.view))}"
        if not isinstance(operand, Reading):
            return str(operand).replace("_", " ")
        value = amount_in_words(operand, kind)
        if _PRODUCER not in operand.features:
            return value
        what, picture = operand.features[_PRODUCER]
        return f"{what} in {self._shown(picture)}, which was read as {value}"


async def compare(model: Model, call: Call) -> Reading | Unknown:
    """Also `equal` and `equal_color`."""
    operands = _Operands(call)
    first, second, *rest = operands.words
    if len(rest) == 2:
        question = f"Is the second {rest[1]} {'to' if rest[1] == 'closer' else 'from'} the first"
        question, listed = f"{question} than the third is?", [first, second, rest[0]]
    else:
        claim = f"{rest[0]} than" if rest else "the same as"
        question, listed = f"Is the first {claim} the second?", [first, second]
    ordinals = "The first", "The second", "The third"
    lines = (f"{ordinal}: {words}." for ordinal, words in zip(ordinals, listed, strict=False))
    told = {"operands": "\n".join(lines), "question": question}
    return _reading(
        await model.ask(call, "compare", yes_or_no(), operands.pictures, **told), types.BOOL
    )


async def any_op(model: Model, op: Op, call: Call) -> Reading | Unknown:
    """The model is told what the op means, as `mteqa ops` says it."""
    operands, kind = _Operands(call), call.signature.result
    lines = (f"{number}. {words}" for number, words in enumerate(operands.words, 1))
    told = {"op": op.name, "meaning": op.meaning, "operands": "\n".join(lines)}
    if kind not in THINGS:
        form = form_for(kind, call)
        return _reading(await model.ask(call, "op", form, operands.pictures, **told), kind)
    of_rooms = kind in (types.ROOM, types.ROOMS)
    first = call.args[0] if isinstance(call.args[0], Collection) else operands.things.values()
    numbers = [
        n
        for n, thing in operands.things.items()
        if thing.is_room == of_rooms and thing in list(first)
    ]
    if not numbers:
        return Reading([]) if kind in SETS else Unknown(f"no {call.phrase} was found")
    form = OneOf(tuple(numbers))
    if kind in SETS:
        form = ListOf(form, "Reply with the numbers of their pictures, or with none.")
    answer = await model.ask(call, "op", form, operands.pictures, **told)
    if isinstance(answer, Unknown):
        return answer
    chosen = (
        [operands.things[n] for n in answer.value]
        if kind in SETS
        else operands.things[answer.value]
    )
    return Reading(chosen, answer.confidence)
