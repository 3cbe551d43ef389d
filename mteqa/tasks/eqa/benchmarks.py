"""The built-in benchmarks. Each is rebuilt from seeds on first use, and cached."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from attrs import evolve

from mteqa.errors import FileError, Unwritable
from mteqa.evaluation.sampling import identity_of
from mteqa.files.locks import locked
from mteqa.files.paths import cache_folder
from mteqa.tasks.eqa.dataset import HOUSES, SPLITS, Dataset, read_dataset
from mteqa.worlds.sources import house_names, load_house

SEEDS_OF = {"train": "0..599", "val": "600..699", "test": "700..799"}
_COMPOSITIONAL, _SPATIAL = (
    str(Path(__file__).with_name(f"{name}.yaml")) for name in ("compositional", "spatial")
)


class Family(NamedTuple):
    """Types of question that are generated together."""

    name: str
    templates: tuple[str, ...]
    """Without any, the types are the paper's six."""
    per_house: int


class Benchmark(NamedTuple):
    identities: dict[str, str]
    """What each split must come out as, or scores on it are not comparable with anyone else's."""
    families: tuple[Family, ...]
    source: str = "seed"
    """What its houses are called, before their numbers."""
    seeds: dict[str, str] = SEEDS_OF


BENCHMARKS = {
    "standard": Benchmark(
        {"train": "451ca73c0393f4f5", "val": "0ba5d4b7fd540aa2", "test": "34931c5db01a9210"},
        (Family("standard", (), 30),),
    ),
    "compositional": Benchmark(
        {"train": "624385d28772425e", "val": "e20002846e1c1ce0", "test": "ccc9f67a4a4b1558"},
        (Family("compositional", (_COMPOSITIONAL,), 18),),
    ),
    "spatial": Benchmark(
        {"train": "d65376aa341296ad", "val": "cb1b455e32697947", "test": "ce26adf71e5e546e"},
        (Family("spatial", (_SPATIAL,), 12),),
    ),
    "furnished": Benchmark(
        {"train": "26985fb063e77e5b", "val": "4367d5b808519f80", "test": "2ab51a29795e9512"},
        (
            Family("standard", (), 12),
            Family("compositional", (_COMPOSITIONAL,), 10),
            Family("spatial", (_SPATIAL,), 8),
        ),
        source="furnished",
        seeds=SEEDS_OF | {"train": "0..299"},
    ),
}


def benchmark(name: str, splits: Sequence[str], workers: int = 1, show: bool = False) -> Dataset:
    """Only the splits that are asked for are built."""
    return _together(
        name, [_part(name, split, workers, show) for split in SPLITS if split in splits]
    )


def _together(name: str, parts: Sequence[Dataset]) -> Dataset:
    identities = [part.identity for part in parts]
    return Dataset(
        name,
        tuple(question for part in parts for question in part.questions),
        {key: house for part in parts for key, house in part.houses.items()},
        identities[0] if len(parts) == 1 else identity_of(identities),
        any(part.guessable for part in parts),
    )


def build_part(name: str, split: str, folder: Path, workers: int, show: bool) -> Dataset:
    """One split of a benchmark. If it has several families, each gets a folder inside `folder`."""
    from mteqa.tasks.eqa.generation import Settings, generate_dataset

    shares, own = tuple(int(each == split) for each in SPLITS), BENCHMARKS[name]
    for family, place in _folders(name, folder):
        settings = Settings(
            f"{own.source}:{own.seeds[split]}", 0, family.per_house, shares, family.templates
        )
        build = partial(generate_dataset, settings, place, workers=workers, show=show)
        try:
            build()
        except Unwritable:
            raise
        except FileError:  # What is there is damaged, or was begun by another release.
            build(overwrite=True)
    return _read(name, folder)


def _folders(name: str, folder: Path) -> list[tuple[Family, Path]]:
    families = BENCHMARKS[name].families
    return [(family, folder / family.name if len(families) > 1 else folder) for family in families]


def _read(name: str, folder: Path) -> Dataset:
    parts = {family.name: read_dataset(place) for family, place in _folders(name, folder)}
    whole = _together(name, list(parts.values()))
    if len(parts) == 1:
        return whole
    questions = [
        evolve(question, id=f"{family}-{question.id}")
        for family, part in parts.items()
        for question in part.questions
    ]
    order = {house: number for number, house in enumerate(whole.houses)}
    return evolve(whole, questions=tuple(sorted(questions, key=lambda each: order[each.house])))


def _part(name: str, split: str, workers: int, show: bool) -> Dataset:
    pinned = BENCHMARKS[name].identities[split]
    home = cache_folder() / f"{name}-{split}-{pinned}"
    dataset = _cached(name, home / "dataset")
    if dataset is None:
        # A fault in what the houses are made from is told before any work is begun.
        load_house(f"{BENCHMARKS[name].source}:{BENCHMARKS[name].seeds[split].partition('.')[0]}")
        with locked(home, wait=True):
            dataset = _cached(name, home / "dataset")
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


def _cached(name: str, folder: Path) -> Dataset | None:
    """A cache that is absent or damaged is simply built again."""
    with suppress(FileError):
        dataset = _read(name, folder)
        counts = {len(house_names(place / HOUSES)) for _, place in _folders(name, folder)}
        if counts == {len(dataset.houses)}:
            return dataset
    return None
