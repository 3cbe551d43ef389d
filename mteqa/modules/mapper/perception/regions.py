"""The parts of a frame that lie in different rooms, and what each is judged by."""

from __future__ import annotations

import math

import numpy as np

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.worlds.compiled import compiled
from mteqa.worlds.navigation.floor import Floats

_FEWEST_PIXELS = 120


@compiled
def regions_of(surfaces: Floats, rooms: Ints) -> tuple[Ints, int]:
    """Each patch's region, or -1 if that is too small to judge; and how many are left."""
    pixels, kept, count = np.zeros(len(rooms)), np.full(len(rooms), -1, np.int32), 0
    for patch, room in enumerate(rooms):
        pixels[room] += surfaces[patch, 6]
    for room in range(len(rooms)):
        if pixels[room] >= _FEWEST_PIXELS:
            kept[room] = count
            count += 1
    regions = np.empty(len(rooms), np.int32)
    for patch, room in enumerate(rooms):
        regions[patch] = kept[room]
    return regions, count


@compiled
def summarise_regions(
    regions: Ints, count: int, surfaces: Floats, features: Singles, objects: Ints, kinds: Singles
) -> Singles:
    """For each: the best chance of each category in it, its patches' mean features, its size."""
    names, width = kinds.shape[1], features.shape[1]
    summary = np.zeros((count, names + width + 1), np.float32)
    weights, counted = np.zeros(count), np.zeros(len(kinds), np.bool_)
    for patch, region in enumerate(regions):
        if region < 0:
            continue
        own, group, weight = summary[region], objects[patch], math.sqrt(surfaces[patch, 6])
        own[-1] += surfaces[patch, 6]
        weights[region] += weight
        for at in range(width):
            own[names + at] += weight * features[patch, at]
        if group >= 0 and not counted[group]:
            counted[group] = True
            for at in range(names):
                own[at] = max(own[at], 4 * kinds[group, at])
    for region in range(count):
        summary[region, -1] = math.log(summary[region, -1]) - 8
        for at in range(width):
            summary[region, names + at] /= 4 * weights[region]
    return summary
