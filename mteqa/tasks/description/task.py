"""Describing a house as a Task: one tour of each house, and the scores of its description."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from attrs import field, frozen

from mteqa.agents.loading import Use
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.evaluation.intervals import Result, means
from mteqa.evaluation.tables import Summary, Table, with_interval
from mteqa.evaluation.task import Caption, Sample, Task
from mteqa.executor.binding.wiring import Agent
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.trace import Trace
from mteqa.files.paths import user_path
from mteqa.files.spreadsheet import write_rows
from mteqa.grammars.program.parser import parse_program
from mteqa.tasks.description.agents import AGENTS
from mteqa.tasks.description.claims import KINDS, check_claims, name_overlap, objects_named
from mteqa.tasks.description.coverage import explored
from mteqa.tasks.description.metrics import EMBEDDER, Metric, load_metrics
from mteqa.tasks.description.ops import BODY, LANGUAGE, PICTURES, STEPS, Description
from mteqa.tasks.description.references import References
from mteqa.worlds.body import Body
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import SimulatorSpec, default_for, open_world
from mteqa.worlds.sources import Lookup, fingerprint, house_names, is_scene
from mteqa.worlds.world import World

CLAIMED = ("precision", *(f"{kind}_{each}" for kind in KINDS for each in ("precision", "recall")))
_OF_THE_WALK = ("ed_s", "explored", "picture_count")


def program_for(steps: int, pictures: int) -> Program:
    if not (type(steps) is type(pictures) is int and 0 <= steps <= 100_000 and pictures >= 1):
        raise InputError("A tour has 0 to 100,000 steps, and at least one picture.")
    lines = f"tour = explore({steps})", f"pictures = select_pictures(tour, {pictures})"
    return parse_program("\n".join([*lines, "describe(pictures)"]), LANGUAGE)


@frozen(kw_only=True, eq=False)
class HouseDescription(Task):
    """One tour of each house in the set `data`."""

    data: str | Path = ""
    steps: int = STEPS
    pictures: int = PICTURES
    text_metrics: str | Sequence[str] = "none"
    """Those that compare a description with references: "all", "none", or some by name."""
    references: str | Path | None = None
    hes: str | Path | None = None
    embedder: str = EMBEDDER
    lookup: Lookup = field(factory=Lookup)

    metrics = ("ed_s", "explored", "precision", "words")
    language = LANGUAGE
    default_agent = "frontier"
    oracle = None
    predictions_suffix = ".csv"

    @cached_property
    def _references(self) -> References:
        return References(None if self.references is None else user_path(self.references))

    @cached_property
    def _text_metrics(self) -> Mapping[str, Metric]:
        hes = None if self.hes is None else user_path(self.hes)
        return load_metrics(self.text_metrics, self.embedder, hes)

    @property
    def _origin_of_references(self) -> str | None:
        origin = "generated" if self._references.generated else "given"
        return origin if self._text_metrics else None

    def load_agent(self, spec: object, use: Use = ()) -> Agent:
        return AGENTS.load(spec, use)

    def prepare(self, agent: Agent) -> Task:
        """A metric or a file that is missing is told of now, before any walking."""
        _ = self._origin_of_references
        return self

    def open_world(
        self,
        simulator: SimulatorSpec,
        appearance: Appearance,
        lookup: Lookup,
        body: Body | None = None,
    ) -> World:
        return open_world(simulator or default_for(is_scene(self.data)), BODY, appearance, lookup)

    def samples(self) -> Iterator[Sample]:
        for house in house_names(self.data, self.lookup.scene_dataset):
            yield Sample(house, house, text=f"Describe {house}")

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        return self.episode_in(world.open_place(sample.house), world, seed)

    def episode_in(self, house: House, world: World, seed: int) -> Episode:
        if self._text_metrics:
            self._references.of(house)
        key, program = f"{seed}/{fingerprint(house)}", program_for(self.steps, self.pictures)
        limits = Limits(None, 2 * self.steps + 100)
        return Episode(program, house, world.spawn(house, Random(key)), key, limits)

    def mark(self, text: str, house: House) -> dict[str, Any]:
        """The scores of a description, wherever it came from."""
        references = self._references.of(house) if self._text_metrics else []
        return {
            "description": text,
            "words": len(text.split()),
            "objects": objects_named(text),
            **check_claims(text, house),
            **{name: metric(text, references) for name, metric in self._text_metrics.items()},
        }

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        house, values = trace.episode.house, [record.value for record in trace.records]
        said = getattr(values[-1], "value", None)
        sentences = said.sentences if isinstance(said, Description) else ()
        text = " ".join(sentence.text for sentence in sentences)
        share = explored(house, world.body, (state.pose for state in trace.states))
        pictures = getattr(values[1], "features", {}).get("steps", ()) if values[1:] else ()
        return self.mark(text, house) | {
            "sentences": [
                sentence._asdict()
                | {"false_claims": check_claims(sentence.text, house)["false_claims"]}
                for sentence in sentences
            ],
            "pictures": list(pictures),
            "picture_count": len(pictures),
            "explored": share,
            "ed_s": name_overlap(text, house) * share,
            "references": self._origin_of_references,
        }

    def summarise(self, results: Sequence[Result]) -> Summary:
        walked = [name for name in _OF_THE_WALK if name in results[0]]
        names = [*self._text_metrics, *walked, *CLAIMED, "words"]
        kept = ("house", "description", "false_claims", *names)
        episodes = [{key: result[key] for key in kept} for result in results]
        own = {"references": self._origin_of_references, "episodes": episodes}
        return means(episodes, names, (*CLAIMED, "explored")) | own

    def tables(self, summary: Summary) -> list[Table]:
        rows = [("n", str(summary["n"]))]
        for name in summary["intervals"]:
            form = ".1f" if name in ("words", "picture_count") else ".3f"
            rows.append((name.replace("_", " "), with_interval(summary, name, form)))
        notes = [f"The references are {summary['references']}."] if summary["references"] else []
        return [Table("Descriptions", rows, "<<", notes)]

    def caption(self, trace: Trace, scores: Mapping[str, Any]) -> Caption:
        wrong = scores["false_claims"]
        claims = f"{scores['claims'] - len(wrong)} of {scores['claims']} claims are true"
        claims += f" (not: {'; '.join(wrong)})" if wrong else ""
        verdict = f"{scores['words']} words; {scores['explored']:.0%} explored; {claims}"
        return Caption(f"A description of {trace.episode.house.name}", verdict)

    def write_predictions(self, results: Sequence[Result], path: Path) -> None:
        write_rows(path, self.summarise(results)["episodes"])
