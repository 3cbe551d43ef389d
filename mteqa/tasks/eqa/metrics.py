"""The metrics of section 5.1 of the paper: first of one episode, then over a run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mteqa.dsl.language import NAVIGATE, Language
from mteqa.evaluation.intervals import SHARE, Result, Tally
from mteqa.executor.episode import Status
from mteqa.executor.semantics.attributes import same_answer
from mteqa.executor.semantics.reference import reference_values
from mteqa.executor.trace import Trace
from mteqa.worlds.house.annotations import Item, Room
from mteqa.worlds.simulator import HIT
from mteqa.worlds.world import World

DIFFICULTIES = ("easy", "medium", "hard")
NAVIGATION = (
    "d_T",
    "d_delta",
    "h_T",
    "iou_ratio",
    "stop_object",
    "r_T",
    "stop_room",
    "episode_length",
    "spl",
    "navigation_spl",
)
ASKED = ("questions", "questions_kept")
_RANGES = 15
_ANSWERS = ("accuracy", "forced_accuracy", "confidence", "validity", "program_match")
_MEANS = (*_ANSWERS, *NAVIGATION, *ASKED)
_NOT_SHARES = ("d_T", "d_delta", "episode_length", *ASKED)

Group = tuple[str, str | None]
"""The results that have some value in some field."""
_ALL: Group = ("", None)


def difficulty(oracle_steps: int | None) -> str | None:
    if oracle_steps is None:
        return None
    return DIFFICULTIES[(oracle_steps >= 25) + (oracle_steps > 70)]


def forced(answer: Any, truth: Any, choices: int) -> float:
    """Whether an answer is right. No answer is as good as a guess among so many choices."""
    return 1 / choices if answer is None else float(same_answer(answer, truth))


def measure_legs(trace: Trace, world: World, language: Language) -> list[dict[str, Any]]:
    """How each search ended, against the room or object that the reference semantics gives."""
    episode, legs = trace.episode, []
    planner, spawn = world.planner(episode.house), trace.records[0].states[0].pose
    values = reference_values(episode.program, episode.house, episode.spawn, language)
    for index, (record, target) in enumerate(zip(trace.records, values, strict=False)):
        searched = NAVIGATE in trace.modules[index] and record.status is not Status.SKIPPED
        if not (searched and isinstance(target, Room | Item)):
            continue
        pose = record.states[-1].pose
        leg: dict[str, Any] = {"instruction": index, "stopped": record.status is Status.SELECTED}
        if isinstance(target, Room):
            leg["inside"] = trace.episode.house.room_at(pose.x, pose.z) == target
        else:
            for name, where in ("d_0", spawn), ("d_T", pose):
                metres = planner.distance(where, target)
                leg[name] = None if metres is None else round(metres, 3)
            leg["iou_ratio"] = round(planner.iou_ratio(pose, target), 4)
        legs.append(leg)
    return legs


def _scores(result: Result) -> Iterator[tuple[str, float | None]]:
    correct = float(result["correct"])
    yield "accuracy", correct
    yield "forced_accuracy", result["forced"]
    yield "confidence", result["confidence"]
    if parse := result["parse"]:
        yield from (("validity", parse["valid"]), ("program_match", parse["match"]))
    if result["steps"] is None:
        if parse:  # It was meant to walk, and had no program to follow.
            yield from (("spl", 0.0), ("navigation_spl", 0.0))
        return
    yield "episode_length", result["steps"]
    yield from ((name, result[name]) for name in ASKED)
    reached = not result["failed"]
    for leg in result["legs"] or ():
        if "inside" in leg:
            hit = leg["inside"]
            yield from (("r_T", hit), ("stop_room", leg["stopped"]))
        else:
            hit = leg["iou_ratio"] > HIT
            yield from (("h_T", hit), ("stop_object", leg["stopped"]))
            yield from (("iou_ratio", leg["iou_ratio"]), ("d_T", leg["d_T"]))
            if None not in (leg["d_0"], leg["d_T"]):
                yield "d_delta", leg["d_0"] - leg["d_T"]
        reached = reached and hit
    efficiency = _efficiency(result["steps"], result["oracle_steps"])
    if result.get("planned", True) or result["oracle_steps"] is not None:
        yield "spl", correct * efficiency
    if result["legs"] is not None:
        yield "navigation_spl", reached * efficiency


def _efficiency(steps: int, shortest: int | None) -> float:
    """Where even the oracle cannot reach or see a target, no walk is a way to the answer."""
    if shortest is None:
        return 0.0
    return shortest / steps if steps > shortest else 1.0


def calibration_error(answers: Sequence[tuple[float, bool]]) -> float | None:
    """ECE: within each of 15 equal ranges of confidence, how far it is from the accuracy."""
    excess = [0.0] * _RANGES
    for confidence, right in answers:
        excess[min(int(confidence * _RANGES), _RANGES - 1)] += confidence - right
    return sum(map(abs, excess)) / len(answers) if answers else None


def brier_score(answers: Sequence[tuple[float, bool]]) -> float | None:
    """The mean squared difference between an answer's confidence and whether it is right."""
    errors = [(confidence - right) ** 2 for confidence, right in answers]
    return sum(errors) / len(errors) if errors else None


def summarise(results: Iterable[Result]) -> dict[str, Any]:
    """The same order gives the same last digits."""
    causes: dict[str, dict[str, int]] = defaultdict(lambda: {"not_right": 0, "lucky": 0})
    tally, counts = Tally(), Counter[tuple[Group, str]]()
    errors = Counter[str]()
    answers: dict[Group, list[tuple[float, bool]]] = defaultdict(list)
    for result in results:
        scores = list(_scores(result))
        for group in _ALL, ("type", result["type"]), ("difficulty", result["difficulty"]):
            counts[group, "n"] += 1
            counts[group, "failed"] += result["failed"]
            counts[group, "lucky"] += result["lucky"]
            counts[group, "abstained"] += result["answer"] is None and result["forced"] > 0
            if result["confidence"] is not None:
                answers[group].append((result["confidence"], result["correct"]))
            for name, value in scores:
                within = None if name in _NOT_SHARES else SHARE
                tally.add((group, name), result["house"], value, within=within)
        if result["failure"]:
            causes[result["failure"]["cause"]]["lucky" if result["lucky"] else "not_right"] += 1
        if result["failed"]:
            errors[result["reason"]] += 1

    def table(group: Group) -> dict[str, Any]:
        counted = {name: counts[group, name] for name in ("n", "abstained", "failed", "lucky")}
        means = tally.table({name: (group, name) for name in _MEANS})
        return {
            **counted,
            "calibration_error": calibration_error(answers[group]),
            "brier_score": brier_score(answers[group]),
            **means,
        }

    def tables(field: str, names: Iterable[str]) -> dict[str, Any]:
        return {name: table((field, name)) for name in names if counts[(field, name), "n"]}

    return {
        **table(_ALL),
        "by_type": tables("type", sorted({str(g[1]) for g, _ in counts if g[0] == "type"})),
        "by_difficulty": tables("difficulty", DIFFICULTIES),
        "causes": dict(sorted(causes.items(), key=lambda each: (-each[1]["not_right"], each[0]))),
        "errors": dict(errors.most_common(5)),
    }
