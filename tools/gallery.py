"""Draws the manual's gallery: each house in the flat look, beside the textured one.

python tools/gallery.py DATA docs/gallery.jpg

DATA is the folder of public test data. Debian's sweethome3d-furniture must be installed.
"""

import sys
import textwrap
import warnings
from pathlib import Path

from PIL import Image, ImageDraw

import mteqa
from mteqa.worlds.floorplan import INK, PAPER, font
from mteqa.worlds.picture import choose_views
from mteqa.worlds.rendering.credits import credit_line, makers_shown
from mteqa.worlds.rendering.render import Camera

WIDTH, HEIGHT, GAP, CAPTION, LINE = 360, 255, 6, 26, 15


def row(title, name, **options):
    """Two views of a house, each in both looks."""
    house, flat = mteqa.load_house(name), mteqa.open_simulator("builtin", look="flat")
    textured = mteqa.open_simulator("builtin", look="textured", **options)
    credits = textwrap.wrap(credit_line(makers_shown(house, textured.renderer)), 260)
    picture = Image.new(
        "RGB", (4 * (WIDTH + GAP) + GAP, CAPTION + HEIGHT + GAP + LINE * len(credits)), PAPER
    )
    draw = ImageDraw.Draw(picture)
    draw.text((GAP, 4), title, INK, font(16))
    for number, line in enumerate(credits):
        draw.text((GAP, CAPTION + HEIGHT + 2 + LINE * number), line, INK, font(11))
    views = choose_views(house, flat)[:2]
    for column, (view, simulator) in enumerate((v, s) for v in views for s in (flat, textured)):
        camera = Camera(2 * WIDTH, 2 * HEIGHT, 80, -14)
        [frame] = simulator.draw([house], [(view.x, 1.45, view.z, view.yaw)], camera, ["rgb"]).rgb
        picture.paste(Image.fromarray(frame).reduce(2), (GAP + column * (WIDTH + GAP), CAPTION))
    return picture


def main(data, out):
    warnings.simplefilter("ignore", mteqa.HouseWarning)
    photographs = data / "textures" / "eTeksScopia.sh3t"
    scopia = "/usr/share/sweethome3d/furniture/Scopia.sh3f"
    rows = [
        row("A generated house, seed:3", "seed:3"),
        row(
            "seed:7, with --furniture Scopia.sh3f and --textures eTeksScopia.sh3t",
            "seed:7",
            furniture=scopia,
            textures=photographs,
        ),
        row("A ProcTHOR house", data / "procthor" / "houses" / "six-rooms.json"),
        row("A designed home", data / "homes" / "1-BedroomApartment.sh3d"),
        row("A house of the val split of furnished, furnished:603", "furnished:603"),
    ]
    gallery, top = Image.new("RGB", (rows[0].width, sum(each.height for each in rows))), 0
    for each in rows:
        gallery.paste(each, (0, top))
        top += each.height
    gallery.save(out, quality=84)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
