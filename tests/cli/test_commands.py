import json
import subprocess
import sys

import pytest
from PIL import Image

QUESTION = "Is the bed in the bedroom bigger than the toilet in the bathroom?"
OPS = ["nav_room", "nav_object", "query"] * 2 + ["compare"]


@pytest.fixture
def home(examples):
    return examples / "houses" / "flat.yaml"


def test_ask_prints_the_program_each_instruction_and_the_answer(cli, data):
    house = data / "procthor" / "houses" / "four-rooms.json"
    ran = cli("ask", QUESTION, "--house", house, "--agent", "oracle")
    lines = ran.out.splitlines()
    assert (ran.status, ran.err, lines[-1]) == (0, "", "yes")
    assert lines[1].split() == ["bed", "=", 'nav_object("bed",', "bedroom)", "#", "Object"]
    assert sum("oracle" in line for line in lines) == 7


def test_ask_as_json(cli, home):
    said = cli(
        "ask",
        "--agent=oracle",
        QUESTION,
        "--house",
        home,
        "--use",
        "4.select=oracle:noise=0",
        "--json",
    ).json
    assert (said["answer"], said["truth"]) == ("yes", "yes")
    assert [each["op"] for each in said["instructions"]] == OPS
    assert said["steps"] == sum(each["steps"] for each in said["instructions"]) > 0
    assert said["instructions"][4]["modules"] == {"navigate": "oracle", "select": "oracle:noise=0"}
    assert said["instructions"][2]["value"] == pytest.approx(1.6 * 1 * 2.1)


def test_what_parse_prints_is_a_program_that_checks_and_runs(cli, home, tmp_path):
    said = cli("parse", QUESTION, "--json").json
    assert [each["op"] for each in said["instructions"]] == OPS
    assert said["instructions"][1]["args"] == ["bed", "bedroom"]
    (tmp_path / "q.eqa").write_text(cli("parse", *QUESTION.split()).out)
    assert cli("check", tmp_path / "q.eqa", "--json")[:2] == (0, '{"errors": []}\n')
    assert (
        cli("run", "--agent=oracle", tmp_path / "q.eqa", "--house", home, "--json").json["answer"]
        == "yes"
    )


def test_every_example_program_runs(cli, examples, home):
    programs = list((examples / "programs").glob("*.eqa"))
    assert len(programs) >= 6
    for program in programs:
        said = cli("run", "--agent=oracle", program, "--house", home, "--json").json
        assert said["truth"] is not None
        assert said["answer"] == (None if program.stem == "containment" else said["truth"])


def test_check_lists_the_errors_of_every_file(cli, tmp_path):
    (tmp_path / "a.eqa").write_text('k = nav_room("kitchen")\nquery(k, color)\n')
    (tmp_path / "b.eqa").write_text('nav_room("kitchen"')
    ran = cli("check", tmp_path / "a.eqa", tmp_path / "b.eqa", "--json")
    first, second = ran.json["errors"]
    assert ran.status == 1
    assert (first["file"], first["line"], second["line"]) == (str(tmp_path / "a.eqa"), 2, 1)
    assert "expected" in first["message"]


def test_house_lists_and_draws(cli, home, tmp_path):
    said = cli("house", home, "--picture", tmp_path / "flat.png", "--json").json
    assert (len(said["rooms"]), len(said["objects"])) == (4, 32)
    assert len(Image.open(tmp_path / "flat.png").getcolors(2**24)) > 200


def test_generate_then_eval(cli, tmp_path):
    made = cli("generate", "--houses", "seed:0..2", "--out", tmp_path, "--per-house", 6, "--json")
    assert made.json["questions"] == sum(made.json["by_type"].values()) > 0
    said = cli(
        "eval", "--agent=oracle", tmp_path, "--split", "all", "--spawn", "random", "--json"
    ).json
    assert (said["n"], said["accuracy"], said["failed"]) == (made.json["questions"], 1, 0)
    assert "query" in said["privileged"]
    text = cli("eval", tmp_path, "--agent", "forward-only").out
    assert all(part in text for part in ("overall", "d_T", "SPL", "guessable"))


def test_bench_render_reports_a_rate(cli, data):
    said = cli("bench", "render", "--mesh", data / "render" / "house.glb", "--size", 8, "--json")
    assert (said.json["triangles"], said.json["size"]) == (9432, 8)
    assert said.json["slowest"] <= said.json["frames_per_second"] <= said.json["fastest"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["ask", QUESTION, "--house", "hosue.json"], 'Did you mean "house.json"?'),
        (["ask", QUESTION, "--house", "empty.json"], "is empty"),
        (["ask", QUESTION, "--house", "house.json"], "cut off"),
        (["ask", "Is the bed bigger than the yak?", "--house", "seed:7"], 'no "yak"'),
        (["ask", "Is the sink bigger than the bed?", "--house", "seed:7"], "Say which"),
        (["ask", "Is the bed much bigger?", "--house", "seed:7"], "^"),
        (["ask", QUESTION, "--house", "seed:7", "--agent", "orcle"], 'Did you mean "oracle"?'),
        (["ask", QUESTION, "--house", "seed:7", "--use", "query=x"], 'no module "x"'),
        (["ask", QUESTION, "--house", "seed:7", "--spawn", "papr"], 'Did you mean "paper"?'),
        (["run", "empty.json", "--house", "seed:7"], "is empty"),
        (["check", "absent.eqa"], "no such file"),
        (["house", "seed:7", "--picture", "plan.txt"], ".png"),
        (["generate", "--houses", "seed:0", "--out", "empty.json"], "is a file"),
        (["generate", "--houses", "seed:0", "--out", "x", "--splits", "1,1"], "three shares"),
        (["eval", "standrad"], 'Did you mean "standard"?'),
        (["eval", "standard", "--split", "tset"], 'Did you mean "test"?'),
        (["eval", "."], "not a dataset"),
    ],
)
def test_bad_input_gets_status_2_and_the_cause(cli, tmp_path, monkeypatch, arguments, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.json").write_text("")
    (tmp_path / "house.json").write_text('{"rooms": [{"id": "room|1", "floorPoly')
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert says in ran.err
    assert says in cli(*arguments, "--json").json["error"]


def test_a_module_that_prints_and_raises_leaves_the_json_clean(cli, home, tmp_path):
    (tmp_path / "loud.py").write_text("def query(call):\n    print('hello')\n    raise KeyError(3)")
    ran = cli(
        "ask",
        "--agent=oracle",
        QUESTION,
        "--house",
        home,
        "--use",
        f"query={tmp_path}/loud.py:query",
        "--json",
    )
    assert (ran.status, ran.json["answer"], ran.json["failed"]) == (1, None, True)
    assert "instruction 2" in ran.err
    assert "KeyError: 3 (loud.py, line 3)" in ran.err


def test_users_text_stays_text_in_the_terminal(cli, tmp_path):
    (tmp_path / "q.eqa").write_text('nav_object("[red]\\u001b[2Jbed")')
    ran = cli("run", "--agent=oracle", tmp_path / "q.eqa", "--house", "seed:7")
    assert "[red]\\x1b[2Jbed" in ran.err
    assert "\x1b" not in ran.err


def test_what_a_modules_subprocess_prints_stays_out_of_the_json(home, tmp_path):
    (tmp_path / "m.py").write_text(
        "import os\ndef yes(call):\n    return os.system('echo hi') == 0"
    )
    command = [
        sys.executable,
        "-m",
        "mteqa",
        "ask",
        QUESTION,
        "--agent=oracle",
        "--house",
        home,
        "--json",
    ]
    ran = subprocess.run([*command, "--use", f"compare={tmp_path}/m.py:yes"], capture_output=True)
    assert (json.loads(ran.stdout)["answer"], ran.stderr) == ("yes", b"hi\n")
