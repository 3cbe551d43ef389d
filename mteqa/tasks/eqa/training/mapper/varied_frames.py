"""Training frames for the design `shape`: in every look, with any furniture, from any camera."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from random import Random

import numpy as np
from attrs import evolve

from mteqa.inference.chances import world_of
from mteqa.modules.mapper.perception.perceiver import Perceiver
from mteqa.modules.oracle.percepts import rooms_shown
from mteqa.tasks.eqa.training.mapper.augmentation import varied
from mteqa.tasks.eqa.training.mapper.cameras import (
    Rig,
    as_photographed,
    draw_rig,
    relit,
    with_noise,
)
from mteqa.tasks.eqa.training.mapper.designs import draw_furniture, draw_household, draw_showroom
from mteqa.tasks.eqa.training.mapper.extras import with_extras
from mteqa.tasks.eqa.training.mapper.libraries import Libraries
from mteqa.tasks.eqa.training.mapper.perceiver_frames import HOUSES, Sight, draw_poses, sight_of
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.design import Design
from mteqa.worlds.navigation.floor import Floor
from mteqa.worlds.rendering.appearance import FLAT, TEXTURED, Appearance
from mteqa.worlds.rendering.furniture.choosing import Furniture, together
from mteqa.worlds.rendering.lighting.gathering import light_in
from mteqa.worlds.rendering.lighting.lightmaps import even_lightmaps
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, WALL, Mesh, face_normals, unit
from mteqa.worlds.rendering.render import Scene, render
from mteqa.worlds.rendering.renderer import Renderer, scene_of
from mteqa.worlds.rendering.textured_scene import textured_scene

_BAKED = "baked"
"""The textured look with its own light. That is slow to measure, so most get a simple one."""
_OWN, _DESIGNS, _LIBRARIES = "own", "designs", "libraries"
_KINDS = (
    (FLAT, _OWN, 80),
    (TEXTURED, _LIBRARIES, 160),
    (FLAT, _DESIGNS, 56),
    (TEXTURED, _DESIGNS, 96),
    (FLAT, _OWN, 80),
    (_BAKED, _OWN, 192),
    (TEXTURED, _DESIGNS, 96),
    (TEXTURED, _LIBRARIES, 160),
    (FLAT, _OWN, 80),
    (TEXTURED, _OWN, 96),
    (FLAT, _DESIGNS, 56),
    (TEXTURED, _LIBRARIES, 160),
)
"""The look, the furniture and the number of frames of each house in turn."""
_HELD, _NOISY, _PHOTOGRAPHED = 0.3, 0.2, 0.25
"""The shares of frames from a camera unlike the body's, with a simulator's noise, and with that of
a real camera. Those are mostly the first too."""


def draw_varied_sights(
    data: TrainingData,
    perceiver: Perceiver,
    variety: float,
    libraries: Libraries,
    rng: Random,
    thinned: float = 0,
) -> Iterator[list[Sight]]:
    """Without end, a house at a time. `thinned` is the share that lose many of their objects."""
    dice, household = np.random.default_rng(rng.getrandbits(63)), draw_household(rng)
    second, third = draw_furniture(rng, per_design=8, per_shape=2).furniture, draw_showroom(rng)
    assert second is not None
    designs = together(household, together(second, third))
    for look, source, count in itertools.cycle(_KINDS):
        house = data.house(rng.choice(data.house_names[:HOUSES]))
        house = varied(house, variety, rng)
        if rng.random() < variety:
            house = with_extras(house, rng)
        if thinned and rng.random() < thinned:
            house = _thinned(house, rng)
        if source == _LIBRARIES:
            house = libraries.furnished(house, rng)
        furniture = designs if source == _DESIGNS else household
        if source == _LIBRARIES:  # The libraries lack most of a kitchen and of a bathroom.
            furniture = _besides_pieces(designs, house)
        scene, floor = _scene(house, look, furniture, libraries, rng), Floor.of(house, Body())
        yield [
            _sight(house, floor, scene, look, pose, perceiver, rng)
            for pose in draw_poses(house, floor, count, dice)
        ]


def _thinned(house: House, rng: Random) -> House:
    """People furnish a house more sparsely than our generator does, above all with small things.
    What is left must then be named without them: a stove without its pan, a sink without a tap."""
    holders, kept = {item.parent for item in house.objects}, set[int]()
    of_furniture, of_small_things = rng.uniform(0.55, 0.9), rng.uniform(0, 0.4)
    for item in sorted(house.objects, key=lambda item: item.bottom):
        if item.parent is None:
            chance = of_furniture
        else:
            chance = (item.parent in kept) * (1 if item.id in holders else of_small_things)
        if rng.random() < chance:
            kept.add(item.id)
    return world_of(house, [item for item in house.objects if item.id in kept]) if kept else house


def _besides_pieces(furniture: Furniture, house: House) -> Furniture:
    """Without the categories of which some object has a model of its own, which it would hide."""
    taken = {item.category for item in house.objects if item.piece}
    return Furniture({name: own for name, own in furniture.models.items() if name not in taken})


def _scene(
    house: House, look: str, furniture: Furniture, libraries: Libraries, rng: Random
) -> Scene:
    renderer = Renderer(Appearance(look=FLAT if look == FLAT else TEXTURED))
    renderer.furniture = furniture
    if rng.random() < 0.6:
        renderer.swatches = libraries.swatches
    # The photographs of the other splits are for `furnished` to test on.
    mesh = renderer.mesh(evolve(house, design=Design(textures="train")), fixtures=True)
    if look == TEXTURED:
        return textured_scene(mesh, lambda: even_lightmaps(_simply_lit(mesh, rng)))
    return scene_of(mesh, house, light_in(house, mesh, cached=False) if look == _BAKED else None)


def _simply_lit(mesh: Mesh, rng: Random) -> Mesh:
    """By one far light, as bright as the measured light is on the whole."""
    way = unit(np.array([rng.gauss(0, 1), rng.uniform(0.3, 1.5), rng.gauss(0, 1)]))
    gains = rng.uniform(0.78, 0.98) + rng.uniform(0.05, 0.22) * (face_normals(mesh.triangles) @ way)
    warmth = rng.uniform(-0.02, 0.05)
    colors = mesh.colors * gains[:, None] * np.array([1 + warmth, 1, 1 - warmth], np.float32)
    return evolve(mesh, colors=colors.clip(0, 255).astype(np.uint8))


def _sight(
    house: House,
    floor: Floor,
    scene: Scene,
    look: str,
    pose: Pose,
    perceiver: Perceiver,
    rng: Random,
) -> Sight:
    dice = rng.random()
    is_real, is_noisy = dice < _PHOTOGRAPHED, dice > 1 - _NOISY
    rig = draw_rig(rng) if rng.random() < (0.8 if is_real else _HELD / 2) else Rig()
    rig = rig._replace(eye=min(rig.eye, house.height - 0.3))
    frames = render(scene, [(pose.x, rig.eye, pose.z, pose.yaw)], rig.camera)
    rgb, depth, ids = (frame[0] for frame in frames)
    plain = np.where(ids >= FIRST_OBJECT + len(house.objects), WALL, ids)
    rooms = rooms_shown(house, floor, pose, depth, plain, rig._replace(roll=0).optics)
    if is_real or rng.random() < {FLAT: 0.25, TEXTURED: 0.8, _BAKED: 0}[look]:
        rgb = relit(rgb, depth, ids, look == FLAT, rng)
    rgb, depth, ids, rooms = map(rig.rolled, (rgb, depth, ids, rooms))
    if is_real or is_noisy:
        rgb, depth = (as_photographed if is_real else with_noise)(rgb, depth, rng)
    optics = rig.optics
    if is_real:  # A recording's floor is not known exactly.
        errors = rng.gauss(0, 0.015), rng.gauss(0, 0.5), rng.gauss(0, 0.5)
        optics = rig._replace(
            eye=rig.eye + errors[0], pitch=rig.pitch + errors[1], roll=rig.roll + errors[2]
        ).optics
    return sight_of(house, pose, perceiver.graph(rgb, depth, optics), ids, rooms)
