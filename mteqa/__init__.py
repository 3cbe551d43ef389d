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
    from mteqa.api.chores import do, evaluate_chores
    from mteqa.api.description import describe, evaluate_descriptions
    from mteqa.api.diagnosing import compare, load_trace, replay
    from mteqa.api.dialog import play, run_ndh, score_ndh
    from mteqa.api.parsing import load_program, parse
    from mteqa.api.running import load_agent, reference, run
    from mteqa.api.training import demonstrations, train
    from mteqa.dsl.authoring import op
    from mteqa.dsl.forms import QuestionForm
    from mteqa.dsl.language import Attribute
    from mteqa.dsl.program import Program
    from mteqa.dsl.types import Type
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
    from mteqa.executor.calls import STOP, Call, Decision, Move, Odds, Steps
    from mteqa.executor.drawing import Drawing, Mark
    from mteqa.executor.extensions import load_language
    from mteqa.executor.module import Module, module
    from mteqa.executor.percept import Detection, Percept
    from mteqa.executor.values import Collection, Reading, Selection, Unknown
    from mteqa.tasks.eqa.evaluation import Evaluation
    from mteqa.tasks.simulators import open_simulator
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
    "dsl.authoring": "op",
    "dsl.forms": "QuestionForm",
    "dsl.language": "Attribute",
    "dsl.program": "Program",
    "dsl.types": "Type",
    "errors": "BindingError CheckError FileError HouseError HouseWarning InputError MteqaError "
    "ParseError ReferentError",
    "executor.calls": "STOP Call Decision Move Odds Steps",
    "executor.drawing": "Drawing Mark",
    "executor.extensions": "load_language",
    "executor.module": "Module module",
    "executor.percept": "Detection Percept",
    "executor.values": "Collection Reading Selection Unknown",
    "tasks.eqa.evaluation": "Evaluation",
    "worlds.body": "Body Pose",
    "worlds.house": "House",
    "api.chores": "do evaluate_chores",
    "api.description": "describe evaluate_descriptions",
    "api.dialog": "play run_ndh score_ndh",
    "tasks.simulators": "open_simulator",
    "worlds.sources": "load_house",
}

__all__ = [
    "STOP", "Attribute", "BindingError", "Body", "Call", "CheckError", "Collection", "Decision",
    "Detection", "Diagnosis", "Drawing", "Evaluation", "FileError", "House", "HouseError",
    "HouseWarning", "InputError", "Mark", "Module", "Move", "MteqaError", "Odds", "ParseError",
    "Percept", "Pose", "Program", "QuestionForm", "Reading", "ReferentError", "Selection", "Steps",
    "Trace", "Type", "Unknown", "compare", "demonstrations", "describe", "diagnose", "do",
    "evaluate", "evaluate_chores", "evaluate_descriptions", "generate", "load_agent", "load_house",
    "load_language", "load_program", "load_trace", "module", "op", "open_simulator", "parse",
    "play", "reference", "replay", "run", "run_ndh", "score_ndh", "train",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"{__name__}.{home}"), name)
    if name == "testing":
        return import_module(f"{__name__}.testing")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
