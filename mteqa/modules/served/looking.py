"""A served model's `look`: a free question about the best views of a thing."""

from __future__ import annotations

import re
from collections.abc import Sequence

from PIL import Image

from mteqa.executor.calls import Call, Steps
from mteqa.executor.values import BEST_VIEWS, Collection, Reading, Selection, Unknown
from mteqa.grammars.english.splitting import lettered, without_choices
from mteqa.modules.served.forms import UNKNOWN, Form, Lettered, Prose, yes_or_no
from mteqa.modules.served.model import Model
from mteqa.modules.served.pictures import picture_of
from mteqa.modules.served.words import named
from mteqa.worlds.body import FORWARD, LEFT, Body

_POLAR = re.compile(
    r"(?:^|[.?!,] )(is|are|was|were|do|does|did|has|have|can(?! you)|will)\b"
    r"(?!.*\bor\b)[^.?!]*\??$",
    re.IGNORECASE,
)
_BRIEFLY = Prose(f"Reply in a few words. If you cannot tell, reply {UNKNOWN}.")


async def look(model: Model, call: Call) -> Reading | Steps | Unknown:
    things, question = call.args
    members = list(things) if isinstance(things, Collection) else [things]
    count = model.settings.pictures
    if not call.seen and (steps := _to_better_views(call, members, count)):
        return steps
    if call.seen:
        views = list(map(picture_of, call.seen[:: -(-len(call.seen) // count)]))
    else:
        views = [
            view
            for member in members
            for view in _views_on_the_way(member)[: -(-count // len(members))]
        ]
    thing = f"each {things.phrase}" if isinstance(things, Collection) else named(things)
    return await answer_freely(model, call, "look", question, views, thing=thing)


def _to_better_views(call: Call, members: Sequence[Selection], count: int) -> Steps | None:
    """In a recording, it turns to the frames that `select` has named. In a room, it turns round."""
    if len(members) > 1:
        return None
    [thing], actions = members, list[str]()
    if BEST_VIEWS in thing.features:
        actions = list(thing.features[BEST_VIEWS][:count])
    elif thing.is_room and "frame" not in call.observation:
        is_still_there = thing.view["odometry"] == call.observation["odometry"]
        actions = [LEFT] * Body().headings if is_still_there else []
    return Steps(actions) if 0 < len(actions) <= call.steps_left else None


def _views_on_the_way(thing: Selection) -> list[Image.Image]:
    """The one that was selected, and one from farther back if the body came straight to it."""
    views = [thing.view]
    if thing.actions[-2:] == (FORWARD, FORWARD) and "frame" not in views[0]:
        views.append(thing.observations[-3])
    return list(map(picture_of, views))


async def answer_freely(
    model: Model,
    call: Call,
    template: str,
    question: str,
    views: Sequence[Image.Image],
    **values: object,
) -> Reading | Unknown:
    """With one of the question's choices, with yes or no, or else in the model's own words."""
    bare, choices = without_choices(question)
    form: Form = yes_or_no() if _POLAR.search(bare) else _BRIEFLY
    if choices:
        form, question = Lettered(choices), lettered(bare, choices)
    answer = await model.ask(call, template, form, views, question=question, **values)
    if isinstance(answer, Unknown):
        return answer
    value = (
        choices[form.options.index(answer.value)] if isinstance(form, Lettered) else answer.value
    )
    return Reading(value, answer.confidence)
