"""The blind baseline: what the same words were most often answered with in the other scenes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median_low

from mteqa.files.values import as_number
from mteqa.tasks.eqa.published.format import Entry

_FEWEST = 3
"""A cue that fewer other questions share gives way to the next."""


def blind_guesses(entries: Sequence[Entry]) -> dict[str, str | None]:
    """By id. It sees no answer from the scene that it is asked about, unless answers are letters:
    those are balanced over the file, so leaving a scene out would put it below chance."""
    by_cue: dict[tuple[int, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        for cue in _cues(entry):
            by_cue[cue].append(entry)
    guesses: dict[tuple[object, ...], str | None] = {}
    for entry in entries:
        if (key := (entry.scene, *entry.cues)) not in guesses:
            known = [
                [each.truth for each in by_cue[cue] if each.choices or each.scene != entry.scene]
                for cue in _cues(entry)
            ]
            guesses[key] = _usual(
                next((answers for answers in known if len(answers) >= _FEWEST), known[-1])
            )
    return {entry.id: guesses[entry.scene, *entry.cues] for entry in entries}


def _cues(entry: Entry) -> list[tuple[int, str]]:
    return [(len(entry.cues) - at, cue) for at, cue in enumerate(entry.cues)]


def _usual(answers: list[str]) -> str | None:
    """The median of numbers, since those are marked by how near they come."""
    if not answers:
        return None
    numbers = {number: answer for answer in answers if (number := as_number(answer)) is not None}
    if all(as_number(answer) is not None for answer in answers):
        return numbers[median_low(as_number(answer) or 0.0 for answer in answers)]
    return Counter(answers).most_common(1)[0][0]
