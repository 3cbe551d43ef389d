"""Speed benchmarks. Each leaves compilation out, and returns its figures as plain data."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice, permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mteqa.dsl.checker import check
from mteqa.errors import InputError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.english.parser import parse_question
from mteqa.modules.builtin import ORACLE
from mteqa.tasks.eqa.benchmarks import benchmark, build_part
from mteqa.tasks.eqa.dataset import SPLITS
from mteqa.tasks.eqa.generation import Settings, generate_dataset
from mteqa.tasks.eqa.scoring import evaluate_dataset
from mteqa.tasks.eqa.templates import TEMPLATES
from mteqa.worlds.body import ahead
from mteqa.worlds.compiled import in_parallel, threads
from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.catalog import CATALOG
from mteqa.worlds.rendering.appearance import TEXTURED
from mteqa.worlds.rendering.mesh import Mesh, join
from mteqa.worlds.rendering.render import PICTURES, Camera, Scene, render
from mteqa.worlds.rendering.renderer import Renderer, scene_of

RUNS = 7
_POSES, _BATCH_PIXELS, _FOV = 4096, 2**19, 90
_HABITAT_POSES, _CLEARANCE = 128, 0.3
_BYTES_A_PIXEL = 11
"""Three of colour, four of depth and four of the instance."""
_MORE_THAN_A_CACHE = 2**29


def _rates(work: Callable[[], object], count: int, name: str) -> dict[str, Any]:
    """The median of several runs, after one to warm up."""
    work()
    rates = []
    for _ in range(RUNS):
        began = time.perf_counter()
        work()
        rates.append(count / (time.perf_counter() - began))
    return {name: statistics.median(rates), "slowest": min(rates), "fastest": max(rates)}


def render_speed(
    place: House | Path, renderer: Renderer, size: int, seed: int, habitat: bool
) -> dict[str, Any]:
    """RGB, depth and instance ids, into fresh arrays, as a simulator asks for them."""
    if isinstance(place, Path):
        mesh, scene = _scene_in(place, renderer)
    else:
        mesh = renderer.mesh(place)
        scene = scene_of(mesh, place)
    camera = Camera(size, size, _FOV)
    batch = max(threads(), _BATCH_PIXELS // size**2)
    poses = poses_indoors(mesh, scene, min(_POSES, 128 * batch), seed)

    def work() -> None:
        for first in range(0, len(poses), batch):
            render(scene, poses[first : first + batch], camera)

    figures = _rates(work, len(poses), "frames_per_second")
    figures |= {"size": size, "triangles": len(mesh.triangles), "threads": threads()}
    written = figures["frames_per_second"] * size**2 * _BYTES_A_PIXEL
    figures |= {"gigabytes_per_second": written / 1e9, **_memory_speed()}
    if isinstance(place, House):
        figures["preparation_seconds"] = _preparation_seconds(place, renderer)
    if habitat:
        figures |= _habitat_speed(place, renderer, scene, poses[:_HABITAT_POSES], camera)
        figures["ratio"] = figures["frames_per_second"] / figures["habitat_frames_per_second"]
    return figures


def _memory_speed() -> dict[str, float]:
    """How fast the same threads can write to memory, when they do nothing else."""
    blocks = [np.ones(_MORE_THAN_A_CACHE // threads(), np.uint8) for _ in range(threads())]
    name = "memory_gigabytes_per_second"
    jobs = [partial(block.fill, 2) for block in blocks]
    return {name: _rates(lambda: in_parallel(jobs), _MORE_THAN_A_CACHE, name)[name] / 1e9}


def _scene_in(file: Path, renderer: Renderer) -> tuple[Mesh, Scene]:
    """In the textured look a file keeps its textures, and has no light but what is in those."""
    from mteqa.worlds.rendering.furniture.textured_model import part_mesh
    from mteqa.worlds.rendering.gltf import parts_in, read_mesh
    from mteqa.worlds.rendering.lighting.lightmaps import even_lightmaps
    from mteqa.worlds.rendering.textured_scene import textured_scene

    if renderer.appearance.look != TEXTURED:
        mesh = read_mesh(file)
        return mesh, Scene.of(mesh)
    mesh = join([part_mesh(str(file), part) for part in parts_in(file)])
    return mesh, textured_scene(mesh, lambda: even_lightmaps(mesh))


def _preparation_seconds(house: House, renderer: Renderer) -> float:
    """From a house to its first frame, with its textures made and its light baked afresh. Models
    have been simplified already, which is done once for all houses."""
    from mteqa.worlds.rendering.lighting.gathering import light_in
    from mteqa.worlds.rendering.textures.swatches import forget_patterns

    forget_patterns()
    began = time.perf_counter()
    mesh = renderer.mesh(house)
    light = light_in(house, mesh, cached=False) if mesh.surfaces else None
    render(scene_of(mesh, house, light), [(0, 1, 0, 0)], Camera())
    return time.perf_counter() - began


def _habitat_speed(
    place: House | Path,
    renderer: Renderer,
    scene: Scene,
    poses: NDArray[np.float64],
    camera: Camera,
) -> dict[str, Any]:
    """With the share of its pixels that have our depth, which shows that the work is the same.
    It is given our very triangles, and no more of them to carry the light."""
    from mteqa.worlds.simulators.habitat.stage import opened, stage_of_house, stage_of_mesh

    stage = opened(
        object(),
        lambda: (
            stage_of_mesh(place)
            if isinstance(place, Path)
            else stage_of_house(place, renderer, math.inf)
        ),
    )
    name = "habitat_frames_per_second"
    rate = _rates(lambda: stage.draw(poses, camera, PICTURES), len(poses), name)[name]
    apart = stage.draw(poses, camera, ["depth"]).depth - render(scene, poses, camera).depth
    return {name: rate, "depth_within_1_cm": float((abs(apart) < 0.01).mean())}


def poses_indoors(mesh: Mesh, scene: Scene, count: int, seed: int) -> NDArray[np.float64]:
    """1 m over the lowest floor, and clear of walls and furniture. A mesh says nothing of its
    rooms, so that is found with rays."""
    low, high = mesh.triangles.min(axis=(0, 1)), mesh.triangles.max(axis=(0, 1))
    rng = np.random.default_rng(seed % 2**64)
    poses = rng.uniform([*low, 0], [*high, 360], (16 * max(count, _POSES), 4))
    poses[:, 1] = low[1] + 1.5

    def ray(origins: NDArray[np.float64], pitch: float = 0) -> Any:
        return render(scene, origins, Camera(1, 1, 1, pitch), ["depth"]).depth.ravel()

    drop = ray(poses, -90)
    poses[:, 1] += 1 - drop
    poses = poses[drop > 1.25]
    for yaw in 0, 90, 180, 270:
        dx, dz = ahead(yaw, -_CLEARANCE)
        behind = poses + np.array([dx, 0, dz, 0])
        behind[:, 3] = yaw
        distance = ray(behind)
        poses = poses[(distance == 0) | (distance > 2 * _CLEARANCE)]
    if not len(poses):
        raise InputError("The mesh has no floor to stand on. It should be in metres, with y up.")
    return np.resize(poses, (count, 4))


def parse_speed() -> dict[str, Any]:
    """Distinct questions of all six types, parsed and checked."""
    names = list(islice(permutations(sorted(CATALOG), 3), 0, None, 997))
    rooms = cycle(permutations(("kitchen", "bedroom", "living room", "bathroom", "garage"), 2))
    questions = []
    for at, ((a, b, c), (first, second)) in enumerate(zip(names, rooms, strict=False)):
        inside, across = (a, b, first), (a, first, b, second)
        keys = (inside, across, inside, across, (a, b, c, first), (first, second))
        wordings = TEMPLATES[at % 6].wordings(*keys[at % 6])
        questions.append(wordings[at // 6 % len(wordings)][0])

    def work() -> None:
        for question in questions:
            check(parse_question(question, LANGUAGE), LANGUAGE)

    return _rates(work, len(questions), "questions_per_second") | {"questions": len(questions)}


def evaluation_speed(spawn: str, workers: int, limit: int | None) -> dict[str, Any]:
    """The oracle on the test split of `standard`, with house set-up and every metric."""
    dataset = benchmark("standard", ["test"], threads(), show=True)
    evaluate_dataset(dataset, ORACLE, "test", spawn, limit=6)
    flags = {"limit": limit, "workers": workers, "progress": True}
    summary = evaluate_dataset(dataset, ORACLE, "test", spawn, **flags).summary
    figures = {key: summary[key] for key in ("n", "houses", "seconds", "accuracy")}
    return {
        "questions_per_second": summary["n"] / summary["seconds"],
        **figures,
        "workers": workers,
    }


def generation_speed(split: str, workers: int) -> dict[str, Any]:
    """Builds `standard` afresh, in a temporary folder."""
    if split not in (*SPLITS, "all"):
        raise InputError(f'A split is train, val, test or all, not "{split}".')
    with TemporaryDirectory() as scratch:
        generate_dataset(Settings("seed:0"), Path(scratch, "warm"))
        began, chosen = time.perf_counter(), SPLITS if split == "all" else [split]
        parts = [
            build_part("standard", each, Path(scratch, each), workers, show=True) for each in chosen
        ]
        seconds = time.perf_counter() - began
    questions = sum(len(part.questions) for part in parts)
    return {"seconds": seconds, "questions": questions, "workers": workers}
