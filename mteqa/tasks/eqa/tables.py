"""The tables of a run of questions."""

from __future__ import annotations

from mteqa.evaluation.tables import INTERVAL, Summary, Table

_NAVIGATION = {
    "d_T": "d_T: metres from the object at the end",
    "d_delta": "d_delta: metres nearer than at the spawn",
    "h_T": "h_T: objects with an IoU ratio over 0.5",
    "iou_ratio": "IOU_T^r: mean IoU ratio",
    "stop_object": "stop_o: object searches ended by SELECT",
    "r_T": "r_T: room searches ended inside",
    "stop_room": "stop_r: room searches ended by SELECT",
    "episode_length": "ep_len: actions a question",
    "spl": "SPL, of right answers",
    "navigation_spl": "SPL, of reaching every target",
}
_NOT_SHARES = ("d_T", "d_delta", "iou_ratio", "episode_length", "spl", "navigation_spl")


def score_tables(summary: Summary) -> list[Table]:
    groups = [("overall", summary), *summary["by_difficulty"].items(), *summary["by_type"].items()]
    answers = [("", "n", "accuracy", INTERVAL, "forced", INTERVAL, "unknown")]
    for name, group in groups:
        scores = (*_cells(group, "accuracy"), *_cells(group, "forced_accuracy"))
        answers.append((name, str(group["n"]), *scores, str(group["abstained"])))
    tables = [Table("Answers", answers, "<>><><>", _notes(summary))]
    if known := [key for key in _NAVIGATION if summary[key] is not None]:
        rows = [(_NAVIGATION[key], *_cells(summary, key)) for key in known]
        tables.append(Table("Navigation", [("navigation", "mean", INTERVAL), *rows], "<><"))
    return tables


def _cells(group: Summary, key: str) -> tuple[str, str]:
    form = "{:.2f}" if key in _NOT_SHARES else "{:.1%}"
    interval = group["intervals"][key]
    return form.format(group[key]), " to ".join(map(form.format, interval)) if interval else "-"


def _notes(summary: Summary) -> list[str]:
    lines = []
    if summary["confidence"] is not None and summary["confidence"] < 1:
        mean, error = summary["confidence"], summary["calibration_error"]
        lines.append(f"Mean confidence: {mean:.1%}; expected calibration error: {error:.3f}")
        lines[-1] += (
            f"; Brier score: {summary['brier_score']:.3f}" if "brier_score" in summary else ""
        )
    if summary["questions"]:
        asked = f"{summary['questions']:.1f} consulted, {summary['questions_kept']:.1f} kept"
        lines.append(f"Questions to a guide in an episode: {asked}")
    if summary["validity"] is not None:
        lines.append(f"Programs that are valid: {summary['validity']:.1%}")
    if summary["program_match"] is not None:
        lines.append(f"Programs that match the gold one: {summary['program_match']:.1%}")
    counted = {
        "Rows that could not be run, and are left out": summary["skipped"],
        "Rows with no answer, marked against the house": summary["unlabelled"],
        "Rows whose answer the house disputes": len(summary["disputed_rows"]),
    }
    lines += [f"{what}: {count:,}" for what, count in counted.items() if count]
    if summary["guessable"]:
        lines.append("This dataset is guessable from its questions; see its card.")
    return lines
