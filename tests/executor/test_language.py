"""Sets, relations and logic, against answers that were read off the flat's YAML."""

import pytest

import mteqa
from mteqa.dsl.types import COLOR_WORDS
from mteqa.worlds.house.colors import COLORS

KITCHEN = (2.4, 2.0, 0)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many sinks are there?", 2),
        ("How many sinks are in this room?", 1),
        ("How many pianos do we have?", 0),
        ("Is there a piano in the kitchen?", "no"),
        ("Is there a white sink in the kitchen?", "no"),
        ("Are all the tables brown?", "no"),
        ("Are all the tables on the counter?", "no"),
        ("Are all the pianos brown?", "yes"),
        ("Is any sink white?", "yes"),
        ("What is on the counter?", ["kettle", "microwave"]),
        ("What is next to the bed?", ["nightstand"]),
        ("What is next to the toilet?", []),
        ("What is above the sink in the bathroom?", ["mirror"]),
        ("What is below the television?", ["tv stand"]),
        ("Is the kettle on the counter?", "yes"),
        ("Is the counter on the kettle?", "no"),
        ("Is the kettle next to the counter?", "no"),
        ("Is the oven next to the sink in the kitchen?", "yes"),
        ("What room is the couch located in?", "living room"),
        ("Is the vase in the lounge?", "yes"),
        ("How tall is the fridge?", 1.8),
        ("How wide is the bed?", 1.6),
        ("Is the bed taller than the sofa?", "yes"),
        ("Which is wider, the bed or the sofa?", "sofa"),
        ("What color is the biggest sink?", "gray"),
        ("What color is the sink nearest to the toilet?", "white"),
        ("Is the white sink narrower than the gray sink?", "yes"),
        ("Are there more sinks than beds?", "yes"),
        ("Are there at least three sinks?", "no"),
        ("Is there a piano or a vase in the living room?", "yes"),
        ("Is the bed blue and is the sofa red?", "no"),
        ("Is there an apple in the fridge?", "no"),
        ("In the kitchen, is there a sink and is there a bed?", "no"),
        ('compare(distance(nav_object("counter"), nav_object("oven")), 0.7, bigger)', "yes"),
        ('count(filter(find_all("sink"), height, bigger, 0.87))', 1),
        ("nav_room(kitchen) -> find_all(sink) -> count() -> compare(0, bigger)", "yes"),
    ],
)
def test_the_reference_and_the_oracle_give_the_answer(flat, question, answer):
    trace = mteqa.run(question, flat, "oracle", spawn=KITCHEN)
    assert (trace.answer, trace.truth, trace.failure) == (answer, answer, None)


def test_what_is_shut_in_counts_in_the_reference_and_is_unknown_to_the_oracle(flat):
    trace = mteqa.run("How many eggs are in the kitchen?", flat, "oracle")
    assert (trace.truth, trace.answer) == (1, None)
    assert trace.reason == "the egg cannot be seen: it is inside the fridge"


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ('query(biggest(find_all("piano")), color)', "its set is empty"),
        ('query(unique(find_all("sink")), color)', "2 fit: gray sink"),
        ("Is the kettle in the kitchn?", 'Did you mean "kitchen"'),
        ('count(find_all("wall"))', "a part of the building"),
        ('count(find_all("bedroom"))', "is a room"),
    ],
)
def test_what_needs_one_thing_is_refused_before_the_run(flat, program, words):
    with pytest.raises(mteqa.ReferentError, match=words):
        mteqa.run(program, flat, "oracle")


def test_a_guard_keeps_an_empty_set_from_being_refused(flat):
    program = 's = find_all("piano")\nif exists(s) then query(biggest(s), color) else black'
    assert mteqa.run(program, flat, "oracle").answer == "black"


def test_a_misspelt_name_in_a_set_is_refused_and_not_counted_as_none(flat):
    with pytest.raises(mteqa.ReferentError, match='Did you mean "sink"'):
        mteqa.run("How many snik are there?", flat, "oracle")


SIDES = {
    "yes": 'exists(find_all("bed"))',
    "no": 'exists(find_all("piano"))',
    None: 'exists(find_all("egg"))',
}


@pytest.mark.parametrize("a", SIDES)
@pytest.mark.parametrize("b", SIDES)
@pytest.mark.parametrize(("word", "decisive", "other"), [("and", "no", "yes"), ("or", "yes", "no")])
def test_and_and_or_are_three_valued_and_short_circuit(flat, a, b, word, decisive, other):
    trace = mteqa.run(f"{SIDES[a]} {word} {SIDES[b]}", flat, "oracle")
    assert trace.answer == (decisive if decisive in (a, b) else None if None in (a, b) else other)
    assert (trace.records[3].status == "skipped") == (a == decisive)


def test_only_the_branch_that_is_taken_is_walked(flat):
    branches = 'query(nav_object("bed"), color) else query(nav_object("oven"), color)'
    for condition, answer, walked in ("yes", "blue", 1), ("no", "black", 1), (None, None, 0):
        trace = mteqa.run(f"if {SIDES[condition]} then {branches}", flat, "oracle")
        ops = [each.op for each in trace.episode.program.instructions]
        searches = [r for op, r in zip(ops, trace.records, strict=True) if op == "nav_object"]
        assert (trace.answer, sum(r.status == "selected" for r in searches)) == (answer, walked)


def test_an_outer_guard_holds_for_a_branch_on_an_earlier_variable(flat):
    program = f"a = {SIDES['yes']}\nb = {SIDES['no']}\nb and (if a then {SIDES['yes']} else a)"
    assert sum(bool(each.actions) for each in mteqa.run(program, flat, "oracle").records) == 1


def test_a_set_is_one_instruction_with_a_leg_for_each_member(flat):
    record = mteqa.run("How many sinks are there?", flat, "oracle", spawn=KITCHEN).records[0]
    assert [each.origin for each in record.value] == [(0, 0), (0, 1)]
    assert sum((member.actions for member in record.value), ()) == record.actions


@pytest.mark.parametrize(
    ("use", "answer", "cause"),
    [
        ({"find_all.navigate": "oracle:noise=1"}, 1, "member missed"),
        ({"find_all.select": "oracle:noise=1"}, 3, "wrong thing selected"),
        ({"find_all.select": "never"}, 0, "member missed"),
        ({"find_all.select": lambda call: True}, None, "module gave up"),
        ({"find_all.navigate": "forward-only"}, None, "module gave up"),
    ],
)
def test_a_count_is_of_what_was_really_selected(flat, use, answer, cause):
    trace = mteqa.run("How many sinks are there?", flat, "oracle", use=use, spawn=KITCHEN)
    assert (trace.answer, trace.failure.cause) == (answer, cause)


def test_a_users_filter_sees_members_through_its_own_sensors_and_no_truth(flat):
    @mteqa.module(sensors=["rgb"], resolution=8)
    def first(call):
        assert all(
            e.view["rgb"].shape == (8, 8, 3) and not (e.states or e.earlier) for e in call.args[0]
        )
        return call.args[0][:1]

    assert (
        mteqa.run("How many red sinks are there?", flat, "oracle", use={"filter": first}).answer
        == 1
    )
    trace = mteqa.run(
        "How many red sinks are there?", flat, "oracle", use={"filter": lambda call: [1]}
    )
    assert "Selections in its operands" in trace.error


def test_an_agent_without_a_module_is_refused_with_the_flags_that_fix_it(flat, tmp_path):
    (tmp_path / "a.yaml").write_text("use: {nav_room: oracle, count: oracle}")
    with pytest.raises(mteqa.BindingError) as raised:
        mteqa.run("How many sinks are in the kitchen?", flat, tmp_path / "a.yaml")
    fixes = str(raised.value).rstrip(".").split("--use ")[1:]
    assert (
        mteqa.run("How many sinks are in the kitchen?", flat, tmp_path / "a.yaml", fixes).answer
        == 1
    )


def test_a_module_for_some_signatures_is_not_given_the_others(flat):
    painter = mteqa.module(signatures=["(Object, color) -> Color"])(lambda call: "pink")
    trace = mteqa.run(
        "Is the bed pink and is the bed taller than the sofa?",
        flat,
        "oracle",
        use={"query": painter},
    )
    assert trace.answer == "yes"


def test_sets_survive_saving_and_are_drawn(flat, tmp_path):
    trace = mteqa.run(
        "Is the biggest sink white or is there a bowl around here?", flat, "oracle", spawn=KITCHEN
    )
    trace.save(tmp_path / "t.json")
    assert mteqa.load_trace(tmp_path / "t.json").to_json() == trace.to_json()
    for start in range(len(trace.records)):
        assert mteqa.replay(tmp_path / "t.json", start=start).answer == "yes"
    assert "gray sink in the kitchen" in trace._repr_html_()


def test_the_colour_words_are_the_worlds_colours():
    assert list(COLORS) == COLOR_WORDS


def test_each_example_program_gives_the_answer_in_the_flat(flat, examples):
    answers = {
        "containment": "yes",
        "count": 2,
        "either": "yes",
        "every": "no",
        "here": "yes",
        "location": "living room",
        "next_to": ["nightstand"],
        "superlative": "white",
        "which": "sofa",
        "within_reach": "yes",
    }
    for name, answer in answers.items():
        trace = mteqa.run(examples / "programs" / f"{name}.eqa", flat, "oracle", spawn=KITCHEN)
        assert (trace.truth, trace.answer) == (answer, None if name == "containment" else answer)
