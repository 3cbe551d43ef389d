import json

import pytest

# A hall runs north from a to d. At c, a way leads west to w2, and stairs rise east to e2.
PLACES = {
    "a": (0, 0, 0),
    "b": (0, 2, 0),
    "c": (0, 4, 0),
    "d": (0, 6, 0),
    "w1": (-2, 4, 0),
    "w2": (-4, 4, 0),
    "e1": (2, 4, 1.5),
    "e2": (4, 4, 3),
    "shut": (1, 1, 0),
}
EDGES = ["a b", "b c", "c d", "c w1", "w1 w2", "c e1", "e1 e2", "a shut", "shut c"]


@pytest.fixture(scope="session")
def graphs(tmp_path_factory):
    folder, joined = tmp_path_factory.mktemp("graphs"), [set(each.split()) for each in EDGES]
    nodes = [
        {
            "image_id": name,
            "included": name != "shut",
            "pose": [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1],
            "unobstructed": [{name, other} in joined for other in PLACES],
        }
        for name, (x, y, z) in PLACES.items()
    ]
    (folder / "hall_connectivity.json").write_text(json.dumps(nodes))
    return folder


@pytest.fixture(scope="session")
def instance():
    def make(number, answer, *path, **more):
        said = [("navigator", "Where to?"), ("oracle", answer)]
        return {
            "inst_idx": number,
            "scan": "hall",
            "target": "sink",
            "start_pano": {"pano": path[0], "heading": 0, "elevation": 17.5},
            "dialog_history": [{"nav_idx": 1, "role": r, "message": m} for r, m in said],
            "nav_history": ["a", "b"],
            "end_panos": [path[-1]],
            "planner_path": path,
            "player_path": path,
        } | more

    return make


@pytest.fixture(scope="session")
def episodes(tmp_path_factory, instance):
    path = tmp_path_factory.mktemp("ndh") / "episodes.json"
    entries = [
        instance(0, "Go straight, then turn left.", "b", "c", "w1", "w2"),
        instance(1, "Take the stairs up.", "b", "c", "e1", "e2"),
        instance(2, "Turn around.", "b", "a"),
    ]
    path.write_text(json.dumps(entries))
    return path


@pytest.fixture
def written(tmp_path):
    def write(value, name="file.json"):
        (tmp_path / name).write_text(json.dumps(value))
        return tmp_path / name

    return write
