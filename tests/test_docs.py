"""The manual's examples are run, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import mteqa

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]}


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize(
    "page",
    [
        "api.md",
        "asking.md",
        "chores.md",
        "description.md",
        "dialog.md",
        "extending.md",
        "gymnasium.md",
        "houses.md",
        "mapper.md",
        "modules.md",
        "probabilities.md",
        "programs.md",
        "tasks.md",
        "testing.md",
        "training.md",
    ],
)
def test_python_examples_run(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for code in blocks(page, "python"):
        exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "mapper.md", "swapping.md"])
def test_questions_on_the_command_line_run(page, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines if "mteqa ask" in line]
    assert commands
    for arguments in commands:
        arguments = [str(tmp_path / each) if each.endswith(".html") else each for each in arguments]
        assert cli(*arguments).status == 0, arguments


@pytest.mark.parametrize("page", ["asking.md", "chores.md", "description.md", "dialog.md"])
def test_a_tasks_first_commands_run(page, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for line in blocks(page, "sh")[0].splitlines():
        ran = cli(*shlex.split(line, comments=True)[1:])
        assert ran.status == 0, ran


def test_the_tutorial_does_what_it_shows(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "houses" / "flat.yaml", tmp_path)
    for text in blocks("tutorial.md", "(?:eqa|python|yaml)"):
        (tmp_path / text.split()[1]).write_text(text)
    steps = "".join(blocks("tutorial.md", "console")).split("$ mteqa ")[1:]
    assert len(steps) == 8
    for command, shown in (each.split("\n", 1) for each in steps):
        ran = cli(*shlex.split(command))
        assert (ran.status, f"\n{shown}" in f"\n{ran.out}") == (0, True), ran


def test_the_whole_experiment_runs_with_public_names_alone(tmp_path, monkeypatch, capsys):
    """With fewer houses and a shorter training than the page's."""
    monkeypatch.chdir(tmp_path)
    for text in blocks("experiment.md", "(?:python|yaml)"):
        assert set(re.findall(r"mteqa\.(\w+)", text)) <= set(mteqa.__all__)
        small = re.sub(r"(rounds|episodes|updates|validation): \d+", r"\1: 2", text)
        small = small.replace("0..149", "0..9").replace("(60, 10, 30)", "(1, 1, 1), per_house=4")
        (tmp_path / text.split()[1]).write_text(small)
    runpy.run_path("experiment.py", run_name="__main__")
    said = [each.split()[0] for each in capsys.readouterr().out.splitlines()]
    assert said == [each.split()[0] for each in blocks("experiment.md", "text")[0].splitlines()]
    episode = json.loads(Path("runs/mine/episodes.jsonl").read_text().splitlines()[0])
    navigators = [each["modules"].get("navigate") for each in episode["instructions"]]
    assert navigators[:2] == ["navigator:trust=true", "oracle"]


def test_the_notebook_runs_from_a_question_to_a_diagnosis(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "from_question_to_diagnosis.ipynb", 4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("text/html" in output.get("data", ()) for output in outputs)
    assert any("nav_object.select costs" in output.get("text", "") for output in outputs)


def test_the_api_page_lists_every_exported_name():
    words = set(re.findall(r"`(\w+)", PAGES["api.md"].read_text("utf-8")))
    assert {name for name in mteqa.__all__ if getattr(mteqa, name)} <= words


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")
    ):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
