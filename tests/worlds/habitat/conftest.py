"""Two storeys of the example flat, written in the layout of each scanned dataset."""

import json
import math
from typing import NamedTuple

import numpy as np
import pytest
import trimesh

from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import CEILING, FIRST_OBJECT, FLOOR

NAME = "%%CONFIG_NAME_AS_ASSET_FILENAME%%"
Z_UP = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
STAGE = {"shader_type": "flat", "up": [0, 0, 1], "front": [0, 1, 0]}
PLY_FRAME = {"semantic_up": [0, 1, 0], "semantic_front": [0, 0, -1]}
CODES = {"kitchen": "k", "living room": "l", "bathroom": "a", "bedroom": "b"}


class Part(NamedTuple):
    category: str
    region: int
    triangles: np.ndarray
    colors: np.ndarray
    item: object
    base: float


def parts_of(house, bases):
    """As a scan has them: each room's floor, ceiling and walls are objects too."""
    mesh, parts = house_mesh(house), []
    normals = np.cross(*np.diff(mesh.triangles, axis=1).transpose(1, 0, 2))
    inside = mesh.triangles.mean(axis=1) + 0.02 * normals / np.linalg.norm(normals, axis=1)[:, None]
    rooms = np.array([getattr(house.room_at(x, z), "id", 0) for x, _, z in inside])
    kinds = np.select(
        [mesh.instances == FLOOR, mesh.instances == CEILING], ["floor", "ceiling"], "wall"
    )
    for level, base in enumerate(bases):
        found = [
            (
                kind,
                room.id,
                (rooms == room.id) & (kinds == kind) & (mesh.instances < FIRST_OBJECT),
                None,
            )
            for room in house.rooms
            for kind in ("floor", "ceiling", "wall")
        ]
        found += [
            (e.category, e.room, mesh.instances == FIRST_OBJECT + e.id, e) for e in house.objects
        ]
        for category, room, own, item in found:
            triangles = (mesh.triangles[own] + np.array([0, base, 0])) @ Z_UP
            region = level * len(house.rooms) + room
            parts.append(Part(category, region, triangles, mesh.colors[own], item, base))
    return parts


def write_glb(path, parts, colors):
    corners = np.concatenate([each.triangles for each in parts]).reshape(-1, 3)
    made = trimesh.Trimesh(
        corners,
        np.arange(len(corners)).reshape(-1, 3),
        vertex_colors=np.concatenate(colors).repeat(3, axis=0),
        process=False,
    )

    def plain(tree):
        tree["materials"] = [{"pbrMetallicRoughness": {}}]
        tree["meshes"][0]["primitives"][0]["material"] = 0

    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(
        trimesh.exchange.gltf.export_glb(trimesh.Scene(made), tree_postprocessor=plain)
    )


def write_ply(path, parts, first):
    corners = np.concatenate([each.triangles for each in parts]).reshape(-1, 3)
    vertices = np.zeros(len(corners), [("at", "<f4", 3), ("rgb", "u1", 3)])
    vertices["at"], vertices["rgb"] = (
        corners,
        np.concatenate([e.colors for e in parts]).repeat(3, 0),
    )
    faces = np.zeros(len(corners) // 3, [("n", "u1"), ("corners", "<i4", 3), ("id", "<i4")])
    faces["n"], faces["corners"] = 3, np.arange(len(corners)).reshape(-1, 3)
    faces["id"] = np.repeat(first + np.arange(len(parts)), [len(e.colors) for e in parts])
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    header += ["property int object_id", "end_header", ""]
    path.write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())


def write_config(folder, pattern, attributes):
    path, ending = folder / "scans.scene_dataset_config.json", f".{pattern.rpartition('.')[2]}"
    stages = {"paths": {ending: [pattern]}, "default_attributes": attributes}
    path.write_text(json.dumps({"stages": stages}))
    return path


def box_of(part):
    """The centre, the first two axes and the sides, with z up."""
    if (item := part.item) is None:
        low, high = part.triangles.min(axis=(0, 1)), part.triangles.max(axis=(0, 1))
        return (low + high) / 2, (1, 0, 0), (0, 1, 0), high - low
    sin, cos = math.sin(math.radians(item.yaw)), math.cos(math.radians(item.yaw))
    center = np.add(item.center, (0, part.base, 0)) @ Z_UP
    return center, (cos, sin, 0), (-sin, cos, 0), np.array(item.size)[[0, 2, 1]]


def numbers(*values):
    return " ".join(f"{each:.6f}" for each in np.concatenate(values))


@pytest.fixture(scope="session")
def matterport(flat, tmp_path_factory):
    folder, parts = tmp_path_factory.mktemp("mp3d"), parts_of(flat, (0.4, 3.4))
    write_glb(folder / "aB3x" / "aB3x.glb", parts, [each.colors for each in parts])
    write_glb(folder / "bare" / "bare.glb", parts, [each.colors for each in parts])
    write_ply(folder / "aB3x" / "aB3x_semantic.ply", parts, 0)
    kinds, zeros = sorted({each.category for each in parts}), "0 0 0 0 0"
    lines = [
        "ASCII 1.1",
        f"H aB3x - 0 0 0 0 0 {len(parts)} {len(kinds)} 8 0 2 {zeros} 0 -8 0 9 0 6",
    ]
    lines += [f"L {at} 4 - 0 0 {z} 0 -8 {z} 9 0 {z + 2.6}" for at, z in enumerate((0.4, 3.4))]
    for at in range(8):
        points = np.concatenate([each.triangles for each in parts if each.region == at])
        low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
        code = CODES[flat.rooms[at % 4].type]
        lines.append(f"R {at} {at // 4} 0 0 {code} {numbers(low, low, high)} 2.6 0 0 0 0")
    for at, kind in enumerate(kinds):
        coarse = kind if kind in ("wall", "floor", "ceiling") else "objects"
        lines.append(f"C {at} {at} {kind.replace(' ', '#')} 39 {coarse} {zeros}")
    for at, part in enumerate(parts):
        center, first, second, sides = box_of(part)
        box = numbers(center, first, second, sides / 2)
        lines.append(f"O {at} {part.region} {kinds.index(part.category)} {box} {zeros} 0 0 0")
    (folder / "aB3x" / "aB3x.house").write_text("\n".join(lines) + "\n")
    files = {
        "semantic_asset": f"{NAME}_semantic.ply",
        "semantic_descriptor_filename": f"{NAME}.house",
    }
    return write_config(folder, "*/*.glb", STAGE | PLY_FRAME | files)


@pytest.fixture(scope="session")
def hm3d(flat, tmp_path_factory):
    folder, parts = tmp_path_factory.mktemp("hm3d"), parts_of(flat, (-1.3,))
    scene = folder / "00801-Qr7"
    write_glb(scene / "Qr7.basis.glb", parts, [each.colors for each in parts])
    # habitat-sim takes a glTF's vertex colours to be linear, and the text's to be sRGB.
    linear = np.array([(40 + 40 * (at % 5), 40 + 20 * (at // 5), 255) for at in range(len(parts))])
    written = np.round(255 * (1.055 * (linear / 255) ** (1 / 2.4) - 0.055)).astype(np.uint8)
    paints = [np.tile(own, (len(e.colors), 1)) for own, e in zip(linear, parts, strict=True)]
    write_glb(scene / "Qr7.semantic.glb", parts, paints)
    rows = [
        f'{at},{own.tobytes().hex().upper()},"{part.category}",{part.region}'
        for at, (own, part) in enumerate(zip(written, parts, strict=True), 1)
    ]
    (scene / "Qr7.semantic.txt").write_text("\n".join(["HM3D Semantic Annotations", *rows, ""]))
    files = {"semantic_asset": f"{NAME}.semantic.glb"}
    files["semantic_descriptor_filename"] = f"{NAME}.semantic.txt"
    return write_config(folder, "00801-Qr7/*.basis.glb", STAGE | files)


@pytest.fixture(scope="session")
def replica(flat, tmp_path_factory):
    folder, parts = tmp_path_factory.mktemp("replica"), parts_of(flat, (-1.5,))
    kinds, objects = sorted({each.category for each in parts}), []
    for at, part in enumerate(parts, 3):
        center, first, second, sides = box_of(part)
        half = math.atan2(first[1], first[0]) / 2
        turn = {"translation": [0, 0, 0], "rotation": [0, 0, math.sin(half), math.cos(half)]}
        own = [center @ first, center @ second, center[2]]
        box = {"abb": {"center": own, "sizes": sides.tolist()}, "orientation": turn}
        objects.append({"id": at, "class_id": 1 + kinds.index(part.category), "oriented_bbox": box})
    classes = [{"id": at, "name": name.replace(" ", "-")} for at, name in enumerate(kinds, 1)]
    for name in "apartment_0", "room_1":
        scene = folder / name / "habitat"
        write_glb(scene.parent / "mesh.glb", parts, [each.colors for each in parts])
        scene.mkdir()
        write_ply(scene / "mesh_semantic.ply", parts, 3)
        info = {"classes": classes, "objects": objects}
        (scene / "info_semantic.json").write_text(json.dumps(info))
        files = {"render_asset": "../mesh.glb", "semantic_asset": "mesh_semantic.ply"}
        files["semantic_descriptor_filename"] = "info_semantic.json"
        (scene / "replica_stage.stage_config.json").write_text(
            json.dumps(STAGE | PLY_FRAME | files)
        )
    return write_config(folder, "*/habitat/*.json", {})
