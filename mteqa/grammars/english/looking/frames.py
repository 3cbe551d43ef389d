"""The kinds of question about how a thing looks. Each is an opening, the thing and an ending."""

from __future__ import annotations

from collections.abc import Iterator

from mteqa.dsl.lexicon import is_room
from mteqa.dsl.nouns import word_class
from mteqa.grammars.english.looking.patterns import (
    ANY_WORD,
    PLACING,
    QUALITY,
    Words,
    added,
    matched,
    one_of,
)
from mteqa.grammars.english.tokens import Word

_IS, _I = one_of("is, are"), one_of("i, we, you, someone")
_PLACE = f"(?P<place>{PLACING}{ANY_WORD}+?)?"
"""Where the thing is may be said last: "Is the lamp on in the bedroom?"."""
_WHEN = f"(?P<when>{one_of('before, after, when, since')}{ANY_WORD}+)?"

_ADVERBS = one_of("still, already, all, fully, completely, neatly, mostly, properly, well, left")
_SWITCHED = f"{one_of('turned, switched, powered')}?{one_of('on, off')}"
_MOVED = one_of(
    "plugged in, pushed in, pulled down, pulled up, put down, put away, set up, cleaned up, "
    "rolled up, folded up, up, down, running"
)
_FILLED = one_of("made of, made from, made out of, filled with, covered with, covered in, free of")
_FILLED += f"(?:(?!{PLACING}){ANY_WORD}){{1,3}}"
_TONE = f"(?:a )?{one_of('light, dark, bright, solid')}{one_of('color, colour, colored, in color')}"
_ONE_STATE = f"(?:{_SWITCHED}|{_MOVED}|{_FILLED}|{_TONE}|{QUALITY})"
_STATE = (
    f"{_ADVERBS}*{_ONE_STATE}(?:{one_of('or, and')}{_ONE_STATE})*{one_of('or not, already, yet')}?"
)

_CHANGING = one_of(
    "close, open, shut, lock, unlock, clean, clear, empty, make, set, draw, pull, tidy, fold, "
    "unplug, cover, decorate, closed, opened, locked, cleaned, cleared, emptied, made, turn on, "
    "turn off, switch on, switch off, turned on, turned off, plug in"
)
_DID_I = f"{one_of('did, have')}{_I}{one_of('remember to, forget to')}?"
_ASPECTS = one_of(
    "material, materials, fabric, composition, shape, pattern, texture, style, design, finish, "
    "state, condition, subject, text, brand, purpose"
)
_ASPECT = f"{one_of('current, primary, main')}?{one_of('type of, kind of')}?{_ASPECTS}+"
_MADE_OF = one_of("made of, made from, made out of, composed of, constructed from")
_WHAT_IS = one_of("what is, what are, what's")
_WHICH = f"(?:which |{one_of('what, which')}{one_of('kind, type, sort, style')}of )"
_PUT_THERE = f"(?:{_IS}(?:there )?(?:left )?|(?:did|do) {_I}{one_of('put, leave, place, have')})"

_FRAMES = (
    (f"{_IS}(?:all (?:of )?)?", f"{_STATE}{_PLACE}"),
    (f"(?:{_DID_I}|i ){one_of('leave, left, keep')}", f"{_STATE}{_PLACE}{_WHEN}"),
    (f"{_DID_I}{_CHANGING}", _WHEN),
    (f"{_DID_I}{one_of('turn, switch')}", f"{_SWITCHED}{_PLACE}{_WHEN}"),
    (f"{_WHAT_IS}the {_ASPECT}{one_of('of, on')}", ""),
    (_WHAT_IS, f"(?:{_MADE_OF}|{one_of('used for, showing, shaped like')}){_PLACE}"),
    (f"{one_of('what, which')}{_ASPECT}{_IS}", f"{_MADE_OF}?{_PLACE}"),
    (f"what {_ASPECT}constitutes ", ""),
    (f"what {one_of('does, do')}", one_of("say, show, depict, look like")),
    (f"{one_of('does, do')}", f"have (?:a |an |any )?{QUALITY}{_ASPECTS}{_PLACE}"),
)
_WHICH_ONE = f"{_WHICH}(?P<name>{ANY_WORD}{{1,3}}?){_PUT_THERE}(?:present )?"
_WHICH_ONE += f"(?P<place>{ANY_WORD}?{PLACING}{ANY_WORD}+|hanging from {ANY_WORD}+)"
_OF_USE = f"{one_of('what, how')}{one_of('can, could, should')}i {one_of('do, use')}"
_OF_USE += f"{one_of('to, if')}{ANY_WORD}+"
_LONGEST_OPENING, _LONGEST_ROOM = 9, 3


def subjects_of(words: Words) -> Iterator[Words]:
    """For each way in which a question fits a frame, the words that describe its thing."""
    for opening, ending in _FRAMES:
        starts = range(1, min(_LONGEST_OPENING, len(words)))
        for start in (at for at in starts if matched(opening, words[:at]) is not None):
            for end in range(start + 1, len(words) + 1):
                if (rest := matched(ending, words[end:])) is not None:
                    subject = [*_without_its_part(words[start:end]), *rest.get("place", ())]
                    yield from _with_room_of(_with_doors_named(subject), rest.get("when", []))
    if which := matched(_WHICH_ONE, words):
        yield _with_doors_named([*added("the", words[0]), *which["name"], *which["place"]])
    if matched(_OF_USE, words) is not None and len(rooms := _rooms_in(words)) == 1:
        yield rooms[0]


def _without_its_part(words: Words) -> Words:
    """To see "the frame of the painting", one goes to the painting."""
    found = matched(f"the (?P<part>{ANY_WORD}{{1,2}})of (?P<whole>the {ANY_WORD}+)", words)
    return found["whole"] if found and is_a_part(found["part"][-1].text) else words


def is_a_part(word: str) -> bool:
    return word in ("frame", "surface", "lid", "drawer") or word_class(word) == "part"


def _with_doors_named(words: Words) -> Words:
    """ "The door to the patio" is the patio door."""
    for at, word in enumerate(words):
        if word.text == "door" and [later.text for later in words[at + 1 : at + 3]] in (
            ["to", "the"],
            ["of", "the"],
        ):
            for room in (
                named for named in _rooms_in(words[at + 2 :]) if named[0] == words[at + 2]
            ):
                whole = Word("", word.start, room[-1].end)
                name = " ".join(each.text for each in (*room[1:], word))
                return [*words[:at], *added(name, whole), *words[at + 2 + len(room) :]]
    return words


def _rooms_in(words: Words) -> list[Words]:
    """Each with its article."""
    found = []
    for at in (at for at, word in enumerate(words) if word.text in ("the", "my", "this")):
        names = (words[at + 1 : at + 1 + length] for length in range(_LONGEST_ROOM, 0, -1))
        for name in filter(None, names):
            is_plain = all(each.text.isalpha() and word_class(each.text) for each in name)
            is_whole = not _goes_on(words[at + 1 + len(name) :])
            if is_plain and is_whole and is_room(" ".join(each.text for each in name)):
                found.append([words[at], *name])
                break
    return found


def _goes_on(rest: Words) -> bool:
    """Whether a name does, as "kitchen" does in "the kitchen sink"."""
    return bool(rest) and word_class(rest[0].text) in ("thing", "part", "building")


def _with_room_of(subject: Words, when: Words) -> Iterator[Words]:
    """ "Before leaving the bedroom" says which curtains are meant, if nothing else does."""
    rooms = _rooms_in(when)
    if not rooms:
        yield subject
    elif len(rooms) == 1 and not any(is_room(word.text) for word in subject):
        [room] = rooms
        is_left = when[-len(room) :] == room and when[-len(room) - 1].text in (
            "leaving",
            "left",
            "in",
        )
        yield from [[*subject, *added("in", room[0]), *room]] if is_left else []
