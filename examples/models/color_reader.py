"""A new kind of model: a small network that names the colour of the object in the middle of a view.

    mteqa train examples/models/color_reader.yaml --out runs/colors
    mteqa ask "What color is the bed?" --house seed:7 --agent oracle \\
        --use query=runs/colors:trust=true
"""

import numpy as np
import torch
from attrs import frozen
from torch import nn

import mteqa

COLORS = list(mteqa.COLORS)
SIDE = 16


@frozen(kw_only=True)
class ColorRecipe(mteqa.Recipe):
    width: int = 64
    rounds: int = 5


def as_batch(frames):
    return torch.tensor(np.stack(frames)).permute(0, 3, 1, 2) / 255 - 0.5


def best_views(house_name):
    """The best view of each object in a house, with the number of its colour."""
    simulator, house = mteqa.open_simulator("builtin"), mteqa.load_house(house_name)
    sensors = mteqa.Sensors(frozenset({"rgb"}), SIDE, SIDE)
    for item in house.objects:
        if item.volume > 0.02 and (view := simulator.planner(house).best_view(item)):
            [seen] = simulator.observe(simulator.reset([house], [view.pose]), sensors)
            yield seen["rgb"], COLORS.index(item.color)


class ColorReader(mteqa.ModelKind):
    recipe = ColorRecipe

    def build(self, recipe, data):
        return nn.Sequential(
            nn.Conv2d(3, recipe.width, 1),
            nn.ReLU(),
            nn.AvgPool2d(4),
            nn.Flatten(),
            nn.Linear(recipe.width * (SIDE // 4) ** 2, len(COLORS)),
        )

    def stages(self, model, run):
        examples = [each for name in mteqa.house_names(run.data) for each in best_views(name)]

        def learn(round_number, rng):
            for _ in range(100):
                frames, colors = zip(*rng.choices(examples, k=64), strict=True)
                logits, labels = model(as_batch(frames).to(run.device)), torch.tensor(colors)
                yield {"color": nn.functional.cross_entropy(logits, labels.to(run.device))}

        yield mteqa.Stage("colors", run.recipe.rounds, 100, learning_rate=0.01, learn=learn)

    def module(self, model):
        @mteqa.module(sensors=["rgb"], resolution=SIDE, signatures=["(Object, color) -> Color"])
        def read_color(call):
            batch = as_batch([call.args[0].view["rgb"]]).to(model[0].weight.device)
            chance, number = model(batch)[0].softmax(0).max(0)
            return mteqa.Reading(COLORS[number], chance.item())

        return read_color
