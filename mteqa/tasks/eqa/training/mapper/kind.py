"""Training a mapper: its perceiver's two networks, its priors, and then its confidences."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import scipy
import torch
from attrs import evolve, field, frozen

from mteqa.agents.loading import AGENTS
from mteqa.agents.registry import MAPPER
from mteqa.dsl.checker import check
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.files.schema import Count, Share, Where, structure
from mteqa.grammars.program.parser import parse_program
from mteqa.modules.mapper.confidence import Calibration, kind_of, logit
from mteqa.modules.mapper.perception.designs import COLOR, DESIGNS
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.modules.mapper.perception.perceiver import Perceiver
from mteqa.modules.mapper.priors import count_priors
from mteqa.modules.mapper.weights import load_mapper, write_mapper
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.tasks.eqa.dataset import Dataset
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.tasks.eqa.scoring import evaluate_dataset
from mteqa.tasks.eqa.training.mapper.designs.household import DESIGNS as HOUSEHOLD
from mteqa.tasks.eqa.training.mapper.libraries import MORE_CATEGORIES, Libraries
from mteqa.tasks.eqa.training.mapper.perceiver_frames import HOUSES, draw_sights
from mteqa.tasks.eqa.training.mapper.perceiver_stages import (
    Lessons,
    updates_in_a_round,
)
from mteqa.tasks.eqa.training.mapper.varied_frames import draw_varied_sights
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TrainingRun
from mteqa.worlds.body import Body
from mteqa.worlds.house.catalog import CATALOG

STAGES = "grouping", "naming", "finishing", "calibration"
GROUPING, NAMING, FINISHING, CALIBRATION = STAGES
_FEWEST_ANSWERS = 20
_THINNED = 0.35
"""The share of houses that lose many of their objects, in the finishing stage."""


@frozen
class _Plan:
    rounds: Count | None = None
    learning_rate: Share | None = None


@frozen
class _Finishing:
    """More rounds of naming, with further libraries, and in houses that are often half empty."""

    libraries: tuple[str, ...] = ()
    rounds: Count = 50
    learning_rate: Share = 0.002


@frozen
class _Condition:
    """How a house is drawn and sensed, in the words of `mteqa eval`'s flags."""

    look: Literal["flat", "textured"] | None = None
    simulator: str | None = None


@frozen(kw_only=True)
class MapperRecipe(Recipe):
    data: Nearby = "standard"
    design: Literal["color", "shape"] = "color"
    frames: Literal["flat", "varied"] = "flat"
    """`varied` ones are in every look, with any furniture, and from any camera."""
    libraries: tuple[str, ...] = ()
    """Sweet Home 3D's furniture and textures, for varied frames."""
    grouping: Any = None
    """Its rounds and its learning rate."""
    naming: Any = None
    finishing: Any = None
    variety: Share = 0.55
    """The share of houses that are reshaped and repainted before frames are drawn in them."""
    calibration: Annotated[
        dict[str, Count], 'lines of "dataset: questions", such as "standard: 900"'
    ] = field(factory=dict)
    """How many questions of each dataset's train split are answered, to fit confidences."""
    conditions: tuple[Any, ...] = ({},)
    """Those questions are shared evenly among these looks and simulators."""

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
        libraries = tuple(cls.beside(name, folder) for name in recipe.libraries)
        if recipe.finishing is not None:
            if recipe.frames != "varied":
                raise recipe.where.error('"finishing" needs "frames: varied".', "finishing")
            where = recipe.where.inside("the finishing", FINISHING)
            finishing = structure(recipe.finishing, _Finishing, where)
            further = tuple(cls.beside(name, folder) for name in finishing.libraries)
            plans[FINISHING] = evolve(finishing, libraries=further)
        conditions = recipe.where.each(recipe.conditions, _Condition, "condition", "conditions")
        plans["conditions"] = tuple(conditions)
        return evolve(recipe, calibration=datasets, libraries=libraries, **plans)


class MapperKind(ModelKind):
    recipe = MapperRecipe
    files = (MAPPER,)

    def open_data(self, recipe: MapperRecipe, show: bool) -> TrainingData:
        return TrainingData.open(recipe.data, show)

    load = staticmethod(load_mapper)

    def train(self, run: TrainingRun[TrainingData]) -> None:
        recipe: MapperRecipe = run.recipe
        run.require_stage(STAGES)
        houses = [run.data.house(name) for name in run.data.house_names[:HOUSES]]
        design, settings = DESIGNS[recipe.design], dict[str, Any](variety=recipe.variety)
        is_varied = recipe.frames == "varied"
        more = (*HOUSEHOLD, *MORE_CATEGORIES, "door", "window") if is_varied else ()
        seen = (item.category for house in houses for item in house.objects)
        categories = sorted({*CATALOG, *more, *seen})
        torch.manual_seed(recipe.seed % 2**63)
        eyes = Eyes(categories, sorted({r.type for house in houses for r in house.rooms}), design)
        perceiver = Perceiver(eyes.to(run.device), Body())
        draw = partial(draw_sights, run.data, perceiver, recipe.variety)
        if design is not COLOR:
            settings["design"] = design.name
        if is_varied:
            libraries = Libraries.open(recipe.libraries, categories)
            settings["libraries"] = libraries.digest
            draw = partial(draw_varied_sights, run.data, perceiver, recipe.variety, libraries)
        lessons, (of_grouping, of_naming) = Lessons(perceiver, draw), updates_in_a_round(design)
        for name, model, (rounds, rate), updates, learn in (
            (GROUPING, eyes.grouper, recipe.grouping, of_grouping, lessons.grouping),
            (NAMING, eyes.namer, recipe.naming, of_naming, lessons.naming),
        ):
            settings, matrices = settings | {name: [rounds, rate]}, model.inner_weights()
            run.fit(
                model,
                Stage(name, rounds, updates, rate, learn, matrices=matrices, settings=settings),
            )
            if run.until == name == GROUPING:
                return
        if (plan := recipe.finishing) and run.until != NAMING:
            libraries = Libraries.open((*recipe.libraries, *plan.libraries), categories)
            given = run.data, perceiver, recipe.variety, libraries
            learn = Lessons(perceiver, partial(draw_varied_sights, *given, thinned=_THINNED)).naming
            settings |= {FINISHING: [plan.rounds, plan.learning_rate, libraries.digest]}
            stage = Stage(FINISHING, plan.rounds, of_naming, plan.learning_rate, learn)
            run.fit(
                eyes.namer, evolve(stage, matrices=eyes.namer.inner_weights(), settings=settings)
            )
        priors = count_priors(houses, eyes.categories, eyes.rooms)
        write_mapper(run.out / MAPPER, eyes, priors, {}, run.card())
        if run.until not in (NAMING, FINISHING) and recipe.calibration:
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
    agent = AGENTS.load(f"{run.out / MAPPER}:device={run.device},confidence=fitted")
    for data, count in recipe.calibration.items():
        dataset = open_dataset(data, ["train"], LANGUAGE, run.show)
        for number, condition in enumerate(recipe.conditions):
            share = math.ceil(count / len(recipe.conditions))
            scored = evaluate_dataset(
                _first_houses(dataset, share) if condition.look == "textured" else dataset,
                agent,
                "train",
                "random",
                limit=share,
                seed=recipe.seed + number,
                look=condition.look,
                simulator=condition.simulator,
                workers=torch.get_num_threads(),
                progress=run.show,
            )
            for result in scored.episodes():
                kind = None if result["confidence"] is None else _kind_of_answer(result["program"])
                if kind is not None:
                    yield kind, result["confidence"], result["correct"]


def _first_houses(dataset: Dataset, questions: int) -> Dataset:
    """Enough houses to draw so many questions from. Lighting one costs as much as ten episodes."""
    return evolve(dataset, questions=tuple(dataset.in_split("train")[: 3 * questions]))


def _kind_of_answer(text: str) -> str | None:
    """The kind of a program's last reading, or None if no module gives it."""
    program = parse_program(text, LANGUAGE)
    op = program.instructions[program.result].op
    signature = check(program, LANGUAGE)[program.result]
    return kind_of(op, signature) if LANGUAGE.ops[op].slots else None


def fit_line(answers: list[tuple[float, bool]]) -> tuple[float, float]:
    """Platt's scaling, drawn a little towards changing nothing."""
    logits, right = np.array(answers, np.float64).T

    def loss(line: Any) -> float:
        margins = (2 * right - 1) * (line[0] * logits + line[1])
        return float(np.logaddexp(0, -margins).sum() + (line[0] - 1) ** 2 + 0.25 * line[1] ** 2)

    slope, intercept = scipy.optimize.minimize(
        loss, (1.0, 0.0), bounds=((0.05, None), (None, None))
    ).x
    return round(float(slope), 3), round(float(intercept), 3)
