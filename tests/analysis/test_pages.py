"""The reports, in headless Chromium, and in the Firefox that MTEQA_TEST_FIREFOX names."""

import json
import shlex

import pytest
from PIL import Image

import mteqa
from mteqa.analysis.reports import run_page as run_page

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"
HOSTILE = "</script><img src=x onerror=alert(1)><!-- $data"
FAULTS = {"nav_object.select": "oracle:noise=0.3", "query": "oracle:noise=0.4"}


@pytest.fixture
def visit(browser):
    """With no error in the console and no request for anything else."""
    # Firefox cannot be told to pretend about these.
    media = dict.fromkeys(["color_scheme", "contrast", "forced_colors", "reduced_motion"], "null")
    context, complaints = browser.new_context(**media), []

    def visit(path, width=1280, address=""):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: complaints.append(message.text))
        page.on(
            "request", lambda r: r.url.startswith(("data:", path.as_uri())) or complaints.append(r)
        )
        page.goto(path.as_uri() + address)
        return page

    yield visit
    context.close()
    assert complaints == []


@pytest.fixture(scope="module")
def episode(tmp_path_factory):
    trace = mteqa.run(
        QUESTION, "seed:7", "oracle", use={"4.select": "oracle:noise=1"}, diagnose=True
    )
    path = tmp_path_factory.mktemp("pages") / "episode.html"
    trace.report(path)
    return trace, path


@pytest.fixture(scope="module")
def run(dataset, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "run.html"
    files = {"report": path, "out": path.with_name("run")}
    return mteqa.diagnose(dataset, "oracle", FAULTS, limit=24, progress=False, **files), path


def picture(page):
    return page.locator(".stage canvas").evaluate("canvas => canvas.toDataURL()")


def test_an_episode_shows_its_program_path_failure_and_selections(visit, episode):
    trace, page = episode[0], visit(episode[1])
    assert page.locator("h1").inner_text() == QUESTION
    assert page.locator(".program li").count() == 7
    assert "select=oracle:noise=1" in page.locator(".first-failure").inner_text()
    assert page.locator(".finding").all_inner_texts() == trace.findings
    colors = page.locator(".plan > polyline").evaluate_all(
        "a => a.map(e => e.getAttribute('stroke'))"
    )
    assert len(set(colors)) == 4
    assert page.locator(".pair canvas").count() == 8


def test_the_scrubber_follows_keys_and_the_mouse(visit, episode):
    trace, page = episode[0], visit(episode[1])
    slider, caption = page.locator(".scrubber"), page.locator("output")
    slider.press("Home")
    first = picture(page)
    page.keyboard.press("ArrowRight")
    assert f"Step 1 of {trace.steps}, instruction 0: {trace.records[0].actions[0]}" in (
        caption.inner_text()
    )
    assert picture(page) != first
    page.keyboard.press("]")
    assert f"Step {len(trace.records[0].actions)} of" in caption.inner_text()
    assert "SELECT 1.00" in caption.inner_text()
    page.locator(".scores").click(position={"x": 1, "y": 20})
    assert picture(page) == first
    slider.click()
    assert abs(int(slider.input_value()) - int(slider.get_attribute("max")) / 2) <= 1
    page.locator(".program li").nth(1).click()
    assert "instruction 1:" in caption.inner_text()
    page.get_by_role("button", name="Play").click()
    page.get_by_text(", instruction 4").wait_for()


def test_a_runs_failures_are_filtered_and_opened(visit, run):
    found, page = run[0], visit(run[1])
    assert page.locator(".verdict").inner_text() == found.summary["verdict"]
    assert page.locator(".chart code").first.inner_text() == max(found.blame, key=found.blame.get)
    failed = [each for each in found.episodes() if each["failure"]]
    rows, chosen = page.locator(".failures tbody tr"), failed[0]
    assert rows.count() == len(failed)
    page.get_by_label("type").select_option(chosen["type"])
    page.get_by_label("cause").select_option(chosen["failure"]["cause"])
    key = chosen["type"], chosen["failure"]["cause"]
    alike = [each for each in failed if (each["type"], each["failure"]["cause"]) == key]
    assert rows.count() == len(alike) < len(failed)
    page.get_by_role("link", name=chosen["question"]).first.press("Enter")
    assert chosen["failure"]["detail"] in page.locator("article .finding").inner_text()
    page.keyboard.press("Escape")
    rows.first.wait_for()
    assert rows.count() == len(alike)


@pytest.mark.parametrize("which", ["episode", "run"])
def test_nothing_runs_off_a_phones_screen(visit, which, request):
    page = visit(request.getfixturevalue(which)[1], 360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_users_text_stays_text(visit, cli, tmp_path, examples):
    def unsure(call):
        return mteqa.Unknown(HOSTILE)

    program = str(mteqa.parse("Is the bed bigger than the toilet?"))
    row = {"question": HOSTILE, "program": program, "house": f"{examples}/houses/flat.yaml"}
    (tmp_path / "q.jsonl").write_text(json.dumps(row | {"type": f"\x1b[2J{HOSTILE}"}))
    mteqa.diagnose(
        tmp_path / "q.jsonl", "oracle", use={"query": unsure}, report=tmp_path / "r.html"
    )
    page = visit(tmp_path / "r.html")
    page.get_by_role("link", name=HOSTILE).click()
    assert page.locator("article h1").inner_text() == HOSTILE
    assert HOSTILE in page.locator("article .finding").inner_text()
    assert page.locator("img").count() == 0
    assert "\x1b" not in cli("eval", "--agent=oracle", tmp_path / "q.jsonl").out


def test_a_notebook_shows_a_trace_in_a_frame_of_its_own(visit, episode, tmp_path):
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{episode[0]._repr_html_()}")
    frame = visit(tmp_path / "notebook.html").frame_locator("iframe")
    assert frame.locator("h1").inner_text() == QUESTION


def test_a_report_keeps_to_its_budget_and_says_what_it_left_out(
    visit, dataset, tmp_path, monkeypatch
):
    monkeypatch.setattr(run_page, "BUDGET", 120_000)
    path = tmp_path / "small.html"
    mteqa.evaluate(dataset, "random-walk", limit=30, report=path, progress=False)
    assert 80_000 < path.stat().st_size < 160_000
    page = visit(path)
    page.locator(".failures tbody tr").first.click()
    page.locator("article").wait_for()
    page.evaluate("history.back()")
    page.locator(".failures tbody tr").last.click()
    page.get_by_text("had no room").wait_for()
    assert "mteqa replay RUN --episode test-" in page.locator(".origin").inner_text()


def test_pages_are_drawn_for_a_blind_agent_and_for_a_module_that_raises(visit, dataset, tmp_path):
    mteqa.evaluate(dataset, "always-no", limit=6, report=tmp_path / "blind.html", progress=False)
    assert visit(tmp_path / "blind.html").locator(".failures tbody tr").count() > 0
    mteqa.run(QUESTION, "seed:7", "oracle", use={"navigate": lambda call: 1 / 0}).report(
        tmp_path / "e.html"
    )
    assert "ZeroDivisionError" in visit(tmp_path / "e.html").locator(".finding").inner_text()


def test_a_video_lasts_as_long_as_its_steps(episode, tmp_path):
    trace = episode[0]
    trace.video(tmp_path / "e.gif")
    with Image.open(tmp_path / "e.gif") as video:
        assert trace.steps < video.n_frames <= trace.steps + len(trace.records)


@pytest.fixture(scope="module")
def pages(tmp_path_factory, examples):
    """Pages that are slow to make, so that both browsers are shown the same ones."""
    folder = tmp_path_factory.mktemp("slow")
    mteqa.run(QUESTION, "seed:7").report(folder / "mapper.html")
    row = f"Is there an egg in the kitchen?,{examples}/houses/flat.yaml"  # It is in the fridge.
    (folder / "q.csv").write_text(f"question,house\n{row}")
    mteqa.evaluate(folder / "q.csv", report=folder / "run.html", progress=False)
    return folder


def test_the_map_grows_as_the_episode_is_scrubbed(visit, pages):
    page = visit(pages / "mapper.html")
    objects = page.locator(".mapped polygon title")
    at_the_end = objects.all_text_contents()
    assert any(each.startswith("fridge ") for each in at_the_end)
    assert any(e.startswith("bedroom ") for e in page.locator(".mapped text").all_text_contents())
    page.locator(".scrubber").press("Home")
    assert objects.count() < len(at_the_end) / 3


def test_a_wrong_episode_of_a_run_opens_with_its_map_and_says_when_that_is_old(visit, pages):
    page = visit(pages / "run.html")
    page.locator("tr.opens").first.click()
    page.locator(".mapped text", has_text="kitchen").wait_for()
    assert page.locator(".mapped polygon title").count() > 5
    page.locator(".scrubber").press("Home")
    page.keyboard.press("ArrowRight")
    page.get_by_text("as it was at step 0, and not now at step 1").wait_for()


def test_the_verdict_and_the_chart_come_first_and_a_suspect_leads_to_its_episodes(visit, run):
    found, page = run[0], visit(run[1])
    tops = [
        page.locator(each).first.bounding_box()["y"] for each in (".verdict", ".chart", "table")
    ]
    assert tops == sorted(tops)
    shares = {e["id"]: e["diagnosis"]["slots"]["query"]["share"] for e in found.episodes()}
    page.locator(".chart a", has_text="query").click()
    listed = page.locator(".failures tbody td:last-child").all_inner_texts()
    assert set(listed) == {name for name, share in shares.items() if share > 0}
    assert {"blame", "gap", "forced"} <= set(page.locator("dt").all_inner_texts())


def test_a_reload_keeps_the_filter_and_links_go_by_id(visit, run, cli):
    page = visit(run[1])
    page.get_by_label("suspect", exact=True).select_option("query")
    count = page.locator(".count").inner_text()
    page.reload()
    assert page.get_by_label("suspect", exact=True).input_value() == "query"
    assert page.locator(".count").inner_text() == count
    typical = run[0].summary["typical_failure"]["id"]
    name, command = visit(run[1], address=f"#episode={typical}").locator(".origin code").all()
    assert name.inner_text() == typical
    assert cli(*shlex.split(command.inner_text())[1:], "--json").json["same"]
    assert 'no episode "7"' in visit(run[1], address="#episode=7").locator("h1").inner_text()


@pytest.mark.parametrize("width", [390, 1280])
def test_an_instruction_is_reached_by_keyboard_with_its_frame_in_sight(visit, episode, width):
    page = visit(episode[1], width)
    page.locator(".program button").nth(4).press("Enter")
    assert "instruction 4" in page.locator("output").inner_text()
    for part in page.locator(".player canvas"), page.locator(".program li").nth(4):
        box = part.bounding_box()
        assert 0 <= box["y"] + box["height"] / 2 <= 800


def test_on_a_phone_every_number_and_filter_is_on_the_screen(visit, run):
    page = visit(run[1], 390)
    parts = page.locator("details[open] td, .filters > *")
    edges = parts.evaluate_all("all => all.map(e => e.getBoundingClientRect().right)")
    assert (len(edges) > 20, max(edges) <= 390) == (True, True)
    assert page.get_by_label("cause").bounding_box()["width"] > 300


def test_a_question_shows_its_step_and_leads_to_its_frame(visit, tmp_path):
    game = mteqa.play("seed:7", "oracle")
    game.report(tmp_path / "game.html")
    first_ask = [each.op for each in game.episode.program.instructions].index("ask")
    step = sum(len(record.actions) for record in game.records[:first_ask])
    page = visit(tmp_path / "game.html")
    page.locator(".dialog button", has_text=f"step {step}").first.click()
    assert page.locator("output").inner_text().startswith(f"Step {step} of {game.steps},")


def test_a_member_that_is_counted_twice_is_called_that(visit, flat, tmp_path):
    @mteqa.module(privileged=True)
    def twice(call):
        return call.truth.pose == call.truth.key_pose or len(call.found) == 1

    trace = mteqa.run("How many beds are there?", flat, "oracle", {"select": twice})
    trace.report(tmp_path / "twice.html")
    assert (trace.answer, trace.truth) == (2, 1)
    assert "Counted twice" in visit(tmp_path / "twice.html").locator(".pairs").inner_text()


def test_a_failed_household_task_says_what_is_unmet(visit, tmp_path):
    trace = mteqa.do("make coffee", "seed:3", "oracle", max_steps=5)
    trace.report(tmp_path / "task.html")
    result = visit(tmp_path / "task.html").locator(".result").inner_text()
    assert (result.startswith("Not done after 5 steps"), trace.unmet[0] in result) == (True, True)


def test_false_claims_are_marked_on_their_sentences(visit, flat, tmp_path):
    def describer(call):
        return "There is a bed in the bedroom. There is a piano in the kitchen."

    trace = mteqa.describe(flat, "random", {"describe": describer}, steps=3)
    trace.report(tmp_path / "tour.html")
    sentences = visit(tmp_path / "tour.html").locator(".description p")
    assert [each.locator("mark").all_inner_texts() for each in sentences.all()] == [
        [],
        ["Not true: piano in the kitchen"],
    ]
