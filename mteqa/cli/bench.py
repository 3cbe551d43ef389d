"""mteqa bench"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.house import house_from, simulator_from
from mteqa.cli.output import Output, command, table
from mteqa.errors import InputError


def _output(figures: dict[str, Any]) -> Output:
    rows = [
        (
            name.replace("_", " "),
            f"{value:,.{0 if value >= 100 or value % 1 == 0 else 1 if value > 1 else 4}f}",
        )
        for name, value in figures.items()
    ]
    return Output(figures, table(rows, "<>"))


@command
@click.option("--mesh", metavar="F.glb", type=options.PATH, help="A scene, in place of the house.")
@click.option("--house", metavar="H", default="seed:7", help=options.HOUSE_NAMES)
@click.option("--size", metavar="PX", type=options.COUNT, default=64, help="The side of a frame.")
@options.seed
@options.world
def render(mesh: Path | None, house: str, size: int, seed: int, **flags: Any) -> Output:
    """Frames a second: RGB, depth and ids at 90 degrees, from seeded poses inside the rooms.

    Where habitat-sim is installed it draws the same frames, unless --simulator is builtin.
    """
    from importlib.util import find_spec

    from mteqa.tasks.eqa.speed import render_speed

    if mesh is not None and (flags["furniture"] or flags["textures"]):
        raise InputError("--furniture and --textures are for a house, and a --mesh has its own.")
    named, home = flags["simulator"], house_from(house, flags)
    if home.scan is not None:
        raise InputError(f"Only habitat-sim draws {house}. Give its stage's file as --mesh.")
    simulator = simulator_from(home, flags)
    both = simulator.kind == "habitat" if named else find_spec("habitat_sim") is not None
    figures = render_speed(mesh or home, simulator.renderer, size, seed, both)
    return _output(figures)


@command
def parse() -> Output:
    """English questions parsed and checked a second."""
    from mteqa.tasks.eqa.speed import parse_speed

    return _output(parse_speed())


@command
@options.paper_spawn
@options.workers
@options.limit
def evaluate(spawn: str, workers: int, limit: int | None) -> Output:
    """Questions a second for the oracle on the test split of standard, with house set-up."""
    from mteqa.tasks.eqa.speed import evaluation_speed

    return _output(evaluation_speed(spawn, workers, limit))


@command
@click.option("--split", metavar="S", default="test", help="train, val, test or all.")
@options.all_workers
def generate(split: str, workers: int | None) -> Output:
    """Seconds to build standard from its seeds."""
    from mteqa.tasks.eqa.speed import generation_speed
    from mteqa.worlds.compiled import threads

    return _output(generation_speed(split, workers or threads()))


bench = click.Group(
    "bench",
    {"render": render, "parse": parse, "eval": evaluate, "generate": generate},
    help="Measure speed on this machine.",
)
