"""From the name of a scan to its graph and to what is seen in it."""

from __future__ import annotations

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mteqa.errors import FileError, did_you_mean
from mteqa.files.text import missing
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulators.builtin import BuiltinSimulator
from mteqa.worlds.simulators.graphs.files import (
    ENDING,
    Features,
    Labels,
    read_connectivity,
    read_labels,
)
from mteqa.worlds.simulators.graphs.graph import Graph
from mteqa.worlds.simulators.graphs.houses import graph_over, labels_over
from mteqa.worlds.simulators.house_simulator import HouseSimulator
from mteqa.worlds.sources import Lookup


class Scans:
    """A scan is a connectivity file in the folder `graphs`, or the name of a house."""

    def __init__(
        self,
        graphs: Path | None = None,
        objects: Path | None = None,
        features: Path | None = None,
        simulator: HouseSimulator | None = None,
        lookup: Lookup | None = None,
    ) -> None:
        if graphs is not None and not graphs.is_dir():
            raise (
                FileError(f"{graphs} is not a folder of graphs.")
                if graphs.exists()
                else missing(graphs)
            )
        self.folder, self._lookup = graphs, lookup or Lookup()
        self.simulator = simulator or BuiltinSimulator()
        self._labels = {} if objects is None else read_labels(objects)
        self._features = None if features is None else Features(features)
        self._graphs: dict[str, Graph] = {}

    @property
    def names(self) -> list[str]:
        found = self.folder.glob(f"*{ENDING}") if self.folder else ()
        return sorted(each.name.removesuffix(ENDING) for each in found)

    @property
    def has_features(self) -> bool:
        return self._features is not None

    def graph(self, scan: str) -> Graph:
        if scan not in self._graphs:
            self._graphs[scan] = self._read(scan)
        return self._graphs[scan]

    def graph_in(self, house: House) -> Graph:
        return graph_over(house, self.simulator)

    def labels(self, graph: Graph) -> Labels:
        """Empty if there are none."""
        if graph.house is not None and graph.name not in self._labels:
            self._labels[graph.name] = labels_over(graph, self.simulator)
        return self._labels.get(graph.name, {})

    def require_features(self) -> Features:
        if self._features is None:
            raise FileError("This agent sees precomputed features. Name their TSV with --features.")
        return self._features

    def features(self, graph: Graph, viewpoint: str) -> NDArray[np.float32]:
        return self.require_features().of(graph.name, viewpoint)

    def _read(self, scan: str) -> Graph:
        if not re.fullmatch(r"[\w-]+", scan):
            return self.graph_in(self._lookup.house(scan))
        if self.folder is None:
            raise FileError(f"The scan {scan} needs --graphs, a folder with {scan}{ENDING}.")
        if not os.path.isfile(path := self.folder / f"{scan}{ENDING}"):
            inner = next(
                (file for file in self.folder.glob(f"*/*{ENDING}") if file.name == path.name), None
            )
            hint = f" Did you mean {inner.parent}?" if inner else did_you_mean(scan, self.names)
            raise FileError(f"{self.folder} has no {path.name}.{hint}")
        return read_connectivity(path)
