"""The page of a walk on a graph: the episode's own page, with the dialog beside it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageDraw

from mteqa.analysis.dialog import value_in_words
from mteqa.analysis.pages.document import document, inline
from mteqa.analysis.pages.episode import Detail, instruction_rows, sheet_of
from mteqa.tasks.dialog.episodes import states_of
from mteqa.worlds.floorplan import INK, PAPER, floor_plan, font
from mteqa.worlds.graphs.files import Labels
from mteqa.worlds.graphs.graph import Graph, angles, swing
from mteqa.worlds.graphs.houses import EYE, to_house
from mteqa.worlds.graphs.simulator import Stand
from mteqa.worlds.render import Camera

if TYPE_CHECKING:
    from mteqa.analysis.dialog import DialogTrace

_DETAIL, _SIDE, _MARGIN = Detail(256, 1, 80, 600), 900, 30
_GOAL, _EDGE = (0, 158, 115), (188, 192, 202)
Pixel = Callable[[Sequence[float]], tuple[float, float]]


def dialog_page(trace: DialogTrace) -> str:
    states = states_of(trace)
    quest, stands = states[0].quest, list(dict.fromkeys(each.pose for each in states))
    plan, pixel = _plan(quest.graph, quest.goals, [each.position for each in states[0].trail])
    shown = stands[:: math.ceil(len(stands) / _DETAIL.frames)]
    frames, numbers = ({each: at for at, each in enumerate(own)} for own in (shown, stands))
    rows = instruction_rows(trace, lambda state: numbers[state.pose], value_in_words, list)
    for row, instruction in zip(rows, trace.episode.program.instructions, strict=True):
        row["hidden"] = instruction.op == "said"
    privileged = ", ".join(trace.privileged) or "nothing"
    data = {
        "title": f"The goal room contains: {trace.dialog.target}",
        "about": f"{trace.agent} in {quest.name}: {trace.steps} steps. Privileged: {privileged}.",
        "result": f"{trace.verdict.capitalize()}.",
        "legend": "Green viewpoints are the goal room. The dark line is the walk before this "
        "instance, and the ring is its start. Floors are drawn over each other, the higher darker.",
        "dialog": [
            [each.role.replace("oracle", "guide"), each.message] for each in trace.dialog.turns
        ],
        "findings": [f"{trace.error}."] * bool(trace.error),
        "poses": [
            [
                *map(round, pixel(quest.graph.viewpoints[each.viewpoint].position)),
                -round(math.degrees(angles(each.view)[0])),
                frames.get(each, -1),
            ]
            for each in stands
        ],
        "instructions": rows,
        "searches": [],
        "maps": [],
        "sheet": sheet_of([_frame(trace, quest.graph, each) for each in shown], _DETAIL),
    }
    picture = {"image": inline(plan, 85), "size": plan.size}
    return document(str(data["title"]), {"episode": data, "plan": picture}, ["episode"])


def _plan(graph: Graph, goals: Any, history: Sequence[Any]) -> tuple[Image.Image, Pixel]:
    places = np.array([each.position for each in graph.viewpoints.values()])
    low, span = places.min(axis=0), np.ptp(places, axis=0).clip(1)
    scale, house = (
        (_SIDE - 2 * _MARGIN) / span[:2].max(),
        graph.house and floor_plan(graph.house, _SIDE),
    )

    def pixel(place: Sequence[float]) -> tuple[float, float]:
        if house:
            return house.projection.pixel(place[0], -place[1])
        x, y = place[0] - low[0], low[1] + span[1] - place[1]
        return float(_MARGIN + x * scale), float(_MARGIN + y * scale)

    width, height = (round(each * scale) + 2 * _MARGIN for each in span[:2])
    image = house.image if house else Image.new("RGB", (width, height), PAPER)
    draw = ImageDraw.Draw(image)
    for here in graph.viewpoints.values():
        for each in here.neighbours:
            draw.line([pixel(here.position), pixel(each.position)], _EDGE, 1)
    draw.line(list(map(pixel, history)), INK, 4, joint="curve")
    for here in sorted(graph.viewpoints.values(), key=lambda each: each.id in goals):
        gray = round(190 - 130 * (here.position[2] - low[2]) / span[2])
        look = (10, _GOAL) if here.id in goals else (4, (gray, gray, gray))
        draw.circle(pixel(here.position), *look)
    return image, pixel


def _frame(trace: DialogTrace, graph: Graph, stand: Stand) -> Image.Image:
    """A scan has no pictures here, so its views show only labels and the ways on."""
    here, side, (heading, elevation) = (
        graph.viewpoints[stand.viewpoint],
        _DETAIL.side,
        angles(stand.view),
    )
    camera = Camera(side, side, 80, math.degrees(elevation))
    if graph.house is None:
        image = Image.new("RGB", (side, side), (236, 238, 242))
        _write_labels(image, trace.scans.labels(graph), stand)
    else:
        x, z, yaw = to_house(here.position, stand.view)
        drawn = trace.scans.simulator.draw([graph.house], [(x, EYE, z, yaw)], camera, ["rgb"])
        image = Image.fromarray(drawn.rgb[0])
    for number, each in enumerate(here.ahead(stand.view)):
        drop = math.atan2(each.position[2] - here.position[2] - EYE, each.distance) - elevation
        x = side / 2 + camera.lens[2] * math.tan(swing(each.heading - heading))
        y = min(side - 8, side / 2 - camera.lens[2] * math.tan(max(-1.2, drop)))
        color = (120, 170, 210) if number else (0, 114, 178)
        ImageDraw.Draw(image).circle((x, y), min(12, 22 / max(each.distance, 1)), color, PAPER)
    return image


def _write_labels(image: Image.Image, labels: Labels, stand: Stand) -> None:
    names = dict.fromkeys(e.name for e in labels.get(stand.viewpoint, ()) if stand.view in e.views)
    for row, name in enumerate(list(names)[:7]):
        ImageDraw.Draw(image).text((10, 8 + 18 * row), name, INK, font(14))
