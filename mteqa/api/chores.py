"""Household tasks: doing one, and scoring an agent on many."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.agents.chores import chore_agent
from mteqa.agents.loading import Use
from mteqa.analysis.chores import ChoreTrace
from mteqa.api.parsing import as_program
from mteqa.errors import InputError
from mteqa.executor.scheduler import alone
from mteqa.files.paths import user_path
from mteqa.tasks.chores import running
from mteqa.tasks.chores.definitions import Definitions, read_definitions
from mteqa.tasks.chores.ops import LANGUAGE
from mteqa.tasks.chores.suite import FAMILIES
from mteqa.tasks.chores.wording import goal_for
from mteqa.tasks.simulators import open_simulator
from mteqa.worlds.house import House
from mteqa.worlds.sources import Lookup, house_names
from mteqa.worlds.things.simulator import HomeSimulator

File = str | Path


def _trial(
    tasks: Sequence[str],
    agent: object,
    use: Use,
    *,
    definitions: File | None = None,
    simulator: str | None = None,
    furniture: File | None = None,
    assets: File | None = None,
    scene_dataset: File | None = None,
    **settings: Any,
) -> running.ChoreTrial:
    known = read_definitions(None if definitions is None else user_path(definitions))
    for each in (each for each in tasks if each not in FAMILIES):
        goal_for(each, known)
    return running.ChoreTrial(
        definitions=known,
        simulator=HomeSimulator(open_simulator(simulator or "builtin", None, furniture)),
        agent=chore_agent(agent, use),
        lookup=Lookup.of(assets, scene_dataset),
        **settings,
    )


def do(
    task: str,
    house: File | House,
    agent: object = "elba",
    use: Use = (),
    *,
    program: File | None = None,
    seed: int = 0,
    **settings: Any,
) -> ChoreTrace:
    """A task in words. With a `program`, that is run in place of the agent's own choices."""
    own = None if program is None else as_program(program, LANGUAGE)
    trial = _trial([task], agent, use, seed=seed, **settings)
    episode = trial.episode(house if isinstance(house, House) else trial.lookup.house(house), task)
    run = alone(trial.perform(episode, trial.agent, own))
    return ChoreTrace.ended(trial, run, alone(trial.measure(run.trace())))


def _usual(known: Definitions) -> Sequence[str]:
    own = [f"{e}()" for e in known.given if not known.by_name[e].integer("task_nparams", 0)]
    if known.given and not own:
        raise InputError("Each of these definitions takes parameters. Name some with --task.")
    return own or FAMILIES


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
    """Each task in each house; by default, one of each built-in family, or each of `definitions`
    that takes no parameters."""
    tasks = [tasks] if isinstance(tasks, str) else tasks
    trial = _trial(tasks, agent, use, show=progress, batch=batch, **settings)
    tasks = tasks or _usual(trial.definitions)
    names = house_names(houses, trial.lookup.scene_dataset)
    return running.evaluate_chores(trial, [running.Errand(h, e) for h in names for e in tasks])
