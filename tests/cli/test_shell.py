import json

import pytest
from click.testing import CliRunner

import mteqa
from mteqa.cli import app


@pytest.fixture
def shell(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(script, *flags):
        house = str(examples / "houses" / "flat.yaml")
        return CliRunner().invoke(
            app,
            ["shell", "--agent=oracle", "--house", house, *flags],
            script,
            catch_exceptions=False,
        )

    return run


def test_each_statement_runs_at_once_from_where_the_last_ended(shell, flat):
    ran = shell(
        'def hue(name):\n  query(nav_object(name), color)\n\na = hue("bed")\n'
        'equal(a,\n  hue("sofa"))\nHow many sinks are there?\n:save all.eqa\n:save all.json\n'
    )
    assert ran.exit_code == 0
    values = [line.split()[-1] for line in ran.stdout.splitlines() if line[0].isdigit()]
    assert values == ["bedroom", "blue", "room", "blue", "yes", "found", "2"]
    whole = mteqa.run("all.eqa", flat, "oracle")
    assert [r.actions for r in mteqa.load_trace("all.json").records] == [
        r.actions for r in whole.records
    ]


def test_a_mistake_or_an_undo_leaves_the_rest_as_it_was(shell):
    ran = shell(
        'k = nav_room("kitchen")\nquery(k, color)\nnav_object("zebra")\n:hlep\n'
        'b = nav_room("bedroom")\n:undo\nb = query(k, size)\n',
        "--json",
    )
    assert (ran.exit_code, ran.stderr.count("error: ")) == (1, 3)
    assert "line 2" not in ran.stderr
    found = json.loads(ran.stdout)
    assert found["program"] == 'k = nav_room("kitchen")\nb = query(k, size)\n'
    assert found["trace"]["answer"] == pytest.approx(3.6 * 4.2)


def test_a_module_bound_later_remembers_the_walk_so_far_and_replays(shell, cli, tmp_path):
    (tmp_path / "m.py").write_text(
        "def tally(call): return (call.state or 0) + 1\n"
        "def steps(call): return float(call.memory)\nsteps.memory = tally\n"
    )
    script = 'b = nav_room("bathroom")\nquery(b, size)\n:use query=m.py:steps\nquery(b, size)\n'
    trace = json.loads(shell(f"{script}:save t.json\n", "--json").stdout)["trace"]
    assert [each["value"] for each in trace["instructions"][1:]] == [9, trace["steps"] + 1]
    assert cli("replay", "t.json", "--trust").status == 0


def test_the_perceiver_cannot_change_under_a_map(shell):
    ran = shell(
        ':use perceive=oracle\nnav_room("bedroom")\n:use perceive=mapper\n', "--agent=mapper"
    )
    assert "perceive=oracle" in ran.stdout
    assert "Bind it before the first statement" in ran.stderr
