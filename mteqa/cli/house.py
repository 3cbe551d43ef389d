"""mteqa house"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command, printable
from mteqa.errors import InputError

if TYPE_CHECKING:
    from mteqa.worlds.house import House

_PICTURES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


@command
@click.argument("name", metavar="H")
@click.option("--picture", metavar="F.png", type=options.PATH, help="Draw a plan and a few views.")
@options.assets
def house(name: str, picture: Path | None, assets: Path | None) -> Output:
    """List a house's rooms and objects, and draw it.

    H is seed:7, house.yaml, house.json or houses.jsonl.gz#12.
    """
    from mteqa.worlds.sources import fingerprint, load_house

    loaded = load_house(name, assets)
    text = _listing(loaded)
    if picture is not None:
        _draw(loaded, picture)
        text += f"\nDrawn in {picture}"
    return Output({"name": loaded.name, "hash": fingerprint(loaded), **_contents(loaded)}, text)


def _draw(house: "House", path: Path) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise InputError(f"{path}: a picture's name ends in {' or '.join(_PICTURES)}.")
    from mteqa.files.atomic import replacing
    from mteqa.worlds.picture import house_picture

    picture = house_picture(house)
    with replacing(path) as stream:
        picture.save(stream, _PICTURES[path.suffix.lower()])


def _contents(house: "House") -> dict[str, Any]:
    kept = ("id", "category", "room", "color", "center", "size", "yaw", "volume", "parent")
    return {
        "rooms": [
            {"id": room.id, "type": room.type, "area": room.area, "outline": room.outline}
            for room in house.rooms
        ],
        "objects": [
            {key: getattr(item, key) for key in (*kept, "enclosed", "estimated")}
            for item in house.objects
        ],
    }


def _listing(house: "House") -> str:
    from textwrap import fill

    lines = [f"{printable(house.name)}: {len(house.rooms)} rooms, {len(house.objects)} objects"]
    for room in house.rooms:
        counts = Counter(item.category for item in house.objects if item.room == room.id)
        names = [name if n == 1 else f"{name} ({n})" for name, n in sorted(counts.items())]
        lines.append(f"{room.type}, {room.area:.1f} m²")
        lines.append(
            fill(", ".join(names) or "empty", 96, initial_indent="  ", subsequent_indent="  ")
        )
    return "\n".join(lines)
