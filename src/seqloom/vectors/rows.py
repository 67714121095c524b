"""A matrix row as one value in numba, which LLVM keeps in the processor's vector registers.

A loop over a row's floats would load and store a running sum at every step. Here the length is
part of the type, so a kernel is compiled once for each number of dimensions. Rows in memory are
given by their addresses, and nothing checks them.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function, make_anonymous_struct
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # its own types count the typing context as an argument

_INT = ir.IntType(32)
_FUSED = ["contract"]  # lets a product and a sum become one instruction
# The first is a cache line and the widest register. LLVM splits it for narrower ones.
_PIECE_SIZES = (16, 8, 4, 2, 1)


class Row(types.Type):
    def __init__(self, length: int) -> None:
        super().__init__(f"Row({length})")
        self.length = length
        whole, rest = divmod(length, _PIECE_SIZES[0])
        sizes = [_PIECE_SIZES[0]] * whole + [size for size in _PIECE_SIZES if rest & size]
        self.pieces = [ir.VectorType(ir.FloatType(), size) for size in sizes]


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, ir.LiteralStructType(row.pieces))  # type: ignore[no-untyped-call]


@intrinsic(prefer_literal=True)
def zeros(_: Any, length: Any) -> Any:
    def generate(context: Any, _: Any, signature: Any, __: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Row(length.literal_value)(length), generate


@intrinsic
def load(_: Any, address: Any, like: Row) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        places = _places(builder, arguments[0], like)
        return make_anonymous_struct(builder, [builder.load(place, align=4) for place in places])

    return like(types.intp, like), generate


@intrinsic
def store(_: Any, address: Any, row: Row) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        for index, place in enumerate(_places(builder, arguments[0], row)):
            builder.store(builder.extract_value(arguments[1], index), place, align=4)

    return types.void(types.intp, row), generate


@intrinsic
def plus(_: Any, row: Row, scale: Any, other: Row) -> Any:
    """row + scale * other"""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        sums = []
        for index in range(len(row.pieces)):
            first, second = (builder.extract_value(arguments[at], index) for at in (0, 2))
            sums.append(_plus(builder, first, arguments[1], second))
        return make_anonymous_struct(builder, sums)

    return row(row, types.float32, row), generate


@intrinsic
def add_to(_: Any, address: Any, scale: Any, row: Row) -> Any:
    """Add scale * row in memory. A piece at a time, since AVX2's registers hold only one row."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        for index, place in enumerate(_places(builder, arguments[0], row)):
            old, added = builder.load(place, align=4), builder.extract_value(arguments[2], index)
            builder.store(_plus(builder, old, arguments[1], added), place, align=4)

    return types.void(types.intp, types.float32, row), generate


@intrinsic
def dot(_: Any, row: Row, other: Row) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        total = None
        for size in _PIECE_SIZES:
            if total is not None:
                halves = (_pick(builder, total, range(at, at + size)) for at in (0, size))
                total = builder.fadd(*halves)
            for index in (at for at, piece in enumerate(row.pieces) if piece.count == size):
                factors = (builder.extract_value(argument, index) for argument in arguments)
                product = builder.fmul(*factors, flags=_FUSED)
                total = product if total is None else builder.fadd(total, product, flags=_FUSED)
        return builder.extract_element(total, _INT(0))

    return types.float32(row, row), generate


@intrinsic
def prefetch(_: Any, address: Any, like: Row) -> Any:
    """Start to fetch a row that will soon be written."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _INT, _INT, _INT])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_writing, nearest_cache, data = _INT(1), _INT(3), _INT(1)
        for offset in range(0, like.length, _PIECE_SIZES[0]):
            place = _place(builder, arguments[0], offset, pointer)
            builder.call(function, [place, for_writing, nearest_cache, data])

    return types.void(types.intp, like), generate


def _plus(builder: Any, first: Any, scale: Any, second: Any) -> Any:
    lane = builder.insert_element(first.type(None), scale, _INT(0))
    product = builder.fmul(_pick(builder, lane, [0] * first.type.count), second, flags=_FUSED)
    return builder.fadd(first, product, flags=_FUSED)


def _pick(builder: Any, piece: Any, lanes: range | list[int]) -> Any:
    return builder.shuffle_vector(piece, piece, ir.VectorType(_INT, len(lanes))(list(lanes)))


def _place(builder: Any, address: Any, floats: int, pointer: Any) -> Any:
    return builder.inttoptr(builder.add(address, address.type(4 * floats)), pointer)


def _places(builder: Any, address: Any, row: Row) -> list[Any]:
    places, floats = [], 0
    for piece in row.pieces:
        places.append(_place(builder, address, floats, piece.as_pointer()))
        floats += piece.count
    return places
