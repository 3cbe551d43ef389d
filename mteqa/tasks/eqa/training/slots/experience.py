"""What training learns from: episodes run by the executor, and then labelled by the planner."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from random import Random
from typing import Any

import numpy as np
import torch
from attrs import field, frozen
from torch import Tensor

from mteqa.dsl.checker import check
from mteqa.dsl.program import Ref
from mteqa.errors import RunError
from mteqa.executor.binding.wiring import Agent, wire
from mteqa.executor.episode import Episode, Record
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.semantics.base_language import CORE, LANGUAGE
from mteqa.executor.semantics.reference import reference_values
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading, Selection
from mteqa.files.tensors import Tensors
from mteqa.modules.learned.answering import PANORAMA, oriented
from mteqa.modules.learned.family import COMPARISON_SLOTS
from mteqa.modules.learned.networks import Footage, Senses, sequences
from mteqa.modules.learned.searching import Habit
from mteqa.tasks.eqa.spawns import ACTIONS_AWAY, limits_of, spawn_for
from mteqa.tasks.eqa.task import program_of
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.worlds.body import ACTIONS, FORWARD, State
from mteqa.worlds.house.annotations import Item, Room
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.navigation.planner import GridPlanner
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import HIT, Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_BATCH = 256
_MISS = 0.3
"""Between this IoU ratio and HIT, a view is neither selected nor passed over in training."""
_FURNITURE, _IN_VIEW = 0.1, 0.03
"""Cubic metres, and a share of the frame."""
_INSTANCES = Sensors(frozenset({"instances"}), 24, 24)
_ROOM_REWARD, _OBJECT_REWARD = 0.2, 1.0


@frozen(eq=False)
class Leg:
    """One search. Each tensor has a row for each of its states."""

    op: str
    phrase: str
    target: Room | Item = field(repr=False)
    states: tuple[State, ...] = field(repr=False)
    actions: tuple[str, ...]
    expert: Tensor = field(repr=False)
    """(states, 3): even over the best actions; all 0 where the expert has no advice."""
    select: Tensor = field(repr=False)
    """1, 0, or NaN for either."""
    rewards: Tensor | None = field(repr=False)
    """For each action; None if the expert walked."""
    _encoded: dict[tuple[Senses, bool], Tensors] = field(factory=dict, init=False, repr=False)

    @property
    def attributes(self) -> dict[str, Any]:
        """As a query's network should give them."""
        if isinstance(self.target, Room):
            return {"size": math.log(self.target.area)}
        item = self.target
        [position] = self.states[-1].pose.locate(((item.center[0], item.center[2]),))
        size = math.log(max(item.volume, 1e-9))
        return {"color": list(COLORS).index(item.color), "size": size, "position": position}

    def allowed(self) -> Tensor:
        """(states, 3): what a navigator's reflexes leave it."""
        habit, rows = Habit(), []
        for action, state in zip([None, *self.actions], self.states, strict=True):
            habit = habit.after(action, habit.seen + (action != FORWARD or not state.collided))
            rows.append(habit.allowed)
        return torch.tensor(rows)


def encoded(
    legs: Sequence[Leg], senses: Senses, simulator: BuiltinSimulator, reading: bool = False
) -> list[Tensors]:
    """Each leg's inputs, for legs of one op. For `reading`, a room's has its panorama."""
    key = (senses, reading and legs[0].op == "nav_room")
    fresh = [leg for leg in dict.fromkeys(legs) if key not in leg._encoded]
    footage = [_footage(leg, senses.sensors, simulator, key[1]) for leg in fresh]
    made = dict(zip(fresh, sequences(senses, legs[0].op, footage) if fresh else [], strict=True))
    if senses.costly:
        for leg, inputs in made.items():
            leg._encoded[key] = {
                k: v.half() if v.is_floating_point() else v for k, v in inputs.items()
            }
    return [leg._encoded.get(key) or made[leg] for leg in legs]


def _footage(leg: Leg, sensors: Sensors, simulator: BuiltinSimulator, panorama: bool) -> Footage:
    states, turns = list(leg.states), PANORAMA if panorama else ()
    for action in turns:
        states += simulator.step(states[-1:], [action])
    return Footage(leg.phrase, simulator.observe(states, sensors), leg.actions + turns, len(turns))


@frozen
class Operand:
    leg: Leg
    attribute: str
    truth: Reading
    read: Reading | None
    """What the episode's own query gave, if it ran."""


@frozen
class Comparison:
    slot: str
    kind: int
    operands: tuple[Operand, ...]
    answer: bool


@frozen
class Lesson:
    """One episode."""

    legs: tuple[Leg, ...]
    queried: tuple[Leg, ...]
    comparisons: tuple[Comparison, ...]


def walk(
    data: TrainingData,
    count: int,
    agent: Callable[[], Agent],
    protocol: str,
    rng: Random,
    away: int = ACTIONS_AWAY,
) -> Iterator[Lesson]:
    """Episodes from fresh spawns, each with the agent that `agent()` draws for it."""

    def jobs() -> Iterator[Any]:
        for question in data.questions(count, rng):
            house, program = data.house(question.house), program_of(question, LANGUAGE)
            planner = data.simulator.planner(house)
            spawn = spawn_for(program, house, protocol, planner, LANGUAGE, rng, away)
            episode = Episode(program, house, spawn, str(rng.random()), limits_of(protocol))
            yield episode, wire(program, agent(), LANGUAGE)[0]

    for trace in Interpreter(LANGUAGE, data.simulator).run(jobs(), _BATCH):
        if trace.error:
            raise RunError(f"In training, {trace.error}")
        yield lesson_from(trace, data.simulator)


def lesson_from(trace: Trace, simulator: BuiltinSimulator) -> Lesson:
    program, house = trace.episode.program, trace.episode.house
    values = reference_values(program, house, trace.episode.spawn, LANGUAGE)
    signatures = check(program, LANGUAGE)
    legs, operands, comparisons = dict[int, Leg](), dict[int, Operand](), []
    for index, (record, value) in enumerate(zip(trace.records, values, strict=True)):
        op, args = program.instructions[index].op, program.instructions[index].args
        given = [arg.index if isinstance(arg, Ref) else arg.text for arg in args]
        if isinstance(record.value, Selection) and op in CORE.ops and value is not None:
            by_expert = trace.modules[index]["navigate"] == "oracle"
            legs[index] = _leg(record, value, by_expert, simulator.planner(house), simulator)
        elif signatures[index] not in getattr(CORE.ops.get(op), "signatures", ()):
            continue
        elif op == "query" and isinstance(given[0], int) and given[0] in legs:
            read = record.value if isinstance(record.value, Reading) else None
            operands[index] = Operand(legs[given[0]], str(given[1]), Reading(value), read)
        elif op in COMPARISON_SLOTS and value is not None:
            kind, order = oriented(given)
            if all(each in operands for each in order):
                comparisons.append(Comparison(op, kind, tuple(operands[i] for i in order), value))
    queried = tuple(dict.fromkeys(operand.leg for operand in operands.values()))
    return Lesson(tuple(legs.values()), queried, tuple(comparisons))


def _leg(
    record: Record,
    target: Room | Item,
    by_expert: bool,
    planner: GridPlanner,
    simulator: BuiltinSimulator,
) -> Leg:
    selection = record.value
    assert isinstance(selection, Selection)
    poses = [state.pose for state in record.states]
    if isinstance(target, Room):
        select, arrived = _room_labels(record.states, target, simulator)
    else:
        ratios = {pose: planner.iou_ratio(pose, target) for pose in set(poses)}
        select = [1 if ratios[p] > HIT else 0 if ratios[p] < _MISS else math.nan for p in poses]
        arrived = select[-1] == 1
    rewards = None
    if by_expert and selection.fired:
        best = [[action == taken for action in ACTIONS] for taken in (*record.actions, None)]
    else:
        guide = planner.guide(target)
        best = [guide.best(pose) for pose in poses]
        if not by_expert:
            counts = [guide.actions_left(pose) for pose in poses]
            left = torch.tensor([math.nan if count is None else float(count) for count in counts])
            rewards = (-left.diff().nan_to_num() * simulator.body.step).clamp(-1, 1)
            prize = _ROOM_REWARD if isinstance(target, Room) else _OBJECT_REWARD
            rewards[-1:] += prize if arrived else -prize
    expert = torch.tensor(best, dtype=torch.float32)
    expert /= expert.sum(dim=1, keepdim=True).clamp(min=1)
    labels = torch.tensor(select, dtype=torch.float32)
    return Leg(
        selection.op,
        selection.phrase,
        target,
        record.states,
        record.actions,
        expert,
        labels,
        rewards,
    )


def _room_labels(
    states: Sequence[State], room: Room, simulator: BuiltinSimulator
) -> tuple[list[float], bool]:
    """Positive inside with some of the room's furniture in view, and negative outside."""
    house = states[0].house
    inside = [house.room_at(state.pose.x, state.pose.z) == room for state in states]
    furniture = [i.id for i in house.objects if i.room == room.id and i.volume > _FURNITURE]
    looks = simulator.observe(list(compress(states, inside)), _INSTANCES)
    shares = iter([np.isin(each["instances"] - FIRST_OBJECT, furniture).mean() for each in looks])
    labels = [(1.0 if next(shares) > _IN_VIEW else math.nan) if each else 0.0 for each in inside]
    return labels, inside[-1]
