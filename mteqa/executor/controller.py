"""The controller: it lets a navigator walk until SELECT says that the target is found."""

from __future__ import annotations

from mteqa.executor.calls import STOP, as_decision, as_move
from mteqa.executor.context import Context
from mteqa.executor.episode import Status
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Selection, Unknown

SLOTS = NAVIGATE, SELECT = ("navigate", "select")


def transition(fires: bool, action: str, steps_left: int) -> Status:
    """The state after SELECT has been asked and the navigator has proposed an action."""
    if fires:
        return Status.SELECTED
    if action == STOP:
        return Status.STOPPED
    return Status.SEARCHING if steps_left else Status.TIMED_OUT


def search(context: Context) -> Coroutine[Selection | Unknown]:
    """The procedure of nav_room and nav_object."""
    decision = announced = None
    while True:
        # The navigator goes first, so that an oracle can announce its key pose.
        reply = yield from context.ask(NAVIGATE)
        if isinstance(reply, Unknown):
            return reply
        move, proposed_at = as_move(reply, context.simulator.actions), len(context.actions)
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
            phrase, *room = context.args
            within, walk = room[0] if room else None, tuple(context.actions)
            return Selection(
                context.op, phrase, decision.fires, walk, within, tuple(context.states)
            )
        yield from context.act(move.action)
        decision = None
