"""A recipe: which networks fill which slots, and the stages in which they learn."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from attrs import asdict, evolve, frozen

from mteqa.agents.registry import SHIPPED, WEIGHTS
from mteqa.agents.stored import PAPER, ModelSpec
from mteqa.agents.training.task_recipes import SECTIONS, TaskRecipe, read_section
from mteqa.errors import FileError, did_you_mean
from mteqa.files.fields import Fields, read_fields
from mteqa.files.paths import user_path
from mteqa.files.yamlfile import read_yaml
from mteqa.modules.learned.family import SLOTS
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.tasks.eqa.protocols import PROTOCOLS

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("recipes/*.yaml"))}
IMITATION, DAGGER, REINFORCE = METHODS = ("imitation", "dagger", "reinforce")
_LOSSES = {"navigate": 1.0, "select": 2.0, "query": 1.0, "compare": 1.0}
_RESERVED = ("agent", "vision")


@frozen
class VisionPlan:
    rounds: int
    learning_rate: float
    attention: bool
    source: Path | None
    """A folder whose CNN is taken as it is."""


@frozen
class StagePlan:
    name: str
    method: str
    rounds: int
    episodes: int
    """Walked in each round."""
    updates: int
    """In each round."""
    batch: int
    """Episodes in each update."""
    learning_rate: float
    expert: float
    """The share of episodes in which the other agent walks and selects."""
    expert_rooms: float
    """Of the rest, the share in which it finds the rooms."""
    spawn: str
    curriculum: bool
    losses: Mapping[str, float]
    validate_every: int


@frozen
class Recipe:
    name: str
    data: str
    seed: int
    others: str
    use: Mapping[str, str]
    vision: VisionPlan | None
    models: tuple[ModelSpec, ...]
    stages: tuple[StagePlan, ...]
    validation: int
    """How many questions of the val split pick the checkpoint."""
    replay: int
    """How many episodes are kept to learn from again."""

    @property
    def slots(self) -> list[str]:
        return [slot for model in self.models for slot in model.slots]

    def to_json(self) -> dict[str, Any]:
        plain: dict[str, Any] = json.loads(json.dumps(asdict(self), default=_short))
        return plain


@frozen
class MapperRecipe:
    name: str
    data: str
    seed: int
    grouping: tuple[int, float]
    """Rounds, and the learning rate."""
    naming: tuple[int, float]
    variety: float
    """The share of houses that are reshaped and repainted before frames are drawn in them."""
    calibration: Mapping[str, int]
    """How many questions of each dataset's train split are answered, to fit confidences."""

    def to_json(self) -> dict[str, Any]:
        plain: dict[str, Any] = json.loads(json.dumps(asdict(self)))
        return plain


def _short(path: Path) -> str:
    return PAPER if path == WEIGHTS else str(path)


def read_recipe(spec: str | Path) -> Recipe | MapperRecipe | TaskRecipe:
    """A built-in recipe's name, or a YAML file. Paths in a file are from its own folder."""
    name = str(spec).strip()
    path = BUILT_IN.get(name.lower(), user_path(name))
    if not path.exists() and not path.suffix:
        known = f"The built-in ones are {', '.join(BUILT_IN)}; or name a .yaml file."
        raise FileError(f'There is no recipe "{name}".{did_you_mean(name, BUILT_IN)} {known}')
    keys = [
        "description",
        "data",
        "seed",
        "others",
        "use",
        "vision",
        "models",
        "stages",
        "validation",
        "replay",
        "mapper",
        *SECTIONS,
    ]
    top, folder = read_fields(read_yaml(path), path, "the recipe", keys), path.parent
    for section in (each for each in ("mapper", *SECTIONS) if each in top):
        for key in (each for each in keys[3:] if each in top and each != section):
            lack = f'a recipe with "{section}" trains nothing else, so "{key}" has no use.'
            raise top.error(lack, key)
        if section == "mapper":
            return _mapper(top, name, folder)
        own = read_section(top, section, name)
        files = {e: getattr(own, e) for e in ("data", "references", "model") if getattr(own, e, "")}
        return evolve(own, **cast(Any, {k: _beside(v, folder) for k, v in files.items()}))
    models = tuple(
        _model(top, each, at, folder) for at, each in enumerate(top.entries("models"), 1)
    )
    stages = tuple(_stage(top, each, at) for at, each in enumerate(top.entries("stages"), 1))
    for key, listed in ("models", models), ("stages", stages):
        if not listed:
            raise top.error(f'"{key}" is missing, or lists nothing.', key)
    slots, names = [slot for each in models for slot in each.slots], [s.name for s in stages]
    for repeated in (each for each in slots if slots.count(each) > 1):
        raise top.error(f"two models fill the slot {repeated}.", "models")
    for repeated in (each for each in names if names.count(each) > 1):
        raise top.error(f'two stages are called "{repeated}". Give each a name.', "stages")
    use = top.get("use", {})
    if not isinstance(use, Mapping) or not all(isinstance(each, str) for each in use.values()):
        raise top.wrong("use", 'lines of "key: module", such as "query: paper"')
    return Recipe(
        name,
        _beside(top.text("data", "standard"), folder),
        top.integer("seed", 0),
        _beside(top.text("others", "oracle"), folder),
        {key: _beside(module, folder) for key, module in use.items()},
        _vision(top, folder) if any(each.model == PAPER for each in models) else None,
        models,
        stages,
        _count(top, "validation", 300),
        _count(top, "replay", 6000),
    )


def _mapper(top: Fields, name: str, folder: Path) -> MapperRecipe:
    keys = ["grouping", "naming", "variety", "calibration"]
    fields, data = top.nested(top.get("mapper"), "the mapper", keys), top.text("data", "standard")
    plans = []
    for key, rounds, rate in ("grouping", 60, 6e-3), ("naming", 120, 4e-3):
        plan = fields.nested(fields.get(key, {}), f"the {key}", ["rounds", "learning_rate"])
        plans.append((_count(plan, "rounds", rounds), _share(plan, "learning_rate", rate)))
    asked = fields.get("calibration", {})
    if not isinstance(asked, Mapping) or not all(type(n) is int and n > 0 for n in asked.values()):
        raise fields.wrong("calibration", 'lines of "dataset: questions", such as "standard: 900"')
    return MapperRecipe(
        *(name, _beside(data, folder), top.integer("seed", 0), plans[0], plans[1]),
        _share(fields, "variety", 0.55),
        {_beside(str(key), folder): count for key, count in asked.items()},
    )


def _beside(spec: str, folder: Path) -> str:
    """A name, or a path with any options after it."""
    head = re.split("[:,]", spec)[0]
    if head in (*BENCHMARKS, "oracle", *SHIPPED) or not os.path.exists(folder / head):
        return spec
    return os.path.abspath(folder / head) + spec[len(head) :]


def _count(fields: Fields, key: str, default: int) -> int:
    if (count := fields.integer(key, default)) < 1:
        raise fields.wrong(key, "at least 1")
    return count


def _share(fields: Fields, key: str, default: float) -> float:
    if not 0 <= (share := fields.number(key, default)) <= 1:
        raise fields.wrong(key, "from 0 to 1")
    return share


def _vision(top: Fields, folder: Path) -> VisionPlan:
    keys = ["rounds", "learning_rate", "attention", "from"]
    fields = top.nested(top.get("vision", {"from": PAPER}), "the vision", keys)
    source = fields.text("from", None)
    if source is not None and len(fields.values) > 1:
        raise fields.error('"from" takes a CNN as it is, so give no other key beside it.', "from")
    where = None if source is None else WEIGHTS if source == PAPER else folder / source
    rounds, rate = _count(fields, "rounds", 100), _share(fields, "learning_rate", 4e-3)
    return VisionPlan(rounds, rate, fields.flag("attention", False), where)


def _model(top: Fields, entry: object, number: int, folder: Path) -> ModelSpec:
    fields = top.nested(
        entry, f"model {number}", ["model", "slots", "arguments"], {"slot": "slots"}
    )
    model, arguments = fields.text("model"), fields.get("arguments", {})
    if model != PAPER and not re.fullmatch(r".+\.py:\w+", model):
        raise fields.wrong("model", '"paper", or a class in a file, as in mine.py:Navigator')
    if not isinstance(arguments, Mapping):
        raise fields.wrong("arguments", 'lines of "name: value"')
    keys = fields.get("slots", list(SLOTS)) if model == PAPER else fields.get("slots")
    slots = []
    for key in (str(each).strip().lower() for each in (keys if isinstance(keys, list) else [keys])):
        named = [slot for slot in SLOTS if key in (slot, slot.partition(".")[2])]
        if not named:
            hint = did_you_mean(key, [*SLOTS, "navigate", "select"])
            raise fields.error(
                f'no slot is called "{key}".{hint} They are {", ".join(SLOTS)}.', "slots"
            )
        slots += named
    return ModelSpec(model, tuple(slots), dict(arguments)).located(folder.resolve())


def _stage(top: Fields, entry: object, number: int) -> StagePlan:
    fields = top.nested(entry, f"stage {number}", [each.name for each in StagePlan.__attrs_attrs__])
    method = fields.choice("method", METHODS)
    name = fields.text("name", method)
    if not re.fullmatch(r"[\w-]{1,60}", name) or name in _RESERVED:
        raise fields.wrong("name", 'one word, other than "agent" and "vision"')
    weights = fields.nested(fields.get("losses", {}), f"the losses of stage {number}", _LOSSES)
    usual = {"navigate": 0.5} if method == REINFORCE else _LOSSES
    rounds = _count(fields, "rounds", 10)
    return StagePlan(
        name,
        method,
        rounds,
        _count(fields, "episodes", 128),
        _count(fields, "updates", 4 if method == REINFORCE else 30),
        _count(fields, "batch", 32),
        _share(fields, "learning_rate", 1e-4 if method == REINFORCE else 1e-3),
        1.0 if method == IMITATION else _share(fields, "expert", 0.25 if method == DAGGER else 0),
        _share(fields, "expert_rooms", 0.3),
        fields.choice("spawn", PROTOCOLS, "paper"),
        fields.flag("curriculum", method == REINFORCE),
        {key: weights.number(key, usual.get(key, 0.0)) for key in _LOSSES},
        _count(fields, "validate_every", rounds),
    )
