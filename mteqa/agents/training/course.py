"""One run of a recipe: where it learns, where it writes, and the card that it leaves."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, Protocol, TypeVar

import torch
from attrs import evolve, frozen
from torch import nn

from mteqa.agents.training import ranks
from mteqa.agents.training.loop import Log, Stage, fit
from mteqa.errors import FileError
from mteqa.files.atomic import room_in, sweep, write_text
from mteqa.files.locks import locked
from mteqa.files.versioned import versioned
from mteqa.version import __version__

CARD, CHECKPOINTS = "card.json", "checkpoints"


class Seeded(Protocol):
    """Any recipe."""

    @property
    def seed(self) -> int: ...

    def to_json(self) -> dict[str, Any]: ...


class Data(Protocol):
    identity: str


Own = TypeVar("Own", bound=Data)


@frozen
class Course(Generic[Own]):
    recipe: Seeded
    out: Path
    device: torch.device
    grounds: Own
    show: bool

    @property
    def basis(self) -> dict[str, Any]:
        return {"seed": self.recipe.seed, "data": self.grounds.identity, "ranks": ranks.count()}

    def fit(self, model: nn.Module, stage: Stage) -> dict[str, Any]:
        with closing(Log(self.out)) as log:
            return fit(model, stage, self.out / CHECKPOINTS, log, self.show)

    def card(self, stages: list[dict[str, Any]]) -> dict[str, Any]:
        content = {
            "recipe": self.recipe.to_json(),
            "seed": self.recipe.seed,
            "dataset": self.grounds.identity,
            "seconds": sum(each["seconds"] for each in stages),
            "validation": stages[-1]["validation"],
            "stages": stages,
            "device": self.device.type,
            "ranks": ranks.count(),
            "threads": torch.get_num_threads(),
            "mteqa": __version__,
            "torch": str(torch.__version__),
        }
        return versioned("mteqa-training", 1, content)


def follow(
    run: Course[Own],
    learn: Callable[[Course[Own]], list[dict[str, Any]]],
    files: Sequence[str],
    overwrite: bool,
) -> dict[str, Any]:
    """Learn in the run's folder, and return the card. `files` are the weights that it writes."""
    run = evolve(run, device=ranks.own_device(run.device))
    with ExitStack() as stack, torch.random.fork_rng(devices=[]), torch.enable_grad():
        if ranks.rank():
            run = evolve(run, out=Path(stack.enter_context(TemporaryDirectory())), show=False)
        stack.enter_context(locked(run.out, wait=False))
        stack.enter_context(ranks.together(run.device))
        stack.enter_context(room_in(run.out))
        _claim(run.out, [CARD, "log.jsonl", *files], overwrite)
        card = run.card(learn(run))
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
