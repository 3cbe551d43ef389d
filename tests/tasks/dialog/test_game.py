import io
import json
from random import Random

import pytest

import mteqa
from mteqa.modules.asking.giving_directions import Spot, Way, tell
from mteqa.tasks.dialog.modules.directions import steps_in
from mteqa.tasks.dialog.prompts import farthest, prompts_in
from mteqa.worlds.simulators.graphs.scans import Scans


@pytest.fixture
def hall(graphs, written, tmp_path):
    """Sinks at the ends of the two wings."""
    written({"hall": {"1": ["w2"], "2": ["e2"], "3": ["d"]}}, "house_region_to_panorama.json")
    written({"hall": {"sink": ["1", "2"], "bed": ["3"]}}, "house_obj_regions.json")
    return {"graphs": graphs, "regions": tmp_path}


def test_a_prompt_starts_far_from_every_room_with_its_target(hall):
    prompts = prompts_in("hall", Scans(hall["graphs"]), hall["regions"])
    assert prompts == [("hall", "sink", "a", ("w2",)), ("hall", "sink", "a", ("e2",))]
    assert farthest(Scans(hall["graphs"]).graph("hall"), [["a", "b"], ["e2"]]) == "w2"


def test_prompts_in_a_scan_are_cvdns(data):
    released = json.loads((data / "ndh" / "house_target_tuple.json").read_text())["r1Q1Z4BcV1o"]
    ours = prompts_in("r1Q1Z4BcV1o", Scans(data / "ndh" / "connectivity"))
    assert len(ours) == len(released)
    for target, _, _, goals, _ in released:
        assert any(each.target == target and {*goals} <= {*each.goals} for each in ours)


@pytest.mark.parametrize("seed", range(20))
def test_the_guide_tells_turns_and_stairs_in_order(seed):
    places = [(0, 0, 0), (0, 2, 0), (-2, 2, 0), (-4, 2, 1), (-4, 4, 1)]
    way = Way(0, tuple(Spot(each, (), None) for each in places), False)
    steps = steps_in(tell(way, "sink", Random(seed)))
    assert steps == ["go_ahead", "turn(left)", "climb(up)", "turn(right)"]


def test_the_follower_wins_in_a_house_and_the_game_is_kept(cli, tmp_path):
    game, instances = tmp_path / "game.json", tmp_path / "instances.json"
    found = cli("cvdn", "play", "--house", "seed:7", "--out", game, "--json").json
    [kept] = json.loads(game.read_text())
    assert (found["success"], kept["generated"]) == (1, True)
    assert kept["nav_steps"][-1] in kept["end_panos"]
    assert len(kept["dialog_history"]) == 2 * found["questions"] > 0
    assert len(kept["stop_history"]) == found["questions"] + 1
    assert cli("ndh", "extract", game, "--out", instances).status == 0
    summary = mteqa.run_ndh(instances, "shortest", progress=False)
    assert summary["generated"] == summary["n"] > 1


def test_a_wrong_guess_forces_a_question(hall):
    trace = mteqa.play("hall", "follower:onward=0", **hall)
    ops = [each.op for each in trace.episode.program.instructions]
    guesses = [at for at, op in enumerate(ops) if op == "guess"]
    assert [trace.records[at].value.value for at in guesses[-2:]] == [False, True]
    assert {ops[at + 1] for at in guesses[:-1]} == {"ask"}


def test_a_noisy_guide_costs_questions(cli):
    def questions(guide):
        flags = "--houses", "seed:0..3", "--games", 12, "--agent", "follower", "--guide", guide
        return cli("cvdn", "generate", *flags, "--json").json["questions"]

    assert questions("oracle:noise=0.6") > 1.3 * questions("oracle")


def test_two_people_play_at_the_terminal(hall, monkeypatch, capsys, tmp_path):
    typed = ["1", "9", "s", "y", "Which way?", "\x1b[2J Left", "2", "2", "2", "s", "y"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    (tmp_path / "house_obj_regions.json").write_text('{"hall": {"sink": ["1", "1"]}}')
    trace = mteqa.play("hall", "person", guide="person", out=tmp_path / "g.json", **hall)
    shown, [kept] = capsys.readouterr().err, json.loads((tmp_path / "g.json").read_text())
    assert [each["message"] for each in kept["dialog_history"]][:2] == typed[4:6]
    assert (kept["generated"], trace.measures["success"]) == (False, 1), shown
    assert "That is not 1 to 2" in shown
    assert "\x1b" not in shown


def test_a_game_that_is_cut_short_is_kept(hall, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    trace = mteqa.play("hall", "person", out=tmp_path / "g.json", **hall)
    assert "the input ended" in trace.error
    assert json.loads((tmp_path / "g.json").read_text())[0]["nav_steps"] == ["a", "b"]


def test_a_target_in_one_room_is_refused(hall):
    with pytest.raises(mteqa.HouseError, match='"bed" is not in two to four rooms'):
        mteqa.play("hall", target="Bed", **hall)


def test_a_guides_words_stay_text_on_the_page(hall, tmp_path):
    trace = mteqa.play("hall", "oracle", guide=lambda call: "</script><b>left", seed=1, **hall)
    trace.report(tmp_path / "game.html")
    assert trace.dialog.turns
    assert "</script><b>" not in (tmp_path / "game.html").read_text()
