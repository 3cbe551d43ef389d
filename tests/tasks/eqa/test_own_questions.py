import json
import shutil

import pytest

import mteqa

ROWS = [
    ("Is the bed bigger than the toilet?", "yes"),
    ("Is the kitchen bigger than the living room?", "no"),
    ("are the sofa and the bed the same colour", ""),
]


@pytest.fixture
def folder(examples, tmp_path):
    shutil.copy(examples / "houses" / "flat.yaml", tmp_path)
    return tmp_path


def summary_of(path, **options):
    summary = mteqa.evaluate(path, progress=False, **{"agent": "oracle", **options}).summary
    return {key: value for key, value in summary.items() if key not in ("seconds", "data")}


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_result(folder):
    clean = ["question,house,answer", *(f"{text},flat.yaml,{answer}" for text, answer in ROWS)]
    (folder / "clean.csv").write_text("\n".join(clean))
    saved = ["My questions;;", "", "Question;HOUSE;Answer"]
    for text, answer in ROWS:
        saved += [f"{text};flat.yaml;{ {'yes': 'TRUE', 'no': 'No', '': ''}[answer] }", ";;"]
    (folder / "saved.csv").write_bytes("\r\n".join(saved).encode("utf-16"))
    use = {"select": "oracle:noise=0.3"}
    assert summary_of(folder / "saved.csv", use=use) == summary_of(folder / "clean.csv", use=use)
    summary = summary_of(folder / "saved.csv")
    assert (summary["n"], summary["accuracy"], summary["spl"]) == (3, 1, 1)


def test_a_row_that_cannot_be_run_is_reported_with_its_line_and_counted(folder):
    (folder / "q.csv").write_text(
        "question,house,answer\n"
        "Is the bed bigger than the toilet?,flat.yaml,yes\n"
        "Is the bed softer than the toilet?,flat.yaml,yes\n"
        "\n"
        "Is the sink bigger than the bed?,flat.yaml,no\n"
        "Is the bed bigger than the toilet?,flta.yaml,yes\n"
        "Is the bed bigger than the toilet?,flat.yaml,perhaps\n"
        "Is the bed bigger than the toilet?,,yes\n"
        "Is the toilet bigger than the bed?,flat.yaml,yes\n"
    )
    summary = summary_of(folder / "q.csv")
    assert (summary["n"], summary["skipped"], summary["accuracy"]) == (2, 5, 0.5)
    causes = {3: "softer", 5: "fits 2 objects", 6: "flta.yaml", 7: "yes or no", 8: "house"}
    assert [row["line"] for row in summary["skipped_rows"]] == list(causes)
    assert all(causes[row["line"]] in row["reason"] for row in summary["skipped_rows"])
    assert summary["disputed_rows"] == [
        {"line": 9, "reason": "the file says yes, and the house says no"}
    ]


def test_programs_may_have_answers_other_than_yes_and_no(folder):
    answers = {
        'query(nav_object("sofa"), color)': "Blue",
        'query(nav_object("mirror"), color)': "grey",
        'query(nav_room("bedroom"), size)': 18.2,
        'nav_room("bedroom")': "bedroom",
    }
    rows = [{"program": key, "house": "flat.yaml", "answer": each} for key, each in answers.items()]
    (folder / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    summary = summary_of(folder / "q.jsonl")
    assert (summary["n"], summary["accuracy"], summary["skipped"]) == (3, 1, 1)


def test_the_releases_json_is_read_by_its_text_with_houses_named_by_id(folder):
    (folder / "houses").mkdir()
    (folder / "flat.yaml").rename(folder / "houses" / "00ab12.yaml")
    entry = {
        "question": "does the bathtub have same color as the sink in the bathroom?",
        "answer": "yes",
        "type": "object_color_compare_inroom",
        "house": "00ab12",
        "bbox": [{"id": "0_1"}],
    }
    (folder / "release.json").write_text(json.dumps([entry]))
    with pytest.raises(mteqa.FileError, match=r"No row .* can be run"):
        summary_of(folder / "release.json")
    assert summary_of(folder / "release.json", agent="always-no")["accuracy"] == 0
    summary = summary_of(folder / "release.json", houses=folder / "houses")
    assert summary["by_type"]["object_color_compare_inroom"]["accuracy"] == 1


def test_a_datasets_own_lines_can_be_run_as_a_file(dataset, tmp_path):
    lines = (dataset / "questions.jsonl").read_text().splitlines()[:4]
    (tmp_path / "few.jsonl").write_text("\n".join(lines))
    summary = summary_of(tmp_path / "few.jsonl")
    assert (summary["n"], summary["accuracy"], summary["disputed_rows"]) == (4, 1, [])


def test_a_row_is_neither_taken_for_a_title_nor_run_against_its_own_question(folder):
    (folder / "q.csv").write_text(
        "Is the bed bigger than the sofa?;;flat.yaml;yes\n"
        "question;program;house;correct answer\n"
        "Is the bed bigger than the sofa?;query(nav_object('bed'), color);flat.yaml;blue\n"
        "How big is the bed?;query(nav_object('bed'), size);flat.yaml;3,36\n"
        "Is the bed bigger than the sofa?;;flat.yaml;\n".replace("'", "\u201d")
    )
    summary = summary_of(folder / "q.csv")
    assert (summary["n"], summary["accuracy"], summary["unlabelled"]) == (2, 1, 1)
    above, differing = summary["skipped_rows"]
    assert (above["line"], differing["line"]) == (1, 3)
    assert "its program's is blue" in differing["reason"]


def test_a_file_in_a_datasets_folder_uses_the_houses_stored_there(folder):
    mteqa.generate(folder / "flat.yaml", folder / "data", per_house=6, progress=False)
    (folder / "flat.yaml").unlink()
    assert summary_of(folder / "data" / "questions.jsonl")["accuracy"] == 1
