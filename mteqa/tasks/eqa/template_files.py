"""A user's question type: a program with typed holes, its wordings, constraints and margins."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar

from attrs import evolve, field, frozen

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import plural
from mteqa.dsl.program import Program, quoted
from mteqa.dsl.types import BOOL, NOT_ANSWERS, Type
from mteqa.errors import FileError, InputError, SourceError, did_you_mean
from mteqa.executor.values import as_answer
from mteqa.files.schema import Entry, Where
from mteqa.files.yamlfile import read_yaml
from mteqa.grammars.english.parser import read_question
from mteqa.grammars.program.parser import parse_program
from mteqa.tasks.eqa.margins import Margin, read_margin
from mteqa.tasks.eqa.own_questions import read_answer

Filling = tuple[tuple[str, str], ...]
"""Each hole, with what fills it."""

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
        every = " and ".join(
            f"({self._code(constraint, filling)})" for constraint in self.constraints
        )
        return parse_program("\n".join([*lines, f"not(not({every}))"]), self.language)

    def worded(self, text: Any, filling: Filling) -> Any:
        def word(found: re.Match[str]) -> str:
            value = dict(filling)[found[1]]
            return _STYLES[found[2]](self.holes[found[1]].choices.get(value, value))

        return _HOLE.sub(word, text) if isinstance(text, str) else text

    def _code(self, text: str, filling: Filling) -> str:
        def code(found: re.Match[str]) -> str:
            value = dict(filling)[found[1]]
            is_bare = self.holes[found[1]].kind in ("color", "choice") and found[1] not in in_quotes
            return value if is_bare else quoted(value)

        # A choice is a bare word of the program, unless it stands for the name of a room.
        in_quotes = re.findall(r'(?:find_rooms|nav_room)\(\s*"\{(\w+)\}"', text)
        return _HOLE.sub(code, re.sub(r'"(\{\w+\})"', r"\1", text))


@frozen
class _Written(Entry):
    type: str
    program: str
    description: str = ""
    holes: Annotated[dict[str, Any], 'lines of "name: type", such as "a: object in room"'] = field(
        factory=dict
    )
    wordings: Any = field(factory=list)
    constraints: Any = field(factory=list)
    margins: Any = field(factory=list)
    answers: Any = field(factory=list)

    aliases: ClassVar = {
        "name": "type",
        "wording": "wordings",
        "questions": "wordings",
        "margin": "margins",
    }


def read_templates(path: Path, language: Language) -> list[ProgramTemplate]:
    """A file holds one template, or a list of them."""
    document = read_yaml(path)
    entries = document if isinstance(document, list) and document else [document]
    return [_template(each, language) for each in Where(path).each(entries, _Written, "template")]


def _template(written: _Written, language: Language) -> ProgramTemplate:
    where, text = written.where, written.program
    holes = _holes(where, written.holes)
    wordings, constraints = (_texts(where, key) for key in ("wordings", "constraints"))
    if not wordings:
        raise where.error('it needs "wordings": the question in English, with the same holes.')
    for key, texts in ("program", [text]), ("wordings", wordings), ("constraints", constraints):
        for each in texts:
            _require_holes(where, key, each, holes)
    for name in (name for name, _ in _HOLE.findall(text)):
        for each in (wording for wording in wordings if name not in dict(_HOLE.findall(wording))):
            lack = f'"{each}" does not say {{{name}}}, on which the answer depends.'
            raise where.error(lack, "wordings")
    template = ProgramTemplate(written.type, holes, text, wordings, constraints, language)
    program, kinds = _tried(template, where)
    margins = tuple(read_margin(each, where, program, kinds) for each in _listed(where, "margins"))
    return evolve(template, margins=margins, answers=_answers(where, kinds[program.result], holes))


def _listed(where: Where, key: str) -> list[Any]:
    value = where.written.get(key, [])
    return list(value) if isinstance(value, list) else [value]


def _texts(where: Where, key: str) -> tuple[str, ...]:
    if not all(isinstance(each, str) for each in _listed(where, key)):
        raise where.wrong(key, 'a list of texts; put one that has ": " or starts with { in quotes')
    return tuple(" ".join(each.split()) for each in _listed(where, key))


def _holes(where: Where, written: Mapping[str, Any]) -> dict[str, Hole]:
    holes = dict[str, Hole]()
    for name, kind in ((str(name).strip(), kind) for name, kind in written.items()):
        if kind and isinstance(kind, list | Mapping):
            pairs = kind.items() if isinstance(kind, Mapping) else zip(kind, kind, strict=True)
            holes[name] = Hole(
                "choice",
                None,
                {str(as_answer(value)): str(as_answer(word)) for value, word in pairs},
            )
        elif found := _KIND.fullmatch(str(kind).strip().replace("colour", "color").lower()):
            room = found[3] and next((hole for hole in holes if hole.lower() == found[3]), found[3])
            if room and holes.get(room) != Hole("room"):
                raise where.error(f'"{name}" is in "{room}", which is no earlier room.', "holes")
            holes[name] = Hole(found[1] or found[2], room)
        else:
            hint = did_you_mean(str(kind), _SAMPLES)
            raise where.error(f'the hole "{name}" is "{kind}".{hint} A hole is {_KINDS}.', "holes")
    return holes


def _require_holes(where: Where, key: str, text: str, holes: Mapping[str, Hole]) -> None:
    for name, style in _HOLE.findall(text):
        if name not in holes:
            raise where.error(f'{{{name}}} is not under "holes".{did_you_mean(name, holes)}', key)
        if (style or None) not in _STYLES:
            raise where.error(f"{{{name}:{style}}} should end in :plural or :a.", key)


def _tried(template: ProgramTemplate, where: Where) -> tuple[Program, list[Type]]:
    """Checked with every choice once. Returns a sample, and each of its instructions' types."""
    for turn in range(max((len(hole.choices) for hole in template.holes.values()), default=0) + 1):
        options = {n: [*h.choices] or _SAMPLES[h.kind] for n, h in template.holes.items()}
        filling = tuple((n, o[(turn + at) % len(o)]) for at, (n, o) in enumerate(options.items()))
        key = "program"
        try:
            program = template.program(filling)
            kinds, key = [each.result for each in check(program, template.language)], "constraints"
            check(template.constrained(program, filling), template.language)
        except SourceError as error:
            raise where.error(f"in its {key}, with the holes filled, {error}", key) from None
        for wording in template.wordings if _can_balance(kinds[program.result]) else ():
            with suppress(SourceError):
                asked = read_question(template.worded(wording, filling), template.language)
                if (own := check(asked, template.language)[asked.result].result) != kinds[
                    program.result
                ]:
                    given = kinds[program.result]
                    clash = f'"{wording}" asks for a {own}, and the program gives a {given}.'
                    raise where.error(clash, "wordings")
    return program, kinds


def _can_balance(kind: Type) -> bool:
    return kind not in NOT_ANSWERS and float not in kind.holds


def _answers(where: Where, kind: Type, holes: Mapping[str, Hole]) -> tuple[Any, ...]:
    if not _can_balance(kind):
        fix = "Ask for a yes or no, a count, a color or a category."
        raise where.error(f"its answer is a {kind}, which cannot be balanced. {fix}", "program")
    answers = []
    for each in _listed(where, "answers") or (["no", "yes"] if kind == BOOL else []):
        text = ", ".join(map(str, each)) or "nothing" if isinstance(each, list) else each
        text = (
            text if isinstance(text, bool) else {"yes": True, "no": False}.get(str(text), str(text))
        )
        _require_holes(where, "answers", str(text), holes)
        try:
            answers.append(text if _HOLE.search(str(text)) else read_answer(text, kind))
        except InputError as error:
            raise FileError(str(where.error(str(error), "answers"))) from None
    if answers and len(set(answers)) != max(len(answers), 2):
        raise where.wrong("answers", "two or more different answers")
    return tuple(answers)
