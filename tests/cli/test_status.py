"""The line that says what is being waited for."""

import os
import pty
import subprocess
import sys

SCRIPT = """
from mteqa.status import counting, status
with status("Loading"):
    for _ in counting("ab", "Frames"):
        pass
"""


def test_a_terminal_sees_the_innermost_wait_and_is_left_clean():
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", SCRIPT], stderr=terminal, check=True)
    shown = [line.strip() for line in os.read(screen, 4096).decode().split("\r") if line]
    assert shown == ["Loading", "Frames: 0 of 2", "Loading", "Frames: 1 of 2", "Loading", ""]


def test_a_log_gets_nothing():
    assert subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True).stderr == b""
