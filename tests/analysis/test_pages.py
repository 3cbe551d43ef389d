"""The reports, in headless Chromium."""

import json

import pytest
from PIL import Image

import mteqa
from mteqa.analysis.reports import run_page as run_page

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"
HOSTILE = "</script><img src=x onerror=alert(1)><!-- $data"
FAULTS = {"nav_object.select": "oracle:noise=0.3", "query": "oracle:noise=0.4"}


@pytest.fixture
def visit(browser):
    """Offline, and with no error in the console and no request for anything else."""
    context, complaints = browser.new_context(offline=True), []

    def visit(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on(
            "request", lambda r: r.url.startswith(("data:", path.as_uri())) or complaints.append(r)
        )
        page.goto(path.as_uri())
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
    return mteqa.diagnose(
        dataset, "oracle", use=FAULTS, limit=24, report=path, progress=False
    ), path


def picture(page):
    return page.locator(".stage canvas").evaluate("canvas => canvas.toDataURL()")


def test_an_episode_shows_its_program_path_failure_and_selections(visit, episode):
    trace, page = episode[0], visit(episode[1])
    assert page.locator("h1").inner_text() == QUESTION
    assert page.locator(".program tbody tr").count() == 7
    assert "select=oracle:noise=1" in page.locator("tr.first-failure").inner_text()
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
    assert f"Instruction 0, step 1: {trace.records[0].actions[0]}" in caption.inner_text()
    assert picture(page) != first
    page.keyboard.press("]")
    assert f"step {len(trace.records[0].actions)}" in caption.inner_text()
    assert "SELECT 1.00" in caption.inner_text()
    page.locator(".scores").click(position={"x": 1, "y": 20})
    assert picture(page) == first
    slider.click()
    assert abs(int(slider.input_value()) - int(slider.get_attribute("max")) / 2) <= 1
    page.locator(".program tbody tr").nth(1).click()
    assert caption.inner_text().startswith("Instruction 1,")
    page.get_by_role("button", name="Play").click()
    page.get_by_text("Instruction 4, step").wait_for()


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
    page.get_by_role("button", name=chosen["question"]).first.press("Enter")
    assert chosen["failure"]["detail"] in page.locator("article .finding").inner_text()
    page.keyboard.press("Escape")
    rows.first.wait_for()
    assert rows.count() == len(alike)


@pytest.mark.parametrize("which", ["episode", "run"])
def test_nothing_runs_off_a_phones_screen(visit, which, request):
    page = visit(request.getfixturevalue(which)[1], 360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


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
    page.get_by_role("button", name=HOSTILE).click()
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
    assert 80_000 < path.stat().st_size < 145_000
    page = visit(path)
    page.locator(".failures tbody tr").first.click()
    page.locator("article").wait_for()
    page.go_back()
    page.locator(".failures tbody tr").last.click()
    page.get_by_text("had no room").wait_for()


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


def test_the_map_grows_as_the_episode_is_scrubbed(visit, tmp_path):
    trace = mteqa.run(QUESTION, "seed:7")
    trace.report(tmp_path / "mapper.html")
    page = visit(tmp_path / "mapper.html")
    objects = page.locator(".mapped polygon title")
    at_the_end = objects.all_text_contents()
    assert any(each.startswith("fridge ") for each in at_the_end)
    assert any(e.startswith("bedroom ") for e in page.locator(".mapped text").all_text_contents())
    page.locator(".scrubber").fill("0")
    assert objects.count() < len(at_the_end) / 3


def test_a_wrong_episode_of_a_run_opens_with_its_map(visit, examples, tmp_path):
    """The egg is shut in the fridge."""
    row = f"Is there an egg in the kitchen?,{examples}/houses/flat.yaml"
    (tmp_path / "q.csv").write_text(f"question,house\n{row}")
    mteqa.evaluate(tmp_path / "q.csv", report=tmp_path / "run.html", progress=False)
    page = visit(tmp_path / "run.html")
    page.locator("tr.opens").first.click()
    page.locator(".mapped text", has_text="kitchen").wait_for()
    assert page.locator(".mapped polygon title").count() > 5
