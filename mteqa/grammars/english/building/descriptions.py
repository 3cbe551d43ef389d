"""The rules that describe a thing."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.forms import SPEAKER
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.nouns import is_listed
from mteqa.dsl.vocabulary import ANYTHING
from mteqa.errors import ParseError, Span
from mteqa.grammars.english.building.parts import Parts
from mteqa.grammars.english.logical_form import Link, Mention, Noun
from mteqa.grammars.english.tokens import LOOK_WORD, QUOTED
from mteqa.grammars.english.words import spelled

_ADJECTIVES = ("SUPERLATIVE", "RANKING", "COLOR_WORD")
_ARTICLES = {"the": "the", "my": "the", "this": "the", "that": "the", "a": "a", "any": "any"}
_RELATIONS = {
    **{word: word for word in ("on", "above", "below")},
    **dict.fromkeys(("next", "beside"), "next_to"),
    **dict.fromkeys(("close", "around", "at", "by"), "near"),
}


def noun(parts: Parts) -> Noun:
    if parts.has("me", "position"):
        return Noun(SPEAKER, parts.words[-1].span, article="the")
    name = [
        word
        for word in parts.words
        if word.kind not in (*_ARTICLES, *_ADJECTIVES, LOOK_WORD, "of", "away")
    ]
    adjectives = [word.kind for word in parts.words if word.kind in _ADJECTIVES]
    if "first" in (word.text for word in parts.words) and canonical(name[0].text) not in ANYTHING:
        raise parts.refusal('It is not clear which is "first". Say "nearest".', "RANKING")
    if len(set(adjectives)) < len(adjectives) or {"SUPERLATIVE", "RANKING"} <= set(adjectives):
        raise parts.refusal("A thing has one color, and is picked out in one way.", adjectives[-1])
    is_quoted = name[0].kind == QUOTED
    text = " ".join(" ".join(word.text for word in name).replace("_", " ").split())
    if not (is_quoted or is_listed(text)) and len(set(text.split())) < len(text.split()):
        raise ParseError("A word of this name is repeated.", span=name[0].span)
    return Noun(
        text=name[0].text[1:-1] if is_quoted else text,
        span=Span(1, name[0].start + 1, name[-1].end - name[0].start),
        quoted=is_quoted,
        article=_ARTICLES.get(parts.words[0].kind),
        color=parts.meaning("COLOR_WORD"),
        superlative=parts.meaning("SUPERLATIVE"),
        ranking=parts.meaning("RANKING"),
        looks=tuple(word.text for word in parts.words if word.kind == LOOK_WORD),
    )


def ranked_noun(parts: Parts) -> Noun:
    return noun(parts)


def thing(parts: Parts) -> Mention:
    """ "The first thing that I run into" is straight ahead, unless another way is given."""
    links = [each for each in parts.links if each.relation != "met"]
    if len(links) < len(parts.links):
        if parts[0].ranking != "nearest":
            raise ParseError('Say "the first thing that I run into".', span=parts[0].span)
        ahead = Link("facing", Noun(SPEAKER, parts[0].span))
        return Mention(parts[0], tuple(links or [ahead]))
    if parts[0].text == SPEAKER and parts.links:
        raise ParseError("The speaker needs no describing.", span=parts[0].span)
    return Mention(parts[0], parts.links)


def ranked_thing(parts: Parts) -> Mention:
    """ "The closest chair to the door" is the chair closest to the door."""
    head, anchor = parts.all(Noun)
    return Mention(evolve(head, ranking=None), (Link(str(head.ranking), anchor), *parts.links))


def link(parts: Parts) -> Link:
    return evolve(parts.links[0], direct=parts.links[0].direct or parts.has("DEGREE"))


def place(parts: Parts) -> Link:
    if (within := parts.first(Noun)) and canonical(within.text) == "mirror":
        raise ParseError("What a mirror reflects is not annotated.", span=within.span)
    return Link("in", parts.first(Noun) or Noun("room", parts.words[-1].span))


def relation_in(parts: Parts) -> str | None:
    """What the words of the rule `_relation` mean, if they are among some parts."""
    named = (_RELATIONS.get(word.kind) for word in parts.words)
    return parts.meaning("NEAR") or next(filter(None, named), None)


def related(parts: Parts) -> Link:
    return Link(str(relation_in(parts)), parts[-1])


def bearing(parts: Parts) -> Link:
    anchor, hour = parts.first(Noun) or parts.speaker, parts.meaning("NUMBER")
    if hour is not None:
        if hour not in range(1, 13):
            raise parts.refusal("The clock face runs from 1 to 12.", "NUMBER")
        return Link("oclock", anchor, hour=int(hour))
    side = "back" if parts.has("behind") else parts.meaning("SIDE") or "front"
    if parts.has("behind") and parts.meaning("SIDE") not in (None, "back"):
        raise parts.refusal("It is not clear which way that is.", "SIDE")
    if parts.has("the") and side in ("front", "back") and anchor.text != SPEAKER:
        raise parts.refusal(f"The {side} of a thing is a part of it, and is not annotated.", "SIDE")
    return Link(side, anchor, direct=parts.has("DEGREE"))


def between(parts: Parts) -> Link:
    first, second = parts.all(Noun)
    return Link("between", first, second)


def ranked(parts: Parts) -> Link:
    return Link(parts.meaning("RANKING"), parts[-1])


def in_reach(parts: Parts) -> Link:
    return Link("near", parts.speaker)


def my_use(parts: Parts) -> Link:
    """What the speaker sits on or uses is the nearest of its kind."""
    return Link("facing" if parts.has("facing", "looking") else "nearest", parts.speaker)


def hung_from(parts: Parts) -> Link:
    if parts.meaning("POSTURE") not in ("hanging", "hung"):
        raise parts.refusal("Only what hangs is from something.", "from")
    return Link("on", parts[-1])


def met(parts: Parts) -> Link:
    return Link("met", parts.speaker)


def having(parts: Parts) -> Link:
    [held] = parts.all(Noun)
    words = [spelled(word.text) for word in parts.words]
    is_holding = not {"hold", "holds", "holding"}.isdisjoint(words)
    return Link("below" if words[-1] == "it" else "contains", held, is_holding=is_holding)
