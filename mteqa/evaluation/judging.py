"""Scoring free answers by a judge, which rates each against the true one from 1 to 5.

A judge is a function of a Case, and may be `async`. `served` has one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve, field, frozen

from mteqa.agents.registry import REGISTRY
from mteqa.errors import FAULTS, BindingError, Halt, Interrupted, describe
from mteqa.evaluation.intervals import Result, means
from mteqa.executor.binding.declaration import prepare
from mteqa.executor.binding.registry import Source
from mteqa.executor.exchanges import Exchange, total_usage, usage_of
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Unknown, shown

JUDGE, MATCH = "judge", "llm_match"
WORST, BEST = 1, 5


@frozen
class Case:
    question: str
    truth: str
    answer: str
    log: Callable[[Exchange], None] = field(repr=False)


@frozen(eq=False)
class Judge:
    source: Source

    @classmethod
    def load(cls, spec: object) -> Judge:
        judge = cls(REGISTRY.load(spec))
        if not callable(judge._function):
            fix = "Name a model, as in served:model=NAME, or a function of one case."
            raise BindingError(f"{judge.source.name} is no judge. {fix}")
        return judge

    @property
    def _function(self) -> Any:
        return getattr(self.source.target, JUDGE, self.source.target)

    def marks(self, result: Result) -> Coroutine[dict[str, Any]]:
        """What to add to an episode's result. No judge is needed for an answer that is exactly
        right, or for none at all."""
        if result.get("truth") is None:
            return {}
        rating: Any = BEST if result["correct"] else WORST
        exchanges = list[Exchange]()
        if not result["correct"] and result.get("answer") is not None:
            texts = result["question"], shown(result["truth"]), shown(result["answer"])
            case = Case(*texts, lambda each: exchanges.append(evolve(each, slot=JUDGE)))
            try:
                rating = yield prepare(self._function, self.source.name, self.source.known), case
            except (Halt, Interrupted):
                raise
            except FAULTS as error:
                rating = Unknown(describe(error))
        is_rating = isinstance(rating, int | float) and WORST <= rating <= BEST
        why_not = None if is_rating else getattr(rating, "reason", f"it replied {rating!r:.60}")
        usage = total_usage([result.get("usage"), usage_of(exchanges)])
        return {
            MATCH: (rating - WORST) / (BEST - WORST) if is_rating else 0.0,
            "unjudged": why_not,
            "judge_replies": [exchange.reply for exchange in exchanges],
        } | ({"usage": usage} if usage else {})

    def summarise(self, results: Sequence[Result]) -> dict[str, Any]:
        keys = "house", MATCH, "unjudged"
        judged = [{key: result[key] for key in keys} for result in results if MATCH in result]
        if not judged:
            raise BindingError("A judge rates answers to questions, and this task has none.")
        return {
            JUDGE: self.source.name,
            MATCH: means(judged, [MATCH], intervals=False)[MATCH],
            "unjudged": sum(each["unjudged"] is not None for each in judged),
        }
