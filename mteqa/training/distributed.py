"""Training under torchrun. Each rank learns from its own draws, and gradients are averaged.

Only the first rank writes to the run's folder. The others run the same code in scratch folders.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, distributed, nn

from mteqa.errors import RunError
from mteqa.files.atomic import replacing


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if count() > 1 else 0


def count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def own_device(device: torch.device) -> torch.device:
    shared = count() > 1 and device.type == "cuda" and device.index is None
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if shared else device


@contextmanager
def together(device: torch.device) -> Iterator[None]:
    if count() == 1 or distributed.is_initialized():
        yield
        return
    try:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    except (ValueError, RuntimeError) as error:
        raise RunError(f"WORLD_SIZE is set, but the ranks cannot meet: {error}") from None
    try:
        yield
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


def share(path: Path, device: torch.device) -> None:
    """Gives every rank the first one's file, if it has one."""
    if count() == 1:
        return
    own = bytearray(path.read_bytes() if not rank() and path.exists() else b"")
    size = torch.tensor([len(own)], device=device)
    distributed.broadcast(size, 0)
    if size.item():
        content = torch.frombuffer(own or bytearray(int(size)), dtype=torch.uint8).to(device)
        distributed.broadcast(content, 0)
        if rank():
            with replacing(path) as stream:
                stream.write(content.cpu().numpy().tobytes())


class _Update(nn.Module):
    """DistributedDataParallel follows a forward pass, and a stage calls its networks' parts."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, updates: Iterator[Mapping[str, Tensor]]) -> dict[str, Tensor]:
        # Every weight gets a gradient, so that no rank waits for one that another never sends.
        weights = (each for each in self.model.parameters() if each.requires_grad)
        return {
            **next(updates, {}),
            "": torch.stack([0 * weight.sum() for weight in weights]).sum(),
        }


def shared_updates(
    model: nn.Module, each_round: int
) -> Callable[[Iterator[Mapping[str, Tensor]]], Iterator[Mapping[str, Tensor]]]:
    """A round's losses, whose backward passes are then averaged over the ranks."""
    if count() == 1:
        return iter
    parallel = nn.parallel.DistributedDataParallel(_Update(model))
    return lambda updates: (parallel(updates) for _ in range(each_round))
