import torch

import mteqa


class Constant(mteqa.ModelKind):
    """Learns to say red."""

    def build(self, recipe, data):
        return torch.nn.ParameterList([torch.zeros(())])

    def stages(self, model, run):
        yield mteqa.Stage("only", 1, 1, 0.1, lambda number, rng: iter([{"loss": -model[0]}]))

    def module(self, model):
        return lambda call: "red" if model[0] > 0 else "blue"
