"""From a task in words, such as "put all the books on the sofa", to its goal."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mteqa.dsl.lexicon import canonical, is_known
from mteqa.errors import InputError, did_you_mean
from mteqa.tasks.chores.definitions import Definitions, name_of
from mteqa.tasks.chores.goals import Goal
from mteqa.worlds.things.kinds import WHOLES

_IDLE = re.compile(r"\b(?:a|an|the|some|any|please|me)\b(?! of\b)|\(s\)|[.!,]")
_PLACES = "on|in|onto|into"


def _plain(text: str) -> str:
    return " ".join(_IDLE.sub(" ", text.lower()).replace("all of ", "all ").split())


def _readings(text: str, definitions: Definitions) -> Iterator[tuple[int, str, list[str]]]:
    """Each with the length of the fixed words that it matched."""
    for name, task in definitions.by_name.items():
        count = task.integer("task_nparams", 0)
        for phrase in map(_plain, [name, task.text("desc"), *map(str, task.entries("phrases"))]):
            parts = re.split(r"#(\d+)s?\b", phrase)
            numbers, words = list(map(int, parts[1::2])), parts[::2]
            # A parameter between two others is a preposition.
            between = (at > 0 and words[at] == " " == words[at + 1] for at in range(len(numbers)))
            holes = [f"({_PLACES})" if each else "(.+?)" for each in between]
            pattern = "".join(re.escape(a) + b for a, b in zip(words, [*holes, ""], strict=True))
            if set(numbers) == set(range(count)) and (found := re.fullmatch(pattern, text)):
                given = dict(zip(numbers, found.groups(), strict=True))
                params = [canonical(given[at]) for at in range(count)]
                yield len("".join(words)), name, params


def goal_for(text: str, definitions: Definitions) -> Goal:
    """In one of a definition's phrases, or by its name, as in "Clean X(mug)"."""
    if (call := re.fullmatch(r"\s*([^()]+)\((.*)\)\s*", text)) and definitions.named(call[1]):
        goal = definitions.goal(call[1], [e.strip() for e in call[2].split(",") if e.strip()])
    elif readings := list(_readings(_plain(text[:500]), definitions)):
        goal = definitions.goal(*max(readings, key=lambda each: each[0])[1:])
    else:
        known = [each.text("desc") for each in definitions.by_name.values()]
        hint = did_you_mean(text, known)
        raise InputError(
            f'"{text}" is not a task.{hint}\nThe tasks are: {" ".join(known)}\n'
            'Or give a name with its parameters, as in "Clean X(mug)".'
        )
    for name in (each for need in goal.needs() for each in need.kinds[:1] if len(need.kinds) == 1):
        if not (is_known(name_of(name)) or name in WHOLES):
            raise InputError(f'"{goal.text}" needs a "{name}", and there is no such kind of thing.')
    return goal
