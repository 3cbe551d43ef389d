"""Each slot's share of the gap between an agent and the oracle.

In each episode the players are the slots that its program uses. A coalition is worth the forced
accuracy of the episode with those slots swapped for oracles.
"""

from __future__ import annotations

import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from statistics import variance
from typing import Any

from attrs import evolve, field, frozen

from mteqa.analysis.diagnosis.repeatability import caution, unrepeatable
from mteqa.analysis.diagnosis.shapley import DRAWS, joinings
from mteqa.analysis.diagnosis.swaps import Swaps, keys_of, require_oracles, slot_of
from mteqa.analysis.diagnosis.verdict import verdict
from mteqa.dsl.language import PARSE, PERCEIVE, Language
from mteqa.errors import BindingError
from mteqa.evaluation.intervals import DIFFERENCE, SHARE, Result, Tally
from mteqa.evaluation.results import Evaluation
from mteqa.evaluation.sampling import sample_evenly
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.task import Sample
from mteqa.executor.binding.wiring import Agent
from mteqa.executor.context import perceiver_of
from mteqa.executor.episode import Episode
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace

_RERUNS = 32

Worth = Callable[[Iterable[str]], Coroutine[float]]


class Diagnosis(Evaluation):
    @property
    def gap(self) -> float:
        return float(self.summary["gap"])

    @property
    def blame(self) -> dict[str, float]:
        return dict(self.summary["blame"])

    def __repr__(self) -> str:
        return f"Diagnosis(n={self.n}, gap={self.gap:.4f}: {self.summary['verdict']})"


@frozen
class Blame:
    """A Study."""

    by_instruction: bool
    reruns: Mapping[str, int] = field(factory=dict)
    """How often an episode is run again, to see that it repeats; by its id."""

    @property
    def settings(self) -> dict[str, Any]:
        return {"diagnosis": "by instruction" if self.by_instruction else "by slot"}

    def prepare(self, setup: Setup, samples: Sequence[Sample]) -> Blame:
        require_oracles(setup)
        if not isinstance(setup.agent, Agent):
            name = setup.agent.name
            raise BindingError(f"{name} is blind: it runs no program, so no slot is to blame.")
        getattr(setup.task, "require_diagnosable", lambda _: None)(samples)
        evolve(setup, agent=setup.oracle).check_beforehand()
        chosen = sample_evenly(samples, _RERUNS, setup.seed)
        return evolve(self, reruns={each.id: math.ceil(_RERUNS / len(chosen)) for each in chosen})

    def most_at_once(self, setup: Setup) -> int | None:
        """A diagnosis holds every version of each episode's map."""
        programs = setup.task.programs()
        return 16 if any(perceiver_of(setup.wirer(each)[0]) for each in programs) else None

    def examine(
        self, setup: Setup, sample: Sample, episode: Episode
    ) -> Coroutine[tuple[Trace, dict[str, Any]]]:
        parsed = yield from setup.parse(episode)
        swaps = Swaps(setup, setup.as_given(episode), parsed)
        trace = yield from swaps.trace()
        traces = [trace] if parsed is None else [(yield from swaps.trace([PARSE])), trace]

        def worth(keys: Iterable[str]) -> Coroutine[float]:
            return setup.task.headline((yield from swaps.trace(keys)), setup.world)

        # A slot that holds the oracle already adds nothing to any coalition, so it need not play.
        parse = [] if parsed is None else [PARSE]
        playing = [*parse, *dict.fromkeys(key for each in traces for key in swaps.keys(each))]
        every = [*parse, *(key for each in traces for key in _all_keys(each, swaps.language))]
        players: dict[str, list[str]] = defaultdict(list)
        for key in playing:
            players[slot_of(key)].append(key)
        shares, errors, split = yield from self._shares(players, worth, Random(episode.key))
        slots = {}
        for slot in dict.fromkeys(map(slot_of, every)):
            slots[slot] = {
                "share": shares.get(slot, 0.0),
                "repaired": (yield from worth(players.get(slot, []))),
                "alone": (yield from worth(key for key in playing if slot_of(key) != slot)),
            }
        found: dict[str, Any] = {"oracle": (yield from worth(playing)), "slots": slots}
        found["swapped"] = [slot for slot, keys in players.items() if keys]
        if errors:
            found["variances"] = errors
        if self.by_instruction:
            found["instructions"] = {key: split.get(key, 0.0) for key in every}
        if trace.records and playing:
            times = self.reruns.get(sample.id, 0)
            found["unrepeatable"] = yield from unrepeatable(swaps, trace, times)
        return trace, {"diagnosis": found}

    def _shares(
        self, players: dict[str, list[str]], worth: Worth, rng: Random
    ) -> Coroutine[tuple[dict[str, float], dict[str, float], dict[str, float]]]:
        """With the variance of those that are sampled, and each slot's share split among its
        instructions by the same rule (Owen's value)."""
        parts: dict[str, dict[int | None, float]] = {slot: defaultdict(float) for slot in players}
        split: dict[str, float] = defaultdict(float)
        for slot, coalition, weight, draw in list(joinings(list(players), rng)):
            before = [place for each in coalition for place in players[each]]
            gain = (yield from worth([*before, *players[slot]])) - (yield from worth(before))
            parts[slot][draw] += weight * gain
            for place, inner, part, _ in joinings(players[slot] * self.by_instruction, rng):
                without = yield from worth([*before, *inner])
                gain = (yield from worth([*before, *inner, place])) - without
                split[place] += weight * part * gain
        shares = {slot: math.fsum(each.values()) for slot, each in parts.items()}
        sampled = {slot: each for slot, each in parts.items() if None not in each}
        return shares, {s: DRAWS * variance(each.values()) for s, each in sampled.items()}, split

    def conclude(
        self, setup: Setup, summary: dict[str, Any], results: Sequence[Result]
    ) -> dict[str, Any]:
        language = setup.task.language
        order = [op.slot_name(slot) for op in language.ops.values() for slot in op.slots]
        used = {slot for each in results for slot in each["diagnosis"]["slots"]}
        slots = [slot for slot in (PARSE, PERCEIVE, *order) if slot in used]
        whole = _totals(results, slots)
        for kind, group in summary.get("by_type", {}).items():
            group |= _totals([each for each in results if each["type"] == kind], slots)
        sampled = [each["diagnosis"]["variances"] for each in results if _is_sampled(each)]
        whole["sampled"] = len(sampled)
        for slot, row in whole["slots"].items():
            spread = math.fsum(each.get(slot, 0) for each in sampled)
            row["sampling_error"] = math.sqrt(spread) / len(results)
        if self.by_instruction:
            whole["by_instruction"] = _by_instruction(results, slots)
        erratic = (name for each in results for name in each["diagnosis"].get("unrepeatable", ()))
        whole["unrepeatable"] = sorted(set(erratic))
        if whole["unrepeatable"]:
            warnings.warn(caution(whole["unrepeatable"]), stacklevel=2)
        return summary | whole | {"verdict": verdict(summary | whole)}


def _is_sampled(result: Result) -> bool:
    return "variances" in result["diagnosis"]


def _all_keys(trace: Trace, language: Language) -> list[str]:
    keys = [key for *_, key in keys_of(trace.episode.program, language)] if trace.records else []
    return [PERCEIVE, *keys] if perceiver_of(trace.wiring) else keys


def _swapped(results: Sequence[Result]) -> set[str]:
    """The slots that held something other than the oracle. The others' blame is exactly 0."""
    diagnoses = [result["diagnosis"] for result in results]
    return {slot for each in diagnoses for slot in each.get("swapped", each["slots"])}


def _totals(results: Sequence[Result], slots: Sequence[str]) -> dict[str, Any]:
    """Every mean is over all the results, so that the shares add up."""
    tally, swapped = Tally(), _swapped(results)
    for result in results:
        house, own, best = result["house"], result["score"], result["diagnosis"]["oracle"]
        tally.add("oracle", house, best, within=SHARE)
        tally.add("gap", house, best - own, within=DIFFERENCE if swapped else None)
        unused = {"share": 0.0, "repaired": own, "alone": best}
        for slot in slots:
            row = result["diagnosis"]["slots"].get(slot, unused)
            paired = {"gain": row["repaired"] - own, "loss": best - row["alone"]}
            for name, value in (row | paired).items():
                if name in ("repaired", "alone"):
                    tally.add((slot, name), house, value, within=SHARE)
                else:
                    within = DIFFERENCE if slot in swapped else None
                    tally.add((slot, name), house, value, within=within)
    columns = ("share", "repaired", "gain", "alone", "loss")
    rows = {slot: tally.table({name: (slot, name) for name in columns}) for slot in slots}
    ends = tally.table({"gap": "gap", "oracle": "oracle"})
    return {
        "gap": ends["gap"],
        "gap_interval": ends["intervals"]["gap"],
        "oracle_accuracy": ends["oracle"],
        "blame": {slot: row["share"] for slot, row in rows.items()},
        "slots": rows,
    }


def _by_instruction(results: Sequence[Result], slots: Sequence[str]) -> dict[str, Any]:
    def order(key: str) -> tuple[int, int]:
        return slots.index(slot_of(key)), int(key.partition("#")[2].partition(".")[0] or 0)

    tally, swapped = Tally(), _swapped(results)
    keys = sorted({key for each in results for key in each["diagnosis"]["instructions"]}, key=order)
    for result in results:
        for key in keys:
            share = result["diagnosis"]["instructions"].get(key, 0.0)
            within = DIFFERENCE if slot_of(key) in swapped else None
            tally.add(key, result["house"], share, within=within)
    return {key: tally.table({"share": key}) for key in keys}
