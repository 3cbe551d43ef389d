"""A glTF file: its JSON, the extensions that it requires, and the bytes that it refers to."""

from __future__ import annotations

import base64
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

from attrs import Factory, define

from mteqa.errors import FileError
from mteqa.files.text import parse_json, read_text
from mteqa.worlds.rendering.gltf.parts import check_size

Json = dict[str, Any]

_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
_SUPPORTED = (
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    # A format of images matters only if a base colour is in it, and is checked then.
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_texture_basisu",
    "MSFT_texture_dds",
    # Those that begin so are about light, movement or metadata, and change no flat colour.
    "EXT_lights_",
    "KHR_animation_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_xmp",
)


@define
class Document:
    """An open glTF file. Its buffers are read when they are first needed."""

    path: Path
    json: Json
    binary_chunk: bytes = b""
    """What a .glb holds after its JSON."""
    _buffers: dict[int, bytes] = Factory(dict)

    def error(self, cause: str) -> FileError:
        """The error for a file that breaks the specification."""
        return FileError(f"{self.path} is not a mesh that can be read: {cause}.")

    def entry(self, kind: str, index: object) -> Json:
        """One entry of a list such as "accessors" or "nodes"."""
        entries = self.json.get(kind, [])
        if type(index) is not int or not 0 <= index < len(entries):
            raise self.error(f'it refers to entry {index} of "{kind}", which has {len(entries)}')
        return dict(entries[index])

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view."""
        view = self.entry("bufferViews", index)
        number = view["buffer"]
        if number not in self._buffers:
            uri = self.entry("buffers", number).get("uri")
            self._buffers[number] = self.binary_chunk if uri is None else self.resource(uri)
        buffer, start = self._buffers[number], view.get("byteOffset", 0)
        if not 0 <= start <= start + view["byteLength"] <= len(buffer):
            raise self.error(f"buffer {number} ends before buffer view {index} does")
        return memoryview(buffer)[start : start + view["byteLength"]]

    def resource(self, uri: str) -> bytes:
        """The bytes that a URI holds, or those of the file that it names. Nothing is downloaded."""
        if uri.startswith("data:"):
            kind, _, content = uri.partition(",")
            data = unquote_to_bytes(content)
            return base64.b64decode(data) if kind.endswith(";base64") else data
        if re.match(r"(?!file:)[a-z][a-z0-9+.-]*://|//", uri, re.IGNORECASE):
            fix = "Download it, and name it by a path from the model's folder."
            raise FileError(f"{self.path} needs {uri}, which is on a server. {fix}")
        name = unquote(uri).replace("\\", "/")
        # Some exporters escape nothing, and some write a path on their own machine.
        for candidate in name, uri, name.rpartition("/")[2]:
            if (file := self.path.parent / candidate).is_file():
                check_size(file)
                return file.read_bytes()
        raise FileError(f"{self.path} needs the file {name}, which is missing.")


def read_document(path: Path) -> Document:
    """Opens a .gltf or a .glb, and refuses one that needs what this reader cannot do."""
    check_size(path)
    content = path.read_bytes()
    if content.startswith(b"version https://git-lfs"):
        raise FileError(f"{path} is a Git LFS pointer, and not the model. Run: git lfs pull")
    if content.startswith(b"glTF"):
        text, binary_chunk = _chunks(path, content)
    else:
        text, binary_chunk = read_text(path), b""
    json = parse_json(text, path)
    if not isinstance(json, dict):
        raise ValueError("its JSON is not an object.")
    _check_version(path, str(json.get("asset", {}).get("version", "2.0")))
    for name in json.get("extensionsRequired", []):
        if not name.startswith(_SUPPORTED):
            raise FileError(
                f"{path} requires the glTF extension {name}, which mteqa does not read. "
                "Export the model again without it."
            )
    return Document(path, json, binary_chunk)


def _check_version(path: Path, version: str) -> None:
    if version.partition(".")[0] != "2":
        raise FileError(f"{path} is glTF {version}. Export the model again as glTF 2.0.")


def _chunks(path: Path, content: bytes) -> tuple[str, bytes]:
    """Splits a .glb into its JSON and its binary chunk."""
    cut_off = ValueError("it is cut off before its end. Copy or save it again.")
    if len(content) < _HEADER.size + _CHUNK_HEADER.size:
        raise cut_off
    _, version, length = _HEADER.unpack_from(content)
    if version == 1:
        _check_version(path, "1.0")
    if length > len(content):
        raise cut_off
    chunks: dict[bytes, bytes] = {}
    start = _HEADER.size
    while start + _CHUNK_HEADER.size <= length and len(chunks) < 2:
        size, kind = _CHUNK_HEADER.unpack_from(content, start)
        start += _CHUNK_HEADER.size
        chunks[kind] = content[start : start + size]
        start += size
    return chunks.get(b"JSON", b"").decode("utf-8-sig", "replace"), chunks.get(b"BIN\0", b"")


def extension(entry: Json, name: str) -> Json:
    """What an extension adds to an entry. It is empty if the entry does not use that one."""
    return dict(entry.get("extensions", {}).get(name, {}))
