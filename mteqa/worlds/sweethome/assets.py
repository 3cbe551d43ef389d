"""Referring to a model or a picture in a zip, and finding it again."""

from __future__ import annotations

import hashlib
import os
import posixpath
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mteqa.errors import FileError
from mteqa.files.archives import Archive, open_archive
from mteqa.files.array_cache import Arrays, cached_arrays
from mteqa.files.text import printable
from mteqa.worlds.house.design import Asset
from mteqa.worlds.rendering.textures.texture import Texture, read_picture

HOW_TO_GET_LIBRARIES = (
    "On Debian or Ubuntu, run: sudo apt install sweethome3d-furniture. Elsewhere, download the "
    "furniture libraries from sweethome3d.com, and set MTEQA_FURNITURE to the folder that has "
    "their .sh3f files."
)


def library_folders() -> list[Path]:
    """Where libraries are looked for: MTEQA_FURNITURE alone, or else where they are installed."""
    if named := os.environ.get("MTEQA_FURNITURE"):
        return [Path(named).expanduser()]
    return [
        Path("/usr/share/sweethome3d/furniture"),
        Path("~/.eteks/sweethome3d/furniture").expanduser(),
    ]


def asset_in(archive: Archive, entry: str, maker: str, with_its_folder: bool) -> Asset:
    """A model's folder holds its materials and textures. The digest is made from the zip's own
    checksums, so nothing is unpacked."""
    if entry not in archive.entries:
        raise FileError(f"{archive.path} has no entry {printable(entry)}.")
    folder = posixpath.dirname(entry)
    names = _by_folder(archive)[folder] if with_its_folder and folder else [entry]
    listing = [
        (name.removeprefix(folder), archive.entries[name].CRC, archive.entries[name].file_size)
        for name in (entry, *names)
    ]
    digest = hashlib.blake2b(repr(listing).encode(), digest_size=12).hexdigest()
    return Asset(os.path.abspath(archive.path), entry, digest, maker)


@lru_cache(8)
def _by_folder(archive: Archive) -> dict[str, list[str]]:
    folders = defaultdict(list)
    for name in sorted(archive.entries):
        folders[posixpath.dirname(name)].append(name)
    return folders


def archive_of(asset: Asset, with_its_folder: bool) -> Archive:
    """The zip where it was, or one of its name in the current folder or among the libraries."""
    was = Path(asset.file)
    for path in was, Path(was.name), *(folder / was.name for folder in library_folders()):
        with suppress(FileError):
            archive = open_archive(path)
            if asset_in(archive, asset.entry, "", with_its_folder).digest == asset.digest:
                return archive
    fix = "Put it back, or in the current folder, as it was when the house was read from it."
    fix = HOW_TO_GET_LIBRARIES if was.suffix.lower() == ".sh3f" else fix
    cause = "has changed" if os.path.isfile(was) else "is missing"
    raise FileError(
        f"The house's models and pictures are in {printable(asset.file)}, which {cause}. {fix}"
    )


@lru_cache(256)
def texture_of(asset: Asset) -> Texture:
    def read() -> Arrays:
        data = archive_of(asset, with_its_folder=False).read(asset.entry)
        try:
            return {"pixels": Texture.of(read_picture(data)).pixels}
        except (OSError, ValueError) as error:
            raise FileError(
                f"{asset.file}: the picture {printable(asset.entry)} cannot be read: {error}."
            ) from None

    return Texture(cached_arrays("pictures", asset.digest, read)["pixels"])
