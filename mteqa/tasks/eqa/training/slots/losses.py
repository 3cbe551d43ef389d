"""The paper's joint loss (navigators, controllers and VQA), the reading heads', and REINFORCE."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from random import Random

import torch
from attrs import frozen
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from mteqa.executor.values import Reading
from mteqa.files.tensors import Tensors
from mteqa.modules.learned.answering import comparison_inputs, encode_readings, to_reading
from mteqa.modules.learned.networks import Network, padded
from mteqa.tasks.eqa.training.slots.experience import Comparison, Leg, Lesson, encoded
from mteqa.worlds.body import ACTIONS
from mteqa.worlds.simulators.builtin import BuiltinSimulator

DISCOUNT = 0.99
_OPS = ("nav_room", "nav_object")
_SPREAD = 2.5
"""Legs are padded together only while the longest is under so many times the shortest."""

Readings = Mapping[Leg, tuple[Tensors, int]]
"""For each leg, a query's outputs and its row in them."""


def _alike(legs: Sequence[Leg]) -> Iterator[list[Leg]]:
    group: list[Leg] = []
    for leg in sorted(legs, key=lambda leg: len(leg.states)):
        if group and len(leg.states) > _SPREAD * max(len(group[0].states), 8):
            yield group
            group = []
        group.append(leg)
    if group:
        yield group


@frozen
class SlotLosses:
    networks: Mapping[str, Network]
    simulator: BuiltinSimulator
    weights: Mapping[str, float]

    def imitation(self, lessons: Sequence[Lesson], rng: Random) -> dict[str, Tensor]:
        losses = {}
        for op in _OPS:
            legs = [leg for lesson in lessons for leg in lesson.legs if leg.op == op]
            for slot, loss in ("navigate", self._navigation), ("select", self._selection):
                if legs and self.weights[slot] and f"{op}.{slot}" in self.networks:
                    losses[f"{op}.{slot}"] = self.weights[slot] * loss(f"{op}.{slot}", legs)
        readings: Readings = {}
        if "query" in self.networks and (self.weights["query"] or self.weights["compare"]):
            readings, errors = self._reading([leg for lesson in lessons for leg in lesson.queried])
            losses |= {name: self.weights["query"] * each for name, each in errors.items()}
        asked = [c for lesson in lessons for c in lesson.comparisons if c.slot in self.networks]
        if asked and self.weights["compare"]:
            kinds = sorted({each.kind for each in asked})
            sums = [
                self._comparison([c for c in asked if c.kind == k], readings, rng) for k in kinds
            ]
            losses["compare"] = self.weights["compare"] * torch.stack(sums).sum() / len(asked)
        return losses

    def reinforcement(self, lessons: Sequence[Lesson]) -> dict[str, Tensor]:
        """Only for episodes that the present weights walked."""
        losses = {}
        for op in (op for op in _OPS if f"{op}.navigate" in self.networks):
            network = self.networks[f"{op}.navigate"]
            legs = [leg for lesson in lessons for leg in lesson.legs if leg.op == op]
            legs = [leg for leg in legs if leg.rewards is not None and leg.actions]
            if sum(len(leg.actions) for leg in legs) < 2:
                continue
            legs, logits = self._outputs(network, legs, len(ACTIONS))
            if getattr(network.model, "reflexes", False):
                allowed = torch.cat([leg.allowed() for leg in legs]).to(logits.device)
                logits = logits.masked_fill(~allowed, -1e4)
            taken = torch.tensor(
                [each for leg in legs for each in (*map(ACTIONS.index, leg.actions), -1)]
            )
            returns = torch.cat([_returns(leg) for leg in legs]).to(logits.device)
            returns = (returns - returns.mean()) / (returns.std() + 1e-6)
            acted = taken >= 0
            surprise = cross_entropy(
                logits[acted], taken[acted].to(logits.device), reduction="none"
            )
            losses[f"{op}.reinforce"] = (surprise * returns).mean()
        return losses

    def _outputs(
        self, network: Network, legs: Sequence[Leg], width: int
    ) -> tuple[list[Leg], Tensor]:
        """The legs in the order of the rows, and a row for each of their states."""
        groups = list(_alike(legs))
        batches = (
            padded(encoded(group, network.senses, self.simulator), legs[0].op) for group in groups
        )
        outputs = torch.cat([network.unroll(batch, width) for batch in batches])
        return [leg for group in groups for leg in group], outputs

    def _navigation(self, slot: str, legs: Sequence[Leg]) -> Tensor:
        """Any of the best actions will do, so their probabilities are summed."""
        legs, logits = self._outputs(self.networks[slot], legs, len(ACTIONS))
        best = torch.cat([leg.expert for leg in legs]).to(logits.device) > 0
        surprise = logits.logsumexp(dim=1) - logits.masked_fill(~best, -1e4).logsumexp(dim=1)
        return _mean(surprise, best.any(dim=1) * _weights(legs).to(logits.device))

    def _selection(self, slot: str, legs: Sequence[Leg]) -> Tensor:
        legs, logits = self._outputs(self.networks[slot], legs, 1)
        labels = torch.cat([leg.select for leg in legs]).to(logits.device)
        errors = binary_cross_entropy_with_logits(
            logits[:, 0], labels.nan_to_num(), reduction="none"
        )
        return _mean(errors, labels.isfinite().float())

    def _reading(self, legs: Sequence[Leg]) -> tuple[Readings, dict[str, Tensor]]:
        network, errors = self.networks["query"], dict[str, list[Tensor]]()
        readings: dict[Leg, tuple[Tensors, int]] = {}
        for op in _OPS:
            for group in _alike([leg for leg in legs if leg.op == op]):
                outputs = network.read(
                    padded(encoded(group, network.senses, self.simulator, True), op)
                )
                readings |= {leg: (outputs, row) for row, leg in enumerate(group)}
                truths = [leg.attributes for leg in group]
                for name in (name for name in truths[0] if name in outputs):
                    truth = torch.tensor(
                        [truth[name] for truth in truths], device=outputs[name].device
                    )
                    errors.setdefault(f"{op}.{name}", []).append(_error(name, outputs, truth))
        return readings, {name: torch.cat(each).mean() for name, each in errors.items()}

    def _comparison(self, asked: Sequence[Comparison], readings: Readings, rng: Random) -> Tensor:
        """Each is learned twice: as its operands were read, and with some given as bare readings,
        true or read, such as any other query might give."""
        network, kind = self.networks[asked[0].slot], asked[0].kind
        blank = torch.zeros(getattr(network.model, "feature_width", 0), device=network.device)
        rows, features, known, answers = [], [], [], []
        for each in asked:
            read, own = [], []
            for operand in each.operands:
                reading, feature = operand.read, None
                if operand.leg in readings:
                    outputs, row = readings[operand.leg]
                    guess = to_reading(
                        outputs, row, operand.attribute, operand.leg.states[-1].odometry
                    )
                    reading = guess if isinstance(guess, Reading) else None
                    if "features" in outputs and outputs["features"].shape[1:] == blank.shape:
                        feature = outputs["features"][row]
                read.append(reading or operand.truth)
                own.append(feature)
            versions = [(read, own)]
            if not getattr(network.model, "needs_features", False):
                true = rng.choice((1.0, 1.0, 0.5, 0.0))
                bare = [rng.random() < true for _ in read]
                mixed = [
                    o.truth if b else r for o, r, b in zip(each.operands, read, bare, strict=True)
                ]
                kept = [None if b or not true else f for f, b in zip(own, bare, strict=True)]
                versions.append((mixed, kept))
            for operands, given in versions:
                rows.append(encode_readings(kind, operands))
                features.append(torch.stack([blank if f is None else f for f in given]))
                known.append([f is not None for f in given])
                answers.append(float(each.answer))
        mask = torch.tensor(known, device=blank.device)
        logits = network.judge(
            comparison_inputs(kind, torch.tensor(rows), torch.stack(features), mask)
        )
        truth = torch.tensor(answers, device=logits.device)
        return binary_cross_entropy_with_logits(logits, truth, reduction="sum")


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-6)


def _weights(legs: Sequence[Leg]) -> Tensor:
    """A leg that is lost for a hundred steps counts for less than five that take twenty."""
    return torch.cat(
        [torch.full((len(leg.states),), max(len(leg.states), 10) ** -0.5) for leg in legs]
    )


def _error(name: str, outputs: Tensors, truth: Tensor) -> Tensor:
    """Cross-entropy for a colour. Otherwise a Laplace likelihood, if the network gives a spread."""
    if name == "color":
        return cross_entropy(outputs[name], truth, reduction="none")
    distance = (outputs[name].reshape(len(truth), -1) - truth.reshape(len(truth), -1)).abs().mean(1)
    spread = outputs.get(f"{name}_spread", torch.zeros_like(distance)).clamp(min=-4)
    return distance * (-spread).exp() + spread


def _returns(leg: Leg) -> Tensor:
    assert leg.rewards is not None
    returns = [0.0]
    for reward in reversed(leg.rewards.tolist()):
        returns.append(reward + DISCOUNT * returns[-1])
    return torch.tensor(returns[:0:-1])
