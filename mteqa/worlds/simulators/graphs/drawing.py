"""A graph from above, and the views from its viewpoints, for reports."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from mteqa.worlds.floorplan import INK, PAPER, floor_plan, font
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulator import Overview
from mteqa.worlds.simulators.graphs.bearings import EYE, angles, swing, to_house
from mteqa.worlds.simulators.graphs.files import Labels
from mteqa.worlds.simulators.graphs.graph import Graph, Viewpoint
from mteqa.worlds.simulators.graphs.scans import Scans

_SIDE, _MARGIN = 900, 30
_GOAL, _EDGE = (0, 158, 115), (188, 192, 202)
Pixel = Callable[[Sequence[float]], tuple[float, float]]


def graph_overview(
    scans: Scans, graph: Graph, goals: Collection[str], history: Sequence[Viewpoint]
) -> Overview:
    plan, pixel = _plan(graph, goals, [viewpoint.position for viewpoint in history])

    def marker(state: Any) -> tuple[float, ...]:
        return (*pixel(state.trail[-1].position), -math.degrees(angles(state.pose.view)[0]))

    return Overview(
        plan=plan,
        marker=marker,
        frames=lambda states, side: [_frame(scans, graph, each.pose, side) for each in states],
        look=lambda state: state.pose,
        legend="Green viewpoints are the goal room. The dark line is the walk before this "
        "instance, and the ring is its start. Floors are drawn over each other, the higher darker.",
    )


def _plan(graph: Graph, goals: Any, history: Sequence[Any]) -> tuple[Image.Image, Pixel]:
    places = np.array([viewpoint.position for viewpoint in graph.viewpoints.values()])
    low, span = places.min(axis=0), np.ptp(places, axis=0).clip(1)
    scale = (_SIDE - 2 * _MARGIN) / span[:2].max()
    house = graph.house and floor_plan(graph.house, _SIDE)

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


def _frame(scans: Scans, graph: Graph, pose: tuple[str, int], side: int) -> Image.Image:
    """A scan has no pictures here, so its views show only labels and the ways on."""
    viewpoint, view = pose
    here, (heading, elevation) = graph.viewpoints[viewpoint], angles(view)
    camera = Camera(side, side, 80, math.degrees(elevation))
    if graph.house is None:
        image = Image.new("RGB", (side, side), (236, 238, 242))
        _write_labels(image, scans.labels(graph), viewpoint, view)
    else:
        x, z, yaw = to_house(here.position, view)
        drawn = scans.simulator.draw([graph.house], [(x, EYE, z, yaw)], camera, ["rgb"])
        image = Image.fromarray(drawn.rgb[0])
    for number, each in enumerate(here.ahead(view)):
        drop = math.atan2(each.position[2] - here.position[2] - EYE, each.distance) - elevation
        x = side / 2 + camera.lens[2] * math.tan(swing(each.heading - heading))
        y = min(side - 8, side / 2 - camera.lens[2] * math.tan(max(-1.2, drop)))
        color = (120, 170, 210) if number else (0, 114, 178)
        ImageDraw.Draw(image).circle((x, y), min(12, 22 / max(each.distance, 1)), color, PAPER)
    return image


def _write_labels(image: Image.Image, labels: Labels, viewpoint: str, view: int) -> None:
    names = dict.fromkeys(label.name for label in labels.get(viewpoint, ()) if view in label.views)
    for row, name in enumerate(list(names)[:7]):
        ImageDraw.Draw(image).text((10, 8 + 18 * row), name, INK, font(14))
