"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

from __future__ import annotations

import typer

from mteqa.cli import ask, bench, check, evaluate, generate, house, parse, train
from mteqa.cli.output import command
from mteqa.version import __version__

app = typer.Typer(
    help="Run question programs in houses, with any mix of oracle and learned modules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("parse")(command(parse.parse))
app.command("check")(command(check.check))
app.command("ask")(command(ask.ask))
app.command("run")(command(ask.run))
app.command("house")(command(house.house))
app.command("generate")(command(generate.generate))
app.command("eval")(command(evaluate.evaluate))
app.command("train")(command(train.train))
app.add_typer(bench.app, name="bench")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mteqa {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Print the version."
    ),
) -> None:
    pass


def main() -> None:
    app(prog_name="mteqa")
