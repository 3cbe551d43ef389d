"""The learned modules of ELBA, as one family."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import torch

from mteqa.dsl.language import PERCEIVE, Op
from mteqa.errors import BindingError
from mteqa.executor.calls import STOP, Call, Move, Odds
from mteqa.tasks.chores.modules import questions
from mteqa.tasks.chores.modules.history import SLATE, slate_for
from mteqa.tasks.chores.modules.memory import RESOLUTION, SENSORS, Recalling, Recollection
from mteqa.tasks.chores.modules.networks import CHOICES, Networks, batch_of
from mteqa.tasks.chores.modules.words import mentions, word_numbers
from mteqa.tasks.chores.ops import ACT, EVALUATOR, GENERATOR, PLANNER
from mteqa.worlds.simulators.things.kinds import VERBS

MASKS = {"empty": "", "unk": "<UNK>"}
"""What stands for each question, in the ablations of the paper's Table 4."""
_AGAIN, _FAILED = 0.2, 0.01
"""Scale the chance of an action that was taken from this pose, and of one that failed from it."""


class _Part:
    sensors, resolution = SENSORS, RESOLUTION

    def __init__(self, networks: Networks, memory: Recalling, mask: str | None = None) -> None:
        self.networks, self.memory, self._mask = networks, memory, mask

    def features(self, call: Call) -> tuple[tuple[str, ...], dict[str, Any]]:
        heard = [question for question in call.questions if question.kept]
        if self._mask is not None:
            heard = [each._replace(question=MASKS[self._mask]) for each in heard]
        memory: Recollection = call.memory
        return memory.features(call.phrase, heard, call.observation)


class Acting(_Part):
    """It takes the likeliest action, but shuns one that has led it round in a circle."""

    distribution = listens = True

    def batch(self, calls: Sequence[Call]) -> list[Move]:
        return self.moves(calls, *zip(*map(self.features, calls), strict=True))

    @torch.inference_mode()
    def moves(
        self, calls: Sequence[Call], slates: Sequence[Any], rows: Sequence[Mapping[str, Any]]
    ) -> list[Move]:
        decided = self.networks.actioner(batch_of(rows, self.networks.device))
        chances = (each.softmax(1).tolist() for each in decided[:2])
        return list(map(self._move, calls, slates, *chances, decided.scales.tolist()))

    def _move(self, call: Call, slate: Any, verbs: Any, things: Any, scales: Any) -> Move:
        actions = dict(zip(CHOICES, verbs, strict=True))
        objects = {name: chance for name, chance in zip(slate, things, strict=True) if name}
        name = max(objects, key=objects.__getitem__)
        worth = {f"{k} {name}" if k in VERBS else k: chance for k, chance in actions.items()}
        since = max((question.step for question in call.questions if question.kept), default=0)
        for action, failed in (each for each in call.memory.tried(since) if each[0] in worth):
            worth[action] *= _FAILED if failed else _AGAIN
        action = max(worth, key=worth.__getitem__)
        return Move(action, odds=Odds(actions, objects, " " in action, tuple(scales)))


class Planning(_Part):
    """It goes on from the interactions that have succeeded, so its first subgoal is the current."""

    sensors = ()  # type: ignore[assignment]
    _LONGEST = 24

    @torch.inference_mode()
    def batch(self, calls: Sequence[Call]) -> list[list[str]]:
        plans = [list[str]() for _ in calls]
        going = [
            (plan, call.phrase, deepcopy(own), slate_for([call.phrase, own.held or ""]))
            for plan, call in zip(plans, calls, strict=True)
            for own in [call.memory.history]
        ]
        while going := [
            beam for beam in going if STOP not in beam[0] and len(beam[0]) < self._LONGEST
        ]:
            rows = [history.features(task, slate) for _, task, history, slate in going]
            logits = self.networks.planner(batch_of(rows, self.networks.device))
            chosen = (logit.argmax(1).tolist() for logit in logits)
            for (plan, _, history, slate), verb, thing in zip(going, *chosen, strict=True):
                if CHOICES[verb] != STOP:
                    history.note(CHOICES[verb], slate[thing], True)
                plan.append(STOP if CHOICES[verb] == STOP else f"{CHOICES[verb]} {slate[thing]}")
        return [[each for each in plan if each != STOP] for plan in plans]


class Evaluating(_Part):
    @torch.inference_mode()
    def __call__(self, call: Call) -> list[float]:
        (slate, row), device = self.features(call), self.networks.device
        texts = [f"{each.question} {each.answer or ''}" for each in call.args[1]]
        things = [
            next((slate.index(mention) for mention in mentions(t) if mention in slate), SLATE)
            for t in texts
        ]
        given = (
            torch.tensor([numbers], device=device)
            for numbers in (list(map(word_numbers, texts)), things)
        )
        scores: list[float] = self.networks.evaluator(batch_of([row], device), *given)[0].tolist()
        return scores


class Elba:
    def __init__(
        self, networks: Networks, perceiver: Any, mask: str | None = None, digest: str = ""
    ) -> None:
        if mask not in (None, *MASKS):
            raise BindingError(f"A mask is {' or '.join(MASKS)}, not {mask!r}.")
        self.digest, self.memory = digest, Recalling(perceiver)
        self._by_slot: dict[str, Any] = {
            ACT: Acting(networks, self.memory, mask),
            PLANNER: Planning(networks, self.memory),
            GENERATOR: questions.templates,
            EVALUATOR: Evaluating(networks, self.memory),
            PERCEIVE: perceiver,
        }

    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        return self._by_slot.get(slot)
