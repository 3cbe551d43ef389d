"""What a user may ask of how houses are drawn."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

FLAT, TEXTURED = LOOKS = ("flat", "textured")


class Appearance(NamedTuple):
    """The flags --furniture, --look and --textures. They are also options of our simulators."""

    furniture: str | Path | None = None
    """A folder of models, or a Sweet Home 3D library."""
    look: str | None = None
    """By default a house is flat, unless it has a design of its own or `textures` are given."""
    textures: str | Path | None = None
    """A folder of photographs, or a Sweet Home 3D library."""

    @classmethod
    def among(cls, flags: dict[str, Any]) -> Appearance:
        return cls(*map(flags.get, cls._fields))

    @property
    def options(self) -> dict[str, Any]:
        """Those that were given."""
        return {name: value for name, value in self._asdict().items() if value}

    def with_whole_paths(self) -> Appearance:
        """A trace keeps the paths, and may be replayed from another folder."""
        furniture, textures = (
            Path(os.path.abspath(os.path.expanduser(str(path)))) if path else None
            for path in (self.furniture, self.textures)
        )
        return Appearance(furniture, self.look and str(self.look).strip().lower(), textures)


USUAL = Appearance()
