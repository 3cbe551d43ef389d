"""From what a user names as DATA to a Dataset."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from mteqa.dsl.language import Language
from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.files.paths import user_path
from mteqa.tasks.eqa.benchmarks import BENCHMARKS, benchmark
from mteqa.tasks.eqa.dataset import SPLITS, Dataset, read_dataset
from mteqa.tasks.eqa.own_questions import read_own_questions
from mteqa.worlds.compiled import threads
from mteqa.worlds.sources import Lookup


def open_dataset(
    data: str | Path,
    splits: Sequence[str],
    language: Language,
    show: bool,
    lookup: Lookup | None = None,
    houses: Path | None = None,
    blind: bool = False,
    parser: bool = False,
) -> Dataset:
    """Of a built-in benchmark only `splits` are built. A folder or a file is read whole."""
    path = user_path(data)
    if isinstance(data, str) and data in BENCHMARKS:
        for split in (split for split in splits if split not in (*SPLITS, "all")):
            hint = did_you_mean(split, SPLITS)
            raise InputError(f'A split is train, val, test or all, not "{split}".{hint}')
        return benchmark(data, SPLITS if "all" in splits else splits, threads(), show)
    if path.is_dir():
        return evolve(read_dataset(path), lookup=lookup or Lookup())
    if not path.exists() and (hint := did_you_mean(str(data), BENCHMARKS)):
        raise FileError(f"{data}: no such file, folder or benchmark.{hint}")
    return read_own_questions(path, language, lookup, houses, blind, parser)
