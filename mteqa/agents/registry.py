"""Every module of the base language that has a name, the shipped weights among them."""

from __future__ import annotations

import warnings

from attrs import evolve

from mteqa.agents.weights import WEIGHTS, trained
from mteqa.errors import InputError
from mteqa.executor.binding.registry import Source
from mteqa.modules.builtin import MODULES
from mteqa.plugins import resolver

MAPPER = "mapper.safetensors"
SHIPPED = {
    path.stem: path for path in [WEIGHTS / MAPPER, *sorted(WEIGHTS.glob("paper*.safetensors"))]
}
REGISTRY = evolve(MODULES, weights=trained).extend(
    {name: trained(path) for name, path in SHIPPED.items()}
)


def named_modules() -> list[Source]:
    """Those of the package and of its plugins, without the variants of the paper's agent, or one
    that would download a model."""
    names = [name for name in REGISTRY.entries if not name.startswith(("paper-", "open-"))]
    sources = [REGISTRY.load(name) for name in names]
    for name in sorted(resolver.installed(resolver.MODULES).names):
        try:
            sources.append(REGISTRY.load(name))
        except InputError as error:
            warnings.warn(str(error), stacklevel=2)
    return sources
