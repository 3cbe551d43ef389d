"""What a trainable model says of itself. The loop, checkpoints and card are the same for all."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import torch
from torch import nn

from mteqa.files.schema import Where, structure
from mteqa.files.tensors import read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.modules.devices import device_named
from mteqa.training.loop import Stage
from mteqa.training.recipes import Recipe
from mteqa.training.run import TrainingRun

WEIGHTS, FORMAT, VERSION = "weights.safetensors", "mteqa-weights", 1


@runtime_checkable
class ModelKind(Protocol):
    """A kind of model. Derive from this, and give `recipe`, `build`, `stages` and `module`.

    The rest have defaults. examples/models/color_reader.py is a whole one.
    """

    recipe: type[Any] = Recipe
    """The class of its recipes."""
    files: tuple[str, ...] = (WEIGHTS,)
    """What `save` writes, so that nothing of those names is replaced unasked."""

    def build(self, recipe: Any, data: Any) -> nn.Module:
        """The untrained network. `data` is None when stored weights are to be put into it."""

    def stages(self, model: Any, run: TrainingRun[Any]) -> Iterable[Stage]:
        """What it learns from, stage by stage. `run` has the recipe, the data and the device."""

    def module(self, model: Any) -> Any:
        """The trained network as a module, for --use or --agent."""

    def open_data(self, recipe: Any, show: bool) -> Any:
        """What it learns from. If that has an `identity`, a run is not resumed on other data."""
        return recipe.data

    def save(self, model: Any, run: TrainingRun[Any]) -> None:
        """Writes the weights into the run's folder. It is called after each stage."""
        file, _, name = run.kind.rpartition(":")
        paths = (os.path.relpath(file, run.out), os.path.abspath(file)) if file else ()
        names = [f"{path}:{name}" for path in paths] or [name]
        header = {"kind": names, "recipe": run.recipe.to_json(), "card": run.card()}
        write_tensors(run.out / WEIGHTS, model.state_dict(), versioned(FORMAT, VERSION, header))

    def load(self, path: Path, device: str = "cpu") -> Any:
        """The module in a file of weights. Its further parameters are the module's options."""
        tensors, header = read_tensors(path, FORMAT, VERSION)
        with damaged(path), torch.random.fork_rng(devices=[]):
            model = self.build(structure(header["recipe"], self.recipe, Where(path)), None)
            model.load_state_dict(tensors)
        return self.module(model.to(device_named(device)).eval())

    def train(self, run: TrainingRun[Any]) -> None:
        """Runs the stages in turn. A kind whose stages train different networks replaces this."""
        torch.manual_seed(run.recipe.seed % 2**63)
        model = self.build(run.recipe, run.data).to(run.device)
        stages = list(self.stages(model, run))
        run.require_stage([stage.name for stage in stages])
        for stage in stages:
            run.fit(model, stage)
            self.save(model, run)
            if stage.name == run.until:
                return
