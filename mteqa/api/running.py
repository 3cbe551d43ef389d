"""One program in one house."""

from __future__ import annotations

import warnings
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from attrs import evolve

from mteqa.agents.loading import Use, able_to_ask, embodied, find_agent, with_use
from mteqa.agents.registry import REGISTRY
from mteqa.api.parsing import as_program, is_english
from mteqa.dsl.checker import check
from mteqa.dsl.language import PARSE, Language
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Name, Program
from mteqa.dsl.types import OBJECTS, THINGS
from mteqa.errors import BindingError, ParseError, RunError
from mteqa.executor.bindings import Agent, require_matches, wire
from mteqa.executor.episode import Episode
from mteqa.executor.extensions import LanguageSpec, load_language
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.parser import Parser, parser_of
from mteqa.executor.reference import answer_of, needs_spawn, reference_values
from mteqa.executor.registry import Registry
from mteqa.executor.scheduler import alone
from mteqa.grammars.text import is_program
from mteqa.tasks.eqa.blind import BlindAgent
from mteqa.tasks.eqa.protocols import limits_of, spawn_for
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house import House, Item, Room
from mteqa.worlds.sources import load_house

if TYPE_CHECKING:
    from mteqa.analysis.traces import Trace

AgentSpec = str | Path | Agent | BlindAgent
DEFAULT_AGENT = "mapper"


def load_agent(
    agent: AgentSpec = DEFAULT_AGENT, use: Use = (), registry: Registry = REGISTRY
) -> Agent | BlindAgent:
    """A built-in agent or a YAML file, with the bindings in `use` put over its own."""
    found = agent if isinstance(agent, Agent | BlindAgent) else find_agent(agent, registry)
    return able_to_ask(with_use(found, use, registry))


def reference(
    program: str | Path | Program,
    house: str | Path | House,
    *,
    spawn: tuple[float, float, float] = (0, 0, 0),
    language: LanguageSpec = (),
) -> Any:
    """The true answer, from annotations. Only a position and `here()` depend on the spawn."""
    language = load_language(language)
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
    simulator: str | None = None,
    furniture: str | Path | None = None,
    diagnose: bool = False,
    language: LanguageSpec = (),
) -> Trace:
    """Walk a question, a program or an .eqa file. `spawn` is a protocol, or (x, z, yaw).
    With `diagnose`, the trace has its `repair`.

    >>> run("Is the bed bigger than the toilet?", "examples/houses/flat.yaml").answer
    'yes'
    """
    language, walker = load_language(language), embodied(load_agent(agent, use))
    gold: Program | None
    if parser := parser_of(walker):
        checked, gold = _parsed(parser, program, language, str(seed))
    else:
        checked = gold = as_program(program, language)
    wiring, matched = wire(checked, walker, language)
    require_matches(walker, matched, [checked], language)
    limits, home = limits_of(spawn if isinstance(spawn, str) else "random"), _house(house)
    if not needs_spawn(checked, language):
        reference_values(checked, home, Pose(0, 0), language)

    # Refusals come before these slow imports.
    from mteqa.analysis.traces import Origin, Trace
    from mteqa.tasks.simulators import default_for, open_simulator

    world = open_simulator(simulator or default_for(bool(home.scan)), body, furniture)
    if isinstance(spawn, str):
        rng = Random(f"{seed}/spawn")
        spawn = spawn_for(gold or checked, home, spawn, world.planner(home), language, rng)
    episode = Episode(checked, home, Pose(*spawn).turned(0), str(seed), limits)
    _warn_of_namesakes(checked, reference_values(checked, home, episode.spawn, language))
    kind, last = (
        check(checked, language)[checked.result].result,
        checked.instructions[checked.result],
    )
    if kind in THINGS and last.op not in ("nav_room", "nav_object"):
        fix = "categories(...)" if kind == OBJECTS else "query(..., category)"
        warnings.warn(
            f"The answer is only what was looked for. For what it is, use {fix}.", stacklevel=2
        )
    truth = gold and reference(gold, home, spawn=episode.spawn, language=language)
    trace = alone(Interpreter(language, world).episode(episode, wiring))
    if parser and parser.privileged:
        trace = evolve(trace, privileged=(PARSE, *trace.privileged))
    asked = checked.source if checked.source and not is_program(checked.source) else None
    asked, use = str(program) if parser else asked, tuple(map(str, walker.used))
    origin = Origin(walker.name, use, asked, world, language, parser is not None, wiring)
    marked = Trace.marked(trace, truth, origin)
    return marked.diagnosed() if diagnose else marked


def _parsed(
    parser: Parser, question: str | Path | Program, language: Language, key: str
) -> tuple[Program, Program | None]:
    """The parser's program, and the grammar's, which is the only source of a truth here."""
    if not is_english(question):
        raise BindingError(f"{parser.binding} has no question to read: this is a program already.")
    try:
        gold = as_program(question, language)
    except ParseError:
        gold = None
    parsed = alone(parser.parse(str(question), gold, language, key))
    if parsed.program is None:
        lead = "" if parsed.raised else f"{parser.binding.source.name} gave no valid program.\n"
        raise RunError(f"{lead}{parsed.error}")
    return parsed.program, gold


def _warn_of_namesakes(program: Program, values: list[Any]) -> None:
    """ "Stove" stands for an oven in a house without a stove, which may surprise."""
    names: dict[Room | Item, str] = {}
    for instruction, value in zip(program.instructions, values, strict=True):
        name = instruction.args[0] if instruction.args else None
        if not (isinstance(value, Room | Item) and isinstance(name, Name)):
            continue
        if canonical(earlier := names.setdefault(value, name.text)) != canonical(name.text):
            kind = value.type if isinstance(value, Room) else value.category
            warnings.warn(f'"{earlier}" and "{name.text}" both name the one {kind}.', stacklevel=3)


def _house(house: str | Path | House) -> House:
    return house if isinstance(house, House) else load_house(house)
