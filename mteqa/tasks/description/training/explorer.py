"""Training an explorer with Stable-Baselines3's PPO, at the EED paper's settings."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from attrs import frozen

from mteqa.errors import InputError, lacking
from mteqa.files.schema import Count, Positive
from mteqa.tasks.description.modules.policy import Policy
from mteqa.tasks.description.modules.weights import read_explorer, write_explorer
from mteqa.training import distributed
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Losses, Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TRAINING_HOUSES, Houses, TrainingRun

_AT_ONCE = 8
_SETTINGS = {"n_steps": 128, "n_epochs": 2, "clip_range": 0.2, "gamma": 0.99, "gae_lambda": 0.95}


@frozen(kw_only=True)
class ExplorerRecipe(Recipe):
    """The learning rate is that of the EED paper."""

    data: Nearby = TRAINING_HOUSES
    reward: str = "envdescriber"
    rounds: Count = 10
    steps: Count = 40_960
    """In each round."""
    learning_rate: Positive = 2.5e-4


class ExplorerKind(ModelKind):
    """A checkpoint has the weights, PPO's optimiser and the scale of the rewards. The episodes
    that were under way are not stored, so a resumed run goes on with new ones."""

    recipe = ExplorerRecipe
    files = ("explorer.safetensors",)

    def open_data(self, recipe: ExplorerRecipe, show: bool) -> Houses:
        if distributed.count() > 1:
            raise InputError("Stable-Baselines3's PPO runs in one process. Leave out torchrun.")
        return Houses(recipe.data)

    def load(self, path: Path, device: str = "cpu") -> Policy:
        return read_explorer(path)

    def train(self, run: TrainingRun[Houses]) -> None:
        run.require_stage(["ppo"])
        recipe, model = run.recipe, _ppo(run.recipe, run.device)
        scale = model.env.ret_rms
        returns = _statistics(scale)

        def learn(number: int, rng: Random) -> Iterator[Losses]:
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
            rounds=recipe.rounds,
            updates=1,
            learning_rate=recipe.learning_rate,
            learn=learn,
            own_optimisers=[model.policy.optimizer],
            carried={"returns": returns},
        )
        run.fit(model.policy, stage)
        layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
        write_explorer(run.out / self.files[0], layers, run.card())


def _ppo(recipe: ExplorerRecipe, device: torch.device) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise lacking("gymnasium", "gym") from None
    try:
        from stable_baselines3 import PPO
        from stable_baselines3.common.monitor import Monitor
        from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize
    except ImportError:
        raise lacking("stable-baselines3", "ppo") from None

    def make() -> Any:
        env = gymnasium.make("mteqa.gym:mteqa/Explore-v0", reward=recipe.reward, houses=recipe.data)
        return Monitor(env, info_keywords=("explored",))

    # The rewards differ a hundredfold in size, so each is scaled by its own returns.
    envs = VecNormalize(DummyVecEnv([make] * _AT_ONCE), norm_obs=False)
    sizes = {"learning_rate": recipe.learning_rate, "batch_size": 64, "ent_coef": 0.01}
    return PPO(
        "MultiInputPolicy", envs, **_SETTINGS, **sizes, seed=recipe.seed % 2**32, device=device
    )


def _statistics(scale: Any) -> torch.Tensor:
    """The mean, the variance and the count of the returns that rewards are scaled by."""
    return torch.tensor([float(scale.mean), float(scale.var), scale.count], dtype=torch.float64)
