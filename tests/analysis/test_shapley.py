"""The method `shapley`."""

import math
import re
from itertools import combinations, permutations
from random import Random

import pytest

import mteqa
from mteqa.analysis.diagnosis import shapley

SLOTS = [
    "nav_room.navigate",
    "nav_room.select",
    "nav_object.navigate",
    "nav_object.select",
    "query",
    "equal_color",
    "compare",
]


def diagnose(dataset, use, **flags):
    return mteqa.diagnose(
        dataset, "oracle", use=use, progress=False, method="shapley", **{"limit": 36, **flags}
    )


@pytest.mark.parametrize("slot", SLOTS)
def test_a_planted_fault_gets_all_the_blame(dataset, slot):
    # A noise of 0 is not the oracle by name, so every slot plays, and has to earn its nothing.
    use = {"*": "oracle:noise=1e-12", slot: "oracle:noise=0.6"}
    found = diagnose(dataset, use, limit=24)
    assert found.gap > 0.02
    assert found.blame == pytest.approx({each: found.gap * (each == slot) for each in SLOTS})
    assert found.summary["verdict"].startswith(f"{slot} costs")


@pytest.mark.parametrize(("worse", "milder"), list(permutations(["query", "nav_object.select"])))
def test_of_two_planted_faults_the_worse_ranks_first(dataset, worse, milder):
    blame = diagnose(dataset, {worse: "oracle:noise=0.7", milder: "oracle:noise=0.15"}).blame
    assert blame[worse] > blame[milder] > 0


def test_the_figures_are_those_of_separate_evaluations(dataset):
    faults = {
        "nav_room.select": "oracle:noise=0.3",
        "nav_object.navigate": "random-walk",
        "query": "oracle:noise=0.4",
    }
    flags = {"limit": 18, "spawn": "random"}
    worth = {
        frozenset(repaired): mteqa.evaluate(
            dataset, "oracle", use={k: v for k, v in faults.items() if k not in repaired}, **flags
        ).forced_accuracy
        for size in range(4)
        for repaired in combinations(faults, size)
    }
    found = diagnose(dataset, faults, **flags)
    for slot in faults:
        befores = [frozenset(order[: order.index(slot)]) for order in permutations(faults)]
        share = sum(worth[each | {slot}] - worth[each] for each in befores) / 6
        row = found.summary["slots"][slot]
        assert row["share"] == pytest.approx(share)
        assert row["repaired"] == pytest.approx(worth[frozenset([slot])])
        assert row["alone"] == pytest.approx(worth[frozenset(faults) - {slot}])
    assert found.gap == pytest.approx(worth[frozenset(faults)] - worth[frozenset()])
    assert found.forced_accuracy == pytest.approx(worth[frozenset()])


def test_shares_add_up_by_type_and_by_instruction(dataset):
    use = {"nav_object#2.select": "oracle:noise=0.5", "query": "oracle:noise=0.3"}
    summary = diagnose(dataset, use, by_instruction=True).summary
    for group in summary, *summary["by_type"].values():
        assert sum(group["blame"].values()) == pytest.approx(group["gap"])
    parts = {key: row["share"] for key, row in summary["by_instruction"].items()}
    for slot, share in summary["blame"].items():
        own = [part for key, part in parts.items() if re.sub(r"#\d+", "", key) == slot]
        assert sum(own) == pytest.approx(share)
    assert parts["nav_object#1.select"] == 0 < parts["nav_object#2.select"]


def test_a_fault_that_hides_another_has_a_negative_share(tmp_path, examples):
    (tmp_path / "q.csv").write_text(
        f"question,house\nIs the bed bigger than the toilet?,{examples}/houses/flat.yaml\n"
    )

    def backwards(call):
        return 1.0 if call.phrase == "bed" else 2.0

    found = diagnose(tmp_path / "q.csv", {"query": backwards, "compare": lambda call: True})
    assert (found.gap, found.blame["query"], found.blame["compare"]) == (0, 0.5, -0.5)


def test_with_too_many_slots_shares_are_sampled_and_the_error_is_stated(dataset, monkeypatch):
    use = {"*": "oracle:noise=0.25"}
    exact = diagnose(dataset, use, limit=12)
    monkeypatch.setattr(shapley, "EXACT_UP_TO", 2)
    sampled = diagnose(dataset, use, limit=12)
    assert (exact.summary["sampled"], sampled.summary["sampled"]) == (0, 12)
    assert sum(sampled.blame.values()) == pytest.approx(exact.gap)
    assert sampled.blame != exact.blame
    for slot, row in sampled.summary["slots"].items():
        assert abs(row["share"] - exact.blame[slot]) <= 4 * row["sampling_error"] + 1e-9 < 0.1


@pytest.mark.parametrize("count", [1, 4, 7, 9])
def test_the_glove_game_has_its_known_value(count):
    """One left glove, and right ones: the left is worth (n - 1) / n."""
    value = math.fsum(
        each.weight * bool(each.coalition)
        for each in shapley.joinings(range(count), Random(0))
        if each.player == 0
    )
    assert value == pytest.approx((count - 1) / count, abs=0.1 if count > 7 else 1e-12)


def test_workers_and_a_resumed_run_give_the_same_diagnosis(dataset, tmp_path):
    use = {"select": "oracle:noise=0.3"}
    whole = diagnose(dataset, use, out=tmp_path, workers=2)
    lines = (tmp_path / "episodes.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "episodes.jsonl").write_text("".join(lines[:10]) + lines[10][:50])
    again = diagnose(dataset, use, out=tmp_path, batch=3)
    assert again.summary["resumed"] == 10
    assert again.summary["slots"] == whole.summary["slots"]


def test_an_evaluation_is_not_resumed_as_a_diagnosis(dataset, tmp_path):
    mteqa.evaluate(dataset, "oracle", limit=2, out=tmp_path)
    with pytest.raises(mteqa.FileError, match="diagnosis was null"):
        diagnose(dataset, {}, limit=2, out=tmp_path)
