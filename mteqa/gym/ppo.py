"""Training an explorer with Stable-Baselines3's PPO, at the EED paper's settings."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import gymnasium
import torch

from mteqa.agents.description import EXPLORER
from mteqa.agents.stored_explorer import write_explorer
from mteqa.agents.training import ranks
from mteqa.agents.training.course import Course, follow
from mteqa.agents.training.loop import Losses, Stage
from mteqa.agents.training.task_recipes import ExplorerRecipe, Houses
from mteqa.errors import InputError, lacking
from mteqa.modules.devices import device_named

try:
    from stable_baselines3 import PPO
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
except ImportError:
    raise lacking("stable-baselines3", "ppo") from None

_AT_ONCE = 8
_SETTINGS = {"n_steps": 128, "n_epochs": 2, "clip_range": 0.2, "gamma": 0.99, "gae_lambda": 0.95}


def train_explorer(
    recipe: ExplorerRecipe, out: Path, device: str, overwrite: bool, show: bool
) -> dict[str, Any]:
    """A checkpoint has the weights, PPO's optimiser and the scale of the rewards. The episodes
    that were under way are not stored, so a resumed run goes on with new ones."""
    if ranks.count() > 1:
        raise InputError(
            "PPO is Stable-Baselines3's, which runs in one process. Leave out torchrun."
        )

    def learn(run: Course[Houses]) -> list[dict[str, Any]]:
        def make() -> Any:
            env = gymnasium.make("mteqa/Explore-v0", reward=recipe.reward, houses=recipe.data)
            return Monitor(env, info_keywords=("explored",))

        # The rewards differ a hundredfold in size, so each is scaled by its own returns.
        envs = VecNormalize(DummyVecEnv([make] * _AT_ONCE), norm_obs=False)
        sizes = {"learning_rate": recipe.learning_rate, "batch_size": 64, "ent_coef": 0.01}
        seeded = {"seed": recipe.seed % 2**32, "device": run.device}
        model = PPO("MultiInputPolicy", envs, **_SETTINGS, **sizes, **seeded)
        scale = envs.ret_rms
        returns = _statistics(scale)

        def round_(number: int, rng: Random) -> Iterator[Losses]:
            if number and not model.num_timesteps:
                # It has resumed. With the recipe's seed, it would walk the first round's episodes.
                model.set_random_seed(rng.getrandbits(31))
                scale.mean, scale.var, scale.count = returns.tolist()
            model.learn(recipe.steps, reset_num_timesteps=False)
            returns.copy_(_statistics(scale))
            ended = list(model.ep_info_buffer)[-2 * _AT_ONCE :]
            names = {"reward": "r", "explored": "explored"} if ended else {}
            yield {k: torch.tensor(fmean(each[v] for each in ended)) for k, v in names.items()}

        stage = Stage(
            name="ppo",
            settings=run.basis | recipe.to_json(),
            rounds=recipe.rounds,
            updates=1,
            learning_rate=recipe.learning_rate,
            learn=round_,
            own_optimisers=[model.policy.optimizer],
            carried={"returns": returns},
        )
        lines = [run.fit(model.policy, stage)]
        layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
        write_explorer(run.out / EXPLORER, layers, run.card(lines))
        return lines

    run = Course(recipe, out, device_named(device), Houses(recipe.data), show)
    return follow(run, learn, [EXPLORER], overwrite)


def _statistics(scale: Any) -> torch.Tensor:
    """The mean, the variance and the count of the returns that rewards are scaled by."""
    return torch.tensor([float(scale.mean), float(scale.var), scale.count], dtype=torch.float64)
