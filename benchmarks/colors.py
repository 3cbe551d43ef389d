"""How often an object's commonest colour, in its best view, has the name that it is annotated with.

python benchmarks/colors.py seed:0..7 --look textured
"""

import argparse
import warnings

import mteqa
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import color_shares
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("houses")
    parser.add_argument("--look")
    given = parser.parse_args()
    warnings.simplefilter("ignore", mteqa.HouseWarning)
    simulator, right = mteqa.open_simulator("builtin", look=given.look), []
    for house in map(mteqa.load_house, mteqa.house_names(given.houses)):
        for item in house.objects:
            view = item.has_color and not item.enclosed and simulator.planner(house).best_view(item)
            if view and view.pixels >= 16:
                states = simulator.reset([house], [view.pose])
                [seen] = simulator.observe(states, Sensors(frozenset({"rgb", "instances"})))
                shares = color_shares(seen["rgb"][seen["instances"] == FIRST_OBJECT + item.id])
                right.append(list(COLORS)[shares.argmax()] == item.color)
    print(f"{sum(right) / len(right):.1%} of {len(right):,} objects")


if __name__ == "__main__":
    main()
