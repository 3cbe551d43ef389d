"""mteqa check"""

from pathlib import Path

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.errors import SourceError


@command
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE.eqa...")
@options.language
def check(files: tuple[Path, ...], language: tuple[str, ...]) -> Output:
    """Check programs for syntax and type errors. The exit status is 1 if there are any."""
    from mteqa.dsl.checker import errors
    from mteqa.executor.semantics.extensions import load_language
    from mteqa.files.text import read_text
    from mteqa.grammars.program.parser import parse_program

    found: list[SourceError] = []
    known = load_language(language)
    for path in files:
        try:
            found += errors(parse_program(read_text(path), known, str(path)), known)
        except SourceError as error:
            found.append(error)
    listed = [
        {
            "file": error.file,
            "line": error.span.line if error.span else 1,
            "column": error.span.column if error.span else 1,
            "message": error.message,
        }
        for error in found
    ]
    count = f"{len(found) or 'No'} error{'s' * (len(found) != 1)}"
    verdict = f"{count} in {len(files)} file{'s' * (len(files) != 1)}."
    return Output({"errors": listed}, "\n".join([*map(str, found), verdict]), "" if found else None)
