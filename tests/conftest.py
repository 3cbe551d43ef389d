import gc
import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import mteqa
from mteqa.cli import app

# Tests run in several processes, and torch is very slow when its threads must share cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(100_000)  # As in the command line.

ROOT = Path(__file__).parents[1]
QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
# Playwright drives Firefox by WebDriver BiDi, of which Debian's Firefox 140 has too little.
# Firefox 157 works with Playwright 1.58, but not with 1.66.
FIREFOX = os.environ.get("MTEQA_TEST_FIREFOX")
# Firefox looks up no name, so its updates and its telemetry reach nobody.
NO_NETWORK = {"network.dns.disabled": True, "network.trr.mode": 5, "network.proxy.type": 0}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which is not part of the repository."""
    folder = Path(os.environ.get("MTEQA_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        reason = f"no test data at {folder}; set MTEQA_TEST_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Tests never read or write the user's own cache. The processes of one run share theirs."""
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MTEQA_CACHE", str(run / "cache"))
        yield


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def flat(examples):
    return mteqa.load_house(examples / "houses" / "flat.yaml")


@pytest.fixture
def house_from(tmp_path):
    def load(text):
        (tmp_path / "house.yaml").write_text(text)
        return mteqa.load_house(tmp_path / "house.yaml")

    return load


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Twelve houses, all in the test split: enough for question strings to repeat."""
    folder = tmp_path_factory.mktemp("dataset")
    mteqa.generate("seed:0..11", folder, per_house=8, splits=(0, 0, 1), workers=1, progress=False)
    return folder


@pytest.fixture(scope="module", params=["chromium", "firefox"] if FIREFOX else ["chromium"])
def browser(request):
    from playwright.sync_api import sync_playwright

    program = os.environ.get("MTEQA_TEST_CHROMIUM") or shutil.which("chromium")
    if program is None:
        reason = "no chromium on PATH; set MTEQA_TEST_CHROMIUM"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with sync_playwright() as playwright:
        if request.param == "chromium":
            yield playwright.chromium.launch(executable_path=program, args=QUIET.split())
        else:
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=NO_NETWORK
            )


@pytest.fixture(scope="session")
def pretrained():
    """A model's name, once it has been downloaded."""

    def fetched(name):
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(name, "config.json")
        except Exception as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {name}: {error}")
        return name

    return fetched


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Three houses, one in each split."""
    folder = tmp_path_factory.mktemp("small")
    mteqa.generate("seed:0..2", folder, per_house=12, workers=1, progress=False)
    return folder


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def cli():
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        return Ran(result.exit_code, result.stdout, result.stderr)

    return run


def pytest_runtest_setup(item):
    if item.get_closest_marker("habitat") and find_spec("habitat_sim") is None:
        pytest.skip("habitat-sim is not installed; see docs/habitat.md")
