"""Describes what users can rely on, so that a release and today's code can be compared.

Everything here goes through public names and the command line, and so holds for any layout.
"""

import importlib
import inspect
import json
import re
import shlex
from pathlib import Path

import click
from click.testing import CliRunner

from mteqa.cli import app

FOLDER_MARK = "{folder}"
"""Stands for the folder in which a release wrote its files, some of which name whole paths."""


def resolve(name):
    """The object that a name such as "mteqa.gym:Navigator" or "mteqa:Trace.save" stands for."""
    module, _, path = name.partition(":")
    found = importlib.import_module(module)
    for part in path.split("."):
        found = getattr(found, part)
    return found


def parameters(function):
    """Each parameter's name, kind and default, in order. It is None if there is no signature."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    return [
        {"name": name, "kind": parameter.kind.name, "default": _default(parameter.default)}
        for name, parameter in signature.parameters.items()
    ]


def _default(value):
    if value is inspect.Parameter.empty:
        return "required"
    plain = value is None or isinstance(value, bool | int | float | str) or value == ()
    return repr(value) if plain else "optional"


def flags(command=app, name="mteqa"):
    """For each command, its arguments and flags, and whether each is required."""
    if isinstance(command, click.Group):
        below = (flags(each, f"{name} {word}") for word, each in command.commands.items())
        return {words: found for described in below for words, found in described.items()}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.params if isinstance(each, click.Option)]
    described = {f"argument {place}": each.required for place, each in enumerate(arguments)}
    for option in options:
        for spelling in (*option.opts, *option.secondary_opts):
            described[spelling if option.is_flag else f"{spelling} VALUE"] = option.required
    return {name: described}


def run_command(line):
    """The exit status of a command, and what it prints with --json."""
    result = CliRunner().invoke(app, [*shlex.split(line), "--json"], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def key_types(value, path=""):
    """Each key of a JSON value with its types, as in {"instructions[].op": {"text"}}."""
    if isinstance(value, dict):
        kind, parts = "object", [(f"{path}.{key}".lstrip("."), each) for key, each in value.items()]
    elif isinstance(value, list):
        kind, parts = "list", [(f"{path}[]", each) for each in value]
    else:
        kinds = {type(None): "null", bool: "bool", str: "text", int: "number", float: "number"}
        kind, parts = kinds[type(value)], []
    found = {path: {kind}}
    for inner_path, part in parts:
        for key, types in key_types(part, inner_path).items():
            found.setdefault(key, set()).update(types)
    return found


def relocate(folder, old, new):
    """Rewrites a path wherever the files in a folder name it."""
    for path in filter(Path.is_file, folder.rglob("*")):
        content = path.read_bytes()
        if old.encode() not in content:
            continue
        if path.suffix == ".safetensors":  # Eight bytes give the length of its JSON header.
            end = 8 + int.from_bytes(content[:8], "little")
            header = content[8:end].replace(old.encode(), new.encode())
            path.write_bytes(len(header).to_bytes(8, "little") + header + content[end:])
        else:
            path.write_bytes(content.replace(old.encode(), new.encode()))


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
