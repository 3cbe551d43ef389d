"""Training a mapper: its perceiver's two networks, its priors, and then its confidences."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import torch
from attrs import evolve, field, frozen
from scipy.optimize import minimize

from mteqa.agents.loading import AGENTS
from mteqa.agents.registry import MAPPER
from mteqa.dsl.checker import check
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.files.schema import Count, Share, Where, structure
from mteqa.grammars.program.parser import parse_program
from mteqa.modules.mapper.family import Calibration, Mapper, kind_of, logit
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.modules.mapper.perception.perceiver import Perceiver
from mteqa.modules.mapper.priors import count_priors
from mteqa.modules.mapper.weights import read_mapper, write_mapper
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.tasks.eqa.scoring import evaluate_dataset
from mteqa.tasks.eqa.training.mapper.perceiver_frames import HOUSES
from mteqa.tasks.eqa.training.mapper.perceiver_stages import (
    GROUPING_UPDATES,
    NAMING_UPDATES,
    Lessons,
)
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TrainingRun
from mteqa.worlds.body import Body
from mteqa.worlds.house.catalog import CATALOG

GROUPING, NAMING, CALIBRATION = STAGES = ("grouping", "naming", "calibration")
_FEWEST_ANSWERS = 20


@frozen
class _Plan:
    rounds: Count | None = None
    learning_rate: Share | None = None


@frozen(kw_only=True)
class MapperRecipe(Recipe):
    data: Nearby = "standard"
    grouping: Any = None
    """Its rounds and its learning rate."""
    naming: Any = None
    variety: Share = 0.55
    """The share of houses that are reshaped and repainted before frames are drawn in them."""
    calibration: Annotated[
        dict[str, Count], 'lines of "dataset: questions", such as "standard: 900"'
    ] = field(factory=dict)
    """How many questions of each dataset's train split are answered, to fit confidences."""

    reserved = tuple(BENCHMARKS)

    @classmethod
    def read(cls, settings: Mapping[str, Any], where: Where, folder: Path) -> Self:
        recipe, plans = super().read(settings, where, folder), dict[str, Any]()
        for key, rounds, rate in (GROUPING, 60, 6e-3), (NAMING, 120, 4e-3):
            plan = structure(
                getattr(recipe, key) or {}, _Plan, recipe.where.inside(f"the {key}", key)
            )
            plans[key] = plan.rounds or rounds, plan.learning_rate or rate
        datasets = {cls.beside(name, folder): count for name, count in recipe.calibration.items()}
        return evolve(recipe, calibration=datasets, **plans)


class MapperKind(ModelKind):
    recipe = MapperRecipe
    files = (MAPPER,)

    def open_data(self, recipe: MapperRecipe, show: bool) -> TrainingData:
        return TrainingData.open(recipe.data, show)

    def load(
        self,
        path: Path,
        device: str = "cpu",
        step: float = 0.5,
        turn: float = 30,
        eye_height: float = 1,
        fov: float = 60,
    ) -> Mapper:
        """It has to be told of a body other than the default one."""
        body = Body(
            step=float(step), turn=float(turn), eye_height=float(eye_height), fov=float(fov)
        )
        return read_mapper(path, body, device)

    def train(self, run: TrainingRun[TrainingData]) -> None:
        recipe: MapperRecipe = run.recipe
        run.require_stage(STAGES)
        houses = [run.data.house(name) for name in run.data.house_names[:HOUSES]]
        categories = sorted({*CATALOG, *(item.category for e in houses for item in e.objects)})
        torch.manual_seed(recipe.seed % 2**63)
        eyes = Eyes(categories, sorted({room.type for each in houses for room in each.rooms}))
        lessons = Lessons(run.data, Perceiver(eyes.to(run.device), Body()), recipe.variety)
        settings: dict[str, Any] = {"variety": recipe.variety}
        for name, model, (rounds, rate), updates, learn in (
            (GROUPING, eyes.grouper, recipe.grouping, GROUPING_UPDATES, lessons.grouping),
            (NAMING, eyes.namer, recipe.naming, NAMING_UPDATES, lessons.naming),
        ):
            settings, matrices = settings | {name: [rounds, rate]}, model.inner_weights()
            run.fit(
                model,
                Stage(name, rounds, updates, rate, learn, matrices=matrices, settings=settings),
            )
            if run.until == name == GROUPING:
                return
        priors = count_priors(houses, eyes.categories, eyes.rooms)
        write_mapper(run.out / MAPPER, eyes, priors, {}, run.card())
        if run.until != NAMING and recipe.calibration:
            calibration = _calibrate(recipe, run)
            write_mapper(run.out / MAPPER, eyes, priors, calibration, run.card())


def _calibrate(recipe: MapperRecipe, run: TrainingRun[TrainingData]) -> Calibration:
    began, answers = time.perf_counter(), defaultdict(list)
    for kind, confidence, right in _answers(recipe, run):
        answers[kind].append((logit(confidence), right))
    line = {"name": CALIBRATION, "round": 1, "validation": None, "best_round": None}
    run.lines.append(line | {"seconds": time.perf_counter() - began})
    return {
        kind: fit_line(own) for kind, own in sorted(answers.items()) if len(own) >= _FEWEST_ANSWERS
    }


def _answers(
    recipe: MapperRecipe, run: TrainingRun[TrainingData]
) -> Iterator[tuple[str, float, bool]]:
    """What the mapper says of training questions, with nothing calibrated yet."""
    agent = AGENTS.load(f"{run.out / MAPPER}:device={run.device}")
    for data, count in recipe.calibration.items():
        dataset = open_dataset(data, ["train"], LANGUAGE, run.show)
        flags = {"limit": count, "seed": recipe.seed, "workers": torch.get_num_threads()}
        scored = evaluate_dataset(dataset, agent, "train", "random", progress=run.show, **flags)
        for result in scored.episodes():
            if result["confidence"] is not None:
                program = parse_program(result["program"], LANGUAGE)
                last = (
                    program.instructions[program.result].op,
                    check(program, LANGUAGE)[program.result],
                )
                if LANGUAGE.ops[last[0]].slots:  # No module gives the others.
                    yield kind_of(*last), result["confidence"], result["correct"]


def fit_line(answers: list[tuple[float, bool]]) -> tuple[float, float]:
    """Platt's scaling, drawn a little towards changing nothing."""
    logits, right = np.array(answers, np.float64).T

    def loss(line: Any) -> float:
        margins = (2 * right - 1) * (line[0] * logits + line[1])
        return float(np.logaddexp(0, -margins).sum() + (line[0] - 1) ** 2 + 0.25 * line[1] ** 2)

    slope, intercept = minimize(loss, (1.0, 0.0), bounds=((0.05, None), (None, None))).x
    return round(float(slope), 3), round(float(intercept), 3)
