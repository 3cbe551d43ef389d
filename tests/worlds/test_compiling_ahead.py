"""The helpers that compile a first answer's kernels side by side."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from mteqa.worlds.compiling_ahead import LIST, described, numba_type
from mteqa.worlds.optics import Optics

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "value",
    [1, 0.5, True, None, np.zeros((2, 3), np.float32), np.zeros(1, bool), (1, 2.0), (1, 2),
     Optics(1.0, 1.0)],
)  # fmt: skip
def test_a_type_comes_back_from_its_description(value):
    assert numba_type(described(numba.typeof(value))) == numba.typeof(value)


def test_the_list_is_that_of_todays_first_answer():
    tool = [sys.executable, ROOT / "tools/first_kernels.py", "--print"]
    printed = subprocess.run(tool, capture_output=True, text=True, check=True).stdout
    assert printed == LIST.read_text(), "Run python tools/first_kernels.py"


def test_helpers_compile_later_kernels_of_the_imported_modules_only(tmp_path):
    script = """
from mteqa.worlds import compiling_ahead
import mteqa.worlds.navigation.floor
compiling_ahead.start_helpers("mteqa.worlds.navigation.floor:_paint", cores=3)
assert [helper.wait() for helper in compiling_ahead._helpers] == [0, 0]
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    compiled = {path.name.partition("-")[0] for path in tmp_path.rglob("*.nbc")}
    assert compiled == {"floor._keep_off", "floor._is_clear"}
