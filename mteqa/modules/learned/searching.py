"""A network in the slot `navigate` or `select`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from mteqa.executor.calls import Call, Decision, Move, Odds
from mteqa.files.tensors import Tensors
from mteqa.modules.learned.dead_reckoning import digest
from mteqa.modules.learned.networks import Network, action_numbers
from mteqa.modules.learned.words import phrase_vectors
from mteqa.worlds.body import ACTIONS, FORWARD

_MOST_TURNS = 6


class Habit(NamedTuple):
    """What a navigator with reflexes knows of its last actions."""

    seen: int = 0
    action: str | None = None
    repeats: int = 0
    blocked: bool = False

    def after(self, action: str | None, seen: int) -> Habit:
        repeats = self.repeats + 1 if action == self.action else 1
        return Habit(seen, action, repeats, action == FORWARD and seen == self.seen)

    @property
    def allowed(self) -> list[bool]:
        """Never forward straight after a collision, nor a seventh turn the same way."""
        barred = self.blocked or (self.action != FORWARD and self.repeats >= _MOST_TURNS)
        return [not (barred and action == self.action) for action in ACTIONS]


class InSlot:
    """Declares to the executor what its network declares."""

    def __init__(self, network: Network) -> None:
        self.network, declared = network, network.senses.sensors
        self.sensors, self.resolution = sorted(declared.names), (declared.width, declared.height)

    def _moment(self, calls: Sequence[Call]) -> Tensors:
        op, phrases = calls[0].op, [call.phrase for call in calls]
        return {
            **self.network.senses.encode([call.observation for call in calls], op, phrases),
            "phrase": phrase_vectors(phrases),
            "last_action": action_numbers([call.last_action for call in calls]),
            "is_room": torch.full((len(calls),), op == "nav_room"),
        }


class Navigator(InSlot):
    """Draws an action from its network's logits. At a temperature of 0 it takes the likeliest."""

    distribution = True

    def __init__(self, network: Network, temperature: float) -> None:
        super().__init__(network)
        self._temperature = max(temperature, 1e-6)
        self._reflexes = bool(getattr(network.model, "reflexes", False))

    @torch.no_grad()
    def batch(self, calls: Sequence[Call]) -> list[Move]:
        kept: list[tuple[Any, Habit]] = [call.state or (None, Habit()) for call in calls]
        logits, states = self.network.step(self._moment(calls), [k[0] for k in kept], len(ACTIONS))
        habits = [habit for _, habit in kept]
        if self._reflexes:
            pairs = zip(habits, calls, strict=True)
            habits = [
                habit.after(call.last_action, digest(call.observation)) for habit, call in pairs
            ]
            logits = logits.cpu().masked_fill(
                ~torch.tensor([h.allowed for h in habits]), -torch.inf
            )
        chances = (logits / self._temperature).softmax(dim=1).tolist()
        odds = (
            Odds(dict(zip(ACTIONS, chances, strict=True)))
            for chances in logits.softmax(dim=1).tolist()
        )
        return [
            Move(call.rng.choices(ACTIONS, weights)[0], kept, odds=own)
            for call, weights, own, *kept in zip(calls, chances, odds, states, habits, strict=True)
        ]


class Selector(InSlot):
    """A network's `caution`, if it has one, is taken off its logit."""

    @torch.no_grad()
    def batch(self, calls: Sequence[Call]) -> list[Decision]:
        logits, states = self.network.step(self._moment(calls), [call.state for call in calls], 1)
        logits = logits - getattr(self.network.model, "caution", 0)
        return list(map(Decision, logits[:, 0].sigmoid().tolist(), states))
