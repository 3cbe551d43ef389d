"""If the identity changes, so has the benchmark: a house, a mesh, the planner or the sampling is
different, and published scores no longer hold. Undo that, or publish it under another name."""

import math
import warnings
from collections import Counter

import pytest

import mteqa
from mteqa.evaluation.sampling import identity_of
from mteqa.tasks.eqa import benchmarks
from mteqa.worlds.house import annotations
from mteqa.worlds.sources import fingerprint, house_names


def test_the_test_split_is_what_it_has_always_been():
    with warnings.catch_warnings(action="error", category=UserWarning):
        dataset = benchmarks.benchmark("standard", ["test"], workers=2)
    assert dataset.identity == "34931c5db01a9210"
    cached = benchmarks.cache_folder().glob("*standard*")  # Other benchmarks share this cache.
    assert [path.name[:13] for path in cached] == ["standard-test"]
    types = Counter(question.type for question in dataset.questions)
    assert types.total() >= 1500
    assert len(types) == 6
    assert min(types.values()) >= 0.08 * types.total()
    assert mteqa.evaluate("standard", "oracle", limit=30, progress=False).accuracy == 1
    for agent in "random", "always-no":
        assert 0.46 <= mteqa.evaluate("standard", agent, progress=False).accuracy <= 0.54


def test_bench_parse_reads_that_split(cli):
    assert cli("bench", "parse", "--json").json["questions"] > 2000


def test_the_other_splits_have_houses_of_their_own_that_have_not_changed():
    names = [house_names(f"seed:{each}") for each in benchmarks.SEEDS_OF.values()]
    assert len({name for each in names for name in each}) == sum(map(len, names)) >= 588
    some = (fingerprint(mteqa.load_house(name)) for name in (names[0] + names[1])[::10])
    assert identity_of(some) == "2e789e26025796b1"


def test_areas_do_not_depend_on_how_this_python_rounds_a_sum(monkeypatch):
    outlines = [room.outline for n in range(5) for room in mteqa.load_house(f"seed:{n}").rooms]
    areas = list(map(annotations.signed_area, outlines))
    monkeypatch.setattr(annotations, "sum", math.fsum, raising=False)
    assert list(map(annotations.signed_area, outlines)) == areas


def test_a_damaged_cache_is_rebuilt_and_a_wrong_identity_is_said(tmp_path, monkeypatch):
    monkeypatch.setenv("MTEQA_CACHE", str(tmp_path))
    monkeypatch.setitem(benchmarks.SEEDS_OF, "val", "0")
    with pytest.warns(UserWarning, match="not comparable"):
        first = benchmarks.benchmark("standard", ["val"])
    for name in "houses.jsonl.gz", "questions.jsonl":
        [path] = tmp_path.glob(f"*/dataset/{name}")
        whole = path.read_bytes()
        path.write_bytes(whole[:200])
        with pytest.warns(UserWarning, match="not comparable"):
            assert benchmarks.benchmark("standard", ["val"]).identity == first.identity
        assert path.read_bytes() == whole
