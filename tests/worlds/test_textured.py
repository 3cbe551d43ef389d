"""The textured look: the rasteriser's part, the light, and the flags."""

from random import Random

import numpy as np
import pytest
from attrs import evolve
from PIL import Image

import mteqa
from mteqa import testing
from mteqa.worlds.house.annotations import House, Item, Opening, Room
from mteqa.worlds.house.colors import COLORS, shade_of
from mteqa.worlds.house.pixel_colors import clear_shares, color_shares
from mteqa.worlds.rendering.lighting import rays
from mteqa.worlds.rendering.lighting.gathering import gains_at, light_in
from mteqa.worlds.rendering.lighting.lightmaps import even_lightmaps
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, FLOOR, Material, Mesh, Surfaces, join
from mteqa.worlds.rendering.render import Camera, render
from mteqa.worlds.rendering.textured_scene import textured_scene
from mteqa.worlds.rendering.textures.mapping import smooth_normals
from mteqa.worlds.rendering.textures.photographs import read_photographs
from mteqa.worlds.rendering.textures.texture import Texture
from mteqa.worlds.simulator import Sensors

RED, BLUE = (200, 20, 20, 255), (20, 20, 200, 255)
TEXTURED = mteqa.open_simulator("builtin", look="textured")


def texture(rows, side=64):
    small = Image.fromarray(np.array(rows, np.uint8))
    return Texture(np.array(small.resize((side, side), Image.Resampling.NEAREST)))


def quad(corners, material, instance, repeats=1, color=None):
    order = [[0, 1, 2], [0, 2, 3]]
    triangles = np.array(corners, np.float32)[order]
    uv = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32)[order] * repeats
    surfaces = evolve(Surfaces.plain(triangles), materials=(material,), uv=uv)
    colors = np.array([color or material.texture.mean.round()] * 2, np.uint8)
    return Mesh(triangles, colors, np.full(2, instance, np.int32), np.zeros(2, np.int32), surfaces)


def upright(z, material, instance, **more):
    return quad([(-9, -9, z), (9, -9, z), (9, 9, z), (-9, 9, z)], material, instance, **more)


def scene_of(*meshes):
    mesh = join(meshes)
    return textured_scene(mesh, lambda: even_lightmaps(mesh))


def test_a_texture_is_laid_in_perspective():
    # The floor runs from 1 m to 9 m ahead, so its two halves meet at 5 m.
    halves = Material(texture([[BLUE], [RED]], 256))
    floor = quad([(-9, 0, -1), (9, 0, -1), (9, 0, -9), (-9, 0, -9)], halves, 9)
    frames = render(scene_of(floor), [(0, 1, 0, 0)], Camera(256, 256))
    depth, is_red = frames.depth[0], frames.rgb[0, ..., 0] > frames.rgb[0, ..., 2]
    assert is_red[(depth > 1.3) & (depth < 4.8)].all()
    assert not is_red[(depth > 5.2) & (depth < 8)].any()
    assert np.abs(frames.rgb[0][(depth > 2) & (depth < 4)].astype(int) - RED[:3]).max() <= 3


def test_a_fine_pattern_far_away_is_its_mean_and_does_not_shimmer():
    chequer = Material(texture([[RED, BLUE], [BLUE, RED]]))
    scene, poses = (
        scene_of(upright(-6, chequer, 9, repeats=300)),
        [(x, 0, 0, 0) for x in (0, 0.013)],
    )
    assert np.abs(render(scene, poses, Camera()).rgb.astype(int) - (110, 20, 110)).max() <= 3
    near = render(scene, [(0, 0, -5.9, 0)], Camera()).rgb
    assert np.ptp(near[..., 0]) > 170


def test_what_is_behind_a_hole_shows_in_every_picture_and_in_the_planners_counts():
    leaf = Material(texture([[RED, (200, 20, 20, 0)]]))
    scene = scene_of(upright(-4, leaf, 9), upright(-5, Material(), 10, color=BLUE[:3]))
    frames = render(scene, [(0, 0, 0, 0)], Camera())
    assert [frames.instances[0, 32, at] for at in (10, 54)] == [9, 10]
    assert [frames.depth[0, 32, at] for at in (10, 54)] == pytest.approx([4, 5])
    assert frames.rgb[0, 32, 54].tolist() == list(BLUE[:3])
    [[count, _]] = scene.coverage(10, [(0, 0, 0, 0)], Camera(), (0, 63, 0, 63))
    assert count == (frames.instances == 10).sum() == 32 * 64


def test_glass_is_blended_over_what_is_behind_it_but_has_its_own_depth():
    pane = upright(-4, Material(opacity=0.25), 9, color=(200, 0, 0))
    post = quad(
        [(-9, -9, -3), (0, -9, -3), (0, 9, -3), (-9, 9, -3)], Material(), 11, color=(0, 90, 0)
    )
    frames = render(
        scene_of(pane, upright(-5, Material(), 10, color=(0, 0, 200)), post),
        [(0, 0, 0, 0)],
        Camera(61, 33),
    )
    assert frames.rgb[0, 16, 58].tolist() == [50, 0, 150]
    assert (frames.depth[0, 16, 58], frames.instances[0, 16, 58]) == (pytest.approx(4), 9)
    assert frames.rgb[0, 16, 2].tolist() == [0, 90, 0]


def test_normals_are_smooth_round_a_post_and_sharp_at_a_box():
    import trimesh

    post = trimesh.creation.cylinder(1, 2, sections=16).triangles
    sides = np.ptp(post[..., 2], axis=1) > 0
    assert smooth_normals(post)[sides][..., :2] == pytest.approx(post[sides][..., :2], abs=0.08)
    box = trimesh.creation.box()
    assert smooth_normals(box.triangles) == pytest.approx(box.face_normals[:, None].repeat(3, 1))


def two_rooms(*objects, openings=()):
    rooms = (
        Room(at, "bedroom", ((x, 0), (x + 4, 0), (x + 4, 4), (x, 4))) for at, x in enumerate((0, 4))
    )
    return House("two", tuple(rooms), objects, openings)


def on_the_floor(house, *places):
    light = light_in(house, TEXTURED.renderer.mesh(house))
    points = np.array([(x, 0, z) for x, z in places], np.float32)
    owners = np.array([-1 - house.room_at(x, z).id for x, z in places], np.int32)
    return gains_at(points, np.tile(np.float32([0, 1, 0]), (len(places), 1)), owners, light).mean(1)


def test_a_window_and_a_lamp_light_their_room_and_nothing_through_its_wall():
    lamp = Item(0, "floor lamp", 0, (3.6, 0.7, 2), (0.4, 1.4, 0.4), 0, "white")
    places = (3.2, 0.9), (4.1, 1), (4.15, 2), (4.5, 2)
    dark = on_the_floor(two_rooms(), *places)
    lit = on_the_floor(
        two_rooms(lamp, openings=(Opening("window", (2, 0), (3.8, 0), 0.8, 2.1),)), *places
    )
    assert lit[0] > dark[0] + 0.05
    assert lit[1:] == pytest.approx(dark[1:], abs=0.025)


def test_corners_are_dark_and_a_table_casts_a_soft_shadow():
    table = Item(0, "dining table", 0, (2, 0.38, 2), (1.4, 0.76, 1.4), 0, "brown")
    corner, middle = on_the_floor(two_rooms(), (0.08, 0.08), (2, 2))
    assert corner < 0.75 * middle
    across = on_the_floor(two_rooms(table), *((2 + step / 20, 2) for step in range(28)))
    assert across[0] < 0.8 * middle
    assert across[-1] > across[0] + 0.1
    assert np.abs(np.diff(across)).max() < np.ptp(across) / 3


def test_light_is_baked_once_and_a_damaged_cache_is_baked_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MTEQA_CACHE", str(tmp_path))
    first = on_the_floor(two_rooms(), (1, 1))
    with monkeypatch.context() as patch:
        patch.setattr(rays, "_embree_scene", None)
        assert on_the_floor(two_rooms(), (1, 1)) == first
    [stored] = tmp_path.glob("light/*")
    stored.write_bytes(stored.read_bytes()[:500])
    assert on_the_floor(two_rooms(), (1, 1)) == first


def frames_in(simulator, house, count=24):
    poses = [simulator.planner(house).spawn(Random(seed)) for seed in range(count)]
    return simulator.draw(
        [house] * count,
        [(x, 1, z, yaw) for x, z, yaw in poses],
        Camera(),
        ("rgb", "depth", "instances"),
    )


def test_both_looks_have_the_same_shapes():
    house = mteqa.load_house("seed:3")
    flat, textured = (
        frames_in(each, house) for each in (mteqa.open_simulator("builtin"), TEXTURED)
    )
    assert (flat.instances == textured.instances).mean() > 0.995
    assert (np.abs(flat.depth - textured.depth) < 0.005).mean() > 0.995
    assert len(np.unique(textured.rgb.reshape(-1, 3), axis=0)) > 10 * len(
        np.unique(flat.rgb.reshape(-1, 3), axis=0)
    )


def test_objects_keep_the_names_of_their_colours():
    house, right = mteqa.load_house("seed:7"), []
    for item in house.objects:
        view = not item.enclosed and TEXTURED.planner(house).best_view(item)
        if view and view.pixels >= 16:
            eye = view.pose.x, 1, view.pose.z, view.pose.yaw
            frames = TEXTURED.draw([house], [eye], Camera(), ("rgb", "instances"))
            shares = color_shares(frames.rgb[frames.instances == FIRST_OBJECT + item.id])
            right.append(list(COLORS)[shares.argmax()] == item.color)
    assert len(right) > 60
    assert np.mean(right) > 0.96


def test_every_shade_clearly_has_its_name_and_beige_has_none():
    for place, name in enumerate(COLORS):
        assert {clear_shares(shade_of(name, style))[place] for style in range(84)} == {1}, name
    assert clear_shares((225, 205, 170))[-1] == 1


def test_a_textured_simulator_passes_the_checks():
    assert testing.check_simulator(TEXTURED, examples=2)


def test_a_folder_of_photographs_is_laid_at_real_size(tmp_path):
    Image.fromarray(np.array([[RED, BLUE]], np.uint8)).resize(
        (64, 32), Image.Resampling.NEAREST
    ).save(tmp_path / "Carpet_100x50cm.png")
    simulator = mteqa.open_simulator("builtin", textures=tmp_path)
    frames = simulator.draw(
        [two_rooms()], [(2, 1.5, 2, 0)], Camera(128, 128, 90, -90), ("rgb", "instances")
    )
    assert (frames.instances == FLOOR).all()
    is_red = frames.rgb[0, 64, :, 0] > frames.rgb[0, 64, :, 2]
    # The frame is 3 m across, and a stripe is half a metre.
    assert np.diff(np.flatnonzero(np.diff(is_red))) == pytest.approx(128 / 6, abs=1)


def test_a_library_of_photographs_is_sorted_by_use_and_credited(data, flat, tmp_path):
    library = data / "textures" / "eTeksScopia.sh3t"
    names = {
        use: {each.name for each in own}
        for use, own in read_photographs(library).photographs.items()
    }
    assert "Oak wooden floor" in names["planks"]
    assert "Blue jean" in names["fabric"]
    assert "Flamingos" in names["wall"]
    assert not {"Sunset", "Grass", "Red roof"} & set().union(*names.values())
    mteqa.run('nav_room("kitchen")', flat, "oracle", textures=library).report(tmp_path / "a.html")
    assert "Models and textures by Scopia" in (tmp_path / "a.html").read_text()


def test_a_trace_replays_in_its_look(cli, tmp_path):
    ran = cli(
        "ask",
        "Is there a bed?",
        "--house",
        "seed:3",
        "--agent",
        "oracle",
        "--look",
        "Textured",
        "--save",
        tmp_path / "t.json",
    )
    assert ran.status == 0, ran.err
    assert mteqa.load_trace(tmp_path / "t.json").origin.world.name == "builtin:look=textured"


def test_a_thing_that_is_picked_up_is_drawn_in_the_textured_look():
    trace = mteqa.do("make coffee", "seed:3", "oracle", look="textured")
    holding = next(state for state in trace.states if state.layout.held)
    [seen] = trace.origin.world.simulator.observe(
        [holding], Sensors(frozenset({"rgb", "instances"}))
    )
    assert trace.success
    assert (seen["instances"][-16:, -16:] == FIRST_OBJECT + holding.layout.held.id).any()
    assert len(np.unique(seen["rgb"].reshape(-1, 3), axis=0)) > 300


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"look": "texture"}, 'Did you mean "textured"'),
        ({"look": "flat", "textures": "."}, "flat look has no textures"),
        ({"textures": "nowhere"}, "no such file"),
        ({"textures": "empty"}, "holds no picture"),
        ({"textures": "bad"}, "oak.jpg cannot be read: it is damaged"),
        ({"textures": "bad/oak.jpg"}, "a .sh3t library, or a folder"),
    ],
)
def test_a_bad_look_is_refused(options, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "empty", "bad":
        (tmp_path / name).mkdir()
    (tmp_path / "bad" / "oak.jpg").write_text("not a picture")
    with pytest.raises(mteqa.InputError, match=complaint):
        mteqa.open_simulator("builtin", **options)
