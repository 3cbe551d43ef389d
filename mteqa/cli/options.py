"""The flags that several commands have."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

# Whether a path exists and can be read is for its reader to say, with the nearest name.
PATH = click.Path(readable=False, path_type=Path)
COUNT = click.IntRange(min=1)
HOUSE_NAMES = "seed:7, house.yaml, home.sh3d, house.json, houses.jsonl.gz#12 or habitat:SCENE."

house = click.option("--house", metavar="H", required=True, help=HOUSE_NAMES)
agent = click.option(
    "--agent",
    metavar="A",
    default="mapper",
    help="A built-in agent, a YAML file of bindings, a folder from train, "
    "or a module that answers by itself.",
)
use = click.option(
    "--use",
    metavar="KEY=MODULE",
    multiple=True,
    help="Bind a slot, an op or one instruction, as in select=oracle or "
    "4.navigate=mine.py:Navigator. May be repeated.",
)
ask = click.option(
    "--ask",
    metavar="WHEN",
    default="never",
    help="When a confused module asks: never, entropy, gradient or random. It is short for "
    "--use confusion=WHEN, and takes options, as in entropy:threshold=0.9,budget=3.",
)
seed = click.option("--seed", metavar="N", default=0, help="Seeds everything that is random.")
SPAWNS = (
    "paper: 10 actions from a target, with 50 steps an object and 120 a room. "
    "random: anywhere, with 500 steps a question."
)
paper_spawn = click.option("--spawn", metavar="paper|random", default="paper", help=SPAWNS)
random_spawn = click.option("--spawn", metavar="paper|random", default="random", help=SPAWNS)
limit = click.option(
    "--limit", metavar="N", type=COUNT, help="A seeded sample across types and houses."
)
workers = click.option("--workers", metavar="N", type=COUNT, default=1, help="Processes.")
all_workers = click.option(
    "--workers", metavar="N", type=COUNT, help="Processes; one a core by default."
)
ray = click.option(
    "--ray", metavar="ADDRESS", help="Work on a Ray cluster: its head's HOST:PORT, or auto."
)
assets = click.option(
    "--assets", metavar="FILE", type=PATH, help="ProcTHOR's asset-database.json, if not found."
)
simulator = click.option(
    "--simulator",
    metavar="S",
    help="builtin; habitat, the default for Habitat scenes; or your own, as FILE.py:NAME. "
    "Options follow a colon, as in builtin:depth_noise=0.01.",
)
scene_dataset = click.option(
    "--scene-dataset", metavar="CONFIG", type=PATH, help="The dataset of a habitat:SCENE."
)
furniture = click.option(
    "--furniture",
    metavar="DIR|F.sh3f",
    type=PATH,
    help="Draw objects with these glTF or OBJ models, or with a Sweet Home 3D library.",
)
look = click.option(
    "--look",
    metavar="flat|textured",
    help="Flat colours, or textures under baked light. "
    "Only designed homes and furnished are textured by default.",
)
textures = click.option(
    "--textures",
    metavar="DIR|F.sh3t",
    type=PATH,
    help="Photographs for the textured look, in place of our patterns.",
)
device = click.option("--device", metavar="cpu|cuda", default="cpu", help="Where torch trains.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace the results already there.")
language = click.option(
    "--language",
    metavar="FILE.py",
    multiple=True,
    help="Add the ops, attributes and question forms of a file or a plugin. May be repeated.",
)
report = click.option(
    "--report", metavar="F.html", type=PATH, help="Write one page that works offline."
)


def file(name: str, metavar: str, help_: str, **more: Any) -> Decorator:
    return click.option(f"--{name}", metavar=metavar, type=PATH, help=help_, **more)


def exports(what: str) -> Decorator:
    return together(
        file("latex", "F.tex", f"Write {what} as a LaTeX table."),
        file("figure", "F.pdf", f"Draw {what} as a vector figure, in PDF or SVG."),
    )


def player(default: str, known: str) -> Decorator:
    """--agent for a task with agents of its own, with --use and --seed."""
    return together(click.option("--agent", metavar="A", default=default, help=known), use, seed)


def together(*flags: Decorator) -> Decorator:
    return lambda function: reduce(lambda made, flag: flag(made), reversed(flags), function)


world = together(simulator, look, furniture, textures, scene_dataset, assets)
"""For every command that opens a house."""
