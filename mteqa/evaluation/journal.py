"""A run's folder: its settings, each episode's result as it finishes, and at last the totals."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import frozen

from mteqa.errors import FileError, Unwritable
from mteqa.evaluation import format1
from mteqa.files.atomic import write_text
from mteqa.files.locks import locked
from mteqa.files.text import missing, parse_json, read_text
from mteqa.files.versioned import damaged, read_versioned, versioned
from mteqa.plugins.scripts import digest_of

FORMAT, VERSION = "mteqa-run", 2
CONFIG, EPISODES, SUMMARY = "config.json", "episodes.jsonl", "summary.json"
_WRITTEN = ".written"


@frozen
class Journal:
    folder: Path | None
    done: dict[str, str]
    """Each finished episode's line of JSON, by its id."""
    record: Callable[[str], None]
    """Writes a line, without keeping it in memory."""

    def add(self, episode: str, line: str) -> None:
        self.record(line)
        self.done[episode] = line

    def revise(self, lines: dict[str, str]) -> None:
        """Replaces some lines, by their ids, once every episode has finished."""
        self.done.update(lines)
        if self.folder is not None:
            write_text(self.folder / EPISODES, "".join(f"{line}\n" for line in self.done.values()))

    def conclude(self, summary: dict[str, Any]) -> None:
        if self.folder is not None:
            write_text(self.folder / SUMMARY, json.dumps(summary, indent=2, default=repr) + "\n")


@contextmanager
def open_journal(
    folder: Path | None,
    settings: dict[str, Any],
    notes: dict[str, Any],
    overwrite: bool = False,
    redo: Callable[[dict[str, Any]], bool] | None = None,
) -> Iterator[Journal]:
    """A folder with the same `settings` is resumed. `notes` are stored, and may differ. The
    stored results for which `redo` is true are dropped, so that their episodes run again."""
    if folder is None:
        yield Journal(None, {}, lambda line: None)
        return
    with locked(folder, wait=False):
        try:
            if overwrite:
                for name in SUMMARY, EPISODES, CONFIG:
                    (folder / name).unlink(missing_ok=True)
            _claim(folder, settings, notes)
            done = _recover(folder / EPISODES)
            if redo is not None:
                done = _without(redo, done, folder)
            stream = (folder / EPISODES).open("ab", buffering=0)
        except OSError as error:
            raise Unwritable(f"{folder} cannot be written: {error.strerror}.") from None

        def append(line: str) -> None:
            left = memoryview(f"{line}\n".encode())
            try:
                while left:
                    left = left[stream.write(left) :]
            except OSError as error:
                cause = f"{folder / EPISODES} cannot be written: {error.strerror}"
                raise Unwritable(f"{cause}. Run again to go on from here.") from None

        with stream:
            yield Journal(folder, done, append)


def _without(
    redo: Callable[[dict[str, Any]], bool], done: dict[str, str], folder: Path
) -> dict[str, str]:
    kept = {episode: line for episode, line in done.items() if not redo(json.loads(line))}
    if len(kept) < len(done):
        (folder / SUMMARY).unlink(missing_ok=True)
        write_text(folder / EPISODES, "".join(f"{line}\n" for line in kept.values()))
    return kept


def _claim(folder: Path, settings: dict[str, Any], notes: dict[str, Any]) -> None:
    fix = "Choose another folder, or add --overwrite to replace it."
    content = versioned(FORMAT, VERSION, {"settings": settings, **notes})
    config = json.dumps(content, indent=2, default=repr) + "\n"
    if not (folder / CONFIG).exists():
        for name in EPISODES, SUMMARY:
            if (folder / name).exists():
                raise FileError(f"{folder / name} exists, and is not part of a run. {fix}")
        write_text(folder / CONFIG, config)
        return
    with damaged(folder / CONFIG, fix):
        stored = read_versioned(folder / CONFIG, FORMAT, VERSION)
        before = format1.upgraded_settings(stored["settings"])
    changes = [
        f"{key} was {json.dumps(before.get(key))} and is now {json.dumps(value)}"
        for key, value in json.loads(config)["settings"].items()
        if before.get(key) != value
    ]
    if changes:
        raise FileError(f"{folder} holds a run with other settings: {'; '.join(changes)}.\n{fix}")
    if stored["version"] < VERSION:  # The lines to come are of today's format.
        write_text(folder / CONFIG, config)


def stored_settings(folder: Path | None) -> dict[str, Any]:
    """Those of the run in a folder. There are none if it holds no run."""
    if folder is None or not (folder / CONFIG).is_file():
        return {}
    with damaged(folder / CONFIG, "Choose another folder, or add --overwrite to replace it."):
        return dict(read_versioned(folder / CONFIG, FORMAT, VERSION)["settings"])


def read_journal(folder: Path) -> tuple[dict[str, Any], list[str], dict[str, Any]]:
    """Its settings, its episodes so far, and its totals if it has finished. Nothing is changed."""
    if not folder.exists():
        raise missing(folder)
    if not (folder / CONFIG).is_file():
        fix = "Name a folder that eval or diagnose wrote with --out."
        raise FileError(f"{folder} is not a run: it has no {CONFIG}. {fix}")
    config, done = read_versioned(folder / CONFIG, FORMAT, VERSION), _read(folder / EPISODES)[0]
    if not done:
        raise FileError(f"{folder} holds no episode yet. Run its command again.")
    totals = folder / SUMMARY
    summary: Any = parse_json(read_text(totals), totals) if totals.exists() else {}
    return config, list(done.values()), summary


def note_written(folder: Path | None, file: Path) -> None:
    """A run may write its own report or table again, so long as nobody has edited it."""
    if folder is not None:
        write_text(folder / _WRITTEN / digest_of([file]), "")


def wrote(folder: Path | None, file: Path | None) -> bool:
    return bool(folder and file and os.path.isfile(folder / _WRITTEN / digest_of([file])))


def _recover(path: Path) -> dict[str, str]:
    """A last line with no line end was cut off by a kill: it is removed, and run again."""
    done, whole = _read(path)
    if path.exists():
        os.truncate(path, whole)
    return done


def _read(path: Path) -> tuple[dict[str, str], int]:
    """The whole lines by their ids, and how many bytes they take."""
    done, whole = dict[str, str](), 0
    if not path.is_file():
        return done, whole
    with path.open("rb") as stream:
        for number, raw in enumerate(stream, 1):
            if not raw.endswith(b"\n"):
                break
            whole += len(raw)
            if raw.strip():
                try:
                    line = raw.decode("utf-8-sig").strip()
                    done[json.loads(line)["id"]] = line
                except (ValueError, LookupError, TypeError, RecursionError):
                    fix = "Delete that line to run its episode again."
                    raise FileError(f"{path}:{number} is not an episode's result. {fix}") from None
    return done, whole
