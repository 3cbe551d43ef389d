"""Times this checkout and an earlier commit side by side, as whole commands.

    python benchmarks/against_release.py 139c286

The two take turns, in the same environment and each with caches of its own. Evaluations are timed
as a user types them. It takes about ten minutes on two cores.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
ASK = "ask", "Is the bed in the bedroom bigger than the fridge in the kitchen?", "--house=seed:7"
ORACLE = "eval", "standard", "--agent=oracle"
MAPPER = "eval", "standard", "--spawn=random", "--limit=600"
EVALUATIONS = ("oracle", ORACLE, "--workers=1"), ("mapper", MAPPER, "--agent=mapper-flat")
"""Each is timed once more with its flag. `mapper-flat` has the weights of the first release."""


def seconds(checkout, kernels, arguments):
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "mteqa", *arguments],
        cwd=checkout,
        env=os.environ | {"NUMBA_CACHE_DIR": str(kernels)},
        capture_output=True,
        check=True,
    )
    return time.perf_counter() - began


def main(commit, scratch):
    earlier = scratch / "earlier"
    subprocess.run(["git", "archive", "-o", scratch / "earlier.tar", commit], cwd=ROOT, check=True)
    shutil.unpack_archive(scratch / "earlier.tar", earlier)
    sides = (earlier, scratch / "earlier-kernels"), (ROOT, scratch / "kernels")
    for checkout, _ in sides:
        compileall.compile_dir(checkout / "mteqa", quiet=1)

    def show(name, before, now):
        print(f"{name:40} {before:8.1f} {now:8.1f} {before / now:6.2f}", flush=True)

    print(f"{'seconds':40} {commit:>8} {'now':>8} {'ratio':>6}")
    show("the first answer", *(seconds(*side, ASK) for side in sides))
    turns = [[seconds(*side, ASK) for side in sides] for _ in range(5)]
    show("a warm answer", *map(statistics.median, zip(*turns, strict=True)))
    for name, arguments, flag in EVALUATIONS:
        for side in sides:  # This builds the benchmark, and compiles what is left.
            seconds(*side, (*arguments, "--limit=24"))
        seconds(*sides[1], (*arguments, "--limit=24", flag))
        before, now = (seconds(*side, arguments) for side in sides)
        show(f"{name} evaluation", before, now)
        show(f"  now with {flag}", before, seconds(*sides[1], (*arguments, flag)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("commit")
    with TemporaryDirectory() as folder:
        main(parser.parse_args().commit, Path(folder))
