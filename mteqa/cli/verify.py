"""mteqa verify"""

from pathlib import Path
from typing import Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.errors import FileError, InputError

_KINDS = ("executor", "module", "perceiver", "memory", "simulator")


@command
@click.argument("target", metavar="FILE.py:NAME")
@click.option(
    "--as", "kind", type=click.Choice(_KINDS), help="What it is, if its signature does not say."
)
@click.option(
    "--ops", metavar="A,B", default="core", help="For an executor: core, all, or names of ops."
)
@click.option("--slot", metavar="S", multiple=True, help="For a module that declares no slots.")
@click.option("--house", metavar="H", multiple=True, help="For a simulator: a place to try it in.")
@click.option("--privileged", is_flag=True, help="Let a module have ground truth.")
@click.option("--exact", is_flag=True, help="A module must do just what the oracle does.")
@click.option("--examples", metavar="N", type=options.COUNT, help="For each check.")
@options.seed
@click.option("--out", metavar="DIR", type=options.PATH, help="Write a counterexample here.")
@options.overwrite
@options.language
def verify(
    target: str, kind: str | None, out: Path | None, overwrite: bool, **flags: Any
) -> Output:
    """Check an executor, a module, a perceiver, a memory or a simulator.

    An executor is a function of a program and a house. A module may also be named as for --use.
    The exit status is 1 if a check fails.
    """
    from mteqa.testing import CheckFailed

    for name in ("counterexample.eqa", "house.yaml") if out and not overwrite else ():
        if out and (out / name).exists():
            raise FileError(f"{out / name} exists. Choose another folder, or add --overwrite.")
    found = _load(target)
    kind = kind or ("perceiver" if flags["slot"] == ("perceive",) else _kind_of(found))
    try:
        passed = _check(kind, target, found, **flags)
    except CheckFailed as failure:
        data = {"check": failure.check, "message": failure.message}
        data |= {"program": failure.program, "house": failure.house}  # type: ignore[dict-item]
        lines = [*(f"ok  {each}" for each in failure.passed), str(failure)]
        if out and failure.files:
            failure.save(out)
            lines.append(f"\nWritten to {out}.")
            if failure.program:
                files = f"{out / 'counterexample.eqa'} --house {out / 'house.yaml'}"
                lines.append(f"mteqa run {files} --agent oracle")
        result = {"kind": kind, "ok": False, "passed": failure.passed, "failure": data}
        return Output(result, "\n".join(lines), "")
    text = "\n".join([*(f"ok  {each}" for each in passed), f"The {kind} passes every check."])
    return Output({"kind": kind, "ok": True, "passed": passed, "failure": None}, text)


def _load(target: str) -> Any:
    from mteqa.agents.registry import REGISTRY
    from mteqa.plugins.resolver import SIMULATORS, installed
    from mteqa.worlds.simulators.loading import open_simulator

    if target.partition(":")[0] in ("builtin", "habitat", *installed(SIMULATORS).names):
        return open_simulator(target)
    return REGISTRY.load(target).target


def _kind_of(found: Any) -> str:
    import inspect

    if all(hasattr(found, name) for name in ("reset", "step", "observe")):
        return "simulator"
    if getattr(found, "slots", None) in ("perceive", ["perceive"], ("perceive",)):
        return "perceiver"
    if hasattr(found, "attends"):
        return "memory"
    takes = inspect.signature(found).parameters.values() if callable(found) else ()
    return "executor" if sum(take.default is take.empty for take in takes) == 2 else "module"


def _check(
    kind: str,
    target: str,
    found: Any,
    ops: str,
    slot: tuple[str, ...],
    house: tuple[str, ...],
    **flags: Any,
) -> list[str]:
    from mteqa import testing

    flags = {name: value for name, value in flags.items() if value is not None}
    own = {name: flags.pop(name) for name in ("privileged", "exact")}
    if house and kind != "simulator":
        raise InputError("--house is for a simulator, and this is no simulator.")
    if kind == "module":
        return testing.check_module(target, slot or None, **own, **flags)
    if kind in ("perceiver", "memory") and set(slot) <= {"perceive"} and not own["exact"]:
        flags.pop("language")
        check = testing.check_perceiver if kind == "perceiver" else testing.check_memory
        return check(target, privileged=own["privileged"], **flags)
    if slot or any(own.values()):
        raise InputError(
            "--slot, --privileged and --exact are for a module, and this is no module."
        )
    if kind == "simulator":
        flags.pop("language")
        return testing.check_simulator(found, places=house, **flags)
    sets = {"core": testing.CORE, "all": testing.ALL}
    names = [each.strip() for each in ops.split(",")]
    return testing.check_executor(
        found, {op for n in names for op in sets.get(n.lower(), [n])}, **flags
    )
