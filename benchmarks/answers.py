"""Learning to name from answers alone, against full labels and against REINFORCE.

python -m benchmarks.answers --furniture DIR --out runs/answers

DIR is a kit of models that the perceiver has never seen, and has a radio.glb. In these houses half
of the vases and boxes are radios, for which the perceiver has no word. The same command resumes.
"""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path
from random import Random

from attrs import evolve

import mteqa
from mteqa.dsl.lexicon import plural
from mteqa.tasks.eqa.training.answers.surveys import Surveyor
from mteqa.worlds.sources.stored import write_house

SPLITS = {"train": range(120), "val": range(600, 630)}
NETWORK = Path(__file__).parents[1] / "examples" / "models" / "own_namer.py"
SETTINGS = {
    "adapting": {},
    "from nothing": {"forget": True, "learning_rate": 0.004},
    "own network": {"network": f"{NETWORK}:Namer", "learning_rate": 0.002},
}
METHODS = ("exact", "reinforce", "labels")
FIGURES = ("category", "color", "new_word_recall", "new_word_precision", "answers")


def with_radios(house, random):
    holders = {item.parent for item in house.objects}
    objects = [
        evolve(item, category="radio")
        if item.category in ("vase", "box") and item.id not in holders and random.random() < 0.5
        else item
        for item in house.objects
    ]
    return evolve(house, objects=tuple(objects))


def questions_about(house, categories, random):
    """In each room that can be named: counts of what is there and of some things that are not, and
    the colour of whatever is the only one of its kind."""
    types = Counter(room.type for room in house.rooms)
    for room in (room for room in house.rooms if types[room.type] == 1):
        counts = Counter(item.category for item in house.objects if item.room == room.id)
        for category in sorted({*counts, *random.sample(categories, 4), "radio"}):
            yield f"How many {plural(category)} are in the {room.type}?"
            if counts[category] == 1:
                yield f"What color is the {category} in the {room.type}?"


def write_questions(folder):
    random, rows = Random(0), []
    houses = {
        (split, seed): with_radios(mteqa.load_house(f"seed:{seed}"), random)
        for split, seeds in SPLITS.items()
        for seed in seeds
    }
    categories = sorted({item.category for house in houses.values() for item in house.objects})
    for (split, seed), house in houses.items():
        write_house(house, folder / "houses" / f"{seed}.json")
        for question in questions_about(house, categories, random):
            try:
                rows.append(
                    (question, f"houses/{seed}.json", mteqa.reference(question, house), split)
                )
            except mteqa.InputError:
                continue
    with (folder / "questions.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("question", "house", "answer", "split"), *rows])
    print(Counter(row[-1] for row in rows))


def share_walks():
    """Every run would walk the same way through each house, so that is done only once."""
    walk, surveys = Surveyor.survey, {}

    def survey(surveyor, house, key):
        if key not in surveys:
            surveys[key] = walk(surveyor, house, key)
        return surveys[key]

    Surveyor.survey = survey


def curve_of(folder, name, settings):
    """The figures on the validation houses after each round, and the line of the card."""
    (folder / f"{name}.yaml").write_text(json.dumps({"data": "questions.csv", "answers": settings}))
    card = mteqa.train(folder / f"{name}.yaml", folder / name)
    lines = map(json.loads, (folder / name / "log.jsonl").read_text().splitlines())
    return [{key: line.get(f"validation/{key}", 0) for key in FIGURES} for line in lines], card


def draw(curves, path):
    import matplotlib.pyplot as plt

    settings = list(dict.fromkeys(setting for setting, _ in curves))
    figure, axes = plt.subplots(
        2, len(settings), figsize=(9, 5), sharex=True, sharey="row", squeeze=False
    )
    labels = {"exact": "answers, exact", "reinforce": "answers, REINFORCE", "labels": "full labels"}
    for (setting, method), curve in curves.items():
        for row, key in enumerate(("category", "color")):
            own = axes[row, settings.index(setting)]
            own.plot(
                range(1, len(curve) + 1),
                [100 * point[key] for point in curve],
                ".-",
                label=labels[method],
            )
            own.set(ylim=(0, 102), title="" if row else setting, xlabel="round" if row else "")
    axes[0, 0].set_ylabel("categories right, %")
    axes[1, 0].set_ylabel("colours right, %")
    axes[1, 0].legend(loc="lower right")
    figure.tight_layout()
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--furniture", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--settings", nargs="+", choices=list(SETTINGS), default=list(SETTINGS))
    flags = parser.parse_args()
    (flags.out / "houses").mkdir(parents=True, exist_ok=True)
    if not (flags.out / "questions.csv").exists():
        write_questions(flags.out)
    share_walks()
    shared = {"furniture": str(flags.furniture.resolve()), "rounds": flags.rounds}
    runs = {("untrained", "labels"): {"rounds": 1, "learning_rate": 1e-12}}
    runs |= {(name, method): SETTINGS[name] for name in flags.settings for method in METHODS}
    curves = {}
    print(f"{'':24}", *(f"{key:>18}" for key in FIGURES), "seconds")
    for (name, method), settings in runs.items():
        folder = f"{name}-{method}".replace(" ", "-")
        curves[name, method], card = curve_of(
            flags.out, folder, shared | settings | {"method": method}
        )
        figures = (f"{100 * card['validation'].get(key, 0):18.1f}" for key in FIGURES)
        print(f"{name + ', ' + method:24}", *figures, round(card["seconds"]), flush=True)
    del curves["untrained", "labels"]
    draw(curves, flags.out / "curves.png")
