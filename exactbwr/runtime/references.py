"""What the functions of `memory` mean in compiled code. Importing this module loads Numba, and tells it.

Numba passes a named tuple of arrays as seven words for each array, and tests every index for being negative. In a
kernel of many helpers, that is most of the code. A `Reference` is one word, and its arrays are indexed as in C.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import operator
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

from exactbwr.runtime.memory import by_reference, prefetch


class Reference(types.Type):
    """The address of a named tuple. Its fields are contiguous arrays, numbers and other such tuples."""

    def __init__(self, fields: Any) -> None:
        self.tuple_type = fields
        super().__init__(f"Reference({fields})")


class BareArray(types.Type):
    """An array of one or two dimensions. It has `len`, `shape`, indices from 0, and slices with both ends."""

    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"BareArray({dtype}, {ndim})")


@extending.register_model(Reference)
class _ReferenceModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, cgutils.voidptr_t)


@extending.register_model(BareArray)
class _BareArrayModel(extending.models.StructModel):
    def __init__(self, manager: Any, array: BareArray) -> None:
        members = [("data", types.CPointer(array.dtype)), ("shape", types.UniTuple(types.intp, array.ndim))]
        super().__init__(manager, array, members)


extending.make_attribute_wrapper(BareArray, "shape", "shape")


@extending.type_callable(by_reference)
def _type_of_reference(context: Any) -> Any:
    return lambda fields: Reference(fields)


@extending.lower_builtin(by_reference, types.BaseNamedTuple)
def _reference(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, arguments[0]), cgutils.voidptr_t)


@extending.infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        field = reference.tuple_type[reference.tuple_type.fields.index(name)]
        if isinstance(field, types.Array):
            return BareArray(field.dtype, field.ndim) if field.layout == "C" else None
        return Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@extending.lower_getattr_generic(Reference)
def _field(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    place = reference.tuple_type.fields.index(name)
    field = reference.tuple_type[place]
    address = builder.bitcast(address, context.get_value_type(reference.tuple_type).as_pointer())
    address = cgutils.gep_inbounds(builder, address, 0, place)
    if isinstance(field, types.BaseNamedTuple):
        return builder.bitcast(address, cgutils.voidptr_t)
    if not isinstance(field, types.Array):
        return builder.load(address)
    array = context.make_array(field)(context, builder, ref=address)
    return _bare(context, builder, BareArray(field.dtype, field.ndim), array.data, array.shape)


def _bare(context: Any, builder: Any, array: BareArray, data: Any, shape: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, shape], context.get_value_type(array))


@extending.type_callable(len)
def _type_of_length(context: Any) -> Any:
    return lambda array: types.intp if isinstance(array, BareArray) else None


@extending.lower_builtin(len, BareArray)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], [1, 0])


@extending.type_callable(operator.getitem)
def _type_of_read(context: Any) -> Any:
    def typer(array: Any, index: Any) -> Any:
        if not isinstance(array, BareArray):
            return None
        return array if isinstance(index, types.SliceType) else array.dtype

    return typer


@extending.type_callable(operator.setitem)
def _type_of_write(context: Any) -> Any:
    return lambda array, index, value: types.none if isinstance(array, BareArray) else None


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of an entry. The first two arguments are the array and the index."""
    builder.function.attributes.add("optsize")  # unrolling and vectorising short loops takes seconds, for little gain
    (array_type, index_type, *_), (array, index, *_) = signature.args, arguments
    if array_type.ndim == 1:
        place = context.cast(builder, index, index_type, types.intp)
    else:
        pair = context.cast(builder, index, index_type, types.UniTuple(types.intp, 2))
        row, column = cgutils.unpack_tuple(builder, pair)
        place = builder.add(builder.mul(row, builder.extract_value(array, [1, 1])), column)
    return builder.gep(builder.extract_value(array, 0), [place], inbounds=True)


@extending.lower_builtin(operator.getitem, BareArray, types.Any)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if not isinstance(signature.args[1], types.SliceType):
        return builder.load(_address(context, builder, signature, arguments))
    ends = context.make_helper(builder, signature.args[1], arguments[1])
    data = builder.gep(builder.extract_value(arguments[0], 0), [ends.start])
    shape = cgutils.pack_array(builder, [builder.sub(ends.stop, ends.start)])
    return _bare(context, builder, signature.return_type, data, shape)


@extending.lower_builtin(operator.setitem, BareArray, types.Any, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, arguments[2], signature.args[2], signature.args[0].dtype)
    builder.store(value, _address(context, builder, signature, arguments))
    return context.get_dummy_value()


@extending.type_callable(prefetch)
def _type_of_prefetch(context: Any) -> Any:
    return lambda array, index: types.none


@extending.lower_builtin(prefetch, BareArray, types.Any)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
    word = cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    to_read, in_every_cache, as_data = word(0), word(3), word(1)
    intrinsic = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(intrinsic, [address, to_read, in_every_cache, as_data])
    return context.get_dummy_value()
