"""The colours and the textures that a home gives its walls, floors and furniture."""

from __future__ import annotations

import math
import re
import warnings

from mteqa.errors import FileError, HouseWarning
from mteqa.files.archives import Archive
from mteqa.worlds.house.colors import Rgb
from mteqa.worlds.house.design import Finish, Picture
from mteqa.worlds.sources.homes.document import Node
from mteqa.worlds.sweethome.assets import asset_in, texture_of


def finish_of(node: Node, color_key: str, texture_key: str, archive: Archive) -> Finish | None:
    """`texture_key` is the texture's `attribute`, which a piece's or a material's lacks."""
    for texture in node.children("texture", texture_key):
        scale = texture.number("scale", 1)
        width, height = (max(scale * texture.metres(side), 0.01) for side in ("width", "height"))
        try:
            asset = asset_in(
                archive, texture.text("image"), texture.text("creator"), with_its_folder=False
            )
            red, green, blue = (round(level) for level in texture_of(asset).mean)
        except FileError as error:
            warnings.warn(f"{error} A plain colour is used.", HouseWarning, stacklevel=2)
            continue
        degrees = round(math.degrees(texture.number("angle", 0)), 3)
        return Finish(
            (red, green, blue), Picture(asset, round(width, 4), round(height, 4), degrees)
        )
    color = color_of(node.text(color_key))
    return Finish(color) if color else None


def color_of(written: str) -> Rgb | None:
    """From AARRGGBB in hexadecimal."""
    if not re.fullmatch(r"[0-9a-fA-F]{1,8}", written):
        return None
    red, green, blue = int(written, 16).to_bytes(4)[1:]
    return red, green, blue
