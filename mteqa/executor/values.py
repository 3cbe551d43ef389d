"""What instructions evaluate to in an embodied run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve, field, frozen

from mteqa.errors import ModuleError
from mteqa.worlds.body import Pose
from mteqa.worlds.simulator import Observation

BEST_VIEWS = "best views"
"""Among a Selection's features in a recording: the actions that turn to its best frames."""


@frozen
class Unknown:
    """An answer, not an error. An instruction with an unknown operand is unknown too."""

    reason: str


@frozen
class Reading:
    """A symbol or a number, such as "red", 1.2 or True."""

    value: Any
    confidence: float = 1.0
    features: Mapping[str, Any] = field(factory=dict, eq=False, repr=False)
    """By the name of their producer. A comparator uses those that it knows, or else the value."""
    note: str = field(default="", kw_only=True, eq=False, repr=False)
    """What a reader of the trace needs in order to understand the value."""


@frozen(eq=False)
class Selection:
    """A Room or an Object: whatever was in view when the search for a phrase ended."""

    op: str
    """The op that searched, such as "nav_room"."""
    phrase: str
    fired: bool
    """Whether SELECT ended the search, rather than a STOP or the step limit."""
    actions: tuple[str, ...]
    operands: tuple[Any, ...] = field(default=(), repr=False)
    """Those of the instruction that searched."""
    is_room: bool = False
    origin: tuple[int, int] = (0, 0)
    """That instruction's number, and the leg's within it."""
    states: tuple[Any, ...] = field(default=(), repr=False)
    """The world before the first action and after each. Only privileged modules get these."""
    observations: Sequence[Observation] = field(default=(), repr=False)
    """One for each state, through the sensors of the module that is reading them."""
    earlier: tuple[Any, ...] | None = field(default=None, repr=False)
    """For a member of a set, the state in which each one before it was selected. Privileged."""
    confidence: float = 1.0
    features: Mapping[str, Any] = field(factory=dict, repr=False)
    """Those of the last Decision."""

    def at_frames(self, steps: Sequence[int], phrase: str) -> Selection:
        """Only the views at some of the leg's steps, which are kept in `features["steps"]`."""
        states = tuple(self.states[step] for step in steps)
        features = {"steps": tuple(steps)}
        return evolve(self, phrase=phrase, actions=(), states=states, features=features)

    @property
    def within(self) -> Selection | None:
        """The Room in which an Object was looked for."""
        return next(
            (
                operand
                for operand in self.operands
                if isinstance(operand, Selection) and operand.is_room
            ),
            None,
        )

    @property
    def view(self) -> Observation:
        return self.observations[-1]

    @property
    def pose(self) -> Pose:
        if not self.states:
            raise ModuleError('a true pose is privileged; declare "odometry" and read it in `view`')
        pose: Pose = self.states[-1].pose
        return pose


@frozen(eq=False)
class Collection(Sequence[Selection]):
    """Objects or Rooms: the members that were selected, in that order."""

    phrase: str
    members: tuple[Selection, ...]
    confidence: float = 1.0

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, index: Any) -> Any:
        return self.members[index]


Value = Reading | Selection | Collection | Unknown


def phrase_for(op: str, operands: Sequence[Any], is_room: bool) -> str:
    """What a search is said to look for: its name, if it has one."""
    if operands and isinstance(operands[0], str):
        return operands[0]
    return "starting room" if op == "here" else "room" if is_room else "object"


def as_answer(value: Any) -> Any:
    """A value or a bare reading as JSON gives it: "yes", "no", a name, a number, a list or None."""
    if isinstance(value, Reading):
        value = value.value
    if isinstance(value, Selection):
        return value.phrase if value.fired else None
    if hasattr(value, "to_json"):
        return value.to_json()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | Collection):
        return [as_answer(part) for part in value]
    return None if isinstance(value, Unknown) else value


def shown(value: Any) -> str:
    """A value or an answer, for people."""
    if hasattr(own := getattr(value, "value", value), "to_json"):
        return str(own)
    value = as_answer(value)
    if isinstance(value, list) and value and all(map(_is_point, value)):
        x, z = (sum(axis) / len(value) for axis in zip(*value, strict=True))
        return f"footprint around ({x:.2f}, {z:.2f}) from the spawn"
    if isinstance(value, list) and [type(each) for each in value] == [float] * 3:
        return "at ({:.2f}, {:.2f}) from the spawn, facing {:.0f}".format(*value)
    if isinstance(value, list):
        return ", ".join(map(shown, value)) or "nothing"
    if isinstance(value, float):
        return f"{value:.4g}"
    return "unknown" if value is None else str(value)


def _is_point(value: Any) -> bool:
    return isinstance(value, list) and [type(each) in (int, float) for each in value] == [True] * 2
