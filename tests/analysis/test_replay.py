import json
import shutil

import pytest

import mteqa

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"
MODULES = """
import mteqa

def diary(call):
    return (call.state or 0) + 1

@mteqa.module(memory=diary)
def steps(call):
    return float(call.memory)

def featured(call):
    return mteqa.Reading(1.0, features={"mine": call.phrase})

def by_features(call):
    return call.args[0].features.get("mine") == "bed"
"""


@pytest.fixture
def here(tmp_path, monkeypatch, examples):
    monkeypatch.chdir(tmp_path)
    shutil.copy(examples / "houses" / "flat.yaml", tmp_path)
    (tmp_path / "mine.py").write_text(MODULES)
    return tmp_path


def ask(cli, *flags):
    return cli(
        "ask",
        "--agent=oracle",
        QUESTION,
        "--house",
        "flat.yaml",
        "--save",
        "t.json",
        "--json",
        *flags,
    )


def test_a_saved_trace_loads_whole_and_replays_without_its_house(cli, here):
    asked = ask(cli, "--use", "3.navigate=random-walk", "--use", "query=oracle:noise=0.5").json
    (here / "flat.yaml").unlink()
    assert mteqa.load_trace("t.json").to_json() == asked
    again = cli("replay", "t.json", "--json")
    assert (again.status, again.json["same"]) == (0, True)
    assert again.json["instructions"] == asked["instructions"]


def test_what_ask_printed_replays_only_in_the_same_house(cli, here):
    (here / "printed.json").write_text(ask(cli).out)
    assert cli("replay", "printed.json").status == 0
    (here / "flat.yaml").rename("moved.yaml")
    assert "name it with --house" in cli("replay", "printed.json").err
    assert cli("replay", "printed.json", "--house", "moved.yaml").status == 0
    assert "not the house" in cli("replay", "printed.json", "--house", "seed:7").err


def test_going_on_keeps_the_earlier_instructions_and_beats_any_stored_binding(cli, here):
    asked = ask(cli, "--use", "0.navigate=random-walk", "--use", "3.navigate=forward-only").json
    flags = "--from", 3, "--use", "navigate=oracle", "--save", "u.json", "--json"
    again = cli("replay", "t.json", *flags).json
    assert again["instructions"][:3] == asked["instructions"][:3]
    assert again["instructions"][3]["modules"]["navigate"] == "oracle"
    assert again["first_difference"] == 3
    assert cli("replay", "u.json", "--json").json["same"]


def test_a_new_modules_memory_has_seen_the_stored_steps(cli, here):
    steps = ask(cli).json["steps"]
    again = mteqa.replay("t.json", use={"query": "mine.py:steps"}, start=5)
    assert again.records[5].value.value == steps + 1
    assert again.modules[2] == {"query": "oracle"}


def test_features_are_regained_for_a_later_comparator(cli, here):
    ask(cli, "--use", "query=mine.py:featured", "--use", "compare=mine.py:by_features")
    assert mteqa.replay("t.json", start=6, trust=True).answer == "yes"


def test_a_trace_runs_no_python_unless_it_is_trusted(cli, here):
    ask(cli, "--use", "query=mine.py:featured")
    (here / "mine.py").write_text(f"open({str(here / 'ran')!r}, 'w')\n{MODULES}")
    mteqa.load_trace("t.json").report("t.html")
    refused = cli("replay", "t.json")
    assert (refused.status, "mine.py" in refused.err, "--trust" in refused.err) == (2, True, True)
    assert not (here / "ran").exists()
    assert (cli("replay", "t.json", "--trust").status, (here / "ran").exists()) == (0, True)


def test_a_module_that_has_changed_or_gone_is_reported(cli, here):
    ask(cli, "--use", "query=mine.py:featured")
    (here / "mine.py").write_text(MODULES.replace("1.0", "2.0"))
    changed = cli("replay", "t.json", "--trust")
    assert (changed.status, "instruction 2 did not repeat" in changed.err) == (1, True)
    (here / "mine.py").unlink()
    assert "--use" in cli("replay", "t.json").err
    assert cli("replay", "t.json", "--use", "query=oracle").status == 0
    assert cli("replay", "t.json", "--agent", "oracle", "--from", 4).status == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--from", 7], "instructions 0 to 6"),
        (["--use", "9=oracle"], "matches nothing"),
        (["--episode", 1], "is a file"),
        (["--save", "t.json"], "what is being read"),
        (["--report", "page.pdf"], "should end in .html"),
    ],
)
def test_bad_flags_are_refused(cli, here, flags, words):
    ask(cli)
    ran = cli("replay", "t.json", *flags)
    assert (ran.status, words in ran.err) == (2, True)


def test_a_trace_that_lacks_any_part_is_refused_or_still_read(cli, here):
    ask(cli)
    whole, refused = json.loads((here / "t.json").read_text()), 0
    for key in whole:
        for damaged in {k: v for k, v in whole.items() if k != key}, whole | {key: [[]]}:
            (here / "bad.json").write_text(json.dumps(damaged))
            status = cli("replay", "bad.json").status
            assert status in (0, 1, 2)
            refused += status == 2
    assert refused >= 20


def test_every_episode_of_a_run_replays_as_it_was(cli, dataset, tmp_path):
    use = {"select": "oracle:noise=0.2", "equal_color": "oracle:noise=0.5"}
    run = mteqa.evaluate(dataset, "oracle", use=use, limit=8, out=tmp_path, progress=False)
    for result in run.episodes():
        again = cli("replay", tmp_path, "--episode", result["id"], "--json").json
        assert again["same"]
        assert (again["answer"], again["failure"]) == (result["answer"], result["failure"])
    assert "For example, --episode" in cli("replay", tmp_path).err


def test_a_run_of_a_file_named_by_a_relative_path_replays_from_elsewhere(cli, here, monkeypatch):
    (here / "q.csv").write_text(f"question,house\n{QUESTION},flat.yaml\n")
    cli("eval", "--agent=oracle", "q.csv", "--out", "run")
    monkeypatch.chdir(here / "run")
    assert cli("replay", ".", "--episode", "row-00001").status == 0
