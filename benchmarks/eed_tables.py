"""The EED paper's Table 1 and Figure 2, in our houses.

    python benchmarks/eed_tables.py table
    python benchmarks/eed_tables.py curves

As there, descriptions are of the chosen pictures alone. Each tour of the figure is walked once.
"""

import argparse

from attrs import evolve

import mteqa
from mteqa.evaluation.intervals import Tally
from mteqa.executor.binding.wiring import wire
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.tasks.description.agents import AGENTS, REWARDS
from mteqa.tasks.description.ops import LANGUAGE, STEPS
from mteqa.tasks.description.task import HouseDescription, program_for
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.sources import Lookup, house_names

PICTURED = "describe=grounded:pictured=true"
COLUMNS = ("pas", "similarity", "bleu", "rouge1", "meteor", "ed_s", "explored")
COUNTS = (1, 2, 5, 10, 20)
CURVES = {
    "SD-Selection": [("sd", each) for each in COUNTS],
    "random": [("random", each) for each in COUNTS],
    "Speaker Policy": [(f"speaker:objects={each}", STEPS + 1) for each in (18, 15, 12, 9, 5)],
}


def cell(value, span):
    return f"{value:.3f} ±{(span[1] - span[0]) / 2:.3f}"


def table(houses):
    runs = {}
    print(f"| explorer | {' | '.join(COLUMNS)} |")
    for agent in "random", *REWARDS, "frontier":
        own = runs[agent] = mteqa.evaluate_descriptions(houses, agent, [PICTURED])
        cells = (cell(own[each], own["intervals"][each]) for each in COLUMNS)
        print(f"| `{agent}` | {' | '.join(cells)} |", flush=True)
    for agent, name in ((a, n) for a in runs if a != "envdescriber" for n in ("pas", "explored")):
        tally = Tally()
        for a, b in zip(runs[agent]["episodes"], runs["envdescriber"]["episodes"], strict=True):
            tally.add(name, a["house"], b[name] - a[name])
        print(f"envdescriber less {agent}, {name}: {tally.mean(name)}")


def curves(houses):
    task = HouseDescription(text_metrics="pas")
    world, explorer = (
        task.open_world(None, Appearance(), Lookup()),
        AGENTS.load("frontier", [PICTURED]),
    )
    run, tally = Interpreter(LANGUAGE, world.simulator), Tally()
    for name in house_names(houses):
        episode = task.episode_in(mteqa.load_house(name), world, seed=0)
        wiring = wire(episode.program, explorer, LANGUAGE)[0]
        toured = alone(run.instruction(episode, wiring, alone(run.start(episode, wiring))))
        for point in (each for points in CURVES.values() for each in points):
            agent = AGENTS.load("frontier", [PICTURED, f"select_pictures={point[0]}"])
            own = evolve(episode, program=program_for(STEPS, point[1]))
            trace = alone(run.episode(own, wire(own.program, agent, LANGUAGE)[0], toured))
            found = task.score(trace, world)
            for each in "picture_count", "ed_s", "pas":
                tally.add((point, each), name, found[each])
    print("\n| selection | pictures | ED-S | PAS |")
    for point in (each for points in CURVES.values() for each in points):
        count, *scores = (tally.mean((point, each)) for each in ("picture_count", "ed_s", "pas"))
        cells = " | ".join(cell(each.value, each.interval) for each in scores)
        print(f"| `{point[0]}` | {count.value:.1f} | {cells} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--houses", default="seed:700..729")
    parser.add_argument("what", choices=["table", "curves"])
    given = parser.parse_args()
    {"table": table, "curves": curves}[given.what](given.houses)
