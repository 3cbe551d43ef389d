"""What every command shares: text or JSON on standard output, the rest on standard error."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, redirect_stdout
from functools import cache, wraps
from typing import Any, NamedTuple, TextIO

import click

from mteqa.cli.interrupts import INTERRUPTED, exit_soon_after_interrupt
from mteqa.errors import InputError, MteqaError
from mteqa.files.atomic import room_in
from mteqa.files.text import printable

OWN_PROCESS = object()
"""The context's object when a command has its process to itself, as it has outside tests."""


class Output(NamedTuple):
    data: Any
    text: str
    failure: str | None = None
    """Goes to standard error, and makes the exit status 1."""


def command(function: Callable[..., Output]) -> click.Command:
    """A command with --json. It prints the Output, or an error as a message and a status."""

    @wraps(function)
    def run(as_json: bool, ask: str = "never", **options: Any) -> None:
        if ask.strip().lower() != "never":
            options["use"] = (f"confusion={ask}", *options["use"])
        # The shell replies as it goes, and takes Ctrl-C to mean only the statement in hand.
        is_shell, stdout = function.__name__ == "shell", sys.stdout
        if click.get_current_context().obj is OWN_PROCESS:
            if not is_shell:
                exit_soon_after_interrupt()
            if as_json or not is_shell:
                stdout = _reserve_stdout()
        try:
            with ExitStack() as stack:
                stack.enter_context(warnings.catch_warnings())
                stack.enter_context(room_in("A cache or a temporary file"))
                if as_json or not is_shell:
                    stack.enter_context(redirect_stdout(sys.stderr))
                warn = say if is_shell else cache(say)  # With the cache, each is said once.
                warnings.showwarning = lambda message, *_, **__: warn(f"warning: {message}")
                output = function(**options)
            status = 0 if output.failure is None else 1
        except KeyboardInterrupt:
            kept = options.get("out") and os.path.isdir(options["out"])
            say("Interrupted. The same command goes on from here." if kept else "Interrupted.")
            raise click.exceptions.Exit(INTERRUPTED) from None
        except MteqaError as error:
            output = Output({"error": str(error)}, "", f"error: {error}")
            status = 2 if isinstance(error, InputError) else 1
        except OSError as error:
            if error.filename is None:
                raise
            cause = f"{error.filename!s:.200}: {error.strerror}."
            output, status = Output({"error": cause}, "", f"error: {cause}"), 2
        if os.environ.get("RANK", "0") != "0" and function.__name__ == "train" and not status:
            return  # Under torchrun, the first rank speaks for all.
        if as_json or output.text:
            say(json.dumps(output.data, default=repr) if as_json else output.text, stdout)
        if output.failure:
            say(output.failure)
        if status:
            raise click.exceptions.Exit(status)

    flag = click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON value only.")
    made = click.command(run)
    made.params.append(flag)
    return made


def _reserve_stdout() -> TextIO:
    """Returns the real standard output, and for good sends whatever else is printed to standard
    error. A module may print from C, from a subprocess, from a thread or as the process exits."""
    reserved = open(os.dup(1), "w", encoding=sys.stdout.encoding)  # noqa: SIM115
    os.dup2(2, 1)
    return reserved


def say(text: str, stream: TextIO | None = None) -> None:
    """On standard error by default. Users' text cannot move the cursor or set a colour."""
    stream = stream or sys.stderr
    encoding = stream.encoding or "utf-8"
    shown = "\n".join(map(printable, text.split("\n")))
    try:
        print(shown.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def table(rows: Iterable[Sequence[object]], align: str) -> str:
    """`align` has "<" or ">" for each column."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(f"{cell:{to}{width}}" for cell, to, width in zip(row, align, widths, strict=True))
        for row in cells
    )
    return "\n".join(line.rstrip() for line in lines)
