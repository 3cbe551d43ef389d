import json

import pytest

from mteqa.tasks.chores.training.planner import Examples

SUBGOALS = [["GotoLocation", "desk"], ["PickupObject", "mug"], ["CleanObject", "mug"], ["NoOp"]]


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, " {} ".format])
@pytest.mark.parametrize("name", ["plans.jsonl", "PLANS.JSONL"])
def test_alfreds_subgoals_are_put_in_our_words_however_they_are_spelt(tmp_path, spell, name):
    subgoals = [list(map(spell, each)) for each in SUBGOALS]
    (tmp_path / name).write_text(json.dumps({"goals": ["Wash a mug."], "subgoals": subgoals}))
    steps = ["find desk", "pick up mug", "clean mug"]
    assert Examples(str(tmp_path / name)).plans == [("Wash a mug.", steps)]
