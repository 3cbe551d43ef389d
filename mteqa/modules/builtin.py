"""The modules that come with the package."""

from mteqa.executor.bindings import EVERYTHING, Agent, Binding
from mteqa.executor.registry import Registry
from mteqa.modules.aimless import forward_only, never, random_walk
from mteqa.modules.oracle import Oracle
from mteqa.modules.parsers import grammar

MODULES = Registry(
    {
        "oracle": Oracle,
        "random-walk": random_walk,
        "forward-only": forward_only,
        "never": never,
        "grammar": grammar,
    }
)

ORACLE = Agent("oracle", (Binding(EVERYTHING, MODULES.load("oracle")),))
"""The expert, whose walks say what is feasible and how long it takes."""
