"""The options after a name, as in `oracle:noise=0.3`, and making a thing with them."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any

from attrs import frozen

from mteqa.errors import FAULTS, BindingError, InputError, did_you_mean

_NAME_AND_OPTIONS = re.compile(r"(?P<name>[^,:]*)(?:[,:](?P<options>.*))?", re.S)
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}


@frozen
class Factory:
    """Marks a function that makes a module from its options, and is not itself the module."""

    make: Callable[..., Any]
    takes_any_option: bool = False
    """Whether it is also given those that the executor would otherwise read for it."""


def split_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """A name, and its options.

    >>> split_spec("oracle:noise=0.3")
    ('oracle', {'noise': 0.3})
    """
    found = _NAME_AND_OPTIONS.fullmatch(spec)
    assert found is not None
    return found["name"].strip(), read_options(found["options"], spec)


def without_options(spec: str, names: Sequence[str]) -> str:
    """
    >>> without_options("served:timeout=5,model=m,max-requests=9", ["timeout", "max_requests"])
    'served:model=m'
    """
    for name in names:
        option = rf"\s*{name.replace('_', '[-_]')}\s*=[^,]*"
        spec = re.sub(rf",{option}|:{option}$|(?<=:){option},", "", spec)
    return spec


def read_options(text: str | None, spec: str) -> dict[str, Any]:
    """A value is read as JSON if it is JSON, and otherwise as text."""
    options = {}
    # A comma starts an option only before a name, so a value may be a list: sizes=[1,2].
    for part in re.split(r",(?=\s*[\w-]+\s*=)", text) if text else ():
        name, equals, value = (each.strip() for each in part.partition("="))
        if not (equals and name and value):
            raise BindingError(f'{spec}: an option is name=value, and "{part}" is not.')
        as_json = re.sub(r"^(-?)\.(?=\d)", r"\g<1>0.", _PYTHON_WORDS.get(value, value))
        try:
            options[name.replace("-", "_")] = json.loads(as_json)
        except ValueError:
            options[name.replace("-", "_")] = value
        except RecursionError:
            raise BindingError(f'The option "{name}" is nested too deeply to read.') from None
    return options


def instantiate(target: Any, options: dict[str, Any], spec: str) -> Any:
    """A class or a Factory is called with the options. A function gets them as keywords."""
    is_maker = inspect.isclass(target) or isinstance(target, Factory)
    target = target.make if isinstance(target, Factory) else target
    if options:
        require_options(target, options, spec, skip=0 if is_maker else 1)
    if not is_maker:
        return update_wrapper(partial(target, **options), target) if options else target
    try:
        return target(**options)
    except InputError:
        raise
    except FAULTS as error:
        raise BindingError(f"{spec} cannot be made: {type(error).__name__}: {error}") from error


def require_options(target: Any, options: dict[str, Any], spec: str, skip: int = 0) -> None:
    """Refuses an option that is not among the target's parameters, after the first `skip`."""
    parameters = list(inspect.signature(target).parameters.values()) if callable(target) else []
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    require_among([parameter.name for parameter in parameters[skip:]], options, spec)


def require_among(known: Sequence[str], options: dict[str, Any], spec: str) -> None:
    for name in sorted(options.keys() - known):
        offer = f"Its options are {', '.join(known)}." if known else "It takes none."
        raise BindingError(f'{spec}: no option "{name}".{did_you_mean(name, known)} {offer}')
