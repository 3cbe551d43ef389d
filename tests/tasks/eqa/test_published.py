"""Published benchmarks: small files in their formats with known scores, and the real ones."""

import csv
import json
import math
import shutil

import pytest

import mteqa

UPRIGHT = [1, 0, 0, 0, 1, 0, 0, 0, 1]


def write(path, value):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(value))


@pytest.fixture
def vsi(tmp_path):
    def box(x, y, side):
        return {"centroid": [x, y, 0.5], "axesLengths": [side, 1, 1], "normalizedAxes": UPRIGHT}

    boxes = {"sofa": [box(0, 0, 2)], "tv": [box(0, 3, 1)], "chair": [box(3, 0, 1), box(5, 0, 1)]}
    scene = {"object_bbox": boxes | {"stove": [box(-3, 1, 1)]}, "room_size": 20.0}
    write(tmp_path / "meta_info" / "scannet_meta_info_val.json", {"one": scene})
    sides = "If I am standing by the sofa and facing the tv, is the stove to my left or right?"
    asked = [
        ("object_counting", "How many chair(s) are in this room?", "2", None),
        ("room_size_estimation", "What is the size of this room (in square meters)?", "25", None),
        ("object_rel_direction_easy", sides, "B", ["A. right", "B. left"]),
        ("object_rel_direction_hard", sides, "A", ["A. right", "B. left"]),
        ("route_planning", "Fill in the route.", "A", ["A. Turn left", "B. Turn right"]),
    ]
    keys = "question_type", "question", "ground_truth", "options"
    rows = (
        dict(zip(keys, row, strict=True), id=at, scene_name="one") for at, row in enumerate(asked)
    )
    (tmp_path / "questions.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return tmp_path / "questions.jsonl"


def test_vsi_bench_is_scored_by_its_own_metric(vsi, cli, tmp_path):
    out = tmp_path / "predictions.jsonl"
    found = cli("eval", vsi, "--agent", "reference", "--predictions", out, "--json").json
    # 20 for 25 is out by a fifth, which passes seven of the ten thresholds.
    assert found["by_type"]["room_size_estimation"]["score"] == pytest.approx(0.7)
    assert found["score"] == pytest.approx((1 + 0.7 + (1 + 0) / 2 + 0) / 4)
    assert (found["n"], found["coverage"]) == (5, 0.8)
    assert found["accuracy_covered"] == pytest.approx(2.7 / 4)
    assert found["reasons"] == {"The language has no routes.": 1}
    assert found["privileged"]
    predictions = [json.loads(line)["prediction"] for line in out.read_text().splitlines()]
    assert predictions == ["2", "20.0", "B", "B", ""]


def test_a_published_run_is_kept_reported_and_replayed(vsi, cli, tmp_path):
    run, page = tmp_path / "run", tmp_path / "report.html"
    assert cli("eval", vsi, "--agent", "oracle", "--out", run, "--report", page).status == 0
    assert "VSI-Bench" in page.read_text()
    replayed = cli("replay", run, "--episode", "0", "--json").json
    assert (replayed["answer"], replayed["same"]) == (2, True)
    assert replayed["steps"] > 0


@pytest.mark.parametrize(
    ("heading", "alignment", "side"), [(90, 0, "right"), (270, 0, "left"), (0, 90, "right")]
)
def test_sqa3d_is_asked_from_its_pose(examples, tmp_path, cli, heading, alignment, side):
    """The pose is the middle of the study, whose bookshelf is at its +x end."""
    sin, cos = math.sin(math.radians(alignment)), math.cos(math.radians(alignment))
    matrix = [cos, -sin, 0, 0, sin, cos, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    study = json.loads((examples / "houses" / "study.json").read_text())
    write(tmp_path / "boxes.json", {"one": study | {"axis_alignment": matrix}})
    asked = {
        "Is the bookshelf on my left or right?": side,
        "How many couches are there?": "one",
        "Is the monitor turned on?": "no",
    }
    half = math.radians(heading - 180) / 2
    pose = {"rotation": {"_z": math.sin(half), "_w": math.cos(half)}, "position": {"x": 0, "y": 0}}
    situation = {"scene_id": "one", "situation": "I have just come in."}
    questions = [situation | {"question_id": at, "question": e} for at, e in enumerate(asked)]
    answers = [
        pose | {"question_id": at, "answers": [{"answer": each}]}
        for at, each in enumerate(asked.values())
    ]
    folder, out = tmp_path / "test", tmp_path / "predictions.json"
    write(folder / "v1_balanced_questions_test_scannetv2.json", {"questions": questions})
    write(folder / "v1_balanced_sqa_annotations_test_scannetv2.json", {"annotations": answers})
    found = cli("eval", folder, "--agent", "reference", "--predictions", out, "--json").json
    assert (found["n"], found["accuracy_covered"]) == (3, 1)
    assert found["score"] == found["coverage"] == pytest.approx(2 / 3)
    assert [each["answer"] for each in json.loads(out.read_text())] == [side, "one", ""]


def test_hm_eqa_loads_with_its_choices(examples, tmp_path, cli):
    (tmp_path / "houses").mkdir()
    shutil.copy(examples / "houses" / "flat.yaml", tmp_path / "houses" / "00001-flat.yaml")
    file, out = tmp_path / "questions.csv", tmp_path / "predictions.csv"
    file.write_text(
        "scene,floor,question,choices,answer,label\n"
        "00001-flat,0,What color is the sofa?,\"['Red', 'Blue']\",B,identification\n"
        "00001-flat,0,Is there a piano?,\"['(Do not choose this)', 'Yes', 'No']\",C,existence\n"
        "00001-flat,0,What color is the bed?,\"['Red', 'Green']\",A,identification\n"
    )
    flags = "--houses", tmp_path / "houses", "--agent", "oracle", "--predictions", out
    assert cli("eval", file, *flags, "--json").json["score"] == pytest.approx(2 / 3)
    rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
    assert [row["prediction"] for row in rows] == ["B", "C", ""]


def test_a_sample_of_the_real_vsi_bench(data):
    run = mteqa.evaluate(data / "vsi" / "questions.jsonl", "reference", limit=400, progress=False)
    assert run.summary["accuracy_covered"] > 0.95


def test_a_sample_of_the_real_sqa3d(data):
    run = mteqa.evaluate(data / "sqa3d" / "dev", "reference", limit=400, progress=False)
    assert run.summary["coverage"] > 0.4
    assert run.summary["accuracy_covered"] > 0.6 > run.summary["blind_covered"]
