"""mteqa parse"""

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command


@command
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@options.language
def parse(question: tuple[str, ...], language: tuple[str, ...]) -> Output:
    """Print the typed program for a question."""
    from mteqa.cli.programs import typed_listing
    from mteqa.dsl.checker import check
    from mteqa.dsl.outline import instruction_data
    from mteqa.executor import parsing
    from mteqa.executor.semantics.extensions import load_language
    from mteqa.grammars.english.question_types import question_type

    known = load_language(language)
    program = parsing.parse(" ".join(question), known)
    instructions = [
        {**instruction_data(program, index), "type": signature.result.name}
        for index, signature in enumerate(check(program, known))
    ]
    data = {"program": str(program), "type": question_type(program), "instructions": instructions}
    return Output(data, typed_listing(program, known))
