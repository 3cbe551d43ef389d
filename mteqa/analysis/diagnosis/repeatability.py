"""Whether an agent's modules do the same again, which swapping them for oracles relies on.

A module that draws from its own random numbers, or keeps state between episodes, changes the
answer by itself. That change would be put down to whichever slot had just been swapped.
"""

from __future__ import annotations

from collections.abc import Iterable

from mteqa.analysis.diagnosis.swaps import Swaps
from mteqa.analysis.replay.rerun import first_difference
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace


def unrepeatable(swaps: Swaps, trace: Trace, times: int) -> Coroutine[list[str]]:
    """Runs a trace's episode again some times. If a run differs, this gives the modules of the
    first instruction that did, as bindings such as "compare=mine.py:coin"."""
    for _ in range(times):
        index = first_difference(trace, (yield from swaps.afresh()))
        if index is not None:
            index = min(index, len(trace.records) - 1)
            op = swaps.language.ops[trace.episode.program.instructions[index].op]
            return [
                f"{op.slot_name(slot) if slot in op.slots else slot}={name}"
                for slot, name in trace.modules[index].items()
                if name.partition(":")[0] != "oracle"
            ] or [op.name]
    return []


def caution(bindings: Iterable[str]) -> str:
    return (
        f"A module does not repeat itself, among {', '.join(bindings)}: the same episode, run "
        "again, went another way. So what a swap gains may be chance. A module should draw from "
        "call.rng, and keep an episode's state in its replies; mteqa verify checks that."
    )
