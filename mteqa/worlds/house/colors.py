"""The named colours that an object can have: English's eleven basic colour terms."""

Rgb = tuple[int, int, int]

COLORS: dict[str, Rgb] = {
    "black": (38, 38, 42),
    "blue": (52, 98, 196),
    "brown": (124, 80, 46),
    "gray": (134, 136, 140),
    "green": (62, 148, 74),
    "orange": (236, 134, 38),
    "pink": (240, 152, 186),
    "purple": (128, 70, 168),
    "red": (196, 44, 42),
    "white": (242, 241, 236),
    "yellow": (236, 210, 62),
}


_SHADES: dict[str, tuple[Rgb, ...]] = {
    "black": ((30, 30, 32), (42, 40, 40), (34, 36, 42)),
    "blue": ((40, 66, 140), (70, 120, 184), (56, 92, 150)),
    "brown": ((104, 66, 42), (136, 98, 62), (92, 62, 46), (128, 84, 54)),
    "gray": ((120, 122, 124), (112, 116, 122), (128, 126, 122)),
    "green": ((58, 118, 60), (84, 132, 68), (50, 124, 84)),
    "orange": ((232, 122, 34), (240, 140, 44)),
    "pink": ((238, 156, 182), (236, 140, 176)),
    "purple": ((112, 66, 150), (136, 84, 170)),
    "red": ((168, 36, 38), (194, 48, 44), (150, 32, 40)),
    "white": ((244, 243, 238), (246, 244, 236), (240, 242, 244)),
    "yellow": ((234, 206, 70), (238, 218, 92)),
}


def shade_of(color: str, style: int) -> Rgb:
    """One of several shades of a named colour. The textured look paints objects in these."""
    shades = _SHADES[color]
    return shades[style // 7 % len(shades)]


def color_name(written: str) -> str:
    """The spelling of COLORS, whether or not the colour is one of them."""
    return written.strip().casefold().replace("grey", "gray")
