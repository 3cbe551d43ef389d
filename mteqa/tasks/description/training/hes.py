"""Fitting HES to a user's ratings of descriptions."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import torch
from attrs import frozen

from mteqa.errors import FileError, InputError
from mteqa.evaluation.sampling import identity_of
from mteqa.files.paths import user_path
from mteqa.files.schema import Count, Positive
from mteqa.files.values import as_number, shown
from mteqa.tasks.description import hes
from mteqa.tasks.description.references import References, read_rows
from mteqa.training.kind import ModelKind
from mteqa.training.loop import Losses, Stage
from mteqa.training.recipes import Nearby, Recipe
from mteqa.training.run import TRAINING_HOUSES, TrainingRun

_FEWEST, _BATCH = 10, 32


@frozen(kw_only=True)
class HesRecipe(Recipe):
    """`data` is a file of ratings, from 1 to `best`."""

    data: Nearby = TRAINING_HOUSES
    references: Nearby = ""
    """A file of them. Without one they are generated."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    best: Positive = 5.0
    rounds: Count = 10
    updates: Count = 50
    learning_rate: Positive = 1e-3


class Ratings:
    def __init__(self, recipe: HesRecipe) -> None:
        path = user_path(recipe.data)
        if not path.suffix.strip(".0123456789"):
            raise FileError("HES is fitted to ratings. Give --data F, of house,description,rating.")
        references = References(user_path(recipe.references) if recipe.references else None)
        self.rows = []
        for row in read_rows(path, "rating"):
            rating = as_number(str(row["rating"]).replace(",", "."))
            if rating is None or not 1 <= rating <= recipe.best or recipe.best <= 1:
                lack = f"a rating is from 1 to {recipe.best:g}, not {shown(row['rating'])}"
                raise FileError(f"{row['where']}: {lack}.")
            self.rows.append(
                (row["text"], references.named(row["house"]), (rating - 1) / (recipe.best - 1))
            )
        if len({text for text, *_ in self.rows}) < _FEWEST:
            raise FileError(f"{path} rates too few descriptions. It takes at least {_FEWEST}.")
        self.identity = identity_of(map(repr, self.rows))


class HesKind(ModelKind):
    recipe = HesRecipe
    files = (hes.HES,)

    def open_data(self, recipe: HesRecipe, show: bool) -> Ratings:
        return Ratings(recipe)

    def build(self, recipe: HesRecipe, data: Ratings) -> torch.nn.Module:
        self._hes = hes.Hes(recipe.embedder)
        return self._hes.network

    def stages(self, model: torch.nn.Module, run: TrainingRun[Ratings]) -> list[Stage]:
        """A fifth of the descriptions are held out, and pick the round that is kept."""
        recipe, rows = run.recipe, run.data.rows
        texts = sorted({text for text, *_ in rows})
        held = set(Random(recipe.seed).sample(texts, len(texts) // 5))
        inputs = torch.stack([self._hes.inputs(text, references) for text, references, _ in rows])
        inputs = inputs.to(run.device)
        ratings = torch.tensor([rating for *_, rating in rows], device=run.device)
        apart = torch.tensor([text in held for text, *_ in rows], device=run.device)

        def round_(_: int, rng: Random) -> Iterator[Losses]:
            for _ in range(recipe.updates):
                some = rng.choices((~apart).nonzero()[:, 0].tolist(), k=_BATCH)
                yield {"rating": (model(inputs[some]) - ratings[some]).square().mean()}

        @torch.no_grad()
        def validate() -> dict[str, float]:
            pairs = torch.stack([model(inputs[apart]), ratings[apart]])
            return {"correlation": float(torch.corrcoef(pairs)[0, 1].nan_to_num())}

        return [
            Stage("rating", recipe.rounds, recipe.updates, recipe.learning_rate, round_, validate)
        ]

    def save(self, model: torch.nn.Module, run: TrainingRun[Ratings]) -> None:
        hes.write_hes(run.out, self._hes, run.card())

    def load(self, path: Path, device: str = "cpu") -> Any:
        raise InputError(f"{path} is a score, and not a module. Give it as --hes.")
