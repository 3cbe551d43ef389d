"""query: an attribute of what was selected."""

from __future__ import annotations

from collections.abc import Iterator

from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import Choice, Signature
from mteqa.executor.semantics.reference import Situation


def _overloads(language: Language) -> Iterator[Signature]:
    for each in language.attributes.values():
        yield Signature((each.of, Choice((each.name,))), each.type)


QUERY = Op(
    "query",
    (),
    Situation.read,
    overloads=_overloads,
    meaning="Read an attribute. Size is a box's volume or a floor's area.",
)
