"""CVDN's files: whole dialogs, and the NDH instances that are cut from them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from attrs import evolve, frozen

from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.executor.dialog import NAVIGATOR, ORACLE, Dialog, Turn
from mteqa.files.atomic import write_text
from mteqa.files.text import read_json
from mteqa.files.values import as_number, shown
from mteqa.worlds.simulators.graphs.bearings import SHOWN_HOPS, bearing
from mteqa.worlds.simulators.graphs.graph import Graph
from mteqa.worlds.simulators.graphs.scans import Scans

T = TypeVar("T")
Path_ = tuple[str, ...]

SUPERVISIONS = ("oracle", "navigator", "mixed")


def supervision_named(name: str) -> str:
    if (kind := str(name).strip().lower()) not in SUPERVISIONS:
        hint = did_you_mean(kind, SUPERVISIONS)
        raise InputError(f'Supervision is oracle, navigator or mixed, not "{name}".{hint}')
    return kind


@frozen
class Instance:
    id: int
    scan: str
    dialog: Dialog
    places: tuple[int, ...]
    """For each turn, where in the history it was said."""
    history: Path_
    start: str
    heading: float
    goals: Path_ = ()
    """These three are empty in the test split."""
    oracle_path: Path_ = ()
    navigator_path: Path_ = ()
    game: int | None = None
    generated: bool = False

    def path(self, supervision: str) -> Path_:
        """Mixed supervision trusts a navigator who walked over the end of the oracle's path."""
        if not (self.oracle_path and self.navigator_path):
            return ()
        trusted = supervision == "mixed" and self.oracle_path[-1] in self.navigator_path[1:]
        return self.navigator_path if trusted or supervision == "navigator" else self.oracle_path

    def to_json(self) -> dict[str, Any]:
        return {
            "inst_idx": self.id,
            "game_idx": self.game,
            "scan": self.scan,
            "target": self.dialog.target,
            "start_pano": {"pano": self.start, "heading": self.heading, "elevation": 0.0},
            "nav_camera": [],
            "dialog_history": _turns_json(self.dialog, self.places),
            "nav_history": self.history,
            "end_panos": self.goals,
            "planner_path": self.oracle_path,
            "player_path": self.navigator_path,
            "generated": self.generated,
        }


@frozen
class Game:
    id: int
    scan: str
    dialog: Dialog
    places: tuple[int, ...]
    steps: Path_
    heading: float
    goals: Path_
    headings: tuple[float | None, ...] = ()
    """For each turn, where the navigator was looking."""
    guesses: tuple[int, ...] = ()
    players: tuple[str, str] | None = None
    """The modules that navigated and guided, if it was played here."""
    generated: bool = False
    """Whether a module took either part."""

    def to_json(self, graph: Graph) -> dict[str, Any]:
        cameras = [
            {"nav_idx": place, "dia_idx": at, "message": [_camera(self.steps[place], heading)]}
            for at, (turn, place, heading) in enumerate(
                zip(self.dialog.turns, self.places, self.headings, strict=False)
            )
            if turn.role == NAVIGATOR and heading is not None
        ]
        return {
            "idx": self.id,
            "scan": self.scan,
            "target": self.dialog.target,
            "start_pano": _camera(self.steps[0], self.heading),
            "end_panos": self.goals,
            "nav_steps": self.steps,
            "nav_camera": cameras,
            "dialog_history": _turns_json(self.dialog, self.places),
            "stop_history": self.guesses,
            "planner_nav_steps": graph.planned(self.steps[0], self.goals),
            "generated": self.generated,
            **dict(zip(("navigator", "oracle"), self.players or (), strict=False)),
        }


def _camera(viewpoint: str, heading: float) -> dict[str, Any]:
    return {"pano": viewpoint, "heading": heading, "elevation": 0.0}


def _turns_json(dialog: Dialog, places: Sequence[int]) -> list[dict[str, Any]]:
    return [
        {"nav_idx": at, **turn._asdict()} for turn, at in zip(dialog.turns, places, strict=True)
    ]


def instances_of(games: Iterable[Game], scans: Scans) -> list[Instance]:
    """One for the walk before the first question, and one for the walk after each answer. A
    question that is asked again from the same place joins the instance before it."""
    found = (each for game in games for each in _cut(game, scans.graph(game.scan)))
    return [evolve(each, id=at) for at, each in enumerate(found)]


def _cut(game: Game, graph: Graph) -> Iterator[Instance]:
    turns, steps = game.dialog.turns, game.steps
    ends = {game.places[at]: at + 1 for at, each in enumerate(turns) if each.role == ORACLE}
    legs = [(0, 0), *ends.items(), (len(steps) - 1, 0)]
    for (start, said), (end, _) in pairwise(legs):
        asked = [
            heading for at, heading in enumerate(game.headings[:said]) if game.places[at] == start
        ]
        heading = next((each for each in asked[::-1] if each is not None), None)
        if heading is None:
            places = (graph.viewpoints[each].position for each in steps[start - 1 : start + 1])
            heading = bearing(*places) if start else game.heading
        yield Instance(
            id=0,
            scan=game.scan,
            dialog=evolve(game.dialog, turns=turns[:said]),
            places=game.places[:said],
            history=steps[: start + 1] if said else (),
            start=steps[start],
            heading=heading,
            goals=game.goals,
            oracle_path=tuple(graph.planned(steps[start], game.goals)[: SHOWN_HOPS + 1]),
            navigator_path=steps[start : end + 1],
            game=game.id,
            generated=game.generated,
        )


def write_records(path: Path, records: Iterable[dict[str, Any]]) -> None:
    """A JSON list, with an entry on each line."""
    write_text(path, "[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")


def read_games(path: Path, scans: Scans) -> list[Game]:
    entries = read_json(path)
    if isinstance(entries, list) and entries[:1] and "inst_idx" in _mapping(entries[0]):
        raise FileError(f"{path} has instances already, and not whole dialogs.")
    return _entries(path, "dialog", "idx", _game, scans)


def read_instances(path: Path, scans: Scans) -> list[Instance]:
    """A file of whole dialogs is cut into instances."""
    entries = read_json(path)
    if isinstance(entries, list) and entries[:1] and "nav_steps" in _mapping(entries[0]):
        return instances_of(read_games(path, scans), scans)
    instances = _entries(path, "instance", "inst_idx", _instance, scans)
    if (
        0
        < len(blank := [instance.id for instance in instances if not instance.goals])
        < len(instances)
    ):
        raise FileError(f"{path}: instance {blank[0]} has no end_panos, and others have.")
    return instances


def _mapping(entry: object) -> dict[str, Any]:
    return entry if isinstance(entry, dict) else {}


def _entries(
    path: Path, what: str, key: str, read: Callable[[dict[str, Any], Graph], T], scans: Scans
) -> list[T]:
    entries, found = read_json(path), dict[object, T]()
    if not (isinstance(entries, list) and entries):
        raise FileError(f"{path} should be a JSON list of {what}s, and is {shown(entries)}.")
    for at, entry in enumerate(map(_mapping, entries)):
        named = f"{what} {entry[key]}" if key in entry else f"entry {at}"
        try:
            if _whole(entry[key]) in found:
                raise ValueError("it comes twice")
            found[_whole(entry[key])] = read(entry, scans.graph(str(entry["scan"]).strip()))
        except KeyError as error:
            raise FileError(f"{path}: {named} has no {error}, which each {what} needs.") from None
        except (TypeError, ValueError, AttributeError, IndexError) as error:
            raise FileError(f"{path}: {named}: {error}.") from None
    return list(found.values())


def _whole(value: object) -> int:
    if (number := as_number(value)) is None or not number.is_integer():
        raise ValueError(f"{shown(value)} is not a whole number")
    return int(number)


def _angle(camera: dict[str, Any]) -> float:
    if (number := as_number(camera["heading"])) is None:
        raise ValueError(f"the heading {shown(camera['heading'])} is not a number")
    return number


def _known(ids: object, graph: Graph) -> Path_:
    if not isinstance(ids, list):
        raise ValueError(f"{shown(ids)} is not a list of viewpoints")
    for each in (each for each in ids if each not in graph.viewpoints):
        raise ValueError(f"{graph.name} has no viewpoint {shown(each)}")
    return tuple(ids)


def _dialog(entry: dict[str, Any]) -> tuple[Dialog, tuple[int, ...]]:
    said = entry["dialog_history"] or []
    if None in (entry["target"], *(each["message"] for each in said)):
        raise ValueError("its target, or a message, is null")
    turns = tuple(Turn(str(turn["role"]).strip().lower(), str(turn["message"])) for turn in said)
    for each in (turn for turn in turns if turn.role not in (NAVIGATOR, ORACLE)):
        raise ValueError(f'a role is navigator or oracle, not "{each.role}"')
    if not (target := str(entry["target"]).strip()):
        raise ValueError("its target is empty")
    return Dialog(target, turns), tuple(_whole(each.get("nav_idx", 0)) for each in said)


def _instance(entry: dict[str, Any], graph: Graph) -> Instance:
    keys = "nav_history", "end_panos", "planner_path", "player_path"
    history, goals, *paths = (_known(entry.get(key) or [], graph) for key in keys)
    [start] = _known([entry["start_pano"]["pano"]], graph)
    game = None if entry.get("game_idx") is None else _whole(entry["game_idx"])
    dialog, places = _dialog(entry)
    return Instance(
        id=_whole(entry["inst_idx"]),
        scan=graph.name,
        dialog=dialog,
        places=places,
        history=history,
        start=paths[0][0] if paths[0] else start,
        heading=_angle(entry["start_pano"]),
        goals=goals,
        oracle_path=paths[0],
        navigator_path=paths[1],
        game=game,
        generated=bool(entry.get("generated")),
    )


def _game(entry: dict[str, Any], graph: Graph) -> Game:
    (dialog, places), steps = _dialog(entry), _known(entry["nav_steps"], graph)
    goals, start = _known(entry["end_panos"], graph), _mapping(entry.get("start_pano"))
    if not (steps and goals):
        raise ValueError("its nav_steps or its end_panos are empty")
    if list(places) != sorted(places) or not all(0 <= place < len(steps) for place in places):
        raise ValueError("each nav_idx must be a place in nav_steps, and they must not fall")
    looks = {
        camera["dia_idx"]: _angle(camera["message"][-1])
        for camera in entry.get("nav_camera", ())
        if camera["message"]
    }
    return Game(
        id=_whole(entry["idx"]),
        scan=graph.name,
        dialog=dialog,
        places=places,
        steps=steps,
        heading=_angle(start) if start else 0.0,
        goals=goals,
        headings=tuple(map(looks.get, range(len(places)))),
        guesses=tuple(map(_whole, entry.get("stop_history", ()))),
        generated=bool(entry.get("generated")),
    )


def shuffled(instances: Sequence[Instance], seed: int) -> list[Instance]:
    """Each instance that has a dialog gets another's. It keeps its own target."""
    spoken = [instance for instance in instances if instance.dialog.turns]
    Random(seed).shuffle(spoken)
    swapped = {
        own.id: evolve(
            own, dialog=evolve(own.dialog, turns=other.dialog.turns), places=other.places
        )
        for own, other in zip(spoken, spoken[1:] + spoken[:1], strict=True)
    }
    return [swapped.get(instance.id, instance) for instance in instances]
