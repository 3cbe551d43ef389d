"""The probability of each option, from the log probabilities of a reply's tokens."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any


def chances_of(
    tokens: Sequence[Any], options: Sequence[str], chosen: str
) -> dict[str, float] | None:
    """They are read at the token with which the chosen option begins: each alternative to that
    token counts for the options that begin with it. None if the server gave none.

    >>> tokens = [['{"answer": "', []], ["ye", [["ye", math.log(0.6)], ["No", math.log(0.2)]]]]
    >>> found = chances_of([*tokens, ['s"}', []]], ["yes", "no"], "yes")
    >>> round(found["yes"], 2), round(found["no"], 2)
    (0.75, 0.25)
    """
    text = "".join(token for token, _ in tokens)
    after_thinking = text.rfind("</think>") + 1
    word = re.compile(rf"(?<!\w){re.escape(chosen)}(?!\w)", re.IGNORECASE)
    if (found := word.search(text, after_thinking)) is None:
        return None
    start = 0
    for token, alternatives in tokens:
        if start + len(token) > found.start():
            return _shared_out(alternatives, token, options, chosen)
        start += len(token)
    return None


def _shared_out(
    alternatives: Sequence[Any], token: str, options: Sequence[str], chosen: str
) -> dict[str, float] | None:
    weights = dict.fromkeys(options, 0.0)
    for other, log_chance in alternatives:
        start = other.strip(" \n\"'*`:.,(){}").lower()
        fitting = [option for option in options if start and option.lower().startswith(start)]
        # The tokens that followed show that the model's own went on to the chosen option.
        for option in [chosen] if other == token else fitting:
            weight = math.exp(min(0, log_chance)) if isinstance(log_chance, int | float) else 0
            weights[option] += weight / (1 if other == token else len(fitting))
    total = sum(weights.values())
    return {option: each / total for option, each in weights.items()} if weights[chosen] else None
