"""Following a recipe from its first stage to its last, or from where it was cut short."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import torch
from attrs import asdict
from torch import nn

from mteqa.agents.chores import ELBA
from mteqa.agents.loading import embodied, find_agent, with_use
from mteqa.agents.registry import MAPPER, REGISTRY
from mteqa.agents.stored import (
    AGENT,
    VISION,
    build_model,
    networks_of,
    read_vision,
    write_agent,
    write_vision,
)
from mteqa.agents.training import elba, mapping, planner, rating
from mteqa.agents.training.course import Course, follow
from mteqa.agents.training.frames import untrained_vision
from mteqa.agents.training.grounds import Grounds
from mteqa.agents.training.loop import Stage
from mteqa.agents.training.pretraining import UPDATES_A_ROUND, pretraining_round
from mteqa.agents.training.recipe import MapperRecipe, Recipe, VisionPlan
from mteqa.agents.training.stages import School
from mteqa.agents.training.task_recipes import HesRecipe, Houses, PlannerRecipe, TaskRecipe
from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.executor.bindings import Agent
from mteqa.executor.core import LANGUAGE
from mteqa.files.atomic import replacing
from mteqa.modules.devices import device_named
from mteqa.modules.learned.family import SLOTS
from mteqa.modules.paper.percepts import Percepts
from mteqa.tasks.eqa.opening import open_dataset

_VISION_STAGE = "vision"


def train_recipe(
    recipe: Recipe | MapperRecipe | TaskRecipe,
    out: Path,
    device: str,
    until: str | None,
    overwrite: bool,
    show: bool,
) -> dict[str, Any]:
    """Returns the card. Each stage leaves its own weights, and the last also AGENT."""
    if isinstance(recipe, TaskRecipe):
        if until is not None:
            raise InputError(f"The recipe {recipe.name} has one stage, so --until has no use.")
        return _train_task(recipe, out, device_named(device), overwrite, show)
    if isinstance(recipe, MapperRecipe):
        names, learn = list(mapping.STAGES), partial(mapping.train_mapper, recipe)
    else:
        names = [_VISION_STAGE] * (recipe.vision is not None) + [e.name for e in recipe.stages]
        others = embodied(with_use(find_agent(recipe.others, REGISTRY), recipe.use, REGISTRY))
        learn = partial(_train_slots, recipe, others)
    if until is not None and until not in names:
        hint = did_you_mean(until, names)
        raise InputError(f'The recipe has no stage "{until}", only {", ".join(names)}.{hint}')
    place = device_named(device)
    dataset = open_dataset(recipe.data, ["train", "val"], LANGUAGE, show)
    dataset.in_split("val")
    files = [AGENT, MAPPER, *(f"{name}.safetensors" for name in names)]
    run = Course(recipe, out, place, Grounds(dataset, "train"), show)
    return follow(run, lambda run: learn(run, until), files, overwrite)


def _train_task(
    recipe: TaskRecipe, out: Path, place: torch.device, overwrite: bool, show: bool
) -> dict[str, Any]:
    grounds: Any
    learn: Any
    if isinstance(recipe, PlannerRecipe):
        grounds, learn, files = planner.Examples(recipe.data), planner.train_planner, planner.FILES
    elif isinstance(recipe, HesRecipe):
        grounds, learn, files = rating.Ratings(recipe), rating.fit_hes, [rating.HES]
    else:
        grounds, learn, files = Houses(recipe.data), elba.train_elba, [ELBA]
    return follow(
        Course(recipe, out, place, grounds, show), partial(learn, recipe), files, overwrite
    )


def _train_slots(
    recipe: Recipe, others: Agent, run: Course[Grounds], until: str | None
) -> list[dict[str, Any]]:
    stages, senses = [], None
    if recipe.vision is not None:
        _see(run, recipe.vision)
        vision, line = read_vision(run.out)
        stages, senses = [line], Percepts(vision.to(run.device))
    if until != _VISION_STAGE:
        torch.manual_seed(recipe.seed % 2**63)
        models = nn.ModuleList(build_model(each, senses) for each in recipe.models).to(run.device)
        school = School(recipe, models, networks_of(recipe.models, models), others, run.grounds)
        _learn(recipe, run, models, school, stages, until)
    return stages


def _see(run: Course[Grounds], plan: VisionPlan) -> None:
    """Leaves the CNN in the run's folder."""
    if plan.source is not None:
        read_vision(plan.source)
        wanted, path = (plan.source / VISION).read_bytes(), run.out / VISION
        if path.exists() and path.read_bytes() != wanted:
            raise FileError(f"{path} is another CNN. Choose another folder, or add --overwrite.")
        with replacing(path) as stream:
            stream.write(wanted)
        return
    torch.manual_seed(run.recipe.seed % 2**63)
    houses = [run.grounds.house(name) for name in run.grounds.house_names[:800]]
    vision = untrained_vision(houses, plan.attention).to(run.device)

    def learn(_: int, rng: Any) -> Any:
        return pretraining_round(vision, run.grounds, rng)

    settings = {**run.basis, **asdict(plan)}
    sizes = plan.rounds, UPDATES_A_ROUND, plan.learning_rate
    stage = Stage(_VISION_STAGE, settings, *sizes, learn, matrices=vision.inner_weights())
    write_vision(run.out, vision, run.fit(vision, stage))


def _learn(
    recipe: Recipe,
    run: Course[Grounds],
    models: nn.ModuleList,
    school: School,
    lines: list[dict[str, Any]],
    until: str | None,
) -> None:
    described = recipe.to_json()
    shared = {key: described[key] for key in ("models", "others", "use", "vision", "replay")}
    whole = len(recipe.slots) == len(SLOTS)
    about = {"others": None if whole else recipe.others, "use": dict(recipe.use)}
    for number, plan in enumerate(recipe.stages):
        earlier = {"earlier stages": described["stages"][:number], "validation": recipe.validation}
        settings = {**run.basis, **shared, **earlier, **described["stages"][number]}
        learn, validate = partial(school.learn, plan), partial(school.validate, plan.spawn)
        sizes = plan.rounds, plan.updates, plan.learning_rate
        lines.append(
            run.fit(
                models, Stage(plan.name, settings, *sizes, learn, validate, plan.validate_every)
            )
        )
        for name in f"{plan.name}.safetensors", AGENT:
            write_agent(run.out / name, recipe.models, models, about | {"card": run.card(lines)})
        if plan.name == until:
            return
