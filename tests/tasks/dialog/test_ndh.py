import json

import pytest
from scipy.stats import t

import mteqa
from mteqa.tasks.dialog.api import trace_ndh
from mteqa.tasks.dialog.modules.directions import steps_in
from mteqa.tasks.dialog.records import Game, instances_of, read_instances
from mteqa.tasks.dialog.scoring import paired_tests
from mteqa.worlds.simulators.graphs.scans import Scans


def results(*paths):
    return [
        {"inst_idx": at, "trajectory": [[each, 0, 0] for each in path.split()]}
        for at, path in enumerate(paths)
    ]


def run(episodes, *args, **flags):
    return mteqa.run_ndh(episodes, *args, progress=False, **flags)


@pytest.mark.parametrize(
    ("split", "supervision", "progress"),
    [
        *(("seen", "oracle", 8.29), ("seen", "navigator", 7.63), ("seen", "mixed", 9.52)),
        *(("unseen", "oracle", 8.36), ("unseen", "navigator", 7.99), ("unseen", "mixed", 9.58)),
    ],
)
def test_the_shortest_path_agent_gives_the_papers_table(data, split, supervision, progress):
    episodes, graphs = data / "ndh" / f"val_{split}.json", data / "ndh" / "connectivity"
    summary = run(episodes, "shortest", supervision=supervision, graphs=graphs)
    assert summary["goal_progress"] == pytest.approx(progress, abs=0.01)
    assert (summary["success"], summary["privileged"]) == (1, ["follow.navigate", "follow.select"])


def test_dialogs_are_cut_into_the_released_instances(data):
    scans = Scans(data / "ndh" / "connectivity")
    released = read_instances(data / "ndh" / "val_seen.json", scans)
    lasts = {e.game: e for e in sorted(released, key=lambda each: len(each.dialog.turns))}
    games = [
        Game(e.game, e.scan, e.dialog, e.places, e.history[:-1] + e.navigator_path, 0, e.goals)
        for e in lasts.values()
    ]

    def parts(e):
        return e.game, e.dialog, e.history, e.start, e.oracle_path, e.navigator_path

    assert set(map(parts, released)) <= set(map(parts, instances_of(games, scans)))


def test_scores_agree_with_sums_done_by_hand(cli, episodes, graphs, written):
    # Progress is 6, 0 and -2 m. Only the first ends within 3 m, after 10 m where 6 would do.
    file = written(results("b c d c c w1 w2", "b", "b c"))
    found = cli("ndh", "score", file, "--episodes", episodes, "--graphs", graphs, "--json").json
    expected = {"n": 3, "goal_progress": 4 / 3, "path_length": 4, "success": 1 / 3, "spl": 0.2}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["b", "b d", "b"], "instance 1 jumps at step 1 from b to d"),
        (["b", "b", "a b"], "instance 2 starts at a, and not at b"),
        (["b", "b"], "missing the trajectory of 1 of the 3 instances: 2"),
        (["b shut", "b", "b"], 'instance 0 goes to "shut"'),
        (["b", "", "b"], "instance 1 is empty"),
    ],
)
def test_a_bad_trajectory_is_refused_by_name(cli, episodes, graphs, written, paths, cause):
    ran = cli("ndh", "score", written(results(*paths)), "--episodes", episodes, "--graphs", graphs)
    assert (ran.status, cause in ran.err) == (2, True), ran.err


@pytest.mark.parametrize("agent", ["follower", "random", "wander", "shortest"])
def test_what_run_writes_scores_the_same(episodes, graphs, tmp_path, agent):
    ran = run(episodes, agent, graphs=graphs, out=tmp_path / "r.json", batch=2)
    scored = mteqa.score_ndh(tmp_path / "r.json", episodes, graphs=graphs)
    assert ran["path_length"] > 0
    assert scored.items() <= ran.items()
    assert run(episodes, agent, graphs=graphs, workers=2)["goal_progress"] == ran["goal_progress"]
    with pytest.raises(mteqa.FileError, match="exists already"):
        run(episodes, agent, graphs=graphs, out=tmp_path / "r.json")


def test_mixed_supervision_trusts_a_navigator_who_passed_the_oracles_end(instance, graphs, written):
    entries = [
        instance(0, "", "b", "c", player_path=["b", "c", "d"]),
        instance(1, "", "b", "c", player_path=["b", "a"]),
    ]
    found = read_instances(written(entries), Scans(graphs))
    assert [each.path("mixed") for each in found] == [("b", "c", "d"), ("b", "c")]


def test_the_test_split_runs_without_goals(instance, graphs, written):
    blank = instance(0, "Go straight", "b", end_panos=None, planner_path=None, player_path=None)
    summary = run(written([blank]), graphs=graphs)
    assert (summary["goal_progress"], summary["failed"]) == (None, 0)
    assert summary["path_length"] > 0


@pytest.mark.parametrize(
    ("answer", "steps"),
    [
        ("Turn left, then go up the stairs", ["turn(left)", "climb(up)"]),
        ("take the stairs down on your right", ["turn(right)", "climb(down)"]),
        ("Don\u2019t go left. Go past the couch", ['go_past("sofa")']),
        ("it is right there", []),
        ("go down the hall", ["go_ahead"]),
    ],
)
def test_an_answer_becomes_steps(answer, steps):
    assert steps_in(answer) == steps


@pytest.mark.parametrize(("number", "end"), [(0, "w1"), (1, "e2"), (2, "a")])
def test_the_follower_goes_where_it_is_told(episodes, graphs, number, end):
    trace = trace_ndh(episodes, number, "follower:onward=0", graphs=graphs)
    assert (trace.records[-1].states[-1].pose.viewpoint, trace.privileged) == (end, ())


def test_the_follower_does_not_depend_on_the_goal(instance, graphs, written, tmp_path):
    entries = [instance(0, "Turn left", "b", "c", "d"), instance(1, "Turn left", "b", "a")]
    run(written(entries), graphs=graphs, out=tmp_path / "r.json")
    first, second = json.loads((tmp_path / "r.json").read_text())
    assert first["trajectory"] == second["trajectory"]


def test_labels_are_marked_as_privileged(episodes, graphs, written):
    objects = written({"hall": {"w1": [{"name": "sink", "views": [21]}]}})
    assert run(episodes, graphs=graphs, objects=objects)["privileged"] == ["objects"]
    assert run(episodes, "wander", graphs=graphs, objects=objects)["privileged"] == []


def test_shuffled_dialogs_mislead_the_follower(episodes, graphs):
    own, other = (
        run(episodes, "follower:onward=0", graphs=graphs, shuffle_dialogs=each)["goal_progress"]
        for each in (False, True)
    )
    assert (own, other <= 0) == (pytest.approx((4 + 7 + 2) / 3), True)


def test_one_op_can_be_handed_to_the_oracle(instance, graphs, written):
    file = written([instance(0, "Turn around", "b", "c", "d")])
    found = run(file, "follower:onward=0", ["turn=oracle"], graphs=graphs)
    assert (found["goal_progress"], found["privileged"]) == (2, ["turn"])
    with pytest.raises(mteqa.BindingError, match="climb"):
        run(file, "follower", ["climb=oracle"], graphs=graphs)


def test_a_plan_that_cannot_run_fails_its_episode(episodes, graphs):
    def plan(call):
        return "turn(sideways)" if "stairs" in str(call.args[0].value) else 'find("sink", 2)'

    [error] = run(episodes, use={"interpret": plan}, graphs=graphs)["errors"]
    assert (error.startswith("instance 1:"), "sideways" in error) == (True, True)


def test_a_run_in_which_all_fail_writes_nothing(episodes, graphs, tmp_path):
    with pytest.raises(mteqa.MteqaError, match="Every episode failed"):
        run(episodes, lambda call: 1 / 0, graphs=graphs, out=tmp_path / "r.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"target": None}, "is null"), ({"end_panos": []}, "instance 1 has no end_panos")],
)
def test_an_instance_with_a_gap_is_refused(instance, graphs, written, change, cause):
    with pytest.raises(mteqa.FileError, match=cause):
        run(
            written([instance(0, "", "b", "c"), instance(1, "", "b", "c", **change)]), graphs=graphs
        )


def test_paired_tests_are_corrected_by_benjamini_and_yekutieli():
    tests = paired_tests({"a": [0, 0, 0], "b": [1, 2, 3], "c": [0, 0, 0]})
    p = 2 * t.sf(2 / (1 / 3**0.5), 2)
    assert [each["p"] for each in tests] == pytest.approx([p, 1, p])
    assert tests[0]["corrected_p"] == pytest.approx(p * 3 / 2 * (1 + 1 / 2 + 1 / 3))


def test_compare_prints_path_length_beside_progress(cli, episodes, graphs, written):
    files = written(results("b", "b", "b"), "a.json"), written(results("b c", "b c", "b a"))
    ran = cli("ndh", "compare", *files, "--episodes", episodes, "--graphs", graphs)
    assert all(each in ran.out for each in ("+2.00", "significant", "path length"))
