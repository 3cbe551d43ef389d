"""A question is kept only if the oracle, from a stored spawn, answers it within the limits."""

from __future__ import annotations

from random import Random
from typing import Any

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine, run_together
from mteqa.executor.semantics.reference import answer_of, needs_pose, reference_values
from mteqa.executor.trace import Trace
from mteqa.executor.values import as_answer
from mteqa.grammars.english.parser import read_question
from mteqa.grammars.program.parser import parse_program
from mteqa.modules.builtin import ORACLE
from mteqa.tasks.eqa.balance import Proposal
from mteqa.tasks.eqa.spawns import PROTOCOLS, spawn_for, spawn_in
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.simulator import Planner
from mteqa.worlds.simulators.house_simulator import HouseSimulator

Verdict = dict[str, Any] | str
"""What a dataset stores of a question, or the cause of its rejection."""

_SPAWNS_TRIED = 4


def try_out(
    house: House, proposals: list[Proposal], key: str, language: Language, simulator: HouseSimulator
) -> list[Verdict]:
    interpreter, planner = Interpreter(language, simulator), simulator.planner(house)
    trials = (_trial(interpreter, planner, house, proposal, key) for proposal in proposals)
    verdicts = dict(run_together(trials, batch=64))
    return [verdicts[proposal] for proposal in proposals]


def _trial(
    interpreter: Interpreter, planner: Planner, house: House, proposal: Proposal, key: str
) -> Coroutine[tuple[Proposal, Verdict]]:
    language, answer = interpreter.language, as_answer(proposal.answer)
    origin = spawn_in(proposal.room, house, planner, Random(0))

    def meaning(program: Program) -> Any:
        return answer_of(program, reference_values(program, house, origin, language))

    try:
        program = read_question(proposal.text, language)
        understood = meaning(program) == answer
    except InputError:
        understood = proposal.program is not None  # A template's wording may be any English.
    if not understood:
        return proposal, "its English does not read back to the same answer"
    program = parse_program(proposal.program, language) if proposal.program else program
    values = reference_values(program, house, origin, language)
    wiring, spawns, steps = wire(program, ORACLE, language)[0], {}, {}
    for protocol, limits in PROTOCOLS.items():
        rng = Random(f"{key}/{proposal.text}/{protocol}")
        for _ in range(_SPAWNS_TRIED):
            if needs_pose(program, language):
                x, z, yaw = origin
            elif proposal.room is None:
                x, z, yaw = spawn_for(program, house, protocol, planner, language, rng)
            else:
                x, z, yaw = spawn_in(proposal.room, house, planner, rng)
            spawn = Pose(round(x, 3), round(z, 3), yaw)
            if not planner.holds(spawn):
                continue
            trace = yield from interpreter.episode(
                Episode(program, house, spawn, "", limits), wiring
            )
            if trace.answer == answer and _finished(trace):
                spawns[protocol], steps[protocol] = list(spawn), trace.steps
                break
        else:
            return proposal, "the oracle does not finish within the limits"
    views = [
        {
            "instruction": index,
            "object": item.id,
            "pose": _short(view.pose),
            "iou": round(view.iou, 4),
        }
        for index, item in enumerate(values)
        if isinstance(item, Item) and (view := planner.best_view(item))
    ]
    stored = {"spawns": spawns, "oracle_steps": steps, "best_views": views}
    return proposal, {"program": str(program), **stored}


def _finished(trace: Trace) -> bool:
    return all(
        record.status in (Status.SELECTED, Status.DONE, Status.SKIPPED) for record in trace.records
    )


def _short(pose: Pose) -> list[float]:
    return [round(number, 3) for number in pose]
