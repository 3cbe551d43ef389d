"""The agents and modules of description, by name."""

from __future__ import annotations

from functools import cache
from typing import Any

from mteqa.agents.loading import AgentLoader
from mteqa.agents.registry import FLAT_MAPPER, open_vocabulary
from mteqa.agents.weights import WEIGHTS, trained
from mteqa.dsl.language import PERCEIVE, Op
from mteqa.executor.binding.declaration import module
from mteqa.executor.binding.registry import Registry
from mteqa.executor.calls import Call
from mteqa.modules.builtin import served
from mteqa.modules.oracle import Oracle
from mteqa.tasks.description.modules import exploring, selecting
from mteqa.tasks.description.modules.grounded import Grounded
from mteqa.tasks.description.modules.vlm import Vlm
from mteqa.tasks.description.ops import BODY, DESCRIBE, EXPLORE, SELECT_PICTURES
from mteqa.tasks.description.references import generated_references

REWARDS = ("novelty", "coverage", "smooth-coverage", "curiosity", "reconstruction", "envdescriber")


@cache
def _mapping() -> Any:
    """One map, however many modules read it."""
    from mteqa.modules.mapper.weights import read_mapper

    return read_mapper(WEIGHTS / FLAT_MAPPER, BODY, "cpu").memory


class _Mapped:
    @property
    def memory(self) -> Any:
        return _mapping()


class _Frontier(_Mapped):
    slots = (EXPLORE,)

    def __call__(self, call: Call) -> Any:
        return exploring.frontier(call)


class _Random:
    def module_for(self, op: Op, slot: str) -> Any:
        return {EXPLORE: exploring.at_random, SELECT_PICTURES: selecting.at_random}.get(slot)


class _Oracle:
    def module_for(self, op: Op, slot: str) -> Any:
        if slot == PERCEIVE:
            return Oracle().module_for(op, slot)
        return {EXPLORE: exploring.every_room, DESCRIBE: _annotated}.get(slot)


@module(privileged=True)
def _annotated(call: Call) -> str:
    """The first of the generated references, so it is no yardstick against those."""
    return generated_references(call.truth.house)[0]


def _mapped(kind: type) -> type:
    return type(kind.__name__, (_Mapped, kind), {})


REGISTRY = Registry(
    {
        "frontier": _Frontier,
        "random": _Random,
        "oracle": _Oracle,
        **{reward: trained(WEIGHTS / f"explorer-{reward}.safetensors") for reward in REWARDS},
        "sd": _mapped(selecting.SaliencyDriven),
        "speaker": _mapped(selecting.SpeakerPolicy),
        "grounded": _mapped(Grounded),
        "vlm": Vlm,
        "served": served,
        "open-vocabulary": open_vocabulary,
    },
    trained,
)


AGENTS = AgentLoader(
    registry=REGISTRY,
    defaults=[(EXPLORE, "frontier"), (SELECT_PICTURES, "sd"), (DESCRIBE, "grounded")],
    main_slot=EXPLORE,
    spreads=False,
)
"""An agent is an explorer, or a YAML file of bindings."""
