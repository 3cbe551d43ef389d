"""The page of a run: its tables, its blame, and its failures, within a budget of bytes."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from attrs import evolve

from mteqa.analysis.diagnosis.tables import blame_tables, cause_tables
from mteqa.analysis.diagnosis.typical import replay_flags
from mteqa.analysis.replay.loading import restored
from mteqa.analysis.reports.document import as_json, document
from mteqa.analysis.reports.episode_page import Detail, episode_data, plan_data
from mteqa.analysis.reports.exports import blame_chart
from mteqa.analysis.reports.glossary import terms_in
from mteqa.analysis.reports.overview import overview_of
from mteqa.analysis.scored_trace import Origin, ScoredTrace
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.progress import tracked
from mteqa.evaluation.results import Evaluation, outcome
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.tables import Summary, heading, notes, points
from mteqa.executor.values import shown

BUDGET = 14_000_000
_LEAST, _PLAN = 6_500, 18_000
"""About what an episode with only its selected frames takes, and a house's plan."""
_SMALL, _LARGE = Detail(64, 1, 60, 0), Detail(128, 1, 70, 0)
_LARGE_FRAME = 1_100
_MAPS, _MAP, _MAPPED = 4, 6_000, 100
"""Of a wrong episode: how many maps are drawn, and the bytes of one. Each episode has to be
perceived again, so only so many get them."""
_LUCKY = 0.1
"""How much of the spare room a lucky episode gets, beside a wrong one."""


def run_page(run: Evaluation, setup: Setup, folder: Path | None, show: bool) -> str:
    summary, is_diagnosis = run.summary, "blame" in run.summary
    listed = [each for each in run.episodes() if outcome(each) != "right"]
    first, *others = [*(blame_tables(summary) if is_diagnosis else []), *run.tables]
    tables, (title, extent) = [first, *others, *cause_tables(summary)], heading(summary)
    replay = ["mteqa", "replay", str(folder or "RUN"), *replay_flags(setup), "--episode"]
    is_judged = any(outcome(each) != "scored" for each in listed)
    data: dict[str, Any] = {
        "title": title,
        "about": f"{extent[:1].upper()}{extent[1:]}",
        "verdict": summary.get("verdict"),
        "typical": summary.get("typical_failure"),
        "notes": [*(note for table in tables for note in table.notes), *notes(summary)],
        "tables": [table._asdict() for table in tables],
        "blame": _blame(summary) if is_diagnosis else None,
        "list_title": "Failures, and answers that are right by luck" if is_judged else "Episodes",
        "failures": [_row(each, run.config["metric"], replay) for each in listed],
        "is_kept": folder is not None,
    }
    data["terms"] = terms_in(str([data["notes"], *(table.rows for table in tables)]))
    room = max(BUDGET - len(as_json(data)), BUDGET // 2)
    typical = (data["typical"] or {}).get("id")
    walked = _affordable([each for each in listed if each["instructions"]], room, typical)
    scripts = ["episode", "address", "failures", "run"]
    return document(title, data | _episodes(walked, setup, room, show), scripts)


def _blame(summary: Summary) -> dict[str, Any]:
    chart, figure = blame_chart(summary), points if summary["is_share"] else "{:.2f}".format
    rows = [
        {"suspect": name, "share": share, "interval": interval, "figure": figure(share)}
        for name, share, interval in chart.bars
    ]
    return {"title": chart.axis.capitalize(), "rows": rows}


def _row(result: Result, metric: str, replay: Sequence[str]) -> dict[str, Any]:
    given = f"{metric.replace('_', ' ')}: {shown(result['score'])}"
    if "truth" in result:
        given = f"{shown(result['answer'])} (truth: {shown(result['truth'])})"
    slots = result.get("diagnosis", {}).get("slots", {})
    most = max((row["share"] for row in slots.values()), default=0)
    own = {
        "result": given,
        "outcome": outcome(result),
        "cause": (result.get("failure") or {}).get("cause", ""),
        "suspect": [name for name, row in slots.items() if row["share"] > max(most / 3, 0)],
        "command": shlex.join([*replay, result["id"]]) if result["instructions"] else None,
    }
    return {key: result[key] for key in ("id", "house", "type", "question")} | own


def _affordable(results: Sequence[Result], room: int, first: str | None) -> list[Result]:
    """All, if they fit. Otherwise a seeded sample, of wrong answers before lucky ones.

    The episode `first` goes before any other.
    """
    rng, chosen, houses = Random(0), set[str](), set[str]()
    ranks = {
        result["id"]: (result["id"] != first, bool(result["correct"]), rng.random())
        for result in results
    }
    for each in sorted(results, key=lambda each: ranks[each["id"]]):
        cost = _LEAST + 12 * each["steps"] + _PLAN * (each["house"] not in houses)
        if cost <= room:
            room -= cost
            chosen.add(each["id"])
            houses.add(each["house"])
    return [result for result in results if result["id"] in chosen]


def _episodes(results: Sequence[Result], setup: Setup, room: int, show: bool) -> dict[str, Any]:
    """Whatever room is spare goes to more of each episode's frames."""
    episodes, plans = {}, dict[int, Any]()
    left, houses = len(results), {result["house"] for result in results}
    weight, frame = sum(_LUCKY if result["correct"] else 1 for result in results), 500.0
    whole = (
        sum(_LARGE_FRAME * result["steps"] + 3 * _LEAST for result in results) + len(houses) * _PLAN
    )
    least, detail = float(_LEAST), _LARGE if whole < room else _SMALL
    wrong, mapped, last_plan = sum(not result["correct"] for result in results), 0, None
    ordered = sorted(results, key=lambda each: each["house"])
    for result in tracked(ordered, "Drawing episodes", len(ordered), show):
        trace = ScoredTrace.marked(*restored(result, Origin.of(setup, result["house"])))
        overview = overview_of(trace, detail.plan)
        houses.discard(result["house"])
        if not plans or overview.plan is not last_plan:
            drawn = plan_data(overview, 50)
            if len(as_json(drawn)) > room:
                break
            plans[len(plans)] = drawn
            last_plan = overview.plan
            room = room - len(as_json(drawn)) - 9
        claim, spare = _LUCKY if result["correct"] else 1, room - left * least - len(houses) * _PLAN
        frames = max(0, int(spare * claim / weight / frame))
        has_maps = not result["correct"] and frames * frame > _MAPS * _MAP and mapped < _MAPPED
        if has_maps:
            trace = evolve(trace, wiring=setup.wirer(trace.episode.program)[0])
        data = episode_data(
            trace, overview, detail._replace(frames=frames, maps=_MAPS if has_maps else 0)
        )
        data["plan"], mapped = len(plans) - 1, mapped + bool(data["maps"])
        size, sheet = len(as_json({result["id"]: data})), data["sheet"]
        wrong -= not result["correct"]
        reserved = wrong * least * 1.1 + len(houses) * _PLAN if result["correct"] else 0
        if size <= room - reserved:
            episodes[result["id"]], room = data, room - size
        frame += (len(sheet["image"]) / sheet["count"] - frame) / 10
        least += (size - frame * min(frames, len(data["poses"])) - least) / 50
        left, weight = left - 1, weight - claim
    return {"episodes": episodes, "plans": plans}
