"""Fitting HES to a user's ratings of descriptions."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import Any

import torch

from mteqa.agents.training.course import Course
from mteqa.agents.training.loop import Losses, Stage
from mteqa.agents.training.task_recipes import HesRecipe
from mteqa.errors import FileError
from mteqa.files.fields import as_number, shown
from mteqa.files.paths import user_path
from mteqa.tasks.description import hes
from mteqa.tasks.description.references import References, read_rows
from mteqa.tasks.eqa.dataset import identity_of

HES = hes.HES
_FEWEST, _BATCH = 10, 32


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


def fit_hes(recipe: HesRecipe, run: Course[Ratings]) -> list[dict[str, Any]]:
    """A fifth of the descriptions are held out, and pick the round that is kept."""
    torch.manual_seed(recipe.seed % 2**63)
    model, rows = hes.Hes(recipe.embedder), run.grounds.rows
    texts = sorted({text for text, *_ in rows})
    held = set(Random(recipe.seed).sample(texts, len(texts) // 5))
    inputs = torch.stack([model.inputs(text, references) for text, references, _ in rows])
    ratings, apart = torch.tensor([e[2] for e in rows]), torch.tensor([e[0] in held for e in rows])

    def round_(_: int, rng: Random) -> Iterator[Losses]:
        for _ in range(recipe.updates):
            some = rng.choices((~apart).nonzero()[:, 0].tolist(), k=_BATCH)
            yield {"rating": (model.network(inputs[some]) - ratings[some]).square().mean()}

    @torch.no_grad()
    def validate() -> dict[str, float]:
        pairs = torch.stack([model.network(inputs[apart]), ratings[apart]])
        return {"correlation": float(torch.corrcoef(pairs)[0, 1].nan_to_num())}

    sizes = recipe.rounds, recipe.updates, recipe.learning_rate
    stage = Stage("rating", run.basis | recipe.to_json(), *sizes, round_, validate)
    lines = [run.fit(model.network, stage)]
    hes.write_hes(run.out, model, run.card(lines))
    return lines
