"""Train a room navigator with Stable-Baselines3's PPO, and bind it to a slot.

python examples/gymnasium/ppo.py runs/ppo.safetensors 100000
mteqa eval standard --split val --agent oracle \
  --use nav_room.navigate=examples/gymnasium/ppo.py:Navigator,weights=runs/ppo.safetensors
"""

import sys
from pathlib import Path

import gymnasium
import torch
from safetensors.torch import load_model, save_model
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import mteqa.gym

SENSES = {"sensors": ["depth", "collision"], "resolution": 12}


def make_model():
    def make():
        return gymnasium.make("mteqa/Navigate-v0", target="room", **SENSES)

    envs = make_vec_env(make, n_envs=8, seed=0)
    return PPO("MultiInputPolicy", envs, n_steps=128, batch_size=256, ent_coef=0.01, seed=0)


class Navigator(mteqa.gym.Navigator):
    def __init__(self, weights):
        self.network = make_model().policy
        load_model(self.network, weights)
        super().__init__(self.act, **SENSES)

    def act(self, observation, rng):
        with torch.no_grad():
            given = self.network.obs_to_tensor(observation)[0]
            chances = self.network.get_distribution(given).distribution.probs[0]
        return rng.choices(range(3), chances.tolist())[0]


if __name__ == "__main__":
    out, steps = Path(sys.argv[1]), int(sys.argv[2])
    out.parent.mkdir(parents=True, exist_ok=True)
    save_model(make_model().learn(steps).policy, out)
