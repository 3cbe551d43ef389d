"""The modules that come with the package."""

from mteqa.executor.registry import Registry
from mteqa.modules.aimless import forward_only, random_walk
from mteqa.modules.oracle import Oracle

MODULES = Registry({"oracle": Oracle, "random-walk": random_walk, "forward-only": forward_only})
