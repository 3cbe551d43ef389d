"""Making a dataset from Python."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.errors import InputError
from mteqa.evaluation.workers.cluster import Cluster
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.files.paths import user_path
from mteqa.tasks.eqa.generation import Settings, generate_dataset
from mteqa.worlds.compiled import threads
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import default_for, open_world
from mteqa.worlds.sources import Lookup, is_scene


def generate(
    houses: str | Path,
    out: str | Path,
    *,
    template: str | Path | Sequence[str | Path] = (),
    seed: int = 0,
    per_house: int = 30,
    splits: Sequence[float] = (80, 10, 10),
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
    simulator: str | None = None,
    furniture: str | Path | None = None,
    look: str | None = None,
    textures: str | Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
    language: LanguageSpec = (),
) -> dict[str, Any]:
    """Writes a balanced dataset about a set of houses into the folder `out`. Returns its card."""
    if isinstance(splits, str):
        raise InputError(f'splits is three numbers, such as (80, 10, 10), and not "{splits}".')
    files = [template] if isinstance(template, str | Path) else template
    templates = tuple(str(user_path(file)) for file in files)
    world = open_world(
        simulator or default_for(is_scene(houses)), None, Appearance(furniture, look, textures)
    ).name
    settings = Settings(str(houses), seed, per_house, tuple(map(float, splits)), templates, world)
    lookup = Lookup.of(assets, scene_dataset)
    among = Cluster(ray) if ray else threads() if workers is None else workers
    return generate_dataset(
        settings,
        user_path(out),
        lookup,
        among,
        overwrite,
        progress,
        load_language(language),
    )
