"""What the mapper sees on one walk through a house: its map's objects, with their views."""

from __future__ import annotations

import math
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from attrs import evolve
from torch import Tensor

from mteqa.agents.loading import AGENTS
from mteqa.errors import RunError
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.program.parser import parse_program
from mteqa.modules.mapper.family import Mapper
from mteqa.modules.mapper.imagining import box_of, holder_of
from mteqa.modules.mapper.instances import REAL
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.perception.crop_views import CropPerceiver, StackedViews, stacked
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.tasks.eqa.spawns import spawn_for
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House, Item, Room, place
from mteqa.worlds.world import World

_STEPS, _LEAST_REAL = 700, 0.3
_NO_WALLS = ((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))


class Survey(NamedTuple):
    house: House
    """As the map has it, in the frame of the spawn. Its objects have no names."""
    exists: Tensor
    views: StackedViews
    spawn: Pose


class Surveyor:
    """It walks by its own map, with the sensors that it has in an evaluation."""

    def __init__(self, mapper: Mapper, world: World) -> None:
        self._world, self._eyes = world, mapper.perceiver.eyes
        self._program = parse_program('find_all("object")', LANGUAGE)
        agent = AGENTS.load(mapper, {"perceive": CropPerceiver(self._eyes, Body())})
        self._wiring = wire(self._program, agent, LANGUAGE)[0]
        self._interpreter = Interpreter(LANGUAGE, world.simulator)

    def survey(self, house: House, key: str) -> Survey:
        spawner = self._world.spawner(house)
        spawn = spawn_for(self._program, house, "random", spawner, LANGUAGE, Random(key))
        episode = Episode(self._program, house, spawn, key, Limits(_STEPS, _STEPS))
        state = alone(self._interpreter.start(episode, self._wiring))
        if not state.failed:
            state = alone(self._interpreter.instruction(episode, self._wiring, state))
        if state.failed:
            raise RunError(f"The walk through {house.name} failed: {state.records[-1].value}")
        [own] = state.memories.values()
        kept = [each for each in sorted(own.views.kept) if own.table[each, REAL] > _LEAST_REAL]
        exists = torch.tensor(own.table[kept, REAL].clip(0, 1), dtype=torch.float32)
        return Survey(_house_of(own, kept), exists, _views_of(own, kept, self._eyes), spawn)


def _house_of(own: Map, instances: list[int]) -> House:
    """It has one room of each type, since a question names a room only if it is the only one."""
    types = [own.room_names.names[column] for column in own.survey.types.argmax(axis=1)]
    names = sorted(set(types))
    boxes = {instance: box_of(own.table[instance]) for instance in instances}
    items = []
    for number, (instance, box) in enumerate(boxes.items()):
        holder, chance = holder_of(own, instance)
        is_held = chance > 0.5 and holder in boxes and boxes[holder].bottom < box.bottom
        parent = instances.index(holder) if is_held and holder is not None else None
        room = names.index(types[own.homes[instance]])
        items.append(evolve(box, id=number, category="object", room=room, parent=parent))
    rooms = tuple(Room(number, name, _NO_WALLS) for number, name in enumerate(names))
    return House("the map", rooms, tuple(items), ())


def _views_of(own: Map, instances: list[int], eyes: Eyes) -> StackedViews:
    views = stacked(
        [[view for _, view in own.views.kept[instance]] for instance in instances], eyes
    )
    return StackedViews(*(part.cpu() for part in views._replace(pictures=views.pictures.half())))


def true_objects(survey: Survey, house: House) -> list[Item | None]:
    """For each object of a survey, the annotated one that its box fits best, if any does.

    This is ground truth. It is for scoring, and for the baseline that learns from labels.
    """
    centers = np.array([item.center for item in house.objects]).reshape(-1, 3)
    reaches = np.array([math.hypot(*item.size) for item in house.objects])
    matched: list[Item | None] = []
    for item in survey.house.objects:
        [(x, z)] = place(((item.center[0], item.center[2]),), *survey.spawn)
        apart = np.linalg.norm(centers - (x, item.center[1], z), axis=1) / (reaches + 0.1)
        misfits = 2 * apart + np.abs(np.log(math.hypot(*item.size) / reaches))
        is_fit = len(misfits) and misfits.min() < 0.6
        matched.append(house.objects[int(misfits.argmin())] if is_fit else None)
    return matched
