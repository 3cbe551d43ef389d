import csv

import pytest

import mteqa


@pytest.fixture(scope="module")
def runs(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, slot, limit in ("a", "equal_color", 30), ("b", "compare", 36):
        use = {slot: "oracle:noise=1"}
        mteqa.evaluate(dataset, "oracle", use=use, limit=limit, out=folder / name, progress=False)
    return folder / "a", folder / "b"


def test_flips_are_the_episodes_of_the_inverted_comparator(cli, runs):
    found = cli("compare", *runs, "--json").json
    assert (found["n"], found["only_in_a"], found["only_in_b"]) == (30, 0, 6)
    assert len(found["flipped"]) == 30
    assert all(
        (each["change"] == "gained") == ("color" in each["type"]) for each in found["flipped"]
    )
    assert found["difference"] == pytest.approx((found["gained"] - found["lost"]) / 30)
    assert found["interval"][0] < found["difference"] < found["interval"][1]
    colors = found["by_type"]["object_color_compare_xroom"]
    assert 0 < colors["interval"][0] < colors["difference"] == colors["interval"][1] == 1


def test_a_run_beside_itself_has_no_difference(cli, runs):
    assert cli("compare", runs[0], runs[0]).out.endswith("The two runs score the same.\n")


def test_runs_with_nothing_in_common_and_folders_that_are_no_runs_are_refused(
    cli, runs, examples, tmp_path
):
    other = mteqa.evaluate(examples / "questions" / "flat.csv", "oracle")
    with pytest.raises(mteqa.InputError, match="no episode in common"):
        mteqa.compare(runs[0], other)
    assert "is not a run" in cli("compare", runs[0], tmp_path).err


def test_rows_pair_by_content_and_formulas_stay_text(tmp_path, examples):
    rows = [
        f'"Is the {a} bigger than the {b}?",{examples}/houses/flat.yaml,=1+1\n'
        for a, b in (("bed", "toilet"), ("toilet", "bed"))
    ]
    runs = []
    for name, order, use in ("a", rows, {}), ("b", rows[::-1], {"compare": lambda call: True}):
        (tmp_path / f"{name}.csv").write_text("question,house,type\n" + "".join(order))
        sheet = tmp_path / f"rows-{name}.csv"
        runs.append(mteqa.evaluate(tmp_path / f"{name}.csv", "oracle", use=use, csv=sheet))
    [flip] = mteqa.compare(*runs, csv=tmp_path / "flips.csv")["flipped"]
    assert flip["question"] == "Is the toilet bigger than the bed?"
    for name in "rows-b.csv", "flips.csv":
        with (tmp_path / name).open(encoding="utf-8-sig", newline="") as stream:
            assert {row["type"] for row in csv.DictReader(stream)} == {"'=1+1"}
    with pytest.raises(mteqa.FileError, match="what is being read"):
        mteqa.evaluate(tmp_path / "a.csv", "oracle", csv=tmp_path / "a.csv")
