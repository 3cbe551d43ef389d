"""What a module said to a model and heard back, and what that cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import field, frozen

Usage = dict[str, Any]
"""A number for each of COUNTS, and under "by_slot" the same for each slot."""
COUNTS = (
    "requests", "cached", "retries", "input_tokens", "output_tokens", "cached_input_tokens",
    "cached_output_tokens", "cost", "cached_cost",
)  # fmt: skip


def _as_tuple(pictures: Iterable[str]) -> tuple[str, ...]:
    return tuple(pictures)


@frozen(kw_only=True)
class Exchange:
    """One prompt and its reply. A module hands it to `call.log`, for the report and the usage."""

    prompt: str
    reply: str
    pictures: tuple[str, ...] = field(default=(), converter=_as_tuple)
    """Small copies, each as a data URL."""
    cached: bool = False
    retries: int = 0
    """How often the request had to be sent again."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    rejected: str = ""
    """Why the reply could not be used."""
    slot: str = ""
    step: int = 0
    """How many actions the episode had taken. The executor fills in these two."""

    @property
    def counts(self) -> dict[str, float]:
        """A cached reply cost nothing this time, so what it once cost is counted apart."""
        size = {key: getattr(self, key) for key in ("input_tokens", "output_tokens", "cost")}
        if self.cached:
            return {"cached": 1} | {f"cached_{key}": amount for key, amount in size.items()}
        return {"requests": 1, "retries": self.retries} | size


def usage_of(exchanges: Iterable[Exchange]) -> Usage | None:
    return total_usage({"by_slot": {exchange.slot: exchange.counts}} for exchange in exchanges)


def total_usage(usages: Iterable[Mapping[str, Any] | None]) -> Usage | None:
    """None if no model was called."""
    by_slot, whole = dict[str, Counter[str]](), Counter[str]()
    for usage in filter(None, usages):
        for slot, counts in usage["by_slot"].items():
            by_slot.setdefault(slot, Counter()).update(counts)
            whole.update(counts)
    if not by_slot:
        return None
    return _listed(whole) | {"by_slot": {slot: _listed(by_slot[slot]) for slot in sorted(by_slot)}}


def _listed(counts: Counter[str]) -> Usage:
    return {key: round(counts[key], 8) for key in COUNTS}


def estimate(usage: Usage, sampled: int, episodes: int) -> dict[str, Any]:
    """What so many episodes would take with an empty cache, going by a sample of them."""
    scale = episodes / sampled
    tokens = ("input_tokens", "output_tokens")
    return {
        "episodes": episodes,
        "requests": round(scale * (usage["requests"] + usage["cached"])),
        **{key: round(scale * (usage[key] + usage[f"cached_{key}"])) for key in tokens},
        "cost": round(scale * (usage["cost"] + usage["cached_cost"]), 4),
    }


def usage_in_words(usage: Usage) -> str:
    """
    >>> usage_in_words({"requests": 1200, "cached": 3, "input_tokens": 9, "output_tokens": 2})
    '1,200 requests and 3 cached replies; 9 tokens in and 2 out'
    """
    words = f"{usage['requests']:,} request{'s' * (usage['requests'] != 1)}"
    if cached := usage.get("cached"):
        words += f" and {cached:,} cached {'reply' if cached == 1 else 'replies'}"
    words += f"; {usage['input_tokens']:,} tokens in and {usage['output_tokens']:,} out"
    return f"{words}, which cost {usage['cost']:,.4g}" if usage.get("cost") else words
