"""What there is to gain from a pose: of the unknown, of places not looked at closely, or of one
object."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mteqa.modules.mapper.cells import CELL, FLOOR, LOW, NEARNESS, OPEN, SOLID, TALL, WALL, Cells
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.rooms import SQUARE, THRESHOLD
from mteqa.modules.mapper.routes import UNIT
from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.simulator import MIDDLE

_RAYS_A_HEADING, _SIGHT, _INTO_UNKNOWN = 2, 5.0, 6
_SPACING = 0.55
"""Metres between the places that are weighed."""
_HASTE = 3
"""Actions added to every cost, or the nearest scrap would always beat a farther prize."""
_MOST_GAIN = 12.0
"""A place so far that even this gain would not pay is not weighed."""
_UNKNOWN, _CLEAR, _HIDES = range(3)


class Interest(NamedTuple):
    """What a search cares for."""

    rooms: Floats
    """(rooms + 1,) the worth of a square metre in each, and last in none."""
    beyond: Floats
    """Likewise, of the unknown that is seen from within each."""
    within: float
    """Furniture is worth a look until it has been seen from so near."""
    low: bool
    """Whether the floor is, until it has been in view."""
    around: Floats
    """(count, 3): if there are any, only these circles are worth anything."""
    least: float
    """The gain under which a look is not worth taking."""


@compiled
def worth_of(
    cells: Cells, kinds: Cells, labels: Ints, interest: Interest, x: float, z: float
) -> Singles:
    """(rows, columns, 4) for each square: its kind, its worth from near, its worth from far enough
    to see the floor, and the worth of the unknown beyond it."""
    squares = np.zeros((labels.shape[0], labels.shape[1], 4), np.float32)
    near, around = 255 - int(interest.within / CELL) - 2, interest.around
    for row in range(1, labels.shape[0] - 1):
        for at in range(1, labels.shape[1] - 1):
            known = solid = tall = wall = low = nearness = 0
            for part in range(4):
                r, c = 2 * row + part // 2, 2 * at + part % 2
                known, low = known | cells[OPEN, r, c], low | cells[LOW, r, c]
                solid, tall = max(solid, cells[SOLID, r, c]), max(tall, cells[TALL, r, c])
                wall, nearness = max(wall, cells[WALL, r, c]), max(nearness, cells[NEARNESS, r, c])
            if not (known or solid or wall):
                continue
            own, room = squares[row, at], labels[row, at]
            if room < 0:
                room = max(
                    labels[row - 1, at],
                    labels[row + 1, at],
                    labels[row, at - 1],
                    labels[row, at + 1],
                )
            own[0] = _HIDES if max(tall, wall) >= 3 else _CLEAR
            cared = len(around) == 0
            for circle in around:
                away = math.hypot(
                    x + (at + 0.5) * SQUARE - circle[0], z + (row + 0.5) * SQUARE - circle[1]
                )
                cared |= away < circle[2]
            if cared:
                # What is new since the rooms were worked out goes with the room before it.
                new = labels[row, at] < 0 and kinds[row, at] < THRESHOLD
                own[3] = -1 if new else interest.beyond[labels[row, at]]
                if nearness < near:
                    own[1] = interest.rooms[room] * (
                        0.15 if wall >= 3 else 1.0 if solid else 0.25 * (nearness == 0)
                    )
                own[2] = interest.rooms[room] * 0.4 * (interest.low and not low and wall < 3)
    return squares


@compiled
def gains_at(
    squares: Singles, x: float, z: float, rays: Floats, within: float, usual: float, spend: bool
) -> Floats:
    """Square metres of worth along each ray. To `spend` is to leave nothing to gain along them."""
    gains, wedge = np.zeros(len(rays)), 2 * math.pi / len(rays) * SQUARE**2
    x, z, rows, columns = x / SQUARE, z / SQUARE, squares.shape[0], squares.shape[1]
    for ray in range(len(rays)):
        total, beyond, unknown, last_row, last_at = 0.0, usual, 0, int(z), int(x)
        for step in range(1, int(_SIGHT / SQUARE)):
            row, at = int(z + rays[ray, 1] * step), int(x + rays[ray, 0] * step)
            if not (0 <= row < rows and 0 <= at < columns):
                break
            if squares[row, at, 0] == _UNKNOWN:
                # A ray does not slip between two squares of a wall that meet at a corner.
                corner = max(squares[last_row, at, 0], squares[row, last_at, 0]) == _HIDES
                if spend:
                    squares[row, at, 0] = _HIDES
                if unknown == _INTO_UNKNOWN or spend or (corner and not unknown):
                    break
                total, unknown = total + beyond * min(max(step, 9), 14), unknown + 1
                continue
            away = step * SQUARE
            total += step * (
                squares[row, at, 1] * (0.45 < away < within) + squares[row, at, 2] * (away > 1.7)
            )
            if spend:
                squares[row, at, 1] *= away >= within
                squares[row, at, 2] *= away <= 1.7
            beyond = squares[row, at, 3] if squares[row, at, 3] >= 0 else beyond
            last_row = row
            last_at = at
            if squares[row, at, 0] == _HIDES:
                break
        gains[ray] = total * wedge
    return gains


@subroutine
def gain_facing(gains: Floats, heading: int, half: int) -> float:
    """`half` is how many rays lie on each side of a heading within the frame."""
    total = 0.0
    for ray in range(heading * _RAYS_A_HEADING - half, heading * _RAYS_A_HEADING + half):
        total += gains[ray % len(gains)]
    return total


@lru_cache(256)
def rays_from(yaw: float, headings: int) -> Floats:
    count = headings * _RAYS_A_HEADING
    angles = math.radians(yaw) + (np.arange(count) + 0.5) * (2 * math.pi / count)
    return np.stack([-np.sin(angles), -np.cos(angles)], axis=1)


@inlined
def _tried(poses: Floats, x: float, z: float, radius: float) -> int:
    """A bit for each heading that was already taken about here."""
    bits = 0
    for at in range(len(poses)):
        if abs(poses[at, 0] - x) < radius and abs(poses[at, 1] - z) < radius:
            bits |= 1 << int(poses[at, 2])
    return bits


@inlined
def _actions(links: Ints, node: int, heading: int, headings: int) -> float:
    turns = abs(heading - links[node, 0])
    return float(links[node, 1] / UNIT + min(turns, headings - turns))


@compiled
def best_look(
    squares: Singles,
    places: Floats,
    links: Ints,
    rays: Floats,
    half: int,
    within: float,
    usual: float,
    least: float,
    poses: Floats,
) -> tuple[int, int, float, float]:
    """The node and heading with most gain for their cost, that gain, and its rate."""
    headings, best = len(rays) // _RAYS_A_HEADING, (-1, 0, 0.0, 0.0)
    weighed, scale = np.zeros(squares.shape[:2], np.bool_), max(usual, 1.0)
    for node in range(len(places)):
        x, z = places[node, 0], places[node, 1]
        if best[3] * (links[node, 1] / UNIT + _HASTE) > _MOST_GAIN * scale:
            break
        if weighed[int(z / _SPACING), int(x / _SPACING)] and links[node, 1] > 2 * UNIT:
            continue
        weighed[int(z / _SPACING), int(x / _SPACING)] = True
        gains = gains_at(squares, x, z, rays, within, usual, False)
        total = gains.sum()
        if total < least:
            continue
        tried = _tried(poses, x, z, 0.3)
        for heading in range(headings):
            gain = gain_facing(gains, heading, half)
            rate = (gain + 0.2 * min(total - gain, 3 * gain)) / (
                _actions(links, node, heading, headings) + _HASTE
            )
            if gain >= least and rate > best[3] and not tried >> heading & 1:
                best = node, heading, gain, rate
    return best


@compiled
def framing(box: Floats, x: float, z: float, yaw: float, eye: float, focal: float) -> float:
    """The IoU that a box would have with the middle of a frame of side 1, less for what is cut."""
    left = top = np.inf
    right = bottom = -np.inf
    sin, cos = math.sin(box[6] - yaw), math.cos(box[6] - yaw)
    across = (box[0] - x) * math.cos(yaw) - (box[2] - z) * math.sin(yaw)
    forward = -(box[0] - x) * math.sin(yaw) - (box[2] - z) * math.cos(yaw)
    for corner in range(4):
        u, v = box[3] * (2 * (corner & 1) - 1), box[5] * ((corner & 2) - 1)
        ahead = max(forward + u * sin - v * cos, 0.05)
        column = 0.5 + focal * (across + u * cos + v * sin) / ahead
        left, right = min(left, column), max(right, column)
        top = min(top, 0.5 - focal * (box[1] + box[4] - eye) / ahead)
        bottom = max(bottom, 0.5 - focal * (box[1] - box[4] - eye) / ahead)
    shown = max(0, min(right, 1) - max(left, 0)) * max(0, min(bottom, 1) - max(top, 0))
    inside = max(0, min(right, MIDDLE[1]) - max(left, MIDDLE[0]))
    inside *= max(0, min(bottom, MIDDLE[3]) - max(top, MIDDLE[2]))
    area = (MIDDLE[1] - MIDDLE[0]) * (MIDDLE[3] - MIDDLE[2])
    iou = (inside + 0.15 * (shown - inside) * (shown < area)) / (area + shown - inside)
    return iou * math.sqrt(shown / ((right - left) * (bottom - top))) if forward > 0.2 else 0.0


@subroutine
def is_in_sight(cells: Cells, box: Floats, x: float, z: float) -> bool:
    """Whether nothing tall stands between a place and a box, both from the grid's corner."""
    length = math.hypot(box[0] - x, box[2] - z) + 1e-9
    dx = (box[0] - x) / length
    dz = (box[2] - z) / length
    sin = math.sin(box[6])
    cos = math.cos(box[6])
    for step in range(2, int(length / 0.07)):
        u, v = x + dx * step * 0.07 - box[0], z + dz * step * 0.07 - box[2]
        row, at = int((v + box[2]) / CELL), int((u + box[0]) / CELL)
        if not (0 <= row < cells.shape[1] and 0 <= at < cells.shape[2]):
            return False
        away = max(abs(u * cos - v * sin) - box[3], abs(u * sin + v * cos) - box[5])
        if away < 0.1:
            break
        if cells[WALL, row, at] >= 3 or (away > 0.35 and cells[TALL, row, at] >= 3):
            return False
    return True


@compiled
def best_view(
    cells: Cells,
    box: Floats,
    places: Floats,
    links: Ints,
    yaw: float,
    headings: int,
    lens: tuple[float, float],
    poses: Floats,
    fresh: bool,
) -> tuple[int, int, float]:
    """The cheapest node and heading that frame a box nearly as well as any, and the best framing.
    If the view must be `fresh`, it is from none of the places in `poses`."""
    turn, reach = 2 * math.pi / headings, 2.6 + box[3] + box[5]
    found, count, top = np.empty((len(places), 3)), 0, 0.0
    for node in range(len(places)):
        x, z = places[node, 0], places[node, 1]
        if abs(box[0] - x) > reach or abs(box[2] - z) > reach:
            continue
        heading = math.floor((math.atan2(x - box[0], z - box[2]) - yaw) / turn + 0.5) % headings
        score = framing(box, x, z, yaw + heading * turn, *lens)
        if score <= 0.6 * top or _tried(poses, x, z, 0.6 if fresh else 0.2) >> heading & 1:
            continue
        if is_in_sight(cells, box, x, z):
            found[count, 0], found[count, 1], found[count, 2] = node, heading, score
            count, top = count + 1, max(top, score)
    best, least = (-1, 0, top), np.inf
    for at in range(count):
        node, heading = int(found[at, 0]), int(found[at, 1])
        cost = _actions(links, node, heading, headings) + 12 * (1 - found[at, 2] / top)
        if found[at, 2] >= 0.7 * top and cost < least:
            best, least = (node, heading, top), cost
    return best


@compiled
def best_framing(cells: Cells, box: Floats, eye: float, focal: float) -> float:
    """From any cell near it that looks free to stand in."""
    top, reach = 0.0, int((2.4 + max(box[3], box[5])) / CELL)
    line, column = int(box[2] / CELL), int(box[0] / CELL)
    for row in range(max(2, line - reach), min(cells.shape[1] - 2, line + reach), 2):
        for at in range(max(2, column - reach), min(cells.shape[2] - 2, column + reach), 2):
            taken = cells[FLOOR, row, at] == 0
            for r, c in ((0, 0), (-2, 0), (2, 0), (0, -2), (0, 2)):
                taken |= cells[SOLID, row + r, at + c] >= 2
            if not taken:
                x, z = (at + 0.5) * CELL, (row + 0.5) * CELL
                score = framing(box, x, z, math.atan2(x - box[0], z - box[2]) + 0.1, eye, focal)
                if score > top and is_in_sight(cells, box, x, z):
                    top = score
    return top
