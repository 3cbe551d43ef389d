"""Well-typed programs from a source of choices: Hypothesis's, or a plain random generator."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from attrs import evolve

from mteqa.dsl.builder import ProgramBuilder
from mteqa.dsl.checker import check, result_type
from mteqa.dsl.language import Attribute, Language, Op
from mteqa.dsl.program import Argument, Name, Number, Program, Ref, Symbol
from mteqa.dsl.types import BOOL, CATEGORY, NAME, NOT_ANSWERS, Choice, Signature, Type
from mteqa.errors import InputError, ReferentError, did_you_mean
from mteqa.executor.semantics import base_language
from mteqa.executor.semantics.reference import Situation, next_value
from mteqa.testing.sketches import FURNITURE, ROOMS, SMALL, Choose
from mteqa.worlds.house.annotations import Item, Room

CONSTANTS, FIXTURES = "constants", "fixtures"
_FURTHER_TESTS = frozenset({"near", "between"})
"""Tests of `filter` and its like, which are drawn only where they are asked for by name."""
CORE = frozenset(base_language.CORE.ops)
"""The paper's five ops, on color, size and position."""
ALL = frozenset(
    {
        *base_language.LANGUAGE.ops,
        *(name for _, name in base_language.LANGUAGE.attributes),
        *_FURTHER_TESTS,
        CONSTANTS,
        FIXTURES,
    }
) - {"color", "size", "position", "answer", "look", "keep_if"}
"""Every built-in op that annotations can answer, and every further attribute and test. "constants"
adds numbers, colours and categories, and "fixtures" adds doors and windows."""

_Options = dict[Type, list[tuple[int, str, Signature]]]
"""For each type, the ways to make one, each with the least depth that it needs."""
_TRIES, _DEPTH = 4, 2
_MOSTLY = (True, True, True, False)


def further_names(language: Language) -> frozenset[str]:
    """The part of ALL that goes beyond objects, their plain attributes and the five relations."""
    parts: list[Op | Attribute] = [*language.ops.values(), *language.attributes.values()]
    return frozenset(part.name for part in parts if part.replaceable) | _FURTHER_TESTS | {FIXTURES}


@lru_cache(32)
def _options(ops: frozenset[str], language: Language) -> _Options:
    attributes = {name for _, name in language.attributes}
    known = {*language.ops, *attributes, *_FURTHER_TESTS, CONSTANTS, FIXTURES}
    for name in sorted(ops - known):
        raise InputError(f'There is no op or attribute "{name}".{did_you_mean(name, known)}')
    barred = (attributes | _FURTHER_TESTS) - ops - {"color", "size", "position"}
    waiting = []
    for op in (op for op in language.ops.values() if op.name in ops - {"maybe", "maybe_not"}):
        for each in op.signatures:
            params = tuple(
                Choice(tuple(s for s in p.symbols if s not in barred))
                if isinstance(p, Choice)
                else p
                for p in each.params
            )
            if Choice(()) not in params:
                waiting.append((op.name, evolve(each, params=params)))
    options: _Options = {}
    for depth in range(len(waiting)):
        made = {NAME, *options}
        ready = [each for each in waiting if _can_be_called(*each, made, CONSTANTS in ops)]
        for name, each in ready:
            options.setdefault(each.result, []).append((depth, name, each))
            waiting.remove((name, each))
    return options


def _can_be_called(op: str, signature: Signature, made: set[Type], constants: bool) -> bool:
    params = signature.params[:1] if op == "turn" and constants else signature.params
    return all(isinstance(param, Choice) or param in made for param in params)


def draw_program(
    choose: Choose,
    ops: Collection[str],
    language: Language,
    situation: Situation | None = None,
    using: Collection[str] = (),
    only: Callable[[Signature], bool] = lambda _: True,
) -> Program | None:
    """With a `situation`, every name in it fits that house; None if no such program was found.

    If `using` names ops, its last line is one of those, with a signature that `only` admits.
    Otherwise its answer is one that can be marked right or wrong.
    """
    options = _options(frozenset(ops), language)
    kinds = [kind for kind in options if kind not in NOT_ANSWERS]
    wanted = [way for ways in options.values() for way in ways if way[1] in using]
    wanted = [way for way in wanted if only(way[2])]
    if not kinds or (using and not wanted):
        raise InputError(f"No question can be made of {', '.join(sorted(ops))} alone.")
    kinds = [BOOL] * (len(kinds) if BOOL in kinds else 0) + kinds
    for _ in range(_TRIES):
        drawing = _Drawing(choose, options, language, situation, ops)
        with suppress(ReferentError):
            if using:
                name = choose(list(dict.fromkeys(way[1] for way in wanted)))
                depth, _, signature = choose([way for way in wanted if way[1] == name])
                return pruned(drawing.build(drawing.call(name, signature, depth + choose((0, 1)))))
            kind = choose(kinds)
            depth = options[kind][0][0] + choose(range(_DEPTH + 1))
            return pruned(drawing.build(drawing.value(kind, depth)))
    return None


class _Drawing(ProgramBuilder):
    def __init__(
        self,
        choose: Choose,
        options: _Options,
        language: Language,
        situation: Situation | None,
        ops: Collection[str],
    ) -> None:
        super().__init__(language)
        self._choose, self._options = choose, options
        self._situation, self._constants = situation, CONSTANTS in ops
        self._fixtures = ["door", "window"] if FIXTURES in ops else []
        self._types: list[Type | None] = []
        self._values: list[Any] = []
        self._signature: Signature | None = None

    def add(self, op: str, *args: Any, span: Any = None, after: Any = None) -> Ref:
        ref, value = super().add(op, *args), None
        instruction, self._signature, signature = self.added[-1], None, self._signature
        self._types.append(None)
        self._values.append(None)
        if self._situation is not None:
            signature = signature or self.language.ops[op].signatures[0]
            value = next_value(self._situation, instruction, signature, self._values)
        self._types[-1] = result_type(instruction, self.language, self._types)
        self._values[-1] = value
        return ref

    def value(self, kind: Type, depth: int) -> Ref:
        choose = self._choose
        made = [
            at for at, each in enumerate(self._types) if each == kind and not self.added[at].guard
        ]
        if made and choose((False,) * 7 + (True,)):
            return Ref(choose(made))
        ways = [way for way in self._options[kind] if way[0] <= depth] or self._options[kind][:1]
        for tries_left in reversed(range(_TRIES)):
            name = choose(list(dict.fromkeys(way[1] for way in ways)))
            try:
                return self.call(name, choose([w[2] for w in ways if w[1] == name]), depth)
            except ReferentError:
                if not tries_left or len(self.added) > 60:
                    raise
        raise AssertionError("the last try raises")

    def call(self, name: str, signature: Signature, depth: int) -> Ref:
        if name in ("and", "or"):
            operand = partial(self.value, BOOL, depth - 1)
            return self.join(name, operand(), operand)
        args: list[Any] = []
        for at, param in enumerate(signature.params):
            guard = (
                None if name != "if" or not at else args[0] if at == 1 else self.add("not", args[0])
            )
            with self.guarded(guard):
                is_last = 0 < at == len(signature.params) - 1
                angle = self._angle(name, args)
                args.append(angle or self._argument(param, depth - 1, is_last))
        operands = [self._values[arg.index] for arg in args if isinstance(arg, Ref)]
        args = [arg or Name(self._name(name, operands)) for arg in args]
        self._signature = signature
        made = self.add(name, *args)
        if self._types[made.index] != signature.result:
            raise ReferentError("a constant has made another signature fit first")
        return made

    def _angle(self, op: str, earlier: Sequence[Any]) -> Number | None:
        """If the next argument is degrees or an hour, a constant that suits it."""
        if self._constants and op == "turn" and earlier:
            return Number(self._choose((90, 270, 180, 40)))
        if self._constants and earlier[1:] == [Symbol("oclock")] and self._choose(_MOSTLY):
            return Number(self._choose(range(1, 13)))
        return None

    def _argument(self, param: Type | Choice, depth: int, last: bool) -> Argument | None:
        """None for a name, which is chosen when the other operands are known."""
        choose = self._choose
        if isinstance(param, Choice):
            return Symbol(choose(param.symbols))
        if param == NAME:
            return None
        if last and self._constants and param != BOOL and choose((False, True)):
            if param.words:
                word = choose(list(dict.fromkeys(param.words.values())))
                return Symbol(word) if word.isidentifier() else Name(word)
            if param.is_number:
                return Number(choose((1, 0, 2, 3, *((0.5, 0.75) if float in param.holds else ()))))
            if param == CATEGORY:
                return Name(self._name("equal", []))
        return self.value(param, depth)

    def _name(self, op: str, operands: Sequence[Any]) -> str:
        if op == "choice":
            return self._choices(operands[0])
        if self._situation is None:
            rooms, objects = list(ROOMS), [*FURNITURE, *SMALL]
        else:
            house = self._situation.house
            things = [
                thing
                for operand in operands
                for thing in (operand if isinstance(operand, tuple) else [operand])
            ]
            within = {
                thing.id if isinstance(thing, Room) else thing.room
                for thing in things
                if isinstance(thing, Room | Item)
            }
            rooms = [room.type for room in house.rooms]
            objects = [item.category for item in house.objects if not within or item.room in within]
        if op in ("nav_room", "nav_object"):
            names = [
                n
                for n, count in Counter(rooms if op == "nav_room" else objects).items()
                if count == 1
            ]
        elif op == "find_all":
            names = [*objects, "piano", "object", *self._fixtures * (1 + len(objects) // 16)]
        elif op == "find_rooms":
            names = [*["room"] * len(rooms), *rooms, "gym"]
        else:
            names = [*objects, *rooms]
        if not names:
            raise ReferentError("nothing can be named")
        # Mostly one that is not used yet, since a thing beside itself tests little.
        used = {each.args[0] for each in self.added if each.op == op and each.args}
        return str(self._choose([name for name in names if Name(name) not in used] * 8 + names))

    def _choices(self, value: Any) -> str:
        """One of them fits the value."""
        if isinstance(value, bool) or value is None:
            return "no | yes"
        if isinstance(value, int | float):
            listed = [f"{abs(value):.3f}", f"{2 * abs(value) + 1:.3f}"]
        else:
            listed = [value[0] if isinstance(value, tuple) and value else str(value), "piano"]
        return " | ".join(listed[:: self._choose((1, -1))])


def answering_ops(ops: Collection[str], language: Language) -> list[str]:
    """Those that can be the last line of a program whose answer can be marked."""
    options = _options(frozenset(ops), language)
    kinds = (kind for kind in options if kind not in NOT_ANSWERS)
    return list(dict.fromkeys(name for kind in kinds for _, name, _ in options[kind]))


def parts(program: Program, language: Language) -> list[Program]:
    """The smaller questions that a program answers on its way."""
    signatures = check(program, language)
    return [
        pruned(program, index)
        for index, each in enumerate(signatures[: program.result])
        if each.result not in NOT_ANSWERS and not program.instructions[index].guard
    ]


def pruned(program: Program, result: int | None = None) -> Program:
    """Without the instructions that its answer, or that of another instruction, does not need."""
    result = program.result if result is None else result
    needed = {result}
    for index in range(result, -1, -1):
        if index in needed:
            each = program.instructions[index]
            needed |= {arg.index for arg in (*each.args, each.guard) if isinstance(arg, Ref)}
    builder, moved = ProgramBuilder(base_language.LANGUAGE), dict[int, Ref]()
    for index in sorted(needed):
        each = program.instructions[index]
        builder.guard = each.guard and moved[each.guard.index]
        moved[index] = builder.add(
            each.op, *(moved[a.index] if isinstance(a, Ref) else a for a in each.args)
        )
    return builder.build(moved[result])
