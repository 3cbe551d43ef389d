"""The agents and modules of dialog navigation, by name."""

from __future__ import annotations

from typing import Any

from mteqa.agents.loading import AgentLoader
from mteqa.agents.weights import trained
from mteqa.dsl.language import NAVIGATE
from mteqa.executor.binding.registry import Registry
from mteqa.executor.binding.wiring import EVERYTHING
from mteqa.executor.dialog import GUIDE
from mteqa.modules.baselines import never
from mteqa.modules.builtin import served
from mteqa.tasks.dialog.modules import baselines
from mteqa.tasks.dialog.modules.follower import Follower, Player
from mteqa.tasks.dialog.modules.oracle import DialogOracle
from mteqa.tasks.dialog.modules.person import Person

_MODULES: dict[str, Any] = {
    "shortest": DialogOracle,
    "oracle": DialogOracle,
    "random": baselines.random,
    "wander": baselines.Wander,
    "person": Person,
    "served": served,
    "whole": baselines.whole,
    "never": never,
    "always": baselines.always,
    "stock": baselines.stock,
}
_BENEATH = ("whole", "never", "always", "stock")
"""What fills the slots that an agent leaves."""


def agents(in_game: bool, guide: object = "oracle") -> AgentLoader:
    """A module goes wherever it fits, but for the guide's slot. Only a game has a guide."""
    registry = Registry(_MODULES | {"follower": Player if in_game else Follower}, trained)
    defaults = [*((EVERYTHING, name) for name in _BENEATH), (GUIDE, guide)]
    return AgentLoader(registry, defaults, main_slot=NAVIGATE)
