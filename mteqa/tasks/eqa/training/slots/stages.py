"""The stages in which the slots' networks learn: imitation, DAgger and REINFORCE."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import torch
from torch import nn

from mteqa.executor.binding.registry import Source
from mteqa.executor.binding.wiring import Agent, Binding
from mteqa.executor.calls import Call
from mteqa.executor.values import Unknown
from mteqa.modules.builtin import MODULES
from mteqa.modules.learned.family import COMPARISON_SLOTS, SEARCH_SLOTS, Learned
from mteqa.modules.learned.networks import Network
from mteqa.tasks.eqa.scoring import evaluate_dataset
from mteqa.tasks.eqa.spawns import ACTIONS_AWAY
from mteqa.tasks.eqa.training.slots.experience import Lesson, encoded, walk
from mteqa.tasks.eqa.training.slots.losses import SlotLosses
from mteqa.tasks.eqa.training.slots.recipe import REINFORCE, SlotsRecipe, StagePlan
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.training.loop import Losses

_NEAREST = 3
"""The curriculum starts so many actions from a target, and is at the protocol's by half-way."""
_SHOWN = ("forced_accuracy", "h_T", "r_T", "episode_length")


def _not_needed(call: Call) -> Unknown:
    return Unknown("it is read from the leg afterwards")


class SlotTrainer:
    """The networks that learn, the agent that fills the other slots, and what has been walked."""

    def __init__(
        self,
        recipe: SlotsRecipe,
        models: nn.Module,
        networks: Mapping[str, Network],
        others: Agent,
        data: TrainingData,
    ) -> None:
        self._recipe, self._models, self._networks = recipe, models, networks
        self._others, self._data = others, data
        self._source = Source("in training", Learned(networks, "in training"))
        self._replay: deque[Lesson] = deque(maxlen=recipe.replay)

    def learn(self, plan: StagePlan, number: int, rng: Random) -> Iterator[Losses]:
        self._models.eval()
        fresh = self._walk(plan, number, rng)
        self._replay += fresh
        self._models.train()
        slot_losses = SlotLosses(self._networks, self._data.simulator, plan.losses)
        kept = list(self._replay)
        rng.shuffle(fresh)
        for update in range(plan.updates):
            losses = slot_losses.imitation(rng.sample(kept, min(plan.batch, len(kept))), rng)
            if plan.method == REINFORCE:
                losses |= slot_losses.reinforcement(fresh[update :: plan.updates])
            yield losses if update else losses | _outcomes(fresh)

    def validate(self, spawn: str) -> dict[str, float]:
        agent = self._others.using(Binding(slot, self._source) for slot in self._networks)
        # As the agent's own, so that it is no error if the sample leaves a slot unused.
        agent = Agent(agent.name, agent.bindings)
        flags = {"limit": self._recipe.validation, "seed": self._recipe.seed, "batch": 256}
        summary = evaluate_dataset(self._data.dataset, agent, "val", spawn, **flags).summary
        return {key: summary[key] for key in _SHOWN if summary[key] is not None}

    def _walk(self, plan: StagePlan, number: int, rng: Random) -> list[Lesson]:
        searching = [slot for slot in SEARCH_SLOTS if slot in self._networks]
        objects = [slot for slot in searching if slot.startswith("nav_object")]
        expert, half, alone = map(self._walker, ([], objects, searching), [searching] * 3)

        def draw() -> Agent:
            if rng.random() < plan.expert:
                return expert
            return half if objects and rng.random() < plan.expert_rooms else alone

        grown = min(1, 2 * (number + 1) / plan.rounds) if plan.curriculum else 1
        away = round(_NEAREST + grown * (ACTIONS_AWAY - _NEAREST))
        lessons = list(walk(self._data, plan.episodes, draw, plan.spawn, rng, away))
        self._encode(lessons)
        return lessons

    def _walker(self, learned: Sequence[str], trained: Sequence[str]) -> Agent:
        """A slot in training that is not `learned` in this episode is the oracle's."""
        oracle, idle = MODULES.load("oracle"), Source("idle", _not_needed)
        bindings = [Binding(slot, self._source if slot in learned else oracle) for slot in trained]
        bindings += [Binding(slot, idle) for slot in COMPARISON_SLOTS]
        if "query" in self._networks or self._networks.keys().isdisjoint(COMPARISON_SLOTS):
            bindings.append(Binding("query", idle))
        return self._others.using(bindings)

    def _encode(self, lessons: Sequence[Lesson]) -> None:
        """Now, and many at once, while what the walk itself encoded is still at hand."""
        for slot, network in self._networks.items():
            for op in ("nav_room", "nav_object") if network.senses.costly else ():
                own = (lesson.queried if slot == "query" else lesson.legs for lesson in lessons)
                legs = [leg for each in own for leg in each if leg.op == op]
                if slot == "query" or slot.startswith(op):
                    for start in range(0, len(legs), 32):
                        part = legs[start : start + 32]
                        encoded(part, network.senses, self._data.simulator, slot == "query")


def _outcomes(lessons: Sequence[Lesson]) -> dict[str, torch.Tensor]:
    """For the log: how the legs that the networks walked ended."""
    figures = {}
    for op in "nav_room", "nav_object":
        legs = [
            leg
            for lesson in lessons
            for leg in lesson.legs
            if leg.op == op and leg.rewards is not None
        ]
        if legs:
            figures[f"walked/{op}.on_target"] = sum(
                float(leg.select[-1] == 1) for leg in legs
            ) / len(legs)
            figures[f"walked/{op}.steps"] = sum(len(leg.actions) for leg in legs) / len(legs)
    return {name: torch.tensor(value) for name, value in figures.items()}
