"""Other makers' furniture: which of a category's models draws an object."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from mteqa.dsl.lexicon import canonical
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.catalog import likeness
from mteqa.worlds.house.design import UNCHANGED, Piece
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.rendering.furniture.fitting import QUARTER_TURN, Fit, supporting
from mteqa.worlds.rendering.furniture.models import Model
from mteqa.worlds.rendering.furniture.textured_model import TexturedModel

_NEARLY, _TURNING = 0.45, 0.7
"""In logs of proportions: how much worse than the best a model may fit, and what turning it a
quarter round must gain."""
_MOST_TRIED = 4


@frozen(eq=False, slots=False, kw_only=True)
class Candidate:
    """A model that may be chosen. Its textures are read only if it is."""

    name: str
    size: Floats
    """Width, height and depth, in any unit."""
    load: Callable[[], TexturedModel] | None = None
    flat: Model | None = None
    """A file's model has a form for the flat look, which is not simplified."""
    piece: Piece | None = None
    """A library's model can be named in a house."""

    @cached_property
    def textured(self) -> TexturedModel:
        assert self.load is not None
        return self.load()


@frozen(eq=False)
class Furniture:
    models: Mapping[str, Sequence[Candidate]]
    """By the lexicon's canonical names."""
    digest: str = ""
    """Of its files, so that a run is not resumed with other models."""
    unmatched: tuple[str, ...] = ()
    """The names of the models that are of no known kind of object."""

    def model_for(self, item: Item) -> tuple[Candidate, bool] | None:
        """With whether it is turned. No model fits an object with an outline of its own."""
        return next(self._fitting(item), None)

    def _fitting(self, item: Item) -> Iterator[tuple[Candidate, bool]]:
        """Those that the object's box distorts least, starting from one that its style picks."""
        found = self.models.get(canonical(item.category)) or self.models.get(
            likeness(item.category)
        )
        if not found or item.outline:
            return
        sizes = np.array([each.size for each in found])
        straight, turned = (
            np.ptp(np.log(sides / item.size), axis=1) for sides in (sizes, sizes[:, ::-1])
        )
        misfits = np.minimum(straight, turned + _TURNING)
        fitting = np.flatnonzero(misfits <= misfits.min() + _NEARLY)
        for index in np.roll(fitting, -(item.style % len(fitting)))[:_MOST_TRIED]:
            yield found[index], bool(misfits[index] < straight[index])

    def fits_for(
        self, item: Item, children: Sequence[Item]
    ) -> Iterator[tuple[Candidate, Fit, list[Item]]]:
        """Each model that may draw an object, with the things on it that the model cannot hold."""
        for candidate, turned in self._fitting(item):
            fit = Fit(candidate.textured, QUARTER_TURN if turned else UNCHANGED)
            yield candidate, *supporting(fit, item, children)


def with_look_alikes(models: Mapping[str, list[Candidate]]) -> dict[str, list[Candidate]]:
    """A model also serves the category that its own is drawn like, as a double bed does a bed."""
    alike: dict[str, list[Candidate]] = {}
    for category, own in models.items():
        alike.setdefault(likeness(category), []).extend(own)
    return {**models, **alike}


def together(first: Furniture, second: Furniture) -> Furniture:
    categories = {**first.models, **second.models}
    models = {
        name: [*first.models.get(name, ()), *second.models.get(name, ())] for name in categories
    }
    return Furniture(models, first.digest + second.digest, first.unmatched + second.unmatched)
