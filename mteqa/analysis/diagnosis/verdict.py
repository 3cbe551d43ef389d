"""A diagnosis in one sentence."""

from __future__ import annotations

from typing import Any

_TYPES = {
    "object_color_compare_inroom": "in-room colour",
    "object_color_compare_xroom": "cross-room colour",
    "object_size_compare_inroom": "in-room size",
    "object_size_compare_xroom": "cross-room size",
    "object_dist_compare": "distance",
    "room_size_compare": "room size",
    "other": "untyped",
}
_NOTHING = 1e-9


def type_in_words(kind: str) -> str:
    return _TYPES.get(kind, kind)


def verdict(summary: dict[str, Any]) -> str:
    slot, share = max(summary["blame"].items(), key=lambda each: each[1], default=("", 0))
    if min(share, summary["gap"]) < _NOTHING:
        return "No slot costs any accuracy: swapping in oracles gains nothing."
    sentence, groups = f"{slot} costs {_points(share)}", summary.get("by_type", {})
    parts = {kind: each["blame"][slot] * each["n"] / summary["n"] for kind, each in groups.items()}
    if len(parts) > 1:
        kind = max(parts, key=parts.__getitem__)
        where = f"on {type_in_words(kind)} questions"
        if all(abs(part) < _NOTHING for other, part in parts.items() if other != kind):
            sentence += f", all of them {where}"
        elif parts[kind] > share / 2:
            sentence += f", most of them {where}"
        else:
            sentence += f", of which the largest part, {_points(parts[kind])}, is {where}"
    if summary.get("unrepeatable"):
        return f"{sentence}. That may be chance, since a module does not repeat itself."
    interval = summary["slots"][slot]["intervals"]["share"]
    unsure = interval is not None and interval[0] <= 0
    return f"{sentence}." + " That is within chance: run more episodes." * unsure


def _points(share: float) -> str:
    text = f"{100 * share:.0f}" if share >= 0.1 else f"{100 * share:.2g}"
    return f"{text} point{'s' * (text != '1')}"
