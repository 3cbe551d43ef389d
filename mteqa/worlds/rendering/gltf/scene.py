"""A glTF scene: where its nodes, instances and skins put each mesh."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy
from numpy.typing import NDArray

from mteqa.worlds.rendering.gltf.accessors import normalized, read_accessor
from mteqa.worlds.rendering.gltf.document import Document, Json, extension
from mteqa.worlds.rendering.gltf.materials import Painter, is_invisible, material_of
from mteqa.worlds.rendering.gltf.parts import Part, check_triangles
from mteqa.worlds.rendering.gltf.primitives import Primitive, count_triangles, read_primitive

Matrices = NDArray[np.float64]
"""(..., 4, 4) transforms of column vectors."""


def read_parts(document: Document) -> list[Part]:
    """Reads a part for each primitive that the file's default scene shows, as it stands at rest."""
    nodes = {index: (node, matrix, shown) for index, node, matrix, shown in _walk(document)}
    matrices = {index: matrix for index, (_, matrix, _) in nodes.items()}
    drawn = [
        (node, matrix, entry)
        for node, matrix, shown in nodes.values()
        if shown and "mesh" in node
        for entry in document.entry("meshes", node["mesh"])["primitives"]
        if count_triangles(document, entry) and not is_invisible(material_of(document, entry))
    ]
    counts = (
        count_triangles(document, entry) * _copies(document, node) for node, _, entry in drawn
    )
    check_triangles(document.path, sum(counts))
    painter, parts = Painter(document), []
    for node, matrix, entry in drawn:
        weights = node.get("weights") or document.entry("meshes", node["mesh"]).get("weights", [])
        primitive, material = read_primitive(document, entry, weights), material_of(document, entry)
        if "skin" in node and "JOINTS_0" in primitive.attributes:
            copies = [(_skinned(document, primitive, node["skin"], matrices), primitive.faces)]
        else:
            copies = [_placed(primitive, matrix @ each) for each in _instances(document, node)]
        all_faces = np.concatenate([faces for _, faces in copies])
        parts.append(
            Part(
                triangles=np.concatenate([vertices[faces] for vertices, faces in copies]),
                colors=np.tile(painter.colors(primitive, material), (len(copies), 1)),
                two_sided=bool(material.get("doubleSided")),
                skin=painter.skin(primitive, material, all_faces),
            )
        )
    return parts


def _walk(document: Document) -> Iterator[tuple[int, Json, Matrices, bool]]:
    """Gives each node of the scene: its index, its entry, its transform and whether it shows."""
    waiting, seen = [(index, np.eye(4), True) for index in _roots(document)], set()
    while waiting:
        index, above, shown = waiting.pop()
        if index in seen:  # Nodes must form trees, but a damaged file could have a loop.
            continue
        seen.add(index)
        node = document.entry("nodes", index)
        matrix = above @ _transform(node)
        shown = shown and extension(node, "KHR_node_visibility").get("visible", True)
        # A scale of zero is how the core specification hides a node.
        has_size = bool(matrix[:3, :3].any()) or "skin" in node
        yield index, node, matrix, shown and has_size
        waiting += [(child, matrix, shown) for child in node.get("children", [])]


def _roots(document: Document) -> list[int]:
    """A file with no scene is a library, and then every node that has no parent is taken."""
    if document.json.get("scenes"):
        return list(document.entry("scenes", document.json.get("scene", 0)).get("nodes", []))
    nodes = document.json.get("nodes", [])
    children = {child for node in nodes for child in node.get("children", [])}
    return [index for index in range(len(nodes)) if index not in children]


def _transform(node: Json) -> Matrices:
    if "matrix" in node:
        return np.array(node["matrix"], np.float64).reshape(4, 4).T
    matrix = np.eye(4)
    if np.any(node.get("rotation", 0)):
        matrix[:3, :3] = scipy.spatial.transform.Rotation.from_quat(
            np.array(node["rotation"], np.float64)
        ).as_matrix()
    matrix[:3, :3] *= node.get("scale", (1, 1, 1))
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix


def _instancing(node: Json) -> dict[str, int]:
    """The accessors of the translations, rotations and scales of a mesh's copies, if it has any."""
    attributes = extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
    return {name.lower(): index for name, index in attributes.items()}


def _copies(document: Document, node: Json) -> int:
    counts = [document.entry("accessors", index)["count"] for index in _instancing(node).values()]
    return max([1, *counts])


def _instances(document: Document, node: Json) -> Iterator[Matrices]:
    """Gives the transform of each copy of a node's mesh, within the node."""
    arrays = {name: read_accessor(document, index) for name, index in _instancing(node).items()}
    for copy in range(_copies(document, node)):
        yield _transform({name: values[copy] for name, values in arrays.items()})


def _placed(
    primitive: Primitive, matrix: Matrices
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Gives the vertices and the faces of one copy."""
    vertices = primitive.attributes["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3]
    # A mirror would turn every face inside out.
    is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
    return vertices, primitive.faces[:, ::-1] if is_mirrored else primitive.faces


def _skinned(
    document: Document, primitive: Primitive, skin_index: int, matrices: dict[int, Matrices]
) -> NDArray[np.float64]:
    """Only its joints move a skinned mesh. The transform of its own node is ignored."""
    skin, attributes = document.entry("skins", skin_index), primitive.attributes
    if not matrices.keys() >= set(skin["joints"]):
        raise document.error(f"a joint of skin {skin_index} is not in its scene")
    joints = np.array([matrices[index] for index in skin["joints"]])
    if "inverseBindMatrices" in skin:
        binds = read_accessor(document, skin["inverseBindMatrices"])[: len(joints)]
        joints = joints @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
    at_rest = np.c_[attributes["POSITION"], np.ones(len(attributes["POSITION"]))]
    vertices = np.zeros((len(at_rest), 3))
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        weights = normalized(attributes[name.replace("JOINTS", "WEIGHTS")])
        for joint, weight in zip(attributes[name].T, weights.T, strict=True):
            vertices += np.einsum("v,vij,vj->vi", weight, joints[joint, :3], at_rest)
    return vertices
