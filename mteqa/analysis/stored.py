"""A stored trace, from its own file or from a run's folder, as a Trace."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.analysis.runs import outcome, read_run, trace_json
from mteqa.analysis.traces import Origin, Trace
from mteqa.dsl.language import Language
from mteqa.errors import FileError, HouseError, InputError, did_you_mean
from mteqa.executor import trace as bare
from mteqa.executor.episode import Episode, Limits, Status
from mteqa.executor.extensions import made_with
from mteqa.executor.restoring import restore
from mteqa.files.versioned import read_versioned
from mteqa.grammars.program import parse_program
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.tasks.eqa.metrics import Result
from mteqa.tasks.eqa.opening import open_dataset
from mteqa.tasks.simulators import open_simulator
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.builtin import BuiltinSimulator
from mteqa.worlds.house import House
from mteqa.worlds.sources import fingerprint, load_house
from mteqa.worlds.sources.stored import read_stored
from mteqa.worlds.sources.validation import validate


def read_trace(
    path: Path, episode: str | None, house: House | None, assets: Path | None, language: Language
) -> Trace:
    """`house` stands in for one that has moved."""
    if path.is_dir():
        return _from_run(path, episode, house, assets, language)
    if episode is not None:
        raise InputError(f"--episode picks from a run's folder, and {path} is a file.")
    if path.suffix.lower() == ".jsonl":
        raise FileError(f"{path} is not one trace. For a run, name its folder and an --episode.")
    data = read_versioned(path, bare.FORMAT, bare.VERSION)
    with _damage_named(path):
        if house is None and "house_content" in data:
            house = validate(read_stored(data["house_content"], data["house"]))
        if house is None:
            with _moved(f"the house {data['house']}"):
                house = load_house(data["house"], assets)
        simulator = open_simulator(data["simulator"], Body(**data["body"]))
        origin = Origin(
            data["agent"], tuple(data["use"]), data["question"], simulator, language, data["parsed"]
        )
        with made_with(data["language"], language):
            return _restored(data, _same(house, data), origin)


def trace_of(
    result: Result, run: Evaluation, house: House, simulator: BuiltinSimulator, language: Language
) -> Trace:
    settings = run.config["settings"]
    question = None if result["question"] == result["program"] else result["question"]
    use, parsed = tuple(run.config["use"]), result["parse"] is not None
    origin = Origin(settings["agent"], use, question, simulator, language, parsed)
    letters = {action[0]: action for action in simulator.actions}
    return _restored(trace_json(result, settings, letters), house, origin)


def _from_run(
    folder: Path, episode: str | None, house: House | None, assets: Path | None, language: Language
) -> Trace:
    run = read_run(folder)
    results = {each["id"]: each for each in run.episodes()}
    if episode not in results:
        wrong = [name for name, each in results.items() if outcome(each) != "right"] or [*results]
        hint = did_you_mean(episode or "", results) or f" For example, --episode {wrong[0]}."
        lack = (
            "holds a run: say which" if episode is None else f'has no episode "{episode}": name an'
        )
        raise InputError(f"{folder} {lack} --episode of its {len(results):,}.{hint}")
    result = results[episode]
    if result["spawn"] is None:
        raise InputError(f"No program was run in {episode}, so it left no trace to replay.")
    recorded = [e.rpartition(" (content")[0] for e in run.config["settings"].get("language", ())]
    with _damage_named(folder), made_with(recorded, language):
        if house is None:
            with _moved(f"the house {result['house']}"):
                split, data = run.config["settings"]["split"], run.config["data_path"]
                places = [each and Path(each) for each in map(run.config.get, ("assets", "houses"))]
                dataset = open_dataset(
                    data, [split], language, True, assets or places[0], places[1], parser=True
                )
                # By content: a file's houses are named by the path that it was opened with.
                names = [
                    n for n, each in dataset.houses.items() if each.hash == result["house_hash"]
                ]
                if not names:
                    raise FileError(f"{data} no longer has the house as it was.")
                house = dataset.house(names[0])
        return trace_of(result, run, _same(house, result), simulator_of(run), language)


def simulator_of(run: Evaluation) -> BuiltinSimulator:
    settings = run.config["settings"]
    return open_simulator(settings["simulator"], Body(**settings["body"]))


def _same(house: House, data: dict[str, Any]) -> House:
    if fingerprint(house) != data["house_hash"]:
        fix = "Name that one with --house, or ask the question afresh."
        raise HouseError(f"{house.name} is not the house that the trace was made in. {fix}")
    return evolve(house, name=data["house"])


def _restored(data: dict[str, Any], house: House, origin: Origin) -> Trace:
    program, entries = parse_program(data["program"], origin.language), data["instructions"]
    episode = Episode(program, house, Pose(**data["spawn"]), data["key"], Limits(**data["limits"]))
    records = restore(episode, entries, origin.simulator, origin.language)
    if len(records) < len(program.instructions) and records[-1].status is not Status.FAILED:
        raise ValueError("instructions are missing")
    modules = tuple(dict(each["modules"]) for each in entries)
    trace = bare.Trace(episode, modules, records, tuple(data["privileged"]))
    return Trace.marked(trace, data["truth"], origin)


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise FileError(f"{path} is damaged, or was edited: {cause}.") from None


@contextmanager
def _moved(what: str) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(f"{error}\nIf {what} has moved, name it with --house.") from None
