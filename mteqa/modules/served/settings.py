"""The options of `served`, checked."""

from __future__ import annotations

import math
import os
from typing import Any
from urllib.parse import urlsplit

from attrs import Attribute, field, frozen

from mteqa.errors import BindingError

INCIDENTAL = (
    "concurrency", "max_requests", "attempts", "timeout", "input_price", "output_price",
)  # fmt: skip
"""These change no reply. They are left out of its name, so a run may resume with others."""
KEY_FROM = "The key is read from OPENAI_API_KEY, so that it is never stored with a run."


def _from(least: float, most: float = math.inf, whole: bool = True) -> Any:
    def check(_: object, option: Attribute[Any], value: object) -> None:
        is_number = type(value) is int or (not whole and type(value) is float)
        if not (is_number and least <= value <= most):  # type: ignore[operator]
            span = f"from {least:g} to {most:g}" if most < math.inf else f"of at least {least:g}"
            kind = "a whole number" if whole else "a number"
            raise BindingError(f"served: {option.name} is {kind} {span}, not {value!r}.")

    return check


def _flag(_: object, option: Attribute[Any], value: object) -> None:
    if not isinstance(value, bool):
        raise BindingError(f"served: {option.name} is true or false, not {value!r}.")


def _address(written: object) -> str:
    url = str(written or os.environ.get("OPENAI_BASE_URL", "")).strip().rstrip("/")
    if not url:
        fix = "Give url=http://localhost:8000/v1, or set OPENAI_BASE_URL."
        raise BindingError(f"served has no address of its own. {fix}")
    if "@" in url.partition("://")[2].partition("/")[0] or "?" in url:
        raise BindingError(f"served: an address has no password and no query. {KEY_FROM}")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise BindingError(f'served: "{url}" is not an address such as http://localhost:8000/v1.')
    return url


@frozen(kw_only=True)
class Settings:
    """docs/served.md says what each means."""

    model: str = field(converter=str)
    url: str = field(default=None, converter=_address)
    prompts: str | None = None
    resolution: int = field(default=384, validator=_from(16, 4096))
    pictures: int = field(default=4, validator=_from(1, 64))
    temperature: float = field(default=0, validator=_from(0, 2, whole=False))
    max_tokens: int = field(default=256, validator=_from(1))
    structured: bool = field(default=True, validator=_flag)
    logprobs: bool = field(default=True, validator=_flag)
    retries: int = field(default=1, validator=_from(0, 10))
    grammar_first: bool = field(default=False, validator=_flag)
    turns: int = field(default=40, validator=_from(1))
    concurrency: int = field(default=32, validator=_from(1, 1000))
    max_requests: int = field(default=2**62, validator=_from(0))
    attempts: int = field(default=8, validator=_from(1, 100))
    timeout: float = field(default=600, validator=_from(0.01, whole=False))
    input_price: float = field(default=0, validator=_from(0, whole=False))
    output_price: float = field(default=0, validator=_from(0, whole=False))
