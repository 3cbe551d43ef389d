import pytest

from mteqa.modules.served import server as requests
from tests.modules.served.mock_server import MockServer


@pytest.fixture
def server(monkeypatch, tmp_path):
    """With an empty cache of replies, and with no key or address of the user's."""
    monkeypatch.setattr("mteqa.modules.served.client.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(requests, "_FIRST_WAIT", 0.005)
    for name in "OPENAI_API_KEY", "OPENAI_BASE_URL":
        monkeypatch.delenv(name, raising=False)
    with MockServer() as started:
        yield started
