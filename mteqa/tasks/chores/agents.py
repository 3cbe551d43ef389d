"""The agents and modules of household tasks, by name."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from mteqa.agents.loading import AgentLoader
from mteqa.agents.registry import open_vocabulary
from mteqa.agents.weights import WEIGHTS, trained
from mteqa.executor.asking import HEED
from mteqa.executor.binding.declaration import module
from mteqa.executor.binding.registry import Registry
from mteqa.executor.calls import Call
from mteqa.executor.dialog import GUIDE
from mteqa.modules.asking import terminal
from mteqa.modules.asking.confusion import CONFUSIONS
from mteqa.modules.asking.following_directions import directions
from mteqa.modules.builtin import served
from mteqa.plugins.options import Factory
from mteqa.tasks.chores.modules import questions
from mteqa.tasks.chores.modules.oracle import ChoreOracle, answer
from mteqa.tasks.chores.ops import ACT, EVALUATOR, GENERATOR, LANGUAGE, PLANNER

_QUESTIONER = (PLANNER, GENERATOR, EVALUATOR)


def _t5_planner(folder: Path, device: str = "cpu") -> Any:
    from mteqa.tasks.chores.modules.t5 import T5Planner

    return T5Planner(str(folder), device)


def _weights(path: Path) -> Factory:
    """A planner is kept as a Hugging Face model, so that any fine-tuned T5 can be one."""
    return Factory(partial(_t5_planner, path)) if (path / "config.json").exists() else trained(path)


@module(slots=[GUIDE], privileged=True)
def _person(call: Call) -> str:
    terminal.show("", f"The task: {call.phrase}", f"The agent asks: {call.args[0].value}")
    terminal.show(_what_a_guide_sees(call))
    return terminal.typed_after("Your answer:")


def _what_a_guide_sees(call: Call) -> str:
    return f"What you can see: {answer(call)}"


def _served(**options: Any) -> Any:
    family = served.make(**options)
    family.guides_knowledge = _what_a_guide_sees
    return family


AGENTS = AgentLoader(
    registry=Registry(
        {
            "elba": trained(WEIGHTS / "elba.safetensors"),
            "oracle": ChoreOracle,
            **CONFUSIONS,
            "templates": questions.templates,
            "lm": questions.Written,
            "directions": directions,
            "person": _person,
            "served": Factory(_served, takes_any_option=True),
            # A chore's memory keeps no views, so each frame has to be named by itself.
            "open-vocabulary": Factory(partial(open_vocabulary.make, every_frame=True)),
        },
        _weights,
    ),
    defaults=[
        ("nav_object", "oracle"),
        (HEED, "directions"),
        *((slot, "oracle") for slot in (*_QUESTIONER, GUIDE)),
    ],
    main_slot=ACT,
    asking_slots=[(LANGUAGE.ops["ask"], slot) for slot in _QUESTIONER],
)
