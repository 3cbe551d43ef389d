"""A scene that is open in habitat-sim, and the few that a process keeps open."""

from __future__ import annotations

import atexit
import json
import logging
import math
import os
import re
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from mteqa.errors import FileError, HouseError, InputError
from mteqa.files.atomic import write_text
from mteqa.files.text import missing, parse_json, read_text
from mteqa.worlds.body import Body
from mteqa.worlds.house.annotations import House
from mteqa.worlds.navigation.floor import ABOVE_EYE, CELLS_A_METRE, STEP_OVER, Floats
from mteqa.worlds.rendering.render import PICTURES, Camera, Frames, blank_frames, checked_poses
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulators.habitat.annotations import Annotations, Box, Region, Thing
from mteqa.worlds.simulators.habitat.export import (
    CONFIG,
    DATASET,
    ESTIMATED,
    FLAT,
    FOOTPRINT,
    LIGHT_SPACING,
    export_house,
    scene_file,
)
from mteqa.worlds.simulators.habitat.scene_names import name_scenes

OPEN_SCENES = 4
FIRST_RIGID = 2**16
"""Rigid objects share a semantic id with their category, so each is given its own from here on.
A semantic mesh's ids are all lower."""
_KINDS = {"rgb": "COLOR", "depth": "DEPTH", "instances": "SEMANTIC"}
# For every scene that it opens, habitat-sim works out lighting from its default environment map,
# which takes ten seconds without a GPU. Flat shading needs none, and a missing map is passed over.
_NO_MAP = "no-environment-map.hdr"
_UNLIT = {
    "pbr_ibl_configs": {
        "configs": [
            {
                "template_handle": "./data/default.pbr_config.json",
                "attributes": {"enable_ibl": False, "ibl_envmap_filename": _NO_MAP},
            }
        ]
    }
}
_INSTALL = (
    "It has no wheel, and the only build known to work with mteqa is one from its source, "
    "https://github.com/facebookresearch/habitat-sim, at commit 57ee494. "
    "Release 0.3.3 is too old. See docs/habitat.md."
)


@cache
def library() -> Any:
    """Its logs go to standard output, which is for results alone."""
    for name in "MAGNUM_LOG", "HABITAT_SIM_LOG":
        os.environ.setdefault(name, "quiet")
    try:
        import habitat_sim
    except ImportError as error:
        lack = "is not installed" if error.name == "habitat_sim" else f"does not import ({error})"
        raise InputError(f"This needs habitat-sim, which {lack}. {_INSTALL}") from None
    if not hasattr(habitat_sim.Simulator, "render_sensors"):
        raise InputError(f"This habitat-sim, {habitat_sim.__version__}, is too old. {_INSTALL}")
    habitat_sim.logging.logger.setLevel(logging.ERROR)
    atexit.register(close_all)
    # A graphics context does not survive a fork.
    os.register_at_fork(before=close_all)
    return habitat_sim


@contextmanager
def _reported(what: str) -> Iterator[None]:
    try:
        yield
    except (AssertionError, RuntimeError, ValueError, IndexError) as error:
        cause = " ".join(str(error).split())
        more = "For its log, set HABITAT_SIM_LOG=verbose."
        raise HouseError(f"habitat-sim cannot open {what}: {cause:.400} {more}") from None


def scenes_of(dataset: Path) -> dict[str, str]:
    """Each scene's short name, with habitat-sim's handle for it."""
    return {name: copies[0] for name, copies in scene_copies(dataset).items()}


def scene_copies(dataset: Path) -> dict[str, list[str]]:
    """Each scene's short name, with the handles of its copies. The one to open comes first."""
    if not dataset.exists():
        raise missing(dataset)
    if dataset.is_dir() or not dataset.name.endswith(".scene_dataset_config.json"):
        raise FileError(
            f"{dataset} is not a scene dataset's config, NAME.scene_dataset_config.json."
        )
    if not isinstance(parse_json(read_text(dataset), dataset), dict):
        raise FileError(f"{dataset} is not a scene dataset's config: it should be a JSON object.")
    if re.search(r"[][*?]", str(dataset.parent)):
        raise FileError(
            f"habitat-sim reads {dataset.parent} as a pattern. Rename it without [ ] * or ?."
        )
    mediator = library().metadata.MetadataMediator()
    with _reported(str(dataset)):
        mediator.active_dataset = str(dataset)
        # Where a dataset has scene instances, its stages are only their empty shells.
        listed = (
            mediator.get_scene_handles(),
            mediator.stage_template_manager.get_template_handles(),
        )
    scenes, stages = ([each for each in own if os.path.isfile(each)] for own in listed)
    return name_scenes(scenes or stages)


def _sensor(kind: str, camera: Camera) -> Any:
    import magnum

    spec = library().CameraSensorSpec()
    spec.uuid, spec.sensor_type = f"{kind} {camera}", getattr(library().SensorType, _KINDS[kind])
    spec.resolution, spec.hfov = [camera.height, camera.width], camera.fov
    spec.position = magnum.Vector3(0, 0, 0)
    spec.orientation = magnum.Vector3(math.radians(camera.pitch), 0, 0)
    return spec


class Stage:
    def __init__(self, dataset: Path, handle: str) -> None:
        habitat = library()
        settings, agent = habitat.SimulatorConfiguration(), habitat.AgentConfiguration()
        settings.scene_id, settings.enable_physics = handle, False
        settings.gpu_device_id = _gpu()
        settings.scene_dataset_config_file = str(dataset)
        # It loads textures and the semantic mesh only for sensors that it has from the start.
        agent.sensor_specifications = [_sensor(kind, Camera()) for kind in PICTURES]
        with _reported(handle):
            self._sim = habitat.Simulator(habitat.Configuration(settings, [agent]))
        found = self._sim.get_rigid_object_manager().get_objects_by_handle_substring()
        self._rigid = sorted(found.values(), key=lambda each: each.object_id)
        for at, each in enumerate(self._rigid):
            each.semantic_id = FIRST_RIGID + at
            each.motion_type = habitat.physics.MotionType.STATIC

    def close(self) -> None:
        self._rigid = []
        self._sim.close()

    def draw(self, eyes: ArrayLike, camera: Camera, pictures: Collection[str]) -> Frames:
        import magnum

        poses, sim = checked_poses(eyes), self._sim
        frames, sensors = blank_frames(len(poses), camera, pictures), {}
        for kind in pictures:
            if f"{kind} {camera}" not in sim.sensors:
                sim.add_sensor(_sensor(kind, camera))
            sensors[kind] = sim.get_sensor(f"{kind} {camera}")
        node = sim.get_agent(0).scene_node
        for at, (x, y, z, yaw) in enumerate(poses.tolist()):
            node.translation = magnum.Vector3(x, y, z)
            node.rotation = magnum.Quaternion.rotation(magnum.Deg(yaw), magnum.Vector3.y_axis())
            seen = sim.render_sensors(list(sensors.values()))
            for kind, sensor in sensors.items():
                picture = seen[sensor.uuid]
                getattr(frames, kind)[at] = picture[..., :3] if kind == "rgb" else picture
        return frames

    def navmesh(self, body: Body) -> Floats:
        """(T, 3, 3). A dataset's own navmesh is for another body, and may leave objects out."""
        settings, finder = library().NavMeshSettings(), self._sim.pathfinder
        settings.set_defaults()
        settings.cell_size, settings.cell_height = 1 / CELLS_A_METRE, STEP_OVER / 2
        # Never under 0.1 m, or a search on merged cells could leak through a thin wall.
        settings.agent_radius = max(0.1, body.radius)
        settings.agent_height, settings.agent_max_climb = body.eye_height + ABOVE_EYE, STEP_OVER
        settings.include_static_objects = True
        if not (finder.is_loaded and finder.nav_mesh_settings == settings):
            with _reported("the scene's navmesh"):
                if not self._sim.recompute_navmesh(finder, settings):
                    return np.empty((0, 3, 3))
        return np.array(finder.build_navmesh_vertices(), np.float64).reshape(-1, 3, 3)

    @property
    def pathfinder(self) -> Any:
        return self._sim.pathfinder

    def annotations(self) -> Annotations:
        return Annotations(*self.labels(), self.navmesh(Body()))

    def labels(self) -> tuple[tuple[Thing, ...], tuple[Region, ...]]:
        scene, things, regions, names = self._sim.semantic_scene, [], [], {}
        if scene is not None:
            # Replica's lists are indexed by id, and have gaps.
            names = {
                category.index(): category.name()
                for category in scene.categories
                if category is not None
            }
            regions = [_region(region) for region in scene.regions]
            homes = {
                o.semantic_id: at for at, region in enumerate(scene.regions) for o in region.objects
            }
            named = (item for item in scene.objects if item is not None and item.category)
            things = [_thing(each, homes.get(each.semantic_id)) for each in named]
            if any(region.label is None for region in regions):
                # HM3D gives no boxes. habitat-sim puts one round an object's largest piece.
                things = [thing._replace(rough=True) for thing in things]
        for each in self._rigid:
            if name := names.get(each.creation_attributes.semantic_id):
                things.append(_rigid_thing(each, name))
        return tuple(things), tuple(regions)


@contextmanager
def _unlit() -> Iterator[str]:
    """A folder for a dataset. What habitat-sim says of its missing map is kept off the terminal."""
    with TemporaryDirectory(prefix="mteqa-") as scratch, TemporaryFile() as log:
        write_text(Path(scratch, CONFIG), json.dumps(DATASET | _UNLIT))
        terminal = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield scratch
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
            log.seek(0)
            os.write(2, b"".join(line for line in log if _NO_MAP.encode() not in line))


def stage_of_house(house: House, renderer: Renderer, spacing: float = LIGHT_SPACING) -> Stage:
    """`spacing` is as `export_house` takes it."""
    with _unlit() as scratch:
        name = export_house(house, Path(scratch), renderer, for_habitat_only=True, spacing=spacing)
        return Stage(Path(scratch, CONFIG), str(scene_file(Path(scratch), name)))


def stage_of_mesh(path: Path) -> Stage:
    with _unlit() as scratch:
        config = Path(scratch, "mesh.stage_config.json")
        write_text(config, json.dumps({"render_asset": os.path.abspath(path), **FLAT}))
        return Stage(Path(scratch, CONFIG), str(config))


def _gpu() -> int:
    if not re.fullmatch(r"-?\d{1,3}", written := os.environ.get("MTEQA_HABITAT_GPU", "-1").strip()):
        raise InputError(f'MTEQA_HABITAT_GPU is the number of a CUDA device, not "{written}".')
    return int(written)


def _region(region: Any) -> Region:
    label = region.category and region.category.name()
    if len(loop := [(x, z) for x, z in region.poly_loop_points]) > 2:
        heights = region.floor_height, region.floor_height + region.extrusion_height
        return Region(label, tuple(loop), heights)
    (x0, y0, z0), (x1, y1, z1) = region.aabb.min, region.aabb.max
    if not (x0 < x1 and z0 < z1):
        return Region(label)
    return Region(label, None, (y0, y1), ((x0, z0), (x1, z0), (x1, z1), (x0, z1)))


def _thing(thing: Any, region: int | None) -> Thing:
    name, obb = thing.category.name(), thing.obb
    if isinstance(thing.category, library().scene.Mp3dObjectCategory):
        # Matterport3D's forty classes run too much together, but they alone mark what is no object.
        name = name if name in ("wall", "floor", "ceiling", "void") else thing.category.name("raw")
    size, box = np.array(obb.sizes), None
    if np.isfinite(size).all() and size.max() > 0:
        box = Box.of(obb.center, abs(size), Rotation.from_quat(np.array(obb.rotation)).as_matrix())
    return Thing(thing.semantic_id, name, box, region)


def _rigid_thing(thing: Any, name: str) -> Thing:
    own, outline = thing.aabb, None
    center = thing.transformation.transform_point(own.center())
    box = Box.of(center, np.array(own.size()), np.array(thing.rotation.to_matrix()))
    if thing.user_attributes.has_value(FOOTPRINT):
        shape = shapely.from_wkt(str(thing.user_attributes.get(FOOTPRINT)), on_invalid="ignore")
        outline = tuple(map(tuple, shapely.get_coordinates(shape)[:-1].tolist())) or None
    return Thing(
        thing.semantic_id,
        name,
        box,
        None,
        outline,
        False,
        thing.user_attributes.has_value(ESTIMATED),
    )


_stages: dict[object, Stage] = {}
"""The latest used is last."""
_context: list[Any] = []
"""What owns the graphics context. If a scene did, closing it would break the others."""


def _new_context() -> Any:
    settings = library().ReplayRendererConfiguration()
    settings.standalone, settings.num_environments, settings.gpu_device_id = True, 1, _gpu()
    settings.sensor_specifications = [_sensor("depth", Camera())]
    return library().ReplayRenderer.create_classic_replay_renderer(settings)


@cache
def _try_gpu() -> None:
    """In a process of its own, since habitat-sim ends the one in which it finds no such device."""
    code = f"import {__name__} as stage; stage._new_context()"
    if subprocess.run([sys.executable, "-c", code], capture_output=True).returncode:
        fix = "Change MTEQA_HABITAT_GPU, or unset it."
        raise InputError(f"habitat-sim cannot render on CUDA device {_gpu()}. {fix}")


def opened(key: object, make: Callable[[], Stage], most: int = OPEN_SCENES) -> Stage:
    """It stays open until `most` others have been asked for."""
    if not _context:
        if _gpu() >= 0:
            _try_gpu()
        _context.append(_new_context())
    stage = _stages.pop(key, None)
    while len(_stages) >= most:
        _stages.pop(next(iter(_stages))).close()
    _stages[key] = stage = stage or make()
    return stage


def open_count() -> int:
    return len(_stages)


def close_all() -> None:
    while _stages:
        _stages.popitem()[1].close()
    while _context:
        _context.pop().close()
