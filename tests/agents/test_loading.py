import pytest

import mteqa

QUESTION = "Is the kitchen bigger than the bedroom?"


def test_an_agent_file_finds_its_modules_beside_itself(flat, examples):
    trace = mteqa.run(QUESTION, flat, examples / "agents" / "bumper.yaml")
    assert trace.error is None
    assert trace.modules[0] == {
        "navigate": "../modules/mine.py:Bumper,turn=right",
        "select": "oracle",
    }


def test_an_agent_may_bind_an_op_that_this_program_does_not_use(flat, tmp_path):
    text = "\ufeffDefault: oracle\r\nUSE:\r\n  equal_color: oracle:noise=1\r\n"
    (tmp_path / "a.yml").write_bytes(text.encode())
    assert mteqa.run(QUESTION, flat, tmp_path / "a.yml").answer == "no"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "is empty"),
        ("defualt: oracle", 'Did you mean "default"?'),
        ("description: idle", "binds nothing"),
        ("default: oracle\nuse: [select=oracle]", '"key: module"'),
        ("default: oracle\nuse:\n  select: orakle", 'a.yaml:3: There is no module "orakle"'),
        ("default: oracle\nuse:\n  selct: oracle", 'Did you mean "select"?'),
        ("default: oracle\nuse:\n  select: random-walk", "has no module for nav_room.select"),
        ("use:\n  nav_room: oracle", "--use query=oracle"),
    ],
)
def test_a_bad_agent_file_is_refused_with_the_fix(flat, tmp_path, text, says):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(mteqa.InputError) as caught:
        mteqa.run(QUESTION, flat, tmp_path / "a.yaml")
    assert says in str(caught.value)


def test_a_blind_agent_neither_walks_nor_binds(flat):
    with pytest.raises(mteqa.BindingError, match="mteqa eval"):
        mteqa.run(QUESTION, flat, "always-no")
    with pytest.raises(mteqa.BindingError, match="no slot"):
        mteqa.load_agent("q-BoW", "select=oracle")


def test_letter_case_matters_in_a_key_only_for_a_variable():
    agent = mteqa.load_agent("oracle", ["Nav_Room.Navigate=Random-Walk", "Oven.Select=never"])
    assert [each.key for each in agent.used] == ["nav_room.navigate", "Oven.select"]
