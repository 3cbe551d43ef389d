"""A stored episode, from its own file or from a run's folder, as a trace."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from mteqa.analysis.replay.restoring import exchanges_in, restore
from mteqa.analysis.scored_trace import Origin
from mteqa.dsl.language import Language
from mteqa.errors import FileError, HouseError, InputError, did_you_mean
from mteqa.evaluation import format1
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.loading import LoadedTask, load_task
from mteqa.evaluation.results import outcome, read_run
from mteqa.executor import trace as bare
from mteqa.executor.episode import Episode, Limits, Status
from mteqa.executor.parser import Parsed
from mteqa.executor.semantics.extensions import made_with
from mteqa.files.versioned import damaged, read_versioned
from mteqa.grammars.program.parser import parse_program
from mteqa.plugins.scripts import named_by
from mteqa.worlds.body import Body
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import SimulatorSpec
from mteqa.worlds.sources import Lookup
from mteqa.worlds.world import World

_NOT_MEASURES = frozenset(
    {"format", "version", "house_content", "instructions", "spawn", "executed", "matched"}
    | {"id", "score", "bindings", "diagnosis", "task_options"}
)


class Overrides(NamedTuple):
    """What the user gives in place of the things that a stored episode names."""

    house: Any
    lookup: Lookup
    simulator: SimulatorSpec
    appearance: Appearance
    language: Language
    task: object
    trust: bool


class Stored(NamedTuple):
    """The arguments of `Trace.marked`."""

    trace: bare.Trace
    origin: Origin
    measures: dict[str, Any]


def read_trace(path: Path, episode: str | None, given: Overrides) -> Stored:
    if path.is_dir():
        with damaged(path):
            return _from_run(path, episode, given)
    if episode is not None:
        raise InputError(f"--episode picks from a run's folder, and {path} is a file.")
    if path.suffix.lower() == ".jsonl":
        raise FileError(f"{path} is not one trace. For a run, name its folder and an --episode.")
    data = read_versioned(path, bare.FORMAT, bare.VERSION)
    with damaged(path):
        data = format1.upgraded_trace(data)
        with made_with(data["language"], given.language):
            return _opened(data, data, given)


def _from_run(folder: Path, episode: str | None, given: Overrides) -> Stored:
    run = read_run(folder)
    results = {each["id"]: each for each in run.episodes()}
    if episode not in results:
        wrong = [name for name, each in results.items() if outcome(each) != "right"] or [*results]
        hint = did_you_mean(episode or "", results) or f" For example, --episode {wrong[0]}."
        lack = (
            "holds a run: say which" if episode is None else f'has no episode "{episode}": name an'
        )
        raise InputError(f"{folder} {lack} --episode of its {len(results):,}.{hint}")
    if not results[episode]["instructions"]:
        raise InputError(f"No program was run in {episode}, so it left no trace to replay.")
    settings = run.config["settings"]
    paths = (now or run.config.get(key) for key, now in given.lookup._asdict().items())
    recorded = [each.rpartition(" (content")[0] for each in settings.get("language", ())]
    with made_with(recorded, given.language):
        return _opened(
            results[episode], settings | run.config, given._replace(lookup=Lookup.of(*paths))
        )


def _opened(stored: Result, run: dict[str, Any], given: Overrides) -> Stored:
    """`run` says what the episode was run with. For a trace's own file it is `stored` again."""
    loaded, world = _task_and_world(run, given)
    place = given.house
    if place is None and stored.get("house_content") is not None:
        place = world.place_from_json(stored["house_content"], stored["house"])
    elif place is not None:
        place = world.lookup.house(place) if isinstance(place, House) else world.open_place(place)
    origin = Origin(loaded, world, stored["house"], run["agent"], tuple(run["use"]))
    origin = evolve(origin, is_format_1=run.get("version") == 1)
    return restored(stored, origin, place)


def _task_and_world(run: dict[str, Any], given: Overrides) -> tuple[LoadedTask, World]:
    """A file of Python is run if the user has named it, or trusts what the stored file names."""
    offered = {"language": given.language, "lookup": given.lookup, "progress": True}
    with named_by("The trace", given.trust or given.task is not None, "add --trust"):
        options = run.get("task_options", {}) if isinstance(given.task, str | None) else {}
        loaded = load_task(given.task or run["task"], options, **offered)
    body = run["body"] and Body(**run["body"])
    with named_by("The trace", given.trust or given.simulator is not None, "add --trust"):
        simulator = given.simulator or run["simulator"]
        return loaded, loaded.task.open_world(simulator, given.appearance, given.lookup, body)


def restored(stored: Result, origin: Origin, place: Any = None) -> Stored:
    """From a trace's JSON, or from a line of a run. No module is loaded or called."""
    world, language, entries = origin.world, origin.language, stored["instructions"]
    task = origin.loaded.task
    program = parse_program(stored.get("executed") or stored["program"], language)
    if stored.get("version") == 1 and hasattr(task, "from_format_1"):
        stored = stored | task.from_format_1(stored, program)
    if stored.get("parser") == "grammar" and isinstance(stored["question"], str):
        program = evolve(program, source=stored["question"])  # That is how a trace knows.
    place = task.stored_place(stored, world, place)
    if stored["house_hash"] not in (None, world.place_hash(place)):
        fix = "Name that one with --house, or run the episode afresh."
        raise HouseError(f"{place.name} is not the house that the trace was made in. {fix}")
    place = evolve(place, name=stored["house"]) if isinstance(place, House) else place
    episode = Episode(
        program=program,
        place=place,
        spawn=world.spawn_from_json(stored["spawn"], place),
        key=stored["key"],
        limits=Limits(**stored["limits"]),
        question=None if stored["question"] == stored["program"] else stored["question"],
        expected=stored["expected"],
    )
    records = restore(episode, entries, world.simulator, language)
    if len(records) < len(program.instructions) and records[-1].status is not Status.FAILED:
        raise ValueError("instructions are missing")
    is_parsed = stored.get("parsed") or stored.get("parse")
    parsed = Parsed(program, str(program), 1, None, read_by=stored.get("parser") or "")
    parsed = evolve(parsed, exchanges=exchanges_in(stored.get("parse") or {}))
    trace = bare.Trace(
        episode=episode,
        modules=tuple(dict(entry["modules"]) for entry in entries),
        records=records,
        privileged=tuple(stored["privileged"]),
        opening=None if stored.get("opening") is None else int(stored["opening"]),
        parsed=parsed if is_parsed else None,
    )
    return Stored(trace, origin, {k: v for k, v in stored.items() if k not in _NOT_MEASURES})
