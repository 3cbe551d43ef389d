"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

from __future__ import annotations

import atexit
import gc

import click

from mteqa.cli import (
    ask,
    bench,
    check,
    chores,
    compare,
    cvdn,
    describe,
    evaluate,
    fmt,
    generate,
    house,
    ndh,
    ops,
    parse,
    prompts,
    replay,
    shell,
    train,
    verify,
)
from mteqa.cli.output import OWN_PROCESS
from mteqa.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, message="mteqa %(version)s")
def app() -> None:
    """Run question programs in houses, with any mix of oracle and learned modules."""


app.add_command(parse.parse)
app.add_command(check.check)
app.add_command(fmt.fmt)
app.add_command(ops.ops)
app.add_command(prompts.prompts)
app.add_command(ask.ask)
app.add_command(ask.run)
app.add_command(shell.shell)
app.add_command(house.house)
app.add_command(generate.generate)
app.add_command(evaluate.evaluate, "eval")
app.add_command(evaluate.diagnose)
app.add_command(compare.compare)
app.add_command(replay.replay)
app.add_command(verify.verify)
app.add_command(train.train)
app.add_command(ndh.ndh)
app.add_command(cvdn.cvdn)
app.add_command(chores.do)
app.add_command(chores.chores)
app.add_command(describe.describe)
app.add_command(describe.eed)
app.add_command(bench.bench)


def main() -> None:
    # Importing makes a million objects that stay. The collector need not look them over every few
    # hundred more, nor once again as the process ends.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="mteqa", obj=OWN_PROCESS)
