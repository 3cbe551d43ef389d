import subprocess
import sys

import pytest

WITHOUT = """
import sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))
from mteqa.cli import main
main()
"""


@pytest.mark.parametrize(
    ("absent", "extra", "command"),
    [
        ("ray", "ray", "generate --houses seed:0..1 --out d --ray 127.0.0.1:1"),
        ("gymnasium", "gym", "train explorer-coverage --out d"),
        ("stable_baselines3", "ppo", "train explorer-coverage --out d"),
        ("transformers", "pretrained", "describe --house seed:1 --use describe=vlm"),
        ("sacrebleu", "metrics", "describe --house seed:1 --metrics bleu"),
    ],
)
def test_a_missing_extra_names_itself(absent, extra, command, tmp_path):
    arguments = [sys.executable, "-c", WITHOUT, absent, *command.split()]
    ran = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, f'pip install "mteqa[{extra}]"' in ran.stderr) == (2, True), ran.stderr
