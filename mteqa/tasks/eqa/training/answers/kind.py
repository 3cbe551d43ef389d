"""The kind of model `answers`: a mapper whose naming is trained through the programs themselves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Literal

import torch
from attrs import frozen
from torch import nn

from mteqa.agents.registry import MAPPER, SHIPPED
from mteqa.dsl.kinds import members
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Name, Program
from mteqa.errors import InputError
from mteqa.evaluation.progress import tracked
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.reference import needs_spawn
from mteqa.files.paths import user_path
from mteqa.files.schema import Count, Share
from mteqa.files.tensors import read_tensors
from mteqa.files.versioned import damaged
from mteqa.files.weights import digest
from mteqa.grammars.program.parser import parse_program
from mteqa.inference.answers import as_key
from mteqa.modules.devices import device_named
from mteqa.modules.mapper.family import Mapper
from mteqa.modules.mapper.perception.crop_views import CropPerceiver, StackedViews
from mteqa.modules.mapper.weights import read_mapper, write_mapper
from mteqa.plugins.options import instantiate
from mteqa.plugins.resolver import MODULES, resolve
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.tasks.eqa.dataset import Dataset, Question
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.tasks.eqa.training.answers.lessons import (
    Labels,
    Lesson,
    Method,
    Scores,
    answer_loss,
    label_loss,
)
from mteqa.tasks.eqa.training.answers.students import Names, OwnNaming, UsersNaming, with_words
from mteqa.tasks.eqa.training.answers.surveys import Surveyor, true_objects
from mteqa.training.kind import FORMAT, VERSION, WEIGHTS, ModelKind
from mteqa.training.loop import Losses, Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TrainingRun
from mteqa.worlds.body import Body
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.recordings.recording import folder_of
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import open_world
from mteqa.worlds.sources import fingerprint

NAMING = "naming"


@frozen(kw_only=True)
class AnswersRecipe(Recipe):
    data: Nearby = "compositional"
    start: Nearby = "mapper"
    """The mapper that finds the objects: the shipped one, or a folder from `train`."""
    network: Nearby = ""
    """A user's own, as FILE.py:NAME. Without one, the perceiver's own naming is trained."""
    forget: bool = False
    """Whether the perceiver's own naming starts from nothing."""
    method: Method = "exact"
    rounds: Count = 8
    """In each, it learns from every training house once."""
    learning_rate: Share = 0.002
    look: Literal["flat", "textured"] | None = None
    furniture: Nearby = ""
    textures: Nearby = ""

    reserved = (*BENCHMARKS, "mapper")


class AnswersKind(ModelKind):
    recipe = AnswersRecipe
    files = (MAPPER, WEIGHTS)

    def open_data(self, recipe: AnswersRecipe, show: bool) -> Dataset:
        dataset = open_dataset(recipe.data, ["train", "val"], LANGUAGE, show)
        for question in (*dataset.in_split("train"), *dataset.in_split("val")):
            if folder_of(dataset.houses[question.house].spec) is not None:
                raise InputError(f"{question.house} is a recorded walk. This recipe needs houses.")
        return dataset

    def train(self, run: TrainingRun[Dataset]) -> None:
        recipe: AnswersRecipe = run.recipe
        run.require_stage([NAMING])
        torch.manual_seed(recipe.seed % 2**63)
        start = _starting_mapper(recipe.start, str(run.device))
        course = _Course(run, start)
        eyes, priors = with_words(start.perceiver.eyes, start.priors, course.new_words)
        model: nn.Module
        if recipe.network:
            count = len(eyes.categories)
            model = UsersNaming(_users_network(recipe.network, count), count)
        else:
            model = OwnNaming(eyes, recipe.forget)
        run.fit(model.to(run.device), course.stage(model))
        if isinstance(model, OwnNaming):
            model.write_into(eyes)
        else:
            self.save(model, run)
        write_mapper(run.out / MAPPER, eyes, priors, start.calibration, run.card())

    def load(self, path: Path, device: str = "cpu") -> Mapper:
        """A user's network, with the mapper beside it that finds the objects."""
        tensors, header = read_tensors(path, FORMAT, VERSION)
        mapper = read_mapper(path.with_name(MAPPER), Body(), device)
        eyes = mapper.perceiver.eyes
        with damaged(path), torch.random.fork_rng(devices=[]):
            count = len(eyes.categories)
            network = _where_it_is_now(header["recipe"]["network"], path.parent)
            model = UsersNaming(_users_network(network, count), count)
            model.load_state_dict(tensors)
        namer = model.network.to(device_named(device)).eval()
        return mapper.seeing_by(CropPerceiver(eyes, Body(), namer), digest(path))


def _starting_mapper(name: str, device: str) -> Mapper:
    path = SHIPPED.get(name) or user_path(name)
    mapper = read_mapper(path / MAPPER if path.is_dir() else path, Body(), device)
    if mapper.perceiver.eyes.namer.views is None:
        raise InputError(f'{name} keeps no views of its objects. Start from the design "shape".')
    return mapper


def _where_it_is_now(network: str, folder: Path) -> str:
    """A folder of weights can go to another machine, with a copy of the network's file in it."""
    file, _, name = network.rpartition(":")
    copy = folder / Path(file).name
    return f"{copy}:{name}" if not Path(file).is_file() and copy.is_file() else network


def _users_network(spec: str, categories: int) -> nn.Module:
    found = resolve(spec, MODULES)
    options = {"categories": categories, "colors": len(COLORS), **found.options}
    network = instantiate(found.target, options, spec)
    if not isinstance(network, nn.Module):
        raise InputError(f"{spec} is not a network. Derive it from torch.nn.Module.")
    return network


class _Course:
    """The houses of a run, each of which is walked through once, when it is first needed."""

    def __init__(self, run: TrainingRun[Dataset], start: Mapper) -> None:
        self._run, self._start = run, start
        self._questions = {split: _by_house(run.data.in_split(split)) for split in ("train", "val")}
        self._known_labels: dict[tuple[str, str], Labels] = {}
        known = start.perceiver.eyes.categories
        names = {
            canonical(name)
            for questions in self._questions["train"].values()
            for question in questions
            for name in _objects_named(parse_program(question.program, LANGUAGE))
        }
        self.new_words = sorted(name for name in names if not members(name, known))
        self._categories = (*known, *self.new_words)

    def stage(self, model: nn.Module) -> Stage:
        recipe: AnswersRecipe = self._run.recipe

        def learn(_: int, rng: Random) -> Iterator[Losses]:
            lessons = self._lessons["train"]
            for house in rng.sample(sorted(lessons), len(lessons)):
                names = self._names(model, lessons[house])
                if recipe.method == "labels":
                    losses = {"labels": label_loss(names, self._labels("train", house))}
                else:
                    given = names, lessons[house], self._categories, recipe.method
                    losses = {"answers": answer_loss(*given, rng.getrandbits(63))}
                yield losses if names.drift is None else losses | {"drift": names.drift}

        @torch.no_grad()
        def validate() -> dict[str, float]:
            scores = Scores(self._categories, len(self.new_words))
            for house, lesson in self._lessons["val"].items():
                scores.add(self._names(model, lesson), lesson, self._labels("val", house))
            return scores.means()

        houses = len(self._questions["train"])
        return Stage(NAMING, recipe.rounds, houses, recipe.learning_rate, learn, validate)

    @cached_property
    def _lessons(self) -> dict[str, dict[str, Lesson]]:
        run, recipe = self._run, self._run.recipe
        appearance = Appearance(recipe.furniture or None, recipe.look, recipe.textures or None)
        surveyor = Surveyor(self._start, open_world(run.data.simulator, None, appearance))
        lessons: dict[str, dict[str, Lesson]] = {}
        for split, by_house in self._questions.items():
            lessons[split], title = {}, f"Walking through the {split} houses"
            for house, questions in tracked(by_house.items(), title, len(by_house), run.show):
                place = run.data.house(house)
                # Not by its name, which is a path, and changes when the folder is moved.
                survey = surveyor.survey(place, f"{recipe.seed}/{fingerprint(place)}")
                programs = [parse_program(question.program, LANGUAGE) for question in questions]
                answers = [as_key(question.answer) for question in questions]
                if survey.house.objects:
                    lessons[split][house] = Lesson(survey, programs, answers)
            if not lessons[split]:
                raise InputError(f"The mapper saw no object in any {split} house.")
        return lessons

    def _names(self, model: nn.Module, lesson: Lesson) -> Names:
        names: Names = model(
            StackedViews(*(part.to(self._run.device) for part in lesson.survey.views))
        )
        return names

    def _labels(self, split: str, house: str) -> Labels:
        if (split, house) not in self._known_labels:
            items = true_objects(self._lessons[split][house].survey, self._run.data.house(house))
            self._known_labels[split, house] = Labels.of(items, self._categories)
        return self._known_labels[split, house]


def _by_house(questions: Sequence[Question]) -> dict[str, list[Question]]:
    """Without those that have no program, or that depend on where the body starts."""
    by_house = defaultdict(list)
    for question in questions:
        if question.program and not needs_spawn(
            parse_program(question.program, LANGUAGE), LANGUAGE
        ):
            by_house[question.house].append(question)
    return by_house


def _objects_named(program: Program) -> Iterator[str]:
    for instruction in program.instructions:
        if instruction.op in ("nav_object", "find_all") and isinstance(
            name := instruction.args[0], Name
        ):
            yield name.text
