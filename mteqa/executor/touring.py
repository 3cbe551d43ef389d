"""Showing memories a whole recording before a program starts, and only once for all programs."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from attrs import evolve

from mteqa.executor.context import Context, Services, Wiring
from mteqa.executor.episode import Episode, EpisodeState
from mteqa.executor.scheduler import alone
from mteqa.status import counting

_KEPT = 8


class Tours:
    def __init__(self, services: Services) -> None:
        self._services, self._contents = services, dict[object, Any]()

    def show(self, episode: Episode, wiring: Wiring, context: Context) -> None:
        """Fills the memories of an episode's first context, if its simulator has a tour.

        No other episode runs meanwhile, or each of a batch would set out on a tour of its own.
        """
        tour = getattr(self._services.simulator, "tour", None)
        if not (tour and (states := tour(context.states[0]))):
            return
        names = getattr(episode.place, "asked", None) or episode.program.names
        for key in context.memories:
            if (known := (episode.place, key, names)) not in self._contents:
                shared = evolve(episode, key="tour")
                self._contents[known] = self._toured(shared, wiring, key, states, names, context)
                if len(self._contents) > _KEPT:
                    del self._contents[next(iter(self._contents))]
            context.memories[key] = deepcopy(self._contents[known])

    def _toured(
        self,
        episode: Episode,
        wiring: Wiring,
        key: object,
        states: Sequence[Any],
        names: tuple[str, ...],
        blamed: Context,
    ) -> Any:
        content = None
        for state in counting(states, "Mapping the recording's frames"):
            own = Context(self._services, episode, wiring, EpisodeState(state, (), {key: content}))
            own.names = names
            try:
                alone(own.remember())
            finally:
                blamed.speaker = own.speaker
                blamed.exchanges += own.exchanges
            content = own.memories[key]
        return content
