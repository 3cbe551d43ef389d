"""One run of a recipe: where it learns, where it writes, and the card that it leaves."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, TypeVar

import torch
from attrs import evolve, field, frozen
from torch import nn

from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.evaluation.sampling import identity_of
from mteqa.files.atomic import room_in, sweep, write_text
from mteqa.files.locks import locked
from mteqa.files.versioned import versioned
from mteqa.training import distributed
from mteqa.training.loop import Log, Stage, fit
from mteqa.version import __version__
from mteqa.worlds.sources import house_names

CARD, CHECKPOINTS = "card.json", "checkpoints"
TRAINING_HOUSES = "seed:0..599"
"""The generated houses that no benchmark validates or tests in."""


Data = TypeVar("Data")


@frozen
class TrainingRun(Generic[Data]):
    """What a kind's `stages` are handed."""

    recipe: Any
    out: Path
    device: torch.device
    data: Data
    show: bool = False
    kind: str = ""
    """The name by which its kind is found again."""
    until: str | None = None
    """The stage to stop after."""
    lines: list[dict[str, Any]] = field(factory=list)
    """What the card says of each stage so far."""

    @property
    def basis(self) -> dict[str, Any]:
        """What every stage depends on, beside its own settings."""
        identity = getattr(self.data, "identity", self.recipe.data)
        return {"seed": self.recipe.seed, "data": identity, "ranks": distributed.count()}

    def require_stage(self, names: Sequence[str]) -> None:
        if self.until is not None and self.until not in names:
            known = f"only {', '.join(names)}.{did_you_mean(self.until, names)}"
            raise InputError(f'The recipe has no stage "{self.until}", {known}')

    def fit(self, model: nn.Module, stage: Stage) -> dict[str, Any]:
        """Trains one stage, or goes on from its checkpoint. Returns its line of the card."""
        own = stage.settings
        if own is None:  # The basis knows the data by content, and a recipe's name may change.
            own = {k: v for k, v in self.recipe.to_json().items() if k not in ("name", "data")}
        stage = evolve(stage, settings=self.basis | own)
        with closing(Log(self.out)) as log:
            self.lines.append(fit(model, stage, self.out / CHECKPOINTS, log, self.show))
        return self.lines[-1]

    def card(self) -> dict[str, Any]:
        content = {
            "kind": self.kind,
            "recipe": self.recipe.to_json(),
            "seed": self.recipe.seed,
            "dataset": self.basis["data"],
            "seconds": sum(line["seconds"] for line in self.lines),
            "validation": self.lines[-1]["validation"],
            "stages": self.lines,
            "device": self.device.type,
            "ranks": distributed.count(),
            "threads": torch.get_num_threads(),
            "mteqa": __version__,
            "torch": str(torch.__version__),
        }
        return versioned("mteqa-training", 1, content)


def follow(
    run: TrainingRun[Data],
    learn: Callable[[TrainingRun[Data]], None],
    files: Sequence[str],
    overwrite: bool,
) -> dict[str, Any]:
    """Learns in the run's folder, and returns the card. `files` are the weights that it writes."""
    run = evolve(run, device=distributed.own_device(run.device))
    with ExitStack() as stack, torch.random.fork_rng(devices=[]), torch.enable_grad():
        if distributed.rank():
            run = evolve(run, out=Path(stack.enter_context(TemporaryDirectory())), show=False)
        stack.enter_context(locked(run.out, wait=False))
        stack.enter_context(distributed.together(run.device))
        stack.enter_context(room_in(run.out))
        _claim(run.out, [CARD, "log.jsonl", *files], overwrite)
        learn(run)
        card = run.card()
        write_text(run.out / CARD, json.dumps(card, indent=2) + "\n")
    return card


def _claim(out: Path, own: list[str], overwrite: bool) -> None:
    if overwrite:
        for name in own:
            (out / name).unlink(missing_ok=True)
        for name in CHECKPOINTS, "tensorboard":
            shutil.rmtree(out / name, ignore_errors=True)
    if not (out / CHECKPOINTS).is_dir():
        for name in (name for name in own if (out / name).exists()):
            fix = "Choose another folder, or add --overwrite to replace it."
            raise FileError(f"{out / name} exists, and there is no checkpoint to go on from. {fix}")
        (out / CHECKPOINTS).mkdir()
    sweep(out / CHECKPOINTS)


class Houses:
    """A set of houses as the data of a run."""

    def __init__(self, spec: str) -> None:
        self.names = house_names(spec)
        self.identity = identity_of(self.names)
