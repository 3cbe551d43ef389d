"""The agents and modules of household tasks, by name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mteqa.agents.loading import Use, task_agent
from mteqa.agents.registry import WEIGHTS
from mteqa.executor.asking import HEED
from mteqa.executor.bindings import Agent
from mteqa.executor.calls import Call
from mteqa.executor.dialog import GUIDE
from mteqa.executor.module import module
from mteqa.executor.registry import Registry
from mteqa.modules.asking import terminal
from mteqa.modules.asking.confusion import CONFUSIONS
from mteqa.modules.asking.heeding import directions
from mteqa.modules.builtin import OpenVocabulary
from mteqa.tasks.chores.modules import questions
from mteqa.tasks.chores.modules.oracle import ChoreOracle, answer
from mteqa.tasks.chores.ops import ACT, EVALUATOR, GENERATOR, LANGUAGE, PLANNER

ELBA, T5 = "elba.safetensors", "model.safetensors"


def _trained(path: Path) -> type:
    class Trained:
        def __new__(cls, mask: str | None = None, device: str = "cpu") -> Any:
            if (path / T5).is_file():
                from mteqa.tasks.chores.modules.t5 import T5Planner

                return T5Planner(str(path), device)
            from mteqa.agents.stored_elba import read_elba

            return read_elba(path / ELBA if path.is_dir() else path, mask, device)

    return Trained


@module(slots=[GUIDE], privileged=True)
def _person(call: Call) -> str:
    terminal.show("", f"The task: {call.phrase}", f"The agent asks: {call.args[0].value}")
    terminal.show(f"What you can see: {answer(call)}")
    return terminal.typed_after("Your answer:")


REGISTRY = Registry(
    {
        "elba": _trained(WEIGHTS / ELBA),
        "oracle": ChoreOracle,
        **CONFUSIONS,
        "templates": questions.templates,
        "lm": questions.Written,
        "directions": directions,
        "person": _person,
        "open-vocabulary": OpenVocabulary,
    },
    _trained,
)


def chore_agent(spec: object, use: Use = ()) -> Agent:
    """What an agent lacks for asking is the oracle's."""
    beneath = {"nav_object": "oracle", HEED: "directions"}
    beneath |= dict.fromkeys((PLANNER, GENERATOR, EVALUATOR, GUIDE), "oracle")
    also = [(LANGUAGE.ops["ask"], slot) for slot in (PLANNER, GENERATOR, EVALUATOR)]
    return task_agent(spec, use, REGISTRY, beneath.items(), ACT, also)
