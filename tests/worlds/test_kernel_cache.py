"""A package of kernels is written, run, changed as an upgrade would change it, and run again."""

import os
import subprocess
import sys

import pytest

SOURCES = {
    "__init__.py": "",
    "numbers.py": "import numpy as np\n\nBASE = 1\nTABLE = np.array([2])\nDOTTED = 3\n",
    "pair.py": """
from typing import NamedTuple

class Pair(NamedTuple):
    wanted: int
    other: int
""",
    "deep.py": """
from mteqa.worlds.compiled import inlined

@inlined
def innermost():
    return 4
""",
    "parts.py": """
from mteqa.worlds.compiled import compiled, inlined
from sample.deep import innermost

@inlined
def through():
    return innermost()

@compiled
def called():
    return 5
""",
    "vector.py": """
from numba import types
from numba.extending import intrinsic

@intrinsic
def emitted(_):
    return types.int64(), lambda context, *_: context.get_constant(types.int64, 6)
""",
    "kernels.py": """
from mteqa.worlds.compiled import compiled
from sample import numbers
from sample.numbers import BASE, TABLE
from sample.parts import called, through
from sample.vector import emitted

@compiled
def constant():
    return BASE

@compiled
def table():
    return TABLE[0]

@compiled
def dotted():
    return numbers.DOTTED

@compiled
def inlining():
    return through()

@compiled
def calling():
    return called()

@compiled
def emitting():
    return emitted()

@compiled
def field(pair):
    return pair.wanted

@compiled
def untouched():
    return DEFINED_LATER

DEFINED_LATER = 8
""",
}
PROGRAM = """
from sample import kernels
from sample.pair import Pair

for name in "constant table dotted inlining calling emitting field untouched".split():
    kernel = getattr(kernels, name)
    value = kernel(Pair(wanted=7, other=0)) if name == "field" else kernel()
    print(name, value, "cached" if kernel.stats.cache_hits else "compiled")
"""
UPGRADE = [
    ("numbers.py", "BASE = 1", "BASE = 11"),
    ("numbers.py", "[2]", "[12]"),
    ("numbers.py", "DOTTED = 3", "DOTTED = 13"),
    ("deep.py", "return 4", "return 14"),
    ("parts.py", "return 5", "return 15"),
    ("vector.py", "int64, 6", "int64, 16"),
    ("pair.py", "wanted: int\n    other: int", "other: int\n    wanted: int"),
]


def run(folder):
    """Each kernel's value, and whether it came from the cache."""
    path = os.pathsep.join([str(folder), *sys.path])
    environment = os.environ | {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(folder / "cache")}
    printed = subprocess.check_output([sys.executable, "-B", "-c", PROGRAM], env=environment)
    lines = map(str.split, printed.decode().splitlines())
    return {name: (int(value), source) for name, value, source in lines}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    (folder / "sample").mkdir()
    for name, source in SOURCES.items():
        (folder / "sample" / name).write_text(source)
    first, again = run(folder), run(folder)
    for name, old, new in UPGRADE:
        path = folder / "sample" / name
        path.write_text(path.read_text().replace(old, new))
    return {"first": first, "again": again, "upgraded": run(folder), "cache": folder / "cache"}


def test_unchanged_kernels_are_compiled_once(runs):
    assert list(runs["first"].values()) == [(value, "compiled") for value in range(1, 9)]
    assert list(runs["again"].values()) == [(value, "cached") for value in range(1, 9)]


@pytest.mark.parametrize(
    ("kernel", "value"),
    [
        ("constant", 11),
        ("table", 12),
        ("dotted", 13),
        ("inlining", 14),
        ("calling", 15),
        ("emitting", 16),
        ("field", 7),
    ],
)
def test_a_change_in_another_file_reaches_the_kernel(runs, kernel, value):
    assert runs["upgraded"][kernel] == (value, "compiled")


def test_an_upgrade_keeps_the_kernels_that_it_does_not_touch(runs):
    assert runs["upgraded"]["untouched"] == (8, "cached")


def test_code_from_before_an_upgrade_is_deleted(runs):
    assert len(list(runs["cache"].rglob("kernels.constant-*.nbc"))) == 1
