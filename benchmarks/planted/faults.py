"""The kinds of fault that are planted. Most spoil the reply of a healthy module."""

import re
from random import Random

import numpy as np
from attrs import evolve

import mteqa
from mteqa.modules.mapper.memory import Map

COMMON = (
    "sofa",
    "bed",
    "sink",
    "mirror",
    "toilet",
    "fridge",
    "television",
    "pillow",
    "lamp",
    "box",
)


class Spoilt:
    """A healthy module, whose replies go through `spoil(call, reply, strength)`."""

    def __init__(self, healthy, spoil, strength):
        self.healthy, self.spoil, self.strength = healthy, spoil, strength

    def __getattr__(self, name):
        return getattr(self.healthy.target, name)

    def batch(self, calls):
        pairs = zip(calls, self.healthy(list(calls)), strict=True)
        return [self.spoil(call, reply, self.strength) for call, reply in pairs]


class Planted:
    """Each module of an agent, spoilt. It is bound to the one slot that is to be broken."""

    def __init__(self, agent, spoil, strength):
        self.sources = [binding.source for binding in agent.own]
        self.spoil, self.strength = spoil, strength

    def module_for(self, op, slot):
        found = [bound for each in self.sources if (bound := each.module_for(op, slot))]
        return Spoilt(found[-1], self.spoil, self.strength) if found else None


def stops_early(call, move, steps):
    return mteqa.STOP if call.step >= steps else move


def circles(call, move, steps):
    return "left" if call.step >= steps else move


def shuns_rooms(call, move, room_types):
    return mteqa.STOP if call.phrase in room_types.split("+") else move


def eager(call, decision, chance):
    return True if call.rng.random() < chance else decision


def late(call, decision, chance):
    is_missed = isinstance(decision, mteqa.Decision) and call.rng.random() < chance
    return evolve(decision, score=0.0) if is_missed else decision


def _is_no_value(reply):
    return isinstance(reply, mteqa.Steps | mteqa.Unknown)


def biased(call, reading, chance):
    """It says gray of any colour, and one size of any thing."""
    if _is_no_value(reading) or call.rng.random() >= chance:
        return reading
    return {"color": "gray", "size": 1.0}.get(call.args[1], reading)


def wrong_on_categories(call, reading, count):
    if _is_no_value(reading) or call.phrase not in COMMON[:count]:
        return reading
    return mteqa.Unknown(f"it cannot read a {call.phrase}")


def reverses(call, reading, chance):
    if not isinstance(reading, mteqa.Reading) or call.rng.random() >= chance:
        return reading
    return not reading.value


def mislabels(call, percept, share):
    """Some categories, always the same ones, are taken for each other."""
    order = np.arange(len(percept.names))
    confused = Random(0).sample(list(order), int(share * len(order)))
    order[confused] = np.roll(confused, 1)
    return evolve(percept, categories=percept.categories[:, order])


def misses_small_things(call, percept, cubic_metres):
    is_small = percept.boxes.log_sizes.sum(axis=1) < np.log(cubic_metres)
    return evolve(percept, confidences=np.where(is_small, 0, percept.confidences))


def drops_rooms(chance):
    def parse(question):
        program = str(mteqa.parse(str(question)))
        if question.rng.random() >= chance:
            return program
        return re.sub(r'nav_object\(("[^"]+"), \w+\)', r"nav_object(\1)", program)

    return parse


def merges_neighbours(metres):
    """A map that takes a detection for whichever object is nearest, within some distance."""

    class Merging(Map):
        def match(self, new, objects, lens):
            if self.true_ids is not None:
                return super().match(new, objects, lens)
            found, first = np.full(new, -1, np.int32), self.instances.count
            for row in range(first, first + new):
                if not self.instances.is_too_poor(row):
                    away = np.linalg.norm(self.table[:, :3] - self.instances.table[row, :3], axis=1)
                    nearest = int(away.argmin()) if len(away) and away.min() < metres else -1
                    found[row - first] = self.instances.adopt(row, nearest)
            return found

    return Merging


def with_wrong_labels(dataset, chance):
    rng, other = Random(0), {"yes": "no", "no": "yes"}
    questions = (
        evolve(each, answer=other[each.answer]) if rng.random() < chance else each
        for each in dataset.questions
    )
    return evolve(dataset, questions=tuple(questions))
