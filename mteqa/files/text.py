"""Reading text: any of the encodings and line ends that editors and spreadsheets write."""

from __future__ import annotations

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mteqa.errors import FileError, did_you_mean

MAX_CHARACTERS = 256 * 2**20
"""The most that one file (or one line of a file read by lines) may unpack to."""
MAX_LINES = 5_000_000

_ENCODINGS = {"utf_32": 0, "utf_16": 0, "utf_8": 1, "cp1252": 2, "utf_16_le": 3, "utf_16_be": 3}
"""Of those that fit a file, the lowest is taken. By its own ranking, charset-normalizer reads
about one short UTF-8 file in ten as Windows-1252, which garbles its accents."""
_SAMPLE = 4 * 2**20
"""The bytes at the start of a file from which its encoding is told."""


def missing(path: Path) -> FileError:
    """The error for a path that does not exist, with the nearest name in its folder."""
    try:
        neighbours = [entry.name for entry in path.parent.iterdir()]
    except (OSError, ValueError):
        return FileError(f"{path}: no such file, and no folder {path.parent}.")
    return FileError(f"{path}: no such file.{did_you_mean(path.name, neighbours)}")


def stamp(path: Path) -> tuple[int, ...]:
    """What changes when a file does, for the key of a cache."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise missing(path) from None
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@contextmanager
def _opened(path: Path) -> Iterator[io.TextIOWrapper]:
    try:
        with path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            head = stream.read(_SAMPLE)
            encoding = _encoding(head, path)
            with io.TextIOWrapper(_rewound(stream, head), encoding) as text:
                yield text
    except FileNotFoundError:
        raise missing(path) from None
    except IsADirectoryError:
        raise FileError(f"{path} is a folder; name a file in it.") from None
    except UnicodeDecodeError:
        raise FileError(f"{path} is cut off, or mixes encodings. Save it as UTF-8.") from None
    except EOFError:
        raise FileError(f"{path} is cut off before its end. Copy or save it again.") from None
    except (zlib.error, gzip.BadGzipFile) as error:
        raise FileError(f"{path} is damaged ({error}). Copy or save it again.") from None
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from None


def _rewound(stream: Any, head: bytes) -> Any:
    """A pipe cannot go back, so a file that has been read whole is not read again."""
    if len(head) < _SAMPLE:
        return io.BytesIO(head)
    stream.seek(0)
    return stream


def _encoding(head: bytes, path: Path) -> str:
    from charset_normalizer import from_bytes

    if head.startswith(b"PK\x03\x04"):
        raise FileError(f"{path} is a zip archive or a workbook. Save it as plain text or CSV.")
    if len(head) == _SAMPLE:  # The sample must not end within a character.
        head = head[: len(head.rstrip(bytes(range(128, 256)))) // 4 * 4]
    matches = from_bytes(head, cp_isolation=[*_ENCODINGS], threshold=9, preemptive_behaviour=False)
    if not (fitting := [match.encoding for match in matches if "\0" not in str(match)]):
        raise FileError(f"{path} is not a text file, or is cut off before its end.")
    return min(fitting, key=_ENCODINGS.__getitem__)


def _checked(text: str, path: Path) -> str:
    if len(text) > MAX_CHARACTERS:
        raise FileError(f"{path} unpacks to more than {MAX_CHARACTERS >> 20} MB, the limit.")
    if "\0" in text:
        raise FileError(f"{path} is not a text file.")
    return text.lstrip("\ufeff").rstrip("\x1a")


def read_text(path: Path) -> str:
    """The whole of a text file, gzipped or not, with \\n line ends. An empty file is an error."""
    with _opened(path) as stream:
        text = _checked(stream.read(MAX_CHARACTERS + 1), path)
    if not text.strip():
        raise FileError(f"{path} is empty.")
    return text


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number from 1, without holding the file in memory."""
    found = False
    with _opened(path) as stream:
        for number, raw in enumerate(iter(lambda: stream.readline(MAX_CHARACTERS + 1), ""), 1):
            if number > MAX_LINES:
                raise FileError(f"{path} has more than {MAX_LINES:,} lines, the limit.")
            if line := _checked(raw, path).strip():
                found = True
                yield number, line
    if not found:
        raise FileError(f"{path} is empty.")


def unfenced(text: str) -> str:
    """Without the ``` lines around text pasted from Markdown. Other lines keep their numbers."""
    if not text.lstrip().startswith("```"):
        return text
    return re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", text)


def read_json(path: Path) -> Any:
    return parse_json(unfenced(read_text(path)), path)


def parse_json(text: str, where: object) -> Any:
    """JSON, or an error that begins with `where` and tells a cut-off text from a malformed one."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        at_end = not any(mark in text[error.pos :] for mark in ",}]")
        if error.pos and (error.msg.startswith("Unterminated") or at_end):
            raise FileError(f"{where}: the JSON is cut off. Copy or save it again.") from None
        place = f"line {error.lineno}, " if "\n" in text else ""
        cause = _json_cause(text, error)
        raise FileError(f"{where}: not JSON at {place}column {error.colno}: {cause}.") from None
    except (RecursionError, ValueError):
        raise FileError(f"{where}: the JSON nests too deeply or has too long a number.") from None


def _json_cause(text: str, error: json.JSONDecodeError) -> str:
    ahead = text[error.pos : error.pos + 20].partition("\n")[0]
    if ahead.startswith(("}", "]")) and text[: error.pos].rstrip().endswith(","):
        return f'remove the comma before "{ahead[0]}"'
    if ahead.startswith(("#", "//", "/*")):
        return "remove the comment, as JSON has none"
    return f"{error.msg}, but found {ahead!r}"


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
