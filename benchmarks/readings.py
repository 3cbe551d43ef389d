"""How many questions that people wrote are read, and a seeded sample of the readings to check.

    python benchmarks/readings.py DATA --sample 200

DATA is the public test data. SQA3D's questions are those of `dev`, put as `eval` puts them.
"""

import argparse
import csv
from pathlib import Path
from random import Random

import mteqa
from mteqa.tasks.eqa.published.sqa3d import Sqa3d


def questions_in(data: Path) -> dict[str, list[str]]:
    express = (data / "questions" / "express.txt").read_text("utf-8").splitlines()
    with (data / "questions" / "hm-eqa.csv").open(encoding="utf-8") as file:
        hm_eqa = [row["question"] for row in csv.DictReader(file)]
    sqa3d = [entry.text for entry in Sqa3d().read(data / "sqa3d" / "dev")]
    return {"EXPRESS-Bench": express, "HM-EQA": hm_eqa, "SQA3D": sqa3d}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sqa3d", action="store_true", help="sample those, and not the others")
    options, readings = parser.parse_args(), {}
    for name, listed in questions_in(options.data).items():
        distinct, before = dict.fromkeys(filter(None, listed)), len(readings)
        for question in distinct:
            try:
                readings[name, question] = mteqa.parse(question)
            except mteqa.ParseError:
                continue
        programs = list(readings.values())[before:]
        looking = sum(any(i.op in ("look", "keep_if") for i in p.instructions) for p in programs)
        print(f"{name}: {len(programs)} of {len(distinct)} parse, {looking} of them with a look")
    pool = [key for key in readings if (key[0] == "SQA3D") == options.sqa3d]
    for name, question in Random(options.seed).sample(pool, options.sample):
        lines = (" ".join(line.split()) for line in str(readings[name, question]).splitlines())
        print(f"{question}\n    {'; '.join(lines)}")


if __name__ == "__main__":
    main()
