"""A diagnosis against the separate evaluations that it stands for: their time, and their figures.

    python benchmarks/diagnosis.py --limit 24

No question of `standard` has both comparators, so the separate evaluations swap the two together:
64 of them, rather than 128. The agent is loaded afresh, outside the timing, for each.
"""

import argparse
import math
import time
from itertools import combinations

import mteqa

SLOTS = [f"{op}.{slot}" for op in ("nav_room", "nav_object") for slot in ("navigate", "select")]
PLAYERS = [*((each,) for each in SLOTS), ("query",), ("equal_color", "compare")]


def timed(function, agent, use, limit):
    loaded, began = mteqa.load_agent(agent, use), time.perf_counter()
    found = function("standard", loaded, split="val", limit=limit, progress=False)
    return found, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="paper")
    parser.add_argument("--limit", type=int, default=24)
    options, worth, separate = parser.parse_args(), {}, 0.0
    timed(mteqa.evaluate, options.agent, {}, 2)  # Loads the compiled code.
    diagnosis, together = timed(mteqa.diagnose, options.agent, {}, options.limit)
    for repaired in (each for size in range(7) for each in combinations(PLAYERS, size)):
        use = {slot: "oracle" for player in repaired for slot in player}
        run, seconds = timed(mteqa.evaluate, options.agent, use, options.limit)
        worth[frozenset(repaired)], separate = run.forced_accuracy, separate + seconds
    errors = []
    for player in PLAYERS:
        others = (each for each in worth if player not in each)
        share = sum((worth[c | {player}] - worth[c]) / (6 * math.comb(5, len(c))) for c in others)
        errors.append(abs(share - sum(diagnosis.blame[slot] for slot in player)))
    print(f"diagnosis {together:.0f} s, separate {separate:.0f} s: {together / separate:.1%}")
    print(f"largest difference in a share: {max(errors):.1e}")


if __name__ == "__main__":
    main()
