"""A new benchmark: go to an object, and stop where it is in view. It is scored by success and SPL.

mteqa eval --task examples/tasks/object_navigation.py:ObjectNavigation --out runs/objects
mteqa eval seed:0..9 --task examples/tasks/object_navigation.py:ObjectNavigation --agent oracle
"""

from collections import Counter
from random import Random

import mteqa


class ObjectNavigation(mteqa.Task):
    metrics = ("success", "spl", "distance")

    def __init__(self, data="seed:700..709", per_house=4):
        """`data` is the command's first argument. Options follow the name, as in ",per_house=8"."""
        self.houses, self.per_house = mteqa.house_names(data), per_house

    def samples(self):
        for name in self.houses:
            objects = mteqa.load_house(name).objects
            counts = Counter(item.category for item in objects)
            targets = [item for item in objects if counts[item.category] == 1 and item.volume > 0.1]
            for item in targets[: self.per_house]:
                yield mteqa.Sample(f"{name}/{item.category}", name, data=item.id)

    def episode(self, sample, world, seed):
        house = world.open_place(sample.house)
        target = house.objects[sample.data]
        spawn = world.spawn(house, Random(f"{seed}/{sample.id}"))
        route = world.planner(house).route(spawn, target)
        if route is None:
            raise mteqa.Infeasible(f"The {target.category} cannot be reached.")
        program = mteqa.parse(f'nav_object("{target.category}")')
        expected = {"target": target.id, "fewest_steps": len(route.actions)}
        return mteqa.Episode(program, house, spawn, expected=expected)

    def score(self, trace, world):
        house, expected = trace.episode.place, trace.episode.expected
        planner, target = world.planner(house), house.objects[expected["target"]]
        pose = trace.states[-1].pose
        success = trace.answer is not None and planner.view(pose, target).visible
        fewest = max(expected["fewest_steps"], 1)
        return {
            "success": success,
            "spl": success * fewest / max(trace.steps, fewest),
            "distance": planner.distance(pose, target),
        }
