"""The modules that come with the package."""

from typing import Any

from mteqa.executor.bindings import EVERYTHING, Agent, Binding
from mteqa.executor.registry import Registry
from mteqa.modules.aimless import forward_only, never, random_walk
from mteqa.modules.asking.confusion import CONFUSIONS
from mteqa.modules.asking.heeding import directions, which_way
from mteqa.modules.asking.terminal import Speaker
from mteqa.modules.oracle import Oracle
from mteqa.modules.parsers import grammar
from mteqa.worlds.body import Body


class OpenVocabulary:
    """It is made on demand, since nothing else about naming a module needs torch."""

    def __new__(
        cls,
        model: str = "google/owlvit-base-patch32",
        room_model: str | None = "google/siglip-base-patch16-224",
        resolution: int = 512,
        threshold: float = 0.05,
        eye_height: float = 1,
        fov: float = 60,
        device: str = "cpu",
    ) -> Any:
        from mteqa.modules.mapper.open_vocabulary import perceiver

        body = Body(eye_height=eye_height, fov=fov)
        return perceiver.OpenVocabulary(model, room_model, resolution, threshold, body, device)


MODULES = Registry(
    {
        "oracle": Oracle,
        "random-walk": random_walk,
        "forward-only": forward_only,
        "never": never,
        "grammar": grammar,
        "open-vocabulary": OpenVocabulary,
        **CONFUSIONS,
        "directions": directions,
        "which-way": which_way,
        "person": Speaker,
    }
)

ORACLE = Agent("oracle", (Binding(EVERYTHING, MODULES.load("oracle")),))
"""The expert, whose walks say what is feasible and how long it takes."""
