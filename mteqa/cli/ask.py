"""mteqa ask and mteqa run, which differ only in where the program comes from."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, table

if TYPE_CHECKING:
    from mteqa.dsl.program import Program
    from mteqa.executor.trace import Trace


@command
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@options.house
@options.agent
@options.use
@options.seed
@options.random_spawn
@options.assets
def ask(question: tuple[str, ...], **flags: Any) -> Output:
    """Answer a question, in English or as a chain, by walking through a house."""
    from mteqa.api.parsing import parse

    return _walk(parse(" ".join(question)), **flags)


@command
@click.argument("file", type=options.PATH, metavar="FILE.eqa")
@options.house
@options.agent
@options.use
@options.seed
@options.random_spawn
@options.assets
def run(file: Path, **flags: Any) -> Output:
    """Run a program by walking through a house."""
    from mteqa.api.parsing import load_program

    return _walk(load_program(file), **flags)


def _walk(program: "Program", house: str, assets: Path | None, **flags: Any) -> Output:
    from mteqa.api import running
    from mteqa.cli.programs import typed_listing
    from mteqa.worlds.sources import load_house

    trace = running.run(program, load_house(house, assets), **flags)
    data = trace.to_json()
    notes = [f"{trace.steps} steps", f"the truth is {_shown(trace.truth)}"]
    notes.append(f"privileged: {', '.join(trace.privileged) or 'nothing'}")
    answer = _shown(trace.answer) + (f": {trace.reason}" if trace.reason else "")
    parts = [typed_listing(program), _instructions(trace, data), "; ".join(notes)]
    text = "\n\n".join(parts) + ("" if trace.error else f"\n{answer}")
    return Output(data, text, trace.error and f"error: {trace.error}")


def _instructions(trace: "Trace", data: dict[str, Any]) -> str:
    rows: list[tuple[object, ...]] = [("#", "instruction", "module", "steps", "value")]
    for index, each in enumerate(data["instructions"]):
        modules, value = each["modules"], each["value"]
        if len(set(modules.values())) == 1:
            bound = next(iter(modules.values()))
        else:
            bound = " ".join(f"{slot}={name}" for slot, name in modules.items())
        if isinstance(value, dict):
            x, z, yaw = value["pose"].values()
            room = trace.episode.house.room_at(x, z)
            where = f" in the {room.type}" if room else ""
            value = f"{each['status']} at ({x:.1f}, {z:.1f}) facing {yaw:g}{where}"
        elif value is None:
            value = f"unknown: {each['reason']}" if each["status"] == "unknown" else each["status"]
        call = f"{each['op']}({', '.join(each['args'])})"
        rows.append((index, call, bound, each["steps"], _shown(value)))
    return table(rows, "><<><")


def _shown(value: Any) -> str:
    if isinstance(value, list):
        x, z = (sum(axis) / len(value) for axis in zip(*value, strict=True))
        return f"footprint around ({x:.2f}, {z:.2f}) from the spawn"
    if isinstance(value, float):
        return f"{value:.4g}"
    return "unknown" if value is None else str(value)
