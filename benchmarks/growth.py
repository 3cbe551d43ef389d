"""How three costs grow with their jobs: a set's members, objects to place, and a floor's area.

    python benchmarks/growth.py

Each figure is the least of three runs, in processor seconds. Each run is a new process that first
runs the same command on a tiny house, so the figures leave out imports and the loading of compiled
code, which would flatter the ratios. Memory is the peak of the process above its peak at that
point. Linux only, for that peak. It takes about a minute.
"""

import contextlib
import io
import json
import math
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

RUNS = 3


def hall(side: float, objects: list[str]) -> str:
    lines = "".join(f"  - {{{entry}}}\n" for entry in objects)
    return f"rooms: [{{name: hall, rect: [0, 0, {side}, {side}]}}]\nobjects:\n{lines}"


def rows_of_chairs(count: int) -> str:
    side = math.isqrt(count)
    spots = [[1.5 * (x + 1), 1.5 * (z + 1)] for z in range(side) for x in range(side)]
    return hall(1.5 * side + 2, [f"category: chair, at: {spot}" for spot in spots])


def unplaced_chairs(count: int) -> str:
    return hall(190, ["category: chair, room: hall"] * count)


def unplaced_boxes(count: int) -> str:
    sizes = [[0.4 + number / 1000, 0.5, 0.4] for number in range(count)]
    return hall(190, [f"category: box, room: hall, size: {size}" for size in sizes])


def empty_floor(area: int) -> str:
    side = math.isqrt(area)
    return hall(side, ["category: bed, at: [2, 2]", f"category: fridge, at: {[side - 2] * 2}"])


class Cost(NamedTuple):
    title: str
    unit: str
    house: Callable[[int], str]
    tiny: int
    """The size of the house that warms a process up."""
    sizes: tuple[int, ...]
    command: tuple[str, ...]
    """The house's path is added at its end."""


COSTS = (
    Cost(
        title="Counting the members of a set",
        unit="chairs",
        house=rows_of_chairs,
        tiny=9,
        sizes=(25, 64, 100),
        command=("ask", "How many chairs are there?", "--agent=oracle", "--spawn=paper", "--house"),
    ),
    Cost(
        title="Placing objects of one size",
        unit="chairs",
        house=unplaced_chairs,
        tiny=2,
        sizes=(100, 200, 400),
        command=("house",),
    ),
    Cost(
        title="Placing objects that all differ",
        unit="boxes",
        house=unplaced_boxes,
        tiny=2,
        sizes=(100, 200, 400),
        command=("house",),
    ),
    Cost(
        title="Crossing a floor",
        unit="m²",
        house=empty_floor,
        tiny=8 * 8,
        sizes=(60 * 60, 120 * 120, 190 * 190),
        command=("ask", "Is the bed bigger than the fridge?", "--agent=oracle", "--house"),
    ),
)


def measure_here(tiny: str, house: str, *command: str) -> None:
    """Prints the seconds and the megabytes that a command takes in this process."""
    from mteqa.cli import app

    def used_after(path: str) -> tuple[float, float]:
        with contextlib.redirect_stdout(io.StringIO()):
            if app([*command, path], standalone_mode=False):
                sys.exit(f"{command} failed on {path}")
        return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    before, after = used_after(tiny), used_after(house)
    print(json.dumps([after[0] - before[0], after[1] - before[1]]))


def measure(cost: Cost, size: int, folder: Path) -> tuple[float, float]:
    """The least seconds and the least megabytes of several runs."""
    tiny, house = folder / "tiny.yaml", folder / "house.yaml"
    tiny.write_text(cost.house(cost.tiny))
    house.write_text(cost.house(size))
    command = [sys.executable, __file__, str(tiny), str(house), *cost.command]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(RUNS)]
    return min(seconds for seconds, _ in runs), min(megabytes for _, megabytes in runs)


def main() -> None:
    with TemporaryDirectory() as scratch:
        for cost in COSTS:
            print(cost.title)
            first_seconds = None
            for size in cost.sizes:
                seconds, megabytes = measure(cost, size, Path(scratch))
                first_seconds = first_seconds or seconds
                print(
                    f"  {size:>6,} {cost.unit}: {seconds:5.2f} s, {megabytes:4.0f} MB;"
                    f" {size / cost.sizes[0]:4.1f} times the job"
                    f" in {seconds / first_seconds:4.1f} times the time",
                    flush=True,
                )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure_here(*sys.argv[1:])
    else:
        main()
