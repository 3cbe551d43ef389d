"""Install the wheel, or the repository by git+file://, outside the checkout, and ask a question.

    python tools/check_install.py wheel
    python tools/check_install.py git --python python3.12
    python tools/check_install.py wheel --lowest

What is installed is the last commit. The question is asked with sockets forbidden, by a process
that can write neither the package's folder nor its home.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"
UNPRIVILEGED = shutil.which("setpriv"), "--inh-caps=-all", "--bounding-set=-dac_override"
"""Or root would write anywhere."""
OFFLINE = """
import os, sys

def forbid(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(86)

sys.addaudithook(forbid)
if os.access(sys.prefix, os.W_OK):
    os._exit(87)
"""


def run(*command, **flags):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True, **flags)
    return done.stdout.decode()


def built_wheel(pip, folder):
    """It must hold every file of the package, and nothing else."""
    run("git", "clone", "--quiet", ROOT, folder / "clone")
    run(pip, "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, folder / "clone")
    [wheel] = folder.glob("*.whl")
    packed = {each for each in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in each}
    if odd := packed ^ set(run("git", "ls-files", "mteqa", cwd=folder / "clone").splitlines()):
        sys.exit(f"The wheel and the package differ in {sorted(odd)}")
    return wheel


def lowest_versions(folder):
    """A file of constraints that holds each dependency at the least version that we state."""
    stated = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (folder / "lowest.txt").write_text("\n".join(each.replace(">=", "==") for each in stated))
    return folder / "lowest.txt"


def check(source, python, lowest, folder):
    run(python, "-m", "venv", folder / "env")
    pip = folder / "env" / "bin" / "pip"
    package = built_wheel(pip, folder) if source == "wheel" else f"git+{ROOT.as_uri()}"
    versions = lowest_versions(folder) if lowest else ROOT / "constraints.txt"
    run(pip, "install", "--quiet", "--constraint", versions, package)
    (folder / "sitecustomize.py").write_text(OFFLINE)
    run("chmod", "-R", "a=rX", folder)
    answer = run(
        *UNPRIVILEGED * (os.getuid() == 0),
        *(pip.with_name("mteqa"), "ask", QUESTION, "--house", "seed:7", "--json"),
        cwd=folder,
        env={"HOME": str(folder), "PYTHONPATH": str(folder)},
    )
    trace = json.loads(answer)
    if not trace["correct"] or trace["privileged"]:
        sys.exit(f"The installed agent answered {trace['answer']}: {trace['reason']}")
    print(f"From {source}, offline and read-only: {trace['answer']}, in {trace['steps']} steps.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=["wheel", "git"])
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--lowest", action="store_true", help="with the least stated versions")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        check(given.source, given.python, given.lowest, Path(scratch))
