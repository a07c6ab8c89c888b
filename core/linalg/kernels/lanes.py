"""Short vectors for the kernels: `LANES` doubles that the processor handles in one instruction.

A factor's row has about ten numbers, too few for the compiler to vectorise a loop over it. So the
kernels say it outright: `load` a vector, combine vectors with + - * /, `store` the result. This
file only teaches Numba those words; nothing about low rank happens here.

Pictures need less precision, so there is a second kind of vector: `SINGLE_LANES` float32 numbers.
`load` and `repeat` give that kind when their array or number is float32.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from ...arrays import Floats, Singles

LANES = 8 if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else 4
PADDING = 8  # rows that kernels load from are a multiple of this long
SINGLE_LANES = 16  # a processor with shorter vectors takes them in pieces


_INDEX = ir.IntType(32)


def blank(rows: int, width: int) -> Floats:
    """Zeros with room for `width` columns, each row starting on a cache line."""
    width = -(-width // PADDING) * PADDING
    store = np.zeros(rows * width + PADDING)
    start = -store.ctypes.data % 64 // 8
    return store[start : start + rows * width].reshape(rows, width)


def blank_singles(rows: int, width: int) -> Singles:
    """The same in float32."""
    return blank(rows, -(-width // 2)).view(np.float32)


def padded(block: Floats) -> Floats:
    """A copy of `block` that kernels can load whole vectors from."""
    result = blank(*block.shape)
    result[:, : block.shape[1]] = block
    return result


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_doubles, _singles = _LanesType("lanes"), _LanesType("single_lanes")
_VECTORS = {
    _doubles: ir.VectorType(ir.DoubleType(), LANES),
    _singles: ir.VectorType(ir.FloatType(), SINGLE_LANES),
}
register_model(_LanesType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTORS[kind])
)


def _lanes_of(number: Any) -> Any:
    return _singles if number == types.float32 else _doubles


def _number_in(vector: Any) -> Any:
    return types.float32 if vector == _singles else types.float64


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(pointer, _VECTORS[_lanes_of(array_type.dtype)].as_pointer())


def _llvm(builder: Any, name: str, result: Any, arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    vector = arguments[-1].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments, **flags)


def _load(_: Any, array: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes_of(array.dtype)(array, row, column), emit


def _store(_: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(array, row, column, vector), emit


def _repeat(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _VECTORS[kind]
        first = builder.insert_element(vector(None), arguments[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, vector.count)(None))

    kind = _lanes_of(number)
    return kind(_number_in(kind)), emit


def _total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = _VECTORS[vector].element
        terms = [number(-0.0), arguments[0]]
        return _llvm(builder, "vector.reduce.fadd", number, terms, fastmath=["reassoc"])

    return _number_in(vector)(vector), emit


def _root(_: Any, vector: Any, floor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = _VECTORS[vector]
        return _llvm(builder, "sqrt", kind, [_llvm(builder, "maxnum", kind, arguments)])

    return vector(vector, floor), emit


def _if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return then(left, right, then, otherwise), emit


def _teach(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    def define(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # "contract" lets a product and a sum fuse into one instruction.
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return left(left, right), emit

    apply = intrinsic(define)

    def choose(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        # Numba wants this signature and the lambda's to match, annotations included.
        suits = left == right and left in _VECTORS
        return (lambda left, right: apply(left, right)) if suits else None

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
if_less = intrinsic(_if_less)  # if_less(a, b, x, y): x where a < b and y elsewhere
