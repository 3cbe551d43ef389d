"""The controller: it lets a navigator walk until SELECT says that the target is found."""

from __future__ import annotations

from mteqa.dsl.language import NAVIGATE, SELECT
from mteqa.dsl.types import SETS
from mteqa.executor.asking import deliberate
from mteqa.executor.calls import STOP, Decision
from mteqa.executor.context import Context
from mteqa.executor.episode import Status
from mteqa.executor.replies import as_decision, as_move
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Collection, Selection, Unknown

MOST_MEMBERS = 256
"""SELECT may fire again without a step, for a second member in the same view, so this ends it."""


def transition(fires: bool, action: str, steps_left: int) -> Status:
    """The state after SELECT has been asked and the navigator has proposed an action."""
    if fires:
        return Status.SELECTED
    if action == STOP:
        return Status.STOPPED
    return Status.SEARCHING if steps_left else Status.TIMED_OUT


def search(context: Context) -> Coroutine[Selection | Collection | Unknown]:
    """The procedure of an op with the slots navigate and select."""
    return _gather(context) if context.signature.result in SETS else _leg(context)


def _leg(context: Context) -> Coroutine[Selection | Unknown]:
    decision: Decision | None = None
    announced, start = None, len(context.actions)
    while True:
        # The navigator goes first, so that an oracle can announce its key pose.
        reply = yield from deliberate(context, NAVIGATE)
        if isinstance(reply, Unknown):
            return reply
        move, proposed_at = as_move(reply, context.possible_actions), len(context.actions)
        if decision is None or move.key_pose != announced:
            announced = move.key_pose
            reply = yield from context.ask(SELECT, move.key_pose)
            if isinstance(reply, Unknown):
                return reply
            decision = as_decision(reply)
            context.scores.append((len(context.actions), decision.score))
            if len(context.actions) != proposed_at and not decision.fires:
                continue  # `select` moved the body, so the proposal is stale.
        context.status = transition(decision.fires, move.action, context.steps_left)
        if context.status is not Status.SEARCHING:
            context.completeness = move.confidence
            return context.selection(start, decision.fires, decision.features)
        yield from context.act(move.action)
        decision = None


def _gather(context: Context) -> Coroutine[Collection | Unknown]:
    """A leg for each member. The navigator's STOP says that there are no more."""
    while len(context.found) <= MOST_MEMBERS:
        member = yield from _leg(context)
        if isinstance(member, Unknown):
            return member
        if context.status is Status.TIMED_OUT:
            return Unknown(f"the steps ran out before every {member.phrase} was found")
        if context.status is Status.STOPPED:
            context.status = Status.DONE
            return Collection(member.phrase, tuple(context.found), context.completeness)
        context.found.append(member)
    return Unknown(f"SELECT fired more than {MOST_MEMBERS} times for one set")
