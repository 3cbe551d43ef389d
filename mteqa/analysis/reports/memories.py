"""An agent's map as it grew, for the page of an episode. Its memory is shown the walk again."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from attrs import evolve
from PIL import Image

from mteqa.analysis.reports.document import inline
from mteqa.analysis.scored_trace import ScoredTrace
from mteqa.executor.context import memories_of
from mteqa.executor.drawing import Drawing
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.worlds.house.annotations import Outline, Point
from mteqa.worlds.simulator import Overview


def maps_of(trace: ScoredTrace, overview: Overview, most: int) -> list[dict[str, Any]]:
    """About `most`, evenly spaced, and one at the end of each instruction that walks. Each says
    after how many of the episode's actions it was drawn."""
    wiring, episode = trace.wiring, evolve(trace.episode, spent=[])
    if not (most and memories_of(wiring) and (pixel := overview.pixel)):
        return []
    interpreter = Interpreter(trace.origin.language, trace.origin.simulator)
    state = alone(interpreter.start(episode, wiring))
    key = next((key for key, each in state.memories.items() if hasattr(each, "drawing")), None)
    if key is None:
        return []
    ends = set(np.cumsum([len(record.actions) for record in trace.records]).tolist())
    found, steps, spacing = list[dict[str, Any]](), 0, math.ceil((trace.steps + 1) / most)

    def watch(memories: Mapping[object, Any]) -> None:
        nonlocal steps
        if steps % spacing == 0 or steps in ends:
            found.append({"steps": steps, **_placed(memories[key].drawing(), pixel)})
        steps += 1

    watch(state.memories)
    for record in trace.records:
        after = alone(interpreter.witness(episode, wiring, state, record.actions, watch))
        if after.failed:
            break
        state = evolve(after, records=(*state.records, record))
    return found


def _placed(drawing: Drawing, pixel: Callable[[float, float], Point]) -> dict[str, Any]:
    def pixels(outline: Outline) -> list[tuple[float, float]]:
        return [pixel(*each) for each in outline]

    (x, z), cell, picture = drawing.corner, drawing.cell, Image.fromarray(drawing.image)
    origin, across, down = np.array(pixels(((x, z), (x + cell, z), (x, z + cell))))
    return {
        "image": inline(picture, None),
        "size": picture.size,
        "matrix": np.round([*across - origin, *down - origin, *origin], 3).tolist(),
        "marks": [
            [
                label,
                "#{:02x}{:02x}{:02x}".format(*color),
                *(round(v) for pixel in pixels(outline) for v in pixel),
            ]
            for outline, label, color in drawing.marks
        ],
    }
