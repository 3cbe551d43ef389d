"""What the namer is shown of each group of patches: a small picture, and its measures in metres.

Both are taken in the group's own upright frame, which follows its faces and looks at the camera,
so that the same object seen from elsewhere gives nearly the same input.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mteqa.modules.mapper.merging import Ints, Singles, merge
from mteqa.modules.mapper.perception.graph import TEXTURE, Graph, soft
from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics, to_camera, to_upright

CHANNELS = 8
_SHAPE = 40
MEASURES = _SHAPE + 2 * len(COLORS)
_MARGIN = 0.06
_FEWEST_PIXELS, _MOST_GROUPS = 16, 20
_SURE = 5.0
_PAINTS = np.array(list(COLORS.values()), np.float32) * 0.84


class Groups(NamedTuple):
    objects: Ints
    """(patches,) the group that each belongs to, or -1."""
    rooms: Ints
    """(patches,) likewise."""
    crops: Singles
    """(groups, side, side, channels)"""
    measures: Singles
    """(groups, measures)"""
    yaws: Floats
    """(groups,) radians from the body's frame to each group's."""
    extents: Floats
    """(groups, 3, 2): the least and the greatest x, y and z that show, in that frame."""
    windows: Floats
    """(groups, 4): the first column and one past the last, and the same of the rows."""


def groups_of(graph: Graph, solid: Singles, links: Singles, size: tuple[int, int, int]) -> Groups:
    """`solid` is each patch's logit of being an object's; `links` is each border's two logits, of
    lying within one object and within one room. `size` is a crop's side and channels, and the
    number of measures. Any beyond CHANNELS and MEASURES are left at 0."""
    objects, count, rooms = _grouped(graph.pairs, graph.lengths, graph.surfaces, solid, links)
    yaws, colors = _frames(objects, count, graph.surfaces)
    sums, extents = _extents(graph.runs, objects, graph.near, yaws, graph.optics)
    frame = graph.labels, objects, graph.near, graph.surfaces
    crops, measures = _crops(*frame, colors, yaws, sums, extents, graph.optics, size)
    _textures(objects, graph.patches, graph.surfaces, measures)
    return Groups(objects, rooms, crops, measures, yaws[:, 0], extents, sums[:, 4:].copy())


@inlined
def sampled(first: float, end: float, number: int, side: int) -> int:
    """The row or column of a frame that one of a crop shows, given those that its group spans."""
    margin = max(0.6, _MARGIN * (end - first))
    return math.floor(first - margin + (number + 0.5) / side * (end - first + 2 * margin))


@compiled
def _grouped(
    pairs: Ints, lengths: Singles, surfaces: Floats, solid: Singles, links: Singles
) -> tuple[Ints, int, Ints]:
    weights, same = np.sqrt(lengths), np.empty(len(pairs), np.float32)
    for border in range(len(pairs)):
        same[border] = min(max(links[border, 1], -6), 6)
    rooms, _ = merge(len(solid), pairs, same, weights, _SURE)
    for border in range(len(pairs)):
        same[border] = min(max(links[border, 0], -6), 6)
        weights[border] *= solid[pairs[border, 0]] > 0 and solid[pairs[border, 1]] > 0
    objects, count = merge(len(solid), pairs, same, weights, _SURE)
    pixels, least = np.zeros(count), float(_FEWEST_PIXELS)
    for patch in range(len(solid)):
        pixels[objects[patch]] += surfaces[patch, 6] * (solid[patch] > 0)
    while (pixels >= least).sum() > _MOST_GROUPS:
        least *= 1.2
    kept, count = np.full(count, -1, np.int32), 0
    for group in range(len(pixels)):
        if pixels[group] >= least:
            kept[group] = count
            count += 1
    for patch in range(len(solid)):
        objects[patch] = kept[objects[patch]]
    return objects, count, rooms


@compiled
def _frames(objects: Ints, count: int, surfaces: Floats) -> tuple[Floats, Floats]:
    """Each group's yaw, modulo a right angle, with how clear that is; and its main colour."""
    turns, colors = np.zeros((count + 1, 3)), np.zeros((count, 4))
    for patch in range(len(objects)):
        own, group = surfaces[patch], int(np.int64(objects[patch]))
        flat = own[0] * own[0] + own[2] * own[2]
        if flat > 0.5:
            cos, sin = (own[2] * own[2] - own[0] * own[0]) / flat, 2 * own[0] * own[2] / flat
            for each in (group, count):
                if each >= 0:
                    turns[each, 0] += own[6] * own[7] * (cos * cos - sin * sin)
                    turns[each, 1] += own[6] * own[7] * 2 * sin * cos
        if group >= 0:
            turns[group, 2] += own[6]
            if own[6] > colors[group, 3]:
                for at in range(4):
                    colors[group, at] = own[3 + at]
    yaws, scene = np.empty((count, 2)), math.hypot(turns[count, 0], turns[count, 1]) + 1e-9
    for group in range(count):
        # The walls decide for a round thing, whose faces cancel out.
        cos = turns[group, 0] / turns[group, 2] + 0.1 * turns[count, 0] / scene
        sin = turns[group, 1] / turns[group, 2] + 0.1 * turns[count, 1] / scene
        yaws[group, 0], yaws[group, 1] = math.atan2(sin, cos) / 4, math.hypot(cos, sin)
    return yaws, colors


@compiled
def _extents(
    runs: Ints, objects: Ints, near: Singles, yaws: Floats, optics: Optics
) -> tuple[Floats, Floats]:
    """Each group's pixels, their mean x, y and z, its first and last column and row, and its
    extents. Turns each yaw to face the camera."""
    (height, width), count = near.shape, len(yaws)
    sums, extents = np.zeros((count, 8)), np.empty((count, 3, 2))
    sines, cosines = np.sin(yaws[:, 0]), np.cos(yaws[:, 0])
    for group in range(count):
        sums[group, 4], sums[group, 6] = width, height
        for axis in range(3):
            extents[group, axis, 0], extents[group, axis, 1] = np.inf, -np.inf
    for run in range(len(runs)):
        row, start, end, group = runs[run, 0], runs[run, 1], runs[run, 2], objects[runs[run, 3]]
        if group < 0:
            continue
        own, sin, cos = sums[group], sines[group], cosines[group]
        own[4], own[5] = min(own[4], start), max(own[5], end)
        own[6], own[7] = min(own[6], row), row + 1
        own[0] += end - start
        for at in (np.int64(start), end - 1):
            step = 1 / (optics.focal * near[row, at])
            x, y, z = to_upright(optics, at + 0.5 - width / 2, height / 2 - row - 0.5, optics.focal)
            x, z = step * x, step * z
            point = x * cos - z * sin, optics.eye + step * y, x * sin + z * cos
            for axis in range(3):
                own[1 + axis] += point[axis] * (end - start) / 2
                extents[group, axis, 0] = min(extents[group, axis, 0], point[axis])
                extents[group, axis, 1] = max(extents[group, axis, 1], point[axis])
    for group in range(count):
        own, box = sums[group], extents[group]
        for axis in range(3):
            own[1 + axis] /= own[0]
        for _ in range(3):
            if -own[3] < abs(own[1]):
                yaws[group, 0] += math.pi / 2
                own[1], own[3] = -own[3], own[1]
                low, high = box[0, 0], box[0, 1]
                box[0, 0], box[0, 1], box[2, 0], box[2, 1] = -box[2, 1], -box[2, 0], low, high
    return sums, extents


@compiled
def _crops(
    labels: Ints,
    objects: Ints,
    near: Singles,
    surfaces: Floats,
    colors: Floats,
    yaws: Floats,
    sums: Floats,
    extents: Floats,
    optics: Optics,
    size: tuple[int, int, int],
) -> tuple[Singles, Singles]:
    (height, width), count, side = labels.shape, len(yaws), size[0]
    focal, eye = optics.focal, optics.eye
    crops = np.zeros((count, side, side, size[1]), np.float32)
    measures = np.zeros((count, size[2]), np.float32)
    looks, paints = _looks(objects, surfaces, colors)
    columns = np.empty(side, np.int64)
    for group in range(count):
        own, box, out = sums[group], extents[group], measures[group]
        sin, cos = math.sin(yaws[group, 0]), math.cos(yaws[group, 0])
        wide, tall, deep = box[0, 1] - box[0, 0], box[1, 1] - box[1, 0], box[2, 1] - box[2, 0]
        middle = own[1] * cos + own[3] * sin, own[2] - eye, own[3] * cos - own[1] * sin
        ahead, bulk = to_camera(optics, *middle)[2], 0.05 + max(wide, tall, deep)
        across, down = own[5] - own[4], own[7] - own[6]
        middle_x, middle_z = (box[0, 0] + box[0, 1]) / 2, (box[2, 0] + box[2, 1]) / 2
        per_x, per_z, per_depth = 2 / (wide + 0.01), 2 / (deep + 0.01), 1 / bulk
        shown = 0
        for at in range(side):
            columns[at] = sampled(own[4], own[5], at, side)
        for line in range(side):
            row = sampled(own[6], own[7], line, side)
            for at in range(side):
                column, cell = columns[at], crops[group, line, at]
                if not (0 <= row < height and 0 <= column < width):
                    cell[0] = cell[1] = -1
                    continue
                patch, depth = labels[row, column], 1 / np.float64(near[row, column])
                cell[1] = min(max((depth - ahead) * per_depth, -1), 1)
                cell[2] = surfaces[patch, 1]
                if objects[patch] != group:
                    cell[7] = 0.5 if objects[patch] < 0 else -0.5
                    continue
                right, up = column + 0.5 - width / 2, height / 2 - row - 0.5
                x, _, z = to_upright(optics, depth * right / focal, depth * up / focal, depth)
                cell[0], cell[3], cell[4] = 1, looks[patch, 0], looks[patch, 1]
                cell[5] = min(max((x * cos - z * sin - middle_x) * per_x, -1.5), 1.5)
                cell[6] = min(max((x * sin + z * cos - middle_z) * per_z, -1.5), 1.5)
                cell[7] = surfaces[patch, 0] * cos - surfaces[patch, 2] * sin
                out[_SHAPE + 2 * paints[patch] + (2 * line >= side)] += 1
                shown += 1
        for at in range(_SHAPE, MEASURES):
            out[at] = 2 * math.sqrt(out[at] / max(shown, 1))
        pixel, distance = ahead / focal, math.hypot(own[1], own[3])
        values = (
            math.log(wide + pixel) + 1, math.log(tall + pixel) + 1, math.log(deep + pixel) + 1,
            2 * wide - 1, 2 * tall - 1, 2 * deep - 1, 2 * box[1, 0] - 1, 2 * box[1, 1] - 2,
            soft(20 * box[1, 0]), soft(10 * (box[1, 1] - eye)), soft(10 * (box[1, 0] - eye)),
            2 * math.log(ahead) - 1.5, math.log(own[0]) / 1.5 - 3, 2 * own[1] / distance,
            3 * (own[2] - eye) / distance, (own[4] + own[5]) / width - 1, yaws[group, 1],
            math.log(across * pixel) + 1, math.log(down * pixel) + 1, math.log(across / down),
            3 * own[0] / (across * down) - 2, math.log(own[0] * pixel * pixel) / 2 + 1.5,
            (own[1] - middle_x) * per_x, (own[3] - middle_z) * per_z,
            (2 * own[2] - box[1, 0] - box[1, 1]) / (tall + 0.01),
            1.0 * (own[4] == 0), 1.0 * (own[5] == width),
            1.0 * (own[6] == 0), 1.0 * (own[7] == height), colors[group, 3] / own[0],
        )  # fmt: skip
        for at in range(len(values)):
            out[at] = values[at]
        for channel in range(3):
            out[len(values) + channel] = colors[group, channel] / 64 - 2
    return crops, measures


@compiled
def _textures(objects: Ints, patches: Singles, surfaces: Floats, measures: Singles) -> None:
    """How many patches a group has, and their usual shape. A crop is too coarse for the lines that
    tell drawers from doors."""
    totals = np.zeros((len(measures), 2))
    for patch, group in enumerate(objects):
        if group >= 0:
            weight = math.sqrt(surfaces[patch, 6])
            totals[group, 0], totals[group, 1] = totals[group, 0] + weight, totals[group, 1] + 1
            for at in range(len(TEXTURE)):
                measures[group, _SHAPE - 1 - at] += weight * patches[patch, TEXTURE[at]]
    for group in range(len(measures)):
        measures[group, _SHAPE - 1 - len(TEXTURE)] = math.log(totals[group, 1]) - 1.5
        for at in range(len(TEXTURE)):
            measures[group, _SHAPE - 1 - at] *= 2 / totals[group, 0]


@subroutine
def _looks(objects: Ints, surfaces: Floats, colors: Floats) -> tuple[Singles, Ints]:
    """How each patch differs from its group's main colour in light and in hue, and the named
    colour that it is nearest to."""
    looks, paints = np.zeros((len(objects), 2), np.float32), np.zeros(len(objects), np.int32)
    for patch, group in enumerate(objects):
        if group < 0:
            continue
        own, main = surfaces[patch], colors[group]
        light, usual = own[3] + own[4] + own[5] + 24, main[0] + main[1] + main[2] + 24
        hue = abs(own[3] / light - main[0] / usual) + abs(own[5] / light - main[2] / usual)
        looks[patch, 0] = soft(25 * (light - usual) / (light + usual))
        looks[patch, 1] = soft(20 * hue)
        best = np.inf
        for paint in range(len(_PAINTS)):
            apart = 0.0
            for channel in range(3):
                apart += (own[3 + channel] - _PAINTS[paint, channel]) ** 2
            if apart < best:
                best, paints[patch] = apart, paint
    return looks, paints
