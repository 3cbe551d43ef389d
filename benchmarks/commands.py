"""Whole commands, timed from outside: how fast they start, and how they grow with the questions.

    python benchmarks/commands.py

Linux only, for the peak memory of a child. It takes about eight minutes on two cores.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from tempfile import TemporaryDirectory
from typing import Any

AGENTS = "--agent=oracle", "--agent=mapper"
QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"


def measure(*arguments: str) -> tuple[float, float, Any]:
    """Seconds, the peak megabytes of its largest process, and what it printed."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "mteqa", *arguments, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024, json.loads(printed)


def main() -> None:
    for arguments in ("parse", QUESTION), *(("ask", QUESTION, "--house=seed:7", a) for a in AGENTS):
        seconds = [measure(*arguments)[0] for _ in range(8)][1:]
        print(arguments[0], *arguments[3:], f"{statistics.median(seconds):.2f} s")
    with TemporaryDirectory() as scratch:
        for houses in 60, 600:
            data = f"{scratch}/{houses}"
            making = ("generate", "--houses", f"seed:0..{houses - 1}", "--splits", "0,0,1")
            for arguments in (*making, "--out", data), ("eval", data, "--agent=oracle"):
                seconds, megabytes, printed = measure(*arguments)
                count = printed.get("n") or printed["questions"]
                print(f"{arguments[0]}: {count} questions, {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
