"""The modules of one served model, which share its connection, its cache and its limits."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from mteqa.dsl.language import ANSWER, LOOK, NAVIGATE, PARSE, PERCEIVE, SELECT, Op
from mteqa.executor.dialog import GUIDE
from mteqa.modules.served import looking, perceiving, reading, walking, writing
from mteqa.modules.served.model import Model
from mteqa.modules.served.settings import INCIDENTAL, Settings

_COMPARISONS = ("compare", "equal", "equal_color")
_UNLIMITED = 10**6
"""The client limits the requests of all the slots together, and a cached reply need not wait."""


class Served:
    slots = (ANSWER,)
    """As an agent it answers by itself. In any other slot it has to be bound by name."""
    incidental_options = INCIDENTAL
    is_portable = True

    def __init__(self, settings: Settings) -> None:
        self._model = Model(settings)
        self.guides_knowledge = writing.the_way
        """Says what a guide knows. A task in which it gives no directions has its own."""
        content = f"{settings.url} {self._model.templates.digest}"
        self.digest = hashlib.sha256(content.encode()).hexdigest()[:16]

    def _module(self, function: Callable[..., Any], *args: Any, **declared: Any) -> Any:
        bound = partial(function, self._model, *args)
        usual = {"resolution": self._model.settings.resolution, "concurrency": _UNLIMITED}
        vars(bound).update(usual | declared)
        return bound

    @cached_property
    def parser(self) -> Any:
        return self._module(writing.parse, slots=(PARSE,), retries=self._model.settings.retries)

    @cached_property
    def judge(self) -> Any:
        return self._module(writing.judge)

    def module_for(self, op: Op, slot: str) -> Any:
        walks, sees = ("rgb", "collision"), ("rgb",)
        if slot == GUIDE:
            return self._module(writing.guide, self.guides_knowledge, privileged=True)
        if op.name == slot == "describe" and not op.built_in and _takes_pictures(op):
            return self._module(writing.describe, sensors=sees)
        if op.searches and slot == NAVIGATE:
            return self._module(walking.navigate, sensors=walks, distribution=True, listens=True)
        if op.searches and slot == SELECT:
            return self._module(walking.select, sensors=sees)
        if op.built_in and slot == ANSWER:
            return self._module(walking.answer, sensors=walks)
        if op.built_in and slot == LOOK:
            return self._module(looking.look, sensors=("rgb", "odometry"))
        if op.built_in and slot == PERCEIVE:
            return self._module(perceiving.perceive, sensors=("rgb", "depth"))
        signatures = [str(signature) for signature in op.signatures if reading.can_give(signature)]
        if slot != op.name or not signatures:
            return None
        if op.built_in and op.name in ("query", *_COMPARISONS):
            function = reading.query if op.name == "query" else reading.compare
            return self._module(function, sensors=sees, signatures=signatures)
        return self._module(reading.any_op, op, sensors=sees, signatures=signatures)


def _takes_pictures(op: Op) -> bool:
    return any(
        str(signature.params[0]) == "Pictures" for signature in op.signatures if signature.params
    )
