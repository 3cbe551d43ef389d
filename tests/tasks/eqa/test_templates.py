import json
import warnings
from collections import Counter, defaultdict

import pytest

import mteqa
from mteqa.dsl.outline import outline
from mteqa.tasks.eqa.benchmarks import benchmark


def generate(template, out, houses="seed:0..11", **flags):
    flags = {"splits": (0, 0, 1), "per_house": 4, "workers": 1, "progress": False, **flags}
    card = mteqa.generate(houses, out, template=template, **flags)
    return card, [json.loads(line) for line in (out / "questions.jsonl").read_text().splitlines()]


def answers_by_string(pairs):
    found = defaultdict(Counter)
    for question, answer in pairs:
        found[question][str(answer)] += 1
    return found.values()


def test_constraints_and_margins_hold_and_every_string_is_balanced(examples, tmp_path):
    card, rows = generate(examples / "templates" / "taller.yaml", tmp_path)
    assert (card["by_type"], card["guessable"]) == ({"taller": 48}, False)
    assert all(
        c["yes"] == c["no"] for c in answers_by_string((r["question"], r["answer"]) for r in rows)
    )
    for row in rows:
        house = mteqa.load_house(row["house"])
        a, b = (house.objects[each["object"]].size[1] for each in row["best_views"])
        assert a > 0.3
        assert max(a / b, b / a) > 1.2
        assert (row["answer"] == "yes") == ((a > b) == ("taller" in row["question"]))
    assert mteqa.evaluate(tmp_path, "oracle", limit=8, progress=False).accuracy == 1


def test_without_given_answers_several_are_chosen_and_balanced(tmp_path):
    (template := tmp_path / "t.yaml").write_text(
        "type: n\nholes: {x: category}\nprogram: count(find_all({x}))\n"
        "wording: How many {x:plural}?"
    )
    card, rows = generate(template, tmp_path / "a")
    assert len(card["answers"]) > 2
    for counts in answers_by_string((row["question"], row["answer"]) for row in rows):
        assert (counts.keys(), len(set(counts.values()))) == (card["answers"].keys(), 1)
    assert generate(template, tmp_path / "b", workers=2)[1] == rows


def test_one_house_is_balanced_only_as_a_whole_and_says_so(examples, tmp_path):
    card, _ = generate(examples / "templates" / "taller.yaml", tmp_path, "seed:3")
    assert (card["guessable"], card["answers"]) == (True, {"no": 2, "yes": 2})


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("a: object in room", "a: objet", 'Did you mean "object"'),
        ("a: object in room", "a: object in place", "no earlier room"),
        ("nav_object({b}", "nav_object({c}", '{c} is not under "holes"'),
        ("than the {b} in", "than it in", "does not say {b}"),
        ("smaller: shorter", "less: shorter", 'found "less"'),
        ("compare(a, b, {way})", "query(nav_object({a}, room), height)", "cannot be balanced"),
        ("compare(a, 0.3, bigger)", "query(room, size)", "in its constraints"),
        ("[a, b]", "[a, room]", "no variable that holds a number"),
        ("ratio: 1.2", "ratio: 0.5", '"ratio" over 1'),
        (
            "Is the {a} {way} than the {b} in",
            "Which is {way}, the {a} or the {b} in",
            "asks for a Category",
        ),
        ("margins:", "margens:", 'Did you mean "margins"'),
        ("type: taller", "type: taller\nanswers: [yes, maybe]", "yes or no"),
    ],
)
def test_a_faulty_template_is_refused_before_any_work(examples, tmp_path, old, new, words):
    text = (examples / "templates" / "taller.yaml").read_text()
    assert old in text
    (tmp_path / "t.yaml").write_text(text.replace(old, new))
    with pytest.raises(mteqa.InputError) as raised:
        generate(tmp_path / "t.yaml", tmp_path / "out")
    assert words in str(raised.value)
    assert "t.yaml" in str(raised.value)
    assert not (tmp_path / "out").exists()


def test_compositional_is_what_it_has_always_been_and_cannot_be_guessed():
    with warnings.catch_warnings(action="error", category=UserWarning):
        dataset = benchmark("compositional", ["test"], workers=2)
    assert (len({each.type for each in dataset.questions}), dataset.guessable) == (15, False)
    for counts in answers_by_string((each.text, each.answer) for each in dataset.questions):
        assert len(counts) >= 2
        assert len(set(counts.values())) == 1
    assert all(
        outline(mteqa.parse(e.text)) == outline(mteqa.parse(e.program))
        for e in dataset.questions[::7]
        if e.type != "next_to"
    )
    assert mteqa.evaluate("compositional", "oracle", limit=45, progress=False).accuracy == 1


def test_a_file_of_questions_may_have_counts_lists_and_a_starting_room(examples, tmp_path):
    rows = [
        ("How many sinks are there?", "two", ""),
        ("What is on the counter?", "Microwave; tea kettle", ""),
        ("What is next to the toilet?", "nothing", ""),
        ("Where is the sofa?", "Lounge", ""),
        ("Is there a bed around here?", "yes", "bedroom"),
        ("Is there a bed around here?", "no", "kitchen"),
        ("How many beds are in this room?", "", ""),
    ]
    lines = [f'"{q}","{a}",{start},{examples}/houses/flat.yaml\n' for q, a, start in rows]
    (tmp_path / "q.csv").write_text("question,answer,start,house\n" + "".join(lines))
    for seed in range(3):
        summary = mteqa.evaluate(tmp_path / "q.csv", "oracle", seed=seed).summary
        assert (summary["n"], summary["accuracy"], summary["disputed_rows"]) == (7, 1, [])
