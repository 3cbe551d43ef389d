"""A torch module in a slot, and the tensors that it is given, in training and in use alike."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from attrs import frozen
from torch import Tensor, nn

from mteqa.errors import BindingError, ModuleError
from mteqa.executor.binding.declaration import Bound, prepare
from mteqa.files.tensors import Tensors
from mteqa.modules.learned.dead_reckoning import digest, track
from mteqa.modules.learned.words import phrase_vectors
from mteqa.worlds.body import ACTIONS
from mteqa.worlds.simulator import Sensors

Seen = Mapping[str, Any]
_PERMITTED = ("rgb", "depth", "odometry", "collision")


class Senses(Protocol):
    @property
    def sensors(self) -> Sensors: ...

    @property
    def costly(self) -> bool:
        """Whether training should keep what `encode` gives, rather than encode again."""

    def encode(self, seen: Sequence[Seen], op: str, phrases: Sequence[str]) -> Tensors: ...


@frozen
class RawSenses:
    """Pictures as (N, channels, height, width), with RGB from 0 to 1. The others as (N, values)."""

    sensors: Sensors
    costly: bool = False

    @classmethod
    def of(cls, declared: Bound) -> RawSenses:
        for sensor in sorted(declared.sensors.names.difference(_PERMITTED)):
            allowed = f"A network may have {', '.join(_PERMITTED)}."
            raise BindingError(f'{declared.name} declares the sensor "{sensor}". {allowed}')
        return cls(declared.sensors)

    def encode(self, seen: Sequence[Seen], op: str, phrases: Sequence[str]) -> Tensors:
        encoded = {}
        for name in self.sensors.names:
            values = torch.from_numpy(np.array([each[name] for each in seen])).float()
            if name == "rgb":
                values = values.permute(0, 3, 1, 2) / 255
            encoded[name] = values if name in ("rgb", "odometry") else values.unsqueeze(1)
        return encoded


class Footage(NamedTuple):
    """A leg as a network sees it."""

    phrase: str
    observations: Sequence[Seen]
    actions: Sequence[str]
    panorama: int = 0
    """How many of the last observations are a look round from where the leg ended."""


def action_numbers(actions: Sequence[str | None]) -> Tensor:
    """0 for none, and then from 1 in the order of ACTIONS."""
    return torch.tensor([0 if action is None else ACTIONS.index(action) + 1 for action in actions])


def sequences(senses: Senses, op: str, legs: Sequence[Footage]) -> list[Tensors]:
    """For each leg, inputs whose first axis is time. The phrase's has length 1."""
    seen = [observation for leg in legs for observation in leg.observations]
    encoded = senses.encode(seen, op, [leg.phrase for leg in legs for _ in leg.observations])
    made, start = [], 0
    for leg in legs:
        end = start + len(leg.observations)
        poses = track(leg.actions, [digest(each) for each in seen[start:end]])
        made.append(
            {
                **{name: each[start:end] for name, each in encoded.items()},
                "phrase": phrase_vectors([leg.phrase]),
                "last_action": action_numbers([None, *leg.actions]),
                "track": torch.tensor(poses, dtype=torch.float32),
                "panorama": torch.arange(start, end) >= end - leg.panorama,
            }
        )
        start = end
    return made


def padded(legs: Sequence[Tensors], op: str) -> Tensors:
    """(legs, time, ...). `valid` is false past a leg's end."""
    batch = {name: nn.utils.rnn.pad_sequence([leg[name] for leg in legs], True) for name in legs[0]}
    batch = {
        name: each.float() if each.is_floating_point() else each for name, each in batch.items()
    }
    lengths = torch.tensor([len(leg["last_action"]) for leg in legs])
    valid = torch.arange(int(lengths.max())) < lengths[:, None]
    phrase = batch["phrase"].expand(-1, valid.shape[1], -1)
    return {**batch, "phrase": phrase, "valid": valid, "is_room": valid & (op == "nav_room")}


@frozen(eq=False)
class Network:
    """A model whose `forward` takes (inputs) sees one moment at a time. One that takes
    (inputs, state) sees (batch, time, ...), and also returns its next state: one tensor, batch
    first, for which None stands for zeros."""

    model: nn.Module
    senses: Senses
    recurrent: bool

    @classmethod
    def of(cls, whole: nn.Module, slot: str) -> Network:
        """A model for several slots may offer `part(slot)`, and its own `senses`."""
        owner: Any = whole
        model = owner.part(slot) if hasattr(whole, "part") else whole
        senses = getattr(whole, "senses", None) or RawSenses.of(
            prepare(whole, type(whole).__name__)
        )
        return cls(model, senses, len(inspect.signature(model.forward).parameters) > 1)

    @property
    def device(self) -> torch.device:
        return next((each.device for each in self.model.parameters()), torch.device("cpu"))

    def placed(self, inputs: Tensors) -> Tensors:
        device = self.device
        return _Inputs({name: each.to(device) for name, each in inputs.items()})

    def step(
        self, inputs: Tensors, states: Sequence[Any], width: int
    ) -> tuple[Tensor, Sequence[Any]]:
        """One moment of several legs: (legs, width) outputs, and each one's next state."""
        count, inputs = len(states), self.placed(inputs)
        if not self.recurrent:
            return _shaped(self.model(inputs), (count, width)), states
        some = next((state for state in states if state is not None), None)
        state = None
        if some is not None:
            zeros = torch.zeros_like(some)
            state = torch.stack([zeros if state is None else state for state in states])
        timed = _Inputs({name: each.unsqueeze(1) for name, each in inputs.items()})
        outputs, state = _with_state(self.model(timed, state))
        return _shaped(outputs, (count, 1, width))[:, 0], state.unbind()

    def unroll(self, batch: Tensors, width: int) -> Tensor:
        """(valid moments, width) outputs for whole legs, from `padded`."""
        batch = self.placed(batch)
        valid = batch["valid"]
        if self.recurrent:
            return _shaped(_with_state(self.model(batch, None))[0], (*valid.shape, width))[valid]
        moments = _Inputs({name: each[valid] for name, each in batch.items()})
        return _shaped(self.model(moments), (int(valid.sum()), width))

    def read(self, batch: Tensors) -> Tensors:
        """A query's outputs, one for each leg. One without a state sees only the last moment."""
        batch = self.placed(batch)
        if self.recurrent:
            outputs = self.model(batch, None)
        else:
            rows, last = torch.arange(len(batch["valid"])), batch["valid"].sum(dim=1) - 1
            outputs = self.model(_Inputs({name: each[rows, last] for name, each in batch.items()}))
        outputs = outputs[0] if isinstance(outputs, tuple) else outputs
        if not isinstance(outputs, dict):
            raise ModuleError('a query\'s network returns a dict of "color", "size" or "position"')
        return outputs

    def judge(self, inputs: Tensors) -> Tensor:
        """A comparator's logit of yes, for each row."""
        return _shaped(self.model(self.placed(inputs)), (len(inputs["readings"]), 1))[:, 0]


class _Inputs(dict[str, Tensor]):
    def __missing__(self, name: str) -> Tensor:
        fix = "A sensor must be listed in the network's `sensors`."
        raise ModuleError(f'the network reads "{name}"; its inputs are {", ".join(self)}. {fix}')


def _with_state(returned: Any) -> tuple[Tensor, Tensor]:
    if not (isinstance(returned, tuple) and len(returned) == 2 and torch.is_tensor(returned[1])):
        raise ModuleError("a network that takes a state returns (outputs, state), both tensors")
    return returned


def _shaped(outputs: Any, shape: tuple[int, ...]) -> Tensor:
    found = tuple(outputs.shape) if isinstance(outputs, Tensor) else type(outputs).__name__
    if found != shape and not (shape[-1] == 1 and found == shape[:-1]):
        raise ModuleError(f"the network returned {found}, where a tensor of {shape} is expected")
    shaped: Tensor = outputs.reshape(shape)
    return shaped
