"""The page of one episode, and the data from which episode.js draws it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from mteqa.analysis import scenes
from mteqa.analysis.pages.document import document, inline
from mteqa.analysis.pages.memories import maps_of
from mteqa.dsl.printer import print_instruction
from mteqa.executor import trace as bare
from mteqa.executor.episode import Record
from mteqa.executor.values import shown
from mteqa.worlds.body import Pose
from mteqa.worlds.floorplan import FloorPlan, floor_plan
from mteqa.worlds.house import Item

if TYPE_CHECKING:
    from mteqa.analysis.traces import Trace


class Detail(NamedTuple):
    side: int
    smooth: int
    quality: int
    frames: int
    """At most, apart from those that are selected."""
    maps: int = 0


_FULL = Detail(256, 2, 80, 1000, 120)


def episode_page(trace: Trace) -> str:
    plan = floor_plan(trace.episode.house, 900)
    data = episode_data(trace, plan, _FULL)
    return document(data["title"], {"episode": data, "plan": plan_data(plan, 85)}, ["episode"])


def plan_data(plan: FloorPlan, quality: int) -> dict[str, Any]:
    return {"image": inline(plan.image, quality), "size": plan.image.size}


def episode_data(trace: Trace, plan: FloorPlan, detail: Detail) -> dict[str, Any]:
    def pixel(x: float, z: float) -> list[int]:
        return [round(each) for each in plan.projection.pixel(x, z)]

    origin, house, searches = trace.origin, trace.episode.house, scenes.searches(trace)
    walked = list(dict.fromkeys(state.pose for each in trace.records for state in each.states))
    ideals = [each.ideal for each in searches if each.ideal]
    needed = [each.states[-1].pose for each in trace.records] + ideals
    needed += [each.selection.pose for each in searches if each.selection]
    count = min(detail.frames, len(walked))
    spread = [walked[at * len(walked) // count] for at in range(count)]
    frames = {pose: at for at, pose in enumerate(dict.fromkeys([*spread, *needed]))}
    numbers = {pose: at for at, pose in enumerate(walked)}

    def view(pose: Pose | None, search: scenes.Search) -> dict[str, Any] | None:
        return pose and {"frame": frames[pose], "box": scenes.box(trace, pose, search.target)}

    def outline(search: scenes.Search) -> list[int]:
        target = search.target
        points = target.footprint if isinstance(target, Item) else target.outline if target else ()
        return [each for point in points for each in pixel(*point)]

    agent = " ".join([origin.agent, *(f"--use {each}" for each in origin.use)])
    privileged = ", ".join(trace.privileged) or "nothing"
    return {
        "title": origin.question or trace.episode.program.file or "A program",
        "about": f"{agent} in {house.name}: {trace.steps} steps. Privileged: {privileged}.",
        "answer": shown(trace.answer),
        "truth": shown(trace.truth),
        "outcome": _outcome(trace),
        "dialog": scenes.conversation(trace),
        "findings": [f"{trace.error}."] * bool(trace.error) + trace.findings,
        "failure": trace.failure and trace.failure.instruction,
        "poses": [[*pixel(*pose[:2]), round(pose.yaw), frames.get(pose, -1)] for pose in walked],
        "instructions": _instructions(trace, numbers),
        "searches": [
            {
                "instruction": each.instruction,
                "selected": view(each.selection.pose if each.selection else None, each),
                "truth": each.target and scenes.truth_in_words(each.target, house),
                "ideal": view(each.ideal, each),
                "outline": outline(each),
                "room": not isinstance(each.target, Item),
            }
            for each in searches
        ],
        "maps": maps_of(trace, plan, detail.maps),
        "sheet": sheet_of(scenes.frames(trace, list(frames), detail.side, detail.smooth), detail),
    }


def _outcome(trace: Trace) -> str:
    if trace.correct:
        return "lucky" if trace.lucky else "right"
    return "failed" if trace.error else "unknown" if trace.answer is None else "wrong"


def _instructions(trace: Trace, numbers: dict[Pose, int]) -> list[dict[str, Any]]:
    house = trace.episode.house
    words = partial(scenes.value_in_words, house=house)
    rows = instruction_rows(trace, lambda state: numbers[state.pose], words, _letters)
    truths = (scenes.truth_in_words(each, house) for each in scenes.truths(trace))
    return [row | {"truth": truth} for row, truth in zip(rows, truths, strict=True)]


def _letters(actions: Sequence[str]) -> str:
    return "".join(action[0] for action in actions)


def instruction_rows(
    trace: bare.Trace,
    number: Callable[[Any], int],
    in_words: Callable[[Record], str],
    spelt: Callable[[Sequence[str]], object],
) -> list[dict[str, Any]]:
    """For any task. `number` gives a state's place among the page's poses."""
    rows, program, colors = [], trace.episode.program, scenes.colors(trace)
    for index in range(len(program.instructions)):
        row: dict[str, Any] = {"text": print_instruction(program, index)}
        if index < len(trace.records):
            record = trace.records[index]
            row |= {"module": scenes.module_names(trace.modules[index]), "value": in_words(record)}
            if index in colors:
                scores = {step: round(100 * score) for step, score in sorted(record.scores)}
                row |= {"color": colors[index], "actions": spelt(record.actions)}
                row["poses"] = [number(state) for state in record.states]
                row["scores"] = [scores.get(step, -1) for step in range(len(record.states))]
        rows.append(row)
    return rows


def sheet_of(pictures: list[Image.Image], detail: Detail) -> dict[str, Any]:
    """All the frames in one picture, row by row."""
    columns = math.ceil(math.sqrt(len(pictures)))
    rows, side = math.ceil(len(pictures) / columns), detail.side
    sheet = Image.new("RGB", (columns * side, rows * side))
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (at % columns * side, at // columns * side))
    image = inline(sheet, detail.quality)
    return {"image": image, "side": side, "columns": columns, "count": len(pictures)}
