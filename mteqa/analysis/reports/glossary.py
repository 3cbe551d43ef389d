"""What the terms and marks on a page mean. A run's page explains only those that it uses."""

from __future__ import annotations

import re

from mteqa.analysis.diagnosis.failures import Cause

EPISODE_TERMS = [
    ("step", "One action. Steps are counted from the spawn, through the whole episode."),
    (
        "SELECT",
        "The decision that a search has found its target. Each bar under the frame is its score "
        "at one step, in its instruction's colour. It fires above the dashed line.",
    ),
    ("value, truth", "What an instruction gave, and what the house's annotations give for it."),
    ("first failure", "The first instruction whose value is wrong. It has an orange edge."),
    ("pink box", "Where the true target is in a frame."),
    ("pale frame", "An earlier frame, shown because this step's own was left out."),
    ("privileged", "The slots whose modules were handed ground truth."),
]

_RUN_TERMS = {
    "blame": "The part of the gap that is put down to a suspect. The parts add up to the gap.",
    "suspect": "Something that could be mended: a slot's module, the parser, the perceiver, a "
    "noisy sensor, a part of a memory, or the data's labels. Its oracle is its perfect version.",
    "gap": "The score with oracles everywhere, less the agent's own.",
    "perceive": "The module that turns frames into detections.",
    "matching": "The map's decision of which detections are the same object.",
    "odometry": "The sensor that says how far the body has moved.",
    "labels": "Answers in the data that the house's annotations contradict.",
    "mixing": "A loss that arises only when oracles and the agent's own modules work together.",
    "only it repaired": "The score with an oracle in that slot alone. Gain is the rise from that.",
    "only it learned": "The score with oracles in every other slot. Loss is the fall from that.",
    "p": "The chance that some slice would look as bad if the loss were spread at random.",
    "95% interval": "From resampling the houses, since episodes in one house are alike.",
    "accuracy": "The share of questions that were answered rightly. Unknown counts as wrong.",
    "forced": "Accuracy in which unknown counts as a guess: a half, for yes or no.",
    "unknown": "The agent gave no answer.",
    "right by luck": "The answer is right, although an instruction failed.",
    "easy": "The oracle needs under 25 steps. Medium is up to 70, and hard is more.",
    "calibration error": "How far the agent's confidence is from its accuracy, on average.",
    "IoU ratio": "How well an object fills the middle of the view, as a share of its best view.",
    "SPL": "Success, times the fewest steps possible over the steps that were taken.",
    "weighted": "Each episode is scaled by the oracle's steps over the agent's, and counts in "
    "proportion to the oracle's steps, as in TEACh.",
    "goal conditions": "The share of a task's unmet conditions that the agent met.",
    "kept": "Questions whose answers the agent used, since they made it surer.",
    "goal progress": "Metres by which the walk ended nearer the goal than it began.",
    "ed s": "The overlap of the names in a description with the house's, times the share explored.",
    "precision": "The share of a description's claims that are true.",
    "privileged": "The slots whose modules were handed ground truth.",
    "first failure": "The first instruction whose value is not what the annotations give.",
    Cause.NEVER_ENTERED: "A search ended without ever being in its target's room.",
    Cause.NEVER_SAW: "A search was in the room, but never had a good view of its target.",
    Cause.WALKED_PAST: "A search had a good view, or was in the room, and went on.",
    Cause.TOO_EARLY: "SELECT fired before the target was in view, or on a poor view of it.",
    Cause.WRONG_THING: "SELECT fired on another object, or put one too many in a set.",
    Cause.MISSED: "A search for a set left one out.",
    Cause.MISREAD: "A colour, size, place or count was wrong, although the right thing was found.",
    Cause.COMPARISON: "A result does not follow from its operands.",
    Cause.GAVE_UP: "A module replied unknown.",
    Cause.CRASHED: "A module raised an error, or replied with the wrong type.",
    Cause.LABEL: "Every instruction is sound, but the data's answer is not the house's.",
}


def terms_in(text: str) -> list[tuple[str, str]]:
    """Each term that a page's text uses, with its meaning."""
    return [
        (str(term), meaning)
        for term, meaning in _RUN_TERMS.items()
        if re.search(rf"\b{re.escape(term)}\b", text, re.IGNORECASE)
    ]
