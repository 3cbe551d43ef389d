"""A failure that is typical of a suspect, and the command that replays it."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.analysis.diagnosis.verdict import shares_of
from mteqa.analysis.replay.loading import restored
from mteqa.analysis.scored_trace import Origin, ScoredTrace
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.sampling import identity_of
from mteqa.evaluation.setup import Setup
from mteqa.files.paths import cache_folder
from mteqa.plugins.resolver import names_a_file


def typical_failure(
    setup: Setup, results: Sequence[Result], suspect: str, folder: Path | None
) -> dict[str, Any] | None:
    """Of the episodes that are most clearly the suspect's, the one of middling length."""
    pairs = [
        (share, result)
        for share, result in zip(shares_of(results, suspect), results, strict=True)
        if share > 0 and result["instructions"]
    ]
    if not pairs:
        return None
    most = max(share for share, _ in pairs)
    clear = sorted(
        (each for share, each in pairs if share >= 0.45 * most), key=lambda e: e["steps"]
    )
    chosen = clear[len(clear) // 2]
    return {"id": chosen["id"], "command": _command(setup, chosen, folder)}


def replay_flags(setup: Setup) -> list[str]:
    """What `mteqa replay` needs beside the run, for the user's own files of Python."""
    sources = [binding.source.name for binding in setup.agent.bindings]
    names = [*sources, setup.world.name, setup.loaded.name]
    needs_trust = any(
        names_a_file(name) or "trust=" in name or name.startswith("served") for name in names
    )
    flags = [word for name, _ in setup.task.language.sources for word in ("--language", name)]
    return [*flags, "--trust"] if needs_trust else flags


def _command(setup: Setup, result: Result, folder: Path | None) -> str | None:
    """There is none if a part of the run was an object, which a command cannot name."""
    if setup.live_parts:
        return None
    where = [str(folder), "--episode", result["id"]] if folder else [str(_saved(setup, result))]
    return shlex.join(["mteqa", "replay", *where, *replay_flags(setup)])


def _saved(setup: Setup, result: Result) -> Path:
    """A run that is kept nowhere has that one episode saved in the cache."""
    trace = ScoredTrace.marked(*restored(result, Origin.of(setup, result["house"])))
    name = identity_of([trace.origin.player, setup.world.name, json.dumps(result["instructions"])])
    path = cache_folder() / "failures" / f"{name}.json"
    trace.save(path)
    return path
