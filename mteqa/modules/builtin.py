"""The modules that come with the package."""

from importlib.util import find_spec
from typing import Any

from attrs import fields_dict

from mteqa.errors import BindingError, lacking
from mteqa.executor.binding.registry import Registry
from mteqa.executor.binding.wiring import EVERYTHING, Agent, Binding
from mteqa.modules.asking.confusion import CONFUSIONS
from mteqa.modules.asking.following_directions import directions, which_way
from mteqa.modules.asking.terminal import Speaker
from mteqa.modules.baselines import forward_only, never, random_walk
from mteqa.modules.oracle import Oracle
from mteqa.modules.oracle.reference import Reference
from mteqa.modules.parsers import grammar
from mteqa.plugins.options import Factory, require_among
from mteqa.plugins.scripts import require_trust


def _served(**options: Any) -> Any:
    """It is imported on demand, since it needs an extra."""
    from mteqa.modules.served.settings import KEY_FROM, Settings

    require_trust("a served model", "file and its server")
    if any("key" in name.lower() for name in options):
        raise BindingError(f"served takes no key. {KEY_FROM}")
    require_among(list(fields_dict(Settings)), options, "served")
    if "model" not in options:
        raise BindingError("served needs the name of a model, as in served:model=NAME,url=URL.")
    settings = Settings(**options)
    for package in (each for each in ("openai", "diskcache") if find_spec(each) is None):
        raise lacking(package, "served")
    from mteqa.modules.served.family import Served

    return Served(settings)


served = Factory(_served, takes_any_option=True)

MODULES = Registry(
    {
        "oracle": Oracle,
        "reference": Reference,
        "random-walk": random_walk,
        "forward-only": forward_only,
        "never": never,
        "grammar": grammar,
        "served": served,
        **CONFUSIONS,
        "directions": directions,
        "which-way": which_way,
        "person": Speaker,
    }
)

ORACLE = Agent("oracle", (Binding(EVERYTHING, MODULES.load("oracle")),))
"""The expert, whose walks say what is feasible and how long it takes."""
