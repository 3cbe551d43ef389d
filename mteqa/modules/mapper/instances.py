"""The objects on the map, each fused from every view of it.

An instance is a row of `Instances.table`. Its evidence is sums, so two rows join by adding.
"""

from __future__ import annotations

import math

import numpy as np
from attrs import define

from mteqa.executor.percept import Boxes
from mteqa.modules.mapper.boxes import BOX, into, overlap
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.sightings import SAMPLES, Lens, placed
from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import to_camera

# The first BOX columns are its box. Then, for each of six sides and three log sizes, a weight
# and a spread; the log sizes; and these.
_WEIGHTS, SPREADS, LOG_SIZES = BOX, BOX + 9, BOX + 18
CROSSWISE, _EVIDENCE, _PAINT, SUPPORT, DOUBT, VIEWS, JOINED, REAL = range(BOX + 21, BOX + 29)
# Of its best view:
_BEST, WHOLE, PIXELS, FROM_X, FROM_Z, _POINTS = range(REAL + 1, REAL + 7)
_COLUMNS = _POINTS + 3 * SAMPLES
PAINTS = len(COLORS)
_LEAST_WHOLE = 0.05
_FLOOR = 1e-4
"""No view rules anything out by more than this."""


@define
class Instances:
    table: Floats
    logs: Singles
    """(instances, PAINTS + categories): weighted means of log probabilities."""
    chances: Singles
    """The same shape: the probabilities that they give."""
    count: int = 0

    @classmethod
    def none(cls, categories: int) -> Instances:
        return cls(np.zeros((0, _COLUMNS)), *np.zeros((2, 0, PAINTS + categories), np.float32))

    def widen(self, categories: int) -> None:
        if not (lack := PAINTS + categories - self.logs.shape[1]):
            return
        more = (0, 0), (0, lack)
        self.logs = np.pad(self.logs, more, constant_values=math.log(_FLOOR))
        self.chances = np.pad(self.chances, more)

    def rename(self, instance: int, chances: Singles) -> None:
        """Any categories that have been added since `chances` were worked out are ruled out."""
        _rename(self.logs[instance], self.chances[instance], chances)

    def current(self, instance: int) -> int:
        """The one that it has since been found to be a part of, or itself."""
        while self.table[instance, JOINED] >= 0:
            instance = int(self.table[instance, JOINED])
        return instance

    def enter(
        self,
        chances: Singles,
        whole: Singles,
        boxes: Boxes,
        shown: Floats,
        points: Floats,
        lens: Lens,
    ) -> None:
        """Puts each detection in a spare row, as an instance of one view, ready to be matched."""
        if (lack := self.count + len(whole) - len(self.table)) > 0:
            more = (0, lack + 48), (0, 0)
            self.table = np.pad(self.table, more)
            self.logs, self.chances = np.pad(self.logs, more), np.pad(self.chances, more)
        own = self.table, self.logs, self.chances
        if len(whole):
            box = placed(boxes.yaws, boxes.sides, lens)
            _enter(*own, self.count, chances, whole, box, *boxes[2:], shown, points, lens)

    def match(self, new: int, lens: Lens) -> Ints:
        """Which instance each new detection is, or -1 for one that is too poor to keep."""
        found: Ints
        found, self.count = _associate(self.table, self.logs, self.chances, self.count, new, lens)
        return found

    def likeliest(self, row: int) -> int:
        """The instance that a detection's row fits best, or -1."""
        return int(_match(self.table, self.chances, self.count, row, 0.05)[0])

    def is_too_poor(self, row: int) -> bool:
        return bool(self.table[row, WHOLE] < _LEAST_WHOLE)

    def adopt(self, row: int, instance: int) -> int:
        """Joins a detection's row to an instance, or with -1 makes it a new one."""
        if instance >= 0:
            _join(self.table, self.logs, self.chances, instance, row)
            return instance
        for values in self.table, self.logs, self.chances:
            values[self.count] = values[row]
        self.count += 1
        return self.count - 1


@compiled
def _enter(
    table: Floats,
    logs: Singles,
    chances: Singles,
    count: int,
    given: Singles,
    whole: Singles,
    boxes: Floats,
    side_spreads: Floats,
    log_sizes: Floats,
    size_spreads: Floats,
    crosswise: Floats,
    shown: Floats,
    points: Floats,
    lens: Lens,
) -> None:
    """Each detection as an instance of one view, in the spare rows."""
    for at in range(len(whole)):
        row, pixels, top = table[count + at], shown[at, 0], 0.0
        for column in range(given.shape[1]):
            chances[count + at, column] = given[at, column]
            logs[count + at, column] = math.log(given[at, column] + _FLOOR)
            top = max(top, given[at, column] * (column >= PAINTS))
        for column in range(BOX):
            row[column] = boxes[at, column]
        for part in range(9):
            spread = (
                side_spreads[at, part // 2, part % 2] if part < 6 else size_spreads[at, part - 6]
            )
            row[SPREADS + part], row[_WEIGHTS + part] = spread, (spread + 0.004) ** -3
        for axis in range(3):
            row[LOG_SIZES + axis] = log_sizes[at, axis]
        size = math.sqrt(min(pixels, 2000.0))
        row[_EVIDENCE] = row[_BEST] = 1e-6 + size * whole[at] ** 2 * top**2
        row[_PAINT] = 1e-6 + size * whole[at] * (given[at, :PAINTS].max() - 1 / PAINTS)
        row[CROSSWISE] = (crosswise[at] - 0.5) * row[_EVIDENCE]
        row[SUPPORT], row[DOUBT], row[VIEWS], row[JOINED] = size * whole[at], 0, 1, -1
        row[WHOLE], row[PIXELS], row[FROM_X], row[FROM_Z] = whole[at], pixels, lens.x, lens.z
        for column in range(3 * SAMPLES):
            row[_POINTS + column] = points[at, column // 3, column % 3]
        _judge(row)


@compiled
def _rename(logs: Singles, chances: Singles, given: Singles) -> None:
    for column in range(len(logs)):
        chances[column] = given[column] if column < len(given) else 0
        logs[column] = math.log(chances[column] + _FLOOR)


@inlined
def _judge(row: Floats) -> None:
    row[REAL] = min(1.0, 0.15 + row[WHOLE]) * row[SUPPORT] / (row[SUPPORT] + row[DOUBT] + 0.5)


@compiled
def _match(
    table: Floats, chances: Singles, count: int, own: int, slack: float
) -> tuple[int, float]:
    """The instance that a row is most likely the same as, and a score that is positive if so."""
    best, score, row = -1, 0.0, table[own]
    for other in range(count):
        theirs = table[other]
        if other == own or theirs[JOINED] >= 0:
            continue
        reach = row[3] + row[5] + theirs[3] + theirs[5] + 4 * slack
        if abs(theirs[0] - row[0]) > reach or abs(theirs[2] - row[2]) > reach:
            continue
        iou, common = overlap(theirs, row, slack)
        if common > 0.1:
            paint = kind = 0.0
            for column in range(chances.shape[1]):
                both = math.sqrt(chances[own, column] * chances[other, column])
                paint, kind = paint + both * (column < PAINTS), kind + both * (column >= PAINTS)
            likely = (
                iou * (0.5 + 0.5 * paint) + common * math.sqrt(kind) * (0.3 + 0.7 * paint) - 0.5
            )
            if likely > score:
                best, score = other, likely
    return best, score


@compiled
def _associate(
    table: Floats, logs: Singles, chances: Singles, count: int, new: int, lens: Lens
) -> tuple[Ints, int]:
    found, first = np.full(new, -1, np.int32), count
    for at in range(new):
        own = first + at
        if not table[own, PIXELS] or table[own, WHOLE] < _LEAST_WHOLE:
            continue
        away = math.hypot(table[own, 0] - lens.x, table[own, 2] - lens.z)
        same, _ = _match(table, chances, count, own, 0.02 + 0.008 * away)
        if same < 0:
            for column in range(table.shape[1]):
                table[count, column] = table[own, column]
            for column in range(logs.shape[1]):
                logs[count, column] = logs[own, column]
                chances[count, column] = chances[own, column]
            found[at] = count
            count += 1
            continue
        _join(table, logs, chances, same, own)
        twin, score = _match(table, chances, count, same, 0.025)
        if score > 0.15:
            kept, gone = (same, twin) if table[same, _BEST] > table[twin, _BEST] else (twin, same)
            _join(table, logs, chances, kept, gone)
            table[gone, JOINED], table[gone, REAL] = kept, 0
        found[at] = same
    for at in range(new):
        while found[at] >= 0 and table[found[at], JOINED] >= 0:
            found[at] = int(table[found[at], JOINED])
    return found, count


@compiled
def _join(table: Floats, logs: Singles, chances: Singles, kept: int, gone: int) -> None:
    row, other = table[kept], table[gone]
    _join_boxes(row, other)
    for first, last, weight in ((0, PAINTS, _PAINT), (PAINTS, logs.shape[1], _EVIDENCE)):
        row[weight] += other[weight]
        share, total = np.float32(other[weight] / row[weight]), 0.0
        for column in range(first, last):
            logs[kept, column] += share * (logs[gone, column] - logs[kept, column])
            chances[kept, column] = math.exp(logs[kept, column]) - 0.98 * _FLOOR
            total += chances[kept, column]
        for column in range(first, last):
            chances[kept, column] /= total
    for column in (SUPPORT, DOUBT, VIEWS):
        row[column] += other[column]
    if other[_BEST] > row[_BEST]:
        for column in range(_BEST, _COLUMNS):
            row[column] = other[column]
    _judge(row)


@subroutine
def _join_boxes(row: Floats, other: Floats) -> None:
    """Side by side, so that each is mostly taken from the views that showed it."""
    turns = math.floor((other[6] - row[6]) / (math.pi / 2) + 0.5)
    # The other's side that faces as each of this one's does.
    facing = ((0, 1, 2, 3, 4, 5), (4, 5, 2, 3, 1, 0), (1, 0, 2, 3, 5, 4), (5, 4, 2, 3, 0, 1))[
        turns % 4
    ]
    u, v = into(row, other[0], other[2])
    offsets, middle = (u, other[1] - row[1], v), np.empty(3)
    for axis in range(3):
        theirs, low, high = facing[2 * axis] // 2, 0.0, 0.0
        for end in range(2):
            share = _weigh(row, 2 * axis + end, other, facing[2 * axis + end])
            own = (2 * end - 1) * row[3 + axis]
            seen = (2 * end - 1) * other[3 + theirs] + offsets[axis]
            low, high = high, own + share * (seen - own)
        middle[axis], row[3 + axis] = (low + high) / 2, max(0.002, (high - low) / 2)
        share = _weigh(row, 6 + axis, other, 6 + theirs)
        row[LOG_SIZES + axis] += share * (other[LOG_SIZES + theirs] - row[LOG_SIZES + axis])
    sin, cos = math.sin(row[6]), math.cos(row[6])
    row[0], row[1] = row[0] + middle[0] * cos + middle[2] * sin, row[1] + middle[1]
    row[2] += middle[2] * cos - middle[0] * sin
    share = other[_EVIDENCE] / (other[_EVIDENCE] + row[_EVIDENCE])
    row[6] += share * (other[6] - row[6] - turns * math.pi / 2)
    row[CROSSWISE] += other[CROSSWISE] * (1 - 2 * (turns % 2))


@inlined
def _weigh(row: Floats, part: int, other: Floats, theirs: int) -> float:
    """The other's share. Views err alike, so a spread is a mean of theirs and does not shrink."""
    row[_WEIGHTS + part] += other[_WEIGHTS + theirs]
    share: float = other[_WEIGHTS + theirs] / row[_WEIGHTS + part]
    row[SPREADS + part] += share * (other[SPREADS + theirs] - row[SPREADS + part])
    return share


@compiled
def doubt(
    table: Floats,
    count: int,
    found: Ints,
    whole: Singles,
    objects: Ints,
    depth: Singles,
    lens: Lens,
) -> None:
    """Count it against each instance that this frame should have shown, and did not."""
    (height, width), seen = depth.shape, np.zeros(count + 1, np.bool_)
    sin, cos, optics = math.sin(lens.yaw), math.cos(lens.yaw), lens.optics
    for instance in found:
        seen[instance] = True
    for instance in range(count):
        row, against = table[instance], 0.0
        if seen[instance] or row[JOINED] >= 0:
            continue
        then = (row[_POINTS + 3] - row[FROM_X]) ** 2 + (row[_POINTS + 5] - row[FROM_Z]) ** 2
        for point in range(_POINTS, _COLUMNS, 3):
            x, z = row[point] - lens.x, row[point + 2] - lens.z
            offset = x * cos - z * sin, row[point + 1] - optics.eye, x * sin + z * cos
            right, up, ahead = to_camera(optics, *offset)
            if ahead < 0.2:
                continue
            at = math.floor(width / 2 + optics.focal * right / ahead)
            line = math.floor(height / 2 - optics.focal * up / ahead)
            pixels = min(row[PIXELS] * then / (x * x + z * z), 2000.0)
            inside = 2 <= at < width - 2 and 2 <= line < height - 2 and pixels > 30
            if inside and abs(depth[line, at] - ahead) < 0.03 + 0.02 * ahead:
                other = objects[line, at]
                against += (
                    math.sqrt(pixels) * (whole[other] if 0 <= other < len(whole) else 1.0) / SAMPLES
                )
        if against:
            row[DOUBT] += against
            _judge(row)
