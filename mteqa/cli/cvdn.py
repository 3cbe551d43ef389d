"""mteqa cvdn"""

from typing import Any

import click

from mteqa.cli import dialog, options, tasks
from mteqa.cli.output import Output, command, table
from mteqa.cli.traces import wanted_files
from mteqa.errors import InputError

_shared = options.together(
    click.option(
        "--guide", metavar="G", default="oracle", help="oracle, oracle:noise=P, person or a module."
    ),
    tasks.file_option("out", "F.json", "Keep the dialogs in CVDN's format."),
    tasks.file_option("regions", "DIR", "CVDN's files of regions, if not beside the graphs."),
    dialog.sights,
    dialog.graphs,
)


@command
@click.option("--house", metavar="H", help=options.HOUSE_NAMES)
@click.option("--scan", metavar="ID", help="One of --graphs, in place of a house.")
@click.option("--target", metavar="NAME", help="By default, one that is drawn.")
@tasks.agent("follower", dialog.AGENTS)
@tasks.files
@_shared
def play(house: str | None, scan: str | None, **flags: Any) -> Output:
    """Play one game: find the room that a hint is about, asking a guide on the way."""
    from mteqa.api import dialog as api

    if bool(house) == bool(scan):
        raise InputError("Give either --house H, or --scan ID with --graphs DIR.")
    wanted = wanted_files(flags, house, flags["objects"], flags["out"])
    return tasks.present(api.play(str(house or scan), **flags), wanted)


@command
@click.option("--houses", metavar="SET", help="Our houses, in place of every scan of --graphs.")
@click.option("--games", metavar="N", type=options.COUNT, default=100, help="How many to play.")
@tasks.file_option("apart-from", "F", "Keep out of the scans of these instances.", multiple=True)
@tasks.agent("oracle:noise=0.15", dialog.AGENTS)
@options.overwrite
@options.workers
@_shared
def generate(houses: str | None, games: int, **flags: Any) -> Output:
    """Play many games, to score a pair of players or to make training data."""
    from mteqa.api.dialog import generate_games

    summary = generate_games(houses, games, **flags)
    rows = [
        (
            name.replace("_", " "),
            tasks.mean(summary, name, ".1%" if name in ("success", "spl") else ".1f"),
        )
        for name in summary["intervals"]
    ]
    title = f"{summary['agent']}: {summary['n']:,} generated games in {summary['scans']:,} places"
    return tasks.concluded(summary, title, table(rows, "<<"))


cvdn = click.Group("cvdn", [play, generate], help="The cooperative game of navigation by dialog.")
