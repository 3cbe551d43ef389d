"""A diagnosis: each suspect's share of the gap between an agent and the oracles."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from mteqa.analysis.diagnosis.attribution import Repairing
from mteqa.analysis.diagnosis.concentration import concentration
from mteqa.analysis.diagnosis.repeatability import caution, unrepeatable
from mteqa.analysis.diagnosis.shapley import Shapley
from mteqa.analysis.diagnosis.swaps import Swaps, require_oracles, slot_of
from mteqa.analysis.diagnosis.typical import typical_failure
from mteqa.analysis.diagnosis.verdict import culprit_of, left_to_looks, ranked, shares_of, verdict
from mteqa.errors import BindingError, InputError, did_you_mean
from mteqa.evaluation.intervals import DIFFERENCE, SHARE, Result, Tally
from mteqa.evaluation.journal import stored_settings
from mteqa.evaluation.results import Evaluation
from mteqa.evaluation.sampling import sample_evenly
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.tables import Summary
from mteqa.evaluation.task import Sample
from mteqa.executor.binding.wiring import Agent
from mteqa.executor.context import perceiver_of
from mteqa.executor.episode import Episode
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace

METHODS: dict[str, type[Repairing | Shapley]] = {"repair": Repairing, "shapley": Shapley}
_RERUNS = 32


class Diagnosis(Evaluation):
    """An evaluation, with each suspect's share of what the agent loses against the oracles."""

    @property
    def gap(self) -> float:
        return float(self.summary["gap"])

    @property
    def blame(self) -> dict[str, float]:
        return dict(self.summary["blame"])

    @property
    def culprit(self) -> str | None:
        """The key in `blame` that the evidence singles out, if it singles out one."""
        culprit: str | None = self.summary["culprit"]
        return culprit

    def __repr__(self) -> str:
        return f"Diagnosis(n={self.n}, gap={self.gap:.4f}: {self.summary['verdict']})"


@frozen
class Blame:
    """The Study that a diagnosis makes of each episode."""

    method: Repairing | Shapley
    folder: Path | None = None
    reruns: Mapping[str, int] = field(factory=dict)
    """How often an episode is run again, to see that it repeats; by its id."""

    @classmethod
    def of(
        cls, method: str | None, by_instruction: bool, folder: Path | None, fresh: bool
    ) -> Blame:
        """If no method is named, a folder that is resumed goes on with its own."""
        stored = {} if fresh else stored_settings(folder)
        if method is None:
            method = (stored.get("method") or "shapley") if stored.get("diagnosis") else "repair"
        if method not in METHODS:
            hint = did_you_mean(str(method), METHODS)
            raise InputError(f'A method is {" or ".join(METHODS)}, not "{method}".{hint}')
        return cls(METHODS[method](by_instruction), folder)

    @property
    def settings(self) -> dict[str, Any]:
        """A folder that names no method is one of `shapley`, which came first."""
        return {
            "diagnosis": "by instruction" if self.method.by_instruction else "by slot",
            "method": None if isinstance(self.method, Shapley) else self.method.name,
        }

    def prepare(self, setup: Setup, samples: Sequence[Sample]) -> Blame:
        require_oracles(setup)
        if not isinstance(setup.agent, Agent):
            name = setup.agent.name
            raise BindingError(f"{name} is blind: it runs no program, so no slot is to blame.")
        getattr(setup.task, "require_diagnosable", lambda _: None)(samples)
        evolve(setup, agent=setup.oracle).check_beforehand()
        # An agent with a map is slow, and its long walks soon show whether they repeat.
        reruns = min(_RERUNS, math.ceil(len(samples) / 4)) if _has_map(setup) else _RERUNS
        chosen = sample_evenly(samples, reruns, setup.seed)
        return evolve(self, reruns={each.id: math.ceil(reruns / len(chosen)) for each in chosen})

    def most_at_once(self, setup: Setup) -> int | None:
        return self.method.most_at_once if _has_map(setup) else None

    def examine(
        self, setup: Setup, sample: Sample, episode: Episode
    ) -> Coroutine[tuple[Trace, dict[str, Any]]]:
        parsed = yield from setup.parse(episode)
        swaps = Swaps(setup, setup.as_given(episode), parsed)
        trace, found = yield from self.method.examine(swaps)
        if trace.records and found["swapped"]:
            times = self.reruns.get(sample.id, 0)
            found["unrepeatable"] = yield from unrepeatable(swaps, trace, times)
        if hasattr(setup.task, "facets"):
            found["facets"] = setup.task.facets(episode, setup.world)
        return trace, {"diagnosis": found}

    def revise(self, results: Sequence[Result]) -> Sequence[Result]:
        return self.method.revise(results)

    def conclude(self, setup: Setup, summary: Summary, results: Sequence[Result]) -> Summary:
        suspects = _suspects(setup, results)
        scores = [
            v for result in results for v in (result["score"] or 0, result["diagnosis"]["oracle"])
        ]
        is_share = all(0 <= score <= 1 for score in scores)
        for kind, group in summary.get("by_type", {}).items():
            group |= _totals(
                [result for result in results if result["type"] == kind], suspects, is_share
            )
        summary = summary | _totals(results, suspects, is_share)
        summary |= {"method": self.method.name, "metric": setup.metric, "is_share": is_share}
        sampled = [result["diagnosis"]["variances"] for result in results if _is_sampled(result)]
        summary["sampled"] = len(sampled)
        for slot, row in summary["slots"].items():
            spread = math.fsum(each.get(slot, 0) for each in sampled)
            row["sampling_error"] = math.sqrt(spread) / len(results)
        if self.method.by_instruction:
            summary["by_instruction"] = _by_instruction(results, suspects, is_share)
        erratic = (
            name for result in results for name in result["diagnosis"].get("unrepeatable", ())
        )
        summary["unrepeatable"] = sorted(set(erratic))
        if summary["unrepeatable"]:
            warnings.warn(caution(summary["unrepeatable"]), stacklevel=2)
        summary |= self._findings(setup, summary, results)
        return summary | {"verdict": verdict(summary) + left_to_looks(summary, results)}

    def _findings(self, setup: Setup, summary: Summary, results: Sequence[Result]) -> Summary:
        """The culprit, where its loss lies (or else the whole loss), and a typical failure."""
        culprit = culprit_of(summary, results)
        losses = [result["diagnosis"]["oracle"] - (result["score"] or 0) for result in results]
        where = concentration(results, shares_of(results, culprit) if culprit else losses)
        leader = next(iter(ranked(summary)), None)
        typical = leader and typical_failure(setup, results, leader, self.folder)
        return {"culprit": culprit, **where, "typical_failure": typical}


def _has_map(setup: Setup) -> bool:
    return any(perceiver_of(setup.wirer(each)[0]) for each in setup.task.programs())


def _suspects(setup: Setup, results: Sequence[Result]) -> list[str]:
    """Those that are no op's slot first, and then the slots in the order of the language."""
    ops = setup.task.language.ops.values()
    slots = [op.slot_name(slot) for op in ops for slot in op.slots]
    used = dict.fromkeys(slot for result in results for slot in result["diagnosis"]["slots"])
    return [
        *(each for each in used if each not in slots),
        *(slot for slot in slots if slot in used),
    ]


def _is_sampled(result: Result) -> bool:
    return "variances" in result["diagnosis"]


def _swapped(results: Sequence[Result]) -> set[str]:
    """The slots that held something other than the oracle. The others' blame is exactly 0."""
    diagnoses = [result["diagnosis"] for result in results]
    return {slot for each in diagnoses for slot in each.get("swapped", each["slots"])}


def _totals(results: Sequence[Result], slots: Sequence[str], is_share: bool) -> dict[str, Any]:
    """Every mean is over all the results, so that the shares add up."""
    tally, swapped = Tally(), _swapped(results)
    share, difference = (SHARE, DIFFERENCE) if is_share else (None, None)
    for result in results:
        house, own, best = result["house"], result["score"] or 0, result["diagnosis"]["oracle"]
        tally.add("oracle", house, best, within=share)
        tally.add("gap", house, best - own, within=difference if swapped else None)
        unused = {"share": 0.0, "repaired": own, "alone": best}
        for slot in slots:
            row = result["diagnosis"]["slots"].get(slot, unused)
            paired = {"gain": row["repaired"] - own, "loss": best - row["alone"]}
            for name, value in (row | paired).items():
                if name in ("repaired", "alone"):
                    tally.add((slot, name), house, value, within=share)
                else:
                    within = difference if slot in swapped else None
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


def _by_instruction(
    results: Sequence[Result], slots: Sequence[str], is_share: bool
) -> dict[str, Any]:
    def order(key: str) -> tuple[int, int]:
        return slots.index(slot_of(key)), int(key.partition("#")[2].partition(".")[0] or 0)

    tally, swapped = Tally(), _swapped(results)
    keys = sorted(
        {key for result in results for key in result["diagnosis"]["instructions"]}, key=order
    )
    for result in results:
        for key in keys:
            share = result["diagnosis"]["instructions"].get(key, 0.0)
            within = DIFFERENCE if is_share and slot_of(key) in swapped else None
            tally.add(key, result["house"], share, within=within)
    return {key: tally.table({"share": key}) for key in keys}
