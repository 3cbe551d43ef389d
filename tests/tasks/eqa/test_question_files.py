import json
import re

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from mteqa.errors import FileError
from mteqa.tasks.eqa.question_files import BadRow, Row, read_question_file

PLAIN = "question,house,answer\nIs it big?,seed:1,yes\nIs it a café?,seed:2,no\n"
ROWS = [Row(0, "Is it big?", None, "seed:1", True), Row(0, "Is it a café?", None, "seed:2", False)]
RECORDS = [
    {"question": "Is it big?", "house": "seed:1", "answer": "Yes"},
    {"Question": "Is it a café?", "house": "seed:2", "answer": False, "note": [1]},
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="questions.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_question_file(tmp_path / name)

    return read


SAVED = {
    "bom": PLAIN.encode("utf-8-sig"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "utf-16 tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "windows": PLAIN.encode("cp1252"),
    "semicolons": PLAIN.replace(",", ";"),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "header case": PLAIN.replace("question,house,answer", " Question , HOUSE,Answer"),
    "blank rows": PLAIN.replace("\n", "\n,,\n\n"),
    "titles": "Questions\nOn my house, second try\n\n" + PLAIN,
    "booleans": PLAIN.replace("yes", "TRUE").replace(",no", ",No."),
    "spaces": PLAIN.replace("Is it big?", ' "Is\u00a0it big?" '),
    "index column": ",question,house,answer,\n0,Is it big?,seed:1,y,\n1,Is it a café?,seed:2,n,\n",
    "joined": PLAIN.replace("yes\n", "yes\nquestion,house,answer\n"),
    "fenced": f"```csv\n{PLAIN}```\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_gives_the_same_rows_however_it_was_saved(read, form):
    assert [evolve(row, line=0) for row in read(SAVED[form])] == ROWS


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("\n\n".join(map(json.dumps, RECORDS)), [1, 3]),
        ("// mine\n" + "\n".join(map(json.dumps, RECORDS)), [2, 3]),
        (json.dumps(RECORDS), [1, 2]),
        (json.dumps(RECORDS, indent=1), [2, 7]),
        (json.dumps({"questions": RECORDS}, indent=1), [1, 2]),
        ("\n".join(json.dumps(each, indent=1) for each in RECORDS), [1, 6]),
    ],
    ids=["lines", "comment", "list", "indented", "wrapped", "indented lines"],
)
def test_json_gives_the_same_rows_with_their_lines(read, text, lines):
    assert read(text, "q.json") == [evolve(row, line=n) for row, n in zip(ROWS, lines, strict=True)]


def test_a_program_may_run_over_several_lines_of_a_cell(read):
    rows = read('program,house,answer\n"a = f(""x"")\n\ng(a, b)",seed:1,1\nh(),seed:2\n')
    assert rows == [
        Row(2, None, 'a = f("x")\n\ng(a, b)', "seed:1", "1"),
        Row(5, None, "h()", "seed:2"),
    ]


def test_a_bad_row_is_reported_and_costs_no_other(read):
    rows = read('question,house\n"open,seed:1\nfine,seed:2\na, b,seed:3\n,seed:4\nalone\n"ok",h\n')
    assert rows[1::4] == [Row(3, "fine", None, "seed:2"), Row(7, "ok", None, "h")]
    bad = {row.line: row.reason for row in rows if isinstance(row, BadRow)}
    assert list(bad) == [2, 4, 5, 6]
    for line, cause in {2: "quote", 4: "3 cells", 5: "neither", 6: "no house"}.items():
        assert cause in bad[line]


def test_a_bad_json_line_is_reported_and_costs_no_other(read):
    good = json.dumps(RECORDS[0])
    rows = read(f"{good[:20]}\n{good}\n7\n{good.replace('answer', 'anwser')}\n", "q.jsonl")
    assert [type(row) for row in rows] == [BadRow, Row, BadRow, BadRow]
    assert "cut off" in rows[0].reason
    assert 'Rename it "answer"' in rows[3].reason


def test_the_release_is_read_by_its_text_and_not_its_program(read):
    entry = {
        "id": 5,
        "house": "0a1b",
        "question": "is the gym bigger than the garage?",
        "answer": "no",
        "type": "room_size_compare",
        "split": "val",
        "bbox": [{"name": "gym"}],
        "program": [{"function": "scene", "inputs": []}],
    }
    expected = Row(1, entry["question"], None, "0a1b", False, "room_size_compare", "val")
    assert read(json.dumps([entry]), "questions_mt.json") == [expected]


def test_a_house_is_looked_for_beside_the_file(read, tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets" / "all.jsonl").touch()
    rows = read("question,house\nq,sets/all.jsonl#3\nq,sets\\all.jsonl#3\nq,elsewhere.yaml\n")
    beside = str(tmp_path / "sets" / "all.jsonl#3")
    assert [row.house for row in rows] == [beside, beside, "elsewhere.yaml"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Is it big?,seed:1\n", "no header"),
        ("question,house\n", "no questions"),
        ("question,answer\nq,yes\n", 'has question, answer, but needs .*"house"'),
        ("question,house,anwser\nq,h,yes\n", 'Rename it "answer"'),
        ("question,house,House\nq,h,h\n", "twice"),
        (json.dumps(RECORDS)[:-9], "cut off"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(read, text, cause):
    with pytest.raises(FileError, match=cause):
        read(text)


@given(st.lists(st.text('ab ,;"', max_size=8), max_size=6))
def test_no_line_of_a_table_is_lost(read, lines):
    body = "".join(f"{line}x,h{number}\n" for number, line in enumerate(lines, 2))
    accounted = set()
    for row in read(f"question,house\n{body}q,h"):
        if isinstance(row, Row):
            accounted |= {row.line, *map(int, re.findall(r"h(\d)", f"{row.question} {row.house}"))}
        else:
            last = re.search(r"to line (\d)", row.reason)
            accounted |= set(range(row.line, int(last[1] if last else row.line) + 1))
    assert accounted >= set(range(2, len(lines) + 2))
