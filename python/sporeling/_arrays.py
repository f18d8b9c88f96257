"""Whatever a caller passes, as a dense NumPy array. The bindings call the functions after `as_array`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sporeling._errors import InputError

Array = NDArray[Any]


def as_array(value: Any, dtype: np.dtype[Any] | None = None) -> Array:
    """Floats become `dtype`'s floats, and integers its integers. The engine names any other difference."""
    if type(value) is np.ndarray and value.dtype is dtype and value.flags.c_contiguous:
        return value
    if isinstance(value, bytes | bytearray) and dtype != np.dtype(object):
        value = np.frombuffer(value, np.uint8)
    elif hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        value = np.from_dlpack(value)
    # NumPy's own strings would lose their trailing zeros.
    array = np.asarray(value, object if dtype == np.dtype(object) else None, order="C")
    if dtype is not None and dtype != array.dtype:
        is_literal = not hasattr(value, "dtype")
        if array.dtype.kind in "iu" and dtype.kind in "iu":
            _require_range(array, dtype)
            return array.astype(dtype)
        if _is_float(dtype) and (_is_float(array.dtype) or (is_literal and array.dtype.kind in "iu")):
            return array.astype(dtype)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def _is_float(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" or dtype.name == "bfloat16"


def _require_range(array: Array, dtype: np.dtype[Any]) -> None:
    limits = np.iinfo(dtype)
    for extreme in (int(array.min(initial=0)), int(array.max(initial=0))):
        if not limits.min <= extreme <= limits.max:
            raise InputError(f"{extreme} does not fit in {dtype}")


def dtype_named(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        import ml_dtypes  # It is slow to import, and seldom needed.

        bfloat16: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return bfloat16
    return np.dtype(name)


def name_of(dtype: DTypeLike) -> str:
    known = np.dtype(dtype)
    return "object" if known.kind in "OSUT" else known.name


def encoded(array: Array) -> list[bytes]:
    items = array.ravel().tolist()
    for item in items:
        if not isinstance(item, str | bytes):
            raise TypeError(f"an array of objects must hold strings, not {type(item).__name__}")
    return [item.encode(errors="surrogateescape") if isinstance(item, str) else item for item in items]


def strings(items: list[str], shape: Sequence[int]) -> Array:
    return np.array(items, object).reshape(shape)
