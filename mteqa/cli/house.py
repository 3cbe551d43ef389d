"""mteqa house"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mteqa.cli import options
from mteqa.cli.output import Output, command
from mteqa.errors import InputError
from mteqa.files.outputs import fresh
from mteqa.files.text import printable
from mteqa.worlds.rendering.appearance import Appearance

if TYPE_CHECKING:
    from mteqa.worlds.house.annotations import House
    from mteqa.worlds.simulators.house_simulator import HouseSimulator

_PICTURES = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


@command
@click.argument("name", metavar="H")
@click.option("--picture", metavar="F.png", type=options.PATH, help="Draw a plan and a few views.")
@click.option(
    "--export", metavar="DIR", type=options.PATH, help="Add it to a Habitat scene dataset there."
)
@options.overwrite
@options.world
def house(
    name: str, picture: Path | None, export: Path | None, overwrite: bool, **flags: Any
) -> Output:
    """List a house's rooms and objects, draw it, or export it.

    H is seed:7, house.yaml, home.sh3d, house.json, houses.jsonl.gz#12 or habitat:SCENE.
    """
    from mteqa.worlds.sources import fingerprint

    if picture is not None and picture.suffix.lower() not in _PICTURES:
        raise InputError(f"{picture}: a picture's name ends in {' or '.join(_PICTURES)}.")
    picture = picture and fresh(picture, picture.suffix.lower(), overwrite)
    loaded = house_from(name, flags)
    data = {"name": loaded.name, "hash": fingerprint(loaded), **_contents(loaded)}
    lines = [_listing(loaded)]
    if loaded.design and loaded.design.left_out:
        data["left_out"] = list(loaded.design.left_out)
        lines += ["Left out:", *(f"  {printable(each)}" for each in loaded.design.left_out)]
    if picture or export or Appearance.among(flags).options or flags["simulator"]:
        simulator = simulator_from(loaded, flags)
        if simulator.renderer.furniture is not None:
            data["furniture"] = _models(loaded, simulator)
            lines.append(_furnishing(data["furniture"]))
        if export is not None:
            from mteqa.worlds.simulators.habitat.export import CONFIG, export_house

            scene = export_house(loaded, export, simulator.renderer, overwrite)
            data["export"] = {"scene_dataset": str(export / CONFIG), "scene": scene}
            lines.append(f"Exported as --scene-dataset {export / CONFIG} --house habitat:{scene}")
        if picture is not None:
            _draw(loaded, simulator, picture)
            lines.append(f"Drawn in {picture}")
    return Output(data, "\n".join(lines))


def _draw(house: "House", simulator: "HouseSimulator", path: Path) -> None:
    from mteqa.files.atomic import replacing
    from mteqa.worlds.picture import house_picture

    picture = house_picture(house, simulator)
    with replacing(path) as stream:
        picture.save(stream, _PICTURES[path.suffix.lower()])


def _models(house: "House", simulator: "HouseSimulator") -> dict[str, Any]:
    renderer = simulator.renderer
    assert renderer.furniture is not None
    return {
        "models": [
            chosen and chosen.name for chosen, _ in renderer.furnisher(house).choices(house.objects)
        ],
        "unmatched_files": list(renderer.furniture.unmatched),
    }


def _furnishing(found: dict[str, Any]) -> str:
    models, unmatched = found["models"], found["unmatched_files"]
    text = f"{sum(map(bool, models))} of the {len(models)} objects have a model."
    if unmatched:
        more = f" and {len(unmatched) - 8} more" if len(unmatched) > 8 else ""
        text += f" No kind of object is named by {', '.join(unmatched[:8])}{more}."
    return printable(text)


def _contents(house: "House") -> dict[str, Any]:
    kept = ("id", "category", "room", "color", "center", "size", "yaw", "volume", "parent")
    return {
        "rooms": [
            {"id": room.id, "type": room.type, "area": room.area, "outline": room.outline}
            for room in house.rooms
        ],
        "objects": [
            {key: getattr(item, key) for key in (*kept, "enclosed", "estimated", "has_color")}
            for item in house.objects
        ],
    }


def _listing(house: "House") -> str:
    from textwrap import fill

    counted = (len(house.rooms), "room"), (len(house.objects), "object")
    rooms, objects = (f"{count} {noun}{'s' * (count != 1)}" for count, noun in counted)
    lines = [f"{printable(house.name)}: {rooms}, {objects}"]
    for room in house.rooms:
        counts = Counter(item.category for item in house.objects if item.room == room.id)
        names = [name if n == 1 else f"{name} ({n})" for name, n in sorted(counts.items())]
        lines.append(f"{room.type}, {room.area:.1f} m²")
        lines.append(
            fill(", ".join(names) or "empty", 96, initial_indent="  ", subsequent_indent="  ")
        )
    return "\n".join(lines)


def house_from(name: str, flags: dict[str, Any]) -> "House":
    from mteqa.worlds.sources import load_house

    return load_house(name, flags["assets"], flags["scene_dataset"])


def simulator_from(house: "House", flags: dict[str, Any]) -> "HouseSimulator":
    """One of our own, since these commands draw from poses where no body could stand."""
    from mteqa.errors import InputError
    from mteqa.worlds.simulators.house_simulator import HouseSimulator
    from mteqa.worlds.simulators.loading import default_for, open_simulator

    spec = flags["simulator"] or default_for(house.scan is not None)
    simulator = open_simulator(spec, **Appearance.among(flags).options)
    if not isinstance(simulator, HouseSimulator):
        raise InputError(f"This command draws with builtin or habitat, and not with {spec}.")
    return simulator
