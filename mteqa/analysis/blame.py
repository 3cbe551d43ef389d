"""Each slot's share of the gap between an agent and the oracle.

In each episode the players are the slots that its program uses. A coalition is worth the forced
accuracy of the episode with those slots swapped for oracles.
"""

from __future__ import annotations

import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random
from statistics import variance
from typing import Any

from attrs import frozen

from mteqa.analysis.repeatability import caution, unrepeatable
from mteqa.analysis.shapley import DRAWS, joinings
from mteqa.analysis.swaps import PERCEPTION, Place, Swaps
from mteqa.analysis.verdict import verdict
from mteqa.dsl.language import PARSE, PERCEIVE, Language
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.tasks.eqa.episodes import Jobs
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.tasks.eqa.metrics import Result
from mteqa.tasks.intervals import DIFFERENCE, SHARE, Tally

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

    @property
    def settings(self) -> dict[str, Any]:
        return {"diagnosis": "by instruction" if self.by_instruction else "by slot"}

    def examine(
        self, interpreter: Interpreter, jobs: Jobs, score: Callable[[Trace], float], reruns: int
    ) -> Coroutine[tuple[Trace | None, dict[str, Any]]]:
        assert jobs.gold is not None
        gold = Swaps(interpreter, *jobs.gold)
        same = jobs.own and jobs.own.episode.program == jobs.gold.episode.program
        own = gold if same else jobs.own and Swaps(interpreter, *jobs.own)
        names = {each: _names(each, interpreter) for each in (gold, own) if each}

        def worth(keys: Iterable[str]) -> Coroutine[float]:
            keys = set(keys)
            if (swaps := gold if PARSE in keys else own) is None:
                return 0.0
            return score(
                (yield from swaps.trace(p for p in swaps.places if names[swaps][p] in keys))
            )

        # A slot that holds the oracle already adds nothing to any coalition, so it need not play.
        parse = [PARSE] * jobs.parsed
        playing = [*parse, *dict.fromkeys(names[each][p] for each in names for p in each.places)]
        every = [*parse, *(key for each in names.values() for key in each.values())]
        players: dict[str, list[str]] = defaultdict(list)
        for key in playing:
            players[_slot(key)].append(key)
        rng = Random(jobs.gold.episode.key)
        shares, errors, split = yield from self._shares(players, worth, rng)
        slots = {}
        for slot in dict.fromkeys(map(_slot, every)):
            slots[slot] = {
                "share": shares.get(slot, 0.0),
                "repaired": (yield from worth(players.get(slot, []))),
                "alone": (yield from worth(key for key in playing if _slot(key) != slot)),
            }
        found: dict[str, Any] = {"oracle": (yield from worth(playing)), "slots": slots}
        found["swapped"] = [slot for slot, keys in players.items() if keys]
        if errors:
            found["variances"] = errors
        if self.by_instruction:
            found["instructions"] = {key: split.get(key, 0.0) for key in every}
        trace = (yield from own.trace()) if own else None
        if trace and jobs.own and playing:
            found["unrepeatable"] = yield from unrepeatable(
                interpreter, trace, jobs.own.wiring, reruns
            )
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
        self, summary: dict[str, Any], results: Sequence[Result], language: Language
    ) -> dict[str, Any]:
        order = [op.slot_name(slot) for op in language.ops.values() for slot in op.slots]
        used = {slot for each in results for slot in each["diagnosis"]["slots"]}
        slots = [slot for slot in (PARSE, PERCEIVE, *order) if slot in used]
        whole = _totals(results, slots)
        for kind, group in summary["by_type"].items():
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


def _names(swaps: Swaps, interpreter: Interpreter) -> dict[Place, str]:
    """Each place's key as --use has it, such as nav_object#2.select."""
    names, occurrences = {PERCEPTION: PERCEIVE} if swaps.perceiver else {}, Counter[str]()
    for index, instruction in enumerate(swaps.program.instructions):
        op = interpreter.language.ops[instruction.op]
        occurrences[op.name] += 1
        for slot in op.slots:
            numbered = f"{op.name}#{occurrences[op.name]}"
            names[index, slot] = op.slot_name(slot).replace(op.name, numbered, 1)
    return names


def _slot(key: str) -> str:
    return re.sub(r"#\d+", "", key)


def _swapped(results: Sequence[Result]) -> set[str]:
    """The slots that held something other than the oracle. The others' blame is exactly 0."""
    diagnoses = [result["diagnosis"] for result in results]
    return {slot for each in diagnoses for slot in each.get("swapped", each["slots"])}


def _totals(results: Sequence[Result], slots: Sequence[str]) -> dict[str, Any]:
    """Every mean is over all the results, so that the shares add up."""
    tally, swapped = Tally(), _swapped(results)
    for result in results:
        house, own, best = result["house"], result["forced"], result["diagnosis"]["oracle"]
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
        return slots.index(_slot(key)), int(key.partition("#")[2].partition(".")[0] or 0)

    tally, swapped = Tally(), _swapped(results)
    keys = sorted({key for each in results for key in each["diagnosis"]["instructions"]}, key=order)
    for result in results:
        for key in keys:
            share = result["diagnosis"]["instructions"].get(key, 0.0)
            within = DIFFERENCE if _slot(key) in swapped else None
            tally.add(key, result["house"], share, within=within)
    return {key: tally.table({"share": key}) for key in keys}
