"""The recipes of tasks other than questions. Each is one section, whose keys are its fields."""

from __future__ import annotations

from typing import Any

from attrs import asdict, fields_dict, frozen

from mteqa.files.fields import Fields
from mteqa.tasks.eqa.benchmarks import HOUSES_OF
from mteqa.tasks.eqa.dataset import identity_of
from mteqa.worlds.sources import house_names


@frozen(kw_only=True)
class TaskRecipe:
    name: str
    data: str = HOUSES_OF["train"]
    seed: int = 0

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@frozen(kw_only=True)
class ElbaRecipe(TaskRecipe):
    rounds: int = 10
    episodes: int = 450
    """Walked in each round."""
    updates: int = 1500
    learning_rate: float = 1.5e-3


@frozen(kw_only=True)
class PlannerRecipe(TaskRecipe):
    """The batch and the learning rate are ELBA's. `data` is houses, or a file of ALFRED's goals."""

    model: str = "google-t5/t5-small"
    rounds: int = 40
    updates: int = 250
    batch: int = 6
    learning_rate: float = 3e-5


@frozen(kw_only=True)
class ExplorerRecipe(TaskRecipe):
    """PPO, with the learning rate of the EED paper."""

    reward: str = "envdescriber"
    rounds: int = 10
    steps: int = 40_960
    """In each round."""
    learning_rate: float = 2.5e-4


@frozen(kw_only=True)
class HesRecipe(TaskRecipe):
    """`data` is a file of ratings, from 1 to `best`."""

    references: str = ""
    """A file of them. Without one they are generated."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    best: float = 5.0
    rounds: int = 10
    updates: int = 50
    learning_rate: float = 1e-3


SECTIONS: dict[str, type[TaskRecipe]] = {
    "elba": ElbaRecipe,
    "planner": PlannerRecipe,
    "explorer": ExplorerRecipe,
    "hes": HesRecipe,
}


def read_section(top: Fields, key: str, name: str) -> TaskRecipe:
    defaults = {k: v.default for k, v in fields_dict(SECTIONS[key]).items()}
    defaults = {k: v for k, v in defaults.items() if k not in fields_dict(TaskRecipe)}
    own, values = top.nested(top.get(key), f"the {key}", list(defaults)), dict[str, Any]()
    for field, default in defaults.items():
        read: Any = {int: own.integer, float: own.number, str: own.text}[type(default)]
        values[field] = read(field, default)
        if not isinstance(default, str) and values[field] <= 0:
            raise own.wrong(field, "a number above 0")
    data = top.text("data", HOUSES_OF["train"])
    return SECTIONS[key](name=name, data=data, seed=top.integer("seed", 0), **values)


class Houses:
    def __init__(self, spec: str) -> None:
        self.names = house_names(spec)
        self.identity = identity_of(self.names)
