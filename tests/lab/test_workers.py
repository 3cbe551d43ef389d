"""Worker processes and whole commands: crashes, interrupts, and modules that are hard to send."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import mteqa
from mteqa.errors import RunError
from mteqa.evaluation.workers import open_pool, spread

MODULES = """
import atexit, ctypes, os, signal, subprocess, sys, threading, time
from pathlib import Path

HERE = Path(__file__).parent

def crashing(call):
    if call.phrase == "toilet":
        os.kill(os.getpid(), signal.SIGSEGV)
    if call.phrase == "oven":
        os._exit(7)
    return 1.0

def stalling(call):
    if call.phrase == "toilet":
        (HERE / "stalled").touch()
        while True:
            try:
                time.sleep(60)
            except KeyboardInterrupt:
                pass
    return 1.0

class Locked:
    def __init__(self):
        self.lock, self.process = threading.Lock(), os.getpid()

    def batch(self, calls):
        assert self.process == os.getpid()
        (HERE / f"process {self.process}").touch()
        return [1.0] * len(calls)

def noisy(call):
    print("from Python")
    print("past the redirection", file=sys.__stdout__)
    ctypes.CDLL(None).printf(b"from C, in its own buffer")
    subprocess.run([sys.executable, "-c", "print('from a subprocess')"])
    atexit.register(print, "on the way out")
    return 1.0
"""


@pytest.fixture
def folder(examples, tmp_path, monkeypatch):
    """Has modules.py, and questions.csv with a question about each of four things."""
    (tmp_path / "modules.py").write_text(MODULES)
    flat = examples / "houses" / "flat.yaml"
    rows = [f"How tall is the {each}?,{flat}" for each in ("bed", "toilet", "sofa", "oven")]
    (tmp_path / "questions.csv").write_text("\n".join(["question,house", *rows]))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def evaluate(query, **flags):
    return mteqa.evaluate("questions.csv", "oracle", {"query": query}, progress=False, **flags)


def command(query, *flags):
    use = f"--use=query=modules.py:{query}"
    return [sys.executable, "-m", "mteqa", "eval", "questions.csv", "--agent=oracle", use, *flags]


def test_a_module_that_crashes_its_process_fails_its_own_episode_only(folder):
    with pytest.warns(UserWarning, match="A worker (was ended|exited)"):
        bed, toilet, sofa, oven = evaluate("modules.py:crashing", workers=2, out="run").episodes()
    assert (bed["answer"], sofa["answer"]) == (1, 1)
    assert "query, bound to modules.py:crashing" in toilet["reason"]
    assert toilet["reason"].endswith("its process was ended by SIGSEGV")
    assert oven["reason"].endswith("its process exited with status 7")
    walk = mteqa.load_trace("run", toilet["id"]).records
    assert [each.status for each in walk] == ["selected", "failed"]


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_a_stalled_run_and_keeps_what_was_finished(workers, folder):
    arguments = command("stalling", "--batch=1", f"--workers={workers}", "--out=run")
    journal = folder / "run" / "episodes.jsonl"
    with subprocess.Popen(arguments, start_new_session=True, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (
            (folder / "stalled").exists() and journal.read_text()
        ):
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)  # A terminal tells the whole group.
        try:
            # Its workers share this pipe, so it closes only when they too are gone.
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, b"Traceback" in errors) == (130, False)
    assert [json.loads(each)["id"] for each in journal.read_text().splitlines()] == ["row-00001"]


@pytest.mark.parametrize("workers", [1, 2])
def test_nothing_that_a_module_prints_spoils_the_json(workers, folder):
    arguments = command("noisy", f"--workers={workers}", "--limit=1", "--json")
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    ran = subprocess.run(arguments, capture_output=True, text=True, env=buffered)
    assert json.loads(ran.stdout)["n"] == 1
    assert "from Python" in ran.stderr


def test_each_worker_makes_its_own_module_from_a_file(folder):
    assert evaluate("modules.py:Locked", workers=2).summary["failed"] == 0
    assert [each.name for each in folder.glob("process *")] not in ([], [f"process {os.getpid()}"])


def test_an_object_that_cannot_be_sent_runs_in_one_process_with_a_warning(folder):
    lock = threading.Lock()

    def query(call):
        with lock:
            return 1.0

    with pytest.warns(UserWarning, match="cannot be sent.*in one process"):
        assert evaluate(query, workers=2).lines == evaluate(query).lines


def test_a_script_needs_no_main_guard_and_may_bind_a_lambda(folder):
    (folder / "script.py").write_text(
        "import mteqa, os\nprint('started')\nheight = 2.5\n"
        "use = {'query': lambda call: height + os.getpid()}\n"
        "run = mteqa.evaluate('questions.csv', 'oracle', use, workers=2, limit=1)\n"
        "print(next(run.episodes())['answer'] != height + os.getpid())\n"
    )
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert ran.stdout.split() == ["started", "True"], ran.stderr


def test_spreading_keeps_the_order_passes_errors_on_and_gives_up_on_deadly_work():
    def refuse(number):
        raise mteqa.HouseError(f"There is no house {number}.")

    with open_pool(2) as pool:
        assert list(spread(lambda number: number**2, range(5), pool)) == [0, 1, 4, 9, 16]
        with pytest.raises(mteqa.HouseError, match="no house 3"):
            list(spread(refuse, [3], pool))
        with pytest.raises(RunError, match=r"keep dying.*status 5"):
            list(spread(os._exit, [5], pool))


def test_a_worker_runs_no_file_that_its_work_does_not_need(dataset, tmp_path):
    (tmp_path / "earlier.py").write_text(
        f"open({str(tmp_path / 'runs')!r}, 'a').write('x')\ndef never(call): return False\n"
    )
    mteqa.load_agent("oracle", {"select": f"{tmp_path}/earlier.py:never"})
    run = mteqa.evaluate(dataset, "oracle", limit=8, workers=2, progress=False)
    assert (run.accuracy, (tmp_path / "runs").read_text()) == (1, "x")
