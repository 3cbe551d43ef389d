import gzip
import json
import shutil
from collections import Counter
from random import Random

import pytest
import shapely

import mteqa
from mteqa.tasks.eqa.balance import twins_by_string
from mteqa.tasks.eqa.inventory import Inventory, Place
from mteqa.tasks.eqa.templates import TEMPLATES
from mteqa.worlds.sources import house_to_json

FILES = ("card.json", "questions.jsonl", "houses.jsonl.gz")


def rows_of(folder):
    return [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]


def generate(houses, out, **options):
    return mteqa.generate(houses, out, **{"workers": 1, "progress": False, **options})


def test_every_string_has_equally_many_yes_and_no_and_each_type_is_capped(dataset):
    rows, card = rows_of(dataset), json.loads((dataset / "card.json").read_text())
    counts = Counter((row["question"], row["answer"]) for row in rows)
    assert all(counts[text, "yes"] == counts[text, "no"] for text, _ in counts)
    types = Counter(row["type"] for row in rows)
    assert len(types) == 6
    assert max(types.values()) == 12 * 8 // 6
    assert (card["by_type"], card["questions"], card["guessable"]) == (types, len(rows), False)
    assert card["answers"] == {"yes": len(rows) / 2, "no": len(rows) / 2}


def test_answers_and_margins_hold_in_the_houses(dataset):
    houses = {f"seed:{seed}": mteqa.load_house(f"seed:{seed}") for seed in range(12)}
    for row in rows_of(dataset):
        house, text = houses[row["house"]], row["question"]
        items = [house.objects[view["object"]] for view in row["best_views"]]
        assert all(item.volume >= 0.0005 and item.category in text for item in items)
        if "color" in row["type"]:
            holds = items[0].color == items[1].color
        elif "dist" in row["type"]:
            a, anchor, b = (shapely.Polygon(item.footprint) for item in items)
            gaps = [anchor.distance(a), anchor.distance(b)]
            assert min(gaps) < 0.2001
            assert max(gaps) > 1
            holds = (gaps[0] < gaps[1]) == ("closer" in text)
        else:
            rooms = sorted((text.find(f"the {r.type} "), r.area) for r in house.rooms)[-2:]
            a, b = [item.volume for item in items] or [area for _, area in rooms]
            assert max(a / b, b / a) > (1.5 if items else 1.4)
            holds = (a > b) == ("bigger" in text)
        assert row["answer"] == ("yes" if holds else "no")


def test_the_papers_spawn_is_ten_actions_from_a_target(dataset):
    rows = [row for row in rows_of(dataset) if row["type"] == "object_size_compare_inroom"][:12]
    exact = 0
    for row in rows:
        searches = [line for line in row["program"].splitlines() if "nav_object" in line]
        house, spawn = mteqa.load_house(row["house"]), row["spawns"]["paper"]
        room = row["program"].splitlines()[0]
        # Straight to the object: the room's own search is over before it takes a step.
        use = {"nav_room.select": lambda call: True, "nav_object.navigate": to_the_named_object}
        traces = [
            mteqa.run(f"{room}\n{each}", house, "oracle", use=use, spawn=spawn) for each in searches
        ]
        exact += any(abs(trace.steps - 10) <= 1 for trace in traces)
    assert exact == len(rows) == 12


@mteqa.module(privileged=True)
def to_the_named_object(call):
    if call.state is None:
        house = call.truth.house
        [item] = [
            each
            for each in house.objects
            if (each.category, house.rooms[each.room].type) == (call.phrase, call.args[1].phrase)
        ]
        route = call.truth.planner.route(call.truth.pose, item)
    else:
        route = call.state
    return mteqa.Move((*route.actions, "stop")[call.step], route, route.poses[-1])


def test_every_candidate_is_kept_or_rejected_for_one_cause():
    def house(kitchen, bedroom, office=None):
        areas = {"bedroom": bedroom, "kitchen": kitchen, "office": office}
        places = tuple(Place(name, area, ()) for name, area in areas.items() if area)
        return Inventory(places, Counter(), Counter())

    houses = [house(20, 10), house(20, 10), house(20, 10), house(10, 20, 10), house(10, 20)]
    twins, rejected = twins_by_string(TEMPLATES[5], dict(enumerate(houses)), 1, Random(0))
    assert len(twins) == 1
    assert +rejected == {
        "too close to call": 1,
        "asked in only one house of its split": 1,
        "thins out the commoner answer": 1,
        "over the cap of its type": 2,
    }


def test_the_same_seed_gives_the_same_bytes_with_any_number_of_workers(tmp_path):
    for name, seed, workers in ("a", 5, 1), ("b", 5, 2), ("c", 6, 1):
        generate("seed:0..3", tmp_path / name, seed=seed, workers=workers, per_house=12)
    a, b, c = ([(tmp_path / each / name).read_bytes() for name in FILES] for each in "abc")
    assert a == b
    assert a[1] != c[1]
    splits = {(row["house"], row["split"]) for row in rows_of(tmp_path / "a")}
    assert sorted(split for _, split in splits) == ["test", "train", "train", "val"]


def test_one_house_is_balanced_by_type_and_said_to_be_guessable(examples, tmp_path):
    card = generate(examples / "houses" / "flat.yaml", tmp_path)
    counts = Counter((row["type"], row["answer"]) for row in rows_of(tmp_path))
    assert len(counts) == 12
    assert all(counts[kind, "yes"] == counts[kind, "no"] for kind, _ in counts)
    assert card["guessable"]
    assert "guessable" in card["balance"]
    assert card["rejected"]["objects"]["too small"] >= 1
    assert mteqa.evaluate(tmp_path, "oracle", progress=False).accuracy == 1


def test_procthor_houses_give_a_dataset_that_the_oracle_answers(data, tmp_path):
    card = generate(data / "procthor" / "houses" / "mixed.jsonl.gz", tmp_path, per_house=6)
    assert card["questions"] > 60
    for spawn in "paper", "random":
        assert (
            mteqa.evaluate(tmp_path, "oracle", split="all", spawn=spawn, progress=False).accuracy
            == 1
        )


def test_a_house_that_comes_twice_cannot_fall_into_two_splits(flat, tmp_path):
    (tmp_path / "twice.jsonl").write_text(f"{house_to_json(flat)}\n" * 2)
    card = generate(tmp_path / "twice.jsonl", tmp_path / "out", per_house=6)
    assert (card["houses"], card["rejected"]["houses"]) == (1, {"the same as an earlier one": 1})


def test_a_dataset_outlives_its_source_and_notices_every_change(examples, tmp_path):
    source, moved = tmp_path / "flat.yaml", tmp_path / "moved"
    shutil.copy(examples / "houses" / "flat.yaml", source)
    generate(source, tmp_path / "made", per_house=6)
    (tmp_path / "made").rename(moved)
    source.write_text(source.read_text().replace("blue", "pink"))
    with pytest.warns(mteqa.HouseWarning, match="flat.yaml has changed"):
        mteqa.evaluate(moved, "oracle", progress=False)
    source.unlink()
    assert mteqa.evaluate(moved, "oracle", progress=False).accuracy == 1

    stored = moved / "houses.jsonl.gz"
    stored.write_bytes(gzip.compress(gzip.decompress(stored.read_bytes()).replace(b"blue", b"red")))
    with pytest.raises(mteqa.HouseError, match="has changed"):
        mteqa.evaluate(moved, "oracle", progress=False)
    questions = moved / "questions.jsonl"
    questions.write_text(questions.read_text().replace('"yes"', '"no"', 1))
    with pytest.raises(mteqa.FileError, match="has changed since it was generated"):
        mteqa.evaluate(moved, "oracle", progress=False)


def test_nothing_is_overwritten_unasked_and_a_failure_leaves_the_old_dataset(tmp_path):
    out = tmp_path / "out"
    generate("seed:0", out, per_house=6)
    before = [(out / name).read_bytes() for name in FILES]
    with pytest.raises(mteqa.FileError, match="--overwrite"):
        generate("seed:1", out)
    (tmp_path / "bare.yaml").write_text("rooms: [{name: kitchen, rect: [0, 0, 3, 3]}]")
    with pytest.raises(mteqa.HouseError, match="No question can be asked"):
        generate(tmp_path / "bare.yaml", out, overwrite=True)
    assert [(out / name).read_bytes() for name in FILES] == before
    assert generate("seed:1", out, per_house=6, overwrite=True)["house_list"][0]["name"] == "seed:1"
