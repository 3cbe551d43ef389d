"""The first stage: a text's choices and instructions are taken out, and the question is left."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from string import ascii_uppercase

from attrs import evolve, frozen

from mteqa.dsl.lexicon import plural

FROM_THE_BODY = "Answer from where I am."
"""The body's own pose is meant. Whatever stands before this sentence only describes that pose,
which is known already, so it is not read."""

_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
)
_WHOLLY_QUOTED = re.compile(r"""(["'])((?:(?!\1).)*)\1\??""")
_EITHER_NUMBER = re.compile(r"(\w+)\((?:e?s|ies)\)", re.IGNORECASE)
"""As in "chair(s)", which asks about any number of chairs."""
_LETTERED = r"(?:^|(?<=[\s?:]))(?:\({0}\)|{0}[).:])\s+"
_HEADING = re.compile(r"\b(options|choices)\s*:?\s*$", re.IGNORECASE)
_AFTER_CHOICES = re.compile(r"\n|\.?\s+(?=(?:Please |Only )?(?:Answer|Reply|Respond)\b)")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=^Question:)\s*")

_LINKING = "a an the and or of to in with from by as for if i is are be it its my each only please"
_ABOUT_THE_ANSWER = """
    answer reply respond give use using choose select pick output write provide keep your question
    one single word words phrase short brief briefly concise concisely number numeric numerical
    value integer option option's options choice choices letter given following directly just yes
    no correct best final below above do not anything else other than explain explanation without
"""
_CONVENTIONS = {
    "closest_points": (
        "closest",
        "measure measuring measured distance distances between point points object objects there "
        "multiple several instances instance category nearest one",
    ),
    "whole_space": ("combined", "multiple several rooms shown estimate size space total area give"),
    "quadrants": (
        "quadrants",
        "directions refer cartesian plane am standing at origin facing along positive y axis",
    ),
    "back": ("135", "object back behind me would have turn at least degrees order face"),
    "video": ("frames", "these video images"),
}
"""A sentence states a convention if it has the first word, and otherwise only the others. The
last three say what the language means anyway."""


@frozen
class Parts:
    question: str
    """With any situation, on one line."""
    choices: tuple[str, ...] = ()
    from_the_body: bool = False
    brief: bool = False
    """Whether one word or phrase is wanted, and so one thing rather than a list."""
    closest_points: bool = False
    """Whether distances are between the closest points in three dimensions."""
    whole_space: bool = False
    """Whether "this room" is all the rooms together."""


def parts_of(text: str) -> Parts:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN)
    _, marker, text = text.rpartition(FROM_THE_BODY)
    text, choices = without_choices(text)
    text = _EITHER_NUMBER.sub(lambda found: plural(found[1].lower()), " ".join(text.split()))
    if quoted := _WHOLLY_QUOTED.fullmatch(text):
        text = quoted[2].strip()
    parts, kept = Parts("", choices, bool(marker)), list[str]()
    for sentence in _SENTENCE_END.split(text):
        opening, comma, rest = sentence.partition(", ")
        if changed := _instructed(parts, sentence):
            parts = changed
        elif comma and (changed := _instructed(parts, opening)):
            parts, kept = changed, [*kept, rest]
        else:
            kept.append(sentence)
    return evolve(parts, question=" ".join(kept))


def lettered(question: str, choices: tuple[str, ...]) -> str:
    """A question and its choices as one text, which `parts_of` takes apart again."""
    lines = (f"{letter}) {each}" for letter, each in zip(ascii_uppercase, choices, strict=False))
    return "\n".join([question, *lines])


def without_choices(text: str) -> tuple[str, tuple[str, ...]]:
    for letters in ascii_uppercase, ascii_uppercase.lower():
        marks: list[re.Match[str]] = []
        for letter in letters:
            mark = re.compile(_LETTERED.format(letter)).search(
                text, marks[-1].end() if marks else 0
            )
            if mark is None:
                break
            marks.append(mark)
        if len(marks) > 1:
            last, *after = _AFTER_CHOICES.split(text[marks[-1].end() :], maxsplit=1)
            listed = [text[a.end() : b.start()] for a, b in pairwise(marks)]
            question = _HEADING.sub("", text[: marks[0].start()]).rstrip()
            question += "" if question.endswith((".", "?", "!")) else "?"
            choices = tuple(" ".join(each.split()).rstrip(",;.") for each in (*listed, last))
            return " ".join([question, *after]), choices
    return text, ()


def _instructed(parts: Parts, sentence: str) -> Parts | None:
    """The parts with what a sentence of instructions says, or None if it is no such sentence."""
    words = set(re.findall(r"[\w']+", sentence.lower())) - set(_LINKING.split())
    if sentence.endswith("?") or not words:
        return None
    if words <= set(_ABOUT_THE_ANSWER.split()) and _asks_for_a_form(words):
        return evolve(parts, brief=parts.brief or not words.isdisjoint({"word", "phrase"}))
    for name, (cue, others) in _CONVENTIONS.items():
        if cue in words and words <= {cue, *others.split()}:
            flag: dict[str, bool] = {name: True} if hasattr(parts, name) else {}
            return evolve(parts, **flag)  # type: ignore[arg-type]
    return None


def _asks_for_a_form(words: set[str]) -> bool:
    """ "Answer yes or no" does. "Answer no" and "Do not give the correct answer" do not."""
    if ("yes" in words) != ("no" in words) and not words & {"explanation", "other"}:
        return False
    if "not" in words and not words & {"else", "other", "explain", "explanation"}:
        return False
    asking = "answer question reply respond give use choose select pick output brief concise"
    return not words.isdisjoint(asking.split())
