"""A run that is interrupted and resumed against one that never stopped."""

import copy
from contextlib import closing

import pytest
import torch
from safetensors.torch import load_file
from torch import nn

import mteqa
from mteqa.errors import FileError
from mteqa.files.tensors import read_tensors, write_tensors
from mteqa.training import loop
from mteqa.training.loop import Log, Stage, fit


def network(layout):
    torch.manual_seed(0)
    layers = nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Conv2d(4, 5, 3), nn.Conv2d(5, 2, 1)
    return nn.Sequential(*layers).to(memory_format=layout)


def trained(model, folder, muon=False, interrupt_at=None):
    """Its weights after four rounds. With `muon`, AdamW keeps all but the middle convolution."""

    def learn(number, _):
        if number == interrupt_at:
            raise KeyboardInterrupt
        for _ in range(3):
            yield {"error": (model(torch.randn(4, 3, 8, 8)) - 1).square().mean()}

    matrices = [model[2].weight] if muon else []
    stage = Stage("fit", 4, 3, 0.01, learn, matrices=matrices, settings={"seed": 0})
    folder.mkdir(exist_ok=True)
    with closing(Log(folder)) as log:
        fit(model, stage, folder, log, show=False)
    return model.state_dict()


@pytest.mark.parametrize("muon", [False, True])
@pytest.mark.parametrize("layout", [torch.channels_last, torch.contiguous_format])
def test_a_resumed_run_ends_with_the_weights_of_one_that_never_stopped(tmp_path, layout, muon):
    whole = trained(network(layout), tmp_path / "whole", muon)
    with pytest.raises(KeyboardInterrupt):
        trained(network(layout), tmp_path / "cut", muon, interrupt_at=2)
    resumed = trained(network(layout), tmp_path / "cut", muon)
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_a_moment_of_the_wrong_size_is_refused(tmp_path):
    """Fused AdamW would write beyond its end."""
    with pytest.raises(KeyboardInterrupt):
        trained(network(torch.channels_last), tmp_path, interrupt_at=1)
    path = tmp_path / "fit.safetensors"
    tensors, header = read_tensors(path, loop.FORMAT, loop.VERSION)
    write_tensors(path, tensors | {"0/0/exp_avg": torch.zeros(1)}, header)
    with pytest.raises(FileError, match=r"damaged.*exp_avg.*shape"):
        trained(network(torch.channels_last), tmp_path)


@pytest.mark.parametrize("complete", [True, False])
def test_ppo_resumes_with_its_optimiser_and_its_scale_of_rewards(tmp_path, monkeypatch, complete):
    """The checkpoints of release 0.1.0 hold neither, and start both afresh."""
    from stable_baselines3 import PPO

    starts, real = [], PPO.learn

    def learn(model, *arguments, **options):
        scale, moments = model.env.ret_rms, model.policy.optimizer.state_dict()["state"]
        starts.append((copy.deepcopy(moments), [float(scale.var), scale.count]))
        if len(starts) == 2:
            raise KeyboardInterrupt
        return real(model, *arguments, **options)

    monkeypatch.setattr(PPO, "learn", learn)
    recipe, path = tmp_path / "r.yaml", tmp_path / "run" / "checkpoints" / "ppo.safetensors"
    recipe.write_text("data: seed:1..2\nexplorer: {reward: coverage, rounds: 2, steps: 1}")
    with pytest.raises(KeyboardInterrupt):
        mteqa.train(recipe, tmp_path / "run", progress=False)
    if not complete:
        tensors, header = read_tensors(path, loop.FORMAT, loop.VERSION)
        write_tensors(path, {k: v for k, v in tensors.items() if k.startswith("model/")}, header)
    mteqa.train(recipe, tmp_path / "run", progress=False)
    fresh, interrupted, resumed = starts
    assert interrupted[0]
    torch.testing.assert_close(resumed, interrupted if complete else fresh, rtol=0, atol=0)
    # A round is two passes over 8 x 128 steps, in batches of 64.
    assert load_file(path)["1/0/step"] == (64 if complete else 32)
