"""The paper's chains, in which an omitted argument takes the latest value that fits."""

from __future__ import annotations

from collections import Counter
from typing import Protocol

from attrs import evolve

from mteqa.dsl.checker import either, fits, usage
from mteqa.dsl.language import Language, Op
from mteqa.dsl.program import Argument, Name, Ref, Symbol
from mteqa.dsl.types import AREA, NAME, OBJECT, POSITION, ROOM, VOLUME, Choice, Signature, Type
from mteqa.errors import ParseError, Span, did_you_mean
from mteqa.grammars.english.words import spelled
from mteqa.grammars.program.syntax import Call, Definition, Value, Words

_SPELLINGS: dict[str, tuple[str, str | None, Type | None]] = {
    "query_color": ("query", "color", None),
    "query_size": ("query", "size", None),
    "query_position": ("query", "position", None),
    "query_room_size": ("query", "size", ROOM),
    "object_color_compare": ("equal_color", None, None),
    "object_size_compare": ("compare", None, VOLUME),
    "room_size_compare": ("compare", None, AREA),
    "object_dist_compare": ("compare", None, POSITION),
}
"""The paper's word: the op, the symbol that it implies, and the type that it must work on."""

_Given = Words | Argument
_Slots = list[Argument | Type]
"""An instruction's arguments, with a Type in the place of each that is omitted."""


class Scope(Protocol):
    """The program that a chain is a part of."""

    language: Language
    variables: dict[str, Argument]
    definitions: dict[str, Definition]
    types: list[Type | None]

    def add(self, op: str, args: list[Argument], span: Span, after: Ref | None = None) -> Ref: ...
    def value(self, value: Value) -> Argument: ...
    def op_name(self, written: str) -> str: ...


class Chain:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.values: list[Ref] = []
        self.done: dict[tuple[str | Argument, ...], Ref] = {}

    def lower(self, calls: tuple[Call, ...]) -> Ref:
        for call in calls:
            self.values.append(self._step(call))
        return self.values[-1]

    def _step(self, call: Call) -> Ref:
        if call.op in self.scope.definitions or call.op in ("and", "or", "if"):
            result = self.scope.value(call)
            assert isinstance(result, Ref)
            return result
        given = [arg if isinstance(arg, Words) else self.scope.value(arg) for arg in call.args]
        op, works_on = self._op(call, given)
        options = [
            slots
            for signature in op.signatures
            if (slots := self._match(signature, given)) is not None
        ]
        if not options:
            raise self._misfit(call, op, given)
        if works_on == POSITION and len(given) == 1:
            nearness = [slot for slot in options[0] if isinstance(slot, Symbol)]
            return self.scope.add(op.name, [*self._positions(call), *nearness], call.span)
        filled = [args for slots in options if (args := self._fill(slots, call.span)) is not None]
        if not filled:
            raise self._too_few(call, options)
        best = max(filled, key=self._recency)
        if (op.name, *best) in self.done and not any(isinstance(arg, Name) for arg in best):
            message = f"{call.op} would read the same value again. Put each straight after its own."
            raise ParseError(message, span=call.span)
        self.done[op.name, *best] = ref = self.scope.add(op.name, best, call.span)
        return ref

    def _op(self, call: Call, given: list[_Given]) -> tuple[Op, Type | None]:
        """The op, with only the signatures that its spelling allows. Adds any implied symbol."""
        ops = self.scope.language.ops
        name, symbol, works_on = self.scope.op_name(call.op), None, None
        if name not in ops:
            name, symbol, works_on = _SPELLINGS.get(plain_op(name), (name, None, None))
        if name not in ops:
            hint = did_you_mean(call.op, [*ops, *_SPELLINGS]) or f" Ops: {', '.join(ops)}."
            raise ParseError(f'Unknown op "{call.op}".{hint}', span=call.span)
        last = given[-1] if given else None
        if name == "query" and isinstance(last, Words) and _plain(last.text) == "room size":
            given.pop()
            symbol, works_on = "size", ROOM
        if symbol:
            given.append(Words(symbol, call.span))
        allowed = tuple(s for s in ops[name].signatures if works_on in (None, *s.params[:1]))
        return evolve(ops[name], signatures=allowed), works_on

    def _match(self, signature: Signature, given: list[_Given]) -> _Slots | None:
        slots: _Slots = []
        used = 0
        for at, param in enumerate(signature.params):
            argument = self._read_as(given[used], param) if used < len(given) else None
            # In count() -> compare(2, bigger), the 2 is the second operand.
            early = param in signature.params[at + 1 :] and len(given) < len(signature.params)
            if argument and (isinstance(argument, Ref) or not early):
                slots.append(argument)
                used += 1
            elif isinstance(param, Type) and param != NAME:
                slots.append(param)
            else:
                return None
        return slots if used == len(given) else None

    def _read_as(self, given: _Given, param: Type | Choice) -> Argument | None:
        argument: Argument
        if not isinstance(given, Words):
            argument = given
        elif (known := self.scope.variables.get(given.text)) and not isinstance(known, Ref):
            argument = known
        elif isinstance(param, Choice):
            exact = given.text in param.symbols
            argument = Symbol(given.text if exact else spelled(given.text), given.span)
        elif param == NAME:
            argument = Name(_plain(given.text), given.span)
        elif isinstance(known, Ref):
            argument = Ref(known.index, given.span)
        else:
            word = Symbol if param.words else Name
            argument = given.number or word(_plain(given.text), given.span)
        return argument if fits(argument, param, self.scope.types) else None

    def _of_type(self, kind: Type) -> list[Ref]:
        return [value for value in self.values if self.scope.types[value.index] == kind]

    def _fill(self, slots: _Slots, span: Span) -> list[Argument] | None:
        args: list[Argument] = []
        for slot in reversed(slots):
            if isinstance(slot, Type):
                free = (v for v in reversed(self._of_type(slot)) if v not in (*args, *slots))
                if (value := next(free, None)) is None:
                    return None
                slot = Ref(value.index, span)
            args.insert(0, slot)
        return args

    @staticmethod
    def _recency(args: list[Argument]) -> list[int]:
        return sorted((arg.index for arg in args if isinstance(arg, Ref)), reverse=True)

    def _positions(self, call: Call) -> tuple[Ref, Ref, Ref]:
        """Each is read straight after its object is found, while the body is still there."""
        objects = self._of_type(OBJECT)[-3:]
        if len(objects) < 3:
            raise self._too_few(call, [[OBJECT] * 3])
        position = Symbol("position")
        for each in objects:
            if (key := ("query", each, position)) not in self.done:
                self.done[key] = self.scope.add("query", [each, position], call.span, after=each)
        a, anchor, b = (self.done["query", item, position] for item in objects)
        return anchor, a, b

    def _too_few(self, call: Call, options: list[_Slots]) -> ParseError:
        needs = [Counter(slot for slot in slots if isinstance(slot, Type)) for slots in options]
        kinds = dict.fromkeys(kind for need in needs for kind in need)
        wanted = either(
            " and ".join(_counted(n, kind) for kind, n in need.items()) for need in needs
        )
        found = " and ".join(_counted(len(self._of_type(kind)), kind) for kind in kinds)
        message = f"{call.op}: expected {wanted} earlier in the chain, found {found}."
        return ParseError(message, span=call.span)

    def _misfit(self, call: Call, op: Op, given: list[_Given]) -> ParseError:
        params = [param for signature in op.signatures for param in signature.params]
        symbols = [symbol for p in params if isinstance(p, Choice) for symbol in p.symbols]
        for word in given:
            if isinstance(word, Words) and not any(self._read_as(word, p) for p in params):
                expected = either(symbols or [*params, "nothing"])
                hint = did_you_mean(word.text, [*symbols, *self.scope.variables])
                message = f'{call.op}: expected {expected}, found "{word.text}".{hint}'
                return ParseError(message, span=word.span)
        problem = "these arguments do not fit" if call.args else "an argument is missing"
        return ParseError(f"{call.op}: {problem}.{usage(op)}", span=call.span)


def plain_op(written: str) -> str:
    return written.lower().replace(".", "_").replace("colour", "color")


def _counted(count: int, kind: Type) -> str:
    return f"{count or 'no'} {kind}{'' if count == 1 else 's'}"


def _plain(words: str) -> str:
    return " ".join(words.lower().replace("_", " ").split())
