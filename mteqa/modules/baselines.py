"""Modules that neither look nor listen: the floor for navigation metrics."""

from mteqa.dsl.language import NAVIGATE, SELECT
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.worlds.body import ACTIONS, FORWARD


@module(slots=[NAVIGATE])
def random_walk(call: Call) -> str:
    return ACTIONS[int(call.rng.random() * len(ACTIONS))]


@module(slots=[NAVIGATE])
def forward_only(call: Call) -> str:
    return FORWARD


@module(slots=[SELECT])
def never(call: Call) -> bool:
    return False
