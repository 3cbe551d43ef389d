"""mteqa bench"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from mteqa.cli.options import Assets, Json, Seed, Spawn
from mteqa.cli.output import Output, command, table

app = Typer(help="Measure speed on this machine.", no_args_is_help=True, rich_markup_mode=None)


def _output(figures: dict[str, Any]) -> Output:
    rows = [
        (name.replace("_", " "), f"{value:,.{0 if value >= 100 or value % 1 == 0 else 1}f}")
        for name, value in figures.items()
    ]
    return Output(figures, table(rows, "<>"))


@app.command()
@command
def render(
    mesh: Annotated[Path | None, Option(metavar="F.glb", help="A scene, in place of H.")] = None,
    house: Annotated[str, Option(metavar="H")] = "seed:7",
    size: Annotated[int, Option(metavar="PX", min=1)] = 64,
    seed: Seed = 0,
    assets: Assets = None,
    as_json: Json = False,
) -> Output:
    """Frames a second: RGB, depth and ids at 90 degrees, from seeded poses inside the rooms."""
    from mteqa.tasks.speed import render_speed
    from mteqa.worlds.build import house_mesh
    from mteqa.worlds.sources import load_house

    if mesh is None:
        return _output(render_speed(house_mesh(load_house(house, assets)), size, seed))
    from mteqa.worlds.gltf import read_mesh

    return _output(render_speed(read_mesh(mesh), size, seed))


@app.command()
@command
def parse(as_json: Json = False) -> Output:
    """English questions parsed and checked a second."""
    from mteqa.tasks.speed import parse_speed

    return _output(parse_speed())


@app.command("eval")
@command
def evaluate(
    spawn: Spawn = "paper",
    workers: Annotated[int, Option(metavar="N", min=1)] = 1,
    limit: Annotated[int | None, Option(metavar="N", min=1)] = None,
    as_json: Json = False,
) -> Output:
    """Questions a second for the oracle on the test split of standard, with house set-up."""
    from mteqa.tasks.speed import evaluation_speed

    return _output(evaluation_speed(spawn, workers, limit))


@app.command()
@command
def generate(
    split: Annotated[str, Option(metavar="S", help="train, val, test or all.")] = "test",
    workers: Annotated[int | None, Option(metavar="N", min=1)] = None,
    as_json: Json = False,
) -> Output:
    """Seconds to build standard from its seeds."""
    from mteqa.tasks.speed import generation_speed
    from mteqa.worlds.compiled import threads

    return _output(generation_speed(split, workers or threads()))
