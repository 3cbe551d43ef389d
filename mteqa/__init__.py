"""A modular neuro-symbolic program executor for embodied question answering.

>>> import mteqa
>>> mteqa.run("Is the bed bigger than the toilet?", "examples/houses/flat.yaml").answer
'yes'

Names are imported when first used, so that parsing does not wait for a simulator.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mteqa.version import __version__ as __version__

if TYPE_CHECKING:
    from mteqa.analysis.blame import Diagnosis
    from mteqa.analysis.traces import Trace
    from mteqa.api.benchmarking import diagnose, evaluate, generate
    from mteqa.api.diagnosing import compare, load_trace, replay
    from mteqa.api.parsing import load_program, parse
    from mteqa.api.running import load_agent, reference, run
    from mteqa.api.training import demonstrations, train
    from mteqa.dsl.program import Program
    from mteqa.errors import (
        BindingError,
        CheckError,
        FileError,
        HouseError,
        HouseWarning,
        InputError,
        MteqaError,
        ParseError,
        ReferentError,
    )
    from mteqa.executor.calls import STOP, Call, Decision, Move, Steps
    from mteqa.executor.module import Module, module
    from mteqa.executor.values import Reading, Selection, Unknown
    from mteqa.tasks.eqa.evaluation import Evaluation
    from mteqa.worlds.body import Body, Pose
    from mteqa.worlds.house import House
    from mteqa.worlds.sources import load_house

_HOMES = {
    "analysis.blame": "Diagnosis",
    "analysis.traces": "Trace",
    "api.benchmarking": "diagnose evaluate generate",
    "api.diagnosing": "compare load_trace replay",
    "api.parsing": "load_program parse",
    "api.running": "load_agent reference run",
    "api.training": "demonstrations train",
    "dsl.program": "Program",
    "errors": "BindingError CheckError FileError HouseError HouseWarning InputError MteqaError "
    "ParseError ReferentError",
    "executor.calls": "STOP Call Decision Move Steps",
    "executor.module": "Module module",
    "executor.values": "Reading Selection Unknown",
    "tasks.eqa.evaluation": "Evaluation",
    "worlds.body": "Body Pose",
    "worlds.house": "House",
    "worlds.sources": "load_house",
}

__all__ = [
    "STOP", "BindingError", "Body", "Call", "CheckError", "Decision", "Diagnosis", "Evaluation",
    "FileError", "House", "HouseError", "HouseWarning", "InputError", "Module", "Move",
    "MteqaError", "ParseError", "Pose", "Program", "Reading", "ReferentError", "Selection", "Steps",
    "Trace", "Unknown", "compare", "demonstrations", "diagnose", "evaluate", "generate",
    "load_agent", "load_house", "load_program", "load_trace", "module", "parse", "reference",
    "replay", "run", "train",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
