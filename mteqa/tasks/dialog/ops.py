"""The language of dialog navigation."""

from __future__ import annotations

from mteqa.dsl.language import SEARCH, Language
from mteqa.dsl.types import BOOL
from mteqa.executor.context import Context
from mteqa.executor.dialog import ASK, HINT, Dialog, at_once, task_op
from mteqa.executor.episode import Status
from mteqa.executor.replies import as_value
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Unknown, Value


def _guess(context: Context) -> Coroutine[Value]:
    chosen = as_value((yield from context.ask("guess")), BOOL, ())
    if not (isinstance(chosen, Reading) and chosen.value):
        context.status = Status.UNKNOWN
        return Unknown("the navigator did not guess")
    state = context.states[-1]
    return Reading(state.pose.viewpoint in state.quest.goals)


LANGUAGE = Language().extend(
    HINT,
    task_op(
        "said",
        "(Dialog, navigator/oracle, Text) -> Dialog",
        "With one more turn of a recorded dialog.",
        (),
        at_once(Dialog.saying),
    ),
    ASK,
    task_op("interpret", "(Dialog) -> Plan", "Write the instructions that come next."),
    task_op("follow", "(Dialog) -> Room", "Walk as far as a dialog leads.", SEARCH),
    task_op(
        "turn", "(left/right/around) -> Bool", "Take the next way that leads off to that side."
    ),
    task_op("go_ahead", "(Length) -> Bool", "Keep going for some metres."),
    task_op("go_past", "(Name) -> Bool", "Go on until an object or a room has been reached."),
    task_op("climb", "(up/down) -> Bool", "Find the stairs, and take them."),
    task_op(
        "find", "(Name, Length) -> Room", "Look for the target, for some metres at most.", SEARCH
    ),
    task_op(
        "guess",
        "(Room) -> Bool",
        "If the navigator chooses to guess, whether this is the goal room.",
        ("guess",),
        _guess,
    ),
)
