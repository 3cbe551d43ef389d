"""A Language is a value: the ops and the English question forms that a parser and a run know."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from attrs import evolve, field, frozen

from mteqa.dsl.forms import QuestionForm
from mteqa.dsl.types import Signature, Type
from mteqa.errors import InputError


@frozen
class Op:
    name: str
    signatures: tuple[Signature, ...]
    reference: Callable[..., Any]
    """Its meaning: (the house and spawn, *its operands' reference values) -> its own."""
    slots: tuple[str, ...] = field()
    """What modules can be bound to. By default there is one, named as the op is."""
    procedure: Callable[..., Any] | None = None
    """The coroutine that runs it in a body. By default it asks the module in its one slot."""

    @slots.default
    def _own_name(self) -> tuple[str, ...]:
        return (self.name,)

    def slot_name(self, slot: str) -> str:
        """How results name a slot: "query", but "nav_room.select"."""
        return slot if slot == self.name else f"{self.name}.{slot}"


@frozen(eq=False)
class Language:
    """`CORE.extend(my_op, my_form)` is a new language; the old one does not change."""

    ops: dict[str, Op] = field(factory=dict)
    forms: tuple[QuestionForm, ...] = ()

    def extend(self, *additions: Op | QuestionForm) -> Language:
        ops, forms = dict(self.ops), {form.name: form for form in self.forms}
        for addition in additions:
            known: dict[str, Any] = ops if isinstance(addition, Op) else forms
            if addition.name in known:
                raise InputError(f'The language has "{addition.name}" already; use another name.')
            known[addition.name] = addition
        return evolve(self, ops=ops, forms=tuple(forms.values()))

    @cached_property
    def types(self) -> dict[str, Type]:
        """Every type that an op takes or gives."""
        signatures = [signature for op in self.ops.values() for signature in op.signatures]
        used = [kind for each in signatures for kind in (*each.params, each.result)]
        return {kind.name: kind for kind in used if isinstance(kind, Type)}
