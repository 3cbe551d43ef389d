import json
from pathlib import Path

import pytest
from attrs import evolve

import mteqa
from mteqa.tasks.chores.definitions import read_definitions
from mteqa.tasks.chores.goals import progress
from mteqa.tasks.chores.task_parser import goal_for
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.simulators.things.layout import Layout, Thing

TEACH = {
    **dict.fromkeys(["Clean X", "Clean All X"], "Plate"),
    **dict.fromkeys(["Sliced X", "Cooked Slice Of X", "Boil X"], "Potato"),
    **dict.fromkeys(["N Cooked Slices Of X In Y", "N Slices Of X In Y"], "2,Potato,in,Bowl"),
    "Put All X On Y": "Silverware,on,CounterTop",
    "Put All X In One Y": "Fruit,in,Bowl",
    "Toggle X All Y": "on,1,Lamps",
    "Breakfast": "1,1,1,Plate,1,Bowl,1,1,1,1,1,1,1,CounterTop",
    "Sandwich": "1,2",
    **dict.fromkeys(["Salad", "Workspace"], "1,1,1"),
}


@pytest.fixture(scope="module")
def teach(data):
    return data / "teach" / "task_definitions"


def layout_of(*things):
    """Each is "category, states..., parent's number"."""
    made = []
    for number, (category, *rest) in enumerate(each.split(", ") for each in things):
        parent = int(rest.pop()) if rest and rest[-1].isdigit() else None
        item = Item(number, category, 0, (0, 0, 0), (0.1,) * 3, 0, "red", parent=parent)
        made.append(Thing(item, 0, frozenset(rest)))
    return Layout(tuple(made))


def test_every_definition_of_teachs_loads_and_the_oracle_does_those_that_fit(teach):
    names = [json.loads(each.read_text())["task_name"] for each in sorted(teach.glob("*.json"))]
    assert len(names) == 25
    tasks = [f"{name}({TEACH.get(name, '')})" for name in names]
    found = mteqa.evaluate_chores(
        "seed:3..4", "oracle", tasks=tasks, definitions=teach, max_steps=600
    )
    # No bathroom of ours has a counter.
    assert (found["success"], set(names) - set(found["by_task"])) == (1, {"Basic Bathroom Tasks"})


TOAST = "bread, sliced, cooked"


@pytest.mark.parametrize(
    ("task", "things", "met", "total"),
    [
        ("Coffee()", ["mug, dirty", "mug, dirty, coffee"], 2, 3),
        ("Coffee()", ["mug, dirty, coffee", "mug, coffee"], 3, 3),
        ("Clean All X(Drinkware)", ["mug, dirty", "cup", "bowl, dirty", "sink"], 5, 6),
        # The toast's 2, the plate's 2, the sink's 2, and the relation.
        ("Plate Of Toast()", ["plate", f"{TOAST}, 0", "sink"], 7, 7),
        ("Plate Of Toast()", ["plate, dirty", f"{TOAST}, 0", "sink", "plate"], 6, 7),
        ("Put All X On Y(Fork,on,Sofa)", ["sofa", "sofa", "fork, 0", "plate, 1", "fork, 3"], 6, 6),
        ("Put All X In One Y(Fork,on,Sofa)", ["sofa", "sofa", "fork, 0", "fork, 1"], 5, 6),
        ("Sandwich(0,0)", ["plate", f"{TOAST}, 0", TOAST, "sink"], 9, 10),
    ],
)
def test_conditions_are_counted_as_by_hand(teach, task, things, met, total):
    layout = layout_of(*things)
    found = progress(goal_for(task, read_definitions(teach)), layout, layout.things)
    assert (found.met, found.total, bool(found.failures)) == (met, total, met < total)


def test_a_parameter_of_two_digits_is_not_read_as_one(teach):
    goal = read_definitions(teach).goal("Breakfast", [*["1"] * 13, "DiningTable"])
    assert goal.components["serving_spot"].kinds == ("dining table",)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("Make a cup of coffee!", "Make coffee."),
        ("put all of the tissue boxes in the fridge", "Put every tissue box in a fridge."),
        ("wash all the  MUGS", "Clean every mug."),
        ("boil an egg", "Boil an egg."),
        ("turn on the TV", "Switch on every television."),
    ],
)
def test_a_task_is_read_from_words(words, text):
    assert goal_for(words, read_definitions()).text == text


@pytest.mark.parametrize(
    ("words", "cause"),
    [("make cofee", 'Did you mean "Make coffee."'), ("wash a zorp", 'needs a "zorp"')],
)
def test_other_words_are_refused(words, cause):
    with pytest.raises(mteqa.InputError, match=cause):
        goal_for(words, read_definitions())


@pytest.mark.parametrize(
    ("component", "cause"),
    [
        ({"conditions": {"objectType": "Mug", "isDirt": 0}}, 'Did you mean "isDirty"'),
        ({"conditions": {"objectType": "Mug"}, "determiner": "some"}, "a determiner is"),
        ({"conditions": {"objectType": "#0"}}, "only 0 parameters"),
        ({"task_name": "Mine"}, "contain itself"),
    ],
)
def test_a_bad_definition_is_named(tmp_path, component, cause):
    task = {"task_name": "Mine", "desc": "Do mine.", "components": {"it": component}}
    (tmp_path / "mine.json").write_text(json.dumps(task))
    with pytest.raises(mteqa.FileError, match=f"mine.json.*{cause}"):
        goal_for("do mine", read_definitions(tmp_path))


@pytest.mark.parametrize(
    ("names", "cause"), [([" "], "task_name.*a name"), (["My Task", "my_task"], "already")]
)
def test_each_task_needs_a_name_of_its_own(tmp_path, names, cause):
    (tmp_path / "mine.json").write_text(json.dumps([{"task_name": name} for name in names]))
    with pytest.raises(mteqa.FileError, match=f"mine.json.*{cause}"):
        read_definitions(tmp_path)


@pytest.mark.parametrize(
    ("pairs", "ring"),
    [(["aa"], '"a" on "a"'), (["ab", "bc", "ca"], '"b" on "c" on "a" on "b"')],
)
def test_nothing_can_rest_on_itself(tmp_path, pairs, ring):
    relations = [
        {"property": "parentReceptacles", "head_entity_list": [head], "tail_entity_list": [tail]}
        | {"head_determiner_list": ["a"], "tail_determiner_list": ["a"]}
        for head, tail in pairs
    ]
    plates = {key: {"conditions": {"objectType": "Plate"}} for key in "abc"}
    task = {"task_name": "Mine", "desc": "Do mine.", "components": plates, "relations": relations}
    (tmp_path / "mine.json").write_text(json.dumps(task))
    with pytest.raises(mteqa.FileError, match=f"mine.json.*on itself: {ring}"):
        goal_for("do mine", read_definitions(tmp_path))


def test_nested_tasks_multiply_up_to_a_limit(tmp_path):
    components = {
        "Mugs": {"determiner": 20, "conditions": {"objectType": "Mug"}},
        "Ten": {"determiner": 10, "task_name": "Mugs"},
        "Eleven": {"determiner": 11, "task_name": "Mugs"},
    }
    tasks = [{"task_name": k, "desc": k, "components": {"it": v}} for k, v in components.items()]
    (tmp_path / "mine.json").write_text(json.dumps(tasks))
    definitions = read_definitions(tmp_path)
    assert definitions.goal("Ten").components["it"].count == 10
    with pytest.raises(mteqa.FileError, match=r"Eleven.*over 200 things"):
        definitions.goal("Eleven")


def test_a_task_that_lacks_furniture_says_so(kitchen):
    with pytest.raises(mteqa.HouseError, match="there is no sofa"):
        mteqa.do("put all the mugs on the sofa", kitchen, "oracle")


def test_a_colour_is_named_rightly_in_shadow(kitchen):
    dark = evolve(kitchen, rooms=(evolve(kitchen.rooms[0], light=(0.1, 0.1, 0.1)),))
    program = 'ask(hint("coffee"))'
    use = {"generator": lambda call: ["What does the mug look like?"]}
    trace = mteqa.do("make coffee", dark, "oracle", use, program=program)
    assert trace.records[-1].value.value.turns[-1].message.startswith("It is white, and")


@pytest.fixture
def checkout(tmp_path):
    """A folder that is laid out as a checkout of TEACh is, with one task and a few classes."""
    files = tmp_path / "src" / "teach" / "meta_data_files"
    need = {"determiner": "all", "conditions": {"simbotObjectClass": "#0", "isDirty": 0}}
    task = {"task_name": "Wipe", "task_nparams": 1, "desc": "Wipe #0.", "components": {"a": need}}
    contents = {
        "task_definitions/101__wipe.json": task,
        "default_definitions.json": {"definitions": {}},
        "ai2thor_resources/custom_object_classes.json": {
            "Mug": ["Drinkware"],
            "Cup": ["Drinkware"],
            "Chair": ["Chairs"],
            "Sofa": ["Chairs"],
        },
    }
    for name, content in contents.items():
        (files / name).parent.mkdir(parents=True, exist_ok=True)
        (files / name).write_text(json.dumps(content))
    return tmp_path


def kinds_to_wipe(path, name):
    [need] = read_definitions(path).goal("Wipe", [name]).needs()
    return need.kinds


@pytest.mark.parametrize(
    "named",
    [
        ".",
        "src/teach",
        "src/teach/meta_data_files",
        "src/teach/meta_data_files/task_definitions",
        "src/teach/meta_data_files/task_definitions/101__wipe.json",
    ],
)
def test_a_checkout_of_teach_gives_its_classes_whichever_part_is_named(checkout, named):
    assert kinds_to_wipe(checkout / named, "Drinkware") == ("mug", "cup")


def test_the_classes_are_found_from_inside_the_folder_of_tasks(checkout, monkeypatch):
    monkeypatch.chdir(checkout / "src" / "teach" / "meta_data_files" / "task_definitions")
    assert kinds_to_wipe(Path(), "Drinkware") == ("mug", "cup")


def test_the_type_chair_is_not_the_class_chairs(checkout):
    assert kinds_to_wipe(checkout, "Chair") == ("chair",)
    assert kinds_to_wipe(checkout, "Chairs") == ("chair", "sofa")


def test_a_class_that_is_not_in_a_list_is_refused(checkout):
    next(checkout.rglob("custom_object_classes.json")).write_text('{"Mug": "Drinkware"}')
    with pytest.raises(mteqa.FileError, match="is not of the form"):
        read_definitions(checkout)
