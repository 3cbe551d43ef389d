"""Fine-tuning T5 to write the subgoals that remain."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from attrs import frozen

from mteqa.errors import FileError, HouseError
from mteqa.evaluation.sampling import identity_of
from mteqa.files.paths import user_path
from mteqa.files.schema import Count, Positive
from mteqa.files.text import parse_json, read_lines
from mteqa.modules.pretrained import load_pretrained
from mteqa.tasks.chores.definitions import read_definitions
from mteqa.tasks.chores.expert import subgoals
from mteqa.tasks.chores.modules.t5 import in_words, prompt_for
from mteqa.tasks.chores.setup import set_up
from mteqa.tasks.chores.suite import FAMILIES, draw_task
from mteqa.tasks.chores.task_parser import goal_for
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Losses, Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TRAINING_HOUSES, TrainingRun
from mteqa.worlds.simulators.builtin import BuiltinSimulator
from mteqa.worlds.sources import house_names, load_house

_WEIGHTS = "model.safetensors"
_ALFRED = {"gotolocation": "find", "pickup": "pick up", "put": "place"}


@frozen(kw_only=True)
class PlannerRecipe(Recipe):
    """The batch and the learning rate are ELBA's. `data` is houses, or a file of ALFRED's goals."""

    data: Nearby = TRAINING_HOUSES
    model: Nearby = "google-t5/t5-small"
    rounds: Count = 40
    updates: Count = 250
    batch: Count = 6
    learning_rate: Positive = 3e-5


class Examples:
    """Tasks with their subgoals in words: a file of ALFRED's, or the expert's in some houses."""

    def __init__(self, data: str) -> None:
        path = user_path(data)
        first = next(read_lines(path), (0, ""))[1] if ".jsonl" in path.name.lower() else ""
        self.plans = list(_alfred(path) if '"subgoals"' in first else _ours(data))
        self.identity = identity_of(map(repr, self.plans))

    def draw(self, rng: Random) -> tuple[str, list[str]]:
        """A prompt from part of the way through one, and what remains."""
        task, steps = rng.choice(self.plans)
        done = rng.randrange(len(steps))
        return prompt_for(task, steps[:done]), steps[done:]


def _alfred(path: Path) -> Iterator[tuple[str, list[str]]]:
    for number, line in (each for each in read_lines(path) if each[1].strip()):
        try:
            entry = parse_json(line, f"{path}:{number}")
            steps = [_step(verb, names[-1]) for verb, *names in entry["subgoals"] if names]
            yield from ((goal.strip(), steps) for goal in entry["goals"] if steps)
        except (LookupError, TypeError, AttributeError, ValueError):
            form = '{"goals": ["..."], "subgoals": [["GotoLocation", "desk"], ...]}'
            raise FileError(f"{path}:{number}: a line is {form}.") from None


def _step(verb: str, name: str) -> str:
    action = verb.strip().lower().removesuffix("object")
    return f"{_ALFRED.get(action, action)} {name.strip().lower()}"


def _ours(houses: str) -> Iterator[tuple[str, list[str]]]:
    simulator, definitions = BuiltinSimulator(), read_definitions()
    for house in map(load_house, house_names(houses)):
        for family in FAMILIES:
            with suppress(HouseError):
                rng = Random(f"{house.name}/{family}")
                goal = goal_for(draw_task(family, house, rng), definitions)
                home, spawn = set_up(goal, house, simulator.planner(house), rng)
                plan = subgoals(home.task, home.layout, spawn[:2])
                yield goal.text, in_words(list(map(str, plan)))


class PlannerKind(ModelKind):
    """Its folder is a Hugging Face model, which the agents of household tasks load as one."""

    recipe = PlannerRecipe
    files = (
        _WEIGHTS,
        "config.json",
        "generation_config.json",
        "tokenizer.json",
        "tokenizer_config.json",
    )

    def open_data(self, recipe: PlannerRecipe, show: bool) -> Examples:
        return Examples(recipe.data)

    def build(self, recipe: PlannerRecipe, data: Examples) -> Any:
        model, self._tokenizer = load_pretrained("AutoModelForSeq2SeqLM", recipe.model, "cpu")
        return model

    def stages(self, model: Any, run: TrainingRun[Examples]) -> list[Stage]:
        recipe, tokenizer = run.recipe, self._tokenizer

        def learn(_: int, rng: Random) -> Iterator[Losses]:
            for _ in range(recipe.updates):
                prompts, rests = zip(
                    *(run.data.draw(rng) for _ in range(recipe.batch)), strict=True
                )
                targets = list(map(", ".join, rests))
                given = tokenizer(
                    list(prompts), text_target=targets, padding=True, return_tensors="pt"
                )
                given["labels"][given["labels"] == tokenizer.pad_token_id] = -100
                yield {"subgoals": model(**given.to(run.device)).loss}

        return [Stage("planning", recipe.rounds, recipe.updates, recipe.learning_rate, learn)]

    def save(self, model: Any, run: TrainingRun[Examples]) -> None:
        with TemporaryDirectory(dir=run.out, prefix=".") as folder:
            model.save_pretrained(folder)
            self._tokenizer.save_pretrained(folder)
            # The config goes last, since it is what makes the folder a planner.
            for each in sorted(Path(folder).iterdir(), key=lambda each: each.name == "config.json"):
                shutil.move(each, run.out / each.name)
