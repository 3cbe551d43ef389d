"""The agents and modules of dialog navigation, by name."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mteqa.agents.loading import Use, task_agent
from mteqa.dsl.language import NAVIGATE
from mteqa.executor.bindings import EVERYTHING, Agent
from mteqa.executor.dialog import GUIDE
from mteqa.executor.registry import Registry
from mteqa.modules.aimless import never
from mteqa.tasks.dialog.modules import baselines
from mteqa.tasks.dialog.modules.follower import Follower, Player
from mteqa.tasks.dialog.modules.oracle import DialogOracle
from mteqa.tasks.dialog.modules.person import Person


def _trained(path: Path) -> type:
    class Seq2Seq:
        def __new__(cls, device: str = "cpu") -> Any:
            from mteqa.agents.stored_seq2seq import read_seq2seq

            return read_seq2seq(path, device)

    return Seq2Seq


_MODULES: dict[str, Any] = {
    "shortest": DialogOracle,
    "oracle": DialogOracle,
    "random": baselines.random,
    "wander": baselines.Wander,
    "person": Person,
    "whole": baselines.whole,
    "never": never,
    "always": baselines.always,
    "stock": baselines.stock,
}
_BENEATH = ("whole", "never", "always", "stock")
"""What fills the slots that an agent leaves."""


def dialog_agent(spec: object, use: Use = (), guide: object = None) -> Agent:
    """A YAML file of bindings; or a module, which goes wherever it fits but in the guide's slot.
    There is a guide only in a game."""
    registry = Registry(_MODULES | {"follower": Player if guide else Follower}, _trained)
    beneath = [*((EVERYTHING, each) for each in _BENEATH), (GUIDE, guide or "oracle")]
    return task_agent(spec, use, registry, beneath, NAVIGATE)
