from torch import nn


class Namer(nn.Module):
    def __init__(self, categories, colors):
        super().__init__()
        self.category, self.color = nn.Linear(4, categories), nn.Linear(4, colors)

    def forward(self, pictures, sizes):
        return self.category(sizes), self.color(sizes)
