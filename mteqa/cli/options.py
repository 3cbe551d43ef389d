"""The flags that several commands have."""

from pathlib import Path
from typing import Annotated

from typer import Option

Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
HouseName = Annotated[
    str,
    Option("--house", metavar="H", help="seed:7, house.yaml, house.json or houses.jsonl.gz#12."),
]
AgentName = Annotated[
    str, Option("--agent", metavar="A", help="A built-in agent, or a YAML file of bindings.")
]
Use = Annotated[
    list[str] | None,
    Option(
        "--use",
        metavar="KEY=MODULE",
        help="Bind a slot, an op or one instruction, as in select=oracle or "
        "4.navigate=mine.py:Navigator. May be repeated.",
    ),
]
Seed = Annotated[int, Option("--seed", metavar="N", help="Seeds everything that is random.")]
Spawn = Annotated[
    str,
    Option(
        "--spawn",
        metavar="paper|random",
        help="paper: 10 actions from a target, with 50 steps an object and 120 a room. "
        "random: anywhere, with 500 steps a question.",
    ),
]
Assets = Annotated[
    Path | None,
    Option("--assets", metavar="FILE", help="ProcTHOR's asset-database.json, if it is not found."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the results already there.")]
