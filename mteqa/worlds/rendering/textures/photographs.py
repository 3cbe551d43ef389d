"""A user's photographs of surfaces: a Sweet Home 3D library (.sh3t), or a folder of pictures.

What each is used for follows from the words in its name, and in its category or folder.
"""

from __future__ import annotations

import hashlib
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

from mteqa.errors import FileError
from mteqa.files.archives import Archive, open_archive
from mteqa.files.text import missing, printable, stamp
from mteqa.worlds.house.design import Asset
from mteqa.worlds.rendering.textures.swatches import Swatch, Swatches
from mteqa.worlds.rendering.textures.texture import Texture, picture_size, read_picture
from mteqa.worlds.sweethome.assets import asset_in, texture_of
from mteqa.worlds.sweethome.catalogs import metres, read_catalog

_SUFFIXES = ".jpg", ".jpeg", ".png", ".webp", ".bmp"
_MOST_PICTURES = 5000
_SIZE = re.compile(r"(\d+(?:\.\d+)?)(?:\s*x\s*(\d+(?:\.\d+)?))?\s*(mm|cm|m)(?![a-z])")
_UNITS = {"mm": 0.001, "cm": 0.01, "m": 1.0}
_WOOD = "wood|oak|pine|walnut|beech|birch|teak|maple|timber|plank|parquet|laminate"
_TILE = "til(e|ing)|ceramic|mosaic|marble|granite|slate|stone|terrazzo"
_RULES = (
    (r"sky|roof|grass|soil|asphalt|water|\bsea\b|field|pavement|pebble|trunk|\blog\b", ()),
    (r"glass|skin|\brug\b|doormat|false ceiling", ()),
    (r"\bceiling", ("ceiling",)),
    (rf"\bwall(?!paper).*({_TILE})|({_TILE}).*\bwall\b", ("wall tiles",)),
    (rf"\bwall\b.*({_WOOD})|({_WOOD}).*\bwall\b|panel", ("panelling",)),
    (r"\bwall|plaster|paint\b|stucco|roughcast", ("wall",)),
    (r"carpet", ("carpet",)),
    (rf"floor.*({_WOOD})|({_WOOD}).*floor|plank|parquet|laminate", ("planks",)),
    (_TILE, ("tiles",)),
    (r"concrete|cement", ("concrete",)),
    (r"brick", ("wall",)),
    (r"metal|steel|brass|alumin", ("metal",)),
    (r"fabric|cloth|leather|velvet|linen|wool|denim|rattan", ("fabric",)),
    (_WOOD, ("wood", "planks")),
    (r"floor", ("planks", "tiles", "carpet", "concrete")),
)  # fmt: skip
"""The first that is found in a picture's words gives its uses."""
_ANYWHERE = ("wall", "planks", "tiles", "carpet")
"""For a picture in a folder whose words say nothing."""


def uses_of(words: str) -> tuple[str, ...] | None:
    """None if the words say nothing, and no use at all if they mean something outdoors.

    >>> uses_of("Floor Oak wooden floor"), uses_of("Sky Sunset"), uses_of("IMG 0042")
    (('planks',), (), None)
    """
    spaced = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words[:400])).lower()
    return next((uses for pattern, uses in _RULES if re.search(pattern, spaced)), None)


def read_photographs(path: Path) -> Swatches:
    if not path.exists():
        raise FileError(f"{missing(path)} It is wanted for its pictures, as --textures names.")
    if path.is_file() and path.suffix.lower() != ".sh3t":
        raise FileError(f"{path}: textures are a .sh3t library, or a folder of pictures.")
    files = [path] if path.is_file() else sorted(path.rglob("[!.]*"))
    files = [
        file for file in files if file.suffix.lower() in (".sh3t", *_SUFFIXES) and file.is_file()
    ]
    if len(files) > _MOST_PICTURES:
        raise FileError(f"{path} has {len(files):,} pictures. The limit is {_MOST_PICTURES:,}.")
    return _read(path, tuple((file, stamp(file)) for file in files))


@lru_cache(2)
def _read(path: Path, files: tuple[tuple[Path, object], ...]) -> Swatches:
    photographs, digest = defaultdict(list), hashlib.sha256()
    for file, _ in files:
        is_library = file.suffix.lower() == ".sh3t"
        for uses, swatch, content in (
            _in_library(open_archive(file)) if is_library else _picture(file, path)
        ):
            digest.update(f"{uses} {swatch.name} {swatch.width} {swatch.height} {content}".encode())
            for use in uses:
                photographs[use].append(swatch)
    if not photographs:
        raise FileError(
            f"{path} holds no picture of a wall, a floor, wood or cloth, "
            f"in a file that ends in {', '.join(_SUFFIXES)} or .sh3t."
        )
    return Swatches(dict(photographs), digest.hexdigest()[:12])


def _in_library(archive: Archive) -> Iterator[tuple[tuple[str, ...], Swatch, str]]:
    for entry in read_catalog(archive, "Textures"):
        name, maker = entry.get("name") or "unnamed", entry.get("creator") or archive.path.stem
        try:
            asset = asset_in(
                archive, entry.get("image", "").lstrip("/"), maker, with_its_folder=False
            )
            width, height = metres(entry, "width", "height")
        except (FileError, ValueError):
            warnings.warn(
                f'{archive.path}: "{printable(name)}" has no picture or no size.',
                stacklevel=2,
            )
            continue
        uses = uses_of(f"{entry.get('category', '')} {name}") or ()
        yield (
            uses,
            Swatch(partial(_library_texture, asset), width, height, name, maker),
            asset.digest,
        )


def _picture(file: Path, folder: Path) -> Iterator[tuple[tuple[str, ...], Swatch, str]]:
    """Its size is in its name, as in oak_120x60cm.jpg or oak_2m.jpg. Otherwise it is 1 m wide."""
    try:
        data = file.read_bytes()
        columns, rows = picture_size(data)
    except (OSError, ValueError) as error:
        raise FileError(
            f"{file} cannot be read: {getattr(error, 'strerror', None) or error}."
        ) from None
    width, height = 1.0, rows / columns
    if size := _SIZE.search(file.stem.lower()):
        width = float(size[1]) * _UNITS[size[3]]
        height = float(size[2]) * _UNITS[size[3]] if size[2] else width * height
    if min(width, height) < 0.001:
        raise FileError(f"{file}: the size in its name is under 1 mm.")
    name = file.relative_to(folder).with_suffix("").as_posix()
    uses, swatch = (
        uses_of(name),
        Swatch(partial(_texture, file), width, height, name),
    )
    yield _ANYWHERE if uses is None else uses, swatch, hashlib.sha256(data).hexdigest()


def _library_texture(asset: Asset) -> Texture:
    return texture_of(asset).solid


def _texture(file: Path) -> Texture:
    try:
        return Texture.of(read_picture(file.read_bytes())).solid
    except (OSError, ValueError) as error:
        raise FileError(f"{file} cannot be read: {error}.") from None
