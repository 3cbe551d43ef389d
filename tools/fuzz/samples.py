"""Sound files to spoil. Those of other people's formats are cut from the public test data."""

import base64
import gzip
import json
from pathlib import Path

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "formats" / "v1"
SCAN = "YmJkqBEsHnH"
GRAPH = f"graphs/{SCAN}_connectivity.json"
BOX = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n"


def own(*patterns, root=ROOT):
    """By their names."""
    return {each.name: each.read_bytes() for p in patterns for each in sorted(root.glob(p))}


def stored(*patterns):
    """By their paths among the stored formats."""
    found = (each for pattern in patterns for each in sorted(STORED.glob(pattern)))
    return {str(each.relative_to(STORED)): each.read_bytes() for each in found}


def weights(*names):
    files = (f"{name}.safetensors" for name in names)
    return {e: gzip.decompress((STORED / "weights" / f"{e}.gz").read_bytes()) for e in files}


def dumped(**values):
    return {f"{name}.json": json.dumps(each).encode() for name, each in values.items()}


def questions(data):
    lines = own("questions/*.txt", root=data).values()
    found = [each for text in lines for each in text.splitlines()[:: len(text) // 3000]]
    page = (ROOT / "docs" / "english.md").read_bytes()
    cells = (each.strip(b' `"') for line in page.splitlines() for each in line.split(b"|"))
    found += [each for each in cells if each.endswith(b"?")]
    return {f"{at}.txt": each for at, each in enumerate(found) if each}


def procthor(data):
    house = json.loads((data / "procthor" / "houses" / "four-rooms.json").read_bytes())
    house["objects"] = house["objects"][:6]
    assets, text = json.loads((data / "procthor" / "asset-database.json").read_bytes()), str(house)
    keys = "assetId", "objectType", "boundingBox"
    used = {
        kind: [{key: e[key] for key in keys} for e in listed if repr(e["assetId"]) in text]
        for kind, listed in assets.items()
    }
    return dumped(house=house, **{"asset-database": {k: v for k, v in used.items() if v}})


def ndh(data):
    """One small scan, with a game, its instances and results, all made up from its viewpoints."""
    graph = (data / "ndh" / "connectivity" / Path(GRAPH).name).read_bytes()
    nodes = json.loads(graph)
    ids, walk = [each["image_id"] for each in nodes], [0]
    for _ in range(3):
        ways = (at for at, clear in enumerate(nodes[walk[-1]]["unobstructed"]) if clear)
        walk.append(next(at for at in ways if at not in walk and nodes[at]["included"]))
    path = [ids[at] for at in walk]
    turns = ("navigator", "Where to?"), ("oracle", "Turn left, go past the sofa and up the stairs.")
    said = [{"nav_idx": 1, "role": role, "message": words} for role, words in turns]
    start = {"pano": path[0], "heading": 0.5, "elevation": 0}
    shared = {"scan": SCAN, "target": "sofa", "dialog_history": said, "end_panos": path[-1:]}
    shared["start_pano"] = start
    camera = [{"dia_idx": 0, "message": [{"heading": 1.0, "elevation": 0}]}]
    instance = {"inst_idx": 0, "game_idx": 0, "nav_history": path[:1], "planner_path": path}
    vectors = base64.b64encode(bytes(36 * 4)).decode()
    return {
        GRAPH: graph,
        "features.tsv": "".join(f"{SCAN}\t{e}\t640\t480\t60\t{vectors}\n" for e in ids).encode(),
        **dumped(
            games=[
                shared | {"idx": 0, "nav_steps": path, "stop_history": [3], "nav_camera": camera}
            ],
            instances=[shared | instance | {"player_path": path}],
            results=[{"inst_idx": 0, "trajectory": [[each, 0.0, 0.0] for each in path]}],
            objects={SCAN: {each: [{"name": "sofa", "views": [3, 14]}] for each in path}},
            house_region_to_panorama={SCAN: {"0": path[:1], "1": path[-1:]}},
            house_obj_regions={SCAN: {"sofa": [0, 1]}},
        ),
    }


def lexicon():
    """That of an exported dataset, and a house to add to it."""
    classes = [{"id": 1, "name": "sofa"}, {"id": 2, "name": "sink"}]
    house = b"rooms: [{name: bedroom, rect: [0, 0, 4, 4]}]\nobjects: [{category: bed, at: [2, 2]}]"
    return {"semantics/lexicon.json": json.dumps({"classes": classes}).encode(), "bed.yaml": house}


def alfred(data):
    lines = gzip.decompress((data / "teach" / "alfred-valid_unseen.jsonl.gz").read_bytes())
    return {"alfred.jsonl": b"\n".join(lines.splitlines()[:3])}


def question_files():
    asked = "Is the bed bigger than the toilet?", "How many sinks are there?"
    rows = [
        {"id": at, "question": e, "house": "flat.yaml", "type": "a"} for at, e in enumerate(asked)
    ]
    rows[0] |= {"answer": "yes"}
    rows.append({"program": 'query(nav_object("bed"), color)', "house": "flat.yaml"})
    table = own("examples/questions/flat.csv")["flat.csv"].replace(b"../houses/", b"")
    lines = "\n".join(map(json.dumps, rows)).encode()
    return {"a.csv": table.rpartition(b"Is the bed in")[0], "b.jsonl": lines, **dumped(c=rows)}


def descriptions():
    rows = [{"house": "house.json", "description": f"A {n} bed.", "rating": 3} for n in range(12)]
    table = ["house,description,rating", *(",".join(map(str, each.values())) for each in rows)]
    lines = "\n".join(map(json.dumps, rows)).encode()
    by_house = {"house.json": ["A red bed in a bedroom.", "Two sinks."]}
    return {"a.csv": "\n".join(table).encode(), "b.jsonl": lines, **dumped(c=rows, d=by_house)}
