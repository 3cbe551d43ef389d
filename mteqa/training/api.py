"""Training by a recipe, from Python."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.errors import InputError
from mteqa.files.paths import user_path
from mteqa.files.schema import Where
from mteqa.modules.devices import device_named
from mteqa.plugins.options import instantiate
from mteqa.plugins.resolver import MODEL_KINDS, names_a_file, resolve
from mteqa.training.kind import ModelKind
from mteqa.training.recipes import Recipe, read_recipe_file
from mteqa.training.run import TrainingRun, follow


def train(
    recipe: str | Path | Recipe,
    out: str | Path,
    *,
    data: str | Path | None = None,
    seed: int | None = None,
    device: str = "cpu",
    until: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
    kind: object = None,
) -> dict[str, Any]:
    """Follows a recipe into the folder `out`, or goes on from its checkpoints. Returns the card.

    `recipe` is a built-in one's name or a YAML file. It may also be a Recipe, if `kind` is given.
    """
    name, model_kind, read = open_recipe(recipe, kind)
    read = evolve(read, data=str(data or read.data), seed=read.seed if seed is None else seed)
    place, opened = device_named(device), model_kind.open_data(read, progress)
    run = TrainingRun(read, user_path(out), place, opened, progress, name, until)
    return follow(run, model_kind.train, model_kind.files, overwrite)


def open_recipe(recipe: str | Path | Recipe, kind: object = None) -> tuple[str, ModelKind, Any]:
    """The name by which a recipe's kind is found again, that kind, and the recipe itself."""
    if isinstance(recipe, Recipe):
        if kind is None:
            raise InputError("A Recipe does not say what it trains. Give its kind too.")
        return *_load_kind(kind, Path()), recipe
    file = read_recipe_file(recipe)
    name, loaded = _load_kind(kind or file.kind, Path() if kind else file.path.parent)
    where = Where(file.path, "the recipe")
    return name, loaded, loaded.recipe.read(file.settings, where, file.path.parent)


def _load_kind(spec: Any, folder: Path) -> tuple[str, ModelKind]:
    if isinstance(spec, str):
        found = resolve(spec, MODEL_KINDS, folder=folder)
        name = str(folder / spec) if names_a_file(spec) else spec
        kind = instantiate(found.target, found.options, spec)
    else:
        kind = instantiate(spec, {}, "The kind")
        # Its weights must name it, so it is known by the file that defines it.
        name = f"{type(kind).build.__code__.co_filename}:{type(kind).__name__}"
    if not isinstance(kind, ModelKind):
        raise InputError(f"{name} is not a kind of model. Derive it from mteqa.ModelKind.")
    return name, kind
