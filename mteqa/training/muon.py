"""Muon: momentum whose step for each matrix has had all its singular values made about equal.

torch's own takes no convolutions, and works in bfloat16, which most processors do very slowly.
"""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from mteqa.modules.devices import has_fast_bfloat16

_MOMENTUM = 0.95
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_LIKE_ADAM = 0.2
"""The root mean square of a step, so that the learning rates of AdamW carry over."""


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in (each for each in group["params"] if each.grad is not None):
                kept = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                kept.lerp_(matrix.grad, 1 - _MOMENTUM)
                rows = matrix.grad.lerp(kept, _MOMENTUM).flatten(1)
                size = group["lr"] * _LIKE_ADAM * max(rows.shape) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(orthogonalised(rows).reshape(matrix.shape), alpha=size)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Newton-Schulz, iterated on the Gram matrix, which is the smaller."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    if has_fast_bfloat16():
        return _in_bfloat16(matrix)
    gram, product = matrix @ matrix.T, torch.eye(len(matrix), device=matrix.device)
    for _ in range(_ITERATIONS):
        factor = torch.addmm(gram, gram, gram, beta=_QUINTIC[1], alpha=_QUINTIC[2])
        factor.diagonal().add_(_QUINTIC[0])
        gram, product = factor @ gram @ factor, factor @ product
    return product @ matrix


def _in_bfloat16(matrix: Tensor) -> Tensor:
    """The Gram matrix is made anew each time, or its rounding errors would grow."""
    own = matrix.bfloat16()
    for _ in range(_ITERATIONS):
        gram = own @ own.T
        factor = torch.addmm(gram, gram, gram, beta=_QUINTIC[1], alpha=_QUINTIC[2])
        own = torch.addmm(own, factor, own, beta=_QUINTIC[0])
    return own.to(matrix.dtype)
