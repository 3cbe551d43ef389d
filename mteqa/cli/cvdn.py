"""mteqa cvdn"""

from typing import Any

import click

from mteqa.cli import dialog, options
from mteqa.cli.output import Output, command
from mteqa.cli.runs import present_run, run_options
from mteqa.cli.traces import episode_files, present, wanted_files
from mteqa.errors import InputError

_shared = options.together(
    click.option(
        "--guide", metavar="G", default="oracle", help="oracle, oracle:noise=P, person or a module."
    ),
    options.file("regions", "DIR", "CVDN's files of regions, if not beside the graphs."),
    dialog.sights,
    dialog.graphs,
)


@command
@click.option("--house", metavar="H", help=options.HOUSE_NAMES)
@click.option("--scan", metavar="ID", help="One of --graphs, in place of a house.")
@click.option("--target", metavar="NAME", help="By default, one that is drawn.")
@options.player("follower", dialog.AGENTS)
@options.file("out", "F.json", "Keep the dialog in CVDN's format.")
@episode_files
@_shared
def play(house: str | None, scan: str | None, **flags: Any) -> Output:
    """Play one game: find the room that a hint is about, asking a guide on the way."""
    from mteqa.tasks.dialog import api as api

    if bool(house) == bool(scan):
        raise InputError("Give either --house H, or --scan ID with --graphs DIR.")
    wanted = wanted_files(flags, house, flags["objects"], flags["out"])
    return present(api.play(str(house or scan), **flags), wanted)


@command
@click.option("--houses", metavar="SET", help="Our houses, in place of every scan of --graphs.")
@click.option("--games", metavar="N", type=options.COUNT, default=100, help="How many to play.")
@options.file("apart-from", "F", "Keep out of the scans of these instances.", multiple=True)
@options.player("oracle:noise=0.15", dialog.AGENTS)
@run_options("Or name a .json file, for the dialogs in CVDN's format.")
@_shared
def generate(houses: str | None, games: int, **flags: Any) -> Output:
    """Play many games, to score a pair of players or to make training data."""
    from mteqa.tasks.dialog.api import generate_games
    from mteqa.tasks.dialog.task import Games

    summary = generate_games(houses, games, **flags)
    return present_run(summary, Games().tables(summary), flags)


cvdn = click.Group("cvdn", [play, generate], help="The cooperative game of navigation by dialog.")
