"""Vectors of 8 numbers for compiled code: `where(load(a, i) < 0, 0, load(a, i) * 2)`.

The rasteriser's loops are too short for the compiler to vectorise by itself. These are LLVM's
portable vectors, which it lowers to whatever the processor has. Arithmetic is float32, and a
number beside a vector stands for 8 copies of itself. Offsets count elements of a C array.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mteqa.worlds.compiled import inlined

LANES = 8
Lanes: TypeAlias = Any


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any, element: Any) -> None:
        self.scalar, self.llvm = scalar, ir.VectorType(element, LANES)
        super().__init__(f"Lanes({scalar})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, kind.llvm)


_I32 = ir.IntType(32)
FLOATS = _Vector(types.float32, ir.FloatType())
INTS = _Vector(types.int32, _I32)
MASK = _Vector(types.boolean, ir.IntType(1))
_OF = {types.float32: FLOATS, types.int32: INTS}


class Site:
    """One use of a vector operation, while its code is being emitted."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.args = context, builder, args
        self.kinds, self.result = signature.args, signature.return_type

    def vector(self, index: int, kind: _Vector = FLOATS) -> Any:
        if isinstance(self.kinds[index], _Vector):
            return self.args[index]
        number = self.context.cast(self.builder, self.args[index], self.kinds[index], kind.scalar)
        first = self.builder.insert_element(kind.llvm(ir.Undefined), number, _I32(0))
        return self.builder.shuffle_vector(first, first, INTS.llvm(None))

    def address(self, pointee: Any) -> Any:
        """Of element `args[1]` of the array `args[0]`."""
        array = self.context.make_array(self.kinds[0])(self.context, self.builder, self.args[0])
        element = self.builder.gep(array.data, [self.args[1]])
        return self.builder.bitcast(element, pointee.as_pointer())


def operation(result: Callable[..., Any]) -> Callable[[Callable[[Site], Any]], Any]:
    """Make an emitter callable from compiled code. `result` gives its type from its operands'."""

    def register(emit: Callable[[Site], Any]) -> Any:
        def typed(_: Any, *operands: Any) -> Any:
            def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
                spread = signature.return_type(*operands)
                site = Site(context, builder, spread, cgutils.unpack_tuple(builder, args[0]))
                value = emit(site)
                return context.get_dummy_value() if spread.return_type == types.none else value

            return result(*operands)(types.StarArgTuple.from_types(operands)), lower

        typed.__name__ = typed.__qualname__ = emit.__name__
        return intrinsic(typed)

    return register


@operation(lambda array, offset: _OF[array.dtype])
def load(site: Site) -> Any:
    """load(array, offset)"""
    return site.builder.load(site.address(site.result.llvm), align=4)


class _VolatileLoad(ir.LoadInstr):  # type: ignore[misc]
    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("load", "load volatile", 1)


@operation(lambda array, offset, mask, values: types.none)
def store_where(site: Site) -> None:
    """store_where(array, offset, mask, values)"""
    kind = _OF[site.kinds[0].dtype]
    address = site.address(kind.llvm)
    before = site.builder.load(address, align=4)
    # Otherwise LLVM makes this a masked store, which AMD processors do very slowly.
    before.__class__ = _VolatileLoad
    site.builder.store(site.builder.select(site.args[2], site.vector(3, kind), before), address, 4)


@operation(lambda *values: MASK)
def none_negative(site: Site) -> Any:
    """By the sign bit, which is cheaper than a comparison for each."""
    signs = reduce(site.builder.or_, (site.builder.bitcast(arg, INTS.llvm) for arg in site.args))
    return site.builder.icmp_signed(">=", signs, INTS.llvm(None))


@operation(lambda array, offset, values: types.none)
def store(site: Site) -> None:
    """store(array, offset, values)"""
    kind = _OF[site.kinds[0].dtype]
    site.builder.store(site.vector(2, kind), site.address(kind.llvm), align=4)


@operation(lambda array, offset, values: types.none)
def store_rgb(site: Site) -> None:
    """store_rgb(bytes, offset, values): the three low bytes of each integer."""
    rgba = site.builder.bitcast(site.args[2], ir.VectorType(ir.IntType(8), 4 * LANES))
    kept = ir.VectorType(_I32, 3 * LANES)([byte for byte in range(4 * LANES) if byte % 4 < 3])
    rgb = site.builder.shuffle_vector(rgba, rgba, kept)
    site.builder.store(rgb, site.address(rgb.type), align=1)


@operation(lambda mask, yes, no: no if isinstance(no, _Vector) else FLOATS)
def where(site: Site) -> Any:
    """where(mask, yes, no)"""
    yes, no = site.vector(1, site.result), site.vector(2, site.result)
    return site.builder.select(site.args[0], yes, no)


@operation(lambda: FLOATS)
def ramp(site: Site) -> Any:
    """0, 1, ... 7."""
    return FLOATS.llvm([float(lane) for lane in range(LANES)])


@operation(lambda values: FLOATS)
def floor(site: Site) -> Any:
    kind = ir.FunctionType(FLOATS.llvm, [FLOATS.llvm])
    function = cgutils.get_or_insert_function(site.builder.module, kind, f"llvm.floor.v{LANES}f32")
    return site.builder.call(function, site.args)


@operation(lambda values: FLOATS)
def power_of_two(site: Site) -> Any:
    """The greatest that is not above a positive number."""
    exponents = site.builder.and_(
        site.builder.bitcast(site.args[0], INTS.llvm), INTS.llvm([0x7F800000] * LANES)
    )
    return site.builder.bitcast(exponents, FLOATS.llvm)


@operation(lambda values, start: INTS)
def index_from(site: Site) -> Any:
    """index_from(values, start): the whole part of each number, plus an integer."""
    return site.builder.add(site.builder.fptosi(site.args[0], INTS.llvm), site.vector(1, INTS))


@operation(lambda mask: types.int64)
def bits(site: Site) -> Any:
    """A mask as an integer whose bit i is lane i."""
    return site.builder.zext(site.builder.bitcast(site.args[0], ir.IntType(LANES)), ir.IntType(64))


@operation(lambda number: number)
def lowest_bit(site: Site) -> Any:
    return site.builder.cttz(site.args[0], cgutils.true_bit)


@operation(lambda number: number)
def count_bits(site: Site) -> Any:
    return site.builder.ctpop(site.args[0])


def _overload(function: Any, emit: Callable[[Any, Any, Any], Any], result: _Vector) -> None:
    @type_callable(function)  # type: ignore[untyped-decorator]
    def _(context: Any) -> Any:
        return lambda a, b: result if isinstance(a, _Vector) or isinstance(b, _Vector) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        site = Site(context, builder, signature, args)
        kind = next(kind for kind in site.kinds if isinstance(kind, _Vector))
        return emit(builder, site.vector(0, kind), site.vector(1, kind))

    for operands in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *operands)(lower)


_overload(operator.add, ir.IRBuilder.fadd, FLOATS)
_overload(operator.sub, ir.IRBuilder.fsub, FLOATS)
_overload(operator.mul, ir.IRBuilder.fmul, FLOATS)
_overload(operator.truediv, ir.IRBuilder.fdiv, FLOATS)
_overload(operator.and_, ir.IRBuilder.and_, MASK)
_overload(operator.xor, ir.IRBuilder.xor, MASK)
_overload(operator.lt, lambda builder, a, b: builder.fcmp_ordered("<", a, b), MASK)
_overload(operator.le, lambda builder, a, b: builder.fcmp_ordered("<=", a, b), MASK)
_overload(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), MASK)
_overload(operator.ge, lambda builder, a, b: builder.fcmp_ordered(">=", a, b), MASK)


@operation(lambda integers, number: MASK)
def equal(site: Site) -> Any:
    return site.builder.icmp_signed("==", site.args[0], site.vector(1, INTS))


@operation(lambda number: INTS)
def integers(site: Site) -> Any:
    """8 copies of an integer."""
    return site.vector(0, INTS)


@inlined
def least(a: Lanes, b: Lanes) -> Lanes:
    """`b` where `a` is NaN."""
    return where(a < b, a, b)


@inlined
def most(a: Lanes, b: Lanes) -> Lanes:
    """`b` where `a` is NaN."""
    return where(a > b, a, b)
