"""A served model in each slot."""

import json
import math

import pytest

import mteqa
from mteqa.errors import ModuleError
from mteqa.modules.served.forms import Amount, Lettered, OneOf, answer_in, yes_or_no
from tests.worlds.test_recordings import write_walk

COLORS = OneOf(("red", "green", "gray"), {"grey": "gray"})
LENGTH = Amount("meters", {"cm": 0.01, "feet": 0.3048})


def in_turn(*replies):
    return lambda seen: replies[min(seen.number, len(replies)) - 1]


@pytest.mark.parametrize(
    ("form", "text", "value"),
    [
        (COLORS, "Red.", "red"),
        (COLORS, '{"answer": "green"}', "green"),
        (COLORS, '```json\n{"color": "Grey"}\n```', "gray"),
        (COLORS, "<think>Green, or red?</think>\nThe sofa is **red**.", "red"),
        (COLORS, "Answer: red", "red"),
        (yes_or_no(), "No, it is not.", "no"),
        (yes_or_no(), '{"answer": true}', "yes"),
        (LENGTH, "About 180 cm.", 1.8),
        (LENGTH, "2 m", 2),
        (Amount(is_whole=True), "There are three.", 3),
        (Lettered(("Yes, it is", "No, it is not")), "(B) No", "B"),
        (Lettered(("Yes, it is", "No, it is not")), "Yes.", "A"),
    ],
)
def test_a_reply_is_read_as_its_type(form, text, value):
    assert form.read(answer_in(text)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("form", "text"),
    [
        (COLORS, "It is not red."),
        (COLORS, "red or green"),
        (COLORS, "__import__('os')"),
        (COLORS, ""),
        (yes_or_no(), "Nobody knows."),
        (LENGTH, "1 to 2 meters"),
        (LENGTH, "-1"),
        (LENGTH, '{"answer": NaN}'),
        (Amount(is_whole=True), "2.5"),
        (Lettered(("a bed", "a sofa")), "A lamp"),
    ],
)
def test_a_doubtful_reply_is_refused(form, text):
    with pytest.raises(ModuleError):
        form.read(answer_in(text))


def test_a_bad_reply_is_retried_once_with_the_reason_and_then_unknown(server, flat):
    server.reply = in_turn("Turquoise", "Blue.", "Teal")
    sofa, bed = (
        mteqa.run(f"What color is the {name}?", flat, "oracle", {"query": server.spec()})
        for name in ("sofa", "bed")
    )
    assert (sofa.answer, bed.answer, bed.error, len(server.seen)) == ("blue", None, None, 4)
    assert "it is not just one of black" in server.seen[1].prompt
    assert [each["role"] for each in server.seen[1].body["messages"]] == [
        "user",
        "assistant",
        "user",
    ]
    assert "'Teal'" in bed.reason


def test_log_probabilities_become_the_confidence(server, flat):
    server.reply = lambda seen: ("blue", {"blue": math.log(0.6), "Gr": math.log(0.2), "The": -1.6})
    trace = mteqa.run("What color is the sofa?", flat, "oracle", {"query": server.spec()})
    assert trace.confidence == pytest.approx(0.75)


def test_a_comparison_is_shown_what_was_read(server, flat):
    server.reply = in_turn("2.5", "0.2 m3", "Yes")
    use = {"query": server.spec(), "compare": server.spec()}
    trace = mteqa.run("Is the bed bigger than the toilet?", flat, "oracle", use)
    assert (trace.answer, len(server.seen[-1].pictures)) == ("yes", 2)
    assert "read as 0.2 cubic meters" in server.seen[-1].prompt


def test_any_other_op_is_asked_by_its_meaning(server, flat):
    server.reply = lambda seen: "2" if "biggest" in seen.prompt else "1, 2"
    program = 'query(biggest(filter(find_all("sink"), color, white)), color)'
    use = {"filter": server.spec(), "biggest": server.spec()}
    trace = mteqa.run(program, flat, "oracle", use)
    assert (len(trace.records[1].value), trace.records[2].value.origin) == (2, (0, 1))


def test_it_navigates_selects_and_asks_when_confused(server, flat):
    def reply(seen):
        if "Have you found" in seen.prompt:
            return "no"
        told = "You were told" in seen.prompt
        return (
            ("left", {"left": 0, "right": -9}) if told else ("right", {"right": -0.7, "left": -0.7})
        )

    server.reply = lambda seen: "stop" if "left 3 times" in seen.prompt else reply(seen)
    use = {"navigate": server.spec(), "select": server.spec(), "confusion": "entropy:threshold=0.5"}
    trace = mteqa.run('nav_object("bed")', flat, "oracle", use, spawn=(1.5, 2, 0))
    assert (trace.records[0].actions, len(trace.questions)) == (("left",) * 3, 1)


def test_its_select_takes_one_member_from_a_view(server, flat):
    server.reply = lambda seen: "no" if "new one" in seen.prompt else "yes"
    trace = mteqa.run("How many sinks are there?", flat, "oracle", {"select": server.spec()})
    assert (trace.error, len(trace.records[0].value)) == (None, 1)


def test_its_boxes_reach_the_map(server, flat):
    bed = {"name": "Bed", "color": "pink", "box": [200, 450, 900, 1000]}
    server.reply = lambda seen: json.dumps({"room": "bedroom", "objects": [bed]})
    use = {"perceive": server.spec("resolution=64"), "navigate": "oracle", "select": "oracle"}
    trace = mteqa.run("What color is the bed?", flat, "mapper", use, spawn=(3.6, 4.8, 225))
    assert (trace.answer, trace.exchanges[0].slot, trace.exchanges[0].step) == (
        "pink",
        "perceive",
        0,
    )


def test_as_a_parser_it_gets_the_signatures_and_the_checkers_errors(server, flat):
    server.reply = in_turn('count(nav_object("bed"))', '```\ncount(find_all("bed"))\n```')
    use = {"parse": server.spec("grammar_first=true")}
    own, models = (mteqa.run(e, flat, "oracle", use) for e in ("Is there a bed?", "Beds? Tally em"))
    assert (own.to_json()["parser"], models.to_json()["parser"]) == ("grammar", use["parse"])
    assert (models.answer, models.to_json()["usage"]["by_slot"]["parse"]["requests"]) == (1, 2)
    assert "count(Objects) -> Count" in server.seen[0].prompt
    assert "Objects" in server.seen[1].prompt


def test_it_guides_and_describes(server):
    server.reply = lambda seen: "Go left. It has a kitchen."
    game = mteqa.play("seed:7", "oracle", use={"guide": server.spec()})
    assert (game.error, "The best way from there" in server.seen[0].prompt) == (None, True)
    told = mteqa.describe("seed:0", "oracle", {"describe": server.spec()}, steps=10)
    assert str(told.description) == "Go left. It has a kitchen."


def test_as_a_whole_agent_it_walks_and_answers(server, flat):
    server.reply = in_turn("left", "Move forward.", "answer", "It smells of Coffee.")
    trace = mteqa.run("What does it smell of here?", flat, server.spec())
    assert (trace.answer, trace.records[0].actions) == ("it smells of coffee", ("left", "forward"))
    assert (len(server.seen[-1].pictures), trace.privileged) == (3, ())


def test_look_walks_to_the_thing_and_asks(server, flat):
    server.reply = in_turn("Yes, it is on.", "B")
    use = {"look": server.spec()}
    trace = mteqa.run("Is the lamp on the nightstand on?", flat, "oracle", use)
    assert (trace.answer, trace.truth, trace.steps > 0) == ("yes", None, True)
    assert "Is the lamp on the nightstand on?" in server.seen[0].prompt
    chosen = mteqa.run("Is the kitchen tidy? A) Very B) Not at all", flat, "oracle", use)
    assert (chosen.answer, len(server.seen[1].pictures)) == ("Not at all", 4)


def test_keep_if_asks_of_each_member(server, flat):
    server.reply = in_turn("no", "yes")
    trace = mteqa.run("How many ceramic sinks are there?", flat, "oracle", {"look": server.spec()})
    assert (trace.answer, "Is this sink ceramic?" in server.seen[0].prompt) == (1, True)


@pytest.mark.parametrize("agent", ["oracle", "reference", "mapper"])
def test_with_no_model_a_look_is_unknown_and_says_what_to_bind(agent, flat):
    trace = mteqa.run("Is the bed made?", flat, agent)
    assert (trace.answer, trace.error, "--use look=served" in trace.reason) == (None, None, True)


def test_look_and_the_whole_agent_work_on_a_recording(server, flat, tmp_path):
    walk, server.reply = write_walk(tmp_path / "walk", flat), lambda seen: "Fabric."
    question = "What is the sofa made of?"
    looked = mteqa.run(question, walk, use={"look": server.spec(), "perceive": "mapper"})
    whole = mteqa.run(question, walk, server.spec())
    assert (looked.answer, whole.answer) == ("fabric", "fabric")
    assert [len(set(each.pictures)) for each in server.seen] == [3, 4]


@pytest.fixture
def free_questions(tmp_path, examples):
    house = str(examples / "houses" / "flat.yaml")
    truths = {"sofa": "Blue woven fabric", "bed": "wood", "oven": "steel"}
    rows = [
        {"question": f"What is the {e} made of?", "answer": truths[e], "house": house}
        for e in truths
    ]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "q.jsonl"


def test_a_judge_rates_what_is_not_exactly_right(server, free_questions):
    def reply(seen):
        if "True answer" in seen.prompt:
            return "4" if "Blue woven fabric" in seen.prompt else "1"
        return "Wood."

    server.reply, spec = reply, server.spec()
    summary = mteqa.evaluate(free_questions, "oracle", {"look": spec}, judge=spec).summary
    assert (summary["accuracy"], summary["llm_match"]) == pytest.approx((1 / 3, (0.75 + 1 + 0) / 3))
    assert summary["usage"]["by_slot"]["judge"]["requests"] == 2


def test_a_diagnosis_keeps_the_look_and_pays_once_for_each_call(server, free_questions):
    server.reply = lambda seen: "Wood."
    use = {"look": server.spec(), "select": "oracle:noise=1"}
    summary = mteqa.diagnose(free_questions, "oracle", use, progress=False).summary
    assert ("look" in summary["slots"], "still loses 67 points" in summary["verdict"]) == (
        False,
        True,
    )
    assert (
        summary["usage"]["requests"] == len(server.seen) == len({str(e.body) for e in server.seen})
    )


def test_a_users_prompt_replaces_ours(server, flat, cli, tmp_path):
    server.reply, folder = lambda seen: "blue", tmp_path / "prompts"
    assert "query.txt" in cli("prompts", folder, "--json").json["written"]
    (folder / "query.txt").write_bytes("\ufeffSay the $attribute for $5.\r\n".encode())
    use = {"query": server.spec(f"prompts={folder}")}
    mteqa.run("What color is the sofa?", flat, "oracle", use)
    assert server.seen[0].prompt == "Say the color for $5."
    (folder / "query.txt").write_text("Say the $colour.")
    with pytest.raises(mteqa.FileError, match=r"\$colour, and may have only \$format"):
        mteqa.run("What color is the sofa?", flat, "oracle", use)


def test_the_report_shows_each_exchange_as_text(server, flat, browser, tmp_path):
    said = "<img src=x onerror=\"document.title='run'\"></script>"
    server.reply = lambda seen: said
    trace = mteqa.run("What is the sofa made of?", flat, "oracle", {"look": server.spec()})
    trace.report(tmp_path / "r.html")
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    assert page.inner_text(".exchange .reply") == said
    assert "What is the sofa made of?" in page.inner_text(".exchange pre")
    page.locator(".exchange img").first.scroll_into_view_if_needed()
    page.wait_for_function("() => document.querySelector('.exchange img').naturalWidth === 192")
    assert page.title() != "run"
