"""Property tests for executors, modules, perceivers, memories and simulators.

from mteqa.testing import check_executor
check_executor(lambda program, house: mteqa.run(program, house, "oracle").answer)
"""

from mteqa.testing.beliefs import enumerate_worlds
from mteqa.testing.controller import ControllerMachine, check_controller
from mteqa.testing.counterexamples import CheckFailed
from mteqa.testing.executors import check_executor
from mteqa.testing.generating import ALL, CORE
from mteqa.testing.inference import check_inference
from mteqa.testing.memories import check_memory, check_perceiver
from mteqa.testing.modules import check_module
from mteqa.testing.simulators import check_simulator
from mteqa.testing.strategies import bindings, houses, ill_typed_programs, programs, questions

__all__ = [
    "ALL",
    "CORE",
    "CheckFailed",
    "ControllerMachine",
    "bindings",
    "check_controller",
    "check_executor",
    "check_inference",
    "check_memory",
    "check_module",
    "check_perceiver",
    "check_simulator",
    "enumerate_worlds",
    "houses",
    "ill_typed_programs",
    "programs",
    "questions",
]
