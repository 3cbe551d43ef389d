"""The limits that no other test reaches."""

import json
import struct

import attrs
import pytest
import torch
import trimesh

import mteqa
from mteqa.files.tensors import read_tensors, write_tensors
from mteqa.worlds.rendering.furniture import drawing
from mteqa.worlds.rendering.gltf import read_mesh
from mteqa.worlds.rendering.house_mesh import house_mesh


def test_a_small_file_that_places_one_mesh_very_often_is_refused(tmp_path):
    packed = trimesh.creation.icosphere(4).export(file_type="glb")
    [size] = struct.unpack_from("<I", packed, 12)
    scene, rest = json.loads(packed[20 : 20 + size]), packed[20 + size :]
    scene |= {"nodes": [{"mesh": 0}] * 400, "scenes": [{"nodes": list(range(400))}]}
    text = json.dumps(scene).encode()
    text += b" " * (-len(text) % 4)
    sizes = struct.pack("<II", 20 + len(text) + len(rest), len(text))
    (tmp_path / "a.glb").write_bytes(packed[:8] + sizes + b"JSON" + text + rest)
    with pytest.raises(mteqa.FileError, match="2,048,000 triangles, and the limit is 2,000,000"):
        read_mesh(tmp_path / "a.glb")


def test_a_house_of_too_many_triangles_is_refused(flat, tmp_path, monkeypatch):
    trimesh.creation.box().export(tmp_path / "bed.glb")
    monkeypatch.setattr(drawing, "MAX_TRIANGLES", 11)
    with pytest.raises(mteqa.HouseError, match=r"12 triangles\. The limit is 11"):
        mteqa.run('nav_object("bed")', flat, "oracle", furniture=tmp_path)


def test_weights_that_are_not_finite_are_refused(tmp_path):
    write_tensors(tmp_path / "a", {"w": torch.tensor([torch.nan])}, {"format": "x", "version": 1})
    with pytest.raises(mteqa.FileError, match="w holds a number that is not finite"):
        read_tensors(tmp_path / "a", "x", 1)


def test_a_wall_that_is_all_but_straight_is_drawn(flat):
    (x, z), *others = flat.rooms[0].outline
    assert z == 0
    room = attrs.evolve(flat.rooms[0], outline=((x, 1e-320), *others))
    skewed = house_mesh(attrs.evolve(flat, rooms=(room, *flat.rooms[1:])))
    assert skewed.triangles == pytest.approx(house_mesh(flat).triangles, abs=1e-6)
