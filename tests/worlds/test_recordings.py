"""Recorded walks. The ones here are drawn in the example flat, so their truth is known."""

import json
import math
import shutil
import sys
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import mteqa
from mteqa.errors import HouseWarning
from mteqa.tasks.eqa.training.mapper.cameras import Rig
from mteqa.worlds.recordings.reading import load_recording
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.rendering.render import render
from mteqa.worlds.rendering.renderer import Renderer

OWN_EYES = {"perceive": "mapper"}
Z_UP, Y_UP, Y_DOWN, ASKEW = (
    Rotation.from_euler("xyz", each, degrees=True).as_matrix()
    for each in ((90, 0, 40), (0, 0, 0), (180, 25, 0), (20, 50, 110))
)
# Two turns round the living room, with a hand that nods and sways: x, z, yaw, pitch and roll.
WAY = [
    (x + 0.2 * math.sin(turn), 2.0, 24 * turn, -24 + 8 * math.sin(2 * turn), 5 * math.cos(turn))
    for x in (5.0, 7.6)
    for turn in range(15)
]
EYE = 1.45


@cache
def filmed(flat):
    """Each frame's colours, its depth in metres, and its pose with OpenCV's axes."""
    scene, frames = Renderer(Appearance()).scene(flat), []
    for x, z, yaw, pitch, roll in WAY:
        rig = Rig(240, 180, 70, EYE, pitch, roll)
        rgb, depth, _ = (rig.rolled(e[0]) for e in render(scene, [(x, EYE, z, yaw)], rig.camera))
        right, up, ahead = Rotation.from_euler("y", yaw, degrees=True).apply(rig.optics[2:])
        pose = np.eye(4)
        pose[:3] = np.stack([right, -up, ahead, (x, EYE, z)], axis=1)
        frames.append((rgb, depth, pose))
    return frames, rig.optics.focal


def write_walk(folder, flat, layout="scannet", world=Z_UP, unit=0.001, axes=(1, 1, 1), count=None):
    frames, focal = filmed(flat)
    moved = np.eye(4)
    moved[:3] = np.column_stack([world, (3, -20, 7)])
    names = {
        "scannet": ("color/{}.jpg", "depth/{}.png", "pose/{}.txt", "intrinsic/intrinsic_{}.txt"),
        "openeqa": ("{:05}-rgb.png", "{:05}-depth.png", "{:05}.txt", "intrinsic_{}.txt"),
    }[layout]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for number, (rgb, depth, pose) in enumerate(frames[:count]):
        Image.fromarray(rgb).resize((480, 360)).save(folder / names[0].format(number), quality=95)
        levels = (depth / unit).clip(0, 65535).astype(np.uint16)
        Image.fromarray(levels).save(folder / names[1].format(number))
        np.savetxt(folder / names[2].format(number), moved @ pose @ np.diag([*axes, 1]))
    for kind, scale in ("color", 2), ("depth", 1):
        matrix = np.eye(4)
        matrix[:2, :3] = scale * np.array([(focal, 0, 120), (0, focal, 90)])
        np.savetxt(folder / names[3].format(kind), matrix)
    return f"walk:{folder}"


@pytest.fixture(scope="module")
def walk(tmp_path_factory, flat):
    return write_walk(tmp_path_factory.mktemp("walk"), flat)


@pytest.fixture
def copied(walk, tmp_path):
    return shutil.copytree(walk.removeprefix("walk:"), tmp_path / "copy")


@pytest.mark.parametrize(
    "how",
    [
        {"world": Z_UP},
        {"world": Y_DOWN, "layout": "openeqa"},
        {"world": ASKEW},
        {"world": Y_UP, "layout": "openeqa", "unit": 10 / 65535, "axes": (1, -1, -1)},
    ],
    ids=["z up", "y down", "askew", "HM3D"],
)
def test_up_the_floor_and_the_units_are_found_from_the_data(how, flat, tmp_path):
    frames = load_recording(write_walk(tmp_path, flat, **how)).frames
    start = mteqa.Pose(*WAY[0][:3])
    assert len(frames) == len(WAY)
    for frame, (x, z, yaw, pitch, _) in zip(frames, WAY, strict=True):
        optics = frame.pictures().optics
        assert frame.pose[:2] == pytest.approx(start.locate(((x, z),))[0], abs=0.02)
        assert (frame.pose.yaw - yaw + 180) % 360 == pytest.approx(180, abs=1)
        assert optics.eye == pytest.approx(EYE, abs=0.04)
        assert math.degrees(math.asin(optics.ahead[1])) == pytest.approx(pitch, abs=1)


def test_a_camera_on_its_side_is_turned_upright(flat, copied):
    for path in [*copied.glob("color/*"), *copied.glob("depth/*")]:
        Image.fromarray(np.rot90(np.asarray(Image.open(path)))).save(path)
    quarter = np.array([(0, -1, 0, 0), (1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)])
    for path in copied.glob("pose/*"):
        np.savetxt(path, np.loadtxt(path) @ quarter)
    for path in copied.glob("intrinsic/*"):
        matrix = np.loadtxt(path)
        matrix[:2, 2] = matrix[1::-1, 2].copy()
        np.savetxt(path, matrix)
    _, depth, optics = load_recording(f"walk:{copied}").frames[0].pictures()
    assert (depth.shape, optics.up[1] > 0.85) == ((120, 160), True)


def test_lost_and_broken_frames_are_skipped_counted_and_named(copied):
    (copied / "pose/3.txt").write_text("-inf -inf -inf -inf\n" * 4)
    (copied / "pose/4.txt").write_text("-1.#INF -1.#INF -1.#INF -1.#INF\r\n" * 4)
    (copied / "depth/5.png").unlink()
    Image.new("RGB", (64, 48)).save(copied / "color/6.jpg")
    (copied / "color/7.jpg").write_bytes(b"")
    with pytest.warns(HouseWarning) as caught:
        recording = load_recording(f"walk:{copied}")
    [said] = [str(each.message) for each in caught]
    assert len(recording.frames) == len(WAY) - 5
    for part in "2 with lost tracking", "3 with a missing", "5.png is missing", "6.jpg is 64 x 48":
        assert part in said


@pytest.mark.parametrize(
    ("gone", "complaint"),
    [("pose", "has no pose files"), ("intrinsic", "has no intrinsic_depth.txt"), (".", "copy")],
)
def test_a_folder_that_is_no_walk_is_refused(gone, complaint, copied, cli):
    shutil.rmtree(copied / gone)
    ran = cli("ask", "Is there a sofa?", "--house", f"walk:{copied}")
    assert (ran.status, complaint in ran.err) == (2, True)


@pytest.mark.parametrize(
    "flags", [["--agent", "oracle"], ["--use", "query=oracle"], ["--diagnose"]], ids=str
)
def test_oracles_refuse_a_walk(flags, walk, cli):
    ran = cli("ask", "What color is the sofa?", "--house", walk, *flags)
    assert (ran.status, "has no annotations" in ran.err) == (2, True)


def test_key_frames_leave_out_what_adds_nothing(flat, copied):
    for number in range(len(WAY), 3 * len(WAY)):  # The same way, twice more.
        for name in "color/{}.jpg", "depth/{}.png", "pose/{}.txt":
            shutil.copy(copied / name.format(number % len(WAY)), copied / name.format(number))
    frames = load_recording(f"walk:{copied}").frames
    assert 10 < sum(each.is_key for each in frames) < len(frames) / 2


QUESTIONS = {
    "What color is the sofa?": "blue",
    "Is there a television?": "yes",
    "Is there a washing machine?": "no",
    "How many sofas are there?": 1,
    "Is the sofa bigger than the coffee table?": "yes",
    "Is the television on the tv stand?": "yes",
}


def test_a_file_of_questions_is_answered_from_one_tour(walk, tmp_path, monkeypatch):
    from mteqa.modules.mapper.perception.perceiver import Perceiver

    frames, perceive = [], Perceiver.perceive
    monkeypatch.setattr(Perceiver, "perceive", lambda own, e: frames.extend(e) or perceive(own, e))
    rows = [{"question": each, "answer": QUESTIONS[each], "house": walk} for each in QUESTIONS]
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    scores = mteqa.evaluate(tmp_path / "q.jsonl", "mapper", OWN_EYES, progress=False)
    assert {each["question"]: each["answer"] for each in scores.episodes()} == QUESTIONS
    assert len(frames) == len(WAY)


def test_what_the_walk_never_showed_is_unknown(walk):
    car, gym = "What color is the car?", 'query(nav_room("gym"), size)'
    assert "the walk never showed a car" in mteqa.run(car, walk, use=OWN_EYES).reason
    assert (mteqa.run(gym, walk, use=OWN_EYES).confidence or 0) < 0.3


def test_a_walk_of_one_frame_and_one_of_nothing_still_answer(flat, tmp_path):
    one = write_walk(tmp_path, flat, count=1)
    nothing = mteqa.module(sensors=["rgb"])(lambda call: [])
    for use in OWN_EYES, {"perceive": nothing}:
        trace = mteqa.run("Is there a bathtub?", one, use=use)
        assert (trace.error, trace.answer != "yes") == (None, True)


def test_its_trace_replays_and_has_a_report(walk, tmp_path):
    trace = mteqa.run("What color is the sofa?", walk, use=OWN_EYES)
    trace.save(tmp_path / "trace.json")
    trace.report(tmp_path / "report.html")
    assert mteqa.replay(tmp_path / "trace.json").to_json() == trace.to_json()
    assert "30 of its 30 frames are used" in (tmp_path / "report.html").read_text()


def test_without_the_pretrained_extra_it_says_so_and_goes_on(walk, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.warns(HouseWarning, match=r"\[pretrained\]"):
        trace = mteqa.run("What color is the sofa?", walk, "mapper:eye_height=1.0")
    assert trace.answer == "blue"


def test_the_shell_takes_a_walk(walk):
    from click.testing import CliRunner

    from mteqa.cli import app

    flags = "shell", "--house", walk, "--use", "perceive=mapper"
    ran = CliRunner().invoke(app, flags, input="What color is the sofa?\n:house\n")
    assert ("blue" in ran.stdout, "no annotations" in ran.stderr) == (True, True)


def test_the_lounge_is_read_upright(data):
    frames = load_recording(f"walk:{data}/walks/lounge").frames
    eyes = [each.pictures().optics.eye for each in frames]
    assert (len(frames) > 100, 1.2 < np.median(eyes) < 1.8) == (True, True)
