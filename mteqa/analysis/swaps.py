"""An episode with some of its modules swapped for oracles."""

from __future__ import annotations

from collections.abc import Iterable

from mteqa.dsl.language import PERCEIVE, PERCEIVING
from mteqa.executor.bindings import wire
from mteqa.executor.context import Wiring, perceiver_of, perceiving
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.memo import Memo
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.modules.builtin import ORACLE

Place = tuple[int, str]
"""An instruction's number, and one of its slots."""
PERCEPTION: Place = (-1, PERCEIVE)
_ALL_SEEING = ORACLE.own[0].source


class Swaps:
    def __init__(self, interpreter: Interpreter, episode: Episode, wiring: Wiring) -> None:
        self._memo, self._wiring = Memo(interpreter, episode), wiring
        self.program = episode.program
        self._oracles = wire(episode.program, ORACLE, interpreter.language)[0]
        self._traces: dict[frozenset[Place], Trace] = {}
        self.places = [
            (index, slot)
            for index, slots in enumerate(wiring)
            for slot, bound in slots.items()
            if bound.target is not self._oracles[index].get(slot, bound).target
        ]
        """Those that do not hold the oracle already."""
        self.perceiver = perceiver_of(wiring)
        self._all_seeing = self.perceiver and _ALL_SEEING.module_for(PERCEIVING, PERCEIVE)
        if self.perceiver and self._all_seeing:
            self.places += [PERCEPTION] * (self.perceiver.target is not self._all_seeing.target)

    def trace(self, places: Iterable[Place] = ()) -> Coroutine[Trace]:
        swapped = frozenset(places)
        if swapped not in self._traces:
            wiring: Wiring = tuple(
                {
                    slot: self._oracles[index][slot] if (index, slot) in swapped else bound
                    for slot, bound in slots.items()
                }
                for index, slots in enumerate(self._wiring)
            )
            if PERCEPTION in swapped and self._all_seeing:
                wiring = perceiving(wiring, self._all_seeing)
            self._traces[swapped] = yield from self._memo.trace(wiring)
        return self._traces[swapped]
