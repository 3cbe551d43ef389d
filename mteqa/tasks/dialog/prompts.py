"""CVDN's prompts: a target that two to four rooms hold, and the start farthest from them all."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from mteqa.errors import FileError, HouseError, did_you_mean
from mteqa.files.text import read_json
from mteqa.worlds.simulators.graphs.bearings import to_house
from mteqa.worlds.simulators.graphs.graph import Graph
from mteqa.worlds.simulators.graphs.scans import Scans

REGIONS, HOLDINGS = "house_region_to_panorama.json", "house_obj_regions.json"
_FEWEST, _MOST = 2, 4


class Prompt(NamedTuple):
    scan: str
    target: str
    start: str
    goals: tuple[str, ...]


def farthest(graph: Graph, rooms: Sequence[Sequence[str]]) -> str:
    """The viewpoint with the greatest sum of squared hops to the rooms."""
    hops = np.array(
        [graph.hops[[graph.numbers[viewpoint] for viewpoint in room]].min(axis=0) for room in rooms]
    )
    return graph.ids[
        int(np.where(np.isfinite(hops).all(axis=0), (hops**2).sum(axis=0), -1).argmax())
    ]


def prompts_in(scan: str, scans: Scans, regions: Path | None = None) -> list[Prompt]:
    """One for each room that holds each target. `regions` is a folder with CVDN's two files; by
    default, the one that the graphs' folder is in."""
    graph, prompts = scans.graph(scan), []
    held = _in_house(graph, scans) if graph.house else _in_scan(graph, regions or scans.folder)
    for target, own in sorted(held.items()):
        rooms = [room for room in own if room]
        if _FEWEST <= len(rooms) <= _MOST:
            start = farthest(graph, rooms)
            reached = (room for room in rooms if 0 < graph.distance(start, room) < np.inf)
            prompts += [Prompt(scan, target, start, tuple(room)) for room in reached]
    return prompts


def _in_house(graph: Graph, scans: Scans) -> Mapping[str, list[list[str]]]:
    """Only what can be seen from the room itself."""
    house, labels, within = graph.house, scans.labels(graph), defaultdict(list)
    assert house is not None
    for id_, each in graph.viewpoints.items():
        within[house.room_at(*to_house(each.position)[:2])].append(id_)
    held = defaultdict(list)
    for room in house.rooms:
        seen = {label.name for id_ in within[room] for label in labels[id_]}
        for name in seen & {item.category for item in house.objects if item.room == room.id}:
            held[name].append(within[room])
    return held


def _in_scan(graph: Graph, folder: Path | None) -> Mapping[str, list[list[str]]]:
    found = [
        each for each in (folder, folder and folder.parent) if each and (each / REGIONS).exists()
    ]
    if not found:
        files = f"CVDN's {REGIONS} and {HOLDINGS}"
        raise FileError(f"Prompts in a scan need {files}. Name their folder with --regions.")
    rooms, held = (_read(found[0] / name) for name in (REGIONS, HOLDINGS))
    try:
        inside = {
            key: [each for each in own if each in graph.viewpoints]
            for key, own in rooms.get(graph.name, {}).items()
        }
        return {
            k: [inside.get(str(key), []) for key in own]
            for k, own in held.get(graph.name, {}).items()
        }
    except (AttributeError, TypeError):
        raise FileError(f"{REGIONS} or {HOLDINGS} in {found[0]} is not as CVDN wrote it.") from None


@lru_cache(4)
def _read(path: Path) -> Any:
    return read_json(path)


def draw_games(
    names: Sequence[str],
    scans: Scans,
    regions: Path | None,
    target: str | None,
    count: int,
    seed: int,
) -> list[tuple[Prompt, float]]:
    """Each game's prompt and first heading. Scans take turns, and none has a prompt twice
    before it has had all."""
    rng, order, own = Random(f"{seed}/prompts"), list(names), dict[str, Iterator[Prompt]]()
    rng.shuffle(order)
    targets = set[str]()
    for name in order:
        prompts = prompts_in(name, scans, regions) if len(own) < count else []
        targets |= {prompt.target for prompt in prompts}
        if prompts := [prompt for prompt in prompts if target in (None, prompt.target)]:
            own[name] = cycle(rng.sample(prompts, len(prompts)))
    if not own:
        hint = (
            did_you_mean(target or "", targets) or f" The targets are {', '.join(sorted(targets))}."
        )
        lack = f'"{target}" is not' if target else "No kind of object is"
        where = names[0] if len(names) == 1 else "any of those"
        raise HouseError(f"{lack} in two to four rooms of {where}.{hint if targets else ''}")
    turns = islice(cycle(own.values()), count)
    return [(next(prompts), rng.randrange(12) * math.tau / 12) for prompts in turns]
