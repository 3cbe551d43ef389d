"""The one training loop. A stage says what a round of it learns from; this does the rest."""

from __future__ import annotations

import json
import math
import operator
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from attrs import field, frozen
from torch import Tensor, nn

from mteqa.errors import FileError, RunError, lacking
from mteqa.evaluation.progress import tracked
from mteqa.files.atomic import write_text
from mteqa.files.tensors import Tensors, read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.training import distributed
from mteqa.training.muon import Muon

FORMAT, VERSION = "mteqa-checkpoint", 1
_WARM_UP, _DECAY = 0.03, 0.4
"""The shares of a stage over which the learning rate rises at first, and falls at last."""
_WEIGHT_DECAY = 0.02

Optimisers = Sequence[torch.optim.Optimizer]
Losses = Mapping[str, Tensor]
"""Summed for one update. One that needs no gradient is only logged."""


@frozen
class Stage:
    """Some rounds of learning. A checkpoint is written after each round."""

    name: str
    rounds: int
    updates: int
    """In each round."""
    learning_rate: float
    learn: Callable[[int, Random], Iterator[Losses]]
    """Given a round's number and its random numbers, it yields the losses of each update."""
    validate: Callable[[], dict[str, float]] | None = None
    """The weights with the highest first figure are kept; without it, the last ones."""
    validate_every: int = 1
    matrices: Sequence[nn.Parameter] = ()
    """The weights that Muon updates. The rest are AdamW's."""
    own_optimisers: Optimisers = ()
    """Those that `learn` steps by itself. Their state is kept in the checkpoint too."""
    carried: Mapping[str, Tensor] = field(factory=dict)
    """Whatever else `learn` carries from round to round. Resuming fills these tensors in place."""
    settings: Any = None
    """All that it depends on, if not the whole recipe. With others, a checkpoint is not resumed."""


class Log:
    """Figures for TensorBoard, and the same as JSON Lines."""

    def __init__(self, folder: Path) -> None:
        self._path, self._board = folder / "log.jsonl", None
        try:
            from torch.utils.tensorboard import SummaryWriter
        except ImportError:
            warnings.warn(f"No TensorBoard log. {lacking('tensorboard', 'train')}", stacklevel=2)
        else:
            self._board = SummaryWriter(folder / "tensorboard")

    def add(self, stage: str, number: int, figures: dict[str, float]) -> None:
        """A round that is run again, after a kill, takes the place of its earlier line."""
        start = json.dumps({"stage": stage, "round": number})[:-1] + ","
        before = self._path.read_text(errors="replace").splitlines() if self._path.exists() else []
        lines = [each for each in before if not each.startswith(start)]
        lines.append(json.dumps({"stage": stage, "round": number, **figures}))
        write_text(self._path, "\n".join(lines) + "\n")
        if self._board is not None:
            for name, value in figures.items():
                self._board.add_scalar(f"{stage}/{name}", value, number)
            self._board.flush()

    def close(self) -> None:
        if self._board is not None:
            self._board.close()


def fit(model: nn.Module, stage: Stage, folder: Path, log: Log, show: bool) -> dict[str, Any]:
    """Train, or go on from the stage's checkpoint. Leaves the best weights in the model, and
    returns the stage's line of the card."""
    path, optimisers = folder / f"{stage.name}.safetensors", _optimisers(model, stage)
    stored = [*optimisers, *stage.own_optimisers]
    progress: dict[str, Any] = {"round": 0, "seconds": 0.0, "validation": None, "best_round": None}
    best: Tensors = {}
    distributed.share(path, next(model.parameters()).device)
    if path.exists():
        with damaged(path, "Delete it to redo its stage."):
            progress, best = _resume(path, stage, model, stored)
    left = range(progress["round"], stage.rounds)
    learning = distributed.shared_updates(model, stage.updates)
    for number in tracked(left, f"Training: {stage.name}", len(left), show):
        key = f"{stage.settings['seed']}/{stage.name}/{number}"
        rng = Random(f"{key}/{distributed.rank()}" if distributed.rank() else key)
        began = time.perf_counter()
        torch.manual_seed(rng.getrandbits(63))
        figures = _round(model, optimisers, stage, number, learning(stage.learn(number, rng)))
        last = number + 1 == stage.rounds
        if stage.validate is not None and (last or (number + 1) % stage.validate_every == 0):
            model.eval()
            scores = stage.validate()
            figures |= {f"validation/{name}": value for name, value in scores.items()}
            if not best or _first(scores) >= _first(progress["validation"]):
                best = {name: each.clone() for name, each in model.state_dict().items()}
                progress |= {"validation": scores, "best_round": number + 1}
        progress["round"] = number + 1
        progress["seconds"] += time.perf_counter() - began
        log.add(stage.name, number + 1, figures | {"seconds": progress["seconds"]})
        _checkpoint(path, stage, model, stored, progress, best)
    if best:
        model.load_state_dict(best)
    model.eval()
    return {"name": stage.name, **progress}


def _first(scores: dict[str, float]) -> float:
    return next(iter(scores.values()))


def _trainable(model: nn.Module) -> list[nn.Parameter]:
    return [each for each in model.parameters() if each.requires_grad]


def _optimisers(model: nn.Module, stage: Stage) -> Optimisers:
    rate, apart = stage.learning_rate, set(map(id, stage.matrices))
    rest = [each for each in _trainable(model) if id(each) not in apart]
    adam = torch.optim.AdamW(rest, rate, (0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    return [adam, Muon(stage.matrices, rate, _WEIGHT_DECAY)] if apart else [adam]


def _round(
    model: nn.Module, optimisers: Optimisers, stage: Stage, number: int, updates: Iterator[Losses]
) -> dict[str, float]:
    model.train()
    seen = defaultdict(list)
    for update, losses in enumerate(updates):
        done = (number * stage.updates + update + 0.5) / (stage.rounds * stage.updates)
        for group in (group for optimiser in optimisers for group in optimiser.param_groups):
            group["lr"] = stage.learning_rate * min(done / _WARM_UP, 1, max(1 - done, 0) / _DECAY)
        for name, each in losses.items():
            seen[name].append(each.item())
            if not math.isfinite(seen[name][-1]):
                fix = "Lower its learning_rate, and train into a new folder."
                raise RunError(f"The {name} loss of the stage {stage.name} is not finite. {fix}")
        if terms := [loss for loss in losses.values() if loss.requires_grad]:
            model.zero_grad()
            torch.autograd.backward(torch.stack(terms).sum())
            nn.utils.clip_grad_norm_(_trainable(model), 5.0)
            for optimiser in optimisers:
                optimiser.step()
    return {name: sum(values) / len(values) for name, values in seen.items() if name}


def _checkpoint(
    path: Path,
    stage: Stage,
    model: nn.Module,
    optimisers: Optimisers,
    progress: dict[str, Any],
    best: Tensors,
) -> None:
    tensors = {f"model/{name}": each for name, each in model.state_dict().items()}
    tensors |= {f"best/{name}": each for name, each in best.items()}
    tensors |= {f"carried/{name}": each for name, each in stage.carried.items()}
    for number, optimiser in enumerate(optimisers):
        for index, moments in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": each for name, each in moments.items()}
    header = versioned(FORMAT, VERSION, {"settings": stage.settings, "progress": progress})
    write_tensors(path, tensors, header)


def _resume(
    path: Path, stage: Stage, model: nn.Module, optimisers: Optimisers
) -> tuple[dict[str, Any], Tensors]:
    tensors, header = read_tensors(path, FORMAT, VERSION)
    now = json.loads(json.dumps(stage.settings))
    if changed := [key for key in now if header["settings"].get(key) != now[key]]:
        raise FileError(
            f"{path} was trained with other settings: {', '.join(changed)}. Choose another "
            "folder, delete that file to redo its stage, or add --overwrite to redo them all."
        )
    parts: dict[str, Tensors] = defaultdict(dict)
    for name, each in tensors.items():
        part, _, rest = name.rpartition("/")
        parts[part][rest] = each
    latest, best = parts.pop("model"), parts.pop("best", {})
    for number, optimiser in enumerate(optimisers):
        own = (part for part in parts if part.startswith(f"{number}/"))
        moments = {int(part.partition("/")[2]): parts[part] for part in own}
        _restore(optimiser, moments)
    for name, each in parts.get("carried", {}).items():
        stage.carried[name].copy_(each)
    model.load_state_dict(best or latest)  # Now, and not after training, is the time to fail.
    model.load_state_dict(latest)
    progress = header["progress"]
    if not (0 < operator.index(progress["round"]) <= stage.rounds and progress["seconds"] >= 0):
        raise ValueError("its progress is impossible")
    scores = {name: float(each) for name, each in progress["validation"].items()} if best else None
    if best and not scores:
        raise ValueError("its best weights have no score")
    return progress | {"validation": scores, "best_round": progress["best_round"]}, best


def _restore(optimiser: torch.optim.Optimizer, stored: Mapping[int, Tensors]) -> None:
    """Gives an optimiser its stored state, which is keyed by the index of each weight.

    A file holds every tensor in contiguous order, and `load_state_dict` leaves it so. But fused
    AdamW goes through the memory of a weight and of its moments side by side, so each moment must
    have its weight's size and layout, which for our convolutions is channels-last.
    """
    weights = [weight for group in optimiser.param_groups for weight in group["params"]]
    state: dict[int, Tensors] = {}
    for index, moments in stored.items():
        weight, state[index] = weights[index], dict(moments)
        for name in moments.keys() - {"step"}:
            if moments[name].shape != weight.shape:
                raise ValueError(f"the {name} of weight {index} does not have that weight's shape")
            state[index][name] = torch.empty_like(weight).copy_(moments[name])
    optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
