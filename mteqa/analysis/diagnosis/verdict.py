"""Whether the evidence singles out one suspect, and a diagnosis in one sentence."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean, pstdev
from typing import Any

from mteqa.analysis.diagnosis.swaps import LABELS, MIXING
from mteqa.dsl.language import LOOK
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.tables import Summary, counted

_TYPES = {
    "object_color_compare_inroom": "in-room colour",
    "object_color_compare_xroom": "cross-room colour",
    "object_size_compare_inroom": "in-room size",
    "object_size_compare_xroom": "cross-room size",
    "object_dist_compare": "distance",
    "room_size_compare": "room size",
    "other": "untyped",
}
_SLICES = {
    "question type": "{} questions",
    "category": "questions about the {}",
    "room type": "questions that lead to the {}",
    "object size": "questions about {} objects",
    "distance": "questions whose targets are {}",
}
_SUSPECTS = {LABELS: "labels (wrong answers in the data)", MIXING: "mixing with oracles"}
_NOTHING, _TOO_SMALL_TO_SHOW = 1e-9, 5e-4
_WORTH_NAMING = 0.02
"""A suspect that costs less than this share of the oracles' score is never the culprit."""
_FEWEST_FAILURES = 4
_SURELY_COSTS, _SURELY_LEADS = 2.0, 1.65
"""In standard errors."""


def type_in_words(kind: str) -> str:
    return _TYPES.get(kind, kind)


def shares_of(results: Sequence[Result], suspect: str | None) -> list[float]:
    return [result["diagnosis"]["slots"].get(suspect, {}).get("share", 0.0) for result in results]


def ranked(summary: Summary) -> list[str]:
    return sorted(summary["blame"], key=lambda suspect: -summary["blame"][suspect])


def blamed(summary: Summary) -> list[str]:
    """The suspects worth a row. Under `shapley` each has other figures beside its blame."""
    if summary["method"] == "shapley":
        return ranked(summary)
    return [each for each in ranked(summary) if abs(summary["blame"][each]) >= _TOO_SMALL_TO_SHOW]


def culprit_of(summary: Summary, results: Sequence[Result]) -> str | None:
    """The suspect that surely costs something worth naming, and surely more than any other."""
    first, second, *_ = [*ranked(summary), None, None]
    if first is None or summary["unrepeatable"] or not _is_worth_naming(summary, first):
        return None
    own, rival = shares_of(results, first), shares_of(results, second)
    if sum(share > _NOTHING for share in own) < _FEWEST_FAILURES:
        return None
    lead = [a - b for a, b in zip(own, rival, strict=True)]
    is_clear = _standard_errors(own) >= _SURELY_COSTS and _standard_errors(lead) >= _SURELY_LEADS
    return first if is_clear else None


def _is_worth_naming(summary: Summary, suspect: str) -> bool:
    least = max(_WORTH_NAMING * abs(summary["oracle_accuracy"]), _NOTHING)
    return bool(min(summary["blame"][suspect], summary["gap"]) >= least)


def _standard_errors(values: Sequence[float]) -> float:
    """How far a mean is above 0. One episode that shows nothing is added, so that a few that
    agree are not taken for a certainty."""
    values = [*values, 0.0]
    return fmean(values) * math.sqrt(len(values) - 1) / (pstdev(values) + _NOTHING)


def verdict(summary: Summary) -> str:
    suspects = ranked(summary)
    if not suspects or min(summary["blame"][suspects[0]], summary["gap"]) < _NOTHING:
        return "No slot costs any accuracy: swapping in oracles gains nothing."
    first, episodes = suspects[0], counted(summary["n"], "episode")
    cost = f"{_SUSPECTS.get(first, first)} costs {_cost(summary, first)}"
    if summary["culprit"]:
        return f"{cost}{_where(summary)}."
    if summary["unrepeatable"]:
        return f"{cost}. That may be chance, since a module does not repeat itself."
    interval = summary["slots"][first]["intervals"]["share"]
    if not _is_worth_naming(summary, first) and interval and summary["n"] >= 100:
        gap = amount(summary, summary["gap"])
        return f"Nothing stands out in {episodes}: the agent is {gap} from the oracles, and {cost}."
    rivals = [suspect for suspect in suspects[1:2] if _is_worth_naming(summary, suspect)]
    if rivals and interval and interval[0] > 0:
        rival = f"{rivals[0]} {_cost(summary, rivals[0])}"
        return f"{cost} and {rival}: no one suspect is singled out by {episodes}."
    return f"{cost}, but there are too few episodes ({summary['n']:,}) to be sure: run more."


def left_to_looks(summary: Summary, results: Sequence[Result]) -> str:
    """A sentence more, if some loss is left where a model looks, since no oracle can mend that."""
    looked = (
        result
        for result in results
        if any(LOOK in each["modules"] for each in result["instructions"])
    )
    lost = sum(1 - each["diagnosis"]["oracle"] for each in looked) / len(results)
    if lost < _NOTHING or not summary["is_share"]:
        return ""
    points = amount(summary, lost)
    return f" look has no oracle: with every other slot mended, it still loses {points}."


def amount(summary: Summary, share: float) -> str:
    """In points if the score is a share, and otherwise in its own unit."""
    if not summary["is_share"]:
        return f"{share:.3g} in {summary['metric']}"
    text = _points(share)
    return f"{text} point{'s' * (text != '1')}"


def _points(share: float) -> str:
    return f"{100 * share:.0f}" if abs(share) >= 0.1 else f"{round(100 * share, 1) + 0.0:g}"


def _cost(summary: Summary, suspect: str) -> str:
    text = amount(summary, summary["blame"][suspect])
    if not (interval := summary["slots"][suspect]["intervals"]["share"]):
        return text
    low, high = (_points(end) if summary["is_share"] else f"{end:.3g}" for end in interval)
    return f"{text} (95% interval {low} to {high})"


def _where(summary: Summary) -> str:
    if not summary["concentration"]:
        return ", with no kind of episode hit much harder than the rest"
    worst = summary["concentration"][0]
    share = worst["share_of_loss"]
    part = "all" if share > 0.995 else f"{share:.0%}"
    return f", {part} of that on {slice_in_words(worst)}"


def slice_in_words(part: dict[str, Any]) -> str:
    wording = _SLICES.get(part["facet"])
    if wording is None:
        return f"episodes whose {part['facet']} is {part['value']}"
    return wording.format(type_in_words(part["value"]))
