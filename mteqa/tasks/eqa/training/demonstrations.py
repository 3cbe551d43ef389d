"""The oracle's searches as a torch Dataset."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from torch.utils.data import Dataset as TorchDataset

from mteqa.errors import BindingError, did_you_mean
from mteqa.evaluation.progress import tracked
from mteqa.evaluation.sampling import sample_evenly
from mteqa.executor.binding.declaration import module, prepare
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.modules.builtin import ORACLE
from mteqa.modules.learned.family import SEARCH_SLOTS
from mteqa.modules.learned.networks import RawSenses, action_numbers
from mteqa.modules.learned.words import phrase_vector
from mteqa.tasks.eqa.dataset import Dataset, Question
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.tasks.eqa.spawns import limits_of, spawn_for
from mteqa.tasks.eqa.task import program_of
from mteqa.tasks.eqa.training.slots.experience import lesson_from
from mteqa.worlds.body import ACTIONS, Pose, State
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_HOUSES_KEPT = 800


class _Moment(NamedTuple):
    house: str
    pose: Pose
    spawn: Pose
    collided: bool
    op: str
    phrase: str
    leg: int
    last_action: str | None
    action: int
    select: float


class Demonstrations(TorchDataset[dict[str, Any]]):
    """An item has the inputs that a network is given, and:

    - `text`: the phrase, whose word vector is `phrase`
    - `action`: the expert's, as an index of forward, left and right; -100 where it has arrived
    - `select`: 1, 0, or NaN where either would do
    - `leg`: a number that the moments of one search share. They are in order.

    Only poses are held. A frame is rendered when its item is read.
    """

    def __init__(
        self,
        dataset: Dataset,
        questions: Sequence[Question],
        slot: str,
        sensors: Sequence[str],
        resolution: int | tuple[int, int],
        protocol: str,
        show: bool,
    ) -> None:
        keys = {
            key: search_slot
            for search_slot in SEARCH_SLOTS
            for key in (search_slot, *search_slot.split("."))
        }
        if slot not in keys:
            known = f"There are demonstrations for {', '.join(sorted(keys))}."
            raise BindingError(
                f'"{slot}" is not a slot of a search.{did_you_mean(slot, keys)} {known}'
            )
        declared = module(sensors=sensors, resolution=resolution)(lambda call: None)
        self._senses = RawSenses.of(prepare(declared, "demonstrations"))
        self._dataset, self._simulator = dataset, BuiltinSimulator()
        self._house = lru_cache(_HOUSES_KEPT)(dataset.house)
        op = slot.partition(".")[0] if slot.startswith("nav_") else None
        walked = self._walk(tracked(questions, "Walking", len(questions), show), protocol)
        navigating = slot.endswith("navigate")
        self._moments = [
            each
            for each in walked
            if op in (None, each.op) and not (navigating and each.action < 0)
        ]

    def __len__(self) -> int:
        return len(self._moments)

    def __getitem__(self, index: int) -> dict[str, Any]:
        at = self._moments[index]
        state = State(self._house(at.house), at.pose, at.spawn, at.collided)
        seen = self._simulator.observe([state], self._senses.sensors)
        return {
            **{
                name: each[0]
                for name, each in self._senses.encode(seen, at.op, [at.phrase]).items()
            },
            "phrase": phrase_vector(at.phrase),
            "text": at.phrase,
            "is_room": at.op == "nav_room",
            "last_action": action_numbers([at.last_action])[0],
            "action": at.action,
            "select": torch.tensor(at.select),
            "leg": at.leg,
        }

    def __getstate__(self) -> dict[str, Any]:
        """For a DataLoader's workers, where they are not forked."""
        return {k: v for k, v in vars(self).items() if k not in ("_house", "_simulator")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _simulator=BuiltinSimulator())
        self._house = lru_cache(_HOUSES_KEPT)(self._dataset.house)

    def _walk(self, questions: Iterator[Question], protocol: str) -> Iterator[_Moment]:
        interpreter, number = Interpreter(LANGUAGE, self._simulator), 0
        for name, own in groupby(questions, lambda question: question.house):
            jobs = [self._job(question, protocol) for question in own]
            for trace in interpreter.run(jobs):
                for leg in lesson_from(trace, self._simulator).legs:
                    taken = [*map(ACTIONS.index, leg.actions), -100]
                    rows = zip(
                        leg.states, (None, *leg.actions), taken, leg.select.tolist(), strict=True
                    )
                    for state, last, action, select in rows:
                        where = (name, state.pose, state.spawn, state.collided)
                        yield _Moment(*where, leg.op, leg.phrase, number, last, action, select)
                    number += 1

    def _job(self, question: Question, protocol: str) -> Any:
        house, program = self._house(question.house), program_of(question, LANGUAGE)
        spawn = next((start.spawn for start in question.starts if start.protocol == protocol), None)
        if spawn is None:
            planner = self._simulator.planner(house)
            spawn = spawn_for(program, house, protocol, planner, LANGUAGE, Random(question.id))
        return Episode(program, house, spawn, "", limits_of(protocol)), wire(
            program, ORACLE, LANGUAGE
        )[0]


def demonstrations(
    data: str | Path,
    slot: str,
    *,
    split: str = "train",
    sensors: Sequence[str] = ("rgb",),
    resolution: int | tuple[int, int] = 64,
    spawn: str = "paper",
    limit: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Demonstrations:
    """A torch Dataset with an item for each moment of the oracle's searches in a slot."""
    dataset = open_dataset(data, [split], LANGUAGE, progress)
    questions = sample_evenly(dataset.in_split(split), limit, seed)
    return Demonstrations(dataset, questions, slot, sensors, resolution, spawn, progress)
