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


def color_name(written: str) -> str:
    """The spelling of COLORS, whether or not the colour is one of them."""
    return written.strip().casefold().replace("grey", "gray")
