"""Roundabout ways to ask, as the plain questions that the grammar reads.

"Please tell me if there is an egg" becomes "is there an egg". Words keep their place in the
original, so that a refusal still points at what was typed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from mteqa.dsl.lexicon import is_known, is_room
from mteqa.dsl.nouns import word_class
from mteqa.errors import ParseError
from mteqa.grammars.english.grammar import Word
from mteqa.grammars.english.things import HOUSE_NAMES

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

_MORE = "(?:more |fewer |less )"
_HOLDS = "(?:contains? |holds? |have |has )"
_PLACING = "(?:on |in |inside |above |below |under |underneath |beneath |next to |beside )"
_DOES_MORE = f"(?:does |do )<x>{_HOLDS}(?P<more>{_MORE})<y>"
_OTHER = f"than (?:does |do )?(?P<z>.+?)(?:does |do |{_HOLDS})?"
_COMPARED_HOLDERS = [
    # "Does the desk have more books on it than the bed?"
    (
        f"{_DOES_MORE}(?P<on>{_PLACING})(?:it |them ){_OTHER}",
        "is there more y on x than z",
    ),
    (
        f"(?:does |do )(?P<object>.+?)contains? (?P<more>{_MORE})<y>{_OTHER}",
        "is there more y contained_by object than z",
    ),
    (
        f"(?:does |do )(?P<object>.+?){_HOLDS}(?P<more>{_MORE})<y>{_OTHER}",
        "is there more y held_by object than z",
    ),
    (
        f"(?:does |do )(?P<room>.+?){_HOLDS}(?P<more>{_MORE})<y>{_OTHER}",
        "is there more y in room than z",
    ),
]
_MORE_THERE = f"(?P<start>{_IS}there {_MORE})<x>(?P<y>(?:{_PLACING}|contained_by |held_by ).+?)"
_SHORTENED_COUNTS = [
    (f"(?P<x>{_IS}there {_MORE}.+?than )there (?:is |are )<y>", "x y"),
    # "Are there more chairs in the den than in the hall?", and "... than the hall?"
    (f"{_MORE_THERE}than (?P<z>{_PLACING}.+|here )", "start x y than x z"),
    (f"{_MORE_THERE}than (?P<room>.+)", "start x y than x in room"),
]
_GREATER, _LESSER = "(?:bigger |larger |greater )", "(?:smaller |less |lesser )"
_MEASURED_COMPARISONS = [
    rule
    for measure, more, less in [
        ("(?:size |volume )", "bigger", "smaller"),
        ("height ", "taller", "shorter"),
        ("width ", "wider", "narrower"),
    ]
    for plain, words in [(more, f"(?:{_GREATER}|{more} )"), (less, f"(?:{_LESSER}|{less} )")]
    for rule in [
        (
            f"<x>{words}(?:in |by )(?:terms of )?{measure}(?P<y>(?:than |[,:] |the ).+|)",
            f"x {plain} y",
        ),
        (
            f"is the {measure}of <x>{words}than (?:the {measure}|that )of <y>",
            f"is x {plain} than y",
        ),
        (f"does <x>have (?:an? )?{words}{measure}than <y>", f"is x {plain} than y"),
        (f"(?:what |which )has (?:the |an? )?{words}{measure}<y>", f"what is {plain} y"),
    ]
] + [
    ("(?P<x>is .+(?:bigger |larger |smaller )than .+)in size ", "x"),
    (f"is (?P<room>.+?)(?P<x>{_GREATER}|smaller )in (?:floor )?area (?P<y>than .+)", "is room x y"),
    ("<x>the same in colou?r (?P<y>.*)", "x the same color y"),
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
    *_COMPARED_HOLDERS,
    ("(?:does |do )(?P<object>.+?)contains? <y>", "is there y contained_by object"),
    ("(?:does |do )<x>contains? <y>", "is there y in x"),
    ("how many <x>(?:does |do )(?P<object>.+?)contain ", "how many x contained_by object"),
    ("how many <x>(?:does |do )<y>contain ", "how many x in y"),
    (f"does (?P<room>.+?)(?:have |has )(?P<y>(?:an? |any |{_MORE}).+)", "is there y in room"),
    ("how many <x>does (?P<room>.+?)have ", "how many x in room"),
    *_SHORTENED_COUNTS,
    *_MEASURED_COMPARISONS,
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
        whole = all(text[at - 1] == " " for name in groups for at in found.span(name) if at)
        if whole and _are_as_named(groups):
            parts = (groups.get(each, [words[0]._replace(text=each)]) for each in template.split())
            words, text = [word for part in parts for word in part], None
    return words


def _are_as_named(groups: dict[str, list[Word]]) -> bool:
    """A pattern's group that is called "room" or "object" must be one."""
    if "object" in groups and not _is_object(groups["object"]):
        return False
    return "room" not in groups or _is_place(groups["room"])


def _is_object(words: list[Word]) -> bool:
    """Whether the first noun of a phrase, such as "the desk in the den", is an object's name."""
    own = takewhile(lambda word: not re.fullmatch(_PLACING, f"{word.text} "), words)
    return word_class(" ".join(word.text for word in own)) == "thing"


def _is_place(words: list[Word]) -> bool:
    """A room has chairs in it, but a chair does not have legs in it."""
    name = " ".join(word.text for word in words).removeprefix("the ").removeprefix("this ")
    if not is_known(name) and re.search(f" {_PLACING}", name):
        return False  # "The desk in the den" only ends like a room.
    return name == "room" or name in HOUSE_NAMES or is_room(name)
