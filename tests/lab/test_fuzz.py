"""The first few cases of tools/fuzz, for each reader."""

import numpy as np
import pytest

from mteqa.worlds.navigation import search
from tools.fuzz.readers import READERS
from tools.fuzz.trying import Fuzzer
from tools.fuzz.watching import Reached, Watch, watched


@pytest.mark.parametrize("reader", READERS)
def test_a_spoilt_file_is_read_or_refused_with_our_own_error(reader, data):
    fuzzer = Fuzzer(reader, data)
    assert fuzzer.sound
    assert not all(list(map(fuzzer.accepts, range(16))))


def test_the_watch_sees_a_nan_on_its_way_to_compiled_code():
    watch = Watch()
    watch.learning = False
    with watched(watch), pytest.raises(Reached, match="nan in argument"):
        search.next_goal(None, np.array([np.nan]))
