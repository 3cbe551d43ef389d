import gzip

import pytest

from mteqa.errors import FileError
from mteqa.files import lines, text
from mteqa.files.atomic import replacing, write_text
from mteqa.files.lines import count_lines, line_at
from mteqa.files.paths import user_path
from mteqa.files.text import parse_json, read_lines, read_text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, end, pack):
    path = tmp_path / "file"
    path.write_bytes(pack(f"café{end}{end}two{end}".encode(encoding)))
    assert read_text(path) == "café\n\ntwo\n"
    assert list(read_lines(path)) == [(1, "café"), (3, "two")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (gzip.compress(b"some text" * 50)[:-12], "cut off"),
        (b"PK\x03\x04workbook", "Save it as plain text"),
        (b"\x89PNG\r\n\0\0", "not a text file"),
    ],
    ids=["empty", "cut", "zip", "binary"],
)
def test_an_unreadable_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(FileError, match=cause):
        read_text(tmp_path / "file")


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_CHARACTERS", 2**20)
    (tmp_path / "big.gz").write_bytes(gzip.compress(b"a" * 2**21))
    with pytest.raises(FileError, match="more than 1 MB"):
        read_text(tmp_path / "big.gz")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ('{"a": [1, 2', "cut off"),
        ('{"a": "tex', "cut off"),
        ('{"a": 1,\n}', "comma"),
        ('// note\n{"a": 1}', "comment"),
        ("[" * 100_000, "nests too deeply"),
    ],
    ids=["list", "string", "comma", "comment", "deep"],
)
def test_bad_json_names_the_cause(written, cause):
    with pytest.raises(FileError, match=cause):
        parse_json(written, "file")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half():
        with replacing(tmp_path / "file") as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    write_text(tmp_path / "file", "old")
    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


@pytest.mark.parametrize("in_memory", [100, 2**20])
def test_lines_in_any_order_read_the_file_once(tmp_path, monkeypatch, in_memory):
    passes = []
    monkeypatch.setattr(lines, "_IN_MEMORY", in_memory)
    monkeypatch.setattr(lines, "read_lines", lambda path: passes.append(path) or read_lines(path))
    path = tmp_path / "lines.gz"
    path.write_bytes(gzip.compress("".join(f"line {n}\n\n" for n in range(100)).encode()))
    order = [50, 3, 51, 99, 0, 50]
    assert [line_at(path, n) for n in order] == [f"line {n}" for n in order]
    assert (line_at(path, 100), count_lines(path), len(passes)) == (None, 100, 1)


def test_lines_follow_a_file_that_changes(tmp_path):
    write_text(tmp_path / "file", "old\n")
    assert line_at(tmp_path / "file", 0) == "old"
    write_text(tmp_path / "file", "new\n")
    assert line_at(tmp_path / "file", 0) == "new"


def test_a_cut_off_file_does_not_pass_for_a_shorter_one_on_a_second_try(tmp_path):
    path = tmp_path / "lines.gz"
    path.write_bytes(gzip.compress("".join(f"{n}\n" for n in range(9000)).encode())[:-50])
    for _ in range(2):
        with pytest.raises(FileError, match="cut off"):
            count_lines(path)


@pytest.mark.parametrize("name", ["a" * 300, "a\0", "\ud800", "~no-such-user"], ids=len)
def test_a_name_that_no_file_could_have_is_refused(name):
    with pytest.raises(FileError):
        read_text(user_path(name))
