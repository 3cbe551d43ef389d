"""The agent `reference`, which answers from the annotations alone and takes no step.

It runs the same programs in the same slots as any other agent, so what it gets wrong is the fault
of the parser, the language or the labels, and never of perception.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mteqa.dsl.language import ANSWER, NAVIGATE, PERCEIVE, Op
from mteqa.dsl.types import SETS
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import STOP, Call, Decision
from mteqa.executor.values import Unknown
from mteqa.modules.oracle.sets import by_reference
from mteqa.modules.oracle.targets import ANNOTATED, Meanings


def _stay(_: Call) -> str:
    return STOP


@module(privileged=True)
def _select(call: Call) -> Decision | Unknown:
    """Fires on the spot, once for each thing that the search is for."""
    wanted = call.state
    if wanted is None:
        wanted = Meanings(call.truth).by_reference(call.op, call.args)
        if isinstance(wanted, Unknown):
            return wanted
        wanted = tuple(wanted) if call.signature.result in SETS else (wanted,)
    if len(call.found) == len(wanted):
        return Decision(0.0, wanted)
    return Decision(1.0, wanted, {ANNOTATED: wanted[len(call.found)]})


@module(privileged=True)
def _read(call: Call) -> Any:
    return by_reference(call, noise=0)


class Reference:
    walks = False

    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        if op.searches and slot in op.slots:
            return _stay if slot == NAVIGATE else _select
        has_meaning = slot not in (PERCEIVE, ANSWER) and not op.unbound
        return _read if slot == op.name and has_meaning else None
