"""Every module that has a name, and those in a folder that training wrote."""

from __future__ import annotations

import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.errors import InputError
from mteqa.executor.registry import ENTRY_POINTS, Source
from mteqa.executor.scripts import named_by
from mteqa.modules.builtin import MODULES
from mteqa.worlds.body import Body

WEIGHTS = Path(__file__).parent / "weights"


MAPPER = "mapper.safetensors"


def named_by_weights(path: object, trust: object) -> AbstractContextManager[None]:
    return named_by(path, trust, f"write {path}:trust=true")


def trained(path: Path) -> type:
    """Its modules are made on demand, since nothing else about loading an agent needs torch."""
    if path.name == MAPPER or (path / MAPPER).is_file():
        return _mapper(path / MAPPER if path.is_dir() else path)

    class Trained:
        def __new__(
            cls,
            temperature: float = 1,
            blank: bool = False,
            device: str = "cpu",
            trust: bool = False,
        ) -> Any:
            from mteqa.agents.stored import Stored

            with named_by_weights(path, trust):
                return Stored(path, temperature, blank, device)

    return Trained


def _mapper(path: Path) -> type:
    class Mapper:
        """It has to be told of a body other than the default one."""

        def __new__(
            cls,
            device: str = "cpu",
            step: float = 0.5,
            turn: float = 30,
            eye_height: float = 1,
            fov: float = 60,
        ) -> Any:
            from mteqa.agents.stored_mapper import read_mapper

            body = Body(
                step=float(step), turn=float(turn), eye_height=float(eye_height), fov=float(fov)
            )
            return read_mapper(path, body, device)

    return Mapper


SHIPPED = {
    path.stem: path for path in [WEIGHTS / MAPPER, *sorted(WEIGHTS.glob("paper*.safetensors"))]
}
REGISTRY = evolve(MODULES, weights=trained).extend({k: trained(v) for k, v in SHIPPED.items()})


def named_modules() -> list[Source]:
    """Those of the package and of its plugins, without the variants of the paper's agent, or one
    that would download a model."""
    from importlib.metadata import entry_points

    names = [name for name in REGISTRY.entries if not name.startswith(("paper-", "open-"))]
    sources = [REGISTRY.load(name) for name in names]
    for name in sorted(entry_points(group=ENTRY_POINTS).names):
        try:
            sources.append(REGISTRY.load(name))
        except InputError as error:
            warnings.warn(str(error), stacklevel=2)
    return sources
