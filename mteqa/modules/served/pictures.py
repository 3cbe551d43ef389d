"""What a model is shown."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Sequence

from PIL import Image

from mteqa.worlds.simulator import Observation

_THUMBNAIL = 192


def picture_of(seen: Observation) -> Image.Image:
    """A recording's frame keeps its own proportions."""
    if (frame := seen.get("frame")) is None:
        return Image.fromarray(seen["rgb"])
    return Image.fromarray(frame.pictures(seen["rgb"][..., 0].size).rgb)


def at_most(pictures: Sequence[Image.Image], count: int) -> list[Image.Image]:
    """Some servers take only so many pictures in a request. More than that become one sheet."""
    return list(pictures) if len(pictures) <= count else [sheet_of(pictures)]


def sheet_of(pictures: Sequence[Image.Image], columns: int | None = None) -> Image.Image:
    """Row by row."""
    (width, height), columns = pictures[0].size, columns or math.ceil(math.sqrt(len(pictures)))
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new("RGB", (min(columns, len(pictures)) * width, rows * height))
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (number % columns * width, number // columns * height))
    return sheet


def data_url(picture: Image.Image, quality: int = 90) -> str:
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=quality)
    return f"data:image/jpeg;base64,{base64.b64encode(stream.getvalue()).decode()}"


def thumbnail_url(picture: Image.Image) -> str:
    small = picture.copy()
    small.thumbnail((_THUMBNAIL, _THUMBNAIL))
    return data_url(small, 70)
