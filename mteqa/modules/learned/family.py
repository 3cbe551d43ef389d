"""Networks by slot, as one family of modules."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from mteqa.dsl.language import Op
from mteqa.executor.binding.declaration import Module
from mteqa.modules.learned.answering import Comparator, Reader
from mteqa.modules.learned.dead_reckoning import Reckoning
from mteqa.modules.learned.networks import Network
from mteqa.modules.learned.searching import Navigator, Selector
from mteqa.worlds.simulator import Sensors

SEARCH_SLOTS = ("nav_room.navigate", "nav_room.select", "nav_object.navigate", "nav_object.select")
COMPARISON_SLOTS = ("equal_color", "compare")
SLOTS = (*SEARCH_SLOTS, "query", *COMPARISON_SLOTS)


class Learned:
    def __init__(
        self, networks: Mapping[str, Network], producer: str, temperature: float = 1
    ) -> None:
        """`producer` names these weights, so that a comparator knows its own query's features."""
        self.networks, self._producer, self._temperature = networks, producer, temperature

    def module_for(self, op: Op, slot: str) -> Module | None:
        network = self.networks.get(op.slot_name(slot))
        if network is None:
            return None
        if slot == "navigate":
            return Navigator(network, self._temperature)
        if slot == "select":
            return Selector(network)
        if slot == "query":
            return Reader(network, self._producer, _reckoning(network.senses.sensors))
        return Comparator(network, self._producer)


@cache
def _reckoning(sensors: Sensors) -> Reckoning:
    return Reckoning(tuple(sorted(sensors.names)), (sensors.width, sensors.height))
