"""One run of a recipe: where it learns, where it writes, and the card that it leaves."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
from attrs import frozen
from torch import nn

from mteqa.agents.training.grounds import Grounds
from mteqa.agents.training.loop import Log, Stage, fit
from mteqa.agents.training.recipe import MapperRecipe, Recipe
from mteqa.files.versioned import versioned
from mteqa.version import __version__

CHECKPOINTS = "checkpoints"


@frozen
class Course:
    recipe: Recipe | MapperRecipe
    out: Path
    device: torch.device
    grounds: Grounds
    log: Log
    show: bool

    @property
    def basis(self) -> dict[str, Any]:
        return {"seed": self.recipe.seed, "data": self.grounds.dataset.identity}

    def fit(self, model: nn.Module, stage: Stage) -> dict[str, Any]:
        return fit(model, stage, self.out / CHECKPOINTS, self.log, self.show)

    def card(self, stages: list[dict[str, Any]]) -> dict[str, Any]:
        content = {
            "recipe": self.recipe.to_json(),
            "seed": self.recipe.seed,
            "dataset": self.grounds.dataset.identity,
            "seconds": sum(each["seconds"] for each in stages),
            "validation": stages[-1]["validation"],
            "stages": stages,
            "device": self.device.type,
            "threads": torch.get_num_threads(),
            "mteqa": __version__,
            "torch": str(torch.__version__),
        }
        return versioned("mteqa-training", 1, content)
