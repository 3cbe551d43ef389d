"""Naming an object by what a pretrained model sees in its best views."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy
from attrs import frozen

from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.open_vocabulary.models import Classifier
from mteqa.modules.mapper.open_vocabulary.names import Names
from mteqa.modules.mapper.open_vocabulary.snapshots import Snapshot
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.navigation.floor import Floats

_HINT, _LEAST_HINT = 0.5, 3e-3
"""The power to which the chances of whatever found the object are raised, and their floor."""
_NO_HINT = 0.01
_ASKED = 1.0
"""Added to the logit of a name in the program, which is likelier than most to be in the house."""
_CLEAR, _HOPELESS = 0.9, 0.2
"""Above the first chance of its likeliest name, or below the second, no further view is read."""
_MOST_READ = 2
_PAINTED = tuple(f"{color} object" for color in COLORS)


@frozen
class SnapshotReader:
    classifier: Classifier
    names: Names

    most, margin, least_real = 6, 0.4, 0.6

    def __call__(
        self, sets: Sequence[Sequence[Snapshot]]
    ) -> tuple[tuple[str, ...], Singles, Singles]:
        categories, colors = zip(*map(self._read, sets), strict=True)
        return self.names.objects, np.array(categories, np.float32), np.array(colors, np.float32)

    def _leanings(self, views: Sequence[Snapshot]) -> Floats:
        """What is added to each logit, before any view is looked at."""
        names, hints = self.names, np.full(len(self.names.everything), _NO_HINT)
        if guesses := [view.chances_of(names.objects) for view in views if view.chances]:
            hints[: len(names.objects)] = np.mean(guesses, axis=0)
        is_asked = np.isin(names.everything, names.asked)
        return np.asarray(_HINT * np.log(hints + _LEAST_HINT) + _ASKED * is_asked)

    def _read(self, views: Sequence[Snapshot]) -> tuple[Singles, Singles]:
        count, leanings = len(self.names.objects), self._leanings(views)
        for read in range(1, min(len(views), _MOST_READ) + 1):
            features = np.mean([view.features for view in views[:read]], axis=0)
            logits = self.classifier.logits(features, self.names.everything)
            categories = scipy.special.softmax(logits + leanings)[:count]
            if not _HOPELESS < categories.max() < _CLEAR:
                break
        shares = np.mean([view.colors for view in views], axis=0)
        colors = scipy.special.softmax(
            self.classifier.logits(features, _PAINTED) + 1.5 * np.log(shares + 0.03)
        )
        return categories, colors
