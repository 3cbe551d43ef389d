"""An agent's last word on a whole program: how likely each answer is, and what that depends on.

Modules that share one memory may declare `concludes = True`. If every module of a program does, one
of them is called twice more, in the slot "conclude". Its operands are the program and the values so
far. Before the last instruction it may take steps to settle its doubts. After it, it replies with a
Conclusion, or with None to leave the answer as it is.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from attrs import field, frozen

from mteqa.executor.values import Reading, Unknown

CONCLUDE = "conclude"


class Share(NamedTuple):
    answer: Any
    """As `Trace.answer` has it. None is unknown."""
    probability: float


class Dependence(NamedTuple):
    """An object on which an answer depends."""

    object: str
    place: tuple[float, float] | None
    """(x, z) in metres, in the frame of the spawn. It is None for what has not been seen."""
    influence: float
    """By how much the answer's probability is expected to change, if the object became known."""


@frozen
class Conclusion:
    distribution: tuple[Share, ...]
    """The likeliest answer first. The probabilities add up to 1."""
    depends_on: tuple[Dependence, ...] = ()
    value: Reading | Unknown | None = field(default=None, eq=False)
    """What takes the place of the last instruction's value, if anything does."""

    def to_json(self) -> dict[str, Any]:
        return {
            "distribution": [share._asdict() for share in self.distribution],
            "depends_on": [
                dependence._asdict() | {"place": dependence.place and list(dependence.place)}
                for dependence in self.depends_on
            ],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Conclusion:
        shares = (
            Share(entry["answer"], float(entry["probability"])) for entry in stored["distribution"]
        )
        dependences = []
        for entry in stored["depends_on"]:
            place = entry["place"] and (float(entry["place"][0]), float(entry["place"][1]))
            dependences.append(Dependence(str(entry["object"]), place, float(entry["influence"])))
        return cls(tuple(shares), tuple(dependences))

    @classmethod
    def of_best_guess(cls, answer: Any, confidence: float | None) -> Conclusion:
        """For an agent that gives one answer. The rest of the probability goes to the opposite of a
        yes or a no, and otherwise to None."""
        if answer is None or confidence is None or confidence >= 1:
            return cls((Share(answer, 1.0),))
        other = {"yes": "no", "no": "yes"}.get(answer) if isinstance(answer, str) else None
        shares = Share(answer, confidence), Share(other, 1 - confidence)
        return cls(tuple(sorted(shares, key=lambda share: -share.probability)))
