"""What a module replied, checked and in the one form that the executor uses."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from itertools import islice
from numbers import Real
from typing import Any

from attrs import evolve

from mteqa.dsl.types import (
    AREA,
    CATEGORIES,
    CATEGORY,
    COLOR,
    COUNT,
    LENGTH,
    POSITION,
    ROOM,
    ROOMS,
    SETS,
    THINGS,
    VIEWPOINT,
    VOLUME,
    Type,
)
from mteqa.errors import ModuleError, did_you_mean
from mteqa.executor.calls import STOP, Decision, Move, Odds
from mteqa.executor.text_replies import as_color, as_name
from mteqa.executor.values import Collection, Reading, Selection, Unknown, Value

_MOST_LISTED = 10_000
"""A reply that is an iterator may be endless, and is read no further than this."""


def one_reply_each(replies: Iterable[Any], asked: Sized, what: str) -> list[Any]:
    """What a module's `batch` returned, which must be a reply for each thing that it was asked."""
    listed = list(
        replies if isinstance(replies, Sized) else islice(replies, _MOST_LISTED + len(asked))
    )
    if len(listed) != len(asked):
        raise ModuleError(f"it gave {len(listed)} replies to {len(asked)} {what}")
    return listed


def as_move(reply: Any, actions: Sequence[str]) -> Move:
    move = reply if isinstance(reply, Move) else Move(reply)
    if not (isinstance(move.action, str) and (move.action in actions or move.action == STOP)):
        raise not_an_action(move.action, [*actions, STOP])
    if not (isinstance(move.confidence, float | int) and 0 <= move.confidence <= 1):
        raise ModuleError(f"its confidence is {_brief(move.confidence)}, and must be from 0 to 1")
    if move.odds is not None and not _are_odds(move.odds):
        raise ModuleError(f"its odds are {_brief(move.odds)}, and must be Odds from 0 to 1")
    return move


def _are_odds(odds: object) -> bool:
    if not isinstance(odds, Odds):
        return False
    # A network's probabilities can be a rounding error over 1.
    return all(0 <= chance <= 1.001 for chance in (*odds.actions.values(), *odds.objects.values()))


def _require_features(features: object) -> None:
    if not (features is None or isinstance(features, Mapping)):
        raise ModuleError(f"its features are {_brief(features)}, and must be a dict by producer")


def not_an_action(action: object, actions: Sequence[str]) -> ModuleError:
    hint = did_you_mean(action, actions) if isinstance(action, str) else ""
    return ModuleError(f"it replied {_brief(action)}; the actions are {', '.join(actions)}.{hint}")


def as_decision(reply: Any) -> Decision:
    decision = reply if isinstance(reply, Decision) else Decision(reply)
    _require_features(decision.features)
    score = decision.score
    if type(score) is float and 0 <= score <= 1:
        return decision
    score = _plain(score)
    if not (isinstance(score, Real) and 0 <= float(score) <= 1):
        raise ModuleError(f"it replied {_brief(score)}; select gives a bool or a score from 0 to 1")
    return evolve(decision, score=float(score))


def as_percept(reply: Any) -> object:
    from mteqa.executor.percept import Percept  # needs numpy, which parsing does without

    if isinstance(reply, list | tuple | Unknown):
        return Percept.of(() if isinstance(reply, Unknown) else reply)
    if not isinstance(reply, Percept):
        raise ModuleError(f"it replied {_brief(reply)}; perceive gives a Percept, or Detections")
    return reply


def as_value(reply: Any, kind: Type, operands: Sequence[Any], annotated: bool = False) -> Value:
    """Names that are `annotated` may be a house's own, which can be spelled in any way."""
    if isinstance(reply, Unknown):
        return reply
    reading = reply if isinstance(reply, Reading) else Reading(reply)
    _require_features(reading.features)
    confidence = _plain(reading.confidence)
    if not (isinstance(confidence, Real) and 0 <= float(confidence) <= 1):
        raise ModuleError(f"its confidence is {_brief(confidence)}, and must be from 0 to 1")
    if kind in THINGS:
        return evolve(_among(reading.value, kind, operands), confidence=float(confidence))
    value = _plain(reading.value)
    if kind == COUNT and isinstance(value, float) and value.is_integer():
        value = int(value)
    if not _is_a(value, kind):
        wanted = " or ".join(each.__name__ for each in kind.holds)
        wanted = {POSITION: "(x, z) corners", CATEGORIES: "a list of names"}.get(kind, wanted)
        raise ModuleError(f"it replied {_brief(value)}, where a {kind} ({wanted}) is expected")
    if kind in (VOLUME, AREA, LENGTH, COUNT) and value < 0:
        raise ModuleError(f"it replied {value}, and a size or a count cannot be negative")
    if kind == COLOR:
        value = as_color(value, annotated)
    elif kind == CATEGORY and not annotated:
        value = as_name(value)
    elif kind == CATEGORIES:
        value = tuple(sorted(set(value if annotated else map(as_name, value))))
    return evolve(reading, value=value, confidence=float(confidence))


def _among(reply: Any, kind: Type, operands: Sequence[Any]) -> Selection | Collection:
    """An op that does not search can give only what was selected before it."""
    listed = [each for arg in operands for each in (arg if isinstance(arg, Collection) else [arg])]
    of_rooms = kind in (ROOM, ROOMS)
    own = {
        member.origin: member
        for member in listed
        if isinstance(member, Selection) and member.is_room == of_rooms
    }
    several = kind in SETS and isinstance(reply, Iterable)
    chosen = list(islice(reply, _MOST_LISTED)) if several else [reply]
    if not all(isinstance(each, Selection) and each.origin in own for each in chosen):
        wanted = "a list of some" if kind in SETS else "one"
        raise ModuleError(
            f"it replied {_brief(reply)}, where {wanted} of the Selections in its operands is "
            "expected. An op that gives any other thing has to search for it"
        )
    members = tuple(own[origin] for origin in dict.fromkeys(each.origin for each in chosen))
    if kind not in SETS:
        return members[0]
    return Collection(
        next((operand.phrase for operand in operands if isinstance(operand, Collection)), "object"),
        members,
    )


def _is_a(value: Any, kind: Type) -> bool:
    if value is None or not isinstance(value, kind.holds):
        return False
    if kind == POSITION and isinstance(value, tuple):
        pairs = all(isinstance(point, tuple) and len(point) == 2 for point in value)
        return bool(value) and pairs and all(_finite(each) for point in value for each in point)
    if kind is VIEWPOINT and isinstance(value, tuple):
        return len(value) == 3 and all(map(_finite, value))
    if kind == CATEGORIES and isinstance(value, tuple):
        return all(isinstance(each, str) for each in value)
    if isinstance(value, bool):
        return bool in kind.holds or object in kind.holds
    return _finite(value) or not isinstance(value, float)


def _finite(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _plain(value: Any) -> Any:
    """Arrays, tensors and their scalars as Python's own numbers and tuples."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


def _brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
