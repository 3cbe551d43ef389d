"""From a guide's answer to a program, by the words that say where to go.

>>> print(plan_for(Dialog("sink").saying("oracle", "Turn left, then go up the stairs"), 10))
turn(left)
climb(up)
find("sink", 10)
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from mteqa.dsl.lexicon import canonical, is_known
from mteqa.dsl.program import quoted
from mteqa.dsl.vocabulary import STRUCTURE
from mteqa.executor.dialog import NAVIGATOR, ORACLE, Dialog

_MOST_STEPS = 7
_CLAUSES = re.compile(r"[.,;!?()]+|\b(?:and then|then|and|but|until|till|instead)\b")
_DENIED = re.compile(r"\b(?:don'?t|do not|not|never|instead of|wrong|were supp?osed?|before)\b")
_STAIRS = r"(?:st[a-z]*rs|stair\w*|steps|flights?|landing|level|floor)"
_CUES = {
    "turn(around)": r"turn(?:ed)? (?:back |all the way |your\w* )?around|behind you"
    r"|\b(?:go|turn|head|walk) back\b|(?:opposite|other) (?:way|direction)|\b180\b|retrace|u-?turn",
    "turn(left)": r"(?<!you )(?<!just )\b(?:left|lt)\b",
    "turn(right)": r"(?<!all )(?<!that's )(?<!thats )(?<!is )(?<!are )\b(?:right|rt)\b"
    r"(?! (?:in ?front|there|here|now|next|before|after|by|past|ahead|behind|away|track|room))",
    "climb(up)": rf"up ?stairs|\bup\b(?: \w+){{0,4}} {_STAIRS}|{_STAIRS}(?: \w+){{0,3}} up\b"
    r"|\bclimb|\b(?:go|going|continue|head|way|keep) up\b(?! (?:to|the hall|ahead|and))",
    "climb(down)": rf"down ?stairs|\bdown\b(?! the hall)(?: \w+){{0,4}} {_STAIRS}"
    rf"|{_STAIRS}(?: \w+){{0,3}} down\b(?! the hall)|\bdescend|\b(?:go|going|way) down$",
    "go_ahead": r"straight|strait|forward|\bahead\b|keep (?:going|walking)|continue|corridor"
    r"|in ?front of you|\bhall(?:way)?\b|\bthr(?:ough|u)\b|\bexit\b|\b(?:go|head|get) out\b"
    r"|\benter\b",
}
_YES = re.compile(r"\W*(?:y+e+(?:s|p|ah?)|ya+h?|yup|ok(?:ay)?|sure|correct)\b")
_ARRIVED = re.compile(
    r"(?:you'?re|you are|we'?re|we are)(?: \w+)? (?:there|here|in the (?:spot|goal|right room))"
    r"|\bgoal\b|(?:this|that|it)(?:'s| is| should be| will be) (?:it|the room|right here)|\bguess\b"
    r"|is there\b"
)
_ON_THE_SIDE = re.compile(r"(?:on|to) (?:the|your) (left|right)\W*$")


def steps_in(text: str) -> list[str]:
    """One for each cue and each landmark, in the order in which they are to be done."""
    clauses = _CLAUSES.split(text.lower().replace("\u2019", "'"))
    steps = [each for clause in clauses for each in _clause(clause.strip())]
    return [step for step, _ in groupby(steps)]


def _clause(clause: str) -> list[str]:
    if denied := _DENIED.search(clause):
        clause = clause[: denied.start()]
    cues = [
        (found.start(), step) for step, cue in _CUES.items() for found in re.finditer(cue, clause)
    ]
    found = sorted([*cues, *_landmarks(clause)])
    # In "the stairs on your left", the turn comes first.
    if (side := _ON_THE_SIDE.search(clause)) and found and found[-1][1] == f"turn({side[1]})":
        earlier = [step for _, step in found[:-1]]
        at = max(len(earlier) - 1, 0)
        return [*earlier[:at], found[-1][1], *earlier[at:]]
    return [step for _, step in found]


def _landmarks(clause: str) -> Iterator[tuple[int, str]]:
    words, taken = list(re.finditer(r"[a-z]+", clause)), 0
    for at, word in enumerate(words):
        pair = clause[word.start() : words[min(at + 1, len(words) - 1)].end()]
        name = next((canonical(each) for each in (pair, word[0]) if is_known(each)), None)
        if name and word.start() >= taken and name not in (*STRUCTURE, "hallway", "landing"):
            taken = word.start() + len(pair if is_known(pair) else word[0])
            yield word.start(), f"go_past({quoted(name)})"


def plan_for(dialog: Dialog, onward: float) -> str:
    """`onward` is how many metres it may look for the target after the directions end."""
    answer, question = dialog.last(ORACLE).lower(), dialog.last(NAVIGATOR).lower()
    steps = steps_in(answer)
    if _YES.match(answer) and not re.search(r"\bor\b", question):
        # "Yes, and then left" does what was asked first, unless it says that again.
        steps = [
            each for each in steps_in(question) if each not in steps and len(steps) < 2
        ] + steps
    if "stair" in answer or "steps" in answer:
        asked = [each for each in steps_in(question) if each.startswith("climb")]
        steps += asked[:1] * (
            len(asked) == 1 and not any(step.startswith("climb") for step in steps)
        )
    lines = ["go_ahead(2)" if step == "go_ahead" else step for step in steps[:_MOST_STEPS]]
    if _ARRIVED.search(answer):
        onward = min(onward, 2) * bool(steps)
    return "\n".join([*lines, f"find({quoted(dialog.target)}, {onward:g})"])
