"""Matterport's connectivity files, and the two kinds of observation that go with them."""

from __future__ import annotations

import base64
import binascii
import codecs
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.errors import FileError
from mteqa.files.text import missing, read_json
from mteqa.worlds.simulators.graphs.bearings import VIEWS
from mteqa.worlds.simulators.graphs.graph import MAX_VIEWPOINTS, Graph

ENDING = "_connectivity.json"


class Label(NamedTuple):
    """An object near a viewpoint."""

    name: str
    views: tuple[int, ...]
    """Those that show it. There may be none."""


Labels = Mapping[str, tuple[Label, ...]]
"""By viewpoint."""


def read_connectivity(path: Path) -> Graph:
    """An edge needs both its ends to be included, and the pair to be unobstructed."""
    nodes = read_json(path)
    if isinstance(nodes, list) and len(nodes) > MAX_VIEWPOINTS:
        raise FileError(f"{path} has {len(nodes):,} viewpoints. The limit is {MAX_VIEWPOINTS:,}.")
    try:
        kept = [node for node in nodes if node["included"]]
        positions = {
            str(each["image_id"]): (float(pose[3]), float(pose[7]), float(pose[11]))
            for each in kept
            for pose in [each["pose"]]
        }
        edges = [
            (str(each["image_id"]), str(other["image_id"]))
            for each in kept
            for other, clear in zip(nodes, each["unobstructed"], strict=True)
            if clear and other["included"]
        ]
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"a viewpoint lacks {error}" if isinstance(error, KeyError) else str(error)
        raise FileError(f"{path} is not a Matterport connectivity file: {cause}.") from None
    if not positions or not all(abs(each) < 1e6 for own in positions.values() for each in own):
        raise FileError(f"{path} includes no viewpoint, or one whose pose is not within 1,000 km.")
    return Graph.of(path.name.removesuffix(ENDING), positions, edges)


def read_labels(path: Path) -> dict[str, Labels]:
    """By scan."""
    try:
        return {
            scan: {viewpoint: tuple(map(_label, seen)) for viewpoint, seen in own.items()}
            for scan, own in read_json(path).items()
        }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        form = '{scan: {viewpoint: [{"name": "sink", "views": [0 to 35, ...]}]}}'
        raise FileError(f"{path} is not a file of object labels, which is {form}.") from None


def _label(entry: Any) -> Label:
    views = tuple(map(int, entry.get("views", ())))
    if not all(0 <= view < VIEWS for view in views):
        raise ValueError
    return Label(" ".join(entry["name"].replace("#", " ").lower().split()), views)


class Features:
    """The standard TSV of precomputed features: a scan, a viewpoint, three sizes, and 36 vectors
    of float32 in base64. It is gigabytes long, so a line is decoded only when it is asked for."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise missing(path)
        self.path, self.of = path, lru_cache(512)(self._read)

    @cached_property
    def _offsets(self) -> dict[tuple[str, str], int]:
        offsets, at = {}, 0
        with self.path.open("rb") as stream:
            for line in stream:
                parts = (
                    line[:200].removeprefix(codecs.BOM_UTF8).decode(errors="replace").split("\t")
                )
                if len(parts) > 2:
                    offsets[parts[0].strip(), parts[1].strip()] = at
                at += len(line)
        return offsets

    def _read(self, scan: str, viewpoint: str) -> NDArray[np.float32]:
        if (scan, viewpoint) not in self._offsets:
            raise FileError(f"{self.path} has no features for {viewpoint} of {scan}.")
        with self.path.open("rb") as stream:
            stream.seek(self._offsets[scan, viewpoint])
            written = stream.readline().rstrip().rpartition(b"\t")[2]
        try:
            return np.frombuffer(base64.b64decode(written), "<f4").reshape(VIEWS, -1)
        except (binascii.Error, ValueError):
            lack = f"is not {VIEWS} vectors of float32 in base64. Is the file cut off?"
            raise FileError(f"{self.path}: the line for {viewpoint} of {scan} {lack}") from None
