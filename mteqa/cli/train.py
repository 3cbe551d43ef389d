"""mteqa train"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, table


@command
@click.argument("recipe")
@click.option(
    "--out", metavar="DIR", type=options.PATH, required=True, help="The same command resumes here."
)
@click.option("--data", metavar="DATA", help="In place of the recipe's dataset.")
@click.option("--seed", metavar="N", type=int, help="In place of the recipe's seed.")
@options.device
@click.option("--until", metavar="STAGE", help="Stop after this stage.")
@options.overwrite
def train(recipe: str, out: Path, **flags: Any) -> Output:
    """Train networks for some or all slots, to use with --agent DIR or --use SLOT=DIR.

    RECIPE is quick, paper, another built-in recipe, or a YAML file.
    """
    from mteqa.plugins.resolver import MODEL_KINDS, built_in
    from mteqa.training import api

    card = api.train(recipe, out, **flags)
    rows: list[tuple[object, ...]] = [("stage", "minutes", "round kept", "on val")]
    for stage in card["stages"]:
        score = "-"
        for name, value in list((stage["validation"] or {}).items())[:1]:
            score = f"{name.replace('_', ' ')} {value:.1%}"
        kept = f"{stage['best_round'] or stage['round']} of {stage['round']}"
        rows.append((stage["name"], f"{stage['seconds'] / 60:.1f}", kept, score))
    ending = f"Written to {out}"
    own = [card["kind"], *(each["model"] for each in card["recipe"].get("models", ()))]
    if card["kind"] not in built_in(MODEL_KINDS.entry_points) or any(
        ".py:" in each for each in own
    ):
        ending += f". It runs your own Python, so name it as {out}:trust=true"
    return Output(card, f"{table(rows, '<>>>')}\n{ending}")
