"""The all-oracle run against the reference semantics, on generated programs of every op.

    python benchmarks/agreement.py seed:0..499 --programs 200

Nothing is filtered: any room or object may be asked about, however small or well hidden, with no
margin between the things compared. An unknown is verified without the oracles: an object that the
reference semantics needs is shut in, or shows from none of 20,000 sampled poses, or no steps
reach a view of it. The exit status is 1 if any answer is wrong, or any unknown is not verified.
"""

import argparse
import sys
from collections import Counter
from functools import cache, partial
from random import Random

from mteqa.evaluation.progress import tracked
from mteqa.evaluation.workers import open_pool, spread
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.semantics.attributes import same_answer
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.reference import Situation, answer_of, reference_values
from mteqa.executor.trace import Trace
from mteqa.executor.values import Unknown
from mteqa.modules.builtin import ORACLE
from mteqa.testing.generating import ALL, draw_program
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.simulators.builtin import BuiltinSimulator
from mteqa.worlds.sources import house_names, load_house

LARGE = 0.05
UNLIMITED = Limits(episode=None, instruction=100_000)


def measure(count: int, name: str) -> tuple[Counter[str], list[str]]:
    house, simulator, rng = load_house(name), BuiltinSimulator(), Random(name)
    planner, jobs = simulator.planner(house), []
    while len(jobs) < count:
        spawn = planner.spawn(rng)
        if program := draw_program(rng.choice, ALL, LANGUAGE, Situation(house, spawn, LANGUAGE)):
            episode = Episode(program, house, spawn, "", UNLIMITED)
            jobs.append((episode, wire(program, ORACLE, LANGUAGE)[0]))

    @cache
    def hidden(item: Item) -> str | None:
        if item.enclosed:
            return "shut in"
        if planner.best_view(item) is None:
            poses = (planner.spawn(rng) for _ in range(20_000))
            return None if any(planner.view(e, item).visible for e in poses) else "out of sight"
        return None

    def excuse(trace: Trace, values: list[object]) -> str | None:
        for record, value in zip(trace.records, values, strict=False):
            if isinstance(record.value, Unknown) and record.value.reason == trace.reason:
                things = value if isinstance(value, tuple) else (value,)
                items = [each for each in things if isinstance(each, Item)]
                if cause := next(filter(None, map(hidden, items)), None):
                    large = any(hidden(each) and each.volume > LARGE for each in items)
                    return cause + f", over {LARGE} m3" * large
                start = record.states[-1].pose
                if any(planner.best_view(e) and not planner.route(start, e) for e in items):
                    return "out of reach"
        return None

    counts, faults = Counter[str](), []
    for trace in Interpreter(LANGUAGE, simulator).run(jobs):
        program = trace.episode.program
        values = reference_values(program, house, trace.episode.spawn, LANGUAGE)
        truth = answer_of(program, values)
        outcome = "agree" if same_answer(trace.answer, truth) else "WRONG"
        if trace.answer is None and not trace.error:
            outcome = f"unknown: {excuse(trace, values) or 'NOT VERIFIED'}"
        counts.update(
            [outcome, "programs", *(f"use {op}" for op in {e.op for e in program.instructions})]
        )
        if outcome.endswith(("WRONG", "VERIFIED")):
            said = f"{trace.answer} ({trace.reason}), not {truth}"
            faults.append(f"# {name} from {tuple(trace.episode.spawn)}: {said}\n{program}")
    return counts, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--programs", type=int, default=200, help="in each house")
    parser.add_argument("--workers", type=int, default=2)
    options, faults = parser.parse_args(), []
    for houses in options.sets:
        names, counts = house_names(houses), Counter[str]()
        with open_pool(options.workers) as pool:
            measured = spread(partial(measure, options.programs), names, pool)
            for own, found in tracked(measured, houses, len(names), True):
                counts += own
                faults += found
        print(houses, *(f"{count:8} {what}" for what, count in sorted(counts.items())), sep="\n")
    print(*faults[:20], sep="\n\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
