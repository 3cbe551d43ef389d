"""Finding a walk's files, in the layout of ScanNet's exporter or of OpenEQA's frames."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mteqa.errors import FileError
from mteqa.files.text import missing, read_text
from mteqa.worlds.navigation.floor import Floats

MOST_FRAMES = 100_000
_PICTURE = r"\.(?:png|jpe?g)"
_SCANNET = {
    "color": rf"color/(\d+){_PICTURE}",
    "depth": r"depth/(\d+)\.png",
    "pose": r"pose/(\d+)\.txt",
}
_OPENEQA = {"color": rf"(\d+)-rgb{_PICTURE}", "depth": r"(\d+)-depth\.png", "pose": r"(\d+)\.txt"}
_LAYOUTS = (
    "A walk has color/0.jpg, depth/0.png, pose/0.txt and intrinsic/intrinsic_depth.txt, as ScanNet "
    "exports them; or 00000-rgb.png, 00000-depth.png, 00000.txt and intrinsic_depth.txt, as "
    "OpenEQA does."
)


class Files(NamedTuple):
    """Of one frame."""

    color: Path
    depth: Path
    pose: Path


class Listing(NamedTuple):
    frames: list[Files]
    """Those that have all their files, in order."""
    partial: int
    """How many others there are."""
    lacking: list[Path]
    """The files that those would need."""
    intrinsics: tuple[Path, Path]
    """Of the colours and of the depth. If a walk has only one, that is both."""


def list_walk(folder: Path) -> Listing:
    if not folder.exists():
        raise missing(folder)
    if not folder.is_dir():
        raise FileError(f"{folder} is a file, and a walk is a folder. {_LAYOUTS}")
    paths = {
        path.relative_to(folder).as_posix().lower(): path
        for pattern in ("*", "*/*")
        for path in sorted(folder.glob(pattern))
    }
    found = max((_numbered(paths, each) for each in (_SCANNET, _OPENEQA)), key=_count)
    if not _count(found):
        below = (path.parent for path in paths.values() if path.name.startswith("intrinsic"))
        inner = next((each for each in below if each != folder), None)
        hint = f" Did you mean walk:{inner}?" if inner and inner.name != "intrinsic" else ""
        raise FileError(f"{folder} holds no frames. {_LAYOUTS}{hint}")
    for kind in (kind for kind in Files._fields if not found[kind]):
        raise FileError(f"{folder} has no {kind} files. {_LAYOUTS}")
    numbers = sorted({number for own in found.values() for number in own})
    if len(numbers) > MOST_FRAMES:
        raise FileError(f"{folder} has more than {MOST_FRAMES:,} frames, the limit.")
    whole = [n for n in numbers if all(n in own for own in found.values())]
    return Listing(
        [Files(*(found[kind][number] for kind in Files._fields)) for number in whole],
        len(numbers) - len(whole),
        [_named_like(own, n) for n in numbers for own in found.values() if n not in own],
        _intrinsics(paths, folder),
    )


def _numbered(paths: dict[str, Path], layout: dict[str, str]) -> dict[str, dict[int, Path]]:
    found = defaultdict[str, dict[int, Path]](dict)
    for kind, pattern in layout.items():
        for name, path in paths.items():
            if match := re.fullmatch(pattern, name):
                found[kind][int(match[1])] = path
    return found


def _count(found: dict[str, dict[int, Path]]) -> int:
    return sum(map(len, found.values()))


def _named_like(others: dict[int, Path], number: int) -> Path:
    first = others[min(others)]
    name = re.sub(r"^\d+", lambda own: str(number).zfill(len(own[0])), first.name)
    return first.with_name(name)


def _intrinsics(paths: dict[str, Path], folder: Path) -> tuple[Path, Path]:
    color, depth = (
        next((p for n, p in paths.items() if re.fullmatch(pattern, n)), None)
        for pattern in (rf"(intrinsics?/)?intrinsics?_{kind}\.txt" for kind in ("color", "depth"))
    )
    if (either := color or depth) is None:
        raise FileError(f"{folder} has no intrinsic_depth.txt or intrinsic_color.txt. {_LAYOUTS}")
    return color or either, depth or either


def read_matrix(path: Path, rows: tuple[int, ...]) -> Floats:
    """A square one, of any of these sizes. Windows writes what is not finite as in -1.#INF."""
    text = re.sub(r"-?1\.#\w+|-?nan\(\w+\)", "nan", read_text(path))
    try:
        numbers = np.array(re.split(r"[\s,;]+", text.strip(" \t\n,;")), np.float64)
    except ValueError:
        raise FileError(f"{path} holds something other than numbers.") from None
    for count in rows:
        if len(numbers) == count**2:
            return numbers.reshape(count, count)
    raise FileError(f"{path} has {len(numbers)} numbers, and a 4 x 4 matrix has 16.")
