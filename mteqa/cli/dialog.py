"""The flags that mteqa ndh and mteqa cvdn share."""

import click

from mteqa.cli import options

graphs = options.together(
    options.file("graphs", "DIR", "The folder of Matterport connectivity files."), options.world
)
sights = options.together(
    options.file(
        "objects", "F", "Object labels for each viewpoint. Results mark them as privileged."
    ),
    options.file("features", "F.tsv", "Precomputed features, such as ResNet's."),
)
supervision = click.option(
    "--supervision",
    metavar="S",
    default="mixed",
    help="oracle, navigator or mixed: the path whose end a learner, and success, aim at.",
)
AGENTS = "follower, shortest, random, wander, person, a folder from ndh train, a module or YAML."
