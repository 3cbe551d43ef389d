"""Farama's MiniGrid as a simulator, with an agent for it. It needs `pip install minigrid`.

    mteqa ask "What color is the key?" --house MiniGrid-DoorKey-8x8-v0 \\
        --simulator examples/simulators/minigrid_world.py:MiniGrid \\
        --agent examples/simulators/minigrid_world.py:looker
"""

from copy import deepcopy

import gymnasium
import numpy as np
from attrs import field, frozen
from minigrid.core.constants import IDX_TO_COLOR, OBJECT_TO_IDX
from PIL import Image

import mteqa


@frozen
class State:
    """A state must never change, so each step is taken in a copy of the environment."""

    history: tuple
    env: gymnasium.Env = field(eq=False)

    def to_json(self):
        x, y = self.env.agent_pos
        return {"x": int(x), "y": int(y), "heading": int(self.env.agent_dir)}


class MiniGrid:
    actions = ("turn_left", "turn_right", "move_forward")  # In the order of MiniGrid's numbers.
    sensors = ("rgb", "cells")
    privileged_sensors = ()

    def open_place(self, name):
        return gymnasium.spec(name).id

    def spawn(self, place, rng):
        return rng.randrange(2**31)  # MiniGrid lays out a level, and the agent in it, by a seed.

    def reset(self, places, spawns):
        states = []
        for name, seed in zip(places, spawns, strict=True):
            env = gymnasium.make(name).unwrapped
            env.reset(seed=seed)
            states.append(State((name, seed), env))
        return states

    def step(self, states, actions):
        stepped = []
        for state, action in zip(states, actions, strict=True):
            env = deepcopy(state.env)
            env.step(self.actions.index(action))
            stepped.append(State((*state.history, action), env))
        return stepped

    def observe(self, states, sensors):
        return [{name: read(s.env, name, sensors) for name in sensors.names} for s in states]


def read(env, name, sensors):
    if name == "cells":
        return env.gen_obs()["image"]  # The kind, colour and state of the 7 x 7 cells ahead.
    frame = Image.fromarray(env.get_frame(agent_pov=True, tile_size=16))
    return np.asarray(frame.resize((sensors.width, sensors.height)))


@mteqa.module(sensors=["cells"], slots=["navigate", "select", "query"])
def looker(call):
    """Wanders until the thing is in view, and then reads its colour."""
    cells = call.observation["cells"]
    found = cells[cells[..., 0] == OBJECT_TO_IDX[call.phrase]]
    if call.slot == "navigate":
        return call.rng.choice(["turn_left", "move_forward", "move_forward"])
    if call.slot == "select":
        return len(found) > 0
    return IDX_TO_COLOR[found[0, 1]] if len(found) else mteqa.Unknown("it is not in view")
