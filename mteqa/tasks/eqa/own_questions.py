"""A user's file of questions as a Dataset. A row that cannot be run is kept, as a Problem."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Instruction, Name, Program, Ref
from mteqa.dsl.types import BOOL, CATEGORIES, COLOR, DIRECTION, NOT_ANSWERS, Type
from mteqa.errors import FileError, InputError, ParseError
from mteqa.evaluation.sampling import identity_of
from mteqa.executor.semantics.attributes import alike, same_answer
from mteqa.executor.semantics.ops.answering import ANY_ANSWER
from mteqa.executor.semantics.ops.navigation import the_room
from mteqa.executor.semantics.reference import (
    Situation,
    answer_of,
    needs_pose,
    needs_spawn,
    reference_values,
)
from mteqa.executor.values import as_answer
from mteqa.files.values import as_number
from mteqa.grammars.english.question_types import question_type
from mteqa.grammars.english.splitting import lettered
from mteqa.grammars.english.words import NUMBERS
from mteqa.grammars.program.parser import parse_program
from mteqa.grammars.text import parse_text
from mteqa.tasks.eqa.dataset import Dataset, HouseEntry, Problem, Question, stored_houses
from mteqa.tasks.eqa.question_files import BadRow, Row, read_question_file
from mteqa.tasks.eqa.spawns import spawn_in
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.colors import color_name
from mteqa.worlds.recordings.recording import Recording, folder_of
from mteqa.worlds.simulators.loading import RECORDED, default_for, open_simulator
from mteqa.worlds.sources import Lookup, fingerprint, is_scene
from mteqa.worlds.sources.loading import houses_by_id

_SUFFIXES = ("", ".json", ".yaml", ".yml", ".json.gz")
_SHOWN = 5
Place = House | Recording | InputError
"""A row's house, or why it cannot be had."""


def read_own_questions(
    path: Path,
    language: Language,
    lookup: Lookup | None = None,
    houses: Path | None = None,
    blind: bool = False,
    parser: bool = False,
) -> Dataset:
    """`houses` is a folder of houses that the file names by id. A `blind` agent enters no house,
    so for it a row with an answer needs none. With a `parser`, such a row needs no program."""
    skipped, disputed, questions = list[Problem](), list[Problem](), list[Question]()
    by_house: dict[str, list[tuple[int, Row]]] = defaultdict(list)
    for number, row in enumerate(read_question_file(path), 1):
        if isinstance(row, BadRow):
            skipped.append(Problem(row.line, row.reason))
        else:
            by_house[row.house].append((number, row))
    lookup, scanned, recorded = lookup or Lookup(), False, False
    shelf: dict[str, HouseEntry] = {}
    stored, unlabelled = stored_houses(path.parent), 0
    first_names: dict[str, str] = {}
    by_id = cache(_houses_by_id)
    for written, rows in by_house.items():
        spec = _located(written, [each for each in (houses, path.parent) if each])
        if spec == written and houses:
            spec = by_id(houses).get(written, spec)
        spec = stored[written].spec if written in stored else spec
        if is_scene(spec) and not blind:
            open_simulator("habitat")  # Its lack is told once, and not for every row.
        house: Place
        try:
            house = lookup.place(spec)
            if isinstance(house, Recording):
                content, recorded = house.digest, True
            else:
                content, scanned = fingerprint(house), scanned or house.scan is not None
        except InputError as error:
            house, content = error, os.path.realpath(spec.replace("\0", ""))
            if written.isalnum():
                house = FileError(f"{error} For houses named by id, give --houses DIR.")
        # One house under two spellings of its path is one house, known by the first of them.
        name = first_names.setdefault(content, written)
        if not isinstance(house, InputError):
            shelf.setdefault(name, HouseEntry(spec, content))
        for number, row in rows:
            try:
                question, reference = _question(
                    row, f"row-{number:05}", house, language, blind, parser
                )
            except InputError as error:
                skipped.append(Problem(row.line, str(error)))
                continue
            questions.append(evolve(question, house=name))
            unlabelled += row.answer is None
            if reference is not None and not same_answer(question.answer, reference):
                reason = f"the file says {question.answer}, and the house says {reference}"
                if question.room is not None and not row.start:
                    reason += ", from a room drawn at random; name one in a start column"
                disputed.append(Problem(row.line, reason))
    skipped.sort()
    if not questions:
        listed = "".join(f"\n{path}:{line}: {reason}" for line, reason in skipped[:_SHOWN])
        more = f"\n... and {len(skipped) - _SHOWN} more." if len(skipped) > _SHOWN else ""
        raise FileError(f"No row of {path} can be run.{listed}{more}")
    identity = identity_of(
        repr(
            (
                q.id,
                q.text,
                q.program,
                q.answer,
                q.type,
                q.split,
                q.room,
                shelf.get(q.house, (0, 0))[1],
                *(q.pose or ()),
            )
        )
        for q in questions
    )
    problems = tuple(skipped), tuple(sorted(disputed))
    made = Dataset(
        str(path), _with_repeats(questions), shelf, identity, None, *problems, lookup, unlabelled
    )
    return evolve(made, simulator=RECORDED if recorded else default_for(scanned))


def _with_repeats(questions: list[Question]) -> tuple[Question, ...]:
    """House by house. Each repeated row is numbered, so that it draws its own random numbers."""
    by_house: dict[str, list[Question]] = defaultdict(list)
    seen = Counter[tuple[str, str | None]]()
    for question in questions:
        asked = question.house, question.program or question.text
        by_house[question.house].append(evolve(question, repeat=seen[asked]))
        seen[asked] += 1
    return tuple(question for in_house in by_house.values() for question in in_house)


def _houses_by_id(houses: Path) -> dict[str, str]:
    """A folder of houses may be empty, or hold other things too."""
    with suppress(InputError):
        return houses_by_id(houses)
    return {}


def _located(house: str, folders: list[Path]) -> str:
    """The MT-EQA release names a house by a bare id."""
    if (walk := folder_of(house)) is not None:
        nearby = (folder / walk for folder in folders if walk and os.path.isdir(folder / walk))
        return f"walk:{next(nearby, walk)}"
    file, mark, number = house.partition("#")
    for path in (folder / f"{file}{suffix}" for folder in folders for suffix in _SUFFIXES):
        try:
            if path.is_file():
                return f"{path}{mark}{number}"
        except (OSError, ValueError):
            break
    return house


def _question(
    row: Row, name: str, house: Place, language: Language, blind: bool, parser: bool
) -> tuple[Question, Any]:
    """With the answer by the reference semantics, if the house is at hand."""
    split = row.split and row.split.lower()
    if row.choices and row.question:
        row = evolve(row, question=lettered(row.question, row.choices))
    if isinstance(house, InputError) and (not blind or row.answer is None):
        _program(row, language)
        raise house
    try:
        program = _program(row, language)
    except ParseError:
        if not parser or row.program or row.answer is None:
            raise
        room, pose = _start(row, house, language, True)[1], _written_pose(row)
        answer, label = row.answer if row.choices else _untyped(row.answer), row.type or "other"
        question = Question(name, row.question, "", row.house, answer, label, split, (), room)
        return evolve(question, pose=pose), None
    kind = check(program, language)[program.result].result
    if kind in NOT_ANSWERS:
        raise InputError(f"its answer is a {kind}, which cannot be marked right or wrong.")
    reference, (spawn, room) = None, _start(row, house, language, needs_spawn(program, language))
    if isinstance(house, House):
        reference = answer_of(program, reference_values(program, house, spawn, language))
        if row.program and row.question:
            _require_agreement(row.question, reference, Situation(house, spawn, language))
    answer = reference if row.answer is None else row.answer
    if row.answer is not None and not row.choices:
        answer = read_answer(row.answer, kind)
    if answer is None and isinstance(house, Recording):
        raise InputError(f"it needs an answer, since {house.why_unannotated}.")
    if answer is None and any(
        language.ops[instruction.op].unbound for instruction in program.instructions
    ):
        raise InputError("it needs an answer, since the annotations do not say how things look.")
    if answer is None:
        raise InputError("it has no answer in this house: its last line is skipped.")
    answer = tuple(answer) if isinstance(answer, list) else answer
    label = row.type or question_type(program) or "other"
    question = Question(name, row.question, str(program), row.house, answer, label, split, (), room)
    is_posed = needs_pose(program, language) or _written_pose(row) is not None
    return evolve(question, pose=spawn if is_posed else None), reference


def _start(row: Row, house: Place, language: Language, matters: bool) -> tuple[Pose, int | None]:
    """A pose in the row's starting room, and that room. Unless it is named, it is drawn."""
    if isinstance(house, Recording) and row.start:
        raise InputError(f"{house.name} starts at its first frame, so it takes no start.")
    if not isinstance(house, House) or not (matters or row.start):
        return Pose(0, 0), None
    if pose := _written_pose(row):
        if (room := house.room_at(pose.x, pose.z)) is None:
            raise InputError(f"its start, {row.start}, is in no room.")
        return pose, room.id
    named = the_room(Situation(house, Pose(0, 0), language), row.start).id if row.start else None
    rng = Random(row.program or row.question)
    spawn = spawn_in(
        named, house, open_simulator(default_for(bool(house.scan))).planner(house), rng
    )
    room = house.room_at(spawn.x, spawn.z)
    return spawn, None if room is None else room.id


def _written_pose(row: Row) -> Pose | None:
    """A start may be "x z yaw" in place of a room."""
    numbers = [as_number(each) for each in re.split(r"[,;\s]+", (row.start or "").strip("()[] "))]
    x, z, yaw = numbers if len(numbers) == 3 else (None, None, None)
    return None if x is None or z is None or yaw is None else Pose(x, z).turned(yaw)


def _require_agreement(text: str, reference: Any, situation: Situation) -> None:
    """A question beside a program may be any English. One that can be read must not differ."""
    house, spawn, language = situation.house, situation.spawn, situation.language
    try:
        asked = parse_text(text, language)
        answer = answer_of(asked, reference_values(asked, house, spawn, language))
    except InputError:
        return
    if not alike(answer, reference):
        differ = f"its question's answer is {answer}, and its program's is {reference}"
        raise InputError(f"{differ}. Make them agree, or leave one of them out.")


def _program(row: Row, language: Language) -> Program:
    if row.program is None:
        return parse_text(row.question or "", language)
    program = parse_program(row.program, language)
    if not row.choices:
        return program
    choice = Instruction("choice", (Ref(program.result), Name(" | ".join(row.choices))))
    return Program((*program.instructions, choice))


def read_answer(written: bool | str, kind: Type) -> Any:
    if kind == BOOL:
        if written not in (True, False, "1", "0"):
            raise InputError(f'its answer should be yes or no, not "{written}".')
        return as_answer(written in (True, "1"))
    if kind == CATEGORIES and isinstance(written, str):
        names = {canonical(each) for each in re.split(r"[,;]| and ", written.strip("[]"))}
        return tuple(sorted(each.strip("'\"") for each in names - {"", "nothing", "none"}))
    value = _untyped(written)
    if kind == ANY_ANSWER:  # A judge should see a sentence as it was written.
        return written if isinstance(written, str) and len(written.split()) > 2 else value
    whole = float in kind.holds or not isinstance(value, float)
    if isinstance(written, bool) or kind.is_number == isinstance(value, str) or not whole:
        raise InputError(f'its answer should be a {kind}, not "{as_answer(written)}".')
    if kind == DIRECTION:
        return next((word for word in kind.words.values() if canonical(word) == value), value)
    return color_name(value) if kind == COLOR else float(value) if float in kind.holds else value


def _untyped(written: bool | str) -> Any:
    if isinstance(written, bool):
        return as_answer(written)
    if written.lower() in NUMBERS:
        return NUMBERS.index(written.lower())
    number = as_number(
        written.replace(",", ".") if re.fullmatch(r"\d+,\d{1,2}", written) else written
    )
    return canonical(written) if number is None else int(number) if number.is_integer() else number
