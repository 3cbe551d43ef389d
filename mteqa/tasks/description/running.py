"""An agent's description of each of some houses, and its scores."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from attrs import field, frozen

from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.growing import Failed, Growing
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.grammars.program import parse_program
from mteqa.tasks.description.claims import KINDS, check_claims, name_overlap, objects_named
from mteqa.tasks.description.fog import explored
from mteqa.tasks.description.metrics import Metric
from mteqa.tasks.description.ops import LANGUAGE, PICTURES, STEPS, Description
from mteqa.tasks.description.references import References
from mteqa.tasks.intervals import SHARE, Tally
from mteqa.tasks.trials import Result, Trial
from mteqa.worlds.house import House
from mteqa.worlds.sources import Lookup, fingerprint
from mteqa.worlds.walking import HouseSimulator

CLAIMED = ("precision", *(f"{kind}_{each}" for kind in KINDS for each in ("precision", "recall")))


def program_for(steps: int, pictures: int) -> Program:
    if not (type(steps) is type(pictures) is int and 0 <= steps <= 100_000 and pictures >= 1):
        raise InputError("A tour has 0 to 100,000 steps, and at least one picture.")
    text = (
        f"tour = explore({steps})\npictures = select_pictures(tour, {pictures})\ndescribe(pictures)"
    )
    return parse_program(text, LANGUAGE)


@frozen
class Marking:
    references: References = field(factory=References)
    metrics: Mapping[str, Metric] = field(factory=dict)

    def mark(self, text: str, house: House) -> dict[str, Any]:
        references = self.references.of(house) if self.metrics else []
        return {
            "description": text,
            "words": len(text.split()),
            "objects": objects_named(text),
            **check_claims(text, house),
            **{name: metric(text, references) for name, metric in self.metrics.items()},
        }

    def summarise(self, results: Sequence[Result]) -> dict[str, Any]:
        """Means over houses."""
        tally, walked = Tally(), ("ed_s", "explored", "picture_count")
        names = [*self.metrics, *(each for each in walked if each in results[0]), *CLAIMED, "words"]
        for name, each in ((name, each) for name in names for each in results):
            within = SHARE if name in (*CLAIMED, "explored") else None
            tally.add(name, each["house"], each[name], within=within)
        kept = ("house", "description", "false_claims", *names)
        return {
            "n": len(results),
            **tally.table({name: name for name in names}),
            "references": self.labelled,
            "episodes": [{key: each[key] for key in kept} for each in results],
        }

    @property
    def labelled(self) -> str | None:
        return ("generated" if self.references.generated else "given") if self.metrics else None


@frozen(kw_only=True, slots=False)
class DescriptionTrial(Trial):
    language = LANGUAGE
    simulator: HouseSimulator
    marking: Marking = field(factory=Marking)
    lookup: Lookup = field(factory=Lookup)
    steps: int = STEPS
    pictures: int = PICTURES

    def episode(self, house: House) -> Episode:
        key = f"{self.seed}/{fingerprint(house)}"
        spawn = self.simulator.planner(house).spawn(Random(key))
        program = program_for(self.steps, self.pictures)
        return Episode(program, house, spawn, key, Limits(None, 2 * self.steps + 100))

    def perform(self, house: House) -> Coroutine[Growing]:
        if self.marking.metrics:
            self.marking.references.of(house)
        episode = self.episode(house)
        run = Growing(self.interpreter, episode, self.agent)
        with suppress(Failed):
            yield from run.run(*episode.program.instructions)
        return run

    def measure(self, trace: Trace) -> dict[str, Any]:
        house, values = trace.episode.house, [each.value for each in trace.records]
        said = getattr(values[-1], "value", None)
        sentences = said.sentences if isinstance(said, Description) else ()
        poses = (state.pose for record in trace.records for state in record.states)
        text, share = (
            " ".join(e.text for e in sentences),
            explored(house, self.simulator.body, poses),
        )
        pictures = getattr(values[1], "features", {}).get("steps", ()) if values[1:] else ()
        return self.marking.mark(text, house) | {
            "sentences": [each._asdict() for each in sentences],
            "pictures": list(pictures),
            "picture_count": len(pictures),
            "explored": share,
            "ed_s": name_overlap(text, house) * share,
            "references": self.marking.labelled,
        }


def describe_houses(trial: DescriptionTrial, names: Sequence[str]) -> dict[str, Any]:
    def one(name: str) -> Coroutine[Result]:
        run = yield from trial.perform(trial.lookup.house(name))
        return trial.measure(run.trace()) | trial.common(run, name) | {"house": name}

    began, results = time.perf_counter(), trial.spread(one, names, str)
    return trial.conclude(results, began) | trial.marking.summarise(results)
