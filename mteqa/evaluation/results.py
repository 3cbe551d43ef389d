"""A finished run, in memory or read back from its folder."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from mteqa.errors import FileError, RunError, lacking
from mteqa.evaluation import format1
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.journal import read_journal
from mteqa.evaluation.tables import Table
from mteqa.files.versioned import damaged

if TYPE_CHECKING:
    import pandas

_NEEDED = ("house", "type", "question", "score", "correct", "failed", "instructions")


@frozen(eq=False)
class Evaluation:
    """The scores of an agent on a task, and the result of each episode."""

    summary: dict[str, Any] = field(repr=False)
    """What `mteqa eval --json` prints."""
    lines: Sequence[str] = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    """What config.json holds."""
    tables: Sequence[Table] = field(default=(), kw_only=True, repr=False)
    """Its scores, as its task lays them out for people."""

    @property
    def n(self) -> int:
        return int(self.summary["n"])

    @property
    def score(self) -> float:
        """The mean of the task's first metric."""
        return float(self.summary["score"])

    @property
    def accuracy(self) -> float:
        return float(self.summary["accuracy"])

    @property
    def forced_accuracy(self) -> float:
        return float(self.summary["forced_accuracy"])

    def episodes(self) -> Iterator[Result]:
        """Each episode's result, in the order of the task's samples."""
        return map(json.loads, self.lines)

    def rows(self) -> list[dict[str, Any]]:
        """Each episode as a flat row. In a diagnosis, each suspect's share is a column too."""
        metrics, suspects = self.config.get("metrics", ()), self.summary.get("blame", ())
        return [_row(result, metrics, suspects) for result in self.episodes()]

    def to_dataframe(self) -> pandas.DataFrame:
        """The `rows` as a pandas DataFrame, with each episode's `score`.

        run.to_dataframe().groupby("type")["score"].mean()
        """
        try:
            import pandas
        except ImportError:
            raise lacking("pandas", "exports") from None
        return pandas.DataFrame(self.rows()).assign(
            score=[episode["score"] for episode in self.episodes()]
        )

    def sound_summary(self) -> dict[str, Any]:
        """The summary, unless a module failed in every episode."""
        if self.summary["failed"] == self.n:
            raise RunError(f"Every episode failed. The first was {self.summary['errors'][0]}")
        return self.summary

    def __repr__(self) -> str:
        name = "accuracy" if "accuracy" in self.summary else "score"
        return f"Evaluation(n={self.n}, {name}={self.summary[name] or 0:.4f})"


def outcome(result: Result) -> str:
    """In a word: right, lucky, wrong, unknown, failed, or scored if there is no right answer."""
    if result["correct"]:
        return "lucky" if result.get("lucky") else "right"
    if result["failed"] or result["correct"] is None:
        return "failed" if result["failed"] else "scored"
    has_no_answer = "answer" in result and result["answer"] is None
    abstained = has_no_answer and (result["score"] > 0 or "covered" in result)
    return "unknown" if abstained else "wrong"


def _row(result: Result, metrics: Sequence[str], suspects: Sequence[str]) -> dict[str, Any]:
    row = {key: result[key] for key in ("id", "house", "type", "question")}
    if "truth" in result:
        row |= {"truth": result["truth"], "given": result["answer"]}
    else:
        row |= {metric: result[metric] for metric in metrics}
    shares = result.get("diagnosis", {}).get("slots", {})
    failure = result.get("failure") or {}
    return row | {
        "outcome": outcome(result),
        "steps": result["steps"],
        "failed_instruction": failure.get("instruction"),
        "cause": failure.get("cause"),
        "detail": failure.get("detail"),
        **{name: shares.get(name, {}).get("share", 0) for name in suspects},
    }


def read_run(folder: Path) -> Evaluation:
    """It may be unfinished, or still running. Then its summary is empty."""
    config, stored, summary = read_journal(folder)
    lines = []
    with damaged(folder, "Run it again."):
        config = format1.upgraded_config(config)
        for line in stored:
            result = format1.upgraded_result(json.loads(line), config["settings"])
            if "infeasible" in result:
                continue
            for key in (key for key in _NEEDED if key not in result):
                raise FileError(f'{folder} is damaged: an episode has no "{key}". Run it again.')
            lines.append(json.dumps(result))
    return Evaluation(summary, lines, config)
