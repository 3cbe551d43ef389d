"""Asking one question in one house, from Python."""

from __future__ import annotations

import warnings
from pathlib import Path
from random import Random
from typing import Any

from mteqa.agents.loading import Use
from mteqa.analysis.scored_trace import Origin
from mteqa.analysis.trace import Trace
from mteqa.dsl.checker import check
from mteqa.dsl.language import ANSWER, Language
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Name, Program
from mteqa.dsl.types import SETS, THINGS
from mteqa.errors import BindingError, ParseError, RunError
from mteqa.evaluation.loading import LoadedTask
from mteqa.evaluation.setup import Setup
from mteqa.executor.binding.wiring import Agent, require_matches, wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import require_annotations
from mteqa.executor.parser import Parsed, parser_of
from mteqa.executor.parsing import as_program, is_english
from mteqa.executor.scheduler import alone
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.executor.semantics.ops.answering import whole_program
from mteqa.executor.semantics.reference import answer_of, needs_spawn, reference_values
from mteqa.grammars.text import is_program
from mteqa.tasks.eqa.agents import DEFAULT_AGENT, embodied, load_agent
from mteqa.tasks.eqa.spawns import limits_of, spawn_for
from mteqa.tasks.eqa.task import QuestionAnswering
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.recordings.recording import Recording, folder_of
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import RECORDED, SimulatorSpec, default_for, open_world
from mteqa.worlds.sources import Lookup, load_house
from mteqa.worlds.world import World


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
    house: Any,
    agent: object = DEFAULT_AGENT,
    use: Use = (),
    *,
    seed: int = 0,
    spawn: Any = "random",
    body: Body | None = None,
    simulator: SimulatorSpec = None,
    furniture: str | Path | None = None,
    look: str | None = None,
    textures: str | Path | None = None,
    diagnose: bool = False,
    language: LanguageSpec = (),
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
) -> Trace:
    """Walks a question, a program or an .eqa file. `spawn` is a protocol, or (x, z, yaw).
    With `diagnose`, the trace has its `repair`.

    >>> run("Is the bed bigger than the toilet?", "examples/houses/flat.yaml").answer
    'yes'
    """
    language, walker = load_language(language), embodied(load_agent(agent, use))
    gold, parsed = _programs(program, walker, language, str(seed))
    question = str(program) if is_english(program) else None
    own = whole_program(question) if question and walker.binds(ANSWER) else gold
    own = parsed.program if parsed else own
    assert own is not None
    require_matches(walker, wire(own, walker, language)[1], [own], language)
    limits = limits_of(spawn if isinstance(spawn, str) else "random")
    world, place = open_place(
        house,
        simulator,
        body,
        Appearance(furniture, look, textures),
        Lookup.of(assets, scene_dataset),
    )
    loaded = LoadedTask(QuestionAnswering(language=language), "eqa")
    setup, truth, rng = Setup(loaded, walker, world, seed), None, Random(f"{seed}/spawn")
    setup.interpreter.allow(setup.wirer(own)[0])
    if not isinstance(place, House):
        spawn = world.spawn(place, rng) if isinstance(spawn, str) else spawn
    else:
        if not needs_spawn(own, language):
            reference_values(own, place, Pose(0, 0), language)  # Refuses before slow planning.
        if isinstance(spawn, str):
            spawn = spawn_for(gold or own, place, spawn, world.spawner(place), language, rng)
        spawn = Pose(*spawn).turned(0)
        _warn_about_answer(own, reference_values(own, place, spawn, language), language)
        truth = gold and reference(gold, place, spawn=spawn, language=language)
    if diagnose:
        require_annotations(place, wire(own, setup.oracle, language)[0])
        setup.interpreter.allow(wire(own, setup.oracle, language)[0])
    if question is None and own.source and not is_program(own.source):
        question = own.source
    episode = Episode(
        own, place, spawn, str(seed), limits, question=question, expected={"truth": truth}
    )
    origin = Origin.of(setup, getattr(place, "name", str(house)))
    trace = Trace.marked(alone(setup.play(episode, parsed)), origin)
    return trace.diagnosed() if diagnose else trace


def open_place(
    house: Any, simulator: SimulatorSpec, body: Body | None, appearance: Appearance, lookup: Lookup
) -> tuple[World, Any]:
    """A place, or its name, with its simulator. A Habitat scene's is habitat by default."""
    is_named = isinstance(house, str | Path)
    if simulator is None and (folder_of(house) is not None or isinstance(house, Recording)):
        simulator = RECORDED
    elif simulator is None:
        house = lookup.house(house)
        simulator, is_named = default_for(house.scan is not None), False
    world = open_world(simulator, body, appearance, lookup)
    return world, world.open_place(str(house)) if is_named else house


def _programs(
    question: str | Path | Program, agent: Agent, language: Language, key: str
) -> tuple[Program | None, Parsed | None]:
    """The grammar's program, which is the only source of a truth here, and the agent's parser's.

    An agent that reads English itself may be asked what the grammar cannot read.
    """
    parser = parser_of(agent)
    if parser and not is_english(question):
        raise BindingError(f"{parser.binding} has no question to read: this is a program already.")
    try:
        gold = as_program(question, language)
    except ParseError:
        if not (parser or (agent.binds(ANSWER) and is_english(question))):
            raise
        gold = None
    parsed = alone(parser.parse(str(question), gold, language, key)) if parser else None
    if parser and parsed and parsed.program is None:
        lead = "" if parsed.raised else f"{parser.name} gave no valid program.\n"
        raise RunError(f"{lead}{parsed.error}")
    return gold, parsed


def _warn_about_answer(program: Program, values: list[Any], language: Language) -> None:
    _warn_of_namesakes(program, values)
    kind = check(program, language)[program.result].result
    last = program.instructions[program.result]
    if kind in THINGS and last.op not in ("nav_room", "nav_object"):
        fix = "categories(...)" if kind in SETS else "query(..., category)"
        warnings.warn(
            f"The answer is only what was looked for. For what it is, use {fix}.", stacklevel=3
        )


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
