"""The colour of each triangle of a glTF primitive.

It is the product of the material's factor, its texture and the vertices' colours. The product is
taken in linear light. Factors and vertex colours are linear already, and a texture is in sRGB.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from attrs import Factory, define
from numpy.typing import NDArray
from PIL import Image

from mteqa.errors import FileError
from mteqa.worlds.rendering.gltf.accessors import normalized
from mteqa.worlds.rendering.gltf.document import Document, Json, extension
from mteqa.worlds.rendering.gltf.parts import Skin
from mteqa.worlds.rendering.gltf.primitives import Primitive
from mteqa.worlds.rendering.gltf.srgb import to_linear, to_srgb
from mteqa.worlds.rendering.textures.texture import read_picture

SRGB_VERTEX_MATERIAL: Json = {"extensions": {"KHR_materials_unlit": {}}, "pbrMetallicRoughness": {}}
"""The only material in a file of ours whose vertex colours are sRGB, as those of mteqa 0.1 are."""

_CLAMP_TO_EDGE, _MIRRORED_REPEAT = 33071, 33648
_IMAGE_EXTENSIONS = "EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu", "MSFT_texture_dds"
_KTX2 = b"\xabKTX 20\xbb"


def material_of(document: Document, entry: Json) -> Json:
    """A primitive's material. One that names none has glTF's default, which is white."""
    return document.entry("materials", entry["material"]) if "material" in entry else {}


def is_invisible(material: Json) -> bool:
    """Whether nothing shows of a material, as of the one that a collision shape is given."""
    factor, _ = _base_color(material)
    alpha = factor[3] if len(factor) > 3 else 1.0
    if material.get("alphaMode") == "MASK":
        return bool(alpha < material.get("alphaCutoff", 0.5))
    return material.get("alphaMode") == "BLEND" and alpha == 0


def _base_color(material: Json) -> tuple[list[float], Json | None]:
    """The factor of a material's colour, and its reference to a texture if it has one."""
    if older := extension(material, "KHR_materials_pbrSpecularGlossiness"):
        return older.get("diffuseFactor", [1, 1, 1, 1]), older.get("diffuseTexture")
    usual = material.get("pbrMetallicRoughness", {})
    return usual.get("baseColorFactor", [1, 1, 1, 1]), usual.get("baseColorTexture")


@define
class Painter:
    """Colours the primitives of one file, and decodes each of its images once."""

    document: Document
    _images: dict[int, NDArray[np.uint8]] = Factory(dict)

    def colors(self, primitive: Primitive, material: Json) -> NDArray[np.uint8]:
        """Gives (T, 3) sRGB colours, each taken at the middle of its triangle."""
        factor, texture = _base_color(material)
        light = np.ones((len(primitive.faces), 3)) * factor[:3]
        if texture is not None:
            light *= to_linear(self._sample(primitive, texture))
        if "COLOR_0" in primitive.attributes:
            corners = normalized(primitive.attributes["COLOR_0"])[primitive.faces, :3]
            if self._has_srgb_vertex_colors():
                corners = to_linear(255 * corners)
            light *= corners.mean(axis=1)
        return to_srgb(light)

    def skin(self, primitive: Primitive, material: Json, faces: NDArray[np.int64]) -> Skin:
        """`faces` are those of every copy of the primitive."""
        (factor, reference), mode = _base_color(material), material.get("alphaMode")
        opacity = factor[3] if mode == "BLEND" and len(factor) > 3 else 1.0
        clear = extension(material, "KHR_materials_transmission").get("transmissionFactor", 0)
        name, opacity = str(material.get("name", "")), min(opacity, 1 - 0.8 * clear)
        if reference is None:
            return Skin(name, opacity)
        texture = self.document.entry("textures", reference["index"])
        pixels, uv = self._image(texture), self._places(primitive, reference)[faces]
        wraps = self._wraps(texture)
        for axis, wrap in enumerate(wraps):
            if wrap == _CLAMP_TO_EDGE:
                uv[..., axis] = uv[..., axis].clip(0.002, 0.998)
            elif wrap == _MIRRORED_REPEAT:
                uv[..., axis] /= 2
        return Skin(name, opacity, partial(_picture, pixels, factor, material, wraps), uv)

    def _places(self, primitive: Primitive, reference: Json) -> NDArray[np.float64]:
        """(N, 2) each vertex's place in a texture."""
        transform = extension(reference, "KHR_texture_transform")
        name = f"TEXCOORD_{transform.get('texCoord', reference.get('texCoord', 0))}"
        # Zero is what a graphics card gives for an attribute that is not there.
        absent = np.zeros((len(primitive.attributes["POSITION"]), 2))
        return _transformed(primitive.attributes.get(name, absent).astype(np.float64), transform).T

    def _wraps(self, texture: Json) -> tuple[int | None, int | None]:
        sampler = (
            self.document.entry("samplers", texture["sampler"]) if "sampler" in texture else {}
        )
        return sampler.get("wrapS"), sampler.get("wrapT")

    def _has_srgb_vertex_colors(self) -> bool:
        json = self.document.json
        by_trimesh = "trimesh" in json.get("asset", {}).get("generator", "")
        return by_trimesh and json.get("materials") == [SRGB_VERTEX_MATERIAL]

    def _sample(self, primitive: Primitive, reference: Json) -> NDArray[np.uint8]:
        """Looks up the texel under the middle of each triangle."""
        texture = self.document.entry("textures", reference["index"])
        image, (wrap_u, wrap_v) = self._image(texture), self._wraps(texture)
        u, v = self._places(primitive, reference)[primitive.faces].mean(axis=1).T
        return image[_texels(v, image.shape[0], wrap_v), _texels(u, image.shape[1], wrap_u), :3]

    def _image(self, texture: Json) -> NDArray[np.uint8]:
        """A texture's own source is a PNG or a JPEG, so it goes before any extension's."""
        holders = texture, *(extension(texture, name) for name in _IMAGE_EXTENSIONS)
        sources: list[int] = [holder["source"] for holder in holders if "source" in holder]
        if not sources:
            raise self.document.error("a texture of its base colour has no image")
        index = sources[0]
        if index not in self._images:
            self._images[index] = _read_image(self.document, index)
        return self._images[index]


def _picture(
    pixels: NDArray[np.uint8], factor: list[float], material: Json, wraps: tuple[int | None, ...]
) -> Image.Image:
    """A texture times its material's factor, as a picture that simply repeats."""
    levels, mode = np.arange(256), material.get("alphaMode")
    tables = [to_srgb(to_linear(levels) * share) for share in factor[:3]]
    is_kept = levels >= 255 * material.get("alphaCutoff", 0.5) if mode == "MASK" else True
    tables.append(np.where(is_kept, levels if mode == "BLEND" else np.full(256, 255), 0))
    for axis, wrap in zip((1, 0), wraps, strict=True):
        if wrap == _MIRRORED_REPEAT:
            pixels = np.concatenate([pixels, np.flip(pixels, axis)], axis)
    return Image.fromarray(pixels).point(np.concatenate(tables).tolist())


def _read_image(document: Document, index: int) -> NDArray[np.uint8]:
    """Decodes an image as (rows, columns, 4) sRGB and opacity, with its first row on top."""
    entry = document.entry("images", index)
    data = document.resource(entry["uri"]) if "uri" in entry else document.view(entry["bufferView"])
    fix = "Export the model again with PNG or JPEG textures."
    if data[: len(_KTX2)] == _KTX2:
        cause = "has a KTX2 texture (KHR_texture_basisu), which mteqa does not read"
        raise FileError(f"{document.path} {cause}. {fix}")
    try:
        return np.asarray(read_picture(bytes(data)))
    except (OSError, ValueError):
        uri = entry.get("uri", "data:")
        name = f"image {index}" if uri.startswith("data:") else uri
        cause = "is damaged, or in a format that Pillow does not read"
        raise FileError(f"{document.path}: its texture, {name}, {cause}. {fix}") from None


def _transformed(uv: NDArray[np.float64], transform: Json) -> NDArray[np.float64]:
    """Scales, turns and moves (N, 2) coordinates, and returns them as (2, N).

    The turn is counter-clockwise as the image is seen, where v runs downwards. That is what the
    extension's text and its example say. Its listing in GLSL is known to turn the other way.
    """
    u, v = (uv * transform.get("scale", (1, 1))).T
    angle, (right, down) = transform.get("rotation", 0), transform.get("offset", (0, 0))
    sin, cos = math.sin(angle), math.cos(angle)
    return np.array([cos * u + sin * v + right, cos * v - sin * u + down])


def _texels(coordinates: NDArray[np.float64], size: int, wrap: int | None) -> NDArray[np.int64]:
    """Finds the texels along one side of an image. By default the image repeats."""
    coordinates = np.nan_to_num(coordinates)
    if wrap == _MIRRORED_REPEAT:
        coordinates = 1 - np.abs(coordinates % 2 - 1)
    elif wrap != _CLAMP_TO_EDGE:
        coordinates = coordinates % 1
    return np.asarray(np.floor(coordinates * size).clip(0, size - 1), np.int64)
