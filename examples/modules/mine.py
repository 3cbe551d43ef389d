"""Modules of one's own. Bind one with, for instance:

--use nav_room.navigate=examples/modules/mine.py:Bumper,turn=right
"""

import mteqa


class Bumper:
    """Walks straight on, and turns when a wall is near or was hit."""

    slots = ("navigate",)
    sensors = ("depth", "collision")
    resolution = 16

    def __init__(self, turn="left"):
        self.turn = turn

    def batch(self, calls):
        return [self.turn if self.blocked(call) else "forward" for call in calls]

    def blocked(self, call):
        return call.observation["collision"] or call.observation["depth"][8, 8] < 0.6


@mteqa.module(sensors=["rgb"], slots=["query"])
def light_or_dark(call):
    """Knows two colours, and reads them from the middle of the selected frame."""
    selection, attribute = call.args
    if attribute != "color":
        return mteqa.Unknown(f"it cannot read {attribute}")
    brightness = selection.view["rgb"][28:44, 24:40].mean()
    return mteqa.Reading("white" if brightness > 128 else "black", confidence=0.6)
