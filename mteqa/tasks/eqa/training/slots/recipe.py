"""A recipe for slots: which networks fill which of them, and the stages in which they learn."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from attrs import Factory, evolve, field, frozen

from mteqa.agents.loading import Bindings
from mteqa.agents.registry import SHIPPED
from mteqa.agents.weights import WEIGHTS
from mteqa.errors import did_you_mean
from mteqa.files.schema import Count, Entry, Share, Where, structure
from mteqa.modules.learned.family import SLOTS
from mteqa.modules.learned.weights import PAPER, ModelSpec
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.training.recipes import Nearby, Recipe

IMITATION, DAGGER, REINFORCE = "imitation", "dagger", "reinforce"
_LOSSES = {"navigate": 1.0, "select": 2.0, "query": 1.0, "compare": 1.0}


def _by_method(reinforce: Any, otherwise: Any) -> Any:
    return Factory(lambda plan: reinforce if plan.method == REINFORCE else otherwise, True)


@frozen(kw_only=True)
class StagePlan(Entry):
    method: Literal["imitation", "dagger", "reinforce"]
    name: str = Factory(lambda plan: plan.method, takes_self=True)
    rounds: Count = 10
    episodes: Count = 128
    """Walked in each round."""
    updates: Count = _by_method(4, 30)
    """In each round."""
    batch: Count = 32
    """Episodes in each update."""
    learning_rate: Share = _by_method(1e-4, 1e-3)
    expert: Share = _by_method(0.0, 0.25)
    """The share of episodes in which the other agent walks and selects."""
    expert_rooms: Share = 0.3
    """Of the rest, the share in which it finds the rooms."""
    spawn: Literal["paper", "random"] = "paper"
    curriculum: bool = _by_method(True, False)
    losses: dict[str, float] = field(factory=dict)
    validate_every: Count = Factory(lambda plan: plan.rounds, takes_self=True)


@frozen
class VisionPlan(Entry):
    rounds: Count = 100
    learning_rate: Share = 4e-3
    attention: bool = False
    source: str | None = None
    """A folder whose CNN is taken as it is, or "paper" for the shipped one."""

    aliases: ClassVar = {"from": "source"}

    @property
    def folder(self) -> Path | None:
        return (
            None if self.source is None else WEIGHTS if self.source == PAPER else Path(self.source)
        )


@frozen
class _Model(Entry):
    model: str
    slots: Any = None
    arguments: Annotated[dict[str, Any], 'lines of "name: value"'] = field(factory=dict)

    aliases: ClassVar = {"slot": "slots"}


@frozen(kw_only=True)
class SlotsRecipe(Recipe):
    data: Nearby = "standard"
    others: Nearby = "oracle"
    """The agent that fills the slots which are not trained."""
    use: Bindings = field(factory=dict)
    vision: Any = None
    models: list[Any] = field(factory=list)
    stages: list[Any] = field(factory=list)
    validation: Count = 300
    """How many questions of the val split pick the checkpoint."""
    replay: Count = 6000
    """How many episodes are kept to learn from again."""

    reserved = (*BENCHMARKS, "oracle", *SHIPPED)

    @property
    def slots(self) -> list[str]:
        return [slot for model in self.models for slot in model.slots]

    @classmethod
    def read(cls, settings: Mapping[str, Any], where: Where, folder: Path) -> Self:
        """With a ModelSpec for each model, a StagePlan for each stage, and a VisionPlan."""
        recipe = super().read(settings, where, folder)
        where = recipe.where
        for key in (key for key in ("models", "stages") if not getattr(recipe, key)):
            raise where.error(f'"{key}" is missing, or lists nothing.', key)
        models = [_model(entry, folder) for entry in where.each(recipe.models, _Model, "model")]
        stages = [_stage(entry) for entry in where.each(recipe.stages, StagePlan, "stage")]
        sees = any(model.model == PAPER for model in models)
        recipe = evolve(
            recipe,
            use={key: cls.beside(module, folder) for key, module in recipe.use.items()},
            vision=_vision(recipe.vision or {"from": PAPER}, where, folder) if sees else None,
            models=models,
            stages=stages,
        )
        names = [stage.name for stage in stages]
        for repeated in (slot for slot in recipe.slots if recipe.slots.count(slot) > 1):
            raise where.error(f"two models fill the slot {repeated}.", "models")
        for repeated in (name for name in names if names.count(name) > 1):
            raise where.error(f'two stages are called "{repeated}". Give each a name.', "stages")
        return recipe


def _vision(entry: object, where: Where, folder: Path) -> VisionPlan:
    plan = structure(entry, VisionPlan, where.inside("the vision", "vision"))
    if plan.source is not None and len(plan.where.written) > 1:
        raise plan.where.error(
            '"from" takes a CNN as it is, so give no other key beside it.', "source"
        )
    return (
        plan
        if plan.source in (None, PAPER)
        else evolve(plan, source=f"{folder / str(plan.source)}")
    )


def _model(entry: _Model, folder: Path) -> ModelSpec:
    if entry.model != PAPER and not re.fullmatch(r".+\.py:\w+", entry.model):
        raise entry.where.wrong("model", '"paper", or a class in a file, as in mine.py:Navigator')
    if entry.slots is None and entry.model != PAPER:
        raise entry.where.error('"slots" is missing.')
    keys, slots = list(SLOTS) if entry.slots is None else entry.slots, []
    for key in (str(each).strip().lower() for each in (keys if isinstance(keys, list) else [keys])):
        if not (named := [slot for slot in SLOTS if key in (slot, slot.partition(".")[2])]):
            hint = did_you_mean(key, [*SLOTS, "navigate", "select"])
            known = f"They are {', '.join(SLOTS)}."
            raise entry.where.error(f'no slot is called "{key}".{hint} {known}', "slots")
        slots += named
    return ModelSpec(entry.model, tuple(slots), entry.arguments).located(folder.resolve())


def _stage(plan: StagePlan) -> StagePlan:
    if not re.fullmatch(r"[\w-]{1,60}", plan.name) or plan.name in ("agent", "vision", "weights"):
        raise plan.where.wrong("name", 'one word, other than "agent", "vision" and "weights"')
    given = {name.lower(): weight for name, weight in plan.losses.items()}
    for name in given.keys() - _LOSSES:
        known = f"{did_you_mean(name, _LOSSES)} The losses are {', '.join(_LOSSES)}."
        raise plan.where.error(f'there is no loss "{name}".{known}', "losses")
    usual = dict.fromkeys(_LOSSES, 0.0) | {"navigate": 0.5} if plan.method == REINFORCE else _LOSSES
    return evolve(
        plan, expert=1.0 if plan.method == IMITATION else plan.expert, losses=usual | given
    )
