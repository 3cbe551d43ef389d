"""One reading of a question in words, to tell it from another."""

from __future__ import annotations

from mteqa.grammars.english.logical_form import Question, mentions_in


def bracketed(reading: Question, text: str) -> str:
    """The question, with each thing that it is about in brackets: Is the [mug on the bed] red?"""
    spans = set()
    for mention in mentions_in((reading.stance, reading.form)):
        nouns = [mention.noun, *(link.second or link.noun for link in mention.links)]
        end = max(noun.span.column - 1 + noun.span.length for noun in nouns)
        spans.add((mention.noun.span.column - 1, end))
    marks = sorted([*((start, "[") for start, _ in spans), *((end, "]") for _, end in spans)])
    for at, mark in reversed(marks):
        text = text[:at] + mark + text[at:]
    return text
