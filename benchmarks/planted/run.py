"""How often a diagnosis names a fault that was planted. Each case has 200 val questions.

    python benchmarks/planted/run.py --out runs/planted
    python benchmarks/planted/run.py --out runs/planted --method shapley --base oracle

Each case is kept in a folder of its own, so the same command resumes. The kinds in HELD_OUT were
not run until the method was settled. Among oracles every other slot errs once in 200 times, so
that the faulty one is not the only suspect. Each agent has its usual spawns.
"""

import argparse
import warnings
from pathlib import Path
from typing import NamedTuple

import faults

import mteqa
from mteqa.tasks.eqa.benchmarks import benchmark
from mteqa.tasks.eqa.task import QuestionAnswering

HELD_OUT = ("circles", "late", "misses_small_things", "noisy_depth", "shuns_rooms")
AGENTS = {"oracle": "oracle:noise=0.005", "mapper": "mapper", "paper": "paper"}
LEAST_COST = 0.05


class Fault(NamedTuple):
    suspect: str
    kind: str
    strength: object


def singles(suspect, kind, *strengths):
    return [[Fault(suspect, kind, strength)] for strength in strengths]


CASES = {
    "oracle": [
        [],
        *singles("nav_room.navigate", "stops_early", 12, 25),
        *singles("nav_object.navigate", "stops_early", 3, 6),
        *singles("nav_room.navigate", "circles", 12, 25),
        *singles("nav_object.navigate", "circles", 3, 6),
        *singles("nav_room.navigate", "shuns_rooms", "bathroom", "kitchen+bedroom"),
        *singles("nav_room.select", "eager", 0.02, 0.06),
        *singles("nav_object.select", "eager", 0.03, 0.1),
        *singles("nav_room.select", "late", 0.9),
        *singles("nav_object.select", "late", 0.3, 0.8),
        *singles("query", "biased", 0.15, 0.5),
        *singles("query", "wrong_on_categories", 5, 10),
        *singles("compare", "reverses", 0.12, 0.4),
        *singles("equal_color", "reverses", 0.25, 1),
        *singles("parse", "drops_rooms", 0.3, 1),
        *singles("labels", "wrong_labels", 0.08, 0.2),
        [Fault("nav_room.select", "eager", 0.04), Fault("compare", "reverses", 0.2)],
        [Fault("nav_object.navigate", "stops_early", 5), Fault("query", "biased", 0.3)],
        [Fault("parse", "drops_rooms", 0.5), Fault("nav_object.select", "eager", 0.05)],
        [Fault("labels", "wrong_labels", 0.1), Fault("nav_room.navigate", "stops_early", 15)],
        [Fault("nav_object.select", "late", 0.6), Fault("equal_color", "reverses", 0.4)],
        [Fault("nav_room.navigate", "circles", 15), Fault("query", "biased", 0.3)],
    ],
    "mapper": [
        [],
        *singles("nav_object.navigate", "stops_early", 1),
        *singles("nav_room.navigate", "circles", 25),
        *singles("nav_room.navigate", "shuns_rooms", "bathroom+kitchen+bedroom"),
        *singles("nav_object.select", "eager", 0.5),
        *singles("perceive", "mislabels", 0.25),
        *singles("perceive", "misses_small_things", 0.005),
        *singles("matching", "merges_neighbours", 0.6),
        *singles("query", "biased", 0.2),
        *singles("compare", "reverses", 0.15),
        *singles("odometry", "drifting_odometry", 0.1, 0.2),
        *singles("depth", "noisy_depth", 0.08),
        *singles("parse", "drops_rooms", 0.5),
        [Fault("odometry", "drifting_odometry", 0.1), Fault("compare", "reverses", 0.2)],
        [Fault("perceive", "mislabels", 0.25), Fault("labels", "wrong_labels", 0.1)],
    ],
    "paper": [
        [],
        *singles("compare", "reverses", 1),
        *singles("nav_object.navigate", "circles", 0),
        *singles("nav_room.select", "eager", 1),
    ],
}


def diagnose(base, planted, method, out):
    agent, dataset = mteqa.load_agent(AGENTS[base]), benchmark("standard", ["val"])
    use, noise = {}, []
    spawn = "random" if base == "mapper" else "paper"
    for suspect, kind, strength in planted:
        if suspect in ("odometry", "depth"):
            noise.append(f"{suspect}_noise={strength}")
        elif suspect == "labels":
            dataset = faults.with_wrong_labels(dataset, strength)
        elif suspect == "parse":
            use[suspect] = faults.drops_rooms(strength)
        elif suspect == "matching":
            agent.own[0].source.target.memory.new_map = faults.merges_neighbours(strength)
        else:
            use[suspect] = faults.Planted(agent, getattr(faults, kind), strength)
    return mteqa.diagnose(
        None,
        agent,
        use,
        task=QuestionAnswering(dataset=dataset, split="val", spawn=spawn),
        simulator=f"builtin:{','.join(noise)}" if noise else "builtin",
        method=method,
        limit=200,
        out=out / method / base / name_of(planted),
        progress=False,
    )


def name_of(planted):
    return "+".join("-".join(map(str, each)) for each in planted) or "healthy"


def report(rows):
    """Each row is a case's faults, what they cost, its culprit, and its suspects by blame."""
    ones = [row for row in rows if len(row[0]) == 1 and row[1] >= LEAST_COST]
    held = [row for row in ones if row[0][0].kind in HELD_OUT]
    for title, chosen in ("single faults that cost 5 points", ones), ("of those, held out", held):
        right = sum(culprit == planted[0].suspect for planted, _, culprit, _ in chosen)
        none = sum(culprit is None for _, _, culprit, _ in chosen)
        wrong = len(chosen) - right - none
        print(f"{title}: {len(chosen)}; right {right}, wrong {wrong}, no culprit {none}")
    twos = [row for row in rows if len(row[0]) == 2]
    both = sum({each.suspect for each in row[0]} == set(row[3][:2]) for row in twos)
    print(f"two faults: {len(twos)}; both are the top two in {both}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--method", default="repair")
    parser.add_argument("--base", nargs="+", choices=AGENTS, default=list(AGENTS))
    parser.add_argument("--kinds", nargs="+", help="Only the cases with these kinds of fault.")
    parser.add_argument("--no-held-out", action="store_true")
    given, rows = parser.parse_args(), []
    warnings.filterwarnings("ignore", message=".*was given as an object")
    for base in given.base:
        for planted in CASES[base]:
            kinds = {each.kind for each in planted}
            if given.no_held_out and not kinds.isdisjoint(HELD_OUT):
                continue
            if given.kinds and not kinds <= set(given.kinds):
                continue
            found = diagnose(base, planted, given.method, given.out)
            if not planted:
                healthy = found.score
            order = sorted(found.blame, key=found.blame.get, reverse=True)
            rows.append((planted, healthy - found.score, found.culprit, order))
            top = ", ".join(f"{each} {100 * found.blame[each]:.1f}" for each in order[:3])
            cost, seconds = 100 * (healthy - found.score), found.summary["seconds"]
            outcome = f"costs {cost:.1f}; culprit {found.culprit}; {top}; {seconds:.0f} s"
            print(f"{base} {name_of(planted)}: {outcome}", flush=True)
    report(rows)


if __name__ == "__main__":
    main()
