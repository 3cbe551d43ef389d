"""Against someone else's server, `transformers serve`, with a small real vision-language model."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mteqa


@pytest.fixture(scope="module")
def served(pretrained, tmp_path_factory):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    name, folder = pretrained("HuggingFaceTB/SmolVLM-256M-Instruct"), tmp_path_factory.mktemp("vlm")
    # As it comes, it would cut each picture into 17 tiles.
    AutoProcessor.from_pretrained(name, do_image_splitting=False).save_pretrained(folder / "smol")
    AutoModelForImageTextToText.from_pretrained(name).save_pretrained(folder / "smol")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", "smol", "--port", str(port)]
    command += ["--host", "127.0.0.1", "--device", "cpu", "--dtype", "float32"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log) as process,
    ):
        try:
            while "running on" not in (said := (folder / "log").read_text()):
                assert process.poll() is None, said
                time.sleep(0.2)
            yield f"served:model=smol,url=http://127.0.0.1:{port}/v1,pictures=1,max_tokens=12"
        finally:
            process.kill()


def test_query_look_and_the_whole_agent_run(served, flat, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    program = 'sofa = nav_object("sofa")\nquery(sofa, color)\nlook(sofa, "Is the sofa blue?")'
    parts = mteqa.run(program, flat, "oracle", {"query": served, "look": served})
    assert (parts.records[1].value.value, parts.answer) == ("blue", "yes")
    whole = mteqa.run("What color is the bed?", flat, f"{served},turns=1", spawn=(3.6, 4.8, 225))
    assert (whole.error, "blue" in whole.answer) == (None, True)
    assert whole.to_json()["usage"]["input_tokens"] > 64
