"""Every error that the package raises on purpose. The command line exits 2 on an InputError."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

FAULTS = (Exception, SystemExit)
"""What a user's code may raise without ending the run. An interrupt is not among them."""


class MteqaError(Exception):
    """The root of this package's errors."""


class InputError(MteqaError):
    """Something that the user supplied is wrong; the message says what would be right."""


class FileError(InputError):
    """A file is missing, empty, cut off, not what it should be, or cannot be written."""


class HouseError(InputError):
    """A house cannot be found, read or walked in."""


class Unannotated(HouseError):
    """A scene that says nothing of its objects. A set of houses goes on without it."""


class Infeasible(HouseError):
    """An episode cannot be set in its place. An evaluation leaves it out, and counts it."""


class ReferentError(InputError):
    """A name must pick out exactly one thing in the house, and fits none or several."""


class BindingError(InputError):
    """An agent, a module or a binding is unknown, malformed or matches nothing."""


class ModuleError(MteqaError):
    """A module broke its contract: it replied with the wrong thing, or reached for the truth."""


class RunError(MteqaError):
    """A run could not finish, through no fault in what the user supplied."""


class Halt(MteqaError):
    """No episode can go on, so the run ends, and none of those under way counts as failed."""


class ServerRefused(Halt, InputError):
    """A served model's address, key or name is wrong."""


class ServerDown(Halt, RunError):
    """A served model's server has stopped answering."""


class CapReached(Halt, RunError):
    """A run has made as many requests as the user allowed it."""


class Interrupted(RunError):
    """One episode cannot finish for now, by no fault of the agent's. It is left for a later run."""


class SamplingWarning(UserWarning):
    """Probabilities were estimated from sampled worlds, and are not exact."""


class HouseWarning(UserWarning):
    """A house was read, but a part of it is guessed or left out."""


class Span(NamedTuple):
    """A stretch of one line of source text. Lines and columns count from 1."""

    line: int
    column: int
    length: int = 1


class SourceError(InputError):
    """An error at a place in a question or a program. It prints that line with a caret."""

    def __init__(
        self, message: str, text: str = "", span: Span | None = None, file: str | None = None
    ) -> None:
        super().__init__(message, text, span, file)
        self.message, self.text, self.span, self.file = message, text, span, file

    def __str__(self) -> str:
        first, *rest = self.message.split("\n")
        if self.file is not None:
            place = f":{self.span.line}:{self.span.column}" if self.span else ""
            first = f"{self.file}{place}: {first}"
        elif self.span is not None and "\n" in self.text.strip():
            first = f"line {self.span.line}: {first}"
        return "\n".join([first, *self._excerpt(), *rest])

    def _excerpt(self) -> list[str]:
        lines = self.text.split("\n")
        if self.span is None or self.span.line > len(lines):
            return []
        line, at = lines[self.span.line - 1].replace("\t", " "), self.span.column - 1
        start = max(0, at - 120)
        carets = "^" * max(1, min(self.span.length, 60))
        return [f"  {line[start : at + 120]}", f"  {' ' * (at - start)}{carets}"]


class ParseError(SourceError):
    """A question or a program is outside the grammar."""


class CheckError(SourceError):
    """A program parses but is not well typed."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a failed look-up (' Did you mean "sofa"?'), or nothing."""
    from difflib import get_close_matches

    by_lower = {option.lower(): option for option in known}
    close = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.6)
    return f' Did you mean "{by_lower[close[0]]}"?' if close else ""


class Unwritable(FileError):
    """As when a disk is full. What was written before is sound."""


def lacking(package: str, extra: str) -> InputError:
    return InputError(f'This needs {package}. Install it with: pip install "mteqa[{extra}]"')


def describe(error: BaseException) -> str:
    """With the line of the user's own code from which the error came."""
    import traceback

    text = str(error) if isinstance(error, MteqaError) else f"{type(error).__name__}: {error}"
    package = Path(__file__).parent
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(package)]
    own = [frame for frame in theirs if frame.filename == theirs[0].filename]
    return f"{text} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else text
