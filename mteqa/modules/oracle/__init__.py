"""Oracles. Each is perfect at its own instruction, and never repairs an earlier one."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, update_wrapper
from typing import Any

from attrs import frozen

from mteqa.dsl.language import Op
from mteqa.errors import BindingError
from mteqa.executor.calls import Call
from mteqa.executor.dialog import GUIDE
from mteqa.modules.oracle import readings, sets
from mteqa.modules.oracle.guide import guide
from mteqa.modules.oracle.navigator import navigate
from mteqa.modules.oracle.selector import select
from mteqa.modules.parsers import gold

_BY_SLOT: dict[str, Callable[..., Any]] = {
    "navigate": navigate,
    "select": select,
    "perceive": readings.perceive,
    "query": readings.query,
    "equal_color": readings.equal,
    "equal": readings.equal,
    "compare": readings.compare,
    "filter": sets.filter_,
    "categories": sets.categories,
    "unique": sets.unique,
    "relate": sets.relate,
    "distance": sets.distance,
    **dict.fromkeys(("count", "exists"), sets.tally),
    **dict.fromkeys(("all", "any"), sets.quantify),
    **dict.fromkeys(("biggest", "smallest", "nearest", "farthest"), sets.superlative),
}


@frozen
class Oracle:
    noise: float = 0.0
    """The chance that it errs, drawn once for each instruction."""

    def __attrs_post_init__(self) -> None:
        if not (
            type(self.noise) is not bool
            and isinstance(self.noise, int | float)
            and 0 <= self.noise <= 1
        ):
            raise BindingError(f"An oracle's noise is from 0 to 1, as 0.3 is; not {self.noise!r}.")

    @property
    def parser(self) -> Callable[..., Any]:
        return _with_noise(gold, self.noise)

    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        if slot == GUIDE:
            return _with_noise(guide, self.noise)
        if op.unbound or (slot != op.name and not op.searches):
            return None
        own = _BY_SLOT.get(slot) if op.searches or op.built_in else None
        return _with_noise(own or sets.by_reference, self.noise)


@cache
def _with_noise(function: Callable[..., Any], noise: float) -> Callable[[Call], Any]:
    """One object for each noise, so that a diagnosis can tell where the oracle is already."""
    oracle: Any = update_wrapper(partial(function, noise=noise), function)
    if getattr(function, "privileged", False) and function not in (gold, readings.perceive):
        oracle.needs = ("planner",)
    return oracle  # type: ignore[no-any-return]
