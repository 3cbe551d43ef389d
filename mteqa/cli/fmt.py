"""mteqa fmt"""

from pathlib import Path

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.errors import SourceError


@command
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE.eqa...")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if a file would change.")
@options.language
def fmt(files: tuple[Path, ...], check: bool, language: tuple[str, ...]) -> Output:
    """Lay programs out in the one style, in place. Comments and meaning are kept."""
    import shutil

    from mteqa.executor.semantics.extensions import load_language
    from mteqa.files.atomic import replacing
    from mteqa.files.text import read_text
    from mteqa.grammars.program.formatting import format_program

    known, changed, errors = load_language(language), list[str](), list[str]()
    for path, text in [(path, read_text(path)) for path in files]:
        try:
            formatted = format_program(text, known, str(path))
        except SourceError as error:
            errors.append(str(error))
            continue
        if formatted != text:
            changed.append(str(path))
            if not check:
                with replacing(path.resolve()) as stream:
                    stream.write(formatted.encode())
                    shutil.copymode(path, stream.name)
    lines = [f"{'Would change' if check else 'Changed'} {each}" for each in changed]
    lines.append(
        f"{len(files) - len(changed) - len(errors)} of {len(files)} were laid out already."
    )
    failure = "\n".join(errors) if errors or (check and changed) else None
    return Output({"changed": changed, "errors": errors}, "\n".join(lines), failure)
