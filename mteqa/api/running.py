"""One program in one house."""

from __future__ import annotations

import warnings
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from mteqa.agents.loading import Use, embodied, find_agent, with_use
from mteqa.agents.registry import REGISTRY
from mteqa.api.parsing import as_program
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Name, Program
from mteqa.executor.bindings import Agent, require_matches, wire
from mteqa.executor.core import CORE
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.reference import answer_of, reference_values
from mteqa.executor.registry import Registry
from mteqa.grammars.text import is_program
from mteqa.tasks.eqa.blind import BlindAgent
from mteqa.tasks.eqa.protocols import draw_spawn, limits_of
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house import House, Item, Room
from mteqa.worlds.sources import load_house

if TYPE_CHECKING:
    from mteqa.analysis.traces import Trace

AgentSpec = str | Path | Agent | BlindAgent
DEFAULT_AGENT = "oracle"


def load_agent(
    agent: AgentSpec = DEFAULT_AGENT, use: Use = (), registry: Registry = REGISTRY
) -> Agent | BlindAgent:
    """A built-in agent or a YAML file, with the bindings in `use` put over its own."""
    found = agent if isinstance(agent, Agent | BlindAgent) else find_agent(agent, registry)
    return with_use(found, use, registry)


def reference(
    program: str | Path | Program,
    house: str | Path | House,
    *,
    spawn: tuple[float, float, float] = (0, 0, 0),
    language: Language = CORE,
) -> Any:
    """The true answer, from the house's annotations. Only a position depends on the spawn."""
    checked = as_program(program, language)
    return answer_of(checked, reference_values(checked, _house(house), Pose(*spawn), language))


def run(
    program: str | Path | Program,
    house: str | Path | House,
    agent: AgentSpec = DEFAULT_AGENT,
    use: Use = (),
    *,
    seed: int = 0,
    spawn: str | tuple[float, float, float] = "random",
    body: Body | None = None,
    diagnose: bool = False,
    language: Language = CORE,
) -> Trace:
    """Walk a question, a program or an .eqa file. `spawn` is a protocol, or (x, z, yaw).
    With `diagnose`, the trace has its `repair`.

    >>> run("Is the bed bigger than the toilet?", "examples/houses/flat.yaml").answer
    'yes'
    """
    checked, walker = as_program(program, language), embodied(load_agent(agent, use))
    wiring, matched = wire(checked, walker, language)
    require_matches(walker, matched, [checked], language)
    limits, home = limits_of(spawn if isinstance(spawn, str) else "random"), _house(house)
    targets = reference_values(checked, home, Pose(0, 0), language)
    _warn_of_namesakes(checked, targets)

    # Refusals come before these slow imports.
    from mteqa.analysis.traces import Origin, Trace
    from mteqa.worlds.builtin import BuiltinSimulator

    simulator = BuiltinSimulator(body)
    if isinstance(spawn, str):
        spawn = draw_spawn(spawn, simulator.planner(home), targets, Random(f"{seed}/spawn"))
    episode = Episode(checked, home, Pose(*spawn).turned(0), str(seed), limits)
    [trace] = Interpreter(language, simulator).run([(episode, wiring)])
    asked = checked.source if checked.source and not is_program(checked.source) else None
    origin = Origin(walker.name, tuple(map(str, walker.used)), asked, simulator, language)
    truth = reference(checked, home, spawn=episode.spawn, language=language)
    marked = Trace.marked(trace, truth, origin)
    return marked.diagnosed(wiring) if diagnose else marked


def _warn_of_namesakes(program: Program, values: list[Any]) -> None:
    """ "Stove" stands for an oven in a house without a stove, which may surprise."""
    names: dict[Room | Item, str] = {}
    for instruction, value in zip(program.instructions, values, strict=True):
        if not (isinstance(value, Room | Item) and isinstance(name := instruction.args[0], Name)):
            continue
        if canonical(earlier := names.setdefault(value, name.text)) != canonical(name.text):
            kind = value.type if isinstance(value, Room) else value.category
            warnings.warn(f'"{earlier}" and "{name.text}" both name the one {kind}.', stacklevel=3)


def _house(house: str | Path | House) -> House:
    return house if isinstance(house, House) else load_house(house)
