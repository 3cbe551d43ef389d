"""The two promises to users, held against what each release recorded (see record.py).

1. A program written against a release keeps working.
2. What a release stored opens whole, resumes and replays.

Neither these tests nor the recordings are edited to make a change pass.
"""

import inspect
import json
import tarfile
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import mteqa
from tests.release import surface

RELEASE = Path(__file__).with_name("0.1.0")
NAMES, OUTPUTS, MANUAL = (
    json.loads((RELEASE / f"{name}.json").read_text()) for name in ("names", "outputs", "manual")
)
FLAT = "examples/houses/flat.yaml"


def in_every_release(kind):
    """Each entry of the releases' recordings of one kind, with its key."""
    for path in sorted(Path(__file__).parent.glob(f"*/{kind}.json")):
        recorded = json.loads(path.read_text())
        for key, entry in recorded.items() if isinstance(recorded, dict) else enumerate(recorded):
            yield pytest.param(key, entry, id=f"{path.parent.name} {key}")


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Works in a folder with the release's examples, and with the files that it wrote."""
    with tarfile.open(RELEASE / "files.tar.xz") as packed:
        packed.extractall(tmp_path, filter="data")
    surface.relocate(tmp_path, surface.FOLDER_MARK, str(tmp_path))
    monkeypatch.chdir(tmp_path)


def command_that_wrote(name):
    [line] = [line for line in OUTPUTS if line.endswith(f"--out {name}")]
    return line


def episodes_in(folder):
    lines = Path(folder, "episodes.jsonl").read_text().splitlines()
    return {episode["id"]: episode for episode in map(json.loads, lines)}


@pytest.mark.parametrize(("name", "released"), list(in_every_release("names")))
def test_a_public_name_takes_the_arguments_that_it_took(name, released):
    found = surface.resolve(name)
    assert set(released.get("members", ())) <= set(dir(found))
    assert all(getattr(mteqa, base) in found.__mro__ for base in released.get("bases", ()))
    if released["parameters"] is None:
        return
    now = surface.parameters(found)
    named = [each for each in released["parameters"] if not each["kind"].startswith("VAR_")]
    for place, parameter in enumerate(named):
        [same] = [each for each in now if each["name"] == parameter["name"]]
        assert parameter["default"] in ("required", same["default"])
        if parameter["kind"] != "KEYWORD_ONLY":
            assert (now.index(same), same["kind"]) == (place, parameter["kind"])
    # A call that gives only what was required then must still be whole.
    required = {each["name"]: None for each in named if each["default"] == "required"}
    inspect.signature(found).bind(**required, **dict.fromkeys(released.get("keywords", ())))


@pytest.mark.parametrize(("command", "released"), list(in_every_release("flags")))
def test_a_command_keeps_its_flags_and_requires_no_new_one(command, released):
    now = surface.flags()[command]
    assert released.keys() <= now.keys()
    assert all(released.get(flag) for flag, required in now.items() if required)


@pytest.mark.parametrize("line", OUTPUTS)
def test_a_command_gives_the_status_keys_and_results_that_it_gave(line, files):
    released = OUTPUTS[line]
    status, printed = surface.run_command(f"{line} --overwrite" if "stores" in released else line)
    assert status == released["status"], printed
    now = surface.key_types(printed)
    assert released["keys"].keys() - now.keys() == set()
    assert [key for key, types in released["keys"].items() if set(types.split()) - now[key]] == []
    assert {key: printed[key] for key in released["results"]} == pytest.approx(released["results"])


@pytest.mark.parametrize("function", ["evaluate", "diagnose"])
def test_every_keyword_of_a_run_is_still_taken(function, files):
    keywords = dict.fromkeys(NAMES[f"mteqa:{function}"]["keywords"])
    keywords |= {"spawn": "paper", "limit": 1, "seed": 0, "batch": 2, "workers": 1}
    keywords |= {"overwrite": False, "progress": False, "language": ()}
    assert getattr(mteqa, function)("dataset", "oracle", **keywords).accuracy == 1


@pytest.mark.parametrize(("number", "released"), list(in_every_release("programs")))
def test_a_program_means_what_it_meant(number, released, files):
    assert str(mteqa.parse(released["text"])) == released["printed"]
    if released["answer"] is not None:
        assert mteqa.reference(released["text"], FLAT, spawn=(1, 1, 0)) == released["answer"]


@pytest.mark.parametrize("page", MANUAL)
def test_the_python_of_the_released_manual_runs(page, files):
    for code in MANUAL[page]:
        names = {}
        exec(code, names)
        assert len(names) > 1


def test_the_traces_of_the_other_tasks_keep_their_attributes():
    shared = {"steps", "privileged", "questions", "records", "measures", "verdict"}
    shared |= {"save", "report", "to_json"}
    traces = {
        "dialog": mteqa.play("seed:7", "oracle"),
        "success": mteqa.do("make coffee", "seed:3", "oracle"),
        "description": mteqa.describe("seed:0", "oracle", {"describe": "oracle"}, steps=10),
    }
    for own, trace in traces.items():
        assert {own, *shared} - set(dir(trace)) == set()


def test_a_stored_house_opens_whole(files):
    stored, house = json.loads(Path("house.json").read_text()), mteqa.load_house("house.json")
    assert [room.type for room in house.rooms] == [room["type"] for room in stored["rooms"]]
    for item, written in zip(house.objects, stored["objects"], strict=True):
        assert (item.category, item.color) == (written["category"], written["color"])
        assert (list(item.center), list(item.size)) == (written["center"], written["size"])


def test_a_stored_dataset_opens_whole(files):
    questions = map(json.loads, Path("dataset/questions.jsonl").read_text().splitlines())
    run = mteqa.evaluate("dataset", "oracle", split="all", progress=False)
    assert {each["id"]: (each["answer"], each["steps"]) for each in run.episodes()} == {
        each["id"]: (each["answer"], each["oracle_steps"]["paper"]) for each in questions
    }


def test_a_stored_trace_opens_whole(files):
    stored, opened = json.loads(Path("trace.json").read_text()), mteqa.load_trace("trace.json")
    for key in "answer", "truth", "steps", "spawn", "privileged", "program":
        assert opened.to_json()[key] == stored[key]
    for now, then in zip(opened.to_json()["instructions"], stored["instructions"], strict=True):
        assert {key: now[key] for key in then} == then


@pytest.mark.parametrize("folder", ["run", "own-run", "diagnosis"])
def test_every_episode_of_a_stored_run_replays(folder, files):
    for name, episode in episodes_in(folder).items():
        status, printed = surface.run_command(f"replay {folder} --episode {name}")
        assert (status, printed["same"]) == (0, True)
        assert (printed["answer"], printed["steps"]) == (episode["answer"], episode["steps"])


@pytest.mark.parametrize("folder", ["run", "own-run", "diagnosis"])
def test_a_half_finished_run_resumes_to_the_same_end(folder, files):
    line = command_that_wrote(folder).replace(f"--out {folder}", f"--out half-{folder}")
    status, printed = surface.run_command(line)
    stored = json.loads(Path(folder, "summary.json").read_text())
    assert (status, printed["resumed"]) == (0, 2)
    for key in "n", "accuracy", "forced_accuracy", "episode_length", "blame":
        assert printed.get(key) == pytest.approx(stored.get(key))
    resumed = episodes_in(f"half-{folder}")
    assert resumed.keys() == episodes_in(folder).keys()
    for name, episode in episodes_in(folder).items():
        for key in "answer", "steps", "spawn":
            assert resumed[name][key] == episode[key]


def test_a_half_made_dataset_resumes_to_the_same_questions(files):
    line = command_that_wrote("dataset").replace("--out dataset", "--out half-dataset")
    assert surface.run_command(line)[0] == 0
    resumed, whole = (Path(each, "questions.jsonl") for each in ("half-dataset", "dataset"))
    assert resumed.read_text() == whole.read_text()


def test_a_checkpoint_resumes_to_the_same_weights(files):
    [first_round] = Path("half-trained/log.jsonl").read_text().splitlines()
    mteqa.train("tiny.yaml", "half-trained", progress=False)
    assert Path("half-trained/log.jsonl").read_text().splitlines()[0] == first_round
    resumed, expected = (
        load_file(f"{folder}/checkpoints/imitation.safetensors")
        for folder in ("half-trained", "resumed-by-the-release")
    )
    for name in (name for name in expected if name.startswith("model/")):
        assert resumed[name] == pytest.approx(expected[name], abs=1e-4)


@pytest.mark.parametrize("folder", ["trained", "seq2seq"])
def test_a_finished_training_is_not_run_again(folder, files):
    stored = json.loads(Path(folder, "card.json").read_text())
    status, card = surface.run_command(command_that_wrote(folder))
    assert (status, card["seconds"]) == (0, stored["seconds"])


def test_stored_weights_of_a_score_open(files, pretrained):
    pretrained("sentence-transformers/all-MiniLM-L6-v2")
    line = "eed score descriptions.csv --metrics none --hes weights/hes.safetensors"
    status, printed = surface.run_command(line)
    assert (status, 0 <= printed["hes"] <= 1) == (0, True)
