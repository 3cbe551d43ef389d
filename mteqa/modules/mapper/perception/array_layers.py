"""The layers of a trained network, in NumPy."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Singles

Weights = Mapping[str, NDArray[Any]]
"""A network's weights, by the names that they have in torch."""


class Linear:
    """A matrix and a bias. Without `outputs`, it is as wide as the stored matrix is."""

    def __init__(
        self,
        weights: Weights,
        name: str,
        inputs: int,
        outputs: int | None = None,
        has_bias: bool = True,
    ) -> None:
        matrix = weights[f"{name}.weight"]
        if matrix.ndim == 4:  # A convolution's, which reads rows, then columns, then channels.
            matrix = matrix.transpose(0, 2, 3, 1).reshape(len(matrix), -1)
        self.width = len(matrix) if outputs is None else outputs
        self._bias = weights[f"{name}.bias"].astype(np.float32) if has_bias else None
        has_odd_bias = self._bias is not None and self._bias.shape != (self.width,)
        if matrix.shape != (self.width, inputs) or has_odd_bias:
            raise ValueError(f"{name} has the wrong shape")
        self._matrix = np.ascontiguousarray(matrix.T, np.float32)

    def __call__(self, rows: Singles) -> Singles:
        result: Singles = rows @ self._matrix
        if self._bias is not None:
            result += self._bias
        return result


class Convolution:
    """Three by three, with a border of zeros, on (pictures, rows, columns, channels)."""

    def __init__(self, weights: Weights, name: str, channels: int, stride: int) -> None:
        self._linear, self._stride = Linear(weights, name, 9 * channels), stride
        self.width = self._linear.width

    def __call__(self, pictures: Singles) -> Singles:
        count, side, _, channels = pictures.shape
        padded = np.zeros((count, side + 2, side + 2, channels), np.float32)
        padded[:, 1:-1, 1:-1] = pictures
        (picture, row, column, channel), step = padded.strides, self._stride
        cells = count, (side - 1) // step + 1, (side - 1) // step + 1
        windows = as_strided(
            padded, (*cells, 3, 3 * channels), (picture, step * row, step * column, row, channel)
        )
        return self._linear(windows.reshape(-1, 9 * channels)).reshape(*cells, self.width)


def relu(values: Singles) -> Singles:
    """Sets the negative values to 0, in place."""
    return np.maximum(values, np.float32(0), out=values)


def normalised(rows: Singles) -> Singles:
    """Each row with a mean of 0 and a variance of 1, as torch's `layer_norm` gives it."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    variances = np.einsum("ij,ij->i", centred, centred) / rows.shape[1]
    centred *= 1 / np.sqrt(variances + np.float32(1e-5))[:, None]
    return np.asarray(centred)


def softmax(logits: Singles) -> Singles:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Singles = powers / powers.sum(axis=1, keepdims=True)
    return chances


def sigmoid(logits: Singles) -> Singles:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
