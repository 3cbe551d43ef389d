"""The tables of a diagnosis."""

from __future__ import annotations

from mteqa.analysis.diagnosis.verdict import type_in_words
from mteqa.evaluation.tables import INTERVAL, Summary, Table, points, span


def cause_tables(summary: Summary) -> list[Table]:
    rows = [
        (cause, str(each["not_right"]), str(each["lucky"]))
        for cause, each in summary.get("causes", {}).items()
    ]
    header = ("first failure", "not right", "right by luck")
    return [Table("First failures", [header, *rows], "<>>")] if rows else []


def blame_tables(summary: Summary) -> list[Table]:
    slots, sampled = summary["slots"], bool(summary["sampled"])
    header = ["slot", "blame", INTERVAL, "only it repaired", "gain", "only it learned", "loss"]
    rows = [header + ["sampling error"] * sampled]
    for slot, row in slots.items():
        cells = [slot, points(row["share"]), span(row["intervals"]["share"])]
        for accuracy, change in ("repaired", "gain"), ("alone", "loss"):
            interval = span(row["intervals"][change])
            cells += [f"{row[accuracy]:.1%}", f"{points(row[change])} ({interval})"]
        rows.append(cells + [f"{100 * row['sampling_error']:.2f}"] * sampled)
    total = ["gap", points(summary["gap"]), span(summary["gap_interval"])]
    rows.append(total + [""] * (len(rows[0]) - len(total)))
    own, best = summary["score"], summary["oracle_accuracy"]
    notes = [f"Forced accuracy: {own:.1%}, and {best:.1%} with oracles everywhere"]
    if sampled:
        notes.append(
            f"Episodes with over seven slots, whose shares are sampled: {summary['sampled']:,}"
        )
    if summary["unrepeatable"]:
        notes.append(f"Modules that do not repeat themselves: {', '.join(summary['unrepeatable'])}")
    tables = [Table("Blame, in points of forced accuracy", rows, "<><><><>"[: len(rows[0])], notes)]
    if len(groups := summary.get("by_type", {})) > 1:
        tables += _by_type(groups, list(slots))
    if "by_instruction" in summary:
        rows = [
            [key, points(row["share"]), span(row["intervals"]["share"])]
            for key, row in summary["by_instruction"].items()
        ]
        header = ["instruction", "blame", INTERVAL]
        tables.append(Table("Blame by instruction", [header, *rows], "<><"))
    return tables


def _by_type(groups: dict[str, Summary], slots: list[str]) -> list[Table]:
    """A few types to a table, so that each fits a terminal."""
    tables, kinds = [], list(groups)
    for start in range(0, len(kinds), 6):
        part = [groups[kind] for kind in kinds[start : start + 6]]
        rows = [["points lost on", *map(type_in_words, kinds[start : start + 6])]]
        rows += [[slot, *(points(each["blame"][slot]) for each in part)] for slot in slots]
        rows += [["gap", *(points(each["gap"]) for each in part)]]
        rows += [["questions", *(str(each["n"]) for each in part)]]
        tables.append(Table("Blame within each type", rows, "<" + ">" * len(part)))
    return tables
