"""The units that amounts can be asked for in."""

from mteqa.dsl.types import AREA, LENGTH, VOLUME

_FOOT = 0.3048

UNITS = {
    LENGTH: {
        "meters": 1.0,
        "centimeters": 0.01,
        "millimeters": 0.001,
        "feet": _FOOT,
        "inches": _FOOT / 12,
    },
    AREA: {"square_meters": 1.0, "square_centimeters": 1e-4, "square_feet": _FOOT**2},
    VOLUME: {
        "cubic_meters": 1.0,
        "cubic_centimeters": 1e-6,
        "liters": 0.001,
        "cubic_feet": _FOOT**3,
    },
}
"""For each type, how much of its own unit each of these is."""
