"""Hypothesis strategies. Each shrinks towards something small enough to read."""

from __future__ import annotations

from collections.abc import Collection
from random import Random
from typing import NamedTuple

from attrs import evolve
from hypothesis import assume
from hypothesis import strategies as st

from mteqa.dsl.checker import errors
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import plural
from mteqa.dsl.program import Name, Number, Program, Ref, Symbol
from mteqa.dsl.types import COLOR_WORDS, NOT_ANSWERS, POSITION, VIEWPOINT, Signature
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.executor.semantics.reference import Situation
from mteqa.testing.generating import ALL, draw_program, parts
from mteqa.testing.sketches import FURNITURE, ROOMS, SMALL, Choose, Sketch, draw_sketch
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House

_QUESTIONS = (
    "Is the {a} bigger than the {b}{place}?",
    "Does the {a} have the same color as the {b}{place}?",
    "Is the {a} closer to the {b} than the {c}{place}?",
    "Is the {room} smaller than the {other}?",
    "What color is the {a}{place}?",
    "What room is the {a} located in?",
    "What is {relation} the {a}{place}?",
    "Is there a {color} {a}{place}?",
    "Is there any {a} {relation} the {b}{place}?",
    "How many {many} are there{place}?",
    "Please tell me how many {many} are around here.",
    "Is the {a} taller than the {color} {b}{place}?",
    "Which is wider, the {a} or the {b}{place}?",
    "What color is the biggest {a}{place}?",
    "Are all the {many}{place} {color}?",
    "Is the {a} {relation} the {b} and is the {c} in the {room}?",
    "Is the {a} {color} or are there more {many} than {others}?",
    "How many rooms have a {a}?",
    "Which room has the most {many}?",
    "What is the most common color of the {many}{place}?",
    "Is the number of {many}{place} odd or even?",
    "What is the longest side of the {a}{place}, in centimeters?",
    "Is the {a} between the {b} and the {c}?",
    "If I am standing by the {a} and facing the {b}, is the {c} on my left or right?",
    "How many windows are in the {room}?",
    "What color is the {a}{place}? A) red B) blue C) white",
)


class Case(NamedTuple):
    sketch: Sketch
    program: Program


def _chooser(draw: st.DrawFn) -> Choose:
    return lambda options: options[draw(st.integers(0, len(options) - 1))]


@st.composite
def sketches(draw: st.DrawFn) -> Sketch:
    return draw_sketch(_chooser(draw))


def houses() -> st.SearchStrategy[House]:
    """One to three rooms, with a few objects in, on and beside each other."""
    return sketches().map(lambda sketch: sketch.house)


@st.composite
def programs(
    draw: st.DrawFn,
    house: House | None = None,
    ops: Collection[str] = ALL,
    *,
    language: LanguageSpec = (),
    using: Collection[str] = (),
) -> Program:
    """Well typed. Given a house, the reference semantics answers each there, from any spawn."""
    known = load_language(language)
    situation = None if house is None else Situation(house, Pose(0, 0), known)
    if house is not None and len(house.rooms) > 1:
        ops = [name for name in ops if not getattr(known.ops.get(name), "needs_spawn", False)]
    program = draw_program(_chooser(draw), ops, known, situation, using)
    assume(program is not None)
    assert program is not None
    if using:
        return program
    # Mostly the whole. Hypothesis cannot take the last lines off a program by itself, but it can
    # lower this number.
    sizes = [*parts(program, known), program]
    return sizes[min(draw(st.integers(0, 100)), len(sizes) - 1)]


@st.composite
def cases(
    draw: st.DrawFn, ops: Collection[str], language: Language, using: Collection[str] = ()
) -> Case:
    sketch = draw(sketches())
    situation = Situation(sketch.house, Pose(0, 0), language)
    ops = [name for name in ops if not getattr(language.ops.get(name), "needs_spawn", False)]
    program = draw_program(_chooser(draw), ops, language, situation, using)
    assume(program is not None)
    assert program is not None
    return Case(sketch, program)


def even_cases(
    ops: Collection[str],
    language: Language,
    using: Collection[str],
    spatial: bool = False,
    sided: bool = False,
) -> st.SearchStrategy[Case]:
    """Hypothesis leans to simple choices, and subtle faults need every kind.

    The last line of a `spatial` one is about distances, and that of a `sided` one has a viewpoint.
    """

    def wanted(signature: Signature) -> bool:
        placed = POSITION in signature.params or "next_to" in str(signature)
        if sided and VIEWPOINT not in signature.params:
            return False
        return signature.result not in NOT_ANSWERS and (placed or not spatial)

    def drawn(seed: int) -> Case | None:
        choose = Random(seed).choice
        sketch = draw_sketch(choose, spatial)
        situation = Situation(sketch.house, Pose(0, 0), language)
        program = draw_program(choose, ops, language, situation, using, wanted)
        return None if program is None else Case(sketch, program)

    return st.integers(0, 2**60).map(drawn).filter(bool)  # type: ignore[return-value]


@st.composite
def ill_typed_programs(
    draw: st.DrawFn, ops: Collection[str] = ALL, *, language: LanguageSpec = ()
) -> Program:
    """A well-typed program with one mistake. Each prints as text that parses."""
    known, choose = load_language(language), _chooser(draw)
    program = draw(programs(None, ops, language=known))
    index = choose(range(len(program.instructions)))
    old = program.instructions[index]
    named = [Ref(at) for at in range(index) if program.instructions[at].variable]
    other = choose([Symbol("sideways"), Name("sofa"), Number(2.5), *named])
    at = choose(range(max(len(old.args), 1)))
    changes = [evolve(old, args=(*old.args[:at], other, *old.args[at + 1 :]))]
    changes += [evolve(old, guard=each) for each in named[-1:]]
    if not known.ops[old.op].lenient:
        changes += [evolve(old, args=(*old.args, other)), evolve(old, args=old.args[:-1])]
        changes.append(evolve(old, op=f"{old.op}s"))
    instructions = (
        *program.instructions[:index],
        choose(changes),
        *program.instructions[index + 1 :],
    )
    broken = Program(instructions, program.result)
    assume(errors(broken, known))
    return broken


@st.composite
def questions(draw: st.DrawFn, house: House | None = None) -> str:
    """English that the grammar reads. Given a house, the names are of things in it."""
    choose = _chooser(draw)
    names = [*(item.category for item in house.objects)] if house else []
    names = list(dict.fromkeys([*names, *([] if len(set(names)) > 2 else [*FURNITURE, *SMALL])]))
    rooms = [room.type for room in house.rooms] if house else list(ROOMS)
    a, b, c = (names.pop(choose(range(len(names)))) for _ in range(3))
    room = choose(rooms)
    return str(choose(_QUESTIONS)).format(
        **{"a": a, "b": b, "c": c, "many": plural(a), "others": plural(b), "room": room},
        other=choose(rooms[::-1]),
        place=choose(("", f" in the {room}", " in the house")),
        color=choose(COLOR_WORDS),
        relation=choose(("on", "in", "above", "below", "next to")),
    )


@st.composite
def bindings(
    draw: st.DrawFn,
    program: Program,
    modules: Collection[str] = ("oracle", "oracle:noise=0.5"),
    *,
    language: LanguageSpec = (),
) -> list[str]:
    """A list for `use`, in which every key matches the program. The modules must fit any slot."""
    known, keys = load_language(language), dict[str, None]()
    for index, each in enumerate(program.instructions):
        op = known.ops[each.op]
        occurrence = sum(other.op == each.op for other in program.instructions[: index + 1])
        for slot in op.slots:
            names = op.name, str(index), f"{op.name}#{occurrence}"
            keys |= dict.fromkeys([slot, *names, *(f"{name}.{slot}" for name in names)])
    pairs = st.tuples(st.sampled_from(list(keys) or ["*"]), st.sampled_from(list(modules)))
    return draw(st.lists(pairs.map("=".join), max_size=5 if keys else 0))
