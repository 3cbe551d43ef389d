"""A user's question type: a program with typed holes, its wordings, constraints and margins."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import plural
from mteqa.dsl.printer import quoted
from mteqa.dsl.program import Program
from mteqa.dsl.types import BOOL, POSITION, THINGS, Type
from mteqa.errors import FileError, InputError, SourceError, did_you_mean
from mteqa.executor.values import as_answer
from mteqa.files.fields import Fields, read_fields
from mteqa.files.yamlfile import read_yaml
from mteqa.grammars.program import parse_program
from mteqa.grammars.question import parse_question
from mteqa.tasks.eqa.margins import Margin, read_margin
from mteqa.tasks.eqa.own_questions import read_answer

Filling = tuple[tuple[str, str], ...]
"""Each hole, with what fills it."""

_KEYS = ("type", "description", "holes", "program", "wordings", "constraints", "margins", "answers")
_KIND = re.compile(r"(room|color)|(object|category)(?:\s+in\s+\{?(\w+)\}?)?")
_KINDS = "room, object, object in ROOM, category, category in ROOM, color, or a list of choices"
_HOLE = re.compile(r"\{\s*(\w+)\s*(?::\s*(\w+)\s*)?\}")
_STYLES: dict[str | None, Callable[[str], str]] = {
    None: str,
    "plural": plural,
    "a": lambda name: f"{'an' if name[0] in 'aeiou' and not name.startswith('ut') else 'a'} {name}",
}
_OBJECTS = ("chair", "desk", "sofa", "bed", "vase")
_SAMPLES = {
    "room": ("kitchen", "den", "gym"),
    "object": _OBJECTS,
    "category": _OBJECTS,
    "color": ("red",),
}


@frozen
class Hole:
    kind: str
    room: str | None = None
    """The hole of the room that it is in."""
    choices: Mapping[str, str] = field(factory=dict)
    """What the program gets, and how each is worded."""


@frozen(eq=False)
class ProgramTemplate:
    name: str
    holes: Mapping[str, Hole]
    text: str
    wordings: tuple[str, ...]
    constraints: tuple[str, ...]
    language: Language = field(repr=False)
    margins: tuple[Margin, ...] = ()
    answers: tuple[Any, ...] = ()
    """Those that are to be equally common. None are given if the generator is to choose."""

    def program(self, filling: Filling) -> Program:
        return parse_program(self._code(self.text, filling), self.language)

    def constrained(self, program: Program, filling: Filling) -> Program:
        """With more instructions, the last of which says whether every constraint holds."""
        if not self.constraints:
            return program
        lines = str(program).split("\n")[: len(program.instructions)]
        every = " and ".join(f"({self._code(each, filling)})" for each in self.constraints)
        return parse_program("\n".join([*lines, f"not(not({every}))"]), self.language)

    def worded(self, text: Any, filling: Filling) -> Any:
        def word(found: re.Match[str]) -> str:
            value = dict(filling)[found[1]]
            return _STYLES[found[2]](self.holes[found[1]].choices.get(value, value))

        return _HOLE.sub(word, text) if isinstance(text, str) else text

    def _code(self, text: str, filling: Filling) -> str:
        def code(found: re.Match[str]) -> str:
            value = dict(filling)[found[1]]
            return value if self.holes[found[1]].kind in ("color", "choice") else quoted(value)

        return _HOLE.sub(code, re.sub(r'"(\{\w+\})"', r"\1", text))


def read_templates(path: Path, language: Language) -> list[ProgramTemplate]:
    """A file holds one template, or a list of them."""
    document = read_yaml(path)
    entries = document if isinstance(document, list) and document else [document]
    return [
        _template(read_fields(each, path, f"template {number}", _KEYS, _ALIASES), language)
        for number, each in enumerate(entries, 1)
    ]


_ALIASES = {"name": "type", "wording": "wordings", "questions": "wordings", "margin": "margins"}


def _template(fields: Fields, language: Language) -> ProgramTemplate:
    holes, text = _holes(fields), fields.text("program")
    wordings, constraints = (_texts(fields, key) for key in ("wordings", "constraints"))
    if not wordings:
        raise fields.error('it needs "wordings": the question in English, with the same holes.')
    for key, texts in ("program", [text]), ("wordings", wordings), ("constraints", constraints):
        for each in texts:
            _require_holes(fields, key, each, holes)
    for name in (name for name, _ in _HOLE.findall(text)):
        for each in (each for each in wordings if name not in dict(_HOLE.findall(each))):
            lack = f'"{each}" does not say {{{name}}}, on which the answer depends.'
            raise fields.error(lack, "wordings")
    template = ProgramTemplate(fields.text("type"), holes, text, wordings, constraints, language)
    program, kinds = _tried(template, fields)
    margins = tuple(
        read_margin(each, fields, program, kinds) for each in _listed(fields, "margins")
    )
    return evolve(template, margins=margins, answers=_answers(fields, kinds[program.result], holes))


def _listed(fields: Fields, key: str) -> list[Any]:
    value = fields.get(key, [])
    return list(value) if isinstance(value, list) else [value]


def _texts(fields: Fields, key: str) -> tuple[str, ...]:
    if not all(isinstance(each, str) for each in _listed(fields, key)):
        raise fields.wrong(key, 'a list of texts; put one that has ": " or starts with { in quotes')
    return tuple(" ".join(each.split()) for each in _listed(fields, key))


def _holes(fields: Fields) -> dict[str, Hole]:
    written, holes = fields.get("holes", {}), dict[str, Hole]()
    if not isinstance(written, Mapping):
        raise fields.wrong("holes", 'lines of "name: type", such as "a: object in room"')
    for name, kind in ((str(name).strip(), kind) for name, kind in written.items()):
        if kind and isinstance(kind, list | Mapping):
            pairs = kind.items() if isinstance(kind, Mapping) else zip(kind, kind, strict=True)
            holes[name] = Hole(
                "choice",
                None,
                {str(as_answer(value)): str(as_answer(word)) for value, word in pairs},
            )
        elif found := _KIND.fullmatch(str(kind).strip().replace("colour", "color").lower()):
            room = found[3] and next((each for each in holes if each.lower() == found[3]), found[3])
            if room and holes.get(room) != Hole("room"):
                raise fields.error(f'"{name}" is in "{room}", which is no earlier room.', "holes")
            holes[name] = Hole(found[1] or found[2], room)
        else:
            hint = did_you_mean(str(kind), _SAMPLES)
            raise fields.error(f'the hole "{name}" is "{kind}".{hint} A hole is {_KINDS}.', "holes")
    return holes


def _require_holes(fields: Fields, key: str, text: str, holes: Mapping[str, Hole]) -> None:
    for name, style in _HOLE.findall(text):
        if name not in holes:
            raise fields.error(f'{{{name}}} is not under "holes".{did_you_mean(name, holes)}', key)
        if (style or None) not in _STYLES:
            raise fields.error(f"{{{name}:{style}}} should end in :plural or :a.", key)


def _tried(template: ProgramTemplate, fields: Fields) -> tuple[Program, list[Type]]:
    """Checked with every choice once. Returns a sample, and each of its instructions' types."""
    for turn in range(max((len(each.choices) for each in template.holes.values()), default=0) + 1):
        options = {n: [*h.choices] or _SAMPLES[h.kind] for n, h in template.holes.items()}
        filling = tuple((n, o[(turn + at) % len(o)]) for at, (n, o) in enumerate(options.items()))
        key = "program"
        try:
            program = template.program(filling)
            kinds, key = [each.result for each in check(program, template.language)], "constraints"
            check(template.constrained(program, filling), template.language)
        except SourceError as error:
            raise fields.error(f"in its {key}, with the holes filled, {error}", key) from None
        for wording in template.wordings if _can_balance(kinds[program.result]) else ():
            with suppress(SourceError):
                asked = parse_question(template.worded(wording, filling), template.language)
                if (own := check(asked, template.language)[asked.result].result) != kinds[
                    program.result
                ]:
                    given = kinds[program.result]
                    clash = f'"{wording}" asks for a {own}, and the program gives a {given}.'
                    raise fields.error(clash, "wordings")
    return program, kinds


def _can_balance(kind: Type) -> bool:
    return kind not in (*THINGS, POSITION) and float not in kind.holds


def _answers(fields: Fields, kind: Type, holes: Mapping[str, Hole]) -> tuple[Any, ...]:
    if not _can_balance(kind):
        fix = "Ask for a yes or no, a count, a color or a category."
        raise fields.error(f"its answer is a {kind}, which cannot be balanced. {fix}", "program")
    answers = []
    for each in _listed(fields, "answers") or (["no", "yes"] if kind == BOOL else []):
        text = ", ".join(map(str, each)) or "nothing" if isinstance(each, list) else each
        text = (
            text if isinstance(text, bool) else {"yes": True, "no": False}.get(str(text), str(text))
        )
        _require_holes(fields, "answers", str(text), holes)
        try:
            answers.append(text if _HOLE.search(str(text)) else read_answer(text, kind))
        except InputError as error:
            raise FileError(str(fields.error(str(error), "answers"))) from None
    if answers and len(set(answers)) != max(len(answers), 2):
        raise fields.wrong("answers", "two or more different answers")
    return tuple(answers)
