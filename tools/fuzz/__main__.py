"""Fuzz each reader for so many minutes of processor time. The same command resumes.

    python -m tools.fuzz --data ../shared/data --out runs/fuzz [READER ...]
    python -m tools.fuzz --data ../shared/data --case 1234 READER

Each different failure is printed once, with the number that repeats it, and is tried again when
the command resumes.
"""

import argparse
import faulthandler
import json
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

from mteqa.files.atomic import write_text
from tools.fuzz.readers import READERS
from tools.fuzz.trying import Fuzzer

SECONDS_A_CASE, BYTES = 20, 8 * 2**30


class Slow(BaseException):
    pass


def _too_slow(*_):
    raise Slow


def outcome(name, fuzzer, number, failures):
    """Whether the case was accepted. A new kind of failure is printed, and noted."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_CASE)
    try:
        return fuzzer.accepts(number)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frames[0], *(each for each in frames if "/mteqa/" in each.filename)][-1]
        where = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
        if failures.setdefault(where, number) == number:
            print(f"{name} {number}: {where}: {str(error)[:100]!a}", flush=True)
        return False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def fuzz(name, data, out, minutes):
    path = out / f"{name}.json"
    tally = {"seconds": 0, "cases": 0, "accepted": 0, "failures": {}}
    tally = json.loads(path.read_text()) if path.exists() else tally
    fuzzer, earlier, tally["failures"] = Fuzzer(name, data), tally["failures"], {}
    for number in earlier.values():
        outcome(name, fuzzer, number, tally["failures"])
    began, saved = time.process_time() - tally["seconds"], tally["seconds"]
    while tally["seconds"] < 60 * minutes:
        tally["accepted"] += outcome(name, fuzzer, tally["cases"], tally["failures"])
        tally |= {"cases": tally["cases"] + 1, "seconds": time.process_time() - began}
        if tally["seconds"] > saved + 5:
            write_text(path, json.dumps(tally))
            saved = tally["seconds"]
    write_text(path, json.dumps(tally))
    counts = f"{tally['cases']:,} cases, {tally['accepted']:,} accepted"
    print(f"{name}: {counts}, {len(tally['failures'])} kinds of failure", flush=True)
    return len(tally["failures"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=", ".join(READERS))
    parser.add_argument("--data", type=Path, required=True, help="The public test data.")
    parser.add_argument("--out", type=Path, default=Path("runs/fuzz"))
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--case", type=int)
    given = parser.parse_args()
    faulthandler.enable()
    signal.signal(signal.SIGPROF, _too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    if given.case is not None:
        sys.exit(print(Fuzzer(given.readers[0], given.data).accepts(given.case)))
    names = given.readers or READERS
    sys.exit(any([fuzz(each, given.data, given.out, given.minutes) for each in names]))  # noqa: C419
