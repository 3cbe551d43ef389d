"""A belief about a house, in torch tensors."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mteqa.dsl.types import COLOR, COLOR_WORDS
from mteqa.errors import InputError, did_you_mean
from mteqa.inference.chances import Arrays, Chances, Floats
from mteqa.worlds.house.annotations import House
from mteqa.worlds.sources import load_house

_LEAST_SLACK = 1e-4
"""How far a chance, or a sum of chances, may be out. A numerical gradient needs a little."""


class Belief:
    """A house's objects as candidates, each with independent chances of existing, of its category
    and of its colour. Each tensor has one entry for each of `house.objects`.

        Belief(house, exists=p, category={"chair": c, "stool": 1 - c})

    What is not given is certain, and is as the house has it. `size_spread` is the standard
    deviation of the logarithm of each side, and `place_spread` that of x and z, in metres.
    """

    def __init__(
        self,
        house: House | str | Path,
        *,
        exists: Any = None,
        category: Mapping[str, Any] | None = None,
        color: Mapping[str, Any] | None = None,
        size_spread: Any = None,
        place_spread: Any = None,
    ) -> None:
        if not isinstance(house, House | str | Path):
            raise InputError(f"A belief is about a house, and not about a {type(house).__name__}.")
        self.house = house if isinstance(house, House) else load_house(house)
        self.exists = self._tensor("exists", exists)
        self.category = self._named_tensors("category", category)
        self.color = self._named_tensors("color", color)
        self.size_spread = self._tensor("size_spread", size_spread)
        self.place_spread = self._tensor("place_spread", place_spread)
        self.chances(self.tensors())

    def __repr__(self) -> str:
        given = [name for name in Arrays._fields if getattr(self, name) is not None]
        uncertain = f", uncertain in {', '.join(given)}" if given else ""
        return f"Belief({len(self.house.objects)} objects of {self.house.name}{uncertain})"

    def tensors(self) -> dict[str, torch.Tensor]:
        """What was given, with the categories and the colours each stacked into columns."""
        given = {name: getattr(self, name) for name in Arrays._fields}
        return {
            name: torch.stack(list(value.values()), dim=1) if isinstance(value, dict) else value
            for name, value in given.items()
            if value is not None
        }

    def chances(self, tensors: Mapping[str, torch.Tensor]) -> Chances:
        """The present values of its `tensors`, checked, with each row scaled to add up to 1."""
        arrays = {}
        for name, tensor in tensors.items():
            array = tensor.detach().to("cpu", torch.float64).numpy().copy()
            slack = max(_LEAST_SLACK, 4 * torch.finfo(tensor.dtype).eps)
            self._check(name, array, slack)
            arrays[name] = array / array.sum(axis=1, keepdims=True) if array.ndim == 2 else array
        given = {name: getattr(self, name) for name in tensors}
        return Chances(
            self.house,
            Arrays(**arrays),
            categories=tuple(self.category or ()),
            colors=tuple(self.color or ()),
            differentiated=frozenset(name for name, own in given.items() if _needs_gradient(own)),
        )

    def _tensor(self, name: str, given: Any) -> torch.Tensor | None:
        if given is None:
            return None
        try:
            is_plain = not isinstance(given, torch.Tensor | np.ndarray)
            tensor = torch.as_tensor(given, dtype=torch.float64 if is_plain else None)
        except (TypeError, ValueError, RuntimeError):
            raise InputError(f"{name} must be a tensor of numbers, not {given!r:.60}.") from None
        count = len(self.house.objects)
        if tensor.shape != (count,):
            raise InputError(
                f"{name} has the shape {tuple(tensor.shape)}. It needs one entry for each object "
                f"of {self.house.name}, so its shape must be ({count},)."
            )
        if tensor.is_complex():
            raise InputError(f"{name} holds complex numbers, and chances are real.")
        return tensor if tensor.is_floating_point() else tensor.to(torch.get_default_dtype())

    def _named_tensors(self, kind: str, given: Any) -> dict[str, Any] | None:
        if given is None:
            return None
        if not isinstance(given, Mapping) or not given:
            example = (
                '{"chair": c, "stool": 1 - c}'
                if kind == "category"
                else '{"red": r, "blue": 1 - r}'
            )
            raise InputError(f"{kind} must be a dict from names to tensors, as in {example}.")
        tensors: dict[str, Any] = {}
        for name, values in given.items():
            if not isinstance(name, str) or not name.strip():
                raise InputError(f"A key of {kind} must be a name, not {name!r}.")
            if values is None:
                raise InputError(f'{kind}["{name}"] must be a tensor of numbers, not None.')
            key = _color_named(name) if kind == "color" else name
            if key in tensors:
                raise InputError(f'{kind} has "{key}" twice, under two spellings.')
            tensors[key] = self._tensor(f'{kind}["{name}"]', values)
        return tensors

    def _check(self, name: str, array: Floats, slack: float) -> None:
        is_spread = name.endswith("spread")
        is_right = (array >= -slack) & (np.isfinite(array) if is_spread else array <= 1 + slack)
        if not is_right.all():
            index, *column = np.argwhere(~is_right)[0].tolist()
            where = f'{name}["{list(getattr(self, name))[column[0]]}"]' if column else name
            wanted = "A spread is a number from 0 up." if is_spread else "A chance is from 0 to 1."
            value = array[(index, *column)]
            raise InputError(f"{where} is {value:g} for {self._described(index)}. {wanted}")
        if array.ndim == 2 and (is_off := abs(array.sum(axis=1) - 1) > slack).any():
            index = int(is_off.argmax())
            raise InputError(
                f"The chances in {name} add up to {array[index].sum():g} for "
                f"{self._described(index)}. They must add up to 1 for every object."
            )

    def _described(self, index: int) -> str:
        return f"object {index} (the {self.house.objects[index].category})"


def _needs_gradient(given: torch.Tensor | dict[str, torch.Tensor]) -> bool:
    tensors = given.values() if isinstance(given, dict) else [given]
    return any(tensor.requires_grad for tensor in tensors)


def _color_named(name: str) -> str:
    color: str | None = COLOR.words.get(name.strip().lower())
    if color is None:
        raise InputError(
            f'"{name}" is not a colour.{did_you_mean(name, COLOR_WORDS)} '
            f"The colours are {', '.join(COLOR_WORDS)}."
        )
    return color
