"""The type checker: which signature each instruction has, or everything that is wrong."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from mteqa.dsl.constants import constant
from mteqa.dsl.language import Language, Op
from mteqa.dsl.program import (
    Argument,
    Instruction,
    Name,
    Number,
    Program,
    Ref,
    Symbol,
    is_variable,
    print_argument,
    print_program,
)
from mteqa.dsl.types import BOOL, CATEGORY, NAME, Choice, Signature, Type
from mteqa.errors import CheckError, Span, did_you_mean

Types = Sequence[Type | None]
"""Of the instructions so far. None follows an error, and fits anything so as to cause no more."""

_Fault = tuple[str, Span | None]


def check(program: Program, language: Language) -> tuple[Signature, ...]:
    """The signature that each instruction resolves to. Raises the first CheckError."""
    with suppress(TypeError):  # Python lets a program hold what cannot be hashed.
        return _remembered(program, language)
    return _checked(program, language)


def _checked(program: Program, language: Language) -> tuple[Signature, ...]:
    signatures: list[Signature] = []
    for error in _errors(program, language, signatures):
        raise error
    return tuple(signatures)


_remembered = lru_cache(1024)(_checked)


def errors(program: Program, language: Language) -> list[CheckError]:
    """Every mistake, in order, without those that only follow from an earlier one."""
    return list(_errors(program, language, []))


def fits(argument: Argument, param: Type | Choice, types: Types) -> bool:
    if not isinstance(argument, Ref):
        return constant(argument, param) is not None
    return isinstance(param, Type) and types[argument.index] in (param, None)


def result_type(instruction: Instruction, language: Language, types: Types) -> Type | None:
    """What an instruction gives, if that is certain whatever mistakes it holds."""
    op = language.ops.get(instruction.op)
    if op is None:
        return None
    fitting = [
        signature
        for signature in op.signatures
        if len(signature.params) == len(instruction.args)
        and all(fits(a, p, types) for a, p in zip(instruction.args, signature.params, strict=True))
    ]
    return _result(instruction, fitting, types) if fitting else _sole_result(op.signatures)


def usage(op: Op) -> str:
    """An op's signatures, to end a message with."""
    return "".join(f"\n{op.name}{signature}" for signature in op.signatures)


def either(options: Iterable[object]) -> str:
    *others, last = dict.fromkeys(map(str, options))
    return f"{', '.join(others)} or {last}" if others else last


def _result(instruction: Instruction, fitting: Sequence[Signature], types: Types) -> Type | None:
    """Where constants alone leave it open, as in if(a, 1, 2), the first signature holds."""
    doubtful = any(types[arg.index] is None for arg in instruction.args if isinstance(arg, Ref))
    return _sole_result(fitting) if doubtful else fitting[0].result


def _sole_result(signatures: Iterable[Signature]) -> Type | None:
    results = {signature.result for signature in signatures}
    return results.pop() if len(results) == 1 else None


def _errors(program: Program, language: Language, found: list[Signature]) -> Iterator[CheckError]:
    count = len(program.instructions)
    if count == 0:
        yield CheckError("The program is empty; it needs an instruction.", file=program.file)
        return
    types: list[Type | None] = []
    variables: set[str] = set()
    for index, instruction in enumerate(program.instructions):
        faults = list(_variable_faults(instruction, variables))
        signatures = _resolve(program, instruction, language, types, faults)
        faults.extend(_guard_faults(program, instruction.guard, types))
        for message, span in faults:
            yield _located(program, index, message, span or instruction.span)
        types.append(
            _sole_result(signatures) if faults else _result(instruction, signatures, types)
        )
        found.extend(signatures[:1])
    if not 0 <= program.result < count:
        message = f"The answer is instruction {program.result}, but they run from 0 to {count - 1}."
        yield CheckError(message, file=program.file)


def _located(program: Program, index: int, message: str, span: Span | None) -> CheckError:
    if program.source and span:
        return CheckError(message, program.source, span, program.file)
    text = print_program(program)
    return CheckError(message, text, Span(index + 1, 1, len(text.split("\n")[index])))


def _variable_faults(instruction: Instruction, variables: set[str]) -> Iterator[_Fault]:
    variable = instruction.variable
    if variable is None:
        return
    if not is_variable(variable):
        yield f'"{variable}" cannot be a variable. Use letters, digits and underscores.', None
    elif variable in variables:
        yield f'The variable "{variable}" is assigned twice. Give each value its own.', None
    variables.add(variable)


def _guard_faults(program: Program, guard: Ref | None, types: Types) -> Iterator[_Fault]:
    if guard is None:
        return
    if not isinstance(guard, Ref):
        yield f"A guard is a Ref to an earlier Bool, not {guard!r}.", None
    elif fault := _malformed(guard, types):
        yield fault
    elif not fits(guard, BOOL, types):
        yield f"when: expected Bool, found {_described(program, guard, types)}.", guard.span


def _resolve(
    program: Program,
    instruction: Instruction,
    language: Language,
    types: Types,
    faults: list[_Fault],
) -> Sequence[Signature]:
    """The signatures that the instruction can have, narrowed from left to right."""
    op = language.ops.get(instruction.op)
    if op is None:
        hint = did_you_mean(instruction.op, language.ops) or f" Ops: {', '.join(language.ops)}."
        hint += "\nIf it is your own, name its file with --language."
        faults.append((f'Unknown op "{instruction.op}".{hint}', None))
        return ()
    given = len(instruction.args)
    candidates = [signature for signature in op.signatures if len(signature.params) == given]
    if not candidates:
        wanted = either(sorted(len(signature.params) for signature in op.signatures))
        noun = "argument" if wanted == "1" else "arguments"
        faults.append((f"{op.name}: expected {wanted} {noun}, found {given}.{usage(op)}", None))
        return op.signatures
    for at, argument in enumerate(instruction.args):
        if fault := _malformed(argument, types):
            faults.append(fault)
        elif fitting := [
            candidate for candidate in candidates if fits(argument, candidate.params[at], types)
        ]:
            candidates = fitting
        else:
            expected = [candidate.params[at] for candidate in candidates]
            if isinstance(argument, Symbol) and (word := _unknown(program, argument, op, expected)):
                faults.append((word, argument.span))
                continue
            found = _described(program, argument, types)
            message = f"{op.name}: expected {either(expected)}, found {found}.{usage(op)}"
            faults.append((message, argument.span))
            # Either this argument or an earlier one is the wrong one, so nothing is certain.
            return op.signatures
    return candidates


def _malformed(argument: object, types: Types) -> _Fault | None:
    if not isinstance(argument, Ref | Name | Symbol | Number):
        return f"An argument is a Ref, a Name, a Symbol or a Number, not {argument!r}.", None
    if isinstance(argument, Number) and not 0 <= argument.value < 1e15:
        return f"A number is from 0 to 1e15, not {argument.text[:30]}.", argument.span
    if isinstance(argument, Ref) and not 0 <= argument.index < len(types):
        message = f"Instruction {len(types)} refers to {argument.index}, which is not before it."
        return message, argument.span
    if isinstance(argument, Name) and not argument.text.strip():
        return 'A name cannot be empty. Write one such as "kitchen".', argument.span
    return None


def _unknown(program: Program, word: Symbol, op: Op, expected: list[Type | Choice]) -> str | None:
    """The message for a bare word that is neither a variable nor any of the op's symbols."""
    if word.text in _symbols(param for signature in op.signatures for param in signature.params):
        return None
    if symbols := _symbols(expected):
        hint = did_you_mean(word.text, symbols)
        return f'{op.name}: expected {either(symbols)}, found "{word.text}".{hint}'
    if NAME in expected or CATEGORY in expected:
        fix = f'Put it in quotes: "{word.text}".'
        return f"{op.name}: expected {either(expected)}, found a bare word. {fix}"
    variables = [
        instruction.variable for instruction in program.instructions if instruction.variable
    ]
    if word.text in variables:
        return f'The variable "{word.text}" is used before it is assigned.'
    words = [each for kind in expected if isinstance(kind, Type) for each in kind.words]
    hint = did_you_mean(word.text, [*variables, *words]) or f" Expected {either(expected)}."
    return f'Unknown variable "{word.text}".{hint}'


def _symbols(params: Iterable[Type | Choice]) -> list[str]:
    return [symbol for param in params if isinstance(param, Choice) for symbol in param.symbols]


def _described(program: Program, argument: Argument, types: Types) -> str:
    text = print_argument(program, argument)
    if isinstance(argument, Ref):
        return f"{types[argument.index] or 'a variable'} ({text})"
    return f"Name ({text})" if isinstance(argument, Name) else text
