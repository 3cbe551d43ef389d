"""Whose models and photographs a picture of a house shows. Most of their licences ask for this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mteqa.files.text import printable
from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.design import Finish
from mteqa.worlds.rendering.house_mesh import sun_of
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.rendering.shell import shell_of


def makers_shown(house: House, renderer: Renderer) -> list[str]:
    """In alphabetical order. A house of our own shapes and patterns has none."""
    if not (house.design or renderer.furniture or renderer.appearance.textures):
        return []
    return sorted(set(filter(None, _makers(house, renderer))))


def credit_line(makers: list[str]) -> str:
    """A library is named once, after all of its makers.

    >>> credit_line(["A (Kit)", "B (Kit)", "Scopia"])
    'Models and textures by A, B (Kit); Scopia.'
    """
    by_library = defaultdict(list)
    for maker in makers:
        person, bracket, library = (
            maker.rpartition(" (") if maker.endswith(")") else (maker, "", "")
        )
        by_library[bracket + library if person else ""].append(person or maker)
    groups = [", ".join(people) + library for library, people in by_library.items()]
    return printable(f"Models and textures by {'; '.join(groups)}.") if makers else ""


def _makers(house: House, renderer: Renderer) -> Iterator[str]:
    from mteqa.worlds.rendering.shapes.dressing import swatch_of
    from mteqa.worlds.rendering.shell.dressing import swatch_for

    pieces = [prop.piece for prop in house.design.props] if house.design else []
    is_textured, choices = (
        renderer.is_textured(house),
        renderer.furnisher(house).choices(house.objects),
    )
    swatches = renderer.swatches.for_house(house)
    for item, (candidate, how) in zip(house.objects, choices, strict=True):
        if piece := candidate.piece if candidate else item.piece:
            pieces.append(piece)
        elif is_textured and not how and (swatch := swatch_of(item, swatches)):
            yield swatch.maker
    yield from (piece.asset.maker for piece in pieces)
    finishes: list[Finish] = [finish for piece in pieces for _, finish in piece.finishes]
    yield from (finish.picture.asset.maker for finish in finishes if finish.picture)
    for coat in set(shell_of(house, sun_of(house), True, False).coats) if is_textured else ():
        if coat.picture:
            yield coat.picture.asset.maker
        elif swatch := swatch_for(coat, swatches):
            yield swatch.maker
