"""When to ask. Each is given the Move that a module is about to make, with its odds."""

from __future__ import annotations

from abc import ABC, abstractmethod

from mteqa.errors import BindingError
from mteqa.executor.asking import CONFUSION
from mteqa.executor.calls import Call, Odds


class Confusion(ABC):
    """`budget` is how many questions an episode may consult, whether or not they are kept."""

    slots = (CONFUSION,)

    def __init__(self, level: float, budget: int) -> None:
        if type(level) not in (int, float) or not level >= 0:
            raise BindingError(f"A threshold or a rate is a number from 0, not {level!r}.")
        if type(budget) is not int or budget < 0:
            raise BindingError(f"A budget is a whole number of questions, not {budget!r}.")
        self._level, self._budget = level, budget

    def __call__(self, call: Call) -> bool:
        return len(call.questions) < self._budget and self.confused(call, call.args[0].odds)

    @abstractmethod
    def confused(self, call: Call, odds: Odds) -> bool:
        """Whether the module should ask before it makes a move with these odds."""


def _above(level: float, odds: Odds, measures: tuple[float, float]) -> bool:
    return measures[0] > level or (odds.interacts and measures[1] > level)


class Entropy(Confusion):
    """In nats."""

    def __init__(self, threshold: float = 0.6, budget: int = 5) -> None:
        super().__init__(threshold, budget)

    def confused(self, call: Call, odds: Odds) -> bool:
        return _above(self._level, odds, odds.entropies)


class Gradient(Confusion):
    """The threshold is 2 by default; or 0.5 for odds with no scales, whose norms are under 1."""

    def __init__(self, threshold: float | None = None, budget: int = 5) -> None:
        super().__init__(2.0 if threshold is None else threshold, budget)
        self._unscaled = 0.5 if threshold is None else threshold

    def confused(self, call: Call, odds: Odds) -> bool:
        level = self._unscaled if tuple(odds.scales) == (1, 1) else self._level
        return _above(level, odds, odds.gradient_norms)


class AtRandom(Confusion):
    """The control: `rate` is its chance at each step."""

    def __init__(self, rate: float = 0.1, budget: int = 5) -> None:
        super().__init__(rate, budget)

    def confused(self, call: Call, odds: Odds) -> bool:
        return call.rng.random() < self._level


CONFUSIONS = {"entropy": Entropy, "gradient": Gradient, "random": AtRandom}
