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
    from mteqa.analysis.comparison import compare
    from mteqa.analysis.diagnosis.blame import Diagnosis
    from mteqa.analysis.replay.api import load_trace, replay
    from mteqa.analysis.trace import Trace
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
        Infeasible,
        InputError,
        MteqaError,
        ParseError,
        ReferentError,
        RunError,
        SamplingWarning,
    )
    from mteqa.evaluation.results import Evaluation
    from mteqa.evaluation.task import Sample, Task
    from mteqa.executor.binding.declaration import Module, module
    from mteqa.executor.calls import STOP, Call, Decision, Move, Odds, Steps
    from mteqa.executor.drawing import Drawing, Mark
    from mteqa.executor.episode import Episode, Limits
    from mteqa.executor.exchanges import Exchange
    from mteqa.executor.parsing import load_program, parse
    from mteqa.executor.percept import Detection, Percept
    from mteqa.executor.semantics.extensions import load_language
    from mteqa.executor.values import Collection, Reading, Selection, Unknown
    from mteqa.inference.api import Distribution, infer
    from mteqa.inference.belief import Belief
    from mteqa.tasks.api import diagnose, evaluate
    from mteqa.tasks.chores.api import do, evaluate_chores
    from mteqa.tasks.description.api import describe, evaluate_descriptions
    from mteqa.tasks.dialog.api import play, run_ndh, score_ndh
    from mteqa.tasks.eqa.agents import load_agent
    from mteqa.tasks.eqa.api import reference, run
    from mteqa.tasks.eqa.generating import generate
    from mteqa.tasks.eqa.training.demonstrations import demonstrations
    from mteqa.training.api import train
    from mteqa.training.kind import ModelKind
    from mteqa.training.loop import Stage
    from mteqa.training.recipes import Recipe
    from mteqa.worlds.body import Body, Pose
    from mteqa.worlds.house.annotations import House
    from mteqa.worlds.house.colors import COLORS
    from mteqa.worlds.simulator import Sensors, Simulator
    from mteqa.worlds.simulators.loading import open_simulator
    from mteqa.worlds.sources import house_names, load_house
    from mteqa.worlds.world import World

_HOMES = {
    "analysis.comparison": "compare",
    "analysis.diagnosis.blame": "Diagnosis",
    "analysis.replay.api": "load_trace replay",
    "analysis.trace": "Trace",
    "dsl.authoring": "op",
    "dsl.forms": "QuestionForm",
    "dsl.language": "Attribute",
    "dsl.program": "Program",
    "dsl.types": "Type",
    "errors": "BindingError CheckError FileError HouseError HouseWarning Infeasible "
    "InputError MteqaError ParseError ReferentError RunError SamplingWarning",
    "evaluation.results": "Evaluation",
    "evaluation.task": "Sample Task",
    "executor.binding.declaration": "Module module",
    "executor.calls": "STOP Call Decision Move Odds Steps",
    "executor.drawing": "Drawing Mark",
    "executor.exchanges": "Exchange",
    "executor.episode": "Episode Limits",
    "executor.parsing": "load_program parse",
    "executor.percept": "Detection Percept",
    "executor.semantics.extensions": "load_language",
    "executor.values": "Collection Reading Selection Unknown",
    "inference.api": "Distribution infer",
    "inference.belief": "Belief",
    "tasks.api": "diagnose evaluate",
    "tasks.chores.api": "do evaluate_chores",
    "tasks.description.api": "describe evaluate_descriptions",
    "tasks.dialog.api": "play run_ndh score_ndh",
    "tasks.eqa.agents": "load_agent",
    "tasks.eqa.api": "reference run",
    "tasks.eqa.generating": "generate",
    "tasks.eqa.training.demonstrations": "demonstrations",
    "training.api": "train",
    "training.kind": "ModelKind",
    "training.loop": "Stage",
    "training.recipes": "Recipe",
    "worlds.body": "Body Pose",
    "worlds.house.annotations": "House",
    "worlds.house.colors": "COLORS",
    "worlds.simulator": "Sensors Simulator",
    "worlds.simulators.loading": "open_simulator",
    "worlds.sources": "house_names load_house",
    "worlds.world": "World",
}

__all__ = [
    "COLORS",
    "STOP",
    "Attribute",
    "Belief",
    "BindingError",
    "Body",
    "Call",
    "CheckError",
    "Collection",
    "Decision",
    "Detection",
    "Diagnosis",
    "Distribution",
    "Drawing",
    "Episode",
    "Evaluation",
    "Exchange",
    "FileError",
    "House",
    "HouseError",
    "HouseWarning",
    "Infeasible",
    "InputError",
    "Limits",
    "Mark",
    "ModelKind",
    "Module",
    "Move",
    "MteqaError",
    "Odds",
    "ParseError",
    "Percept",
    "Pose",
    "Program",
    "QuestionForm",
    "Reading",
    "Recipe",
    "ReferentError",
    "RunError",
    "Sample",
    "SamplingWarning",
    "Selection",
    "Sensors",
    "Simulator",
    "Stage",
    "Steps",
    "Task",
    "Trace",
    "Type",
    "Unknown",
    "World",
    "compare",
    "demonstrations",
    "describe",
    "diagnose",
    "do",
    "evaluate",
    "evaluate_chores",
    "evaluate_descriptions",
    "generate",
    "house_names",
    "infer",
    "load_agent",
    "load_house",
    "load_language",
    "load_program",
    "load_trace",
    "module",
    "op",
    "open_simulator",
    "parse",
    "play",
    "reference",
    "replay",
    "run",
    "run_ndh",
    "score_ndh",
    "train",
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
