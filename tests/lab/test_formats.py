"""What each release stored opens in this one. The files in tests/formats are never rewritten:
a new version of a format gets a new folder. Their weights are constants, to pack small."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

import mteqa
from mteqa.files.tensors import read_tensors, write_tensors
from mteqa.modules.mapper.weights import read_mapper
from mteqa.tasks.chores.modules.weights import read_elba
from mteqa.tasks.description.hes import read_hes
from mteqa.tasks.description.metrics import EMBEDDER
from mteqa.tasks.description.modules.weights import read_explorer
from mteqa.tasks.dialog.modules.weights import read_seq2seq
from tools.fuzz.readers import resume_checkpoint

FORMATS = Path(__file__).parents[1] / "formats"
QUESTION = "Is the bed bigger than the toilet?"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.copytree(FORMATS / "v1", tmp_path, dirs_exist_ok=True)
    shutil.copytree(FORMATS / "v2", tmp_path / "v2")
    monkeypatch.chdir(tmp_path)
    for each in tmp_path.glob("weights/*.gz"):
        Path(each.stem).write_bytes(gzip.decompress(each.read_bytes()))
    for each in tmp_path.glob("v2/*/*.gz"):
        each.with_suffix("").write_bytes(gzip.decompress(each.read_bytes()))


def test_every_format_that_is_read_back_has_a_file():
    source = (each.read_text() for each in Path(mteqa.__file__).parent.rglob("*.py"))
    named = {name for text in source for name in re.findall(r'"(mteqa-[a-z0-9]+)"', text)}
    files = (each.read_bytes() for each in Path().rglob("*.*") if each.suffix != ".gz")
    found = {name.decode() for each in files for name in re.findall(rb"mteqa-[a-z0-9]+", each)}
    # The first is the package's own, and the second is made again if it cannot be read.
    assert named - found == {"mteqa-words", "mteqa-lessons"}


def test_a_house():
    house = mteqa.load_house("house.json")
    assert len(house.objects) == len(json.loads(Path("house.json").read_text())["objects"])
    assert mteqa.reference(QUESTION, house) == "yes"


def test_a_dataset():
    run = mteqa.evaluate("dataset", "oracle", progress=False)
    assert (run.n, run.accuracy) == (12, 1)


def test_a_run():
    episodes = [json.loads(each) for each in Path("run/episodes.jsonl").read_text().splitlines()]
    assert mteqa.compare("run", "run")["n"] == len(episodes) == 3
    assert [mteqa.load_trace("run", e["id"]).steps for e in episodes] == [
        each["steps"] for each in episodes
    ]


def test_a_trace():
    written, trace = json.loads(Path("trace.json").read_text()), mteqa.load_trace("trace.json")
    assert trace.to_json()["instructions"] == written["instructions"]
    assert mteqa.replay(trace, start=3).answer == written["answer"]


@pytest.mark.filterwarnings("ignore:.*was begun with mapper-flat")
def test_what_the_first_releases_mapper_left_replays_and_resumes(cli, monkeypatch):
    monkeypatch.chdir("mapper")
    assert cli("replay", "trace.json", "--json").json["same"]
    assert cli(
        "replay",
        "run",
        "--episode",
        json.loads(Path("run/episodes.jsonl").read_text())["id"],
        "--json",
    ).json["same"]
    for resumed in 1, 2:
        run = cli("eval", "q.csv", "--spawn", "random", "--out", "run", "--json").json
        assert (run["agent"], run["resumed"], run["accuracy"]) == ("mapper-flat", resumed, 1)


def test_a_run_and_a_trace_of_version_2(cli):
    [episode] = [
        json.loads(each) for each in Path("v2/run/episodes.jsonl").read_text().splitlines()
    ]
    assert cli("replay", "v2/run", "--episode", episode["id"], "--json").json["same"]
    assert cli("replay", "v2/coffee.json", "--json").json["same"]


def test_the_weights_of_a_users_own_kind():
    trace = mteqa.run(
        "What color is the bed?", "house.json", "oracle", ["query=v2/kind:trust=true"]
    )
    assert trace.answer == "red"


def test_a_mapper_of_version_2():
    mapper = read_mapper(Path("v2/answers/mapper.safetensors"), mteqa.Body(), "cpu")
    assert mapper.perceiver.eyes.design.name == "shape"


def test_a_users_network_that_learned_from_answers_on_another_machine():
    trace = mteqa.run('nav_object("bed")', "house.json", "v2/answers:trust=true", spawn="paper")
    assert (trace.error, trace.privileged) == (None, ())


@pytest.mark.parametrize("name", ["agent", "mapper"])
def test_an_agents_weights(name):
    trace = mteqa.run('nav_object("bed")', "house.json", f"./{name}.safetensors", spawn="paper")
    assert (trace.error, trace.privileged) == (None, ())


def test_the_weights_of_the_other_tasks(pretrained):
    pretrained(EMBEDDER)
    assert read_elba(Path("elba.safetensors"), None, "cpu").digest
    assert read_explorer(Path("explorer.safetensors")).digest
    assert read_seq2seq(Path("seq2seq.safetensors"), "cpu").digest
    assert 0 <= read_hes(Path("hes.safetensors")).score("A bed.", ["A bed."]) <= 1


def test_a_checkpoint():
    line = resume_checkpoint()
    assert (line["round"], line["best_round"], line["validation"]) == (2, 1, {"score": 0.5})


def test_a_checkpoint_whose_scores_are_gone_is_refused():
    path = Path("checkpoint.safetensors")
    tensors, header = read_tensors(path, "mteqa-checkpoint", 1)
    header["progress"]["validation"] = {}
    write_tensors(path, tensors, header)
    with pytest.raises(mteqa.MteqaError, match=r"damaged.*no score"):
        resume_checkpoint()


@pytest.mark.parametrize(
    "spoil", [lambda each: -each, lambda each: each * 0, lambda each: each[1:]]
)
def test_a_mapper_with_impossible_priors_is_refused(spoil):
    path = Path("mapper.safetensors")
    tensors, header = read_tensors(path, "mteqa-mapper", 1)
    write_tensors(path, tensors | {"priors/presence": spoil(tensors["priors/presence"])}, header)
    with pytest.raises(mteqa.MteqaError, match="the prior presence is impossible"):
        read_mapper(path, mteqa.Body(), "cpu")


@pytest.mark.parametrize("line", [[-1, 0], [1e9, 0], [1, -1e9], ["1", 0], [1, None]])
def test_a_mapper_with_an_impossible_calibration_is_refused(line):
    path = Path("mapper.safetensors")
    tensors, header = read_tensors(path, "mteqa-mapper", 1)
    write_tensors(path, tensors, header | {"calibration": {"compare": line}})
    with pytest.raises(mteqa.MteqaError, match="is damaged"):
        read_mapper(path, mteqa.Body(), "cpu")


def test_a_house_of_version_2():
    house = mteqa.load_house("v2/house.json")
    assert json.loads(Path("v2/house.json").read_text())["version"] == 2
    assert (house.complete, house.rooms[0].area) == (False, 14)
    assert mteqa.reference("What is the longest side of the ladder?", house) == pytest.approx(2)
    with pytest.raises(mteqa.ReferentError):
        mteqa.reference("What color is the ladder?", house)
