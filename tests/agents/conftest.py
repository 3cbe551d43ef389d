import pytest

import mteqa


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Three houses, one in each split."""
    folder = tmp_path_factory.mktemp("small")
    mteqa.generate("seed:0..2", folder, per_house=12, workers=1, progress=False)
    return folder
