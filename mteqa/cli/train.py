"""mteqa train"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mteqa.cli.options import Json, Overwrite
from mteqa.cli.output import Output, table


def train(
    recipe: Annotated[str, Argument(help="quick, paper, another built-in recipe, or a YAML file.")],
    out: Annotated[Path, Option(metavar="DIR", help="The same command resumes from here.")],
    data: Annotated[
        str | None, Option("--data", metavar="DATA", help="In place of the recipe's dataset.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the recipe's seed.")] = None,
    device: Annotated[str, Option(metavar="cpu|cuda")] = "cpu",
    until: Annotated[str | None, Option(metavar="STAGE", help="Stop after this stage.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> Output:
    """Train networks for some or all slots. Use them with --agent DIR or --use SLOT=DIR."""
    from mteqa.api import training

    card = training.train(
        recipe, out, data=data, seed=seed, device=device, until=until, overwrite=overwrite
    )
    rows: list[tuple[object, ...]] = [("stage", "minutes", "round kept", "forced accuracy on val")]
    for stage in card["stages"]:
        score = f"{stage['validation']['forced_accuracy']:.1%}" if stage["validation"] else "-"
        kept = f"{stage['best_round'] or stage['round']} of {stage['round']}"
        rows.append((stage["name"], f"{stage['seconds'] / 60:.1f}", kept, score))
    return Output(card, f"{table(rows, '<>>>')}\nWritten to {out}")
