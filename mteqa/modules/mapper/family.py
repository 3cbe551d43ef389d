"""The mapper's modules, as one family."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

from attrs import evolve

from mteqa.dsl.language import PERCEIVE, Op
from mteqa.dsl.types import OBJECTS
from mteqa.executor.calls import Call, Decision
from mteqa.executor.conclusions import CONCLUDE
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.ops.criteria import is_basic
from mteqa.executor.values import Reading
from mteqa.modules.mapper import mapping, readings, room_sets, searching, sets
from mteqa.modules.mapper.concluding import Confidence, conclude
from mteqa.modules.mapper.confidence import Calibration, judged
from mteqa.modules.mapper.default_perceiver import DefaultPerceiver
from mteqa.modules.mapper.imagining import imagined
from mteqa.modules.mapper.perception.designs import COLOR
from mteqa.modules.mapper.perception.outputs import Networks
from mteqa.modules.mapper.perception.perceiver import Perceiver
from mteqa.modules.mapper.priors import Priors
from mteqa.modules.mapper.recorded.coverage import with_best_views
from mteqa.modules.mapper.recorded.memory import RecordedMap
from mteqa.worlds.body import Body

_BY_SLOT: dict[str, Callable[[Call], Any]] = {
    "nav_room.navigate": searching.navigate_to_room,
    "nav_room.select": searching.select_room,
    "nav_object.navigate": searching.navigate_to_object,
    "nav_object.select": searching.select_object,
    "room_of.navigate": searching.navigate_to_home,
    "room_of.select": searching.select_home,
    "find_all.navigate": searching.navigate_to_members,
    "find_all.select": searching.select_member,
    "find_rooms.navigate": room_sets.navigate_to_rooms,
    "find_rooms.select": room_sets.select_rooms,
    "query": readings.query,
    "compare": readings.compare,
    "distance": readings.distance,
    "count": sets.count,
    "exists": sets.exists,
    "categories": sets.categories,
    "unique": sets.unique,
    "relate": sets.relate,
    "place_of": sets.place_of,
    **dict.fromkeys(("equal", "equal_color"), readings.equal),
    **dict.fromkeys(("filter", "all", "any"), sets.test),
    **dict.fromkeys(("biggest", "smallest", "nearest", "farthest"), sets.superlative),
    **dict.fromkeys(("viewpoint", "direction", "separation", "fullest", "emptiest"), imagined),
    **dict.fromkeys(("total", "least", "most", "commonest", "shared"), imagined),
}
_ANY_TYPE = ("compare", "equal")
"""These work on the values of a user's types too. The rest know only the built-in attributes."""


class _Module:
    sensors = ("odometry",)

    def __init__(
        self,
        op: Op,
        slot: str,
        memory: mapping.Mapping,
        calibration: Calibration,
        confidence: Confidence,
    ) -> None:
        self._function, self.memory = _BY_SLOT[op.slot_name(slot)], memory
        self._calibration, self._confidence = calibration, confidence
        self.concludes = confidence != "fitted"
        if op.name not in _ANY_TYPE:
            self.signatures = [str(signature) for signature in LANGUAGE.ops[op.name].signatures]

    def __call__(self, call: Call) -> Any:
        if call.slot == CONCLUDE:
            return conclude(call, self._confidence)
        is_own = is_basic(call.signature) and "support" not in call.args[1:2]
        reply = self._function(call) if is_own else imagined(call)
        if isinstance(reply, Decision) and isinstance(call.memory, RecordedMap):
            return with_best_views(reply, call)
        if not isinstance(reply, Reading):
            return reply
        if call.signature.params[0] == OBJECTS:
            reply = evolve(reply, note=sets.second_thoughts(call.memory, call.args[0]))
        return judged(reply, call, self._calibration)


class Mapper:
    def __init__(
        self,
        networks: Networks,
        priors: Priors,
        calibration: Calibration,
        body: Body,
        digest: str,
        confidence: Confidence | None = None,
    ) -> None:
        self.digest, self.priors, self.calibration = digest, priors, calibration
        self.perceiver = Perceiver(networks, body)
        is_wary = networks.design is not COLOR
        self._confidence: Confidence = confidence or ("pooled" if is_wary else "fitted")
        default = DefaultPerceiver(self.perceiver) if is_wary else self.perceiver
        self.memory = mapping.Mapping(default, priors, body, f"mapper {digest}", is_wary)

    def seeing_by(self, perceiver: Perceiver, digest: str) -> Mapper:
        """The same mapper with another perceiver of its own. `digest` is that of its weights."""
        twin = copy(self)
        twin.digest, twin.perceiver, twin.memory = (
            f"{self.digest}+{digest}",
            perceiver,
            copy(self.memory),
        )
        twin.memory.perceive = perceiver
        return twin

    def module_for(self, op: Op, slot: str) -> Any:
        if slot == PERCEIVE:
            return self.perceiver
        if op.slot_name(slot) not in _BY_SLOT or not op.built_in:
            return None
        return _Module(op, slot, self.memory, self.calibration, self._confidence)
