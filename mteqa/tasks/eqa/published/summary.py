"""The scores of a run on a published benchmark. A question without an answer counts as wrong."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from mteqa.evaluation.intervals import Result, means
from mteqa.evaluation.tables import INTERVAL, Summary, Table, points, span
from mteqa.tasks.eqa.published.format import Format

_KEPT = ("house", "type", "score", "covered", "blind", "cause")
_MOST_REASONS = 10


def summarise(results: Sequence[Result], benchmark: Format) -> Summary:
    rows = [{key: result[key] for key in _KEPT} for result in results]
    kinds = sorted({row["type"] for row in rows})
    by_type = {kind: _scores([row for row in rows if row["type"] == kind]) for kind in kinds}
    overall = _scores(rows)
    headline = {
        key: benchmark.overall({kind: each[key] for kind, each in by_type.items()}, overall[key])
        for key in ("score", "blind")
    }
    if abs(headline["score"] - overall["score"]) > 1e-9:
        overall["intervals"]["score"] = None  # It is that of the mean over questions.
    reasons = Counter(row["cause"] for row in rows if not row["covered"])
    return (
        overall
        | headline
        | {
            "benchmark": benchmark.name,
            "scored_by": benchmark.metric,
            "by_type": by_type,
            "reasons": dict(reasons.most_common()),
        }
    )


def _scores(rows: Sequence[Result]) -> Summary:
    covered = [row for row in rows if row["covered"]]
    found = means(rows, ["score", "covered", "blind"])
    intervals = found["intervals"]
    return {
        "n": found["n"],
        "score": found["score"],
        "accuracy": found["score"],
        "forced_accuracy": found["score"],
        "coverage": found["covered"],
        "accuracy_covered": fmean(row["score"] for row in covered) if covered else None,
        "blind": found["blind"],
        "blind_covered": fmean(row["blind"] for row in covered) if covered else None,
        "intervals": {
            "score": intervals["score"],
            "accuracy": intervals["score"],
            "coverage": intervals["covered"],
            "blind": intervals["blind"],
        },
    }


def general_reason(reason: str, house: str) -> str:
    """A reason without the words and numbers of its own question, so that alike ones group."""
    first = reason.replace(house, "the scene").partition("\n")[0]
    first = re.sub(r'"[^"]*"', '"..."', first.partition(": ")[0].partition(" Did you mean")[0])
    first = re.sub(r" (Expected|If it is a category).*", "", first)
    return re.sub(r"\d+", "N", first).rstrip(".") + "."


def tables(summary: Summary) -> list[Table]:
    header = "", "n", "score", INTERVAL, "blind", "answered", "score on those", "blind on those"
    rows = [header]
    for name, group in ("overall", summary), *summary["by_type"].items():
        figures = (group[key] for key in ("blind", "coverage", "accuracy_covered", "blind_covered"))
        cells = points(group["score"]), span(group["intervals"]["score"])
        shares = ("-" if figure is None else points(figure) for figure in figures)
        rows.append((name, str(group["n"]), *cells, *shares))  # type: ignore[arg-type]
    notes = [
        f"Scored as {summary['benchmark']} is, out of 100: {summary['scored_by']}.",
        "Blind is the usual answer to the same words in the other scenes.",
    ]
    if summary["privileged"]:
        notes.append(
            "This agent reads annotations, so its score is not comparable with one that sees."
        )
    found = [Table("Answers", rows, "<>><>>>>", notes)]
    if reasons := list(summary["reasons"].items()):
        listed = [(str(count), reason) for reason, count in reasons[:_MOST_REASONS]]
        if rest := sum(count for _, count in reasons[_MOST_REASONS:]):
            listed.append((str(rest), "Other reasons, which --json lists."))
        found.append(Table("Why there was no answer", [("n", "no answer"), *listed], "><"))
    return found
