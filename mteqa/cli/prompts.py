"""mteqa prompts"""

import click

from mteqa.cli.output import Output, command
from mteqa.files.paths import user_path


@command
@click.argument("folder")
def prompts(folder: str) -> Output:
    """Copy a served model's prompts into FOLDER, to edit. Those that are there already are kept."""
    from mteqa.files.atomic import write_text
    from mteqa.modules.served.templates import FOLDER

    target = user_path(folder)
    new = [path for path in sorted(FOLDER.glob("*.txt")) if not (target / path.name).exists()]
    for path in new:
        write_text(target / path.name, path.read_text("utf-8"))
    use = f"To use them, add prompts={folder} to the options of served."
    return Output({"written": [path.name for path in new]}, f"Wrote {len(new)} prompts. {use}")
