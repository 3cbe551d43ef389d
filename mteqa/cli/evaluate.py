"""mteqa eval"""

from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, say, table

_NAVIGATION = {
    "d_T": "d_T: metres from the object at the end",
    "d_delta": "d_delta: metres nearer than at the spawn",
    "h_T": "h_T: objects with an IoU ratio over 0.5",
    "iou_ratio": "IOU_T^r: mean IoU ratio",
    "stop_object": "stop_o: object searches ended by SELECT",
    "r_T": "r_T: room searches ended inside",
    "stop_room": "stop_r: room searches ended by SELECT",
    "episode_length": "ep_len: actions a question",
    "spl": "SPL, of right answers",
    "navigation_spl": "SPL, of reaching every target",
}
_NOT_SHARES = ("d_T", "d_delta", "iou_ratio", "episode_length", "spl", "navigation_spl")


@command
@click.argument("data")
@click.option(
    "--split", metavar="S", help="train, val, test or all. By default test; for a file, all."
)
@options.agent
@options.use
@options.paper_spawn
@options.limit
@options.seed
@click.option(
    "--batch", metavar="N", type=options.COUNT, default=128, help="Episodes run together."
)
@options.workers
@click.option(
    "--out",
    metavar="DIR",
    type=options.PATH,
    help="Keep each episode's result here. The same command resumes.",
)
@options.overwrite
@click.option(
    "--houses",
    metavar="DIR",
    type=options.PATH,
    help="Where the houses that a file names by id are.",
)
@options.assets
def evaluate(data: str, **flags: Any) -> Output:
    """Score an agent on a dataset, with the metrics of the MT-EQA paper.

    DATA is standard, a folder from generate, or a CSV or JSON Lines file of questions.
    """
    from mteqa.api import benchmarking

    summary = benchmarking.evaluate(data, **flags).summary
    for kind in "skipped", "disputed":
        for row in summary[f"{kind}_rows"]:
            say(f"{data}:{row['line']}: {kind}: {row['reason']}")
    for error, count in summary["errors"].items():
        say(f"{count} of the episodes: {error}")
    hopeless = summary["failed"] == summary["n"]
    return Output(summary, _tables(summary), "error: every episode failed." if hopeless else None)


def _tables(summary: dict[str, Any]) -> str:
    title = (
        f"{summary['agent']} on {summary['data']} ({summary['split']}), {summary['spawn']} spawns: "
        f"{summary['n']:,} questions in {summary['houses']:,} houses, {summary['seconds']:.1f} s"
    )
    groups = {"overall": summary, **summary["by_difficulty"]}
    answers = [("", "n", "accuracy", "95% interval", "forced", "95% interval", "unknown")]
    for name, group in [*groups.items(), *summary["by_type"].items()]:
        scores = (*_cells(group, "accuracy"), *_cells(group, "forced_accuracy"))
        answers.append((name, group["n"], *scores, group["abstained"]))
    parts = [title, table(answers, "<>><><>")]
    known = [key for key in _NAVIGATION if summary[key] is not None]
    if known:
        parts.append(table([(_NAVIGATION[key], *_cells(summary, key)) for key in known], "<><"))
    return "\n\n".join([*parts, "\n".join(_notes(summary))])


def _cells(group: dict[str, Any], key: str) -> tuple[str, str]:
    form = "{:.2f}" if key in _NOT_SHARES else "{:.1%}"
    interval = group["intervals"][key]
    return form.format(group[key]), " to ".join(map(form.format, interval)) if interval else "-"


def _notes(summary: dict[str, Any]) -> list[str]:
    notes = [f"Privileged: {', '.join(summary['privileged']) or 'nothing'}"]
    notes += [f"--use {each} touched {n:,} episodes" for each, n in summary["bindings"].items()]
    counted = {
        "Episodes that failed, and count as wrong": summary["failed"],
        "Rows that could not be run, and are left out": summary["skipped"],
        "Rows with no answer, marked against the house": summary["unlabelled"],
        "Rows whose answer the house disputes": len(summary["disputed_rows"]),
        "Episodes taken from the earlier run": summary["resumed"],
    }
    notes += [f"{what}: {count:,}" for what, count in counted.items() if count]
    if summary["guessable"]:
        notes.append("This dataset is guessable from its questions; see its card.")
    return notes
