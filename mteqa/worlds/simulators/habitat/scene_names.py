"""The short names of a Habitat dataset's scenes, made from the paths of their files."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

_REPEATING_FOLDERS = "minival", "example"


def name_scenes(handles: Iterable[str]) -> dict[str, list[str]]:
    """Gives each scene's name, with the paths of its copies. The copy to open comes first.

    HM3D's minival/ and example/ repeat scenes of val/. Each such scene has one name, so that a
    set holds it once, and it cannot fall into two splits.

    >>> name_scenes(["/hm3d/minival/00800-Ab/Ab.basis.glb", "/hm3d/val/00800-Ab/Ab.basis.glb"])
    {'Ab': ['/hm3d/val/00800-Ab/Ab.basis.glb', '/hm3d/minival/00800-Ab/Ab.basis.glb']}
    """
    by_identity = defaultdict(list)
    for handle in sorted(set(handles)):
        by_identity[_identity(Path(handle))].append(handle)
    scenes = [sorted(copies, key=_drawbacks) for copies in by_identity.values()]
    names = _distinct_names([Path(copies[0]) for copies in scenes])
    return dict(zip(names, scenes, strict=True))


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _identity(path: Path) -> str:
    """HM3D keeps the scene ID in a folder called NUMBER-ID, in whichever split that lies."""
    is_hm3d = re.fullmatch(rf"[0-9]+-{re.escape(_stem(path))}", path.parent.name)
    return path.parent.name if is_hm3d else str(path)


def _drawbacks(handle: str) -> tuple[bool, bool, bool]:
    """Annotations are downloaded for each split apart, so one copy may lack them."""
    path = Path(handle)
    return (
        ".semantic." in path.name,
        not path.with_name(f"{_stem(path)}.semantic.txt").is_file(),
        path.parent.parent.name in _REPEATING_FOLDERS,
    )


def _distinct_names(paths: list[Path]) -> list[str]:
    """Names different scenes by their files, or by their folders where the files' names clash."""
    stems = [_stem(path) for path in paths]
    counts = Counter(stems)
    if len(counts) == len(paths):
        return stems
    root = os.path.commonpath(paths)
    inner = [path.relative_to(root) for path in paths]
    # Replica's scenes are files of one name, each in a folder of its own.
    folders = [path.parts[0].partition(".")[0] for path in inner]
    if len(set(folders)) == len(paths):
        return folders
    return [
        stem if counts[stem] == 1 else path.as_posix()
        for stem, path in zip(stems, inner, strict=True)
    ]
