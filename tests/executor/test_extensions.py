"""A user's op, attribute and form are checked, run, swapped, diagnosed and generated."""

import json

import pytest

import mteqa

QUESTION = "Would the kettle fit into the oven?"


@pytest.fixture(scope="module")
def fits(examples):
    return examples / "language" / "fits.py"


def test_they_are_unknown_without_their_file_and_checked_with_it(cli, fits, tmp_path):
    (tmp_path / "p.eqa").write_text('fits_inside(nav_object("bed"), nav_room("kitchen"))')
    assert "--language" in cli("check", tmp_path / "p.eqa").out
    assert "expected Object, found Room" in cli("check", tmp_path / "p.eqa", "--language", fits).out
    assert "fits_inside(Object, Object) -> Bool" in cli("ops", "--prompt", "--language", fits).out


def test_they_run_with_an_oracle_that_repairs_nothing(flat, fits):
    assert mteqa.run(QUESTION, flat, "oracle", language=fits).answer == "yes"
    assert (
        mteqa.run(
            QUESTION, flat, "oracle", use={"fits_inside": "oracle:noise=1"}, language=fits
        ).answer
        == "no"
    )
    assert (
        mteqa.run(
            QUESTION, flat, "oracle", use={"0.select": "oracle:noise=1"}, language=fits
        ).answer
        is None
    )
    deepest = 'query(biggest(find_all("sink"), depth), depth)'
    assert mteqa.run(deepest, flat, "oracle", language=fits).answer == 0.6


def test_they_are_generated_diagnosed_and_replayed(cli, fits, examples, tmp_path):
    data, run, own = tmp_path / "data", tmp_path / "run", ("--language", fits, "--json")
    template = examples / "templates" / "fits.yaml"
    flags = "--houses", "seed:0..3", "--splits", "0,0,1", "--per-house", 4, "--workers", 1
    assert (
        cli("generate", *flags, "--template", template, "--out", data, *own).json["questions"] >= 8
    )
    found = cli(
        "diagnose",
        "--agent=oracle",
        data,
        "--use",
        "fits_inside=oracle:noise=1",
        "--out",
        run,
        *own,
    ).json
    assert found["blame"]["fits_inside"] == found["gap"] == 1
    assert cli("replay", run, "--episode", "test-00000", *own).json["same"]
    for bare in ("eval", "--agent=oracle", data), ("replay", run, "--episode", "test-00000"):
        assert f"made with --language {fits}" in cli(*bare).err


def test_an_op_may_search_and_a_type_may_be_new(flat):
    weight = mteqa.Type("Weight", (float, int))

    @mteqa.op("() -> Room", searches=True)
    def largest_room(situation):
        return max(situation.house.rooms, key=lambda room: room.area)

    @mteqa.op("(Color) -> Objects", searches=True)
    def painted(situation, color):
        return [item for item in situation.house.objects if item.color == color]

    own = [largest_room, painted, mteqa.Attribute("weight", weight, lambda item: 100 * item.volume)]
    for program, answer in [
        ("query(largest_room(), category)", "living room"),
        ("categories(painted(red))", ["chair", "kettle"]),
        ('compare(query(nav_object("bed"), weight), 300, bigger)', "yes"),
    ]:
        assert mteqa.run(program, flat, "oracle", language=own).answer == answer


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1", "defines no op"),
        ('@mteqa.op("(Objekt) -> Bool")\ndef f(s, a): ...', 'Did you mean "Object"'),
        ('@mteqa.op("Object -> Bool")\ndef f(s, a): ...', "A signature is written"),
        ("@mteqa.op\ndef f(s, a): ...", "needs a signature"),
        ('@mteqa.op("(Objects) -> Count")\ndef count(s, a): ...', 'has "count" already'),
        ('@mteqa.op("() -> Bool")\ndef f(s): return 1 / 0', "reference semantics of f failed"),
    ],
)
def test_a_faulty_extension_is_refused_with_its_cause(cli, tmp_path, code, words):
    (tmp_path / "mine.py").write_text(f"import mteqa\n{code}\n")
    ran = cli(
        "ask", "--agent=oracle", "f()", "--house", "seed:7", "--language", tmp_path / "mine.py"
    )
    assert (ran.status, words in ran.err) == (2, True), ran.err


def test_a_plugin_is_found_by_its_entry_point(fits, tmp_path, monkeypatch):
    (tmp_path / "fitting.py").write_text(fits.read_text())
    (info := tmp_path / "fitting-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: fitting\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[mteqa.language]\nfitting = fitting\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "fits_inside" in json.dumps(str(mteqa.parse(QUESTION, "fitting")))


def test_an_error_in_a_users_op_names_its_line(flat, tmp_path):
    lines = (
        "import mteqa",
        '@mteqa.op("(Object) -> Bool")',
        "def odd(_, item):",
        "    return item.sise",
    )
    (tmp_path / "mine.py").write_text("\n".join(lines))
    with pytest.raises(mteqa.InputError, match=r"sise.*\(mine.py, line 4\)"):
        mteqa.reference('odd(nav_object("bed"))', flat, language=tmp_path / "mine.py")
