"""`standard`, the built-in benchmark. It is rebuilt from seeds on first use, and cached."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mteqa.errors import FileError
from mteqa.files.locks import locked
from mteqa.tasks.eqa.dataset import HOUSES, SPLITS, Dataset, identity_of, read_dataset
from mteqa.worlds.sources import house_names

NAME = "standard"


class Part(NamedTuple):
    houses: str
    identity: str
    """What it must come out as, or scores on it are not comparable with anyone else's."""


PARTS = {
    "train": Part("seed:0..599", "451ca73c0393f4f5"),
    "val": Part("seed:600..699", "0ba5d4b7fd540aa2"),
    "test": Part("seed:700..799", "34931c5db01a9210"),
}


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("MTEQA_CACHE") or user_cache_path("mteqa"))


def standard(splits: Sequence[str], workers: int = 1, show: bool = False) -> Dataset:
    """Only the splits that are asked for are built."""
    parts = [_part(split, workers, show) for split in SPLITS if split in splits]
    identities = [part.identity for part in parts]
    return Dataset(
        NAME,
        tuple(question for part in parts for question in part.questions),
        {name: house for part in parts for name, house in part.houses.items()},
        identities[0] if len(parts) == 1 else identity_of(identities),
        any(part.guessable for part in parts),
    )


def build_part(split: str, folder: Path, workers: int, show: bool) -> Dataset:
    from mteqa.tasks.eqa.generation import Settings, generate_dataset

    settings = Settings(PARTS[split].houses, splits=tuple(int(each == split) for each in SPLITS))
    generate_dataset(settings, folder, workers=workers, overwrite=True, show=show)
    return read_dataset(folder)


def _part(split: str, workers: int, show: bool) -> Dataset:
    pinned = PARTS[split].identity
    home = cache_folder() / f"{NAME}-{split}-{pinned}"
    dataset = _cached(home / "dataset")
    if dataset is None:
        with locked(home, wait=True):
            dataset = _cached(home / "dataset")
            if dataset is None:
                if show:
                    print(f"Building the {split} split of {NAME}, once, in {home}", file=sys.stderr)
                dataset = build_part(split, home / "dataset", workers, show)
    if dataset.identity != pinned:
        warnings.warn(
            f"The {split} split of {NAME} in {home} has the identity {dataset.identity}, not "
            f"{pinned}, so scores on it are not comparable with published ones.",
            stacklevel=2,
        )
    return dataset


def _cached(folder: Path) -> Dataset | None:
    """A cache that is absent or damaged is simply built again."""
    with suppress(FileError):
        dataset = read_dataset(folder)
        if len(house_names(folder / HOUSES)) == len(dataset.houses):
            return dataset
    return None
