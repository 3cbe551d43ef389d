"""The modules that come with the package."""

from typing import Any

from mteqa.executor.binding.registry import Registry
from mteqa.executor.binding.wiring import EVERYTHING, Agent, Binding
from mteqa.modules.asking.confusion import CONFUSIONS
from mteqa.modules.asking.following_directions import directions, which_way
from mteqa.modules.asking.terminal import Speaker
from mteqa.modules.baselines import forward_only, never, random_walk
from mteqa.modules.oracle import Oracle
from mteqa.modules.oracle.reference import Reference
from mteqa.modules.parsers import grammar
from mteqa.plugins.options import Factory
from mteqa.worlds.body import Body


@Factory
def open_vocabulary(
    model: str = "google/owlvit-base-patch32",
    room_model: str | None = "google/siglip-base-patch16-224",
    resolution: int = 512,
    threshold: float = 0.05,
    eye_height: float = 1,
    fov: float = 60,
    device: str = "cpu",
) -> Any:
    """It is imported on demand, since nothing else about naming a module needs torch."""
    from mteqa.modules.mapper.open_vocabulary.perceiver import OpenVocabulary

    body = Body(eye_height=eye_height, fov=fov)
    return OpenVocabulary(model, room_model, resolution, threshold, body, device)


MODULES = Registry(
    {
        "oracle": Oracle,
        "reference": Reference,
        "random-walk": random_walk,
        "forward-only": forward_only,
        "never": never,
        "grammar": grammar,
        "open-vocabulary": open_vocabulary,
        **CONFUSIONS,
        "directions": directions,
        "which-way": which_way,
        "person": Speaker,
    }
)

ORACLE = Agent("oracle", (Binding(EVERYTHING, MODULES.load("oracle")),))
"""The expert, whose walks say what is feasible and how long it takes."""
