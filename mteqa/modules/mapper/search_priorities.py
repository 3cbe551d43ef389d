"""Where each kind of search expects to gain most, by the priors and by the map so far."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mteqa.modules.mapper.beliefs import anchors, room_weights, type_chances
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.view_gain import Interest
from mteqa.worlds.house.fixtures import is_fixture_name

_NOWHERE = np.zeros((0, 3))
_NOTICED = 55
"""The pixels at which an object is usually told from others well enough to be walked up to."""


def for_room_type(own: Map, phrase: str, phase: int) -> Interest:
    """Rooms that may be it, and the ways out of those that usually lead to one."""
    chances, known = type_chances(own, phrase), own.room_names.known
    columns = own.room_names.columns(phrase)
    leads = own.survey.types[:, :known] @ own.priors.neighbours[:, columns[columns < known]].sum(
        axis=1
    )
    return Interest(
        4 * chances, 0.4 + 2.5 * chances + 2 * leads, 3.5, False, _NOWHERE, (1.1, 0.5)[phase]
    )


def for_every_room(own: Map) -> Interest:
    """Enough of each room to tell its type, and every way out of it."""
    everywhere = np.ones(len(own.survey.types))
    return Interest(everywhere, 1.5 * everywhere, 3.5, False, _NOWHERE, 0.6)


def for_room(own: Map, room: int) -> Interest:
    """All of one room, with its floor, on which its borders show. Of no room, what is near."""
    only, near = np.zeros(len(own.survey.types)), np.array([(*own.pose[:2], 3.0)])
    only[room] = 1
    return Interest(only, only, 4.0, True, _NOWHERE if room >= 0 else near, 0.25)


def for_objects(own: Map, operands: Sequence[Any], phase: int) -> Interest:
    """Each phase looks closer, and the third anywhere."""
    (phrase, *where), priors, around = operands, own.priors, _NOWHERE
    columns = own.categories.columns(phrase)
    columns = columns[columns < own.categories.known]
    sizes = np.exp(priors.log_sizes[columns]) if len(columns) else np.full((1, 3), 0.15)
    face = np.sqrt(sizes[:, 0] * sizes[:, 2]) * (sizes[:, 1] + 0.2 * sizes[:, ::2].min(axis=1))
    face = np.ones(1) if is_fixture_name(phrase) else face
    within = min(max(own.optics.focal * math.sqrt(face.min() / _NOTICED), 1.4), 4.2) * (
        0.65 if phase else 1
    )
    rooms = np.ones(len(own.survey.types))
    if len(where) == 1 and phase < 2:
        rooms = room_weights(own, where[0])
        rooms = np.where(rooms > 0.3, rooms, 0)
    elif len(where) == 2:
        boxes = own.table[anchors(own, where[1])]
        around = np.stack(
            [boxes[:, 0], boxes[:, 2], np.hypot(boxes[:, 3], boxes[:, 5]) + 0.3], axis=1
        )
        rooms *= 3 * bool(len(boxes))
    elif len(columns):
        usual = own.survey.types[:, : own.room_names.known] @ priors.presence[:, columns].max(
            axis=1
        )
        rooms = (usual / priors.presence[:, columns].max()).clip(0.02, 1) ** 0.7
        return Interest(2 * rooms, 0.3 + 0.7 * rooms, within, True, around, (0.7, 0.3, 0.3)[phase])
    return Interest(2 * rooms, rooms, within, True, around, (0.4, 0.2, 0.5)[phase])
