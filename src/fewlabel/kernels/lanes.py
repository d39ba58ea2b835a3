"""Explicit SIMD: sixteen float32 values that kernels treat as one value.

Short loops over labels do not vectorise by themselves. `Lanes` is an LLVM vector, which becomes one AVX-512
register, two of AVX2 or four of NEON. Matrices are padded to a multiple of `LANES` columns and walked a block
at a time, so one compiled kernel serves any number of labels.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fewlabel.kernels.compiler import helper

LANES = 16

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)
_FUSED = ("contract",)


def padded_width(n_columns: int) -> int:
    return -(-n_columns // LANES) * LANES


def matrix(n_rows: int, width: int, allocate: Callable[..., np.ndarray] = np.zeros) -> np.ndarray:
    """A float32 matrix whose rows start on cache lines, unless it is too small for that to pay."""
    size = n_rows * width
    if size < 16384:
        return allocate((n_rows, width), np.float32)
    buffer = allocate(size + LANES, np.float32)
    skip = -buffer.ctypes.data // 4 % LANES
    return buffer[skip : skip + size].reshape(n_rows, width)


def pad(values: np.ndarray) -> np.ndarray:
    """A copy of `values` that kernels can walk: float32, with zeros up to the padded width."""
    padded = matrix(len(values), padded_width(values.shape[1]))
    padded[:, : values.shape[1]] = values
    return padded


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _vector(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    """`value` as a vector; a number is repeated in every lane."""
    if numba_type == _lanes:
        return value
    number = context.cast(builder, value, numba_type, types.float32)
    return _shuffle(builder, builder.insert_element(ir.Constant(_FLOATS, None), number, _INT(0)), [0] * LANES)


def _address(context: Any, builder: Any, signature: Any, args: Any, checked: bool) -> Any:
    """The address of `args[0][args[1], args[2]]`."""
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, args[0])
    row, column = (context.cast(builder, args[i], signature.args[i], types.intp) for i in (1, 2))
    if checked and context.enable_boundscheck:
        n_rows, width = cgutils.unpack_tuple(builder, array.shape)
        cgutils.do_boundscheck(context, builder, row, n_rows)
        cgutils.do_boundscheck(context, builder, builder.add(column, column.type(LANES - 1)), width)
    return cgutils.get_item_pointer(context, builder, array_type, array, [row, column])


def _is_matrix(array: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (types.float32, 2, "C")


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """Load `array[row, column : column + LANES]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, checked=True)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4, typ=_FLOATS)

    return (_lanes(array, types.intp, types.intp), generate) if _is_matrix(array) else None


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Set `array[row, column : column + LANES] = value`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, checked=True)
        builder.store(args[3], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return (types.void(array, types.intp, types.intp, _lanes), generate) if _is_matrix(array) else None


@intrinsic
def prefetch(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """Start fetching the cache line of `array[row, column]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args, checked=False), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # a read, into all cache levels, of data

    return types.void(array, types.intp, types.intp), generate


@intrinsic
def as_rows(typing: Any, buffer: Any, n_rows: Any, width: Any) -> Any:
    """View the start of a flat buffer as a matrix."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flat = context.make_array(buffer)(context, builder, args[0])
        rows, shape = context.make_array(signature.return_type)(context, builder), args[1:]
        strides = builder.mul(shape[1], flat.itemsize), flat.itemsize
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, builder.mul(*shape), builder.add(flat.nitems, flat.nitems.type(1)))
        context.populate_array(rows, data=flat.data, shape=shape, strides=strides, itemsize=flat.itemsize, meminfo=None)
        return rows._getvalue()

    return buffer.copy(ndim=2)(buffer, types.intp, types.intp), generate


@intrinsic
def as_type(typing: Any, buffer: Any, kind: Any) -> Any:
    """View a flat buffer's bytes as numbers of another type. Numba's `view` is slow to compile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flat = context.make_array(buffer)(context, builder, args[0])
        view, size = context.make_array(signature.return_type)(context, builder), flat.itemsize.type(n_bytes)
        shape = [builder.udiv(builder.mul(flat.nitems, flat.itemsize), size)]
        data = builder.bitcast(flat.data, view.data.type)
        context.populate_array(view, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
        return view._getvalue()

    n_bytes = kind.dtype.bitwidth // 8
    return buffer.copy(dtype=kind.dtype)(buffer, kind), generate


def _operation(build: Callable[..., Any], result: Any = _lanes) -> Callable[..., Any]:
    """Make Numba's signature and code generator for `build(builder, *vectors)`. Any argument may be a plain number."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return build(builder, *(_vector(context, builder, *a) for a in zip(args, signature.args, strict=True)))

    return lambda *arguments: (result(*map(types.unliteral, arguments)), generate)


def _define_operator(symbols: tuple[Any, Any], instruction: str) -> None:
    operation = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSED))
    for symbol in symbols:
        type_callable(symbol)(lambda context: lambda a, b: _lanes if _lanes in (a, b) else None)
        for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
            lower_builtin(symbol, *pair)(operation(_lanes, _lanes)[1])


_define_operator((operator.add, operator.iadd), "fadd")
_define_operator((operator.sub, operator.isub), "fsub")
_define_operator((operator.mul, operator.imul), "fmul")
_define_operator((operator.truediv, operator.itruediv), "fdiv")


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _across(builder: Any, vector: Any, combine: Callable[..., Any]) -> Any:
    """Combine the lanes as a tree, in the same order on every CPU."""
    for half in (8, 4, 2, 1):
        low, high = (_shuffle(builder, vector, list(range(start, start + half))) for start in (0, half))
        vector = combine(builder, low, high)
    return builder.extract_element(vector, _INT(0))


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    return _operation(lambda builder, a: a)(number)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    return _operation(_larger)(a, b)


@intrinsic
def above(typing: Any, a: Any, limit: Any, value: Any) -> Any:
    """`value` in the lanes where `a > limit`, and 0 in the others."""

    def build(builder: Any, a: Any, limit: Any, value: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, limit), value, ir.Constant(_FLOATS, None))

    return _operation(build)(a, limit, value)


@intrinsic
def _lane_numbers(typing: Any) -> Any:
    return _operation(lambda builder: ir.Constant(_FLOATS, [float(lane) for lane in range(LANES)]))()


@helper
def beyond(n: int, value: float) -> Any:
    """0 in the first `n` lanes, and `value` in the rest."""
    return above(_lane_numbers(), n - 1, value)


@intrinsic
def sqrt(typing: Any, a: Any) -> Any:
    def build(builder: Any, a: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), [a])

    return _operation(build)(a)


@intrinsic
def total(typing: Any, a: Any) -> Any:
    return _operation(lambda builder, a: _across(builder, a, ir.IRBuilder.fadd), types.float32)(a)


@intrinsic
def largest(typing: Any, a: Any) -> Any:
    return _operation(lambda builder, a: _across(builder, a, _larger), types.float32)(a)


@intrinsic
def first_equal(typing: Any, a: Any, b: Any) -> Any:
    """The first lane where `a == b`, or `LANES`."""

    def build(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("==", a, b), ir.IntType(LANES))
        return builder.zext(builder.cttz(bits, cgutils.false_bit), ir.IntType(64))

    return _operation(build, types.int64)(a, b)


@intrinsic
def lanes_above(typing: Any, a: Any, limit: Any) -> Any:
    """A bit for each lane where `a > limit`."""

    def build(builder: Any, a: Any, limit: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(">", a, limit), ir.IntType(LANES)), ir.IntType(64))

    return _operation(build, types.int64)(a, limit)


@intrinsic
def trailing_zeros(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


@intrinsic
def _low_bits_as_exponent(typing: Any, a: Any) -> Any:
    def build(builder: Any, a: Any) -> Any:
        return builder.bitcast(builder.shl(builder.bitcast(a, _INTS), ir.Constant(_INTS, [23] * LANES)), _FLOATS)

    return _operation(build)(a)


@helper
def exp(x: Any) -> Any:
    """e^x for |x| < 87, to float32's precision: 2^n times a Taylor series in the remainder."""
    rounder = 1.5 * 2**23 + 127  # adding it leaves round(x / ln 2), plus the exponent's bias, in the low bits
    shifted = x * 1.4426950408889634 + rounder
    n = shifted - rounder
    r = x - n * 0.693359375 + n * 2.12194440e-4  # ln 2 in two parts, so that the first product is exact
    series = 1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * _low_bits_as_exponent(shifted)


@helper
def add(array: Any, row: int, column: int, value: Any) -> None:
    store(array, row, column, load(array, row, column) + value)


@helper
def weighted_rows(weights: Any, which: int, rows: Any, first: int, n: int, column: int) -> Any:
    """A block of the product `weights[which, :n] @ rows[first : first + n]`."""
    a = b = c = d = splat(0)  # four sums, so that each addition need not wait for the one before
    i = 0
    while i + 4 <= n:
        a += load(rows, first + i, column) * weights[which, np.uintp(i)]
        b += load(rows, first + i + 1, column) * weights[which, np.uintp(i + 1)]
        c += load(rows, first + i + 2, column) * weights[which, np.uintp(i + 2)]
        d += load(rows, first + i + 3, column) * weights[which, np.uintp(i + 3)]
        i += 4
    while i < n:
        a += load(rows, first + i, column) * weights[which, np.uintp(i)]
        i += 1
    return (a + b) + (c + d)
