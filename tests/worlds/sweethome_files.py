"""Small Sweet Home 3D files, written as the program writes them. Lengths are centimetres."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import trimesh
from PIL import Image


def zipped(path, entries):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def png(*colors):
    """Upright stripes."""
    stream, small = io.BytesIO(), Image.fromarray(np.array([colors], np.uint8))
    small.resize((32, 32), Image.Resampling.NEAREST).save(stream, "PNG")
    return stream.getvalue()


def obj(*parts, library=""):
    """Each part is a material's name, and a mesh or a box's two corners. Its front is +z."""
    lines, first = [f"mtllib {library}"] if library else [], 1
    for material, shape in parts:
        mesh = shape if isinstance(shape, trimesh.Trimesh) else trimesh.creation.box(bounds=shape)
        lines += [f"g {material}", f"usemtl {material}"]
        lines += [f"v {x} {y} {z}\nvt {x} {y}" for x, y, z in mesh.vertices]
        lines += ["f " + " ".join(f"{at}/{at}" for at in face) for face in mesh.faces + first]
        first += len(mesh.vertices)
    return "\n".join(lines)


CUBE = obj(("white", [(0, 0, 0), (1, 1, 1)]))
SOFA = obj(
    ("red", [(0, 0, 0), (2, 0.5, 1)]),
    ("red", [(0, 0.5, 0), (2, 1, 0.2)]),
    ("lime", [(1.8, 0.1, 1), (2, 0.4, 1.01)]),
)
"""Red, with a green tag on the right of its front, as it is seen from there."""


def element(tag, inner="", **attributes):
    written = " ".join(f"{key}='{value}'" for key, value in attributes.items())
    return f"<{tag} {written}>{inner}</{tag}>"


def room(left, top, right, bottom, inner="", **attributes):
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    points = "".join(element("point", x=x, y=y) for x, y in corners)
    return element("room", inner + points, **attributes)


def wall(x0, y0, x1, y1, inner="", **attributes):
    sizes = {"thickness": 10, "height": 250, "wallAtStart": "w", "wallAtEnd": "w"} | attributes
    return element("wall", inner, xStart=x0, yStart=y0, xEnd=x1, yEnd=y1, **sizes)


def walls_round(left, top, right, bottom, **attributes):
    """Clockwise on the plan, so that their right sides are indoors."""
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return "".join(wall(*corners[at - 1], *corners[at], **attributes) for at in range(4))


def piece(name, x, y, inner="", tag="pieceOfFurniture", **attributes):
    usual = {"model": "cube", "width": 60, "depth": 60, "height": 80, "creator": "A maker"}
    return element(tag, inner, name=name, x=x, y=y, **usual | attributes)


def door(x, y, name="Door", **attributes):
    sizes = {"width": 90, "depth": 12, "height": 205} | attributes
    return piece(name, x, y, tag="doorOrWindow", **sizes)


def home(path, *parts, **entries):
    xml = f"<?xml version='1.0'?><home version='7000' wallHeight='250.0'>{''.join(parts)}</home>"
    return zipped(path, {"Home.xml": xml, "cube": CUBE, "sofa": SOFA, **entries})
