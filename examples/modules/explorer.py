"""A navigator that heads for the deepest part of its view, which is often a doorway."""

import mteqa


@mteqa.module(sensors=["depth", "collision"], resolution=15, slots=["navigate"])
def explorer(call):
    horizon = call.observation["depth"][7]
    left, ahead, right = horizon.reshape(3, 5).max(axis=1)
    if call.observation["collision"] or horizon[7] < 0.8:
        turning = call.last_action in ("left", "right")
        return call.last_action if turning else call.rng.choice(["left", "right"])
    if call.last_action == "forward" and max(left, right) > ahead + 1:
        return "left" if left > right else "right"
    return "forward"
