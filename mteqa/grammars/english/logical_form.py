"""What a question means, before it becomes a program. Any form may hold others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import evolve, field, fields, frozen, has

from mteqa.dsl.forms import QuestionForm
from mteqa.dsl.program import Name
from mteqa.errors import Span

# Descriptions of things.


@frozen
class Noun:
    text: str
    span: Span
    quoted: bool = False
    """A name in quotes is taken as it stands."""
    article: str | None = None
    color: str | None = None
    superlative: str | None = None
    ranking: str | None = None
    """ "nearest" or "farthest", from the speaker."""
    looks: tuple[str, ...] = ()
    """What only a look can tell, such as "woven"."""

    @property
    def name(self) -> Name:
        return Name(self.text, self.span)


@frozen
class Link:
    """A place, such as "in the kitchen", or a relation, such as "on the table" or "behind me"."""

    relation: str
    noun: Noun
    second: Noun | None = None
    """The other end of "between"."""
    hour: int | None = None
    direct: bool = False
    """As in "directly behind me"."""
    of_the_head: bool = False
    """A link is said of the last object before it, unless this says that it is of the first."""
    is_holding: bool = False
    """Whether it was said with "hold", which objects do more often than rooms."""


@frozen
class Mention:
    noun: Noun
    links: tuple[Link, ...] = ()

    def then(self, links: tuple[Link, ...]) -> Mention:
        """With further links, the first of which is said of this mention's own noun."""
        first = (evolve(link, of_the_head=True) for link in links[:1])
        return Mention(self.noun, (*self.links, *first, *links[1:]))


# Values.


@frozen
class Count:
    of: Mention


@frozen
class Attribute:
    of: Mention
    name: str
    over: str | None = None
    """How the values of several things become one: total, mean, least, most or commonest."""


@frozen
class Distance:
    start: Mention
    end: Mention


@frozen
class Amount:
    value: float
    unit: str | None
    span: Span | None


@frozen
class Arithmetic:
    op: str
    """add, subtract, remainder, or "difference", which is never below 0."""
    first: Form
    second: Form


@frozen
class Parity:
    of: Form


@frozen
class Direction:
    of: Mention
    scheme: str
    seen_against: Mention | None = None
    """As in "left of the sofa", which is said while facing the sofa."""
    is_any: bool = False
    """Whether the nearest of several will do, as when one wants to leave by a door."""


@frozen
class Identity:
    """What some things are. With `lists`, all of them; otherwise the one that is described."""

    of: Mention
    lists: bool


@frozen
class Location:
    of: Mention
    room_only: bool


@frozen
class Fullest:
    rooms: Mention
    held: Mention
    op: str


@frozen
class Winner:
    """The name of whichever candidate has the most, or the least, of an attribute or a distance."""

    candidates: tuple[Mention, ...]
    """There are none if the question's choices are the candidates."""
    by: str | Mention
    order: str
    span: Span


@frozen
class Outline:
    """One name if a thing's footprint is clearly longer than it is wide, and otherwise another."""

    of: Mention
    oblong: str
    otherwise: str


@frozen
class Look:
    """Whatever the question asks of a thing, which is left to a model."""

    of: Mention


@frozen
class OneOf:
    value: Form
    options: tuple[str, ...]


# Answers that are yes or no.


@frozen
class Exists:
    things: tuple[Mention, ...]
    word: str = "or"


@frozen
class Comparison:
    first: Form
    second: Form
    order: str
    """bigger, smaller, equal, at_least or at_most."""


@frozen
class Nearer:
    thing: Mention
    anchor: Mention
    rival: Mention
    order: str
    spoken: tuple[Mention, ...]
    """The three in the order in which they were said, which decides whose room is whose."""


@frozen
class Claim:
    subject: Mention
    links: tuple[Link, ...] = ()
    color: str | None = None
    every: bool = False


@frozen
class AllAlike:
    things: Mention
    attribute: str


@frozen
class Joined:
    word: str
    clauses: tuple[Form, ...]
    span: Span


@frozen
class Added:
    """A match of a form that a user has added to the language."""

    form: QuestionForm
    mentions: tuple[Mention, ...]
    places: tuple[Link, ...]
    words: tuple[str, ...]


Form = (
    Count | Attribute | Distance | Amount | Arithmetic | Parity | Direction | Identity | Location
    | Fullest | Winner | OneOf | Outline | Exists | Comparison | Nearer | Claim | AllAlike
    | Joined | Added | Look
)  # fmt: skip


@frozen
class Stance:
    """Where the speaker says that they are. What is not said is as the body has it."""

    at: Mention | None = None
    facing: Mention | None = None
    turn: int = 0
    """Degrees to the left."""


@frozen
class Question:
    form: Form
    stance: Stance = field(factory=Stance)
    places: tuple[Link, ...] = ()
    """Those that open the question, and hold for all of it."""
    unit: str | None = None


def mentions_in(form: Any) -> Iterator[Mention]:
    """In the order of the form's fields, which is that of the question."""
    if isinstance(form, Mention):
        yield form
    elif isinstance(form, Nearer):
        yield from form.spoken
    elif isinstance(form, tuple):
        for each in form:
            yield from mentions_in(each)
    elif has(type(form)) and not isinstance(form, Link | QuestionForm):
        for each in fields(type(form)):
            yield from mentions_in(getattr(form, each.name))
