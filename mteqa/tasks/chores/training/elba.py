"""Training ELBA's networks by DAgger: they walk, and the expert says what it would have done."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from attrs import evolve, frozen
from torch.nn.functional import cross_entropy, smooth_l1_loss

from mteqa.analysis.running import RunFlags, run_task
from mteqa.errors import FileError
from mteqa.evaluation.loading import LoadedTask
from mteqa.evaluation.task import Sample
from mteqa.executor.calls import STOP, Call, Move
from mteqa.files.schema import Count, Positive
from mteqa.files.tensors import Tensors, read_tensors, write_tensors
from mteqa.files.versioned import versioned
from mteqa.modules.asking.confusion import AtRandom
from mteqa.tasks.chores.modules.elba import Acting, Elba
from mteqa.tasks.chores.modules.history import SLATE
from mteqa.tasks.chores.modules.networks import CHOICES, Batch, Networks, batch_of
from mteqa.tasks.chores.modules.oracle import advice, current_of, worth_of_questions
from mteqa.tasks.chores.modules.questions import TEMPLATES
from mteqa.tasks.chores.modules.weights import read_elba, shipped_perceiver, write_elba
from mteqa.tasks.chores.modules.words import word_numbers
from mteqa.tasks.chores.ops import ACT, EVALUATOR, PLANNER
from mteqa.tasks.chores.suite import FAMILIES
from mteqa.tasks.chores.task import Chores
from mteqa.training import distributed
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Losses, Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import CHECKPOINTS, TRAINING_HOUSES, Houses, TrainingRun

STAGE, _LESSONS = "dagger", "mteqa-lessons"
_NONE, _BATCH, _STEPS, _ASKING = -100, 256, 100, 0.7
"""The last is the share of episodes in which questions are put, at random moments."""


@frozen(kw_only=True)
class ElbaRecipe(Recipe):
    data: Nearby = TRAINING_HOUSES
    rounds: Count = 10
    episodes: Count = 450
    """Walked in each round."""
    updates: Count = 1500
    learning_rate: Positive = 1.5e-3


class _Taught(Acting):
    """Keeps each moment with the expert's labels. The networks still read only the features."""

    privileged = True
    expert, lessons = 1.0, list[dict[str, Any]]()

    def batch(self, calls: Sequence[Call]) -> list[Move]:
        slates, rows = zip(*map(self.features, calls), strict=True)
        moves = []
        for call, slate, row, move in zip(
            calls, slates, rows, self.moves(calls, slates, rows), strict=True
        ):
            action, labels = _labels(call, slate)
            self.lessons.append({k: _small(v) for k, v in (row | labels).items()})
            moves.append(evolve(move, action=action) if call.rng.random() < self.expert else move)
        return moves


def _small(array: Any) -> Any:
    array = np.asarray(array)
    return array.astype(np.float16) if array.dtype.kind == "f" else array


def _labels(call: Call, slate: tuple[str, ...]) -> tuple[str, dict[str, Any]]:
    state, current = call.truth.state, current_of(call.truth.state)
    (step, way), worth = advice(state, current), worth_of_questions(state, current)
    wanted = step and current[-1]
    [(x, z)] = state.pose.locate((step.thing.item.center[::2],)) if step else [(0, 0)]
    away = math.hypot(x, z) + 1e-6

    def place(subgoal: Any) -> int:
        return slate.index(subgoal.thing.name) if subgoal and subgoal.thing.name in slate else _NONE

    return way[state.pose], {
        "action": CHOICES.index(way[state.pose].partition(" ")[0]),
        "object": place(step),
        "wanted": place(wanted),
        "subgoal": CHOICES.index(wanted.verb if wanted else STOP),
        "bearing": (x / away, -z / away, away / 3),
        "worth": [float(worth.get(form.format(name), 0)) for form in TEMPLATES for name in slate],
    }


def _losses(networks: Networks, batch: Batch) -> Losses:
    def pointing(logits: torch.Tensor, name: str) -> torch.Tensor:
        return cross_entropy(logits, batch[name], reduction="sum") / len(logits)

    decided, (verbs, things) = networks.actioner(batch), networks.planner(batch)
    # Contrastive: each moment's useful questions, against every template about every object.
    few = {name: each[: _BATCH // 4] for name, each in batch.items()}
    words = [word_numbers(form.format("")) for form in TEMPLATES for _ in range(SLATE)]
    places = torch.arange(SLATE, device=networks.device).repeat(len(few["worth"]), len(TEMPLATES))
    scores = networks.evaluator(few, torch.tensor([words], device=networks.device), places)
    worth = few["worth"].float()
    return {
        "action": cross_entropy(decided.actions, batch["action"]),
        "object": 0.5 * pointing(decided.objects, "object"),
        "wanted": 0.5 * pointing(decided.wanted, "wanted"),
        "bearing": smooth_l1_loss(decided.bearing, batch["bearing"].float(), beta=0.2),
        "planner": 0.3 * (cross_entropy(verbs, batch["subgoal"]) + pointing(things, "wanted")),
        "evaluator": 0.2 * cross_entropy(scores, worth / worth.sum(1, keepdim=True).clamp(1e-6)),
    }


@frozen(kw_only=True, eq=False)
class _Lessons(Chores):
    errands: Sequence[tuple[str, str]] = ()
    """Each is a house and a family of tasks."""

    def samples(self) -> Iterator[Sample]:
        for number, (house, family) in sorted(enumerate(self.errands), key=lambda e: e[1][0]):
            yield Sample(str(number), house, family, family)


class _Trainer:
    def __init__(self, recipe: ElbaRecipe, run: TrainingRun[Houses], networks: Networks) -> None:
        self._recipe, self._run, self._networks = recipe, run, networks
        self._family = Elba(networks, shipped_perceiver(str(run.device)))
        self._walks = list[Tensors]()

    def round(self, number: int, rng: Random) -> Iterator[Losses]:
        for each in range(len(self._walks), number + 1):
            self._walks.append(self._lessons(each))
        lessons = {k: torch.cat([walk[k] for walk in self._walks]) for k in self._walks[0]}
        self._networks.train()
        torch.manual_seed(rng.getrandbits(63))
        for _ in range(self._recipe.updates):
            rows = torch.randint(len(lessons["action"]), (_BATCH,))
            batch = {name: each[rows].to(self._run.device) for name, each in lessons.items()}
            yield _losses(self._networks, batch)

    def _lessons(self, number: int) -> Tensors:
        """They are kept with the checkpoints, so that a resumed run learns from them all."""
        path = self._run.out / CHECKPOINTS / f"lessons-{number}.safetensors"
        basis = {"basis": self._run.basis | {"episodes": self._recipe.episodes}}
        with suppress(FileError):
            if (stored := read_tensors(path, _LESSONS, 1))[1].get("basis") == basis["basis"]:
                return stored[0]
        lessons = dict(batch_of(self._walk(number), torch.device("cpu")))
        write_tensors(path, lessons, versioned(_LESSONS, 1, basis))
        return lessons

    def _walk(self, number: int) -> list[dict[str, Any]]:
        rng = Random(
            f"{self._recipe.seed}/walks/{number}"
            + f"/{distributed.rank()}" * bool(distributed.rank())
        )
        taught = _Taught(self._networks, self._family.memory)
        taught.expert, taught.lessons = max(0.25, 0.9 - 0.2 * number), []
        houses = rng.choices(self._run.data.names, k=math.ceil(self._recipe.episodes / 5))
        errands = [(house, each) for house in houses for each in rng.sample(FAMILIES, 5)]
        helped = dict.fromkeys((PLANNER, EVALUATOR), "oracle") if number == 0 else {}
        split = round(_ASKING * len(errands))
        self._networks.eval()
        for own, asking in (
            (errands[:split], {"confusion": AtRandom(0.3, 8), **helped}),
            (errands[split:], {}),
        ):
            task = _Lessons(errands=own, max_steps=_STEPS, weighted=False)
            flags = RunFlags(seed=rng.getrandbits(31), batch=32, progress=False)
            use = {ACT: taught, **asking}
            run_task(LoadedTask(task, "chores"), self._family, use, flags).sound_summary()
        return taught.lessons


class ElbaKind(ModelKind):
    """It keeps the last weights, so no validation house has a part in choosing them."""

    recipe = ElbaRecipe
    files = ("elba.safetensors",)

    def open_data(self, recipe: ElbaRecipe, show: bool) -> Houses:
        return Houses(recipe.data)

    def build(self, recipe: ElbaRecipe, data: Houses) -> Networks:
        return Networks()

    def stages(self, model: Networks, run: TrainingRun[Houses]) -> list[Stage]:
        recipe, learn = run.recipe, _Trainer(run.recipe, run, model).round
        return [Stage(STAGE, recipe.rounds, recipe.updates, recipe.learning_rate, learn)]

    def save(self, model: Networks, run: TrainingRun[Houses]) -> None:
        write_elba(run.out / self.files[0], model, run.card())

    def load(self, path: Path, device: str = "cpu", mask: str | None = None) -> Elba:
        return read_elba(path, mask, device)
