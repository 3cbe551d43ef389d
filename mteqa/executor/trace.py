"""What a run returns: plain data, from whose states any frame can be rendered again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import asdict, field, frozen

from mteqa.dsl.language import PERCEIVE, Language
from mteqa.dsl.outline import instruction_data
from mteqa.executor.binding.wiring import Matches
from mteqa.executor.calls import Question
from mteqa.executor.conclusions import Conclusion
from mteqa.executor.context import Wiring, names_of, perceiver_of
from mteqa.executor.episode import Episode, Record, Status
from mteqa.executor.exchanges import Exchange, Usage, usage_of
from mteqa.executor.parser import Parsed
from mteqa.executor.values import Collection, Selection, Unknown, as_answer
from mteqa.grammars.text import is_program

FORMAT, VERSION = "mteqa-trace", 2


@frozen(eq=False)
class Trace:
    episode: Episode
    modules: tuple[Mapping[str, str], ...] = field(repr=False)
    """For each instruction, the name of the module in each slot."""
    records: tuple[Record, ...] = field(repr=False)
    """One for each instruction, or fewer if the last of them failed."""
    privileged: tuple[str, ...]
    """The slots whose modules were handed ground truth."""
    truth: Any = None
    """The answer by the reference semantics, if the caller has added it."""
    wiring: Wiring = field(default=(), kw_only=True, repr=False)
    """The modules themselves. A trace that was only loaded has none."""
    matches: Matches = field(factory=dict, kw_only=True, repr=False)
    opening: int | None = field(default=None, kw_only=True, repr=False)
    """If the program grew as it ran, how many instructions it began with."""
    parsed: Parsed | None = field(default=None, kw_only=True, repr=False)
    """What the agent's own parser made of the question. Without a program nothing was run."""

    @classmethod
    def of(
        cls, episode: Episode, wiring: Wiring, records: tuple[Record, ...], language: Language
    ) -> Trace:
        names = tuple(map(names_of, wiring))
        privileged = {
            op.slot_name(slot) if slot in op.slots else f"ask.{slot}"
            for instruction, slots in zip(episode.program.instructions, wiring, strict=True)
            for op in [language.ops[instruction.op]]
            for slot, bound in slots.items()
            if bound.privileged
        }
        if (perceiver := perceiver_of(wiring)) and perceiver.privileged:
            privileged.add(PERCEIVE)
        return cls(episode, names, records, tuple(sorted(privileged)), wiring=wiring)

    @property
    def error(self) -> str | None:
        """Which module raised or broke its contract, and how."""
        if self.parsed and not self.records:
            return self.parsed.error if self.parsed.raised else None
        last = self.records[-1]
        failed = last.status is Status.FAILED and isinstance(last.value, Unknown)
        return getattr(last.value, "reason", None) if failed else None

    @property
    def answer(self) -> Any:
        """ "yes" or "no", a name, a number or a list; None if it is unknown."""
        if self.error or not self.records:
            return None
        return as_answer(self.records[self.episode.program.result].value)

    @property
    def confidence(self) -> float | None:
        """The probability that its modules give to the answer."""
        if self.answer is None:
            return None
        return getattr(self.records[self.episode.program.result].value, "confidence", None)

    @property
    def conclusion(self) -> Conclusion:
        """Its `distribution` over answers, and the objects that the answer `depends_on`."""
        own = self.records[-1].conclusion if self.records and not self.error else None
        return own or Conclusion.of_best_guess(self.answer, self.confidence)

    @property
    def reason(self) -> str | None:
        """Why there is no answer."""
        if self.answer is not None:
            return None
        if self.error:
            return self.error
        if self.parsed and not self.records:
            return self.parsed.error
        value = self.records[self.episode.program.result].value
        return value.reason if isinstance(value, Unknown) else "SELECT did not fire"

    @property
    def steps(self) -> int:
        return sum(len(record.actions) for record in self.records)

    @property
    def questions(self) -> list[Question]:
        """Those that were consulted, whether or not they were kept."""
        return [question for record in self.records for question in record.questions]

    @property
    def exchanges(self) -> list[Exchange]:
        """Each prompt that a model was given, with its reply."""
        parsing = self.parsed.exchanges if self.parsed else ()
        return [*parsing, *(exchange for record in self.records for exchange in record.exchanges)]

    @property
    def parser(self) -> str | None:
        """What read the question. None if its program was given, or the agent needs none."""
        if self.parsed is not None:
            return self.parsed.read_by or None
        source = self.episode.program.source
        return "grammar" if source and not is_program(source) else None

    def usage_json(self) -> dict[str, Usage]:
        """Empty if this run of the episode called no model."""
        usage = usage_of([*(self.parsed.exchanges if self.parsed else ()), *self.episode.spent])
        return {"usage": usage} if usage else {}

    def to_json(self) -> dict[str, Any]:
        episode = self.episode
        return {
            "format": FORMAT,
            "version": VERSION,
            "answer": self.answer,
            "truth": self.truth,
            "confidence": self.confidence,
            **self.conclusion.to_json(),
            "reason": self.reason,
            "failed": self.error is not None,
            "steps": self.steps,
            "questions": len(self.questions),
            "questions_kept": sum(question.kept for question in self.questions),
            "privileged": list(self.privileged),
            "program": str(episode.program),
            "opening": self.opening,
            "key": episode.key,
            "limits": asdict(episode.limits),
            "expected": episode.expected,
            "instructions": [self._instruction(index) for index in range(len(self.records))],
            "parser": self.parser,
            **self.usage_json(),
        }

    @property
    def states(self) -> list[Any]:
        """The world at the spawn, and after each step."""
        later = (state for record in self.records for state in record.states[1:])
        return [self.records[0].states[0], *later]

    def _instruction(self, index: int) -> dict[str, Any]:
        record = self.records[index]
        return {
            **instruction_data(self.episode.program, index),
            **self.outcome_of(index),
            "steps": len(record.actions),
            "actions": list(record.actions),
            "states": [state.to_json() for state in record.states],
            "scores": [{"step": step, "score": score} for step, score in record.scores],
        }

    def outcome_of(self, index: int) -> dict[str, Any]:
        """An instruction's part of the JSON, without its steps."""
        record = self.records[index]
        value, asked = record.value, [question._asdict() for question in record.questions]
        exchanges = list(map(asdict, record.exchanges))
        optional: dict[str, Any] = {"questions": asked, "note": record.note, "exchanges": exchanges}
        optional |= {"conclusion": record.conclusion and record.conclusion.to_json()}
        return {
            "modules": dict(self.modules[index]),
            "status": record.status.value,
            "value": _value(value),
            "confidence": None if isinstance(value, Unknown) else value.confidence,
            "reason": value.reason if isinstance(value, Unknown) else None,
        } | {key: content for key, content in optional.items() if content}


def _value(value: Any) -> Any:
    if isinstance(value, Collection):
        return {"phrase": value.phrase, "members": [_value(each) for each in value]}
    if not isinstance(value, Selection):
        return as_answer(value)
    pose = getattr(value.states[-1], "pose", None)
    frames = {"frames": list(value.features["steps"])} if "steps" in value.features else {}
    return {
        "phrase": value.phrase,
        "selected": value.fired,
        "pose": pose._asdict() if pose is not None and hasattr(pose, "_asdict") else None,
        "instruction": value.origin[0],
        "leg": value.origin[1],
        "steps": len(value.actions),
        **frames,
    }
