"""Ops that need nothing but their operands. The executor does these itself, without a slot."""

from __future__ import annotations

import math

from attrs import evolve

from mteqa.dsl.language import Op
from mteqa.errors import ReferentError
from mteqa.executor.context import Context
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Unknown, Value


def computed(op: Op) -> Op:
    """Its reference meaning is run on the readings, and must not use its situation."""

    def procedure(context: Context) -> Coroutine[Value]:
        yield from ()
        readings = [arg for arg in context.args if isinstance(arg, Reading)]
        values = (arg.value if isinstance(arg, Reading) else arg for arg in context.args)
        try:
            value = op.reference(None, *values)
        except ReferentError as error:
            return Unknown(str(error))
        return Reading(value, math.prod((reading.confidence for reading in readings), start=1.0))

    return evolve(op, slots=(), procedure=procedure)
