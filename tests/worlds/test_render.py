import numpy as np
import pytest

from mteqa.errors import FileError, HouseError, InputError
from mteqa.worlds.rendering.gltf import read_mesh
from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh
from mteqa.worlds.rendering.render import Camera, Scene, render


def soup(triangles):
    count = len(triangles)
    ids = np.arange(count, dtype=np.int32)
    colors = np.c_[ids + 1, ids + 2, ids + 3].astype(np.uint8)
    return Mesh(np.array(triangles, np.float32), colors, ids + 1, ids // 3)


def cast_rays(triangles, pose, camera):
    """Depth and the triangle's number from 1, by Moeller and Trumbore's intersection."""
    yaw, pitch = np.radians([pose[3], camera.pitch])
    ahead = np.array([-np.sin(yaw) * np.cos(pitch), np.sin(pitch), -np.cos(yaw) * np.cos(pitch)])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    focal = camera.width / 2 / np.tan(np.radians(camera.fov) / 2)
    rows, columns = np.mgrid[: camera.height, : camera.width] + 0.5
    rays = ahead + (columns - camera.width / 2)[..., None] / focal * right
    rays += (camera.height / 2 - rows)[..., None] / focal * np.cross(right, ahead)
    depth, ids = np.full(rows.shape, np.inf), np.zeros(rows.shape, int)
    for number, (a, b, c) in enumerate(triangles, 1):
        p, offset = np.cross(rays, c - a), pose[:3] - a
        det, q = p @ (b - a), np.cross(offset, b - a)
        u, v, t = p @ offset / det, rays @ q / det, (c - a) @ q / det
        hit = (det > 0) & (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < depth)
        depth[hit], ids[hit] = t[hit], number
    return np.where(ids > 0, depth, 0), ids


@pytest.mark.parametrize("camera", [Camera(), Camera(37, 21, 100, -25), Camera(5, 50, 30, 40)])
def test_frames_equal_ray_casting_at_any_size_and_pitch(camera):
    rng = np.random.default_rng(0)
    triangles = rng.uniform(-4, 4, (90, 1, 3)) + rng.uniform(-2, 2, (90, 3, 3))
    poses = rng.uniform([-1, -1, -1, 0], [1, 1, 1, 360], (6, 4))
    frames = render(Scene.of(soup(triangles)), poses, camera)
    depth, ids = map(np.array, zip(*(cast_rays(triangles, p, camera) for p in poses), strict=True))
    assert (ids > 0).mean() > 0.3
    assert ((frames.instances == ids) & (abs(frames.depth - depth) < 1e-3)).mean() > 0.999
    shown = frames.instances[..., None]
    assert (frames.rgb == np.where(shown > 0, shown + np.arange(3), 0)).all()


def test_depth_agrees_with_habitat_sim(data):
    stored = np.load(data / "render" / "habitat-depth.npz")
    poses = np.c_[stored["poses"][:, :3], np.degrees(stored["poses"][:, 3])]
    frames = render(Scene.of(read_mesh(data / "render" / "house.glb")), poses, Camera(96, 96))
    assert (abs(frames.depth - stored["depth"]) < 0.01).mean() >= 0.995


def test_a_frame_is_the_same_alone_and_in_a_threaded_batch_of_several_scenes(flat, monkeypatch):
    monkeypatch.setenv("MTEQA_THREADS", "3")
    scenes = [Scene.of(house_mesh(flat)), Scene.of(soup([[(0, 0, 0), (9, 0, 0), (0, 9, 0)]]))]
    poses = [(5, 1, 2, 7 * each) for each in range(150)]
    which = [scenes[each // 50 % 2] for each in range(150)]
    batch = render(which, poses, Camera())
    for at in 0, 49, 50, 101, 149:
        for together, alone in zip(batch, render(which[at], poses[at], Camera()), strict=True):
            assert (together[at] == alone[0]).all()


def test_coverage_counts_what_a_whole_frame_shows(flat):
    scene = Scene.of(house_mesh(flat))
    poses = np.random.default_rng(1).uniform([0, 1, 0, 0], [8, 1, 8, 360], (120, 4))
    ids = render(scene, poses, Camera(), ["instances"]).instances
    assert len(np.unique(ids)) > 25
    for instance in range(FIRST_OBJECT, FIRST_OBJECT + len(flat.objects) + 1):
        mask = ids == instance
        expected = np.c_[mask.sum((1, 2)), mask[:, 10:51, 13:45].sum((1, 2))]
        assert (scene.coverage(instance, poses, Camera(), (13, 44, 10, 50)) == expected).all()


def test_what_is_not_finite_never_reaches_compiled_code(flat):
    with pytest.raises(HouseError, match="finite"):
        Scene.of(soup([[(0, 0, 0), (1, 0, 0), (0, np.nan, 0)]]))
    with pytest.raises(InputError, match="finite"):
        render(Scene.of(house_mesh(flat)), (0, np.inf, 0, 0), Camera())
    with pytest.raises(InputError, match="sides"):
        Camera(0, 64)


def test_a_cut_off_mesh_file_is_refused(data, tmp_path):
    (tmp_path / "cut.glb").write_bytes((data / "render" / "house.glb").read_bytes()[:5000])
    with pytest.raises(FileError, match=r"cut\.glb is not a mesh"):
        read_mesh(tmp_path / "cut.glb")
