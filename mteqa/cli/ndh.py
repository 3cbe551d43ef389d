"""mteqa ndh"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mteqa.cli import dialog, options, tasks
from mteqa.cli.output import Output, command, table
from mteqa.cli.traces import wanted_files
from mteqa.files.paths import user_path

_episodes = tasks.file_option("episodes", "F", "NDH instances, or CVDN dialogs.", required=True)
_HEADINGS = "n", "goal progress, m", "path length, m", "success", "SPL"


def _row(name: str, own: dict[str, Any]) -> tuple[object, ...]:
    shares = ("-" if own[each] is None else f"{own[each]:.1%}" for each in ("success", "spl"))
    return (
        name,
        own["n"],
        tasks.mean(own, "goal_progress"),
        tasks.mean(own, "path_length"),
        *shares,
    )


def _scores(summary: dict[str, Any]) -> str:
    parts = [("with dialog", summary["with_dialog"]), ("without", summary["without_dialog"])]
    rows = [_row(name, own) for name, own in [("all", summary), *parts] if own["n"]]
    notes = f"Intervals are 95%. Success and SPL are under {summary['supervision']} supervision."
    notes += f"\n{summary['generated']:,} of the instances are from generated dialogs." * bool(
        summary["generated"]
    )
    return f"{table([('', *_HEADINGS), *rows], '<><<>>')}\n{notes}"


@command
@_episodes
@tasks.agent("follower", dialog.AGENTS)
@dialog.supervision
@tasks.file_option("out", "F.json", "Write the trajectories in the official format.")
@options.overwrite
@click.option("--shuffle-dialogs", is_flag=True, help="Give each instance another's dialog.")
@options.limit
@options.workers
@dialog.sights
@dialog.graphs
def run(episodes: Path, **flags: Any) -> Output:
    """Run an agent on every instance, and score it."""
    from mteqa.api.dialog import run_ndh

    summary = run_ndh(episodes, **flags)
    title = " --use ".join([summary["agent"], *summary["use"]]) + f" on {episodes}"
    return tasks.concluded(summary, title + ", shuffled" * summary["shuffled"], _scores(summary))


@command
@click.argument("instance", type=int)
@_episodes
@tasks.agent("follower", dialog.AGENTS)
@dialog.supervision
@tasks.files
@dialog.sights
@dialog.graphs
def trace(instance: int, episodes: Path, **flags: Any) -> Output:
    """Run the instance with one inst_idx, and show its program."""
    from mteqa.api.dialog import trace_ndh

    wanted = wanted_files(flags, episodes, flags["objects"])
    return tasks.present(trace_ndh(episodes, instance, **flags), wanted)


@command
@click.argument("results", type=options.PATH)
@_episodes
@dialog.supervision
@options.limit
@options.seed
@dialog.graphs
def score(results: Path, episodes: Path, **flags: Any) -> Output:
    """Score a result file in the official format."""
    from mteqa.api.dialog import score_ndh

    summary = score_ndh(results, episodes, **flags)
    return Output(summary, _scores(summary))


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
    from mteqa.api.dialog import score_ndh

    found = score_ndh(results, episodes, **flags)
    runs = [("", *_HEADINGS), *(_row(name, own) for name, own in found["runs"].items())]
    tests = [("A", "B", "B - A, m", "p", "corrected", "")]
    for each in found["tests"]:
        figures = f"{each['difference']:+.2f}", f"{each['p']:.2g}", f"{each['corrected_p']:.2g}"
        tests.append((each["a"], each["b"], *figures, "significant" * each["significant"]))
    return Output(found, f"{table(runs, '<><<>>')}\n\n{table(tests, '<<>>><')}")


@command
@click.argument("dialogs", type=options.PATH)
@tasks.file_option("out", "F.json", "The instances.", required=True)
@options.overwrite
@dialog.graphs
def extract(dialogs: Path, out: Path, overwrite: bool, **flags: Any) -> Output:
    """Cut CVDN dialogs into NDH instances."""
    from mteqa.api.dialog import open_scans
    from mteqa.files.outputs import fresh
    from mteqa.tasks.dialog.records import instances_of, read_games, write_records

    file, scans = fresh(out, ".json", overwrite, dialogs), open_scans(**flags)
    games = read_games(user_path(dialogs), scans)
    instances = instances_of(games, scans)
    write_records(file or out, (each.to_json() for each in instances))
    text = f"{len(instances):,} instances from {len(games):,} dialogs, written to {out}"
    return Output({"dialogs": len(games), "instances": len(instances)}, text)


def _size(name: str, default: int, help_: str) -> Callable[[Any], Any]:
    return click.option(f"--{name}", metavar="N", type=options.COUNT, default=default, help=help_)


@command
@tasks.file_option("episodes", "F", "To learn from. May be repeated.", required=True, multiple=True)
@tasks.file_option("out", "DIR", "The same command resumes here.", required=True)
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
    from attrs import fields_dict

    from mteqa.agents.training.seq2seq import Seq2SeqRecipe, train_seq2seq
    from mteqa.api.dialog import open_scans
    from mteqa.tasks.dialog.records import read_instances, supervision_named

    flags["supervision"] = supervision_named(flags["supervision"])
    recipe = Seq2SeqRecipe(**{name: flags.pop(name) for name in fields_dict(Seq2SeqRecipe)})
    scans = open_scans(**flags)
    instances = [each for path in episodes for each in read_instances(user_path(path), scans)]
    card = train_seq2seq(recipe, instances, scans, user_path(out), device, overwrite, True)
    took = f"{len(instances):,} instances, {card['seconds'] / 60:.1f} minutes"
    return Output(card, f"{took}. Written to {out}")


ndh = click.Group(
    "ndh",
    [run, trace, score, compare, extract, train],
    help="Navigation from dialog history, on Matterport's graphs or in our houses.",
)
