"""From a task in words, such as "put all the books on the sofa", to its goal."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from mteqa.dsl.lexicon import canonical, is_known
from mteqa.errors import InputError, did_you_mean
from mteqa.tasks.chores.definitions import Definition, Definitions, name_of
from mteqa.tasks.chores.goals import Goal
from mteqa.worlds.simulators.things.kinds import WHOLES

_IDLE = re.compile(r"\b(?:a|an|the|some|any|please|me)\b(?! of\b)|\(s\)|[.!,]")
_LETTERS = "XYZABCDEFGHIJKLMNOPQ"
_PLACES = "on|in|onto|into"


def _plain(text: str) -> str:
    return " ".join(_IDLE.sub(" ", text.lower()).replace("all of ", "all ").split())


def _readings(text: str, definitions: Definitions) -> Iterator[tuple[int, str, list[str]]]:
    """Each with the length of the fixed words that it matched."""
    for name, task in definitions.by_name.items():
        count = task.task_nparams
        for phrase in map(_plain, [name, task.desc, *task.phrases]):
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


def _without_parameters(text: str, definitions: Definitions) -> Definition | None:
    """The first task whose name or words are just these, if it needs more."""
    for name, task in definitions.by_name.items():
        if text in map(_plain, (name, task.desc)):
            return task if task.task_nparams else None
    return None


def _holes(count: int) -> str:
    return ", ".join(_LETTERS[:count])


def goal_for(text: str, definitions: Definitions) -> Goal:
    """In one of a definition's phrases, or by its name, as in "Clean X(mug)"."""
    if (call := re.fullmatch(r"\s*([^()]+)\((.*)\)\s*", text)) and definitions.named(call[1]):
        goal = definitions.goal(
            call[1], [argument.strip() for argument in call[2].split(",") if argument.strip()]
        )
    elif bare := _without_parameters(_plain(text[:500]), definitions):
        name, count = bare.task_name, bare.task_nparams
        told = bare.comments_task_params
        what = f" ({'; '.join(map(str, told.values()))})" if isinstance(told, Mapping) else ""
        raise bare.where.error(
            f'it takes {count} parameters{what}. Write "{name}({_holes(count)})".'
        )
    elif readings := list(_readings(_plain(text[:500]), definitions)):
        goal = definitions.goal(*max(readings, key=lambda each: each[0])[1:])
    else:
        known = {
            f"{name}({_holes(each.task_nparams)})": re.sub(
                r"#(\d{1,2})",
                lambda found: _LETTERS[int(found[1]) % len(_LETTERS)],
                each.desc,
            )
            for name, each in definitions.by_name.items()
        }
        listed = "".join(f"\n  {name}: {words}" for name, words in known.items())
        hint = did_you_mean(text, known.values())
        raise InputError(f'"{text}" is not a task.{hint} By name or in words, they are:{listed}')
    for name in (kind for need in goal.needs() for kind in need.kinds[:1] if len(need.kinds) == 1):
        if not (is_known(name_of(name)) or name in WHOLES):
            raise InputError(f'"{goal.text}" needs a "{name}", and there is no such kind of thing.')
    return goal
