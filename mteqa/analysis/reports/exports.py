"""Results for a paper: a LaTeX table, and a vector figure of means with their intervals."""

from __future__ import annotations

import io
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from mteqa.analysis.diagnosis.verdict import blamed
from mteqa.errors import lacking
from mteqa.evaluation.tables import Summary, Table
from mteqa.files.atomic import replacing, write_text
from mteqa.files.paths import user_path
from mteqa.files.text import printable

_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # After a line's end these would be its arguments.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Bar(NamedTuple):
    label: str
    value: float
    interval: Sequence[float] | None


class Chart(NamedTuple):
    axis: str
    bars: Sequence[Bar]
    is_share: bool
    """Shares are drawn in per cent."""


def write_latex(table: Table, path: Path) -> None:
    """A tabular to \\input, which needs the package booktabs."""
    header, *rows = (
        " & ".join(printable(str(cell)).translate(_ESCAPES) for cell in row) + r" \\"
        for row in table.rows
    )
    columns = table.align.replace("<", "l").replace(">", "r")
    lines = [
        f"% {printable(table.title)}. Needs \\usepackage{{booktabs}}.",
        f"\\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    write_text(path, "\n".join(lines) + "\n")


def figure_suffix(name: str | Path | None) -> str:
    """The ending that a figure's file must have. If it cannot be drawn, that is said now."""
    if name is not None and find_spec("matplotlib") is None:
        raise lacking("matplotlib", "exports")
    return ".svg" if name is not None and user_path(name).suffix.lower() == ".svg" else ".pdf"


def write_figure(chart: Chart, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    scale, stream = 100 if chart.is_share else 1, io.BytesIO()
    # Text stays text: it is never read as mathematics, and its fonts are those that journals take.
    with rc_context({"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42}):
        figure = Figure(figsize=(5.5, 0.7 + 0.28 * len(chart.bars)))
        axes = figure.subplots()
        for row, bar in enumerate(chart.bars):
            axes.barh(row, scale * bar.value, height=0.65, color="#7fb3d9")
            if bar.interval:
                axes.plot([scale * end for end in bar.interval], [row, row], "|-", color="#22252c")
        axes.set_yticks(range(len(chart.bars)), [printable(bar.label) for bar in chart.bars])
        axes.set_ylim(len(chart.bars) - 0.5, -0.5)
        axes.axvline(0, color="#22252c", linewidth=0.8)
        axes.set_xlabel(f"{chart.axis}, with 95% intervals")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
        figure.savefig(stream, format=path.suffix[1:].lower(), bbox_inches="tight")
    with replacing(path) as file:
        file.write(stream.getvalue())


def score_chart(summary: Summary, metric: str, is_share: bool) -> Chart:
    """The mean score: overall, and for each type."""
    types = summary.get("by_type", {})
    groups = [("overall", summary), *(types.items() if len(types) > 1 else ())]
    bars = [Bar(name, own["score"] or 0, own["intervals"]["score"]) for name, own in groups]
    return Chart(f"{metric} in %" if is_share else metric, bars, is_share)


def blame_chart(summary: Summary) -> Chart:
    rows = {suspect: summary["slots"][suspect] for suspect in blamed(summary) or summary["slots"]}
    bars = [Bar(name, row["share"], row["intervals"]["share"]) for name, row in rows.items()]
    axis = f"{'points of ' if summary['is_share'] else ''}{summary['metric']} lost"
    return Chart(axis, bars, summary["is_share"])
