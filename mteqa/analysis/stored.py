"""A stored trace, from its own file or from a run's folder, as a Trace."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from mteqa.analysis.runs import outcome, read_run, trace_json
from mteqa.analysis.traces import Origin, Trace
from mteqa.dsl.language import Language
from mteqa.errors import FileError, HouseError, InputError, did_you_mean
from mteqa.executor import trace as bare
from mteqa.executor.episode import Episode, Limits, Status
from mteqa.executor.extensions import made_with
from mteqa.executor.restoring import restore
from mteqa.files.versioned import damaged, read_versioned
from mteqa.grammars.program import parse_program
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.tasks.eqa.metrics import Result
from mteqa.tasks.eqa.opening import open_dataset
from mteqa.tasks.simulators import open_simulator
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house import House
from mteqa.worlds.sources import Lookup, fingerprint
from mteqa.worlds.sources.stored import read_stored
from mteqa.worlds.sources.validation import validate
from mteqa.worlds.walking import HouseSimulator


class Moved(NamedTuple):
    """What stands in for the things that a trace names."""

    house: House | None
    lookup: Lookup
    simulator: str | None
    furniture: str | Path | None

    def simulator_for(self, settings: dict[str, Any]) -> HouseSimulator:
        body = Body(**settings["body"])
        return open_simulator(self.simulator or settings["simulator"], body, self.furniture)


def read_trace(path: Path, episode: str | None, moved: Moved, language: Language) -> Trace:
    house = moved.house
    if path.is_dir():
        with damaged(path):
            return _from_run(path, episode, moved, language)
    if episode is not None:
        raise InputError(f"--episode picks from a run's folder, and {path} is a file.")
    if path.suffix.lower() == ".jsonl":
        raise FileError(f"{path} is not one trace. For a run, name its folder and an --episode.")
    data = read_versioned(path, bare.FORMAT, bare.VERSION)
    if "task" in data:
        fix = "The command that made it repeats it exactly, with any --use or --report."
        raise InputError(
            f"{path} is a trace of {data['task']}, and only a question's is read back. {fix}"
        )
    with damaged(path):
        if house is None and "house_content" in data:
            house = moved.lookup.house(validate(read_stored(data["house_content"], data["house"])))
        if house is None:
            with _moved(f"the house {data['house']}"):
                house = moved.lookup.house(data["house"])
        simulator = moved.simulator_for(data)
        origin = Origin(
            data["agent"], tuple(data["use"]), data["question"], simulator, language, data["parsed"]
        )
        with made_with(data["language"], language):
            return _restored(data, _same(house, data), origin)


def trace_of(
    result: Result, run: Evaluation, house: House, simulator: HouseSimulator, language: Language
) -> Trace:
    settings = run.config["settings"]
    question = None if result["question"] == result["program"] else result["question"]
    use, parsed = tuple(run.config["use"]), result["parse"] is not None
    origin = Origin(settings["agent"], use, question, simulator, language, parsed)
    letters = {action[0]: action for action in simulator.actions}
    return _restored(trace_json(result, settings, letters), house, origin)


def _from_run(folder: Path, episode: str | None, moved: Moved, language: Language) -> Trace:
    run, house = read_run(folder), moved.house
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
    with made_with(recorded, language):
        if house is None:
            with _moved(f"the house {result['house']}"):
                split, data = run.config["settings"]["split"], run.config["data_path"]
                paths = (now or run.config.get(key) for key, now in moved.lookup._asdict().items())
                houses = run.config.get("houses") and Path(run.config["houses"])
                dataset = open_dataset(
                    data, [split], language, True, Lookup.of(*paths), houses, parser=True
                )
                # By content: a file's houses are named by the path that it was opened with.
                names = [
                    n for n, each in dataset.houses.items() if each.hash == result["house_hash"]
                ]
                if not names:
                    raise FileError(f"{data} no longer has the house as it was.")
                house = dataset.house(names[0])
        simulator = moved.simulator_for(run.config["settings"])
        return trace_of(result, run, _same(house, result), simulator, language)


def simulator_of(run: Evaluation) -> HouseSimulator:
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
def _moved(what: str) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(f"{error}\nIf {what} has moved, name it with --house.") from None
