"""The grounded describer: it says only what its map holds, and names the frames that show it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from mteqa.errors import BindingError
from mteqa.executor.calls import Call
from mteqa.modules.mapper.beliefs import category_chances
from mteqa.modules.mapper.instances import PAINTS, VIEWS
from mteqa.modules.mapper.memory import Map
from mteqa.tasks.description.ops import DESCRIBE, Description, Sentence
from mteqa.tasks.description.references import listed
from mteqa.worlds.body import Pose
from mteqa.worlds.house.colors import COLORS

_SURE_OBJECT, _SURE_COLOR, _SURE_ROOM, _SURE_HOME = 0.85, 0.9, 0.6, 0.45
"""The last is a share of a room on the map: an open plan's two types have half each."""
_SMALLEST_ROOM, _NOTICED = 1.5, 30
_FORMS = (
    "The {room} has {things}.",
    "In the {room} there is {things}.",
    "{Things} can be seen in the {room}.",
    "The {room} is furnished with {things}.",
    "Over in the {room} you will find {things}.",
)


class _Seen(NamedTuple):
    name: str
    color: str | None
    room: str | None
    bulk: float
    frame: int


def _a(phrase: str) -> str:
    return (
        f"a pair of {phrase}"
        if phrase.endswith("boots")
        else f"a{'n' * (phrase[0] in 'aeio')} {phrase}"
    )


def _best_frames(own: Map, steps: Sequence[int]) -> dict[int, int]:
    """For each instance, the step at which most of it showed."""
    best = dict[int, tuple[float, int]]()
    for step in steps:
        pose = Pose(*own.trail[step].tolist())
        for instance, (pixels, _) in own.sighted(pose).items():
            if pixels >= _NOTICED:
                # A frame that was not perceived borrows the last one's objects.
                merit = pixels * (1 if own.frames[pose].own else 0.01)
                best[instance] = max(best.get(instance, (0, 0)), (merit, step))
    return {instance: step for instance, (_, step) in best.items()}


def _objects(own: Map, frames: Mapping[int, int]) -> Iterator[_Seen]:
    types, paints = own.survey.types, list(COLORS)
    for instance, step in frames.items():
        chances = own.instances.chances[instance]
        row = own.table[instance]
        home = own.homes[instance]
        kind, paint = int(chances[PAINTS:].argmax()), int(chances[:PAINTS].argmax())
        if row[VIEWS] > 1 and category_chances(own, np.array([kind]))[instance] > _SURE_OBJECT:
            placed = home >= 0 and types[home].max() > 2 * _SURE_HOME
            yield _Seen(
                own.categories.names[kind],
                paints[paint] if chances[paint] > _SURE_COLOR else None,
                own.room_names.names[types[home].argmax()] if placed else None,
                float(row[3:6].prod()),
                step,
            )


def _rooms(own: Map, steps: Sequence[int], frames: Mapping[int, int]) -> dict[str, int]:
    """Each type, the largest first, with a step that was in such a room or showed a thing of it."""
    shown = {own.room_at(Pose(*own.trail[step].tolist())): step for step in steps}
    shown |= {int(own.homes[instance]): step for instance, step in frames.items()}
    areas, found = own.survey.layout.measures[:, 0], dict[str, int]()
    for room in (each for each in np.argsort(-areas).tolist() if each in shown):
        for kind in (
            np.flatnonzero(own.survey.holds[room] > _SURE_ROOM)
            if areas[room] > _SMALLEST_ROOM
            else ()
        ):
            found.setdefault(own.room_names.names[kind], shown[room])
    return found


def _sentences(
    rooms: Mapping[str, int], groups: Mapping[str | None, Sequence[_Seen]]
) -> list[Sentence]:
    names = listed([_a(room) for room in rooms]) if rooms else ""
    sentences = [Sentence(f"This home has {names}.", tuple(sorted(set(rooms.values()))))] * bool(
        rooms
    )
    for at, (room, seen) in enumerate(each for each in groups.items() if each[1]):
        things = listed([_a(f"{each.color or ''} {each.name}".strip()) for each in seen])
        form = (
            _FORMS[at % len(_FORMS)]
            if room
            else "There is also {things}."
            if sentences
            else "There is {things}."
        )
        text = form.format(room=room, things=things, Things=things[0].upper() + things[1:])
        sentences.append(Sentence(text, tuple(sorted({each.frame for each in seen}))))
    return sentences


class Grounded:
    """With `pictured`, it speaks only of what the chosen pictures show, as the paper's describer
    has to. Otherwise it draws on the whole tour, and cites a chosen picture where it can."""

    slots = (DESCRIBE,)

    def __init__(self, words: int = 100, pictured: bool = False) -> None:
        if type(words) is not int or words < 1 or type(pictured) is not bool:
            raise BindingError("words is a whole number from 1, and pictured is true or false.")
        self._words, self._pictured = words, pictured

    def __call__(self, call: Call) -> Description:
        own, chosen = call.memory, call.args[0].features["steps"]
        steps = chosen if self._pictured else range(len(own.trail))
        frames = _best_frames(own, steps) | _best_frames(own, chosen)
        rooms, waiting = _rooms(own, steps, frames), dict[str | None, list[_Seen]]()
        for each in sorted(_objects(own, frames), key=lambda each: -each.bulk):
            waiting.setdefault(each.room if each.room in rooms else None, []).append(each)
        groups: dict[str | None, list[_Seen]] = {
            room_type: [] for room_type in (*rooms, None) if room_type in waiting
        }
        sentences, said = _sentences(rooms, groups), set[str]()
        # Rooms take turns to add their largest thing of a kind that has not been named.
        for turn in count():
            before = len(said)
            for room, named in groups.items():
                for each in [
                    thing for thing in waiting[room] if thing.name not in said and (room or turn)
                ][:1]:
                    named.append(each)
                    longer = _sentences(rooms, groups)
                    if sum(len(sentence.text.split()) for sentence in longer) > self._words:
                        named.pop()
                    else:
                        sentences, said = longer, said | {each.name}
            if turn and len(said) == before:
                break
        return Description(
            tuple(sentences or [Sentence("Nothing was seen clearly enough to name.")])
        )
