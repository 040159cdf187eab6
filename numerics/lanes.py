"""Vectors of WIDTH numbers for kernels, where the compiler will not vectorise a loop by itself.

A value holds doubles, unsigned 64-bit words, or the results of a comparison. Operators act lane by lane,
and a scalar operand stands for WIDTH copies. These are LLVM's generic vectors, which it splits to fit any
processor. Nothing here checks an index.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.datamodel import default_manager
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8

Lanes: TypeAlias = Any  # Such a value exists only inside a kernel.

# For a kernel's helpers. They allocate nothing, so counting references to their arrays would be waste.
inlined: Any = njit(
    forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False
)


class _Vector(types.Type):
    def __init__(self, scalar: Any):
        self.scalar = scalar
        super().__init__(f"Lanes({scalar})")


_FLOATS, _WORDS, _MASK = (_Vector(scalar) for scalar in (types.float64, types.uint64, types.boolean))
_INT = ir.IntType(32)


def _vector(element: Any) -> Any:
    return ir.VectorType(element, WIDTH)


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector):
        super().__init__(manager, kind, _vector(manager.lookup(kind.scalar).get_value_type()))


def _holding(scalar: Any) -> _Vector:
    return _FLOATS if isinstance(scalar, types.Float) else _WORDS


def _common(*kinds: Any) -> _Vector | None:
    vectors = {kind for kind in kinds if isinstance(kind, _Vector)}
    return vectors.pop() if len(vectors) == 1 else None


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if isinstance(given, _Vector):
        return value
    scalar = context.cast(builder, value, given, wanted.scalar)
    first = builder.insert_element(_vector(scalar.type)(ir.Undefined), scalar, _INT(0))
    return builder.shuffle_vector(first, first, _vector(_INT)(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def _suffix(vector: Any) -> str:
    return f"v{WIDTH}{vector.element.intrinsic_name}"


def _define(function: Any, on_floats: str, on_words: str, comparison: str = "") -> None:
    @type_callable(function)
    def _(context: Any) -> Any:
        return lambda left, right: _common(left, right) and (_MASK if comparison else _common(left, right))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = _common(*signature.args)
        sides = [
            _spread(context, builder, *each, kind) for each in zip(arguments, signature.args, strict=True)
        ]
        instruction = getattr(builder, on_floats if kind == _FLOATS else on_words)
        return instruction(comparison, *sides) if comparison else instruction(*sides)

    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(function, *operands)(emit)


for _name, _instructions in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and": ("", "and_"),
    "or": ("", "or_"),
    "xor": ("", "xor"),
    "lshift": ("", "shl"),
    "rshift": ("", "lshr"),
}.items():
    _define(getattr(operator, f"__{_name}__"), *_instructions)
    _define(getattr(operator, f"__i{_name}__"), *_instructions)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define(getattr(operator, _name), "fcmp_ordered", "icmp_unsigned", _sign)


def _lanewise(result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any], of: Any = None) -> Any:
    """An intrinsic whose scalar arguments are spread to the type `of`, or else to that of the result."""

    def spread_and_emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pairs = zip(arguments, kinds, strict=True)
        return emit(builder, *(_spread(context, builder, *each, of or result) for each in pairs))

    return result(*kinds), spread_and_emit


@intrinsic
def broadcast(_: Any, scalar: Any) -> Any:
    """WIDTH copies of a number."""
    return _lanewise(_holding(scalar), (scalar,), lambda _, value: value)


@intrinsic
def count_from(_: Any, first: Any) -> Any:
    """first, first + 1, and so on."""
    return _lanewise(_WORDS, (first,), lambda builder, x: builder.add(x, x.type(list(range(WIDTH)))))


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """As `numpy.where`."""
    return _lanewise(_common(yes, no) or _holding(yes), (mask, yes, no), lambda b, *all: b.select(*all))


@intrinsic
def multiply_add(_: Any, x: Any, y: Any, z: Any) -> Any:
    """x y + z, in one instruction where there is one."""
    return _lanewise(_FLOATS, (x, y, z), lambda b, *all: _call(b, f"fmuladd.v{WIDTH}f64", all[0].type, *all))


@intrinsic
def square_root(_: Any, x: Any) -> Any:
    """Of each lane."""
    return _lanewise(_FLOATS, (x,), lambda builder, x: _call(builder, f"sqrt.v{WIDTH}f64", x.type, x))


@intrinsic
def reinterpret(_: Any, x: Any) -> Any:
    """The bits of doubles as words, or of words as doubles."""
    result, element = (_WORDS, ir.IntType(64)) if x == _FLOATS else (_FLOATS, ir.DoubleType())
    return _lanewise(result, (x,), lambda builder, x: builder.bitcast(x, _vector(element)))


@intrinsic
def count_true(_: Any, mask: Any) -> Any:
    """The number of lanes in which a comparison holds."""

    def emit(builder: Any, mask: Any) -> Any:
        word = builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))
        return builder.ctpop(word)

    return _lanewise(types.int64, (mask,), emit)


@intrinsic
def lane(_: Any, x: Any, index: Any) -> Any:
    """One lane's value."""
    return x.scalar(x, index), lambda _, builder, __, arguments: builder.extract_element(*arguments)


def _access(result: Any, array: Any, rest: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """An intrinsic on a contiguous array of doubles or of integers, which are widened to words."""
    if array.layout != "C":
        return None

    def unpack_and_emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        held = context.make_array(array)(context, builder, arguments[0])
        stored = _vector(context.get_data_type(array.dtype))
        value = emit(builder, held, stored, *arguments[1:])
        return builder.zext(value, _vector(ir.IntType(64))) if result == _WORDS else value

    return result(array, *rest), unpack_and_emit


def _address(builder: Any, held: Any, stored: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(held.data, [at]), stored.as_pointer())


def _inside(builder: Any, held: Any, at: Any) -> Any:
    room = builder.insert_element(_vector(at.type)(ir.Undefined), builder.sub(held.nitems, at), _INT(0))
    room = builder.shuffle_vector(room, room, _vector(_INT)(None))
    return builder.icmp_signed("<", room.type(list(range(WIDTH))), room)


def _narrowed(builder: Any, value: Any, stored: Any) -> Any:
    return value if value.type == stored else builder.trunc(value, stored)


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """array[at : at + WIDTH]."""

    def emit(builder: Any, held: Any, stored: Any, at: Any) -> Any:
        return builder.load(_address(builder, held, stored, at), align=4, typ=stored)

    return _access(_holding(array.dtype), array, (at,), emit)


@intrinsic
def load_some(_: Any, array: Any, at: Any) -> Any:
    """The same, with 0 in lanes past the end of the array."""

    def emit(builder: Any, held: Any, stored: Any, at: Any) -> Any:
        source = _address(builder, held, stored, at), _INT(4), _inside(builder, held, at), stored(None)
        return _call(builder, f"masked.load.{_suffix(stored)}.p0", stored, *source)

    return _access(_holding(array.dtype), array, (at,), emit)


class _VolatileLoad(ir.LoadInstr):
    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("load", "load volatile", 1)


def _pick(builder: Any, held: Any, stored: Any, indices: Any) -> Any:
    """Load lane by lane: the processor's own gather takes twice as long where it is patched for Downfall.

    The indices are read as volatile, or the compiler would move them out of a vector register, more slowly.
    """
    result = stored(ir.Undefined)
    for position in map(_INT, range(WIDTH)):
        index = builder.load(builder.gep(indices, [position]))
        index.__class__ = _VolatileLoad
        entry = builder.load(builder.gep(held.data, [builder.zext(index, ir.IntType(64))]))
        result = builder.insert_element(result, entry, position)
    return result


@intrinsic
def gather(_: Any, array: Any, indices: Any) -> Any:
    """array[indices]."""

    def emit(builder: Any, held: Any, stored: Any, indices: Any) -> Any:
        spilled = cgutils.alloca_once(builder, indices.type)
        builder.store(indices, spilled)
        return _pick(builder, held, stored, builder.bitcast(spilled, indices.type.element.as_pointer()))

    return _access(_holding(array.dtype), array, (indices,), emit)


@intrinsic
def look_up(_: Any, array: Any, indices: Any, at: Any) -> Any:
    """array[indices[at : at + WIDTH]]."""

    def emit(builder: Any, held: Any, stored: Any, listed: Any, at: Any) -> Any:
        data = builder.extract_value(listed, default_manager[indices].get_field_position("data"))
        return _pick(builder, held, stored, builder.gep(data, [at]))

    return _access(_holding(array.dtype), array, (indices, at), emit)


@intrinsic
def store(_: Any, array: Any, at: Any, values: Any) -> Any:
    """array[at : at + WIDTH] = values."""

    def emit(builder: Any, held: Any, stored: Any, at: Any, values: Any) -> None:
        builder.store(_narrowed(builder, values, stored), _address(builder, held, stored, at), align=4)

    return _access(types.void, array, (at, values), emit)


@intrinsic
def store_some(_: Any, array: Any, at: Any, values: Any) -> Any:
    """The same, leaving out lanes past the end of the array."""

    def emit(builder: Any, held: Any, stored: Any, at: Any, values: Any) -> None:
        target = _address(builder, held, stored, at), _INT(4), _inside(builder, held, at)
        name = f"masked.store.{_suffix(stored)}.p0"
        _call(builder, name, ir.VoidType(), _narrowed(builder, values, stored), *target)

    return _access(types.void, array, (at, values), emit)


@intrinsic
def store_chosen(_: Any, array: Any, at: Any, values: Any, mask: Any) -> Any:
    """Write values[mask] from `at` on."""

    def emit(builder: Any, held: Any, stored: Any, at: Any, values: Any, mask: Any) -> None:
        arguments = _narrowed(builder, values, stored), builder.gep(held.data, [at]), mask
        _call(builder, f"masked.compressstore.{_suffix(stored)}", ir.VoidType(), *arguments)

    return _access(types.void, array, (at, values, mask), emit)
