"""Short vectors for the kernels: `LANES` doubles that the processor handles in one instruction.

A factor's row has about ten numbers, too few for the compiler to vectorise a loop over it. So the
kernels say it outright: `load` a vector, combine vectors with + - * /, `store` the result. This
file only teaches Numba those words; nothing about low rank happens here.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from ..arrays import Floats

LANES = 8 if binding.get_host_cpu_features().get("avx512f") else 4
PADDING = 8  # rows that kernels load from are a multiple of this long

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


def blank(rows: int, width: int) -> Floats:
    """Zeros with room for `width` columns, each row starting on a cache line."""
    width = -(-width // PADDING) * PADDING
    store = np.zeros(rows * width + PADDING)
    start = -store.ctypes.data % 64 // 8
    return store[start : start + rows * width].reshape(rows, width)


def padded(block: Floats) -> Floats:
    """A copy of `block` that kernels can load whole vectors from."""
    result = blank(*block.shape)
    result[:, : block.shape[1]] = block
    return result


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _llvm(builder: Any, name: str, result: Any, arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, arguments, **flags)


def _load(_: Any, array: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(array, row, column), emit


def _store(_: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=8)

    return types.void(array, row, column, vector), emit


def _repeat(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return _lanes(types.float64), emit


def _total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [ir.DoubleType()(-0.0), arguments[0]]
        return _llvm(builder, "vector.reduce.fadd", ir.DoubleType(), terms, fastmath=["reassoc"])

    return types.float64(vector), emit


def _root(_: Any, vector: Any, floor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _llvm(builder, "sqrt", _VECTOR, [_llvm(builder, "maxnum", _VECTOR, arguments)])

    return _lanes(vector, floor), emit


def _teach(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    def define(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # "contract" lets a product and a sum fuse into one instruction.
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _lanes(left, right), emit

    apply = intrinsic(define)

    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # Numba wants this signature and the lambda's to match, annotations included.
        return (lambda left, right: apply(left, right)) if left == right == _lanes else None

    overload(symbol)(choose)


for _symbols, _instruction in [
    ((operator.add, operator.iadd), "fadd"),
    ((operator.sub, operator.isub), "fsub"),
    ((operator.mul,), "fmul"),
    ((operator.truediv,), "fdiv"),
]:
    for _symbol in _symbols:
        _teach(_symbol, _instruction)

load = intrinsic(_load)  # load(array, row, column): array[row, column : column + LANES]
store = intrinsic(_store)  # store(array, row, column, vector): the reverse
repeat = intrinsic(_repeat)  # repeat(number): the same number in every lane
total = intrinsic(_total)  # total(vector): the sum of the lanes
root = intrinsic(_root)  # root(vector, floor): sqrt(max(vector, floor)), lane by lane
