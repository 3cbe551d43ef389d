"""Why one episode failed: the sets of suspects whose oracles mend it.

Each suspect is first tried alone. Where the task can point at the first instruction that went
wrong, what came before it is kept as it was, so that a swap cannot win by walking another way.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mteqa.analysis.diagnosis.swaps import LABELS, MIXING, Swaps, keys_of, slot_of
from mteqa.dsl.language import PARSE, PERCEIVE
from mteqa.executor.context import perceiver_of
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace

SOURCE, MEMORY, SLOT = 0, 1, 2
"""How far downstream a suspect is. An oracle can hide a fault that lies upstream of it."""
TIE = 1e-9
_ENOUGH = 0.5
"""The share of an episode's loss that a swap must win back to be an explanation."""
_BY_LUCK = 0.3
"""The strength of a swap after which the score is good, although the same instruction fails."""


class Explanation(NamedTuple):
    keys: Sequence[str]
    """For each suspect that is needed, its key at the first instruction where it matters."""
    strength: float
    level: int


class Inquiry:
    """The swaps of one episode, and what they show."""

    def __init__(self, swaps: Swaps) -> None:
        self._swaps, self._task = swaps, swaps.setup.task
        self.levels: dict[str, int] = {}
        """Each suspect that is not an oracle already, the most upstream first."""
        self.keys: list[str] = []
        """Every key of the episode, with those that hold an oracle."""

    def open(self) -> Coroutine[Trace]:
        """Runs the agent itself and then the oracles, and lists the suspects."""
        swaps, world = self._swaps, self._swaps.setup.world
        self._trace = trace = yield from swaps.trace()
        self._own = yield from swaps.score()
        if hasattr(self._task, "relabelled"):
            swaps.relabelled = self._task.relabelled(swaps.episode, world)
            self.levels |= {LABELS: SOURCE} if swaps.relabelled else {}
        if swaps.parsed is not None:
            self.levels[PARSE] = SOURCE
        if not trace.records:
            trace = yield from swaps.trace([PARSE])
        self.levels |= dict.fromkeys(swaps.sensors(trace), SOURCE)
        self.levels |= {PERCEIVE: MEMORY} if PERCEIVE in swaps.keys(trace) else {}
        self.levels |= dict.fromkeys(swaps.parts(trace), MEMORY)
        self.keys = [*self.levels, *([PERCEIVE] if perceiver_of(trace.wiring) else [])]
        # With oracles the program may be another, and may then have slots that this one lacks.
        while self._note_slots(trace):
            trace = yield from swaps.trace(self.levels)
        self.best = yield from swaps.score(self.levels)
        self._note_slots((yield from swaps.trace(self.levels)))
        return self._trace

    def _note_slots(self, trace: Trace) -> bool:
        """Returns whether any is a new suspect."""
        if trace.records:
            own = (key for *_, key in keys_of(trace.episode.program, self._swaps.language))
            self.keys = list(dict.fromkeys([*self.keys, *own]))
        slots = (slot_of(key) for key in self._swaps.keys(trace))
        new = [slot for slot in slots if slot not in self.levels]
        self.levels |= dict.fromkeys(new, SLOT)
        return bool(new)

    def explanations(self) -> Coroutine[list[Explanation]]:
        """There are none if the oracles do no better than the agent."""
        if self.best <= self._own + TIE:
            return []
        self._failed_at = self._first_failure(self._trace)
        found = []
        for suspect, level in self._upstream():
            if strength := (yield from self._strength([suspect])):
                found.append(Explanation([suspect], strength, level))
        for tier in self._slot_tiers():
            for keys in tier:
                if strength := (yield from self._strength(keys)):
                    found.append(Explanation(keys[:1], strength, SLOT))
            if any(each.strength > _BY_LUCK for each in found):
                return found
        return [*found, (yield from self._fewest_together())]

    def _upstream(self) -> Iterator[tuple[str, int]]:
        parsed = self._swaps.parsed
        for suspect, level in self.levels.items():
            is_right_parse = suspect == PARSE and parsed and parsed.to_json()["match"]
            if level != SLOT and not is_right_parse:
                yield suspect, level
        if self._swaps.is_mixed:
            yield MIXING, MEMORY

    def _slot_tiers(self) -> Iterator[list[list[str]]]:
        """The slots of the first failure, from there on; and then each slot throughout."""
        places = {k: at for k, at in self._swaps.keys(self._trace).items() if at is not None}
        if (start := self._failed_at) is not None:
            later = [key for key, index in places.items() if index >= start]
            failing = [key for key in later if places[key] == start]
            yield [[key for key in later if slot_of(key) == slot_of(each)] for each in failing]
        slots = [suspect for suspect, level in self.levels.items() if level == SLOT]
        yield [[self._key_for(slot), slot] for slot in slots]

    def _fewest_together(self) -> Coroutine[Explanation]:
        """From all the suspects, each is left out in turn if the rest still mend the episode."""
        kept = list(self.levels)
        for suspect in sorted(kept, key=lambda each: self.levels[each] == SLOT):
            fewer = [each for each in kept if each != suspect]
            if fewer and (yield from self._strength(fewer)) > _BY_LUCK:
                kept = fewer
        level = max(self.levels[each] for each in kept)
        return Explanation([self._key_for(each) for each in kept], 1.0, level)

    def _key_for(self, suspect: str) -> str:
        """Its key at the first failure or after it, or else its last one before."""
        places = self._swaps.keys(self._trace)
        own = [key for key in self.keys if slot_of(key) == suspect]
        later = [key for key in own if (places.get(key) or 0) >= (self._failed_at or 0)]
        return later[0] if later else own[-1]

    def _strength(self, keys: Sequence[str]) -> Coroutine[float]:
        gain = ((yield from self._swaps.score(keys)) - self._own) / (self.best - self._own)
        if gain < _ENOUGH + TIE:
            return 0.0
        failed_at = self._first_failure((yield from self._swaps.trace(keys)))
        is_lucky = failed_at is not None and failed_at <= (self._failed_at or 0)
        return _BY_LUCK if is_lucky and PARSE not in keys else min(gain, 1.0)

    def _first_failure(self, trace: Trace) -> int | None:
        find: Any = getattr(self._task, "first_failure", None)
        failure = find and find(trace, self._swaps.setup.world)
        return failure.instruction if failure else None
