"""Training by a recipe, and demonstrations for a training loop of one's own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.agents.training.demonstrations import Demonstrations
from mteqa.agents.training.recipe import read_recipe
from mteqa.agents.training.run import train_recipe
from mteqa.agents.training.task_recipes import ExplorerRecipe
from mteqa.executor.core import LANGUAGE
from mteqa.files.paths import user_path
from mteqa.tasks.eqa.dataset import sample
from mteqa.tasks.eqa.opening import open_dataset


def train(
    recipe: str | Path,
    out: str | Path,
    *,
    data: str | Path | None = None,
    seed: int | None = None,
    device: str = "cpu",
    until: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> dict[str, Any]:
    """Follow a recipe into the folder `out`, or go on from its checkpoints. Returns the card."""
    read = read_recipe(recipe)
    read = evolve(read, data=str(data or read.data), seed=read.seed if seed is None else seed)
    if isinstance(read, ExplorerRecipe):
        from mteqa.gym.ppo import train_explorer

        return train_explorer(read, user_path(out), device, overwrite, progress)
    return train_recipe(read, user_path(out), device, until, overwrite, progress)


def demonstrations(
    data: str | Path,
    slot: str,
    *,
    split: str = "train",
    sensors: Sequence[str] = ("rgb",),
    resolution: int | tuple[int, int] = 64,
    spawn: str = "paper",
    limit: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Demonstrations:
    """A torch Dataset with an item for each moment of the oracle's searches in a slot."""
    dataset = open_dataset(data, [split], LANGUAGE, progress)
    questions = sample(dataset.in_split(split), limit, seed)
    return Demonstrations(dataset, questions, slot, sensors, resolution, spawn, progress)
