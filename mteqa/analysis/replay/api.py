"""Opening a stored episode, and running it again."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.agents.loading import Use
from mteqa.analysis.replay.loading import Overrides, read_trace
from mteqa.analysis.replay.rerun import rerun
from mteqa.analysis.trace import Trace
from mteqa.dsl.language import PARSE
from mteqa.dsl.program import Program
from mteqa.errors import BindingError, InputError
from mteqa.evaluation import format1
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.task import Task
from mteqa.executor.binding.wiring import (
    Agent,
    Binding,
    matching,
    pinned,
    require_matches,
    split_binding,
    wire,
)
from mteqa.executor.scheduler import alone
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.files.paths import user_path
from mteqa.files.versioned import damaged
from mteqa.plugins.scripts import named_by
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import SimulatorSpec
from mteqa.worlds.sources import Lookup


def load_trace(
    path: str | Path,
    episode: str | int | None = None,
    *,
    house: Any = None,
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
    simulator: SimulatorSpec = None,
    furniture: str | Path | None = None,
    look: str | None = None,
    textures: str | Path | None = None,
    language: LanguageSpec = (),
    task: object = None,
    trust: bool = False,
) -> Trace:
    """A saved trace, or one `episode` of a run's folder. No module is loaded or called.

    A simulator or a task in a file of Python is run only if it is given here, or with `trust`.
    """
    given = Overrides(
        house=str(house) if isinstance(house, Path) else house,
        lookup=Lookup.of(assets, scene_dataset),
        simulator=simulator,
        appearance=Appearance(furniture, look, textures),
        language=load_language(language),
        task=task,
        trust=trust,
    )
    name = None if episode is None else str(episode).strip()
    stored = read_trace(user_path(path), name, given)
    with damaged(path):
        return Trace.marked(*stored)


def replay(
    trace: str | Path | Trace,
    agent: object = None,
    use: Use = (),
    *,
    start: int = 0,
    diagnose: bool = False,
    trust: bool = False,
) -> Trace:
    """Runs a trace again from the instruction `start`; those before it stand as they were.

    `use` goes over the trace's own bindings, and an `agent` replaces them all. A file of Python
    that the trace names is run only with `trust`.
    """
    stored = trace if isinstance(trace, Trace) else load_trace(trace, trust=trust)
    origin, language = stored.origin, stored.origin.language
    if origin.is_format_1:
        renamed = tuple(map(format1.renamed, origin.use))
        origin = evolve(origin, agent=format1.renamed(origin.agent), use=renamed, is_format_1=False)
    if diagnose and start:
        raise InputError("A repair is found for a whole episode, not from an instruction on.")
    given = origin.loaded.task.load_agent(agent or Agent("", ()), use)
    if not isinstance(given, Agent) or any(each.key == PARSE for each in given.used):
        raise BindingError("A replay runs the stored program. To parse again, ask the question.")
    beneath = evolve(given, used=())
    if agent is None:
        with named_by("The trace", trust, "add --trust"):
            beneath = _stored_agent(origin.loaded.task, origin.agent, origin.use, given)

    def over(program: Program) -> list[Binding]:
        """The user's bindings, under keys that none of the trace's own can beat."""
        is_plain = agent is not None or not (start or origin.use)
        return list(given.used) if is_plain else pinned(program, given, language, start)

    def wirer(program: Program) -> Any:
        return wire(program, beneath.using(over(program)), language)

    program = stored.episode.program
    # The trace's own bindings need only have matched in some other episode of its run.
    require_matches(given, matching(program, given, language), [program], language)
    setup = Setup(origin.loaded, Agent("", ()), origin.world)
    again = alone(rerun(setup, stored.opening_episode, stored, start, wirer))
    program = again.episode.program
    if start:
        later = map(str, pinned(program, given, language, start))
        origin = evolve(origin, use=(*origin.use, *later))
    else:
        bindings = (*beneath.used, *over(program))
        origin = evolve(origin, agent=beneath.name, use=tuple(map(str, bindings)))
    with damaged("The trace"):  # Only the task can tell whether what it expected is whole.
        marked = Trace.marked(again, evolve(origin, wirer=wirer))
    return marked.diagnosed() if diagnose else marked


def _stored_agent(task: Task, name: str, use: tuple[str, ...], given: Agent) -> Agent:
    replaced = {PARSE, *(binding.key for binding in given.used)}
    try:
        return task.load_agent(
            name, [binding for binding in use if split_binding(binding)[0] not in replaced]
        )
    except InputError as error:
        fix = "Give its key another module with --use, or name a whole --agent."
        raise BindingError(f"A module of the trace cannot be loaded: {error}\n{fix}") from error
