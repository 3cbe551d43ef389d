"""The modules that come with the package."""

from mteqa.executor.binding.registry import Registry
from mteqa.executor.binding.wiring import EVERYTHING, Agent, Binding
from mteqa.modules.asking.confusion import CONFUSIONS
from mteqa.modules.asking.following_directions import directions, which_way
from mteqa.modules.asking.terminal import Speaker
from mteqa.modules.baselines import forward_only, never, random_walk
from mteqa.modules.oracle import Oracle
from mteqa.modules.oracle.reference import Reference
from mteqa.modules.parsers import grammar

MODULES = Registry(
    {
        "oracle": Oracle,
        "reference": Reference,
        "random-walk": random_walk,
        "forward-only": forward_only,
        "never": never,
        "grammar": grammar,
        **CONFUSIONS,
        "directions": directions,
        "which-way": which_way,
        "person": Speaker,
    }
)

ORACLE = Agent("oracle", (Binding(EVERYTHING, MODULES.load("oracle")),))
"""The expert, whose walks say what is feasible and how long it takes."""
