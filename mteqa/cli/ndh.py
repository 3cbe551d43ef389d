"""mteqa ndh"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mteqa.cli import dialog, options
from mteqa.cli.output import Output, command, table
from mteqa.cli.runs import drawn, present_run, run_options
from mteqa.cli.traces import episode_files, present, wanted_files
from mteqa.files.paths import user_path

_episodes = options.file("episodes", "F", "NDH instances, or CVDN dialogs.", required=True)


@command
@_episodes
@options.player("follower", dialog.AGENTS)
@dialog.supervision
@run_options("Or name a .json file, for the trajectories in the official format.")
@click.option("--shuffle-dialogs", is_flag=True, help="Give each instance another's dialog.")
@dialog.sights
@dialog.graphs
def run(episodes: Path, **flags: Any) -> Output:
    """Run an agent on every instance, and score it."""
    from mteqa.tasks.dialog.api import run_ndh
    from mteqa.tasks.dialog.scoring import score_table

    summary = run_ndh(episodes, **flags)
    return present_run(summary, [score_table(summary)], flags)


@command
@click.argument("instance", type=int)
@_episodes
@options.player("follower", dialog.AGENTS)
@dialog.supervision
@episode_files
@dialog.sights
@dialog.graphs
def trace(instance: int, episodes: Path, **flags: Any) -> Output:
    """Run the instance with one inst_idx, and show its program."""
    from mteqa.tasks.dialog.api import trace_ndh

    wanted = wanted_files(flags, episodes, flags["objects"])
    return present(trace_ndh(episodes, instance, **flags), wanted)


@command
@click.argument("results", type=options.PATH)
@_episodes
@dialog.supervision
@options.limit
@options.seed
@dialog.graphs
def score(results: Path, episodes: Path, **flags: Any) -> Output:
    """Score a result file in the official format."""
    from mteqa.tasks.dialog.api import score_ndh
    from mteqa.tasks.dialog.scoring import score_table

    summary = score_ndh(results, episodes, **flags)
    return Output(summary, *drawn([score_table(summary)]))


@command
@click.argument("results", type=options.PATH, nargs=-1, required=True)
@_episodes
@dialog.supervision
@options.limit
@options.seed
@dialog.graphs
def compare(results: tuple[Path, ...], episodes: Path, **flags: Any) -> Output:
    """Test each pair of result files for a difference in goal progress.

    The paired t-tests are corrected together, by Benjamini and Yekutieli's procedure.
    """
    from mteqa.tasks.dialog.api import score_ndh
    from mteqa.tasks.dialog.scoring import score_rows

    found = score_ndh(results, episodes, **flags)
    runs = score_rows(found["runs"])
    tests = [("A", "B", "B - A, m", "p", "corrected", "")]
    for each in found["tests"]:
        figures = f"{each['difference']:+.2f}", f"{each['p']:.2g}", f"{each['corrected_p']:.2g}"
        tests.append((each["a"], each["b"], *figures, "significant" * each["significant"]))
    return Output(found, f"{table(runs, '<><<>>')}\n\n{table(tests, '<<>>><')}")


@command
@click.argument("dialogs", type=options.PATH)
@options.file("out", "F.json", "The instances.", required=True)
@options.overwrite
@dialog.graphs
def extract(dialogs: Path, out: Path, overwrite: bool, **flags: Any) -> Output:
    """Cut CVDN dialogs into NDH instances."""
    from mteqa.files.outputs import fresh
    from mteqa.tasks.dialog.api import open_scans
    from mteqa.tasks.dialog.records import instances_of, read_games, write_records

    file, scans = fresh(out, ".json", overwrite, dialogs), open_scans(**flags)
    games = read_games(user_path(dialogs), scans)
    instances = instances_of(games, scans)
    write_records(file or out, (instance.to_json() for instance in instances))
    text = f"{len(instances):,} instances from {len(games):,} dialogs, written to {out}"
    return Output({"dialogs": len(games), "instances": len(instances)}, text)


def _size(name: str, default: int, help_: str) -> Callable[[Any], Any]:
    return click.option(f"--{name}", metavar="N", type=options.COUNT, default=default, help=help_)


@command
@options.file("episodes", "F", "To learn from. May be repeated.", required=True, multiple=True)
@options.file("out", "DIR", "The same command resumes here.", required=True)
@dialog.supervision
@click.option("--history", default="all", help="none, target, answer, exchange or all.")
@click.option("--blind", is_flag=True, help="Zeros in place of every view.")
@click.option("--nav-history", is_flag=True, help="Also encode the views of the walk so far.")
@click.option("--face-arrival", is_flag=True, help="Start facing the way of the last hop.")
@_size("hidden", 512, "The width of each LSTM.")
@_size("embedding", 256, "Of words.")
@click.option("--dropout", default=0.5, help="The share of units dropped in training.")
@_size("iterations", 20_000, "Rounded up to a multiple of 50.")
@_size("batch", 100, "Instances in each update.")
@click.option("--learning-rate", default=1e-4, help="At its peak.")
@options.seed
@options.device
@options.overwrite
@dialog.sights
@dialog.graphs
def train(
    episodes: tuple[Path, ...], out: Path, device: str, overwrite: bool, **flags: Any
) -> Output:
    """Train the paper's sequence-to-sequence model, to use with --agent DIR."""
    from mteqa.tasks.dialog.training import Seq2SeqRecipe
    from mteqa.training import api

    first, *more = map(str, episodes)
    given: dict[str, Any] = {
        key: str(value) if isinstance(value, Path) else value
        for key, value in flags.items()
        if value is not None
    }
    recipe = Seq2SeqRecipe(data=first, more_data=more, **given)
    card = api.train(recipe, out, kind="seq2seq", device=device, overwrite=overwrite)
    return Output(card, f"{card['seconds'] / 60:.1f} minutes. Written to {out}")


ndh = click.Group(
    "ndh",
    [run, trace, score, compare, extract, train],
    help="Navigation from dialog history, on Matterport's graphs or in our houses.",
)
