"""Task definitions in TEACh's format, from a folder of them or from one file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal

from attrs import evolve, field, frozen, make_class

from mteqa.dsl.lexicon import canonical
from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.files.schema import Entry, Where, structure
from mteqa.files.text import read_json
from mteqa.files.values import as_number, fold_key, shown
from mteqa.tasks.chores.goals import LIQUID, RECEIVES, Goal, Need, Nested, Relation
from mteqa.worlds.simulators.things import kinds

BUILT_IN, CLASSES = Path(__file__).with_name("tasks.json"), "custom_object_classes.json"
_TASKS_IN_TEACH = Path("src", "teach", "meta_data_files", "task_definitions").parts
_CLASSES_IN_TEACH = "ai2thor_resources"
"""The folder that holds CLASSES in a checkout of TEACh. It is beside that of the tasks."""
_DEEPEST, _MOST, _LARGEST = 8, 20, 200
_COMPONENTS = "a mapping of at least one name to a component"
_KINDS = ["objectType", "simbotObjectClass"]
_CONDITIONS = {
    **dict.fromkeys(("isCooked", "simbotIsCooked"), kinds.COOKED),
    **dict.fromkeys(("isPickedUp", "simbotPickedUp"), kinds.HELD),
    "simbotIsBoiled": kinds.BOILED,
    "isDirty": kinds.DIRTY,
    "isOpen": kinds.OPEN,
    "isToggled": kinds.ON,
    "isSliced": kinds.SLICED,
    "isFilledWithLiquid": LIQUID,
    "simbotIsFilledWithWater": kinds.WATER,
    "simbotIsFilledWithCoffee": kinds.COFFEE,
    "receptacle": RECEIVES,
}
_PARTS = {"sink basin": "sink", "bathtub basin": "bathtub", "stove burner": "stove"}
_PARTS |= {"stove knob": "stove", "drawer": "cabinet"}
"""AI2-THOR's parts of things, which are whole things here."""
_OWN_CLASSES = {
    "dish": ["plate", "bowl", "mug", "cup"],
    "fruit": ["apple", "tomato"],
    "vegetable": ["lettuce", "potato"],
    "cutlery": ["fork", "spoon", "butter knife"],
}


@frozen(kw_only=True)
class Definition(Entry):
    """One task, with TEACh's keys and our `phrases`. Parameters are written #0, #1 and so on."""

    task_id: Any = None
    task_name: str
    task_nparams: int = 0
    task_anchor_object: str | None = None
    desc: str = ""
    """This and `components` are needed only if the task is used."""
    components: Annotated[dict[str, Any], _COMPONENTS] = field(factory=dict)
    relations: list[Any] = field(factory=list)
    comments: Any = None
    comments_task_params: Any = None
    task_params: Any = None
    phrases: list[str] = field(factory=list)


@frozen
class _Component(Entry):
    determiner: Any = "a"
    primary_condition: Any = None
    instance_shareable: Any = 0
    conditions: Any = field(factory=dict)
    condition_failure_descs: Any = field(factory=dict)
    task_name: str | None = None
    task_params: list[str] = field(factory=list)


@frozen
class _Relation(Entry):
    property: Literal["parentReceptacles"]
    failure_desc: str | None = None
    head_entity_list: list[str] = field(factory=list)
    head_determiner_list: list[str] = field(factory=list)
    tail_entity_list: list[str] = field(factory=list)
    tail_determiner_list: list[str] = field(factory=list)


_Conditions = make_class(
    "_Conditions",
    {key: field(default=None, type=Any) for key in (*_KINDS, *_CONDITIONS)},
    (Entry,),
    frozen=True,
)


def name_of(written: str) -> str:
    """One of our names for one of TEACh's types.

    >>> name_of("BreadSliced"), name_of("EggCracked"), name_of("SinkBasin")
    ('bread slice', 'cracked egg', 'sink')
    """
    if whole := re.fullmatch(r"(.+?)\s*(?:Sliced|Cracked)", written.strip(), re.I):
        return kinds.piece_of(canonical(whole[1]))
    return _PARTS.get(canonical(written), canonical(written))


@frozen
class Definitions:
    by_name: Mapping[str, Definition]
    classes: Mapping[str, Sequence[str]]
    """The kinds in each."""
    given: tuple[str, ...] = ()
    """The names of those that are the user's."""
    types: frozenset[str] = frozenset()
    """TEACh's own spellings of single kinds, which tell the type Chair from the class Chairs."""

    def named(self, name: str) -> Definition | None:
        return next((v for k, v in self.by_name.items() if fold_key(k) == fold_key(name)), None)

    def goal(self, name: str, params: Sequence[str] = (), depth: int = 0) -> Goal:
        if (task := self.named(name)) is None:
            raise InputError(f'There is no task "{name}".{did_you_mean(name, self.by_name)}')
        where = task.where
        if len(params) != task.task_nparams:
            raise where.error(
                f"it takes {task.task_nparams} parameters, and was given {len(params)}."
            )
        if depth > _DEEPEST:
            raise where.error(f"tasks nest over {_DEEPEST} deep. Does it contain itself?")
        if not task.components:
            raise where.wrong("components", _COMPONENTS)
        if not task.desc:
            raise where.error('"desc" is missing.')
        parts, size = dict[str, Need | Nested](), 0
        for key, each in _filled(task.components, params, where).items():
            component = structure(each, _Component, where.inside(f'{where.what}, "{key}"'))
            parts[key] = self._component(component, depth)
            if (size := size + _size(parts[key])) > _LARGEST:
                raise where.error(f"with its tasks, it needs over {_LARGEST} things, the limit.")
        relations = _relations(where, _filled(task.relations, params, where), parts)
        anchor, text = _filled([task.task_anchor_object, task.desc], params, where)
        if anchor is not None and anchor not in parts:
            raise where.error(
                f'its anchor "{anchor}" is no component.{did_you_mean(anchor, parts)}'
            )
        return Goal(task.task_name, re.sub(r"\ba(?= [aeio])", "an", text), anchor, parts, relations)

    def _component(self, own: _Component, depth: int) -> Need | Nested:
        where, count = own.where, _count(own.determiner, own.where)
        if (name := own.task_name) is not None:
            if count is None:
                raise where.error('"all" is for objects, and not for tasks.')
            if self.named(name) is None:
                raise where.error(f'there is no task "{name}".{did_you_mean(name, self.by_name)}')
            return Nested(self.goal(name, own.task_params, depth + 1), count)
        given, told = (
            _conditions(getattr(own, key), where.inside(f"{where.what}, {key}"))
            for key in ("conditions", "condition_failure_descs")
        )
        if (key := next((kind for kind in _KINDS if kind in given.written), None)) is None:
            raise where.error("its conditions need an objectType or a simbotObjectClass.")
        kind = str(given.written[key]).strip()
        name, conditions = name_of(kind), {}
        failures = {"": str(told.written.get(key, f"A {name} is needed."))}
        for theirs, ours in (pair for pair in _CONDITIONS.items() if pair[0] in given.written):
            usual = f"The {name} needs {theirs} to be {given.written[theirs]}."
            conditions[ours] = _truth(given, theirs)
            failures[ours] = str(told.written.get(theirs, usual))
        members = self.classes.get(name, ()) if key == _KINDS[1] and kind not in self.types else ()
        return Need(
            tuple(members) or (name,),
            count,
            _truth(where, "instance_shareable"),
            conditions,
            failures,
        )


def _filled(value: Any, params: Sequence[str], task: Where) -> Any:
    """Parameters go into keys as well as values."""

    def param(found: re.Match[str]) -> str:
        if int(found[1]) >= len(params):
            raise task.error(f"it uses {found[0]}, and has only {len(params)} parameters.")
        return params[int(found[1])]

    if isinstance(value, Mapping):
        return {_filled(k, params, task): _filled(v, params, task) for k, v in value.items()}
    if isinstance(value, list):
        return [_filled(each, params, task) for each in value]
    return re.sub(r"#(\d{1,4})", param, value).strip() if isinstance(value, str) else value


def _truth(where: Where, key: str) -> bool:
    word = str(where.written.get(key, 0)).strip().lower()
    if word not in ("0", "1", "0.0", "1.0", "false", "true"):
        raise where.wrong(key, "0 or 1")
    return word in ("1", "1.0", "true")


def _count(determiner: object, where: Where) -> int | None:
    word = str(determiner).strip().lower()
    number = 1.0 if word in ("a", "an") else as_number(word)
    if word != "all" and not (number is not None and number.is_integer() and 0 <= number <= _MOST):
        raise where.error(f'a determiner is "a", "all" or 0 to {_MOST}, not {shown(determiner)}.')
    return None if number is None else int(number)


def _size(part: Need | Nested) -> int:
    """A determiner of "all" or 0 counts as 1."""
    each = sum(map(_size, part.goal.components.values())) if isinstance(part, Nested) else 1
    return each * (part.count or 1)


def _relations(
    task: Where, entries: Sequence[object], parts: Mapping[str, Need | Nested]
) -> tuple[Relation, ...]:
    relations, order = (
        tuple(_relation(task, entry, parts) for entry in entries),
        TopologicalSorter[str](),
    )
    for relation in relations:
        order.add(relation.tail, *relation.heads)
    try:
        order.prepare()
    except CycleError as error:
        ring = " on ".join(f'"{name}"' for name in error.args[1])
        raise task.error(f"its relations put a thing on itself: {ring}.") from None
    return relations


def _relation(task: Where, entry: object, parts: Mapping[str, Need | Nested]) -> Relation:
    written = structure(entry, _Relation, task.inside(f"{task.what}, a relation"))
    own, heads, tails = written.where, written.head_entity_list, written.tail_entity_list
    counts, articles = written.head_determiner_list, written.tail_determiner_list
    if len(heads) != len(counts) or len(tails) != 1 or articles not in (["a"], ["the"]):
        raise own.error('each head needs a determiner, and there is one tail, with "a" or "the".')
    for name in (each for each in (*heads, *tails) if each not in parts):
        raise own.error(f'"{name}" is no component.{did_you_mean(name, parts)}')
    wanted = {head: _count(count, own) for head, count in zip(heads, counts, strict=True)}
    failure = written.failure_desc or f"The {' and '.join(heads)} must be on the {tails[0]}."
    return Relation(wanted, tails[0], articles == ["the"], failure)


def read_definitions(path: Path | None = None) -> Definitions:
    """Reads the built-in definitions, and over them any in a folder, a file or a checkout of TEACh.

    A file has one definition, or a list. TEACh's classes of objects are read from near the files.
    """
    by_name, classes = dict[str, Definition](), {k: list(v) for k, v in _OWN_CLASSES.items()}
    types = frozenset[str]()
    if path is not None:
        path = _tasks_in_checkout(path) or path
        files = sorted(path.glob("*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
        if not (files := [file for file in files if file.name != CLASSES]):
            raise FileError(f"{path} has no .json file of a task.")
        by_name = _tasks(files)
        if file := _classes_near(files[0]):
            found, types = _classes(file)
            classes |= found
    given, taken = tuple(by_name), {fold_key(name): name for name in by_name}
    for name, own in _tasks([BUILT_IN]).items():
        if (theirs := by_name.get(taken.get(fold_key(name), ""))) is None:
            by_name[name] = own
        elif theirs.task_nparams == own.task_nparams:
            phrases = [*theirs.phrases, own.desc, *own.phrases]
            by_name[taken[fold_key(name)]] = evolve(theirs, phrases=phrases)
    return Definitions(by_name, classes, given, types)


def _tasks_in_checkout(path: Path) -> Path | None:
    """Finds the folder of tasks, if `path` is a checkout of TEACh or a folder on the way to them.

    A folder of the user's own tasks is not looked into. The JSON in meta_data_files is no task.
    """
    if path.resolve().name != "meta_data_files" and any(
        file.name != CLASSES for file in path.glob("*.json")
    ):
        return None
    below = (path.joinpath(*_TASKS_IN_TEACH[start:]) for start in range(len(_TASKS_IN_TEACH)))
    return next((folder for folder in below if folder.is_dir()), None)


def _classes_near(task_file: Path) -> Path | None:
    """Looks beside a task, one folder up, and where a checkout of TEACh has its classes."""
    for folder in Path(os.path.abspath(task_file)).parent, task_file.resolve().parent:
        for place in folder, folder.parent, folder.parent / _CLASSES_IN_TEACH:
            if (place / CLASSES).is_file():
                return place / CLASSES
    return None


def _tasks(files: Sequence[Path]) -> dict[str, Definition]:
    found, seen = dict[str, Definition](), dict[str, Path]()
    for file in files:
        content = read_json(file)
        for entry in content if isinstance(content, list) else [content]:
            name = entry.get("task_name") if isinstance(entry, dict) else None
            task = structure(
                entry, Definition, Where(file, f'the task "{name}"' if name else "a task")
            )
            if not (key := fold_key(task.task_name)):
                raise task.where.wrong("task_name", "a name")
            if key in seen:
                raise FileError(f'{file}: the task "{task.task_name}" is in {seen[key]} already.')
            if not 0 <= task.task_nparams <= _MOST:
                raise task.where.wrong("task_nparams", f"from 0 to {_MOST}")
            seen[key], found[task.task_name] = file, task
    return found


def _classes(file: Path) -> tuple[dict[str, list[str]], frozenset[str]]:
    """Reads the kinds in each class, and the names that TEACh uses for a type and for no class."""
    content = read_json(file)
    if not isinstance(content, dict) or not all(
        isinstance(classes, list) and all(isinstance(name, str) for name in classes)
        for classes in content.values()
    ):
        raise FileError(f'{file} is not of the form {{"Apple": ["Food", "Fruit"]}}.')
    members = dict[str, list[str]]()
    for kind, classes in content.items():
        for name in classes:
            members.setdefault(canonical(name), []).append(name_of(kind))
    return members, frozenset(content).difference(*content.values())


def _conditions(written: object, where: Where) -> Where:
    return structure(written, _Conditions, where).where
