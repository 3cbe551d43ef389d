"""The mapper's last word: the whole program, run on the belief that its map gives.

A question takes for granted that its names fit, so worlds in which they do not are set aside.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, Literal, NamedTuple

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.program import Program
from mteqa.dsl.types import BOOL, CATEGORIES, CATEGORY, COLOR, COUNT, DIRECTION, ROOM
from mteqa.executor.calls import Call, Steps
from mteqa.executor.conclusions import Conclusion, Dependence, Share
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.values import Reading, Unknown, as_answer
from mteqa.inference.answers import as_key
from mteqa.inference.solutions import influences, solve
from mteqa.modules.mapper.confidence import worth_giving
from mteqa.modules.mapper.map_belief import UNSEEN, MapBelief, belief_of
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.readings import SURE, another_look, symbols
from mteqa.worlds.body import Pose

Confidence = Literal["pooled", "inferred", "fitted"]
"""Where an answer's probability comes from: the belief, the modules' best guesses with their
fitted confidences, or a mean of those two."""

_POOLS = {"inferred": (1.0, 1.0), "pooled": (0.6, 1.15)}
"""The belief's weight in the mean, and the power to which that mean is raised. A mean of two
calibrated opinions is too unsure of itself. Both were chosen on the val split of `furnished`."""
_BUDGET, _SAMPLES, _FEWEST_SAMPLES = 400_000, 96, 16
_CLEAR = 0.7
"""The probability with which the belief may give an answer where the modules gave none."""
_DISCRETE = (BOOL, COLOR, CATEGORY, CATEGORIES, COUNT, DIRECTION)
_NEGLIGIBLE, _WORTH_A_LOOK, _MOST_LISTED = 1e-3, 0.05, 3


class Inferred(NamedTuple):
    probabilities: dict[Hashable, float]
    influences: dict[int, float]
    """Of each instance on the likeliest answer, the greatest first."""


def conclude(call: Call, confidence: Confidence) -> Conclusion | Steps | None:
    own, (program, *values) = call.memory, call.args
    inferred = _inferred(call, program, values)
    if inferred is None:
        return None
    if len(values) < len(program.instructions):
        return _look(call, inferred)
    reading, is_verdict = values[-1], call.signature.result == BOOL
    if isinstance(reading, Unknown):  # The modules gave up, perhaps on a step that hardly matters.
        guess, chance = max(inferred.probabilities.items(), key=lambda pair: pair[1])
        if chance < _CLEAR:
            return None
        reading = Reading(guess == "yes" if is_verdict else guess, 0.5)
    probabilities = _pooled(reading, inferred.probabilities, *_POOLS[confidence])
    shares = tuple(Share(as_answer(key), chance) for key, chance in probabilities.items())
    best = next(key for key in probabilities if key is not None)
    if best != as_key(as_answer(reading)):
        reading = Reading(best == "yes" if is_verdict else best)
    value = worth_giving(evolve(reading, confidence=probabilities[best]))
    return Conclusion(shares, _dependences(own, inferred, probabilities[best]), value)


def is_about_objects(program: Program) -> bool:
    """Whether a belief covers it. One has no doubt about rooms, and gives no one likely amount."""
    if not all(instruction.op in LANGUAGE.ops for instruction in program.instructions):
        return False
    signatures = check(program, LANGUAGE)
    for instruction, signature in zip(program.instructions, signatures, strict=True):
        is_room_size = signature.params[:1] == (ROOM,) and signature.result != CATEGORY
        if is_room_size or instruction.op in ("find_rooms", "look", "keep_if"):
            return False
    return signatures[-1].result in _DISCRETE


def _inferred(call: Call, program: Program, values: list[Any]) -> Inferred | None:
    own: Map = call.memory
    if (key := ("inferred", program)) not in own.thoughts:
        belief = None
        if is_about_objects(program):
            belief = belief_of(own, program, check(program, LANGUAGE), values)
        own.thoughts[key] = belief and _infer(program, belief, call.rng.random())
    inferred: Inferred | None = own.thoughts[key]
    return inferred


def _infer(program: Program, belief: MapBelief, seed: float) -> Inferred | None:
    chances = belief.chances
    solution = solve(
        program, chances, Pose(0, 0), LANGUAGE, budget=_BUDGET, samples=_SAMPLES, seed=seed
    )
    totals = dict(zip(solution.answers, solution.probabilities.tolist(), strict=True))
    answered = 1 - totals.pop(None, 0.0)
    if answered < (_FEWEST_SAMPLES / _SAMPLES if solution.samples else 1e-6):
        return None
    probabilities = {answer: total / answered for answer, total in totals.items()}
    best = max(probabilities, key=probabilities.__getitem__)
    # The change in a ratio of two probabilities: that of the answer, and that of having one.
    worths = {answer: ((answer == best) - probabilities[best]) / answered for answer in totals}
    by_instance = defaultdict[int, float](float)
    for instance, change in zip(
        belief.instances, influences(solution, chances, worths), strict=True
    ):
        by_instance[instance] += float(change)
    return Inferred(probabilities, dict(sorted(by_instance.items(), key=lambda pair: -pair[1])))


def _look(call: Call, inferred: Inferred) -> Steps | None:
    if max(inferred.probabilities.values()) >= SURE:
        return None
    worthy = [each for each, change in inferred.influences.items() if change > _WORTH_A_LOOK]
    return another_look(call, [instance for instance in worthy if instance != UNSEEN][:2])


def _pooled(
    reading: Reading, inferred: dict[Hashable, float], weight: float, power: float
) -> dict[Hashable, float]:
    """The likeliest first. The best guess's doubt is shared out as the belief's is."""
    guess = as_key(as_answer(reading))
    others = {answer: chance for answer, chance in inferred.items() if answer != guess}
    if isinstance(reading.value, bool):
        others = {as_answer(not reading.value): 1.0}
    others = others if sum(others.values()) > 0 else {None: 1.0}
    pooled = defaultdict[Hashable, float](float, {guess: (1 - weight) * reading.confidence})
    for answer, chance in others.items():
        pooled[answer] += (1 - weight) * (1 - reading.confidence) * chance / sum(others.values())
    for answer, chance in inferred.items():
        pooled[answer] += weight * chance
    ranked = [
        (answer, pooled[answer] ** power)
        for answer in sorted(pooled, key=lambda answer: -pooled[answer])
    ]
    kept = [pair for rank, pair in enumerate(ranked) if pair[1] > _NEGLIGIBLE or rank < 2]
    total = sum(chance for _, chance in kept)
    return {answer: chance / total for answer, chance in kept if chance}


def _dependences(own: Map, inferred: Inferred, probability: float) -> tuple[Dependence, ...]:
    """Knowing everything would change a probability p by 2p(1 - p), on average. An estimate from a
    few samples can be more than that, and is then scaled down."""
    greatest = max(inferred.influences.values(), default=0.0)
    scale = min(1.0, 2 * probability * (1 - probability) / greatest) if greatest else 0.0
    return tuple(
        _dependence(own, instance, scale * influence)
        for instance, influence in list(inferred.influences.items())[:_MOST_LISTED]
        if scale * influence > 10 * _NEGLIGIBLE
    )


def _dependence(own: Map, instance: int, influence: float) -> Dependence:
    influence = round(influence, 3)
    if instance == UNSEEN:
        return Dependence("something not yet seen", None, influence)
    color, category = (
        max(chances, key=chances.__getitem__)
        for chances in (symbols(own, instance, "color"), symbols(own, instance, "category"))
    )
    x, z = own.table[instance, [0, 2]].round(1).tolist()
    return Dependence(f"{color} {category}", (x, z), influence)
