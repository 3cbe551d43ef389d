"""The page of a run: its tables, its blame, and its failures, within a budget of bytes."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

from attrs import evolve

from mteqa.analysis import tables
from mteqa.analysis.pages.document import as_json, document
from mteqa.analysis.pages.episode import Detail, episode_data, plan_data
from mteqa.analysis.runs import outcome
from mteqa.analysis.stored import simulator_of, trace_of
from mteqa.dsl.language import Language
from mteqa.executor.bindings import Agent, wire
from mteqa.executor.values import shown
from mteqa.tasks.eqa.dataset import Dataset
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.tasks.eqa.metrics import Result
from mteqa.tasks.progress import tracked
from mteqa.worlds.floorplan import floor_plan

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


def run_page(
    run: Evaluation,
    dataset: Dataset,
    agent: object,
    folder: Path | None,
    language: Language,
    show: bool,
) -> str:
    summary = run.summary
    listed = [each for each in run.episodes() if outcome(each) != "right"]
    blame = tables.blame_tables(summary) if "blame" in summary else []
    first, *others = [*blame, *tables.score_tables(summary)]
    data: dict[str, Any] = {
        "title": f"{tables.agent_of(summary)} on {summary['data']} ({summary['split']})",
        "about": tables.extent(summary).capitalize(),
        "verdict": summary.get("verdict"),
        "notes": tables.notes(summary),
        "tables": [each._asdict() for each in (first, *tables.cause_tables(summary), *others)],
        "blame": [
            {"slot": slot, "share": row["share"], "interval": row["intervals"]["share"]}
            for slot, row in summary.get("slots", {}).items()
        ],
        "failures": [_row(each) for each in listed],
        "folder": folder and shlex.quote(str(folder)),
    }
    room = max(BUDGET - len(as_json(data)), BUDGET // 2)
    walked = _affordable([each for each in listed if each["spawn"] is not None], room)
    data |= _episodes(walked, run, dataset, agent, language, room, show)
    return document(data["title"], data, ["episode", "run"])


def _row(result: Result) -> dict[str, Any]:
    return {key: result[key] for key in ("id", "house", "type", "question")} | {
        "answer": shown(result["answer"]),
        "truth": shown(result["truth"]),
        "outcome": outcome(result),
        "cause": result["failure"]["cause"] if result["failure"] else "",
    }


def _affordable(results: Sequence[Result], room: int) -> list[Result]:
    """All, if they fit. Otherwise a seeded sample, of wrong answers before lucky ones."""
    rng, chosen, houses = Random(0), set[str](), set[str]()
    for each in sorted(results, key=lambda each: (each["correct"], rng.random())):
        cost = _LEAST + 6 * each["steps"] + _PLAN * (each["house"] not in houses)
        if cost <= room:
            room -= cost
            chosen.add(each["id"])
            houses.add(each["house"])
    return [each for each in results if each["id"] in chosen]


def _episodes(
    results: Sequence[Result],
    run: Evaluation,
    dataset: Dataset,
    agent: object,
    language: Language,
    room: int,
    show: bool,
) -> dict[str, Any]:
    """Whatever room is spare goes to more of each episode's frames."""
    simulator, episodes, plans = simulator_of(run), {}, {}
    left, houses = len(results), len({each["house"] for each in results})
    weight, frame = sum(_LUCKY if each["correct"] else 1 for each in results), 500.0
    whole = sum(_LARGE_FRAME * each["steps"] + 3 * _LEAST for each in results) + houses * _PLAN
    least, detail = float(_LEAST), _LARGE if whole < room else _SMALL
    wrong, mapped = sum(not each["correct"] for each in results), 0
    ordered = sorted(results, key=lambda each: each["house"])
    going = tracked(ordered, "Drawing episodes", len(ordered), show)
    for name, own in groupby(going, lambda each: each["house"]):
        house = dataset.house(name)
        plan = floor_plan(house, 680)
        drawn, houses = plan_data(plan, 50), houses - 1
        if len(as_json(drawn)) > room:
            break
        plans[name], room = drawn, room - len(as_json({name: drawn}))
        for result in own:
            claim, spare = _LUCKY if result["correct"] else 1, room - left * least - houses * _PLAN
            frames = max(0, int(spare * claim / weight / frame))
            trace = trace_of(result, run, house, simulator, language)
            maps = _MAPS * (
                not result["correct"] and frames * frame > _MAPS * _MAP and mapped < _MAPPED
            )
            if maps and isinstance(agent, Agent):
                wiring = wire(trace.episode.program, agent, language)[0]
                trace = evolve(trace, origin=evolve(trace.origin, wiring=wiring))
            data = episode_data(trace, plan, detail._replace(frames=frames, maps=maps))
            mapped += bool(data["maps"])
            size, sheet = len(as_json({result["id"]: data})), data["sheet"]
            wrong -= not result["correct"]
            kept = result["correct"] * (wrong * least * 1.1 + houses * _PLAN)
            if size <= room - kept:
                episodes[result["id"]], room = data, room - size
            frame += (len(sheet["image"]) / sheet["count"] - frame) / 10
            least += (size - frame * min(frames, len(data["poses"])) - least) / 50
            left, weight = left - 1, weight - claim
    return {"episodes": episodes, "plans": plans}
