"""Every module of the base language that has a name, the shipped weights among them."""

from __future__ import annotations

import warnings
from typing import Any

from attrs import evolve

from mteqa.agents.weights import WEIGHTS, trained
from mteqa.errors import InputError
from mteqa.executor.binding.registry import Source
from mteqa.files.paths import user_path
from mteqa.modules.builtin import MODULES
from mteqa.modules.mapper.open_vocabulary import defaults
from mteqa.plugins import resolver
from mteqa.plugins.options import Factory
from mteqa.worlds.body import Body

MAPPER = "mapper.safetensors"
FLAT_MAPPER = "mapper-flat.safetensors"
"""The first release's. The agents for chores and for descriptions were trained beside it."""
SHIPPED = {
    path.stem: path
    for path in [
        WEIGHTS / MAPPER,
        WEIGHTS / FLAT_MAPPER,
        *sorted(WEIGHTS.glob("paper*.safetensors")),
    ]
}
_LOADERS = dict.fromkeys(("mapper", "mapper-flat"), "mteqa.modules.mapper.weights:load_mapper")


@Factory
def open_vocabulary(
    model: str = defaults.DETECTOR,
    room_model: str | None = defaults.CLASSIFIER,
    resolution: int = defaults.RESOLUTION,
    threshold: float = defaults.THRESHOLD,
    eye_height: float = 1,
    fov: float = 60,
    device: str = "cpu",
    weights: str | None = None,
    every_frame: bool = False,
) -> Any:
    """It is imported on demand, since nothing else about naming a module needs torch."""
    from mteqa.modules.mapper.open_vocabulary.models import Classifier, Detector
    from mteqa.modules.mapper.open_vocabulary.perceiver import OpenVocabulary
    from mteqa.modules.mapper.weights import read_mapper

    path = user_path(weights) if weights else WEIGHTS / MAPPER
    body = Body(eye_height=eye_height, fov=fov)
    return OpenVocabulary(
        by_shape=read_mapper(path / MAPPER if path.is_dir() else path, body, device).perceiver,
        detector=Detector(model, device),
        classifier=Classifier(room_model, device) if room_model else None,
        resolution=resolution,
        threshold=threshold,
        every_frame=every_frame,
    )


REGISTRY = evolve(MODULES, weights=trained).extend(
    {"open-vocabulary": open_vocabulary}
    | {name: trained(path, _LOADERS.get(name)) for name, path in SHIPPED.items()}
)


def named_modules() -> list[Source]:
    """Those of the package and of its plugins, without the variants of an agent, or one
    that would download a model or needs a server."""
    names = [
        name
        for name in REGISTRY.entries
        if not name.startswith(("paper-", "mapper-", "open-", "served"))
    ]
    sources = [REGISTRY.load(name) for name in names]
    for name in sorted(resolver.installed(resolver.MODULES).names):
        try:
            sources.append(REGISTRY.load(name))
        except InputError as error:
            warnings.warn(str(error), stacklevel=2)
    return sources
