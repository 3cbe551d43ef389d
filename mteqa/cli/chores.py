"""mteqa do and mteqa chores"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options, tasks
from mteqa.cli.output import Output, command, say, table
from mteqa.cli.traces import wanted_files
from mteqa.files.outputs import fresh

_shared = options.together(
    tasks.agent("elba", "elba, oracle, a folder from train, a module or a YAML file."),
    options.ask,
    tasks.file_option("definitions", "PATH", "Tasks in TEACh's format: a folder, or one file."),
    click.option("--room", metavar="NAME", help="By default, the one that suits the task best."),
    click.option(
        "--max-steps", metavar="N", type=options.COUNT, default=200, help="For each task."
    ),
    options.world,
)


@command
@click.argument("task", nargs=-1, required=True, metavar="TASK")
@options.house
@tasks.file_option("program", "F.eqa", "Run these instructions, and check the task's goal.")
@tasks.files
@_shared
def do(task: tuple[str, ...], house: str, **flags: Any) -> Output:
    """Do a household task, such as "make coffee" or "put all the books on the sofa"."""
    from mteqa.api import chores as api

    wanted = wanted_files(flags, house, flags["definitions"])
    return tasks.present(api.do(" ".join(task), house, **flags), wanted)


@command
@click.option("--houses", metavar="SET", required=True, help="seed:700..739, a file or a folder.")
@click.option("--task", "given", metavar="TASK", multiple=True, help="By default, each family.")
@tasks.rows
@options.workers
@_shared
def chores(
    houses: str, given: tuple[str, ...], out: Path | None, overwrite: bool, **flags: Any
) -> Output:
    """Score an agent on household tasks, with TEACh's metrics."""
    from mteqa.api.chores import evaluate_chores

    file = fresh(out, ".csv", overwrite)
    summary = evaluate_chores(houses, tasks=given, **flags)
    tasks.write_rows(file, summary["episodes"])
    for each in {each["task"]: each for each in summary["left_out"][::-1]}.values():
        say(f"Left out: {each['infeasible']}")
    headings = "success [weighted]", "goal conditions [weighted]", "steps", "asked", "kept"
    rows: list[tuple[object, ...]] = [("", "n", *headings)]
    for name, own in [("all", summary), *summary["by_task"].items()]:
        shares = (
            f"{tasks.mean(own, each, '.1%')} [{own[each + '_weighted'] or 0:.1%}]"
            for each in ("success", "goal_conditions")
        )
        counts = f"{own['steps']:.0f}", f"{own['questions']:.1f}", f"{own['questions_kept']:.1f}"
        rows.append((name, own["n"], *shares, *counts))
    title = " --use ".join([summary["agent"], *summary["use"]]) + f" in {houses}"
    left = f"Tasks that could not be set, and are left out: {summary['infeasible']}"
    return tasks.concluded(
        summary, title, table(rows, "<><<>>>"), *[left] * bool(summary["infeasible"])
    )
