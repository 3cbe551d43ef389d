"""Export a dataset's houses, read them back through habitat-sim, and compare reference answers.

python benchmarks/round_trip.py DATASET
"""

import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import mteqa
from mteqa.tasks.eqa.dataset import read_dataset
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulators.habitat.export import export_house


def main(folder):
    dataset, asked, same = read_dataset(Path(folder)), Counter(), Counter()
    for name, questions in groupby(dataset.questions, lambda each: each.house):
        house = dataset.house(name)
        with TemporaryDirectory() as scratch:
            scene = export_house(house, Path(scratch), Renderer())
            again = mteqa.load_house(f"habitat:{scene}", scene_dataset=scratch)
        for each in questions:
            asked[each.type] += 1
            same[each.type] += mteqa.reference(each.program, again) == each.answer
        for a, b in zip(house.objects, again.objects, strict=True):
            for field in "category", "room", "color", "parent", "enclosed":
                asked[f"objects' {field}"] += 1
                same[f"objects' {field}"] += getattr(a, field) == getattr(b, field)
    for kind in sorted(asked):
        print(f"{kind}: {same[kind]} of {asked[kind]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
