"""What `fetch_max` means in compiled code. Importing this module loads Numba, and registers that with it."""

# mypy: allow-untyped-decorators

from typing import Any

from numba import extending, types

from exactbwr.runtime.kernels import fetch_max


@extending.type_callable(fetch_max)
def _type_of_old_entry(context: Any) -> Any:
    return lambda counts, index, value: types.int64


@extending.lower_builtin(fetch_max, types.Array(types.int64, 1, "C"), types.int64, types.Integer)
def _fetch_max(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counts, index, value = arguments
    address = builder.gep(context.make_array(signature.args[0])(context, builder, counts).data, [index])
    return builder.atomic_rmw("max", address, value, ordering="seq_cst")
