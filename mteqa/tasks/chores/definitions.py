"""Task definitions in TEACh's format, from a folder of them or from one file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from mteqa.dsl.lexicon import canonical
from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.files.fields import Fields, as_number, fold_key, read_fields, shown
from mteqa.files.text import read_json
from mteqa.tasks.chores.goals import LIQUID, RECEIVES, Goal, Need, Nested, Relation
from mteqa.worlds.things import kinds

BUILT_IN, CLASSES = Path(__file__).with_name("tasks.json"), "custom_object_classes.json"
_TASKS_IN_TEACH = Path("src", "teach", "meta_data_files", "task_definitions").parts
_CLASSES_IN_TEACH = "ai2thor_resources"
"""The folder that holds CLASSES in a checkout of TEACh. It is beside that of the tasks."""
_DEEPEST, _MOST, _LARGEST = 8, 20, 200
_TASK_KEYS = [
    *("task_id", "task_name", "task_nparams", "task_anchor_object", "desc", "components"),
    *("relations", "comments", "comments_task_params", "task_params", "phrases"),
]
_COMPONENT_KEYS = [
    *("determiner", "primary_condition", "instance_shareable", "conditions"),
    *("condition_failure_descs", "task_name", "task_params"),
]
_LISTS = ["head_entity_list", "head_determiner_list", "tail_entity_list", "tail_determiner_list"]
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
    by_name: Mapping[str, Fields]
    classes: Mapping[str, Sequence[str]]
    """The kinds in each."""
    given: tuple[str, ...] = ()
    """The names of those that are the user's."""
    types: frozenset[str] = frozenset()
    """TEACh's own spellings of single kinds, which tell the type Chair from the class Chairs."""

    def named(self, name: str) -> Fields | None:
        return next((v for k, v in self.by_name.items() if fold_key(k) == fold_key(name)), None)

    def goal(self, name: str, params: Sequence[str] = (), depth: int = 0) -> Goal:
        if (task := self.named(name)) is None:
            raise InputError(f'There is no task "{name}".{did_you_mean(name, self.by_name)}')
        if len(params) != (count := task.integer("task_nparams", 0)):
            raise task.error(f"it takes {count} parameters, and was given {len(params)}.")
        if depth > _DEEPEST:
            raise task.error(f"tasks nest over {_DEEPEST} deep. Does it contain itself?")
        components = _filled(task.get("components"), params, task)
        if not (isinstance(components, Mapping) and components):
            raise task.wrong("components", "a mapping of at least one name to a component")
        parts, size = dict[str, Need | Nested](), 0
        for key, each in components.items():
            own = task.nested(each, f'{task.what}, "{key}"', _COMPONENT_KEYS)
            parts[key] = self._component(own, depth)
            if (size := size + _size(parts[key])) > _LARGEST:
                raise task.error(f"with its tasks, it needs over {_LARGEST} things, the limit.")
        relations = _relations(task, _filled(task.entries("relations"), params, task), parts)
        anchor, text = _filled(
            [task.text("task_anchor_object", None), task.text("desc")], params, task
        )
        if anchor is not None and anchor not in parts:
            raise task.error(f'its anchor "{anchor}" is no component.{did_you_mean(anchor, parts)}')
        text = re.sub(r"\ba(?= [aeio])", "an", text)
        return Goal(task.text("task_name"), text, anchor, parts, relations)

    def _component(self, own: Fields, depth: int) -> Need | Nested:
        count = _count(own.get("determiner", "a"), own)
        if "task_name" in own:
            if count is None:
                raise own.error('"all" is for objects, and not for tasks.')
            if self.named(name := own.text("task_name")) is None:
                raise own.error(f'there is no task "{name}".{did_you_mean(name, self.by_name)}')
            params = list(map(str, own.entries("task_params")))
            return Nested(self.goal(name, params, depth + 1), count)
        known = [*_KINDS, *_CONDITIONS]
        given, told = (
            own.nested(own.get(key, {}), f"{own.what}, {key}", known)
            for key in ("conditions", "condition_failure_descs")
        )
        if (key := next((each for each in _KINDS if each in given), None)) is None:
            raise own.error("its conditions need an objectType or a simbotObjectClass.")
        name = name_of(given.text(key))
        conditions = {ours: _truth(given, e) for e, ours in _CONDITIONS.items() if e in given}
        failures = {"": told.text(key, f"A {name} is needed.")} | {
            ours: told.text(e, f"The {name} needs {e} to be {given.get(e)}.")
            for e, ours in _CONDITIONS.items()
            if e in given
        }
        is_class = key == _KINDS[1] and given.text(key) not in self.types
        members = self.classes.get(name, ()) if is_class else ()
        shared = "instance_shareable" in own and _truth(own, "instance_shareable")
        return Need(tuple(members) or (name,), count, shared, conditions, failures)


def _filled(value: Any, params: Sequence[str], task: Fields) -> Any:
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


def _truth(fields: Fields, key: str) -> bool:
    word = str(fields.get(key)).strip().lower()
    if word not in ("0", "1", "0.0", "1.0", "false", "true"):
        raise fields.wrong(key, "0 or 1")
    return word in ("1", "1.0", "true")


def _count(determiner: object, fields: Fields) -> int | None:
    word = str(determiner).strip().lower()
    number = 1.0 if word in ("a", "an") else as_number(word)
    if word != "all" and not (number is not None and number.is_integer() and 0 <= number <= _MOST):
        raise fields.error(f'a determiner is "a", "all" or 0 to {_MOST}, not {shown(determiner)}.')
    return None if number is None else int(number)


def _size(part: Need | Nested) -> int:
    """A determiner of "all" or 0 counts as 1."""
    each = sum(map(_size, part.goal.components.values())) if isinstance(part, Nested) else 1
    return each * (part.count or 1)


def _relations(
    task: Fields, entries: Sequence[object], parts: Mapping[str, Need | Nested]
) -> tuple[Relation, ...]:
    relations, order = tuple(_relation(task, e, parts) for e in entries), TopologicalSorter[str]()
    for relation in relations:
        order.add(relation.tail, *relation.heads)
    try:
        order.prepare()
    except CycleError as error:
        ring = " on ".join(f'"{name}"' for name in error.args[1])
        raise task.error(f"its relations put a thing on itself: {ring}.") from None
    return relations


def _relation(task: Fields, entry: object, parts: Mapping[str, Need | Nested]) -> Relation:
    own = task.nested(entry, f"{task.what}, a relation", ["property", "failure_desc", *_LISTS])
    own.choice("property", ["parentReceptacles"])
    heads, counts, tails, articles = (list(map(str, own.entries(each))) for each in _LISTS)
    if len(heads) != len(counts) or len(tails) != 1 or articles not in (["a"], ["the"]):
        raise own.error('each head needs a determiner, and there is one tail, with "a" or "the".')
    for name in (each for each in (*heads, *tails) if each not in parts):
        raise own.error(f'"{name}" is no component.{did_you_mean(name, parts)}')
    wanted = {head: _count(count, own) for head, count in zip(heads, counts, strict=True)}
    failure = own.text("failure_desc", f"The {' and '.join(heads)} must be on the {tails[0]}.")
    return Relation(wanted, tails[0], articles == ["the"], failure)


def read_definitions(path: Path | None = None) -> Definitions:
    """Reads the built-in definitions, and over them any in a folder, a file or a checkout of TEACh.

    A file has one definition, or a list. TEACh's classes of objects are read from near the files.
    """
    by_name, classes = dict[str, Fields](), {k: list(v) for k, v in _OWN_CLASSES.items()}
    types = frozenset[str]()
    if path is not None:
        path = _tasks_in_checkout(path) or path
        files = sorted(path.glob("*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]
        if not (files := [each for each in files if each.name != CLASSES]):
            raise FileError(f"{path} has no .json file of a task.")
        by_name = _tasks(files)
        if file := _classes_near(files[0]):
            found, types = _classes(file)
            classes |= found
    given, taken = tuple(by_name), {fold_key(name): name for name in by_name}
    for name, own in _tasks([BUILT_IN]).items():
        if (theirs := by_name.get(taken.get(fold_key(name), ""))) is None:
            by_name[name] = own
        elif theirs.get("task_nparams", 0) == own.get("task_nparams", 0):
            phrases = [*theirs.entries("phrases"), own.text("desc"), *own.entries("phrases")]
            merged = evolve(theirs, values={**theirs.values, "phrases": phrases})
            by_name[taken[fold_key(name)]] = merged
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


def _tasks(files: Sequence[Path]) -> dict[str, Fields]:
    found, seen = dict[str, Fields](), dict[str, Path]()
    for file in files:
        content = read_json(file)
        for entry in content if isinstance(content, list) else [content]:
            unnamed = read_fields(entry, file, "a task", _TASK_KEYS)
            if not (key := fold_key(name := unnamed.text("task_name"))):
                raise unnamed.wrong("task_name", "a name")
            if key in seen:
                raise FileError(f'{file}: the task "{name}" is in {seen[key]} already.')
            seen[key] = file
            found[name] = read_fields(entry, file, f'the task "{name}"', _TASK_KEYS)
            if not 0 <= found[name].integer("task_nparams", 0) <= _MOST:
                raise found[name].wrong("task_nparams", f"from 0 to {_MOST}")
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
