"""glTF files that are written here from the specification, and the meshes that they must give."""

import base64
import io
import json
import math
import struct
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

import mteqa
from mteqa.worlds.rendering.gltf import read_mesh

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
RED, GREEN, BLUE, YELLOW = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]
QUARTERS = [[RED, GREEN], [BLUE, YELLOW]]
"""A texture of four texels, with its top row first."""
COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


def data_uri(content):
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"


def encoded(pixels, form="PNG", **options):
    stream = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(stream, form, **options)
    return stream.getvalue()


class Model:
    """A glTF file with one node and one primitive, which a test adds to and then reads."""

    def __init__(self, folder):
        self.path = folder / "model.gltf"
        self.node, self.material, self.attributes = {"mesh": 0}, {}, {}
        self.primitive = {"attributes": self.attributes, "material": 0}
        self.json = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [self.node],
            "meshes": [{"primitives": [self.primitive]}],
            "materials": [self.material],
        }
        self.set("POSITION", TRIANGLE)

    def add(self, kind, entry):
        self.json.setdefault(kind, []).append(entry)
        return len(self.json[kind]) - 1

    def view(self, content, **more):
        buffer = self.add("buffers", {"uri": data_uri(content), "byteLength": len(content)})
        return self.add("bufferViews", {"buffer": buffer, "byteLength": len(content), **more})

    def accessor(self, values, component="f4", **more):
        array = np.array(values, component).reshape(len(values), -1)
        entry = {"componentType": COMPONENTS[component], "type": TYPES[array.shape[1]]}
        entry |= {"count": len(array), "bufferView": self.view(array.tobytes())}
        return self.add("accessors", entry | more)

    def set(self, name, values, component="f4", **more):
        self.attributes[name] = self.accessor(values, component, **more)
        return self.json["accessors"][-1]

    def texture(self, uv, pixels=QUARTERS, **more):
        self.set("TEXCOORD_0", [uv] * 3)
        self.json["images"] = [{"uri": data_uri(encoded(pixels))}]
        self.json["textures"] = [{"source": 0}]
        self.material["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0, **more}}

    def read(self, **options):
        self.path.write_text(json.dumps(self.json))
        return read_mesh(self.path, **options)

    def color(self):
        [color] = self.read().colors.tolist()
        return color


@pytest.fixture
def model(tmp_path):
    return Model(tmp_path)


def facing(mesh):
    """For each triangle, whether its front is towards +z (1) or -z (-1)."""
    return np.sign(np.cross(*np.diff(mesh.triangles, axis=1).transpose(1, 0, 2))[:, 2]).tolist()


# In the sRGB standard, light of 0.2159 is level 128, 0.5029 is 188, and 0.003 is 10.


def test_a_factor_is_linear(model):
    model.material["pbrMetallicRoughness"] = {"baseColorFactor": [0.2159, 0.5029, 0.003, 1]}
    assert model.color() == [128, 188, 10]


@pytest.mark.parametrize("has_material", [True, False])
@pytest.mark.parametrize(("component", "most"), [("f4", 1), ("u1", 255), ("u2", 65535)])
def test_vertex_colours_are_linear(model, component, most, has_material):
    model.set("COLOR_0", [(0.2159 * most, most, 0)] * 3, component, normalized=most > 1)
    if not has_material:
        del model.primitive["material"]
    assert model.color() == [128, 255, 0]


def test_a_texture_is_srgb_and_is_multiplied_in_linear_light(model):
    model.texture((0.5, 0.5), [[[188, 188, 188]]])
    assert model.color() == [188, 188, 188]
    model.material["pbrMetallicRoughness"]["baseColorFactor"] = [0.2159 / 0.5029, 1, 1, 1]
    model.set("COLOR_0", [(1, 0.2159 / 0.5029, 1)] * 3)
    assert model.color() == [128, 128, 188]


def test_the_older_specular_glossiness_material_gives_its_diffuse_colour(model):
    older = {"diffuseFactor": [0.2159, 0, 0, 1]}
    model.material["extensions"] = {"KHR_materials_pbrSpecularGlossiness": older}
    assert model.color() == [128, 0, 0]


def test_an_export_of_the_first_release_keeps_its_srgb_vertex_colours(model):
    model.json["asset"]["generator"] = "https://github.com/mikedh/trimesh"
    model.material |= {"extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {}}
    model.set("COLOR_0", [(134, 136, 140, 255)] * 3, "u1", normalized=True)
    assert model.color() == [134, 136, 140]


def test_a_texture_uses_the_set_of_coordinates_that_it_names(model):
    model.texture((0.2, 0.2), texCoord=1)
    model.set("TEXCOORD_1", [(50, 200)] * 3, "u1", normalized=True)
    assert model.color() == BLUE


@pytest.mark.parametrize(
    ("transform", "color"),
    [
        ({}, RED),
        ({"offset": [0.5, 0]}, GREEN),
        ({"scale": [1, 3]}, BLUE),
        ({"scale": [2, 1], "offset": [0.2, 0]}, GREEN),
        ({"texCoord": 1}, YELLOW),
        # The extension's own example, which it says shows the lower left quarter.
        ({"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.5]}, BLUE),
    ],
)
def test_a_texture_is_transformed(model, transform, color):
    model.texture((0.2, 0.2), extensions={"KHR_texture_transform": transform})
    model.set("TEXCOORD_1", [(0.8, 0.8)] * 3)
    assert model.color() == color


@pytest.mark.parametrize(
    ("uv", "sampler", "color"),
    [
        ((1.2, -0.2), {}, BLUE),
        ((1.2, -0.2), {"wrapS": 33071}, YELLOW),
        ((1.7, -0.7), {"wrapS": 33071, "wrapT": 33071}, GREEN),
        ((1.7, -0.7), {"wrapS": 33648, "wrapT": 33648}, BLUE),
    ],
)
def test_a_texture_repeats_is_clamped_or_is_mirrored(model, uv, sampler, color):
    model.texture(uv)
    model.json["textures"][0]["sampler"] = model.add("samplers", sampler)
    assert model.color() == color


@pytest.mark.parametrize(
    "uri", ["a%20b/gr%C3%BCn.png", "a b/grün.png", "a b\\grün.png", "../kit/a%20b/grün.png"]
)
def test_the_uris_of_images_and_buffers_are_unescaped(tmp_path, uri):
    (tmp_path / "kit" / "a b").mkdir(parents=True)
    (tmp_path / "kit" / "a b" / "grün.png").write_bytes(encoded([[GREEN]]))
    (tmp_path / "kit" / "#1.bin").write_bytes(np.array(TRIANGLE, "f4").tobytes())
    model = Model(tmp_path / "kit")
    model.texture((0.2, 0.2))
    model.json["images"][0]["uri"], model.json["buffers"][0]["uri"] = uri, "%231.bin"
    assert model.color() == GREEN


def test_a_webp_image_in_a_buffer_view_is_read(model):
    model.texture((0.8, 0.2))
    model.json["images"] = [{"bufferView": model.view(encoded(QUARTERS, "WEBP", lossless=True))}]
    model.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    model.json["extensionsRequired"] = ["EXT_texture_webp"]
    assert model.color() == GREEN


def test_a_texture_of_16_bit_grays_is_scaled(model):
    model.texture((0.5, 0.5))
    stream = io.BytesIO()
    Image.fromarray(np.array([[0x8080]], np.uint16)).save(stream, "PNG")
    model.json["images"][0]["uri"] = data_uri(stream.getvalue())
    assert model.color() == [128, 128, 128]


def test_a_ktx2_texture_is_refused_unless_it_has_a_fallback(model):
    model.texture((0.2, 0.2))
    ktx2 = model.add("images", {"uri": data_uri(b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80))})
    model.json["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": ktx2}}
    assert model.color() == RED
    del model.json["textures"][0]["source"]
    with pytest.raises(mteqa.FileError, match=r"has a KTX2 texture.*PNG or JPEG"):
        model.read()


@pytest.mark.parametrize(
    ("uri", "cause"),
    [
        ("no%20such.png", "needs the file no such.png, which is missing"),
        ("https://example.invalid/a.png", "is on a server"),
        (data_uri(b"not a picture"), "its texture, image 0, is damaged"),
    ],
)
def test_a_texture_that_cannot_be_had_is_named(model, uri, cause):
    model.texture((0.2, 0.2))
    model.json["images"][0]["uri"] = uri
    with pytest.raises(mteqa.FileError, match=cause):
        model.read()


def test_an_image_that_gives_no_base_colour_may_be_missing(model):
    model.texture((0.2, 0.2))
    bumps = model.add("textures", {"source": model.add("images", {"uri": "gone.png"})})
    model.material["normalTexture"] = {"index": bumps}
    assert model.color() == RED


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_a_strip_or_a_fan_of_a_square_is_two_triangles_that_face_one_way(
    model, mode, order, indexed
):
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    model.set("POSITION", square if indexed else square[order])
    model.primitive["mode"] = mode
    if indexed:
        model.primitive["indices"] = model.accessor(order, "u1")
    mesh = model.read()
    assert facing(mesh) == [1, 1]
    assert mesh.triangles.mean(axis=(0, 1)).tolist() == pytest.approx([0.5, 0.5, 0])


def test_lines_and_invisible_materials_are_left_out(model):
    clear = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}}
    others = [{"mode": 3}, {"material": model.add("materials", clear)}]
    model.json["meshes"][0]["primitives"] += [model.primitive | other for other in others]
    assert len(model.read().triangles) == 1


def test_quantised_and_interleaved_positions_are_read(model):
    rows = np.array([(9, 0, 0, 0), (9, 127, 0, 0), (9, 0, -128, 0)], "i1")
    accessor = model.set("POSITION", TRIANGLE, "i1", normalized=True, byteOffset=1)
    accessor["bufferView"] = model.view(rows.tobytes(), byteStride=4)
    model.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    assert model.read().triangles.tolist() == [[[0, 0, 0], [1, 0, 0], [0, -1, 0]]]


@pytest.mark.parametrize(("has_base", "second"), [(True, [1, 0, 0]), (False, [0, 0, 0])])
def test_a_sparse_accessor_replaces_some_rows(model, has_base, second):
    accessor = model.set("POSITION", TRIANGLE)
    accessor["sparse"] = {
        "count": 1,
        "indices": {"bufferView": model.view(bytes([2])), "componentType": 5121},
        "values": {"bufferView": model.view(struct.pack("<3f", 0, 5, 0))},
    }
    if not has_base:
        del accessor["bufferView"]
    assert model.read().triangles.tolist() == [[[0, 0, 0], second, [0, 5, 0]]]


def test_a_node_is_scaled_turned_moved_and_then_placed_by_its_parent(model):
    quarter_turn = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    model.node |= {"scale": [2, 1, 1], "rotation": quarter_turn, "translation": [10, 0, 0]}
    raised = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]
    parent = model.add("nodes", {"children": [0], "matrix": raised, "camera": 0})
    model.json["scene"] = model.add("scenes", {"nodes": [parent]})
    assert model.read().triangles[0] == pytest.approx(np.array([(10, 0, 7), (10, 2, 7), (9, 0, 7)]))


def test_a_mirrored_node_keeps_its_front_and_a_double_sided_one_has_a_back(model):
    model.node["scale"] = [-1, 1, 1]
    assert facing(model.read(backs=True)) == [1]
    model.material["doubleSided"] = True
    assert facing(model.read(backs=True)) == [1, -1]


@pytest.mark.parametrize(
    "hiding", [{"scale": [0, 0, 0]}, {"extensions": {"KHR_node_visibility": {"visible": False}}}]
)
def test_a_hidden_node_hides_its_children(model, hiding):
    child = model.add("nodes", {"mesh": 0})
    model.json["scenes"][0]["nodes"].append(model.add("nodes", {"children": [child], **hiding}))
    assert len(model.read().triangles) == 1


def test_a_file_with_no_scene_and_one_whose_nodes_loop_are_read(model):
    scenes = model.json.pop("scenes")
    assert len(model.read().triangles) == 1
    model.json["scenes"], model.node["children"] = scenes, [0]
    assert len(model.read().triangles) == 1


def test_instances_are_copies(model):
    places = {"TRANSLATION": model.accessor([(0, 0, 1), (0, 0, 2)])}
    model.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": places}}
    assert model.read().triangles[:, 0, 2].tolist() == [1, 2]


def test_a_morph_target_is_added_by_its_default_weight(model):
    model.primitive["targets"] = [{"POSITION": model.accessor([(0, 0, 4)] * 3)}]
    model.json["meshes"][0]["weights"] = [0.5]
    assert model.read().triangles[0, :, 2].tolist() == [2, 2, 2]


def test_a_skinned_mesh_follows_its_joints_and_not_its_node(model):
    model.node |= {"skin": 0, "translation": [99, 0, 0]}
    joints = [model.add("nodes", {"translation": [0, 0, z]}) for z in (1, 5)]
    model.json["scenes"][0]["nodes"] += joints
    lowered = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -1, 1]
    model.add("skins", {"joints": joints, "inverseBindMatrices": model.accessor([lowered] * 2)})
    model.set("JOINTS_0", [(0, 1, 0, 0)] * 3, "u1")
    model.set("WEIGHTS_0", [(1, 0, 0, 0), (0, 1, 0, 0), (0.5, 0.5, 0, 0)])
    assert model.read().triangles.tolist() == [[[0, 0, 0], [1, 0, 4], [0, 1, 2]]]


def compress(model, content, position_id=0):
    del model.json["accessors"][0]["bufferView"]
    packing = {"bufferView": model.view(content), "attributes": {"POSITION": position_id}}
    model.primitive["extensions"] = {"KHR_draco_mesh_compression": packing}
    model.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]


def test_without_its_decoder_draco_is_named(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    compress(model, b"DRACO")
    with pytest.raises(mteqa.FileError, match=r"compressed with Draco.*pip install DracoPy"):
        model.read()


def test_with_its_decoder_draco_is_read_and_damage_is_named(model):
    draco = pytest.importorskip("DracoPy")
    compress(model, draco.encode(np.array(TRIANGLE, "f4"), np.array([(0, 1, 2)])))
    assert sorted(map(tuple, model.read().triangles[0].round(3).tolist())) == sorted(TRIANGLE)
    model.json["buffers"][-1]["uri"] = data_uri(bytes(model.json["buffers"][-1]["byteLength"]))
    with pytest.raises(mteqa.FileError, match="its Draco data is damaged"):
        model.read()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "requires the glTF extension EXT_me"),
        ({"asset": {"version": "1.0"}}, "is glTF 1.0"),
        ({"materials": []}, 'entry 0 of "materials", which has 0'),
        ({"buffers": [{"uri": "gone.bin"}]}, "needs the file gone.bin"),
        ({"buffers": [{"uri": data_uri(b"short")}]}, "buffer 0 ends before buffer view 0 does"),
        ({"bufferViews": [{"buffer": 0, "byteLength": 20}]}, "runs past the end of buffer view 0"),
        ({"meshes": [{}]}, "it lacks 'primitives'"),
        ({"nodes": [{}]}, "holds no triangles"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(model, change, cause):
    model.json |= change
    with pytest.raises(mteqa.FileError, match=cause):
        model.read()


def test_a_corner_that_is_not_listed_is_refused(model):
    model.primitive["indices"] = model.accessor([0, 1, 3], "u2")
    with pytest.raises(mteqa.FileError, match="a corner that it does not list"):
        model.read()


def test_a_git_lfs_pointer_is_named(tmp_path):
    (tmp_path / "bed.glb").write_text("version https://git-lfs.github.com/spec/v1\nsize 9\n")
    with pytest.raises(mteqa.FileError, match="Git LFS pointer"):
        read_mesh(tmp_path / "bed.glb")


def test_a_ply_has_srgb_vertex_colours(tmp_path):
    mesh = trimesh.Trimesh(TRIANGLE, [(0, 1, 2)], vertex_colors=[(134, 136, 140)] * 3)
    mesh.export(tmp_path / "a.ply")
    assert read_mesh(tmp_path / "a.ply").colors.tolist() == [[134, 136, 140]]


def test_an_obj_warns_of_a_missing_material_or_texture(tmp_path):
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(mteqa.HouseWarning, match=r"needs a\.mtl"):
        read_mesh(tmp_path / "a.obj")
    (tmp_path / "a.mtl").write_text("newmtl m\nKd 1 0 0\nmap_Kd oak.png\n")
    with pytest.warns(mteqa.HouseWarning, match=r"needs oak\.png"):
        assert read_mesh(tmp_path / "a.obj").colors.tolist() == [RED]
