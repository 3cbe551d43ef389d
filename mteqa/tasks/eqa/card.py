"""A dataset's card: what it holds, how it is balanced, what was rejected, and its hashes."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import frozen

from mteqa.executor.values import shown
from mteqa.files.atomic import write_text
from mteqa.files.versioned import versioned
from mteqa.tasks.eqa.dataset import (
    CARD,
    FORMAT,
    QUESTIONS,
    SPLITS,
    VERSION,
    digest_of,
    source_files,
)

Row = dict[str, Any]


@frozen
class Stocked:
    """A house of a dataset."""

    name: str
    hash: str
    split: str = ""


def write_card(
    folder: Path,
    settings: dict[str, Any],
    houses: list[Stocked],
    types: Sequence[str],
    rows: list[Row],
    guessable: list[tuple[str, str]],
    rejected: Mapping[str, Counter[str]],
) -> dict[str, Any]:
    """`guessable` holds each split and type that is balanced only as a whole."""
    asked = Counter(row["house"] for row in rows)
    splits = {
        split: {
            **_counts(own, types),
            "guessable_types": [kind for where, kind in guessable if where == split],
        }
        for split in SPLITS
        if (own := [row for row in rows if row["split"] == split])
    }
    content = {
        **_counts(rows, types),
        "guessable": bool(guessable),
        "balance": _GUESSABLE if guessable else _BALANCED,
        "splits": splits,
        "rejected": {kind: dict((+counts).most_common()) for kind, counts in rejected.items()},
        "settings": settings,
        "questions_sha256": digest_of(folder / QUESTIONS),
        "source_sha256": {
            str(path): digest_of(path) for path in source_files(house.name for house in houses)
        },
        "house_list": [
            {
                "name": house.name,
                "hash": house.hash,
                "split": house.split,
                "questions": asked[house.name],
            }
            for house in houses
        ],
    }
    text = json.dumps(versioned(FORMAT, VERSION, content), indent=2)
    write_text(folder / CARD, f"{text}\n")
    card: dict[str, Any] = json.loads(text)
    return card


_BALANCED = "Within each split, every question string has each answer of its type equally often."
_GUESSABLE = (
    "This set is guessable. It has too few houses for question strings to repeat, so the types "
    "under guessable_types have each answer equally often only as a whole, and the names in a "
    "question may give its answer away. Generate from more houses to balance every string."
)


def _counts(rows: list[Row], names: Sequence[str]) -> dict[str, Any]:
    types = Counter(row["type"] for row in rows)
    return {
        "questions": len(rows),
        "houses": len({row["house"] for row in rows}),
        "by_type": {name: types[name] for name in names},
        "answers": dict(sorted(Counter(shown(row["answer"]) for row in rows).items())),
    }
