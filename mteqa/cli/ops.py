"""mteqa ops"""

import textwrap
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.errors import InputError, did_you_mean

if TYPE_CHECKING:
    from mteqa.dsl.language import Op
    from mteqa.executor.binding.registry import Source


@command
@click.argument("names", nargs=-1, metavar="[OP]...")
@click.option("--prompt", is_flag=True, help="Print what a language model needs to write programs.")
@options.language
def ops(names: tuple[str, ...], prompt: bool, language: tuple[str, ...]) -> Output:
    """List the ops: their meaning, their signatures, and the modules for each slot."""
    from mteqa.executor.semantics.extensions import load_language
    from mteqa.grammars.program.prompt import prompt_for

    known = load_language(language)
    if prompt:
        return Output({"prompt": prompt_for(known)}, prompt_for(known))
    names = tuple(name.lower() for name in names)
    for name in (name for name in names if name not in known.ops):
        raise InputError(f'There is no op "{name}".{did_you_mean(name, known.ops)}')
    from mteqa.agents.registry import named_modules

    sources = named_modules()
    listed = [_described(known.ops[name], sources) for name in names or known.ops]
    return Output({"ops": listed}, "\n\n".join(map(_text, listed)))


def _described(op: "Op", sources: "list[Source]") -> dict[str, Any]:
    return {
        "name": op.name,
        "meaning": op.meaning,
        "signatures": [str(signature) for signature in op.signatures],
        "modules": {
            op.slot_name(slot): [source.name for source in sources if source.module_for(op, slot)]
            for slot in op.slots
        },
    }


def _text(op: dict[str, Any]) -> str:
    lines = textwrap.wrap(f"{op['name']}: {op['meaning']}", 100, subsequent_indent="  ")
    lines += [f"  {op['name']}{each}" for each in op["signatures"]]
    lines += [f"  --use {slot}={' | '.join(names)}" for slot, names in op["modules"].items()]
    return "\n".join(
        lines if op["modules"] else [*lines, "  The executor does it; it has no slot."]
    )
