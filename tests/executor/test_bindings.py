import pytest

import mteqa
from mteqa.executor.binding.registry import Registry
from mteqa.executor.binding.wiring import wire
from mteqa.executor.semantics.base_language import LANGUAGE

QUESTION = "Is the dresser in the bedroom bigger than the oven in the kitchen?"
A, B = "oracle:noise=0.1", "oracle:noise=0.2"


def bound_to(name, *use, agent="oracle"):
    wiring, _ = wire(mteqa.parse(QUESTION), mteqa.load_agent(agent, use), LANGUAGE)
    return {
        f"{index}.{slot}"
        for index, slots in enumerate(wiring)
        for slot, module in slots.items()
        if module.name == name
    }


@pytest.mark.parametrize(
    ("key", "slots"),
    [
        ("select", "0.select 1.select 3.select 4.select"),
        ("query", "2.query 5.query"),
        ("nav_room", "0.navigate 0.select 3.navigate 3.select"),
        ("nav_object.navigate", "1.navigate 4.navigate"),
        ("4", "4.navigate 4.select"),
        ("4.select", "4.select"),
        ("oven", "4.navigate 4.select"),
        ("dresser.navigate", "1.navigate"),
        ("nav_object#2", "4.navigate 4.select"),
        ("query#1", "2.query"),
    ],
)
def test_what_each_kind_of_key_names(key, slots):
    assert bound_to(A, f"{key}={A}") == set(slots.split())


@pytest.mark.parametrize(
    ("stronger", "weaker"),
    [
        ("4.select", "oven"),
        ("4", "nav_object.select"),
        ("nav_object#2", "nav_object"),
        ("nav_object.select", "nav_object"),
        ("nav_object", "select"),
        ("select", "*"),
    ],
)
def test_the_narrower_key_wins_in_either_order(stronger, weaker):
    use = [f"{stronger}={A}", f"{weaker}={B}"]
    assert "4.select" in bound_to(A, *use) & bound_to(A, *use[::-1])


def test_of_two_like_keys_the_later_wins():
    assert bound_to(B, f"4={A}", f"oven={B}") == {"4.navigate", "4.select"}


def test_any_of_the_users_bindings_beats_the_agents(tmp_path):
    (tmp_path / "a.yaml").write_text(f"default: oracle\nuse:\n  4.select: {A}\n")
    assert bound_to(A, agent=tmp_path / "a.yaml") == {"4.select"}
    assert bound_to(A, f"select={B}", agent=tmp_path / "a.yaml") == set()


def test_a_module_takes_only_the_slots_that_it_fits():
    assert bound_to("random-walk", "nav_room=random-walk") == {"0.navigate", "3.navigate"}


@pytest.mark.parametrize(
    ("use", "says"),
    [
        ("selct=oracle", 'matches nothing in this program. Did you mean "select"?'),
        ("9=oracle", "6  compare(a, b, bigger)"),
        ("equal_color=oracle", "matches nothing"),
        ("nav_object#3=oracle", "matches nothing"),
        ("nav_object#0=oracle", "count from 1"),
        ("2.select=oracle", "matches nothing"),
        ("query=random-walk", "It fits nav_room.navigate, nav_object.navigate"),
        ("query=orakle", 'no module "orakle". Did you mean "oracle"?'),
        ("query=oracle:nois=0.3", 'Did you mean "noise"?'),
        ("query=oracle:noise=30", "from 0 to 1"),
        ("query=oracle:noise", "name=value"),
        pytest.param("query=oracle:noise=" + "[" * 100_000, "nested too deeply", id="deep"),
        ("oracle:noise=0.3", "KEY=MODULE"),
    ],
)
def test_a_bad_binding_is_refused_before_the_run(flat, use, says):
    with pytest.raises(mteqa.BindingError) as caught:
        mteqa.run(QUESTION, flat, "oracle", use=use)
    assert says in str(caught.value)


def test_a_module_comes_from_a_file_with_typed_options(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Net:\n"
        "    def __init__(self, **options): self.options = options\n"
        "    def batch(self, calls): ...\n"
    )
    spec = "mine.py:Net,weights=runs/first,rate=.5,sizes=[1,2],deep=True"
    options = Registry().load(spec, tmp_path).target.options
    assert options == {"weights": "runs/first", "rate": 0.5, "sizes": [1, 2], "deep": True}


@pytest.mark.parametrize(
    ("code", "spec", "says"),
    [
        ("def walk(call): ...", "mine.py:wlak", 'Did you mean "walk"?'),
        ("def walk(call): ...", "mine.py", "mine.py:walk"),
        ("def walk(call): ...", "min.py:walk", 'Did you mean "mine.py"?'),
        ("def walk(call): ...", "mine.py:walk,speed=2", "It takes none"),
        ("def walk(call:", "mine.py:walk", "SyntaxError"),
        ("\nimport nowhere_to_be_found", "mine.py:walk", "line 2 cannot be loaded"),
        ("walk = 3", "mine.py:walk", "A module is a function"),
        ("class Walk:\n def __init__(self, weights): ...", "mine.py:Walk", "weights"),
        ("def walk(call): ...\nwalk.sensors = ['colour']", "mine.py:walk", "sensors are rgb"),
    ],
)
def test_a_bad_file_of_modules_is_refused_with_the_cause(flat, tmp_path, code, spec, says):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(mteqa.InputError) as caught:
        mteqa.run(QUESTION, flat, "oracle", use=f"navigate={tmp_path / spec}")
    assert says in str(caught.value)


def test_a_plugin_is_found_by_its_entry_point(flat, tmp_path, monkeypatch):
    (tmp_path / "a_plugin.py").write_text("def agree(call):\n    return False\n")
    (info := tmp_path / "a_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: a-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[mteqa.modules]\nnaysayer = a_plugin:agree\n")
    monkeypatch.syspath_prepend(tmp_path)
    trace = mteqa.run(QUESTION, flat, "oracle", use="compare=naysayer")
    assert (trace.answer, trace.truth) == ("no", "yes")
