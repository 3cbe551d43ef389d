"""How well a perceiver names what single frames show, apart from any map or search.

python benchmarks/perception.py mapper open-vocabulary --houses seed:700..719 --furniture DIR
"""

import argparse
import time
from collections import Counter
from random import Random
from types import SimpleNamespace

import numpy as np

import mteqa
from mteqa.agents.registry import REGISTRY
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.sources import house_names

FRAMES_A_HOUSE, LARGE, SURE = 10, 0.01, 0.5
"""An object counts if it fills this share of a frame; a detection, at this confidence."""


def views(simulator, houses):
    """The best views of objects drawn at random."""
    for house in map(mteqa.load_house, house_names(houses)):
        planner, items = simulator.planner(house), [e for e in house.objects if e.volume > 0.002]
        for item in Random(house.name).sample(items, FRAMES_A_HOUSE):
            if view := planner.best_view(item):
                yield simulator.reset([house], [view.pose])[0]


def mark(percept, ids, state, counts):
    house, right = state.house, set()
    objects = percept.objects if percept.objects.shape == ids.shape else np.full(ids.shape, -1)
    for at, confidence in enumerate(percept.confidences):
        if (mask := objects == at).mean() < LARGE / 2:
            continue
        own = np.bincount(ids[mask]).argmax()
        iou = (mask & (ids == own)).sum() / (mask | (ids == own)).sum()
        item = house.objects[own - FIRST_OBJECT] if own >= FIRST_OBJECT and iou > 0.5 else None
        named = bool(item) and percept.names[percept.categories[at].argmax()] == item.category
        counts.update(sure=int(confidence >= SURE), precise=int(confidence >= SURE and named))
        if named:
            right.add(own)
            counts.update(
                named=1, color=int(list(COLORS)[percept.colors[at].argmax()] == item.color)
            )
    large = {
        e for e in np.flatnonzero(np.bincount(ids.ravel()) > LARGE * ids.size) if e >= FIRST_OBJECT
    }
    counts.update(frames=1, large=len(large), found=len(large & right))
    if (shown := percept.rooms[percept.rooms >= 0]).size:
        guess = percept.room_names[percept.room_types[np.bincount(shown).argmax()].argmax()]
        counts["room"] += guess == house.room_at(*state.pose[:2]).type


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perceivers", nargs="+")
    parser.add_argument("--houses", default="seed:600..619")
    parser.add_argument("--furniture")
    given = parser.parse_args()
    simulator = mteqa.open_simulator("builtin", furniture=given.furniture)
    states = list(views(simulator, given.houses))
    for spec in given.perceivers:
        target, counts = REGISTRY.load(spec).target, Counter()
        perceiver = getattr(target, "perceiver", target)
        sensors = Sensors(frozenset(("rgb", "depth", "instances")), *[perceiver.resolution] * 2)
        seen = simulator.observe(states, sensors)
        shown = [{name: each[name] for name in ("rgb", "depth")} for each in seen]
        calls, began = [SimpleNamespace(observation=e, args=()) for e in shown], time.perf_counter()
        percepts, seconds = perceiver.batch(calls), time.perf_counter() - began
        for percept, own, state in zip(percepts, seen, states, strict=True):
            mark(percept, own["instances"], state, counts)
        shares = {
            "recall": ("found", "large"),
            "precision": ("precise", "sure"),
            "colour": ("color", "named"),
            "room": ("room", "frames"),
        }
        text = ", ".join(f"{k} {counts[a] / max(1, counts[b]):.1%}" for k, (a, b) in shares.items())
        print(
            f"{spec}: {text}; {len(states)} frames, {seconds / len(states):.3f} s each", flush=True
        )


if __name__ == "__main__":
    main()
