"""The tables of a diagnosis."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mteqa.analysis.diagnosis.verdict import blamed, ranked, slice_in_words, type_in_words
from mteqa.evaluation.tables import INTERVAL, Summary, Table, points

Figure = Callable[[float], str]
_MOST_COLUMNS = 4


def cause_tables(summary: Summary) -> list[Table]:
    rows = [
        (cause, str(each["not_right"]), str(each["lucky"]))
        for cause, each in summary.get("causes", {}).items()
    ]
    header = ("first failure", "not right", "right by luck")
    return [Table("First failures", [header, *rows], "<>>")] if rows else []


def blame_tables(summary: Summary) -> list[Table]:
    figure = _figure_for(summary)
    unit = f"points of {summary['metric']}" if summary["is_share"] else summary["metric"]
    rows = _blame_rows(summary, figure)
    tables = [Table(f"Blame, in {unit}", rows, "<><><><>"[: len(rows[0])], _notes(summary))]
    if summary["concentration"]:
        tables.append(_concentration_table(summary, figure))
    if len(groups := summary.get("by_type", {})) > 1 and blamed(summary):
        tables.append(_by_type(groups, blamed(summary), figure))
    if "by_instruction" in summary:
        rows = [
            [key, figure(row["share"]), _span(row["intervals"]["share"], figure)]
            for key, row in summary["by_instruction"].items()
        ]
        header = ["instruction", "blame", INTERVAL]
        tables.append(Table("Blame by instruction", [header, *rows], "<><"))
    return tables


def _figure_for(summary: Summary) -> Figure:
    return points if summary["is_share"] else "{:.2f}".format


def _span(interval: Sequence[float] | None, figure: Figure) -> str:
    return " to ".join(map(figure, interval)) if interval else "-"


def _blame_rows(summary: Summary, figure: Figure) -> list[list[str]]:
    """Only the method `shapley` measures each slot repaired alone, and left alone."""
    is_shapley = summary["method"] == "shapley"
    header = ["suspect", "blame", INTERVAL]
    header += ["only it repaired", "gain", "only it learned", "loss"] if is_shapley else []
    rows = [[*header, "sampling error"] if summary["sampled"] else header]
    for suspect in blamed(summary):
        row = summary["slots"][suspect]
        cells = [suspect, figure(row["share"]), _span(row["intervals"]["share"], figure)]
        for score, change in [("repaired", "gain"), ("alone", "loss")] if is_shapley else []:
            interval = _span(row["intervals"][change], figure)
            cells += [figure(row[score]), f"{figure(row[change])} ({interval})"]
        rows.append([*cells, f"{100 * row['sampling_error']:.2f}"] if summary["sampled"] else cells)
    total = ["gap", figure(summary["gap"]), _span(summary["gap_interval"], figure)]
    return [*rows, total + [""] * (len(rows[0]) - len(total))]


def _notes(summary: Summary) -> list[str]:
    form, metric = ".1%" if summary["is_share"] else ".2f", summary["metric"].capitalize()
    own, best = summary["score"], summary["oracle_accuracy"]
    notes = [f"{metric}: {own:{form}}, and {best:{form}} with oracles everywhere"]
    if blameless := [each for each in ranked(summary) if each not in blamed(summary)]:
        notes.append(f"Suspects with no blame: {', '.join(blameless)}")
    if sampled := summary["sampled"]:
        notes.append(f"Episodes with over seven slots, whose shares are sampled: {sampled:,}")
    if summary["unrepeatable"]:
        notes.append(f"Modules that do not repeat themselves: {', '.join(summary['unrepeatable'])}")
    return notes


def _concentration_table(summary: Summary, figure: Figure) -> Table:
    whose = f"the loss of {summary['culprit']}" if summary["culprit"] else "the loss"
    rows = [[f"where {whose} lies", "n", "lost there", "elsewhere", "p"]]
    for part in summary["concentration"]:
        losses = figure(part["loss"]), figure(part["loss_elsewhere"])
        rows.append([slice_in_words(part), str(part["n"]), *losses, f"{part['p']:.3f}"])
    note = f"Slices of the episodes that were tried, which p allows for: {summary['slices_tried']}"
    return Table("Where the loss is concentrated", rows, "<>>>>", [note])


def _by_type(groups: dict[str, Summary], suspects: list[str], figure: Figure) -> Table:
    """Only the suspects with the most blame, so that it fits a terminal."""
    shown = suspects[:_MOST_COLUMNS]
    rows = [["lost on", "n", "gap", *shown]]
    for kind, group in groups.items():
        shares = (figure(group["blame"][suspect]) for suspect in shown)
        rows.append([type_in_words(kind), str(group["n"]), figure(group["gap"]), *shares])
    return Table("Blame within each type", rows, "<" + ">" * (2 + len(shown)))
