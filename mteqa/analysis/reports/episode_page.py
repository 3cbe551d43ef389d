"""The page of one episode of any task, and the data from which episode.js draws it."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from attrs import asdict
from PIL import Image

from mteqa.analysis.reports.document import document, inline
from mteqa.analysis.reports.memories import maps_of
from mteqa.analysis.reports.overview import makers_in, overview_of, plan_of
from mteqa.analysis.reports.searches import Search, box, colors, searches_of, truths
from mteqa.analysis.reports.words import (
    conversation,
    dependences_in_words,
    module_names,
    shares_in_words,
    truth_in_words,
    value_in_words,
)
from mteqa.analysis.scored_trace import ScoredTrace
from mteqa.dsl.program import print_instruction
from mteqa.evaluation.results import outcome
from mteqa.evaluation.tables import counted
from mteqa.executor.exchanges import Exchange
from mteqa.executor.values import shown
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.rendering.credits import credit_line
from mteqa.worlds.simulator import Overview


class Detail(NamedTuple):
    """How much of an episode a page holds."""

    side: int
    smooth: int
    """Frames are rendered so many times too large, and shrunk."""
    quality: int
    frames: int
    """At most, apart from those that are selected."""
    maps: int = 0
    plan: int = 680
    exchanges: int = 12


_FULL = Detail(side=256, smooth=2, quality=80, frames=1000, maps=120, plan=900, exchanges=5000)
_LEGEND = (
    "The true floor plan. Each path has its instruction's colour, and so has the outline of its "
    "true target, which is dashed for a room. The ring is the spawn."
)


def episode_page(trace: ScoredTrace) -> str:
    overview = overview_of(trace, _FULL.plan)
    data = episode_data(trace, overview, _FULL)
    return document(data["title"], {"episode": data, "plan": plan_data(overview, 85)}, ["episode"])


def plan_data(overview: Overview, quality: int) -> dict[str, Any] | None:
    plan = overview.plan
    return plan and {"image": inline(plan, quality), "size": plan.size}


def episode_data(trace: ScoredTrace, overview: Overview, detail: Detail) -> dict[str, Any]:
    origin, look, searches = trace.origin, overview.look, searches_of(trace)
    walked = {look(state): state for record in trace.records for state in record.states}
    count, order = min(detail.frames, len(walked)), list(walked.values())
    shown_states = [order[at * len(order) // count] for at in range(count)]
    shown_states += [record.states[-1] for record in trace.records]
    shown_states += [
        state for search in searches for state in (search.ideal, search.selected) if state
    ]
    shown_states += [trace.states[step] for step in _cited_steps(trace)]
    pictured = {look(state): state for state in shown_states}
    frames = {key: number for number, key in enumerate(pictured)}
    pictures = overview.frames(list(pictured.values()), detail.side * detail.smooth)

    def view(state: Any, search: Search) -> dict[str, Any] | None:
        return state and {"frame": frames[look(state)], "box": box(trace, state, search.target)}

    steps = {id(state): step for step, state in enumerate(trace.states)}
    walk = f"{origin.player} in {origin.house}: {counted(trace.steps, 'step')}"
    privileged = ", ".join(trace.privileged) or "nothing"
    return {
        "title": trace.caption.title,
        "about": f"{walk}. Privileged: {privileged}.",
        **_result(trace),
        "credits": credit_line(makers_in(trace)),
        "legend": _LEGEND if searches else overview.legend,
        "dialog": [each._asdict() for each in conversation(trace)],
        "findings": [f"{trace.error}.", *trace.findings] if trace.error else trace.findings,
        "shares": shares_in_words(trace),
        "dependences": dependences_in_words(trace),
        "failure": trace.failure and trace.failure.instruction,
        "poses": [
            [*map(round, overview.marker(state)), frames.get(key, -1)]
            for key, state in walked.items()
        ],
        "instructions": _instructions(trace, overview, {key: at for at, key in enumerate(walked)}),
        "searches": [
            {
                "instruction": search.instruction,
                "selected": view(search.selected, search),
                "step": steps.get(id(search.selected)),
                "truth": _truth_of(search, trace),
                "ideal": view(search.ideal, search),
                "outline": _outline(trace, search, detail),
                "room": not isinstance(search.target, Item),
            }
            for search in searches
        ],
        "sentences": trace.measures.get("sentences", ()),
        "pictures": trace.measures.get("pictures", ()),
        "exchanges": [_exchange(exchange) for exchange in trace.exchanges[: detail.exchanges]],
        "more_exchanges": max(0, len(trace.exchanges) - detail.exchanges),
        "maps": maps_of(trace, overview, detail.maps),
        "sheet": _sheet([picture.reduce(detail.smooth) for picture in pictures], detail),
    }


def _exchange(exchange: Exchange) -> dict[str, Any]:
    """A stored trace may come from anyone, so only a picture that is all there is shown."""
    pictures = [
        picture for picture in exchange.pictures if str(picture).startswith("data:image/jpeg;")
    ]
    return asdict(exchange) | {"pictures": pictures}


def _truth_of(search: Search, trace: ScoredTrace) -> str:
    if search.target is None:
        return "No true member of the set is in that view"
    thing = truth_in_words(search.target, trace.episode.house)
    if search.is_repeat:
        return f"Counted twice: the {thing} was selected already"
    return f"The truth: {thing}" + ("" if search.ideal else ", which cannot be seen")


def _cited_steps(trace: ScoredTrace) -> list[int]:
    """A task's `pictures`, and the `frames` of its `sentences`, are steps of the walk. So is
    the moment of each thing that was said."""
    sentences = trace.measures.get("sentences", ())
    steps = {
        *trace.measures.get("pictures", ()),
        *(at for sentence in sentences for at in sentence["frames"]),
    }
    steps |= {each.step for each in conversation(trace)}
    return sorted(step for step in steps if step <= trace.steps)


def _result(trace: ScoredTrace) -> dict[str, Any]:
    if not trace.is_question:
        return {"result": f"{trace.verdict[:1].upper()}{trace.verdict[1:].removesuffix('.')}."}
    marks = trace.measures | {"failed": trace.error is not None, "score": 1}
    judged = marks if trace.truth is not None else marks | {"correct": None}
    return {"answer": shown(trace.answer), "truth": shown(trace.truth), "outcome": outcome(judged)}


def _outline(trace: ScoredTrace, search: Search, detail: Detail) -> list[int]:
    target, pixel = search.target, plan_of(trace.episode.house, detail.plan).projection.pixel
    points = target.footprint if isinstance(target, Item) else target.outline if target else ()
    return [round(coordinate) for point in points for coordinate in pixel(*point)]


def _instructions(
    trace: ScoredTrace, overview: Overview, numbers: dict[Hashable, int]
) -> list[dict[str, Any]]:
    """`numbers` gives each state's place among the page's poses."""
    rows, program, painted = [], trace.episode.program, colors(trace)
    hidden, true_values, taken = trace.caption.hidden_ops, truths(trace), 0
    for index, instruction in enumerate(program.instructions):
        row: dict[str, Any] = {"text": print_instruction(program, index)}
        if instruction.op in hidden:
            row["hidden"] = True
        if true_values:
            row["truth"] = truth_in_words(true_values[index], trace.episode.house)
        if index < len(trace.records):
            record = trace.records[index]
            row["module"] = module_names(trace.modules[index])
            row["value"] = value_in_words(record, trace.episode.place)
            if record.actions:
                row["steps"] = f"steps {taken} to {taken + len(record.actions)}"
                taken += len(record.actions)
        if index in painted:
            scores = {step: round(100 * score) for step, score in sorted(record.scores)}
            row |= {"color": painted[index], "actions": record.actions}
            row["poses"] = [numbers[overview.look(state)] for state in record.states]
            row["scores"] = [scores.get(step, -1) for step in range(len(record.states))]
        rows.append(row)
    return rows


def _sheet(pictures: Sequence[Image.Image], detail: Detail) -> dict[str, Any]:
    """All the frames in one picture, row by row."""
    columns = math.ceil(math.sqrt(len(pictures)))
    rows, side = math.ceil(len(pictures) / columns), detail.side
    sheet = Image.new("RGB", (columns * side, rows * side))
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (at % columns * side, at // columns * side))
    image = inline(sheet, detail.quality)
    return {"image": image, "side": side, "columns": columns, "count": len(pictures)}
