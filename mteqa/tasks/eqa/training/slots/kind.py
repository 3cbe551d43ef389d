"""The kind `agent`: a network for each of some slots, the paper's own or a user's."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from mteqa.errors import FileError
from mteqa.files.atomic import replacing
from mteqa.modules.learned import weights
from mteqa.modules.learned.family import SLOTS
from mteqa.modules.paper.percepts import Percepts
from mteqa.tasks.eqa.agents import embodied, load_agent
from mteqa.tasks.eqa.training.slots.frames import untrained_vision
from mteqa.tasks.eqa.training.slots.pretraining import UPDATES_A_ROUND, pretraining_round
from mteqa.tasks.eqa.training.slots.recipe import SlotsRecipe, VisionPlan
from mteqa.tasks.eqa.training.slots.stages import SlotTrainer
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Stage
from mteqa.training.run import TrainingRun

_VISION = "vision"


class SlotNetworks(ModelKind):
    recipe = SlotsRecipe
    files = (weights.AGENT, weights.VISION)

    def open_data(self, recipe: SlotsRecipe, show: bool) -> TrainingData:
        return TrainingData.open(recipe.data, show)

    def load(  # type: ignore[override]
        self, path: Path, temperature: float = 1, blank: bool = False, device: str = "cpu"
    ) -> weights.Stored:
        return weights.Stored(path, temperature, blank, device)

    def train(self, run: TrainingRun[TrainingData]) -> None:
        """The CNN comes first, and is then frozen. Each later stage leaves its own weights."""
        recipe: SlotsRecipe = run.recipe
        others = embodied(load_agent(recipe.others, recipe.use))
        names = [plan.name for plan in recipe.stages]
        run.require_stage([_VISION, *names] if recipe.vision else names)
        senses = _vision(run, recipe.vision) if recipe.vision else None
        if run.until == _VISION:
            return
        torch.manual_seed(recipe.seed % 2**63)
        built = (weights.build_model(spec, senses) for spec in recipe.models)
        models = nn.ModuleList(built).to(run.device)
        networks = weights.networks_of(recipe.models, models)
        trainer = SlotTrainer(recipe, models, networks, others, run.data)
        described = recipe.to_json()
        shared = {
            key: described[key]
            for key in ("models", "others", "use", "vision", "replay", "validation")
        }
        is_whole = len(recipe.slots) == len(SLOTS)
        about = {"others": None if is_whole else recipe.others, "use": recipe.use}
        for number, plan in enumerate(recipe.stages):
            earlier = {"earlier stages": described["stages"][:number]}
            stage = Stage(
                name=plan.name,
                rounds=plan.rounds,
                updates=plan.updates,
                learning_rate=plan.learning_rate,
                learn=partial(trainer.learn, plan),
                validate=partial(trainer.validate, plan.spawn),
                validate_every=plan.validate_every,
                settings=shared | earlier | described["stages"][number],
            )
            run.fit(models, stage)
            for file in f"{plan.name}.safetensors", weights.AGENT:
                weights.write_agent(
                    run.out / file, recipe.models, models, about | {"card": run.card()}
                )
            if plan.name == run.until:
                return


def _vision(run: TrainingRun[TrainingData], plan: VisionPlan) -> Percepts:
    """Trains the CNN or copies it, and leaves it in the run's folder."""
    if plan.folder is None:
        _pretrain(run, plan)
    else:
        _copy(plan.folder, run.out)
    vision, line = weights.read_vision(run.out)
    run.lines[:] = [line]
    return Percepts(vision.to(run.device))


def _copy(source: Path, out: Path) -> None:
    weights.read_vision(source)
    wanted, path = (source / weights.VISION).read_bytes(), out / weights.VISION
    if path.exists() and path.read_bytes() != wanted:
        raise FileError(f"{path} is another CNN. Choose another folder, or add --overwrite.")
    with replacing(path) as stream:
        stream.write(wanted)


def _pretrain(run: TrainingRun[TrainingData], plan: VisionPlan) -> None:
    torch.manual_seed(run.recipe.seed % 2**63)
    houses = [run.data.house(name) for name in run.data.house_names[:800]]
    vision = untrained_vision(houses, plan.attention).to(run.device)

    def learn(_: int, rng: Any) -> Any:
        return pretraining_round(vision, run.data, rng)

    stage = Stage(
        name=_VISION,
        rounds=plan.rounds,
        updates=UPDATES_A_ROUND,
        learning_rate=plan.learning_rate,
        learn=learn,
        matrices=vision.inner_weights(),
        settings=run.recipe.to_json()["vision"],
    )
    weights.write_vision(run.out, vision, run.fit(vision, stage))
