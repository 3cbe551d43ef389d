"""Going back over stored runs and traces."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.agents.loading import Use, embodied
from mteqa.analysis.comparison import compare_runs, write_flips_csv
from mteqa.analysis.replay import continued
from mteqa.analysis.runs import read_run
from mteqa.analysis.stored import Moved, read_trace
from mteqa.analysis.traces import Origin, Trace
from mteqa.api.running import AgentSpec, load_agent
from mteqa.dsl.language import PARSE
from mteqa.errors import BindingError, InputError
from mteqa.executor.bindings import Agent, matching, pinned, require_matches, split_binding, wire
from mteqa.executor.extensions import LanguageSpec, load_language
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.executor.scripts import named_by
from mteqa.files.outputs import fresh
from mteqa.files.paths import user_path
from mteqa.files.versioned import damaged
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.worlds.house import House
from mteqa.worlds.sources import Lookup


def compare(
    a: str | Path | Evaluation,
    b: str | Path | Evaluation,
    *,
    csv: str | Path | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Two runs' folders, or Evaluations, on the episodes that both have. Differences are b - a."""
    sheet = fresh(csv, ".csv", overwrite)
    runs = [e if isinstance(e, Evaluation) else read_run(user_path(e)) for e in (a, b)]
    names = "a" if a is runs[0] else str(a), "b" if b is runs[1] else str(b)
    with damaged(" or ".join({str(e): 0 for e in (a, b) if not isinstance(e, Evaluation)})):
        comparison = compare_runs(runs[0], runs[1], names)
        if sheet:
            write_flips_csv(comparison, sheet)
    return comparison


def load_trace(
    path: str | Path,
    episode: str | int | None = None,
    *,
    house: str | Path | House | None = None,
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
    simulator: str | None = None,
    furniture: str | Path | None = None,
    language: LanguageSpec = (),
) -> Trace:
    """A saved trace, or one `episode` of a run's folder. No module is loaded or called."""
    lookup = Lookup.of(assets, scene_dataset)
    moved = Moved(None if house is None else lookup.house(house), lookup, simulator, furniture)
    name = None if episode is None else str(episode).strip()
    return read_trace(user_path(path), name, moved, load_language(language))


def replay(
    trace: str | Path | Trace,
    agent: AgentSpec | None = None,
    use: Use = (),
    *,
    start: int = 0,
    diagnose: bool = False,
    trust: bool = False,
) -> Trace:
    """Run a trace again from the instruction `start`; those before it stand as they were.

    `use` goes over the trace's own bindings, and an `agent` replaces them all. A file of Python
    that the trace names is run only with `trust`.
    """
    stored = trace if isinstance(trace, Trace) else load_trace(trace)
    origin, program = stored.origin, stored.episode.program
    if diagnose and start:
        raise InputError("A repair is found for a whole episode, not from an instruction on.")
    language, given = origin.language, embodied(load_agent(agent or Agent("", ()), use))
    if any(each.key == PARSE for each in given.used):
        raise BindingError("A replay runs the stored program. To parse again, ask the question.")
    if agent is None:
        over = pinned(program, given, language, start) if start or origin.use else given.used
        with named_by("The trace", trust, "add --trust"):
            walker = _stored_agent(origin, {each.key for each in given.used}).using(over)
    else:
        walker = given
    wiring = wire(program, walker, language)[0]
    # The trace's own bindings need only have matched in some other episode of its run.
    require_matches(given, matching(program, given, language), [program], language)
    again = alone(continued(stored, start, wiring, Interpreter(language, origin.simulator)))
    if start:
        later = map(str, pinned(program, given, language, start))
        origin = evolve(origin, use=(*origin.use, *later))
    else:
        origin = evolve(origin, agent=walker.name, use=tuple(map(str, walker.used)))
    marked = Trace.marked(again, stored.truth, evolve(origin, wiring=wiring))
    return marked.diagnosed() if diagnose else marked


def _stored_agent(origin: Origin, replaced: set[str]) -> Agent:
    try:
        kept = [each for each in origin.use if split_binding(each)[0] not in (*replaced, PARSE)]
        return embodied(load_agent(origin.agent, kept))
    except InputError as error:
        fix = "Give its key another module with --use, or name a whole --agent."
        raise BindingError(f"A module of the trace cannot be loaded: {error}\n{fix}") from error
