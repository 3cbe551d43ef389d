"""Household tasks from Python: doing one, and scoring an agent on many."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.agents.loading import Use
from mteqa.analysis.running import RunFlags, out_or_predictions, run_task
from mteqa.analysis.trace import Trace, run_episode
from mteqa.executor.parsing import as_program
from mteqa.tasks.chores.ops import LANGUAGE
from mteqa.tasks.chores.task import Chores
from mteqa.worlds.house.annotations import House

File = str | Path


def do(
    task: str,
    house: File | House,
    agent: object = "elba",
    use: Use = (),
    *,
    program: File | None = None,
    seed: int = 0,
    **settings: Any,
) -> Trace:
    """Does a task in words. With a `program`, that is run in place of the agent's own choices.

    >>> do("make coffee", "seed:3", "oracle").success
    True
    """
    script = None if program is None else as_program(program, LANGUAGE)
    flags = evolve(RunFlags.taken_from(settings), seed=seed)
    setup = flags.setup(flags.task("chores", settings), agent, use)
    home = flags.lookup.house(house)
    assert isinstance(setup.task, Chores)
    episode = setup.task.episode_in(home, task, setup.world, seed)
    if script is not None:
        episode = evolve(episode, program=script, expected=episode.expected | {"scripted": True})
    return run_episode(setup, episode, home.name)


def evaluate_chores(
    houses: File,
    agent: object = "elba",
    use: Use = (),
    *,
    tasks: Sequence[str] = (),
    batch: int = 64,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Scores each task in each house. It also takes the keywords of `evaluate`, such as `out`."""
    settings = out_or_predictions(settings, ".csv") | {"batch": batch, "progress": progress}
    flags = RunFlags.taken_from(settings)
    loaded = flags.task("chores", {"data": houses, "tasks": tasks, **settings})
    return run_task(loaded, agent, use, flags).sound_summary()
