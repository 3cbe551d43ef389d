"""Vectors of 8 colours for compiled code. Each colour is an integer, 0xAABBGGRR.

Arithmetic is done on 16-bit numbers, first for the even bytes (red and blue) and then for the odd
ones (green and opacity). That needs no shuffling of bytes, and is exact on every processor.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from mteqa.worlds.rendering.simd import FLOATS, INTS, LANES, MASK, Site, operation

_I32 = ir.IntType(32)
_SHORTS = ir.VectorType(ir.IntType(16), 2 * LANES)
_FOUR_TEXELS = ir.VectorType(_I32, 4)


def _all(value: int, kind: Any = _SHORTS) -> Any:
    return kind([value] * kind.count)


def _halves(builder: Any, colors: Any) -> tuple[Any, Any]:
    """The even bytes, and the odd ones."""
    shorts = builder.bitcast(colors, _SHORTS)
    return builder.and_(shorts, _all(255)), builder.lshr(shorts, _all(8))


def _shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(order))(order))


def _out_of_256(builder: Any, shares: Any) -> Any:
    """Shares from 0 to under 1, each given twice: once for each half of a colour."""
    whole = builder.fptosi(builder.fmul(shares, _all(256, FLOATS.llvm)), INTS.llvm)
    return builder.bitcast(builder.or_(whole, builder.shl(whole, _all(16, INTS.llvm))), _SHORTS)


def _weighted(builder: Any, colors: list[Any], weights: list[Any]) -> Any:
    """The mean of some vectors of colours, by weights that add up to 256."""
    even = odd = _all(128)
    for color, weight in zip(colors, weights, strict=True):
        low, high = _halves(builder, color)
        even = builder.add(even, builder.mul(low, weight))
        odd = builder.add(odd, builder.mul(high, weight))
    joined = builder.or_(builder.lshr(even, _all(8)), builder.and_(odd, _all(0xFF00)))
    return builder.bitcast(joined, INTS.llvm)


def _four_texels(site: Site) -> list[Any]:
    """For each lane, the four colours from its index on. Eight plain loads are used, because a
    gather instruction is slower than those on many processors."""
    builder = site.builder
    pairs = site.context.make_array(site.kinds[0])(site.context, builder, site.args[0]).data
    pairs = builder.bitcast(pairs, ir.IntType(64).as_pointer())
    loaded = []
    for lane in range(LANES):
        index = builder.zext(builder.extract_element(site.args[1], _I32(lane)), ir.IntType(64))
        address = builder.bitcast(builder.gep(pairs, [index]), _FOUR_TEXELS.as_pointer())
        loaded.append(builder.load(address, align=4))
    rows = [_shuffled(builder, loaded[lane], loaded[lane + 4], [*range(8)]) for lane in range(4)]
    low, high = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
    first, second = [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]
    return [
        _shuffled(
            builder,
            _shuffled(builder, rows[0], rows[1], half),
            _shuffled(builder, rows[2], rows[3], half),
            quarter,
        )
        for half in (low, high)
        for quarter in (first, second)
    ]


@operation(lambda pairs, indices, across, down: INTS)
def bilinear(site: Site) -> Any:
    """bilinear(pairs, indices, across, down): the colour between two neighbouring entries of an
    array that holds each texel with the one below it. The two shares are from 0 to under 1."""
    builder = site.builder
    across, down = _out_of_256(builder, site.args[2]), _out_of_256(builder, site.args[3])
    lower_right = builder.lshr(builder.mul(across, down), _all(8))
    upper_right, lower_left = builder.sub(across, lower_right), builder.sub(down, lower_right)
    upper_left = builder.sub(builder.sub(_all(256), across), lower_left)
    weights = [upper_left, lower_left, upper_right, lower_right]
    return _weighted(builder, _four_texels(site), weights)


@operation(lambda under, over, share: INTS)
def blend(site: Site) -> Any:
    """blend(under, over, share of over): the share is from 0 to under 1."""
    share = _out_of_256(site.builder, site.args[2])
    return _weighted(site.builder, [*site.args[:2]], [site.builder.sub(_all(256), share), share])


@operation(lambda first, second: INTS)
def multiply(site: Site) -> Any:
    """The product of two colours, in which 128 stands for 1. It stops at 255."""
    builder, products = site.builder, []
    kind = ir.FunctionType(_SHORTS, [_SHORTS, _SHORTS])
    smaller = cgutils.get_or_insert_function(builder.module, kind, f"llvm.umin.v{2 * LANES}i16")
    for first, second in zip(*(_halves(builder, arg) for arg in site.args), strict=True):
        product = builder.lshr(builder.mul(first, second), _all(7))
        products.append(builder.call(smaller, [product, _all(255)]))
    return builder.bitcast(builder.or_(products[0], builder.shl(products[1], _all(8))), INTS.llvm)


@operation(lambda colors: MASK)
def is_solid(site: Site) -> Any:
    """Whether each colour's opacity is at least a half."""
    return site.builder.icmp_signed("<", site.args[0], INTS.llvm(None))
