import math
from itertools import product
from random import Random

import numpy as np
import pytest
from attrs import evolve

from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.catalog import CATALOG, draw_size, typical_size
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.resting_places import surfaces
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.render import Camera, Scene, render
from mteqa.worlds.rendering.shapes import SHAPES, objects_mesh, solids

L_SHAPE = ((-1, -1), (1, -1), (1, 1), (0.4, 1), (0.4, -0.4), (-1, -0.4))


def standing(category, size=None, **more):
    size = size or typical_size(category)
    return evolve(Item(0, category, 0, (0, size[1] / 2, 0), size, 0, "red"), **more)


def variants(count):
    rng = Random(0)
    for category, style in product([*CATALOG, "theremin"], range(count)):
        yield standing(category, draw_size(category, rng), style=style)


def heights_at(mesh, x, z):
    """Where an upright line meets triangles that face up."""
    corners = mesh.triangles.astype(float)
    u, v = corners[:, :, 0] - x, corners[:, :, 2] - z
    weights = np.roll(v, -1, 1) * np.roll(u, 1, 1) - np.roll(u, -1, 1) * np.roll(v, 1, 1)
    hit = (weights >= -1e-12).all(1) & (weights.sum(1) > 1e-10)
    return (weights * corners[:, :, 1])[hit].sum(1) / weights[hit].sum(1)


def look_at(item, mesh, yaw, pitch, side=32):
    distance, up = 2 * math.hypot(*item.size), math.radians(pitch)
    flat = distance * math.cos(up)
    x, z = flat * math.sin(math.radians(yaw)), flat * math.cos(math.radians(yaw))
    pose = x, item.center[1] + distance * math.sin(up), z, yaw
    return render(Scene.of(mesh), [pose], Camera(side, side, 30, -pitch))


def test_every_category_has_its_own_entry():
    assert set(SHAPES) == set(CATALOG)


@pytest.mark.parametrize(
    ("solid", "volume"),
    [
        (solids.BOX, 1),
        (solids.WEDGE, 0.5),
        (solids.WEDGE.turned(), 0.5),
        (solids.CONE, 0.25),
        (solids.CONE.facing_front(), 0.25),
        (solids.ROLLER, math.sqrt(0.5)),
        (solids.BARREL, math.sqrt(0.5)),
    ],
)
def test_solids_are_closed_and_show_their_outside(solid, volume):
    assert np.linalg.det(solid.triangles + 3).sum() / 6 == pytest.approx(volume, abs=1e-5)


def test_a_mesh_fills_its_box():
    short = set()
    for item in variants(6):
        corners = objects_mesh([item]).triangles.reshape(-1, 3)
        if (np.ptp(corners, axis=0) < 0.9 * np.array(item.size)).any() or corners[
            :, 1
        ].min() > 2e-3:
            short.add(item.category)
    assert short == set()


@pytest.mark.parametrize("size", [(3, 0.002, 0.4), (0.01, 2.5, 0.01), (0.3, 0.2, 6), (1, 0, 1)])
def test_a_mesh_stays_inside_any_box(size):
    for category, levels in product([*CATALOG, "theremin"], [(), (0.0, 0.4, 9.0)]):
        corners = objects_mesh([standing(category, size, levels=levels)]).triangles.reshape(-1, 3)
        assert len(corners), category
        assert (abs(corners - (0, size[1] / 2, 0)) <= np.array(size) / 2 + 1e-5).all(), category


def test_things_on_a_surface_neither_float_nor_are_buried():
    wrong = set()
    for item in [*variants(5), standing("counter", (2, 0.9, 2), outline=L_SHAPE)]:
        mesh = objects_mesh([item])
        for surface in (each for each in surfaces(item) if not each.enclosed):
            for u, v in (0.1, 0.1), (0.47, 0.45), (0.9, 0.88):
                x, z = np.interp(u, (0, 1), surface.x), np.interp(v, (0, 1), surface.z)
                heights = heights_at(mesh, x, z)
                under = heights[heights < surface.height + surface.headroom]
                if abs(under.max(initial=-1) - surface.height) > 3e-3:
                    wrong.add(item.category)
    assert wrong == set()


@pytest.mark.parametrize(
    ("category", "levels"),
    [
        ("bed", (0.35,)),
        ("sofa", (0.52,)),
        ("chair", (0.38,)),
        ("desk", (0.62,)),
        ("tv stand", (0.2, 0.4)),
        ("shelving unit", (0.13, 0.9, 1.2)),
        ("box", (0.02,)),
    ],
)
def test_seats_and_shelves_are_at_the_given_levels(category, levels):
    for style in range(6):
        mesh = objects_mesh([standing(category, levels=levels, style=style)])
        heights = heights_at(mesh, 0.03, -0.02)
        assert all(abs(heights - level).min() < 1e-3 for level in levels)


def test_a_bed_with_two_levels_is_a_bunk_bed():
    mesh = objects_mesh([standing("bed", (1, 2, 2), levels=(0.5, 1.6))])
    assert {0.5, 1.6} <= set(heights_at(mesh, 0.01, -0.3).round(3))


def test_the_named_colour_dominates_from_every_side():
    weak = set()
    for item in variants(2):
        mesh = objects_mesh([evolve(item, color="green")])
        for yaw, pitch in (180, 10), (100, 10), (0, 10), (210, 45):
            frames = look_at(item, mesh, yaw, pitch, side=48)
            red, green, blue = frames.rgb[frames.instances == FIRST_OBJECT].astype(float).T
            if ((green > 1.3 * red) & (green > 1.2 * blue)).mean() <= 0.5:
                weak.add((item.category, yaw))
    assert weak == set()


def test_white_in_shade_is_lighter_than_gray_in_the_sun():
    def brightness(color):
        for category in "sofa", "dresser", "dining table", "fridge", "toilet":
            item = standing(category, color=color)
            for yaw in range(0, 360, 90):
                frames = look_at(item, objects_mesh([item]), yaw, 20)
                yield np.median(frames.rgb[frames.instances == FIRST_OBJECT])

    assert min(brightness("white")) > max(brightness("gray")) + 15


def test_the_back_of_a_chair_is_behind_its_front_at_any_yaw():
    for yaw, back in (0, (0, 1)), (90, (1, 0)), (180, (0, -1)):
        corners = objects_mesh([standing("chair", yaw=yaw)]).triangles.reshape(-1, 3)
        assert (corners[corners[:, 1] > 0.7][:, ::2] @ back > 0.1).all()


@pytest.mark.parametrize("category", ["sofa", "chair", "bed", "dining table", "house plant"])
def test_style_changes_the_shape_and_nothing_else_does(category):
    def shape(**more):
        return objects_mesh([standing(category, **more)]).triangles.tobytes()

    assert len({shape(style=style) for style in range(12)}) >= 4
    assert len({shape(color=color) for color in COLORS}) == 1


def test_an_l_shaped_counter_leaves_its_corner_free():
    mesh = objects_mesh([standing("counter", (2, 0.9, 2), outline=L_SHAPE)])
    assert len(heights_at(mesh, -0.3, 0.3)) == 0
    assert heights_at(mesh, 0.7, 0.3).max() == pytest.approx(0.9)


def test_a_sink_that_is_set_into_a_counter_shows():
    counter = standing("counter", (2, 0.9, 0.6))
    sink = standing("sink", (0.5, 0.2, 0.4), id=1, center=(0.2, 0.8, 0), parent=0)
    mesh = objects_mesh([counter, sink])
    frames = render(Scene.of(mesh), [(0.2, 1, -1.5, 180)], Camera(64, 64))
    assert (frames.instances == FIRST_OBJECT + 1).sum() > 100
    assert heights_at(mesh, 0.25, -0.1).max() < 0.8


def test_no_objects_make_an_empty_mesh():
    assert objects_mesh([]).triangles.shape == (0, 3, 3)
