"""A Language is a value: the ops, attributes and English forms that a parser and a run know."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from attrs import evolve, field, frozen

from mteqa.dsl.forms import QuestionForm
from mteqa.dsl.program import is_variable
from mteqa.dsl.types import NAME, OBJECT, ROOM, TYPES, Choice, Signature, Type
from mteqa.errors import InputError, did_you_mean

SEARCH = NAVIGATE, SELECT = ("navigate", "select")
"""An op with these slots is run by the controller."""
PARSE = "parse"
"""The slot of the program generator, which belongs to no instruction."""
ANSWER = "answer"
"""The op, and the slot, of an agent that has no program."""
LOOK = "look"
"""The op, and the slot, that puts a free question about a thing to a model."""
PERCEIVE = "perceive"
"""The slot of a memory's perceiver, which belongs to none either."""


@frozen
class Op:
    name: str
    signatures: tuple[Signature, ...]
    reference: Callable[..., Any]
    """Its meaning: (the house and spawn, *its operands' reference values) -> its own."""
    slots: tuple[str, ...] = field()
    """What modules can be bound to. By default there is one, named as the op is."""
    procedure: Callable[..., Any] | None = None
    """The coroutine that runs it in a body, if it neither searches nor asks its one slot."""
    meaning: str = field(default="", kw_only=True)
    """In a sentence."""
    overloads: Callable[[Language], Iterable[Signature]] | None = field(default=None, kw_only=True)
    """Gives its signatures, if they grow with the language's types and attributes."""
    lenient: bool = field(default=False, kw_only=True)
    """Whether it runs although an operand is unknown, or was skipped."""
    needs_spawn: bool = field(default=False, kw_only=True)
    """Whether its value depends on where the body starts."""
    built_in: bool = field(default=False, kw_only=True)
    """Whether it is the base language's own, and not a user's op of the same name."""
    replaceable: bool = field(default=False, kw_only=True)
    """Whether a user's op, def or variable may take its name. Every built-in op that came after
    the first release is, so that it breaks no program that had the name first."""

    unbound: str = field(default="", kw_only=True)
    """For an op that only a model can do: why its value is unknown if no module is bound. Such an
    op has no oracle, and an agent need not fill its slot."""

    @slots.default
    def _own_name(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def searches(self) -> bool:
        return self.slots == SEARCH

    def slot_name(self, slot: str) -> str:
        """How results name a slot: "query", but "nav_room.select"."""
        return slot if slot == self.name else f"{self.name}.{slot}"


PERCEIVING = Op(PERCEIVE, (), lambda _: None, built_in=True)
"""What a family is asked for, to fill that slot. No language has it."""


def type_named(name: str | Type, own: Iterable[Type] = ()) -> Type:
    known = {each.name: each for each in (*TYPES, *own)}
    if isinstance(name, Type) or name in known:
        return name if isinstance(name, Type) else known[name]
    hint = did_you_mean(str(name), known)
    raise InputError(f'There is no type "{name}".{hint} The types are {", ".join(known)}.')


def _as_type(name: str | Type) -> Type:
    return type_named(name)


@frozen
class Attribute:
    """What `query` can read, and sets can be filtered and ranked by.

    Attribute("depth", "Length", lambda item: item.size[2])
    """

    name: str
    type: Type = field(converter=_as_type)
    read: Callable[[Any], Any]
    """From an object, or a room, of the house's annotations."""
    of: Type = field(default=OBJECT, converter=_as_type)
    replaceable: bool = field(default=False, kw_only=True)
    """Whether a user's attribute may take its name, as for an Op."""


Addition = Op | Attribute | QuestionForm


@frozen(eq=False, repr=False)
class Language:
    """`LANGUAGE.extend(my_op, my_form)` is a new language; the old one does not change."""

    ops: dict[str, Op] = field(factory=dict)
    forms: tuple[QuestionForm, ...] = ()
    attributes: dict[tuple[Type, str], Attribute] = field(factory=dict)
    sources: tuple[tuple[str, str], ...] = ()
    """The files and plugins that it was extended from, each with a digest of its content."""

    def __repr__(self) -> str:
        return f"Language({len(self.ops)} ops, {len(self.forms)} forms)"

    def extend(self, *additions: Addition) -> Language:
        ops, attributes = dict(self.ops), dict(self.attributes)
        forms = {form.name: form for form in self.forms}
        for addition in additions:
            known: dict[Any, Any] = ops if isinstance(addition, Op) else forms
            key: object = addition.name
            if isinstance(addition, Attribute):
                known, key = attributes, (addition.of, addition.name)
                if addition.of not in (OBJECT, ROOM):
                    raise InputError(f'"{addition.name}" must be of an Object or of a Room.')
            is_taken = key in known and not getattr(known[key], "replaceable", False)
            if is_taken or addition.name in (PARSE, PERCEIVE, *SEARCH):
                raise InputError(f'The language has "{addition.name}" already; use another name.')
            if not (is_variable(addition.name) or getattr(addition, "lenient", False)):
                raise InputError(f'"{addition.name}" cannot be a name: use letters, digits and _.')
            known[key] = addition
        grown = evolve(self, ops=ops, forms=tuple(forms.values()), attributes=attributes)
        overloaded = {
            name: evolve(op, signatures=tuple(op.overloads(grown))) if op.overloads else op
            for name, op in ops.items()
        }
        return evolve(grown, ops=overloaded)

    @cached_property
    def types(self) -> dict[str, Type]:
        """Every type that an op takes or gives; the built-in ones first, in their own order."""
        signatures = [s for op in self.ops.values() if not op.overloads for s in op.signatures]
        used = [kind for signature in signatures for kind in (*signature.params, signature.result)]
        used += [attribute.type for attribute in self.attributes.values()]
        ordered = [*(kind for kind in TYPES if kind in used), *used]
        return {kind.name: kind for kind in ordered if isinstance(kind, Type)}

    @property
    def value_types(self) -> list[Type]:
        return [kind for kind in self.types.values() if kind != NAME]

    @cached_property
    def symbols(self) -> frozenset[str]:
        params = (
            p for op in self.ops.values() for signature in op.signatures for p in signature.params
        )
        return frozenset(s for param in params if isinstance(param, Choice) for s in param.symbols)
