"""Cutting a frame into patches, each of one colour and with no step in depth.

The tolerances follow the noise that the frame itself shows. Nothing here is learned. Only the
first pass looks at every pixel; the rest works on runs, of which there are ten times fewer.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Ints, Singles, numbered, root
from mteqa.worlds.compiled import compiled, inlined, subroutine

Bytes = NDArray[np.uint8]

FARTHEST = 20.0
"""Metres. A pixel that shows nothing is taken to be so far away."""
_MOST_PATCHES, _SPECK = 400, 4


class Cut(NamedTuple):
    runs: Ints
    """(runs, 5): the row, the first column and one past the last, the patch, and whether it is of a
    speck that the patch has absorbed."""
    contacts: Ints
    """(contacts, 4): a run, the one to its right or below it, and the columns of the first that
    touch the second."""
    total: int
    near: Singles
    """(height, width) inverse depth."""
    noise: float
    """Of depth, as a share."""


@compiled
def cut(rgb: Bytes, depth: Singles) -> tuple[Ints, Ints, int, Singles, float]:
    (height, width), metres, given = depth.shape, depth.ravel(), rgb.ravel()
    near, planes = np.empty(height * width, np.float32), np.empty((3, height * width), np.uint8)
    for at in range(len(near)):
        real = (metres[at] > np.float32(0.01)) & (metres[at] < np.float32(FARTHEST))
        near[at] = np.float32(1) / (metres[at] if real else np.float32(FARTHEST))
        for channel in range(3):
            planes[channel, at] = given[3 * at + channel]
    grain, noise = _noise(planes, near)
    tolerance, slack = 2 * grain, 0.0015 + 2.5 * noise
    leftward = _joins(planes, near, 1, tolerance, slack)
    runs, contacts, parents = joined_runs(
        leftward, _joins(planes, near, width, tolerance, slack), width
    )
    labels, count = numbered(parents)
    count = _absorb(runs, contacts, labels, count, planes, near, width, noise)
    while count > _MOST_PATCHES:  # In a grainy frame, specks have only specks for neighbours.
        count = _absorb(runs, contacts, runs[:, 3].copy(), count, planes, near, width, noise)
    return runs, contacts, count, near.reshape(height, width), noise


@inlined
def _apart(planes: Bytes, a: int, b: int) -> int:
    total = 0
    for channel in range(3):
        total += int(abs(np.int32(planes[channel, a]) - np.int32(planes[channel, b])))
    return total


@subroutine
def _noise(planes: Bytes, near: Singles) -> tuple[int, float]:
    """Of colour in levels, and of depth as a share: by medians, which edges do not move."""
    levels, shares, count = np.zeros(64, np.int32), np.zeros(256, np.int32), 0
    for at in range(1, len(near) - 1, 37):
        bend = abs(near[at - 1] + near[at + 1] - 2 * near[at]) / near[at]
        shares[int(min(255.0, bend * 2000))] += 1
        levels[min(63, _apart(planes, at, at - 1))] += 1
        count += 1
    return median_of(levels, count), median_of(shares, count) / 2000 / 1.65


@inlined
def median_of(histogram: Ints, count: int) -> int:
    at, below = 0, histogram[0]
    while 2 * below < count:
        at += 1
        below += histogram[at]
    return at


@subroutine
def _joins(planes: Bytes, near: Singles, stride: int, tolerance: int, slack: float) -> Bytes:
    """Whether each pixel has the colour of the one a stride before it, and can lie on one plane
    with that one. It is written on slices so that it is vectorised."""
    count, joins = len(near) - stride, np.zeros(len(near), np.uint8)
    steps, apart = np.zeros(len(near) + stride, np.float32), np.zeros(count, np.int16)
    before = steps
    own = steps[stride:]
    after = steps[2 * stride :]
    later = near[stride:]
    out = joins[stride:]
    for channel in range(3):
        first, second = planes[channel], planes[channel, stride:]
        for at in range(count):
            apart[at] += max(first[at], second[at]) - min(first[at], second[at])
    for at in range(count):
        own[at] = later[at] - near[at]
    share, most = np.float32(slack), np.int16(tolerance)
    for at in range(count):
        step, bound = own[at], share * near[at]
        smooth = (
            (abs(step) <= bound)
            | (abs(step - before[at]) <= bound)
            | (abs(step - after[at]) <= bound)
        )
        out[at] = smooth & (apart[at] <= most)
    return joins


@subroutine
def joined_runs(leftward: Bytes, upward: Bytes, width: int) -> tuple[Ints, Ints, Ints]:
    """With the parent of each run in a forest of patches, and the contacts that joined none."""
    starts, count = np.empty(len(leftward) + 1, np.int32), np.uint64(0)
    leftward[::width] = 0
    for at in range(len(leftward)):
        starts[count] = at
        count += np.uint64(leftward[at] == 0)
    starts[count], total = len(leftward), np.int64(count)
    runs, contacts = np.empty((total, 5), np.int32), np.empty((3 * total, 4), np.int32)
    parents, found, above, row = np.arange(total).astype(np.int32), 0, 0, 0
    for run in range(total):
        row += starts[run] == (row + 1) * width
        start, end = starts[run] - row * width, starts[run + 1] - row * width
        runs[run, 0], runs[run, 1], runs[run, 2] = row, start, end
        if start:
            contacts[found, 0], contacts[found, 1] = run - 1, run
            contacts[found, 2], contacts[found, 3] = start - 1, start
            found += 1
        while row and start < end:
            stop, at = min(end, runs[above, 2]), start
            while at < stop and not upward[row * width + at]:
                at += 1
            if at < stop:
                parents[root(parents, run)] = root(parents, above)
            else:
                contacts[found, 0], contacts[found, 1] = above, run
                contacts[found, 2], contacts[found, 3] = start, stop
                found += 1
            above, start = above + (stop == runs[above, 2]), stop
    return runs, contacts[:found], parents


@subroutine
def _absorb(
    runs: Ints,
    contacts: Ints,
    labels: Ints,
    count: int,
    planes: Bytes,
    near: Singles,
    width: int,
    noise: float,
) -> int:
    """Each speck goes to the neighbour that is most like it. Labels the runs."""
    sizes, least = np.zeros(count, np.int32), _SPECK
    for run in range(len(runs)):
        sizes[labels[run]] += runs[run, 2] - runs[run, 1]
    while count > _MOST_PATCHES and (sizes >= least).sum() >= _MOST_PATCHES:
        least *= 2
    costs, choices = np.full(count, np.inf), np.arange(count)
    for contact in range(len(contacts)):
        a, b = labels[contacts[contact, 0]], labels[contacts[contact, 1]]
        if a != b and min(sizes[a], sizes[b]) < least:
            row = runs[contacts[contact, 0], 0]
            one = row * width + contacts[contact, 2]
            other = one + (1 if runs[contacts[contact, 1], 0] == row else width)
            cost = (
                abs(near[one] / near[other] - 1) / (0.02 + noise) + _apart(planes, one, other) / 60
            )
            for own, theirs in ((a, b), (b, a)):
                if sizes[own] < least and cost < costs[own]:
                    costs[own], choices[own] = cost, theirs
    parents = np.arange(count).astype(np.int32)
    for patch in range(count):
        parents[root(parents, patch)] = root(parents, choices[patch])
    final, total = numbered(parents)
    largest = np.zeros(total, np.int32)
    for patch in range(count):
        largest[final[patch]] = max(largest[final[patch]], sizes[patch])
    for run in range(len(runs)):
        runs[run, 3] = final[labels[run]]
        runs[run, 4] = sizes[labels[run]] < least <= largest[runs[run, 3]]
    return total


@compiled
def painted(runs: Ints, labels: Ints, width: int) -> Ints:
    """A frame in which each pixel has the label of its patch."""
    frame = np.full((runs[-1, 0] + 1, width), -1, np.int32)
    for run in range(len(runs)):
        label, row = labels[runs[run, 3]], np.uint64(runs[run, 0])
        for at in range(np.uint64(runs[run, 1]), np.uint64(runs[run, 2] * (label >= 0))):
            frame[row, at] = label
    return frame
