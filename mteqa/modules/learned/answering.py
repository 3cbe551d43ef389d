"""A network in the slot `query`, `equal_color` or `compare`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from mteqa.executor.calls import Call, Steps
from mteqa.executor.semantics.attributes import gap
from mteqa.executor.semantics.base_language import CORE
from mteqa.executor.values import Reading, Unknown
from mteqa.files.tensors import Tensors
from mteqa.modules.learned.dead_reckoning import Reckoning, digest
from mteqa.modules.learned.networks import Footage, Network, padded, sequences
from mteqa.modules.learned.searching import InSlot
from mteqa.worlds.body import RIGHT, Body, Pose
from mteqa.worlds.house.annotations import place
from mteqa.worlds.house.colors import COLORS

PANORAMA = (RIGHT,) * Body().headings
KINDS = COLOR, SIZE, DISTANCE = range(3)
READING_WIDTH = len(COLORS) + 2
_COLOR_NAMES = list(COLORS)
_LEARNED = [str(signature) for op in CORE.ops.values() for signature in op.signatures]
"""Networks are trained on the paper's attributes alone."""


class Reader(InSlot):
    """Runs its network over the leg, whoever walked it. For a room it first looks round."""

    signatures = _LEARNED

    def __init__(self, network: Network, producer: str, memory: Reckoning) -> None:
        super().__init__(network)
        self._producer, self.memory = producer, memory

    @torch.no_grad()
    def batch(self, calls: Sequence[Call]) -> list[Any]:
        replies: dict[Call, Any] = {call: Steps(PANORAMA) for call in calls if _may_look(call)}
        for op, group in groupby(sorted((c for c in calls if c not in replies), key=_op), _op):
            own = list(group)
            legs = [_footage(call) for call in own]
            outputs = self.network.read(padded(sequences(self.network.senses, op, legs), op))
            for row, (call, leg) in enumerate(zip(own, legs, strict=True)):
                pose = call.memory.pose_at(digest(leg.observations[-1]))
                reading = to_reading(outputs, row, call.args[1], pose)
                if isinstance(reading, Reading) and "features" in outputs:
                    features = {self._producer: outputs["features"][row].cpu()}
                    reading = Reading(reading.value, reading.confidence, features)
                replies[call] = reading
        return [replies[call] for call in calls]


def _op(call: Call) -> str:
    return "nav_room" if call.args[0].is_room else "nav_object"


def _may_look(call: Call) -> bool:
    """Only if the body still stands where the room was selected."""
    selection = call.args[0]
    if not selection.is_room or call.step or call.steps_left < len(PANORAMA):
        return False
    return digest(call.observation) == digest(selection.view)


def _footage(call: Call) -> Footage:
    selection, turns = call.args[0], len(call.seen)
    observations = [*selection.observations, *call.seen]
    return Footage(selection.phrase, observations, selection.actions + PANORAMA[:turns], turns)


def to_reading(outputs: Tensors, row: int, attribute: str, pose: Pose) -> Reading | Unknown:
    """`pose` is where the leg ended, in the spawn's frame."""
    if attribute not in outputs:
        return Unknown(f"the network does not read {attribute}")
    value = outputs[attribute][row].detach()
    if attribute == "color":
        chance, best = value.softmax(dim=0).max(dim=0)
        return Reading(_COLOR_NAMES[int(best)], float(chance))
    spread = outputs.get(f"{attribute}_spread")
    confidence = 1.0 if spread is None else math.exp(-math.exp(min(spread[row].item(), 9)))
    if attribute == "size":
        return Reading(math.exp(min(float(value), 30)), confidence)
    x, z = value.tolist()
    half = outputs["side"][row].item() / 2 if "side" in outputs else 0.05
    square = tuple((x + u * half, z + v * half) for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    return Reading(place(square, *pose), confidence)


def oriented(args: Sequence[Any]) -> tuple[int, list[Any]]:
    """The kind of a comparison, and its operands, so ordered that it asks "bigger" or "closer"."""
    if not isinstance(args[-1], str):
        return COLOR, list(args)
    *operands, direction = args
    if direction in ("smaller", "farther"):
        operands[-2:] = operands[-1], operands[-2]
    return (SIZE if direction in ("bigger", "smaller") else DISTANCE), operands


def encode_readings(kind: int, readings: Sequence[Reading]) -> list[list[float]]:
    """For each operand: its colour as one of COLORS, an amount, and its confidence. The amount is
    a log size less the operands' mean, or the metres between its footprint and the anchor's."""
    amounts = [0.0] * len(readings)
    if kind == SIZE:
        logs = [math.log(max(reading.value, 1e-9)) for reading in readings]
        amounts = [log - sum(logs) / len(logs) for log in logs]
    elif kind == DISTANCE:
        amounts[1:] = (gap(readings[0].value, reading.value) for reading in readings[1:])
    return [
        [*(float(each.value == name) for name in COLORS), amount, each.confidence]
        for each, amount in zip(readings, amounts, strict=True)
    ]


def comparison_inputs(kind: int, readings: Tensor, features: Tensor, known: Tensor) -> Tensors:
    """`known` is (rows, operands): whose features are given. The others' are zeros."""
    kinds = torch.full((len(readings),), kind)
    return {
        "kind": kinds,
        "readings": readings,
        "features": features * known[..., None],
        "known": known,
    }


class Comparator:
    """Uses the features of its own query, and the bare readings of any other."""

    signatures = _LEARNED

    def __init__(self, network: Network, producer: str) -> None:
        self._network, self._producer = network, producer

    @torch.no_grad()
    def batch(self, calls: Sequence[Call]) -> list[Reading]:
        asked, replies = [oriented(call.args) for call in calls], {}
        blank = torch.zeros(getattr(self._network.model, "feature_width", 0))
        for kind in {kind for kind, _ in asked}:
            rows = [row for row, each in enumerate(asked) if each[0] == kind]
            given = [[each.features.get(self._producer) for each in asked[row][1]] for row in rows]
            known = [
                [each is not None and each.shape == blank.shape for each in row] for row in given
            ]
            features = [
                torch.stack([each if fits else blank for each, fits in zip(*pair, strict=True)])
                for pair in zip(given, known, strict=True)
            ]
            readings = torch.tensor([encode_readings(*asked[row]) for row in rows])
            inputs = comparison_inputs(kind, readings, torch.stack(features), torch.tensor(known))
            for row, yes in zip(rows, self._network.judge(inputs).sigmoid().tolist(), strict=True):
                replies[row] = Reading(yes > 0.5, max(yes, 1 - yes))
        return [replies[row] for row in range(len(calls))]
