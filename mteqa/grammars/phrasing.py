"""Roundabout ways to ask, as the plain questions that the grammar reads.

"Please tell me if there is an egg" becomes "is there an egg". Words keep their place in the
original, so that a refusal still points at what was typed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from mteqa.dsl.lexicon import is_room
from mteqa.errors import ParseError
from mteqa.grammars.english import Word
from mteqa.grammars.things import HOUSE_NAMES

# Each word of a pattern is followed by one space. <x> is any words, which a template may use.
_IS = "(?P<verb>is |are )"
_TELL = (
    "(?:(?:can |could |would |will )you )?(?:please )?(?:tell me |let me know |check |find out |"
    "do you know |i wonder |i (?:want |need |would like )to know |i'd like to know )(?:[,:] )?"
)
_CORRECT = "(?:is (?:that |this |it )(?:correct |right |true )|am i right |right |correct )"
_THAT = "(?:if |whether )"
_MEASURE = "(?:(?:what |which )(?:colou?r |room )|where |how (?:tall |wide |big |large ))"
_OPENINGS = [
    ("(?:(?:please |hi |hello |hey |excuse me )(?:[,.!] )?)+<x>", "x"),
    ("<x>(?:[,?.] )?(?:please |thanks |thank you )", "x"),
    (f"i (?:think |believe )(?:that )?<x>[.,;] {_CORRECT}", "tell me if x"),
    ("is it true that <x>", "tell me if x"),
    (
        r"there are (?:between \S+ and \S+ |some |several )<x>[.,;] how many (?:are there )?",
        "how many x",
    ),
    (f"{_TELL}{_THAT}<x>{_IS}<y>", "verb x y"),
    (f"{_TELL}{_THAT}<x>(?P<verb>has |have |contains? )<y>", "does x verb y"),
    (f"{_TELL}(?P<wh>{_MEASURE})(?!is |are )<x>{_IS}(?P<y>.*)", "wh verb x y"),
    (f"{_TELL}(?P<x>the (?:colou?r |number |height |width |size )of .+)", "what is x"),
    (f"{_TELL}<x>", "x"),
    ("(?:can |could )you (?:please )?(?P<x>count .+)", "x"),
]
_CLAUSES = [
    ("what's <x>", "what is x"),
    ("where's <x>", "where is x"),
    ("(?:can |could )you (?:please )?find <x>", "is there x"),
    (
        "(?:count (?:the number of |all (?:of )?(?:the )?|the )?|what is the number of )<x>",
        "how many x",
    ),
    ("(?:do )?we have <x>", "is there x"),
    ("does we have <x>", "is there x"),
    ("how many <x>(?:do )?we have (?P<y>.*)", "how many x y"),
    ("(?:does |do )<x>contains? <y>", "is there y in x"),
    ("how many <x>(?:does |do )<y>contain ", "how many x in y"),
    ("does (?P<room>.+?)(?:have |has )(?P<y>(?:an? |any ).+)", "is there y in room"),
    ("how many <x>does (?P<room>.+?)have ", "how many x in room"),
    ("(?P<x>(?:what |which )room .+?)(?:located )?in ", "x"),
    ("in (?P<x>(?:what |which )room .+)", "x"),
]
_AUXILIARIES = ("is", "are", "does", "do", "can")


def clauses(words: list[Word]) -> tuple[str | None, list[list[Word]]]:
    """Each question, and whether they are joined by "and" or by "or"."""
    words = _rewritten(words, _OPENINGS)
    parts, joiners = [list[Word]()], list[Word]()
    for word, after in zip(words, [*words[1:], None], strict=True):
        if word.text in ("and", "or") and after and after.text in _AUXILIARIES and parts[-1]:
            if parts[-1][1:] and parts[-1][-1].text in ",?":
                parts[-1].pop()
            parts.append([])
            joiners.append(word)
        else:
            parts[-1].append(word)
    for other in (each for each in joiners if each.text != joiners[0].text):
        message = 'With both "and" and "or" it is not clear which comes first. Write a program.'
        raise ParseError(message, span=other.span)
    return (joiners[0].text if joiners else None), [_rewritten(each, _CLAUSES) for each in parts]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(?<!\?P)<(\w)>", r"(?P<\1>.+?)", pattern))


def _rewritten(words: list[Word], rules: Sequence[tuple[str, str]]) -> list[Word]:
    text = None
    for pattern, template in rules:
        text = text or "".join('" ' if " " in each.text else f"{each.text} " for each in words)
        if not (found := _compiled(pattern).fullmatch(text)):
            continue
        groups = {
            name: words[text.count(" ", 0, found.start(name)) : text.count(" ", 0, found.end(name))]
            for name in found.groupdict()
        }
        whole = all(text[found.end(name) - 1] == " " for name in groups)
        if whole and ("room" not in groups or _is_place(groups["room"])):
            parts = (groups.get(each, [words[0]._replace(text=each)]) for each in template.split())
            words, text = [word for part in parts for word in part], None
    return words


def _is_place(words: list[Word]) -> bool:
    """A room has chairs in it, but a chair does not have legs in it."""
    name = " ".join(word.text for word in words).removeprefix("the ").removeprefix("this ")
    return name == "room" or name in HOUSE_NAMES or is_room(name)
