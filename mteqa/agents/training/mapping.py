"""Training a mapper: its perceiver's two networks, its priors, and then its confidences."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize

from mteqa.agents.loading import find_agent
from mteqa.agents.registry import MAPPER, REGISTRY
from mteqa.agents.stored_mapper import write_mapper
from mteqa.agents.training.course import Course
from mteqa.agents.training.grounds import Grounds
from mteqa.agents.training.loop import Stage
from mteqa.agents.training.perceiving import GROUPING_UPDATES, NAMING_UPDATES, Lessons
from mteqa.agents.training.recipe import MapperRecipe
from mteqa.agents.training.sights import HOUSES
from mteqa.dsl.checker import check
from mteqa.executor.core import LANGUAGE
from mteqa.grammars.program import parse_program
from mteqa.modules.mapper.family import kind_of, logit
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.modules.mapper.perception.perceiver import Perceiver
from mteqa.modules.mapper.priors import count_priors
from mteqa.tasks.eqa.evaluation import Options, evaluate_dataset
from mteqa.tasks.eqa.opening import open_dataset
from mteqa.worlds.body import Body
from mteqa.worlds.catalog import CATALOG

GROUPING, NAMING, CALIBRATION = STAGES = ("grouping", "naming", "calibration")
_FEWEST_ANSWERS = 20


def train_mapper(
    recipe: MapperRecipe, run: Course[Grounds], until: str | None
) -> list[dict[str, Any]]:
    houses = [run.grounds.house(name) for name in run.grounds.house_names[:HOUSES]]
    categories = sorted({*CATALOG, *(item.category for each in houses for item in each.objects)})
    torch.manual_seed(recipe.seed % 2**63)
    eyes = Eyes(categories, sorted({room.type for each in houses for room in each.rooms}))
    lessons = Lessons(run.grounds, Perceiver(eyes.to(run.device), Body()), recipe.variety)
    settings, lines = run.basis | {"variety": recipe.variety}, []
    for name, model, (rounds, rate), updates, learn in (
        (GROUPING, eyes.grouper, recipe.grouping, GROUPING_UPDATES, lessons.grouping),
        (NAMING, eyes.namer, recipe.naming, NAMING_UPDATES, lessons.naming),
    ):
        settings = settings | {name: [rounds, rate]}
        stage = Stage(name, settings, rounds, updates, rate, learn, matrices=model.inner_weights())
        lines.append(run.fit(model, stage))
        if until == name == GROUPING:
            return lines
    priors = count_priors(houses, eyes.categories, eyes.rooms)
    write_mapper(run.out / MAPPER, eyes, priors, {}, run.card(lines))
    if until != NAMING and recipe.calibration:
        began, answers = time.perf_counter(), defaultdict(list)
        for kind, confidence, right in _answers(recipe, run):
            answers[kind].append((logit(confidence), right))
        lines_of = {k: fit_line(v) for k, v in sorted(answers.items()) if len(v) >= _FEWEST_ANSWERS}
        line = {"name": CALIBRATION, "round": 1, "validation": None, "best_round": None}
        lines.append(line | {"seconds": time.perf_counter() - began})
        write_mapper(run.out / MAPPER, eyes, priors, lines_of, run.card(lines))
    return lines


def _answers(recipe: MapperRecipe, run: Course[Grounds]) -> Iterator[tuple[str, float, bool]]:
    """What the mapper says of training questions, with nothing calibrated yet."""
    agent = find_agent(f"{run.out / MAPPER}:device={run.device}", REGISTRY)
    for data, count in recipe.calibration.items():
        dataset = open_dataset(data, ["train"], LANGUAGE, run.show)
        options = Options(
            "train", "random", count, recipe.seed, workers=torch.get_num_threads(), show=run.show
        )
        for result in evaluate_dataset(dataset, agent, LANGUAGE, options).episodes():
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
