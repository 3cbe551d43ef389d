"""The forms in which a model is asked to reply, and reading its text as each.

A form's `read` raises ModuleError with a reason that the model can act on.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any, Protocol

from attrs import field, frozen

from mteqa.errors import ModuleError
from mteqa.executor.text_replies import as_name
from mteqa.files.text import unfenced
from mteqa.grammars.english.words import as_numeral

UNKNOWN = "unknown"
_DRESSING = " \t\r\n.!\"'`*_()[]\u2018\u2019\u201c\u201d"
_THOUGHTS = re.compile(r"^.*</think>|<think>.*", re.DOTALL)
_LABEL = re.compile(r"^[\s*]*(?:final |the )?answer(?: is\b|\**\s*:)[\s*:]*", re.IGNORECASE)
_CANNOT_TELL = re.compile(
    r"(unknown|unclear|unsure|not sure|i(?: am|'m) (?:not sure|unable)"
    r"|i (?:do not|don't|cannot|can't|can not) (?:know|tell|say|determine|see))\b",
    re.IGNORECASE,
)
_DOUBTS = re.compile(r"\b(not|no|never|neither|or|maybe|perhaps|whether)\b|n't\b", re.IGNORECASE)


class Form(Protocol):
    @property
    def wanted(self) -> str:
        """The line of the prompt that says how to reply."""

    @property
    def schema(self) -> dict[str, Any] | None:
        """Of the answer, for a server that can hold a model to one."""

    def read(self, answer: Any) -> Any: ...


def without_thoughts(text: str) -> str:
    """A reasoning model may write its thinking before its answer."""
    return _THOUGHTS.sub("", text).strip()


def answer_in(text: str) -> Any:
    """A reply without its thinking, its fences and the JSON round its answer."""
    bare = unfenced(without_thoughts(text)).strip()
    start = min((at for mark in "{[" if (at := bare.find(mark)) >= 0), default=None)
    if start is not None:
        try:
            found = json.JSONDecoder().raw_decode(bare, start)[0]
        except (ValueError, RecursionError):
            found = None
        if isinstance(found, dict) and found:
            return found.get("answer", next(iter(found.values())) if len(found) == 1 else found)
        if isinstance(found, list) and (
            start == 0 or any(isinstance(entry, dict) for entry in found)
        ):
            return found
    return _LABEL.sub("", bare)


def cannot_tell(answer: Any) -> bool:
    plain = answer.strip(_DRESSING).replace("\u2019", "'") if isinstance(answer, str) else ""
    return answer is None or bool(_CANNOT_TELL.match(plain))


def _text(answer: Any) -> str:
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    if isinstance(answer, dict | list) or not (text := str(answer).strip()):
        raise ModuleError("it holds no answer")
    return text


@frozen
class OneOf:
    options: tuple[str, ...]
    synonyms: Mapping[str, str] = field(factory=dict)
    may_decline: bool = True

    @property
    def wanted(self) -> str:
        decline = f" If you cannot tell, reply {UNKNOWN}." if self.may_decline else ""
        return f"Reply with one of these and nothing else: {', '.join(self.options)}.{decline}"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": [*self.options, *[UNKNOWN][: self.may_decline]]}

    def read(self, answer: Any) -> str:
        """The option that it begins with, or the only one that it plainly says."""
        text = _text(answer).strip(_DRESSING).lower()
        meanings = {option.lower(): option for option in self.options} | dict(self.synonyms)
        opening = re.split(r"[.,;:!\n]", text)[0].strip(_DRESSING)
        if text in meanings or (opening in meanings and opening in ("yes", "no")):
            return meanings.get(text) or meanings[opening]
        said = {
            meaning
            for word, meaning in meanings.items()
            if re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)
        }
        if len(said) != 1 or _DOUBTS.search(text):
            raise ModuleError(f"it is not just one of {', '.join(self.options)}")
        return said.pop()


def yes_or_no(may_decline: bool = True) -> OneOf:
    return OneOf(("yes", "no"), {"true": "yes", "false": "no"}, may_decline)


@frozen
class Lettered:
    """The choices of a question. It is read as the letter of one."""

    choices: tuple[str, ...]

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(ascii_uppercase[: len(self.choices)])

    @property
    def wanted(self) -> str:
        return "Reply with the letter of the right choice and nothing else."

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def read(self, answer: Any) -> str:
        text = _text(answer).strip(_DRESSING)
        letter = re.match(r"(?:option |choice )?([a-z])(?:$|[).:])", text, re.IGNORECASE)
        if letter and letter[1].upper() in self.options:
            return letter[1].upper()
        whole = [choice.strip(_DRESSING).lower() for choice in self.choices]
        for spellings in whole, [re.split(r"\W", each)[0] for each in whole]:
            if spellings.count(text.lower()) == 1:
                return self.options[spellings.index(text.lower())]
        raise ModuleError(f"it is none of the letters {', '.join(self.options)}")


@frozen
class Amount:
    unit: str = ""
    """As "meters". A count has none."""
    per_unit: Mapping[str, float] = field(factory=dict)
    """Other units that a reply may name."""
    is_whole: bool = False

    @property
    def wanted(self) -> str:
        unit = f", in {self.unit}," if self.unit else ""
        return f"Reply with one number{unit} and nothing else."

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "integer" if self.is_whole else "number"}

    def read(self, answer: Any) -> float:
        text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _text(answer).lower())
        text = re.sub(r"(?<=[a-z])\^?([23])\b", lambda e: "²³"[int(e[1]) - 2], text)
        words = re.findall(r"-?\d*\.?\d+(?:e-?\d+)?|[a-z]+[²³]?", text)
        numbers = [float(word) if word[-1].isdecimal() else as_numeral(word) for word in words]
        given = [number for number in numbers if number is not None]
        if len(given) != 1 or not 0 <= given[0] < 1e12 or (self.is_whole and given[0] % 1):
            raise ModuleError(f"it is not one {'whole ' * self.is_whole}number of at least 0")
        unit = "_".join(words[numbers.index(given[0]) + 1 :][:2])
        scale = self.per_unit.get(unit) or self.per_unit.get(unit.partition("_")[0], 1)
        return int(given[0]) if self.is_whole else given[0] * scale


@frozen
class AName:
    wanted = f"Reply with its name in a word or two. If you cannot tell, reply {UNKNOWN}."

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def read(self, answer: Any) -> str:
        said = re.sub(r"(?i)^(it is|it's|this is|that is) ", "", _text(answer))
        try:
            return as_name(said).lower()
        except ModuleError:
            raise ModuleError("it is not just the name of a thing") from None


@frozen
class ListOf:
    item: Form
    wanted: str

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.item.schema}

    def read(self, answer: Any) -> list[Any]:
        if not isinstance(answer, list):
            text = _text(answer).strip(_DRESSING)
            answer = [] if text.lower() in ("none", "nothing") else re.split(r",|\band\b", text)
        return [self.item.read(each) for each in answer if str(each).strip()]


@frozen
class Prose:
    wanted: str = ""
    schema = None

    def read(self, answer: Any) -> str:
        return " ".join(_text(answer).split())
