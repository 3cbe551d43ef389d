"""A recipe: a YAML file that names a kind of model, and gives the settings that it learns with."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from attrs import asdict, evolve, fields, frozen

from mteqa.errors import FileError, did_you_mean
from mteqa.files.paths import user_path
from mteqa.files.schema import Entry, Where, structure
from mteqa.files.values import fold_key
from mteqa.files.yamlfile import YamlMapping, read_yaml
from mteqa.plugins.resolver import MODEL_KINDS, built_in

BUILT_IN = {
    path.stem: path for path in sorted(Path(__file__).parents[1].glob("*/*/recipes/*.yaml"))
}
DEFAULT_KIND = "agent"

Nearby = Annotated[str, "text"]
"""A name, or else a path from the recipe's own folder, with any options after it."""


@frozen(kw_only=True)
class Recipe(Entry):
    """The base of a kind's recipe. Each field is a key of the file, checked against its type.

    @attrs.frozen(kw_only=True)
    class MyRecipe(mteqa.Recipe):
        rounds: int = 5
    """

    name: str = ""
    data: Nearby = ""
    seed: int = 0

    reserved: ClassVar[tuple[str, ...]] = ()
    """Names that are never taken for paths."""

    @classmethod
    def read(cls, settings: Mapping[str, Any], where: Where, folder: Path) -> Self:
        recipe = structure(settings, cls, where)
        nearby = (each.name for each in fields(cls) if each.type == Nearby)
        paths: dict[str, Any] = {name: cls.beside(getattr(recipe, name), folder) for name in nearby}
        return evolve(recipe, **paths)

    @classmethod
    def beside(cls, spec: str, folder: Path) -> str:
        head = re.split("[:,]", spec)[0]
        if not head or head in cls.reserved or not os.path.exists(folder / head):
            return spec
        return os.path.abspath(folder / head) + spec[len(head) :]

    def to_json(self) -> dict[str, Any]:
        own = asdict(self, filter=lambda field, _: field.name != "where")
        plain: dict[str, Any] = json.loads(json.dumps(own, default=str))
        return plain


@frozen
class RecipeFile:
    kind: str
    settings: YamlMapping
    path: Path


def read_recipe_file(spec: str | Path) -> RecipeFile:
    """A built-in recipe's name, or a YAML file.

    The kind is under the key `kind`. A built-in kind may instead be a key that holds its settings.
    """
    name = str(spec).strip()
    path = BUILT_IN.get(name.lower(), user_path(name))
    if not path.exists() and not path.suffix:
        known = f"The built-in ones are {', '.join(sorted(BUILT_IN))}; or name a .yaml file."
        raise FileError(f'There is no recipe "{name}".{did_you_mean(name, BUILT_IN)} {known}')
    document, where = read_yaml(path), Where(path, "the recipe")
    if not isinstance(document, YamlMapping):
        raise where.error('expected "key: value" pairs, such as "kind: mapper".')
    where = evolve(where, lines=document.lines, written=document)
    keys = {fold_key(key): key for key in document if fold_key(key) != "description"}
    section = next((each for each in built_in(MODEL_KINDS.entry_points) if each in keys), None)
    kind = str(document[keys.pop("kind")]) if "kind" in keys else section or DEFAULT_KIND
    settings = YamlMapping(document.line)
    settings["name"] = name
    if section is not None:
        inner = document[keys.pop(section)] or YamlMapping()
        if not isinstance(inner, YamlMapping):
            raise where.wrong(section, 'lines of "key: value"')
        for key in (keys[key] for key in keys if key not in ("data", "seed")):
            lack = f'a recipe with "{section}" trains nothing else, so "{key}" has no use.'
            raise where.error(lack, key)
        settings.update(inner)
        settings.lines |= inner.lines
    for key in keys.values():
        settings[key], settings.lines[key] = document[key], document.lines[key]
    return RecipeFile(kind.strip(), settings, path)
