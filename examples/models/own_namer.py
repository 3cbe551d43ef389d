"""A network of your own that names objects. It learns from questions and their answers alone.

mteqa train examples/models/own_namer.yaml --data questions.csv --out runs/namer
mteqa ask "What color is the bed?" --house seed:7 --agent runs/namer:trust=true
"""

from torch import nn


class Namer(nn.Module):
    """From each view of an object to the logits of its category and of its colour."""

    def __init__(self, categories, colors, width=192):
        super().__init__()
        self.shape = nn.Sequential(
            nn.Conv2d(3, 24, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Conv2d(24, 32, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32 * 6 * 6, width),
        )
        self.size = nn.Sequential(nn.Linear(4, width), nn.ReLU(), nn.Linear(width, width))
        self.category = nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, categories))
        self.paint = nn.Sequential(nn.Conv2d(3, 32, 1), nn.ReLU())
        self.color = nn.Sequential(nn.Linear(32, 64), nn.ReLU(), nn.Linear(64, colors))

    def forward(self, pictures, sizes):
        """`pictures` is (views, 6, 24, 24), and `sizes` is (views, 4)."""
        rgb, mask = 4 * pictures[:, :3] - 2, pictures[:, 3:4]
        paint = (self.paint(rgb) * mask).sum(dim=(2, 3)) / (mask.sum(dim=(2, 3)) + 1)
        return self.category(self.shape(pictures[:, 3:]) + self.size(sizes)), self.color(paint)
