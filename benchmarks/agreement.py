"""The all-oracle run against the reference semantics, on questions that nothing has filtered.

    python benchmarks/agreement.py seed:0..99 houses.jsonl.gz

Any room or object that a name picks out may be asked about, however small or well hidden, with no
margin between the things compared. The exit status is 1 if any answer is wrong.
"""

import argparse
import re
import sys
from collections import Counter
from random import Random

from mteqa.executor.bindings import wire
from mteqa.executor.core import CORE
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.reference import answer_of, reference_values
from mteqa.executor.values import Unknown
from mteqa.grammars.question import parse_question
from mteqa.modules.builtin import ORACLE
from mteqa.tasks.eqa.templates import TEMPLATES
from mteqa.worlds.builtin import BuiltinSimulator
from mteqa.worlds.house import House, Item
from mteqa.worlds.sources import house_names, load_house

LARGE = 0.05


def questions(house: House, rng: Random, rounds: int) -> list[str]:
    """A question of each type that the house allows, `rounds` times."""
    types, rooms = Counter(room.type for room in house.rooms), {}
    for room in house.rooms:
        counts = Counter(item.category for item in house.objects if item.room == room.id)
        names = [f'"{name}"' for name, count in counts.items() if count == 1]
        if types[room.type] == 1 and len(names) >= 3:
            rooms[room.type] = names
    asked = []
    for number, template in [*enumerate(TEMPLATES)] * rounds:
        if len(rooms) < (2 if number % 2 else 1):
            continue
        first, second = (rng.sample(list(rooms), len(rooms)) * 2)[:2]
        a, b, c = rng.sample(rooms[first], 3)
        inside, across = (a, b, first), (a, first, rng.choice(rooms[second]), second)
        key = (inside, across, inside, across, (a, b, c, first), (first, second))[number]
        asked.append(rng.choice(template.wordings(*key))[0])
    return asked


def measure(houses: str, rounds: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for number, name in enumerate(house_names(houses)):
        house, simulator, rng = load_house(name), BuiltinSimulator(), Random(number)
        programs = [parse_question(each, CORE) for each in questions(house, rng, rounds)]
        jobs = [
            (Episode(each, house, simulator.planner(house).spawn(rng)), wire(each, ORACLE, CORE)[0])
            for each in programs
        ]
        for trace in Interpreter(CORE, simulator).run(jobs):
            program = trace.episode.program
            values = reference_values(program, house, trace.episode.spawn, CORE)
            counts["questions"] += 1
            if trace.answer is None and not trace.error:
                cause = re.search(r"cannot be \w+(: it is inside)?|$", trace.reason or "")
                counts[f"unknown: {(cause and cause[0]) or trace.reason}"] += 1
            else:
                counts["agree" if trace.answer == answer_of(program, values) else "WRONG"] += 1
            for record, target in zip(trace.records, values, strict=False):
                if isinstance(target, Item):
                    size = f"objects {'over' if target.volume > LARGE else 'up to'} {LARGE} m3"
                    counts[f"{size}: sought"] += 1
                    counts[f"{size}: unknown"] += isinstance(record.value, Unknown)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--rounds", type=int, default=3, help="questions of each type in a house")
    options, wrong = parser.parse_args(), 0
    for houses in options.sets:
        counts = measure(houses, options.rounds)
        wrong += counts["WRONG"]
        print(houses, *(f"{count:8} {what}" for what, count in sorted(counts.items())), sep="\n")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
