"""mteqa parse"""

import click

from mteqa.cli.output import Output, command


@command
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
def parse(question: tuple[str, ...]) -> Output:
    """Print the typed program for a question."""
    from mteqa.api import parsing
    from mteqa.cli.programs import typed_listing
    from mteqa.dsl.checker import check
    from mteqa.dsl.printer import instruction_data
    from mteqa.executor.core import CORE
    from mteqa.grammars.forms import question_type

    program = parsing.parse(" ".join(question))
    instructions = [
        {**instruction_data(program, index), "type": signature.result.name}
        for index, signature in enumerate(check(program, CORE))
    ]
    data = {"program": str(program), "type": question_type(program), "instructions": instructions}
    return Output(data, typed_listing(program))
