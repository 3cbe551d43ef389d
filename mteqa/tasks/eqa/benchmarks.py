"""The built-in benchmarks. Each is rebuilt from seeds on first use, and cached."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mteqa.errors import FileError, Unwritable
from mteqa.evaluation.sampling import identity_of
from mteqa.files.locks import locked
from mteqa.files.paths import cache_folder
from mteqa.tasks.eqa.dataset import HOUSES, SPLITS, Dataset, read_dataset
from mteqa.worlds.sources import house_names

HOUSES_OF = {"train": "seed:0..599", "val": "seed:600..699", "test": "seed:700..799"}


class Benchmark(NamedTuple):
    identities: dict[str, str]
    """What each split must come out as, or scores on it are not comparable with anyone else's."""
    templates: tuple[str, ...] = ()
    per_house: int = 30


BENCHMARKS = {
    "standard": Benchmark(
        {"train": "451ca73c0393f4f5", "val": "0ba5d4b7fd540aa2", "test": "34931c5db01a9210"}
    ),
    "compositional": Benchmark(
        {"train": "624385d28772425e", "val": "e20002846e1c1ce0", "test": "ccc9f67a4a4b1558"},
        (str(Path(__file__).with_name("compositional.yaml")),),
        18,
    ),
    "spatial": Benchmark(
        {"train": "d65376aa341296ad", "val": "cb1b455e32697947", "test": "ce26adf71e5e546e"},
        (str(Path(__file__).with_name("spatial.yaml")),),
        12,
    ),
}


def benchmark(name: str, splits: Sequence[str], workers: int = 1, show: bool = False) -> Dataset:
    """Only the splits that are asked for are built."""
    parts = [_part(name, split, workers, show) for split in SPLITS if split in splits]
    identities = [part.identity for part in parts]
    return Dataset(
        name,
        tuple(question for part in parts for question in part.questions),
        {key: house for part in parts for key, house in part.houses.items()},
        identities[0] if len(parts) == 1 else identity_of(identities),
        any(part.guessable for part in parts),
    )


def build_part(name: str, split: str, folder: Path, workers: int, show: bool) -> Dataset:
    from mteqa.tasks.eqa.generation import Settings, generate_dataset

    shares, own = tuple(int(each == split) for each in SPLITS), BENCHMARKS[name]
    settings = Settings(HOUSES_OF[split], 0, own.per_house, shares, own.templates)
    build = partial(generate_dataset, settings, folder, workers=workers, show=show)
    try:
        build()
    except Unwritable:
        raise
    except FileError:  # What is there is damaged, or was begun by another release.
        build(overwrite=True)
    return read_dataset(folder)


def _part(name: str, split: str, workers: int, show: bool) -> Dataset:
    pinned = BENCHMARKS[name].identities[split]
    home = cache_folder() / f"{name}-{split}-{pinned}"
    dataset = _cached(home / "dataset")
    if dataset is None:
        with locked(home, wait=True):
            dataset = _cached(home / "dataset")
            if dataset is None:
                if show:
                    print(f"Building the {split} split of {name}, once, in {home}", file=sys.stderr)
                dataset = build_part(name, split, home / "dataset", workers, show)
    if dataset.identity != pinned:
        warnings.warn(
            f"The {split} split of {name} in {home} has the identity {dataset.identity}, not "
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
