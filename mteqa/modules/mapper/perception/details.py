"""What the namer is shown of a group besides its crop and its measures, in a textured world.

A facet's mean colour says too little there, so these come from the pixels themselves. Colour comes
with what the rest of the frame shows of the light, so that it can be judged under that light.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.crops import CHANNELS, MEASURES, Groups, sampled
from mteqa.modules.mapper.perception.facets import Flags
from mteqa.modules.mapper.perception.graph import Graph, soft
from mteqa.modules.mapper.perception.patches import Bytes
from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import named_colors
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics, to_upright

_LAYERS = 6
"""A group is described again in each of so many slices of its height."""
_PAINTS = len(COLORS)
_SLICES = MEASURES + _PAINTS
_OTHERS = _SLICES + 4 * _LAYERS
_LIGHT = _OTHERS + 13
_CONTEXT = _LIGHT + 9
DETAILED_CHANNELS, DETAILED_MEASURES = CHANNELS + 2, _CONTEXT
"""The mean features of a group's facets follow these measures."""

_NAMES = named_colors(8 * np.indices((32, 32, 32)).reshape(3, -1).T + 4).astype(np.uint8)
"""The named colour of each red, green and blue, at five bits each."""


def add_details(graph: Graph, groups: Groups, features: Singles) -> None:
    """Fills in the rest of the groups' crops and measures. `features` are the facets'."""
    pixels = graph.rgb, graph.near, graph.holes, graph.optics, _NAMES
    _from_pixels(groups.crops, groups.measures, groups.extents, groups.windows, *pixels)
    _from_facets(groups.measures, groups.objects, graph.surfaces, features)


@inlined
def _level(value: float) -> float:
    return 2 * math.log(value + 10) - 9.4


@compiled
def _from_pixels(
    crops: Singles,
    measures: Singles,
    extents: Floats,
    windows: Floats,
    rgb: Bytes,
    near: Singles,
    holes: Flags,
    optics: Optics,
    names: NDArray[np.uint8],
) -> None:
    (height, width), side = near.shape, crops.shape[1]
    columns, slices, totals = np.empty(side, np.int64), np.empty((_LAYERS, 6)), np.empty(6)
    for group in range(len(crops)):
        crop, out, window = crops[group], measures[group], windows[group]
        low, tall = extents[group, 1, 0], extents[group, 1, 1] - extents[group, 1, 0] + 0.01
        shown = red = green = blue = squares = missing = rises = rises_squared = 0.0
        slices[:] = 0
        for at in range(side):
            columns[at] = sampled(window[0], window[1], at, side)
        for line in range(side):
            row = sampled(window[2], window[3], line, side)
            for at in range(side if 0 <= row < height else 0):
                column = columns[at]
                if not 0 <= column < width:
                    continue
                ray = to_upright(
                    optics, column + 0.5 - width / 2, height / 2 - row - 0.5, optics.focal
                )
                rise = (optics.eye + ray[1] / (optics.focal * near[row, column]) - low) / tall
                crop[line, at, CHANNELS] = min(max(2 * rise - 1, -1.5), 1.5)
                if crop[line, at, 0] <= 0:
                    continue
                r, g, b = rgb[row, column, 0], rgb[row, column, 1], rgb[row, column, 2]
                light = (np.float64(r) + g + b) / 3
                crop[line, at, 3], crop[line, at, CHANNELS + 1] = light, holes[row, column]
                out[MEASURES + names[(r >> 3) * 1024 + (g >> 3) * 32 + (b >> 3)]] += 1
                shown, squares = shown + 1, squares + light**2
                missing += holes[row, column]
                red, green, blue = red + r, green + g, blue + b
                rises, rises_squared = rises + rise, rises_squared + rise * rise
                _add_to_slice(slices, rise, crop[line, at, 2], crop[line, at, 5], crop[line, at, 6])
        share = 1 / max(shown, 1)
        red, green, blue = red * share, green * share, blue * share
        light = (red + green + blue) / 3
        for line in range(side):
            for at in range(side):
                if crop[line, at, 0] > 0:
                    contrast = (crop[line, at, 3] - light) / (light + 16)
                    crop[line, at, 3] = 4 * contrast / (1 + 2 * abs(contrast))
        for paint in range(MEASURES, _SLICES):
            out[paint] = 3 * math.sqrt(out[paint] * share)
        _describe_slices(slices, share, out)
        for column in range(len(totals)):
            totals[column] = 0
            for layer in range(_LAYERS):
                totals[column] += slices[layer, column]
            totals[column] *= share
        others = (
            _level(red), _level(green), _level(blue),
            soft(20 * (red - green) / (light + 8)), soft(20 * (blue - green) / (light + 8)),
            soft(20 * _spread(light, squares * share) / (light + 16)), 2 * missing * share,
            4 * rises * share - 2, 6 * _spread(rises * share, rises_squared * share) - 1.5,
            3 * _spread(totals[2], totals[3]) - 1.5, 3 * _spread(totals[4], totals[5]) - 1.5,
            2 * optics.ahead[1], 2 * (optics.eye - 1),
        )  # fmt: skip
        for number in range(len(others)):
            out[_OTHERS + number] = others[number]


@inlined
def _add_to_slice(slices: Floats, rise: float, upward: float, x: float, z: float) -> None:
    layer = min(max(int(rise * _LAYERS), 0), _LAYERS - 1)
    values = upward, x, x * x, z, z * z
    slices[layer, 0] += 1
    for number in range(5):
        slices[layer, 1 + number] += values[number]


@inlined
def _spread(mean: float, mean_square: float) -> float:
    return math.sqrt(max(0.0, mean_square - mean * mean))


@inlined
def _describe_slices(slices: Floats, share: float, out: Singles) -> None:
    """For each: how much shows, how much of that faces up, how wide it is, and how far back."""
    for layer in range(_LAYERS):
        shown, at = max(slices[layer, 0], 1.0), _SLICES + 4 * layer
        out[at] = 3 * math.sqrt(slices[layer, 0] * share) - 1
        out[at + 1] = 2 * slices[layer, 1] / shown
        out[at + 2] = 3 * _spread(slices[layer, 2] / shown, slices[layer, 3] / shown) - 1
        out[at + 3] = slices[layer, 4] / shown


@compiled
def _from_facets(measures: Singles, objects: Ints, surfaces: Floats, features: Singles) -> None:
    """The light is shown by the colours of the walls and of the ceiling, and by the brightest that
    each of red, green and blue gets on any fair-sized facet."""
    light, weights = np.zeros((3, 4)), np.zeros(len(measures))
    light[2, 3] = 1
    for facet, group in enumerate(objects):
        pixels, upward = surfaces[facet, 6], surfaces[facet, 1]
        if group >= 0:
            weight = math.sqrt(pixels)
            weights[group] += weight
            for at in range(features.shape[1]):
                measures[group, _CONTEXT + at] += weight * features[facet, at]
        elif upward < 0.5:
            kind = int(upward < -0.5)
            light[kind, 3] += pixels
            for channel in range(3):
                light[kind, channel] += pixels * surfaces[facet, 3 + channel]
        for channel in range(3 if pixels > 60 else 0):
            light[2, channel] = max(light[2, channel], surfaces[facet, 3 + channel])
    for group in range(len(measures)):
        for at in range(features.shape[1]):
            measures[group, _CONTEXT + at] /= 2 * weights[group]
        for kind in range(3):
            if light[kind, 3]:
                red, green, blue = light[kind, :3] / light[kind, 3]
                measures[group, _LIGHT + 3 * kind] = _level(green)
                measures[group, _LIGHT + 3 * kind + 1] = soft(20 * (red - green) / (green + 8))
                measures[group, _LIGHT + 3 * kind + 2] = soft(20 * (blue - green) / (green + 8))
