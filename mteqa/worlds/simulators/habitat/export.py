"""A house as a Habitat scene dataset: a stage, rigid objects, a scene instance and regions."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from mteqa.errors import FileError, HouseError
from mteqa.files.atomic import replacing, write_text
from mteqa.files.locks import locked
from mteqa.files.text import parse_json, read_text
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.rendering.credits import credit_line, makers_shown
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh
from mteqa.worlds.rendering.renderer import Renderer

CONFIG = "mteqa.scene_dataset_config.json"
FOOTPRINT = "footprint"
"""A user-defined value of an object, for an outline that is less than its box: well-known text."""
ESTIMATED = "estimated"
LIGHT_SPACING = 0.45
Encode = Callable[[Floats, Mesh], bytes]
"""Gives the .glb of a mesh, with the vertices that are given for it."""
_LEXICON = "semantics/lexicon.json"
FLAT = {"up": [0, 1, 0], "front": [0, 0, -1], "shader_type": "flat", "force_flat_shading": True}
DATASET = {
    "stages": {"paths": {".json": ["stages"]}},
    "objects": {"paths": {".json": ["objects/*"]}},
    "scene_instances": {"paths": {".json": ["scenes"]}},
    "semantic_scene_descriptor_instances": {"paths": {".json": ["semantics"]}},
}


def scene_name(house: House) -> str:
    """ "seed:7" is seed-7, and "sets/houses.jsonl.gz#12" is houses-12."""
    name = re.sub(
        r"\.(ya?ml|jsonl?|ndjson|gz|sh3d)\b", "", re.split(r"[/\\]", house.name)[-1].lower()
    )
    return _slug(name) or "house"


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:60]


def scene_file(folder: Path, name: str) -> Path:
    return folder / "scenes" / f"{name}.scene_instance.json"


def export_house(
    house: House,
    folder: Path,
    renderer: Renderer,
    overwrite: bool = False,
    *,
    for_habitat_only: bool = False,
    spacing: float = LIGHT_SPACING,
) -> str:
    """Adds a scene to the dataset in a folder, and returns its name. The scene's own file is
    written last, so a scene is whole or absent.

    If it is `for_habitat_only`, flat colours are too pale in other viewers. In the textured look,
    triangles are halved until they are no longer than `spacing`, to carry the light.
    """
    if house.scan is not None:
        raise HouseError(f"{house.name} is a Habitat scene already, in {house.scan.dataset}.")
    name, mesh = scene_name(house), renderer.mesh(house)
    mesh, encode = _encoder(house, mesh, for_habitat_only, spacing)
    with locked(folder, wait=True):
        if (scene := scene_file(folder, name)).exists() and not overwrite:
            raise FileError(f"{scene} exists already. Choose another folder, or add --overwrite.")
        classes = _lexicon(folder / _LEXICON, {item.category for item in house.objects})
        scene.unlink(missing_ok=True)
        for old in (folder / "objects" / name).glob(f"{name}_*"):
            old.unlink()
        shell = mesh.only(mesh.instances < FIRST_OBJECT)
        triangles = shell.triangles.astype(np.float64)
        _write_mesh(folder / "stages" / f"{name}.glb", triangles, shell, encode)
        stage = {"render_asset": f"{name}.glb", **FLAT}
        _write(folder / "stages" / f"{name}.stage_config.json", stage)
        placed = [
            _object(folder, name, item, mesh, classes[item.category], encode)
            for item in house.objects
        ]
        regions = [_region(room, house.height) for room in house.rooms]
        semantics = {"semantic_descriptor_filename": "lexicon.json", "region_annotations": regions}
        _write(folder / "semantics" / f"{name}.semantic_config.json", semantics)
        if makers := makers_shown(house, renderer):
            write_text(folder / "credits" / f"{name}.txt", f"{credit_line(makers)}\n")
        if not (folder / CONFIG).exists():
            _write(folder / CONFIG, DATASET)
        # habitat-sim finds a template by any part of its path, so each is named in full.
        instance = {
            "stage_instance": {"template_name": f"stages/{name}.stage_config.json"},
            "semantic_scene_instance": f"semantics/{name}.semantic_config.json",
            "default_lighting": "no_lights",
            "translation_origin": "asset_local",
            "object_instances": placed,
        }
        _write(scene, instance)
    return name


def _encoder(
    house: House, mesh: Mesh, for_habitat_only: bool, spacing: float
) -> tuple[Mesh, Encode]:
    # trimesh is slow to import, and listing a house does not need it.
    from mteqa.worlds.rendering.gltf.writing import palette_glb, srgb_vertex_glb
    from mteqa.worlds.rendering.gltf.writing_textures import lit_glb, subdivided
    from mteqa.worlds.rendering.lighting.gathering import light_in
    from mteqa.worlds.rendering.lighting.lightmaps import gains_at_corners

    if mesh.surfaces is None:
        flat = srgb_vertex_glb if for_habitat_only else palette_glb
        return mesh, lambda corners, part: flat(corners, part.colors)
    light = light_in(house, mesh)
    return subdivided(mesh, spacing), lambda corners, part: lit_glb(
        corners, part, gains_at_corners(part, house, light)
    )


def _write(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1) + "\n")


def _lexicon(path: Path, categories: set[str]) -> dict[str, int]:
    """Ids that earlier scenes use stay as they are. 0 is what the stage reads."""
    classes = {}
    if path.exists():
        try:
            classes = {
                entry["name"]: int(entry["id"])
                for entry in parse_json(read_text(path), path)["classes"]
            }
        except (KeyError, OverflowError, TypeError, ValueError):
            raise FileError(f"{path} is not a list of classes. Choose another folder.") from None
    for name in sorted(categories - classes.keys()):
        classes[name] = max(classes.values(), default=0) + 1
    _write(path, {"classes": [{"id": id_, "name": name} for name, id_ in classes.items()]})
    return classes


def _object(
    folder: Path, scene: str, item: Item, mesh: Mesh, kind: int, encode: Encode
) -> dict[str, Any]:
    own, angle = mesh.only(mesh.instances == FIRST_OBJECT + item.id), math.radians(item.yaw)
    sin, cos = math.sin(angle), math.cos(angle)
    local = (own.triangles - item.center) @ np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
    name = f"objects/{scene}/{scene}_{item.id:04}_{_slug(item.category)}"
    _write_mesh(folder / f"{name}.glb", local, own, encode, np.divide(item.size, 2))
    config = {"render_asset": f"{Path(name).name}.glb", "semantic_id": kind, **FLAT}
    more = {
        FOOTPRINT: item.outline and shapely.Polygon(item.outline).wkt,
        ESTIMATED: item.estimated,
    }
    config["user_defined"] = {key: value for key, value in more.items() if value}
    _write(folder / f"{name}.object_config.json", config)
    return {
        "template_name": f"{name}.object_config.json",
        "translation": item.center,
        "rotation": [math.cos(angle / 2), 0, math.sin(angle / 2), 0],
        "motion_type": "STATIC",
    }


def _write_mesh(
    path: Path, triangles: Floats, mesh: Mesh, encode: Encode, half: Floats | None = None
) -> None:
    """A shape may fall just short of its box. Habitat knows an object's size only by its vertices,
    so two that no triangle uses mark the box's corners."""
    corners = triangles.reshape(-1, 3)
    if half is not None:
        corners = np.concatenate([corners.clip(-half, half), [-half, half]])
    with replacing(path) as stream:
        stream.write(encode(corners, mesh))


def _region(room: Room, height: float) -> dict[str, Any]:
    (x0, z0), (x1, z1) = np.min(room.outline, axis=0), np.max(room.outline, axis=0)
    return {
        "name": f"{_slug(room.type)}.{room.id:03}",
        "label": room.type,
        "poly_loop": [[float(x), 0.0, float(z)] for x, z in room.outline],
        "floor_height": 0.0,
        "extrusion_height": float(height),
        "min_bounds": [float(x0), 0.0, float(z0)],
        "max_bounds": [float(x1), float(height), float(z1)],
    }
