"""Every module that has a name, and those in a folder that training wrote."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.modules.builtin import MODULES

WEIGHTS = Path(__file__).parent / "weights"


def trained(path: Path) -> type:
    class Trained:
        """Made on demand, since nothing else about loading an agent needs torch."""

        def __new__(cls, temperature: float = 1, blank: bool = False, device: str = "cpu") -> Any:
            from mteqa.agents.stored import Stored

            return Stored(path, temperature, blank, device)

    return Trained


SHIPPED = {path.stem: path for path in sorted(WEIGHTS.glob("paper*.safetensors"))}
REGISTRY = evolve(MODULES, weights=trained).extend({k: trained(v) for k, v in SHIPPED.items()})
