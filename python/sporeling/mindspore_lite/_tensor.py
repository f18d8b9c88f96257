import enum
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sporeling._arrays import Array
from sporeling._errors import InputError


class DataType(enum.Enum):
    UNKNOWN = 0
    BOOL = 30
    INT8 = 32
    INT16 = 33
    INT32 = 34
    INT64 = 35
    UINT8 = 37
    UINT16 = 38
    UINT32 = 39
    UINT64 = 40
    FLOAT16 = 42
    FLOAT32 = 43
    FLOAT64 = 44
    INVALID = 2147483647


class Format(enum.Enum):
    DEFAULT = -1
    NCHW = 0
    NHWC = 1
    NHWC4 = 2
    HWKC = 3
    HWCK = 4
    KCHW = 5
    CKHW = 6
    KHWC = 7
    CHWK = 8
    HW = 9
    HW4 = 10
    NC = 11
    NC4 = 12
    NC4HW4 = 13
    NCDHW = 15
    NWC = 16
    NCW = 17
    NDHWC = 18
    NC8HW8 = 19


def _type_named(name: str) -> DataType:
    return DataType.__members__.get(name.upper(), DataType.UNKNOWN)


@dataclass
class TensorMeta:
    name: str
    dtype: DataType
    shape: list[int]
    format: Format
    element_num: int
    data_size: int


class Tensor:
    """A name, a type and a shape, and perhaps data. It shares those with the array that it is given."""

    def __init__(
        self,
        tensor: "Tensor | Array | None" = None,
        shape: Sequence[int] | None = None,
        dtype: DataType | None = None,
        device: str | None = None,
    ) -> None:
        if device is not None:
            raise ValueError(f"tensors cannot lie on {device!r}: leave the device out")
        self.name = ""
        self.format = Format.NCHW
        self.dtype = dtype or DataType.FLOAT32
        self.shape = list(shape or ())
        self._data: Array | None = None
        if tensor is None:
            return
        array = tensor.get_data_to_numpy().copy() if isinstance(tensor, Tensor) else tensor
        self.dtype = dtype or _type_named(array.dtype.name)
        self.shape = list(array.shape if shape is None else shape)
        if self.shape != list(array.shape):
            raise TypeError(f"the shape is {self.shape}, but the data have {list(array.shape)}")
        self.set_data_from_numpy(array)

    @classmethod
    def _of(cls, port: tuple[str, str, list[int], int], data: Array | None = None) -> Self:
        name, dtype, shape, order = port
        tensor = cls(shape=shape if data is None else data.shape, dtype=_type_named(dtype))
        tensor.name, tensor.format, tensor._data = name, Format(order), data
        return tensor

    @property
    def element_num(self) -> int:
        return 0 if min(self.shape, default=0) < 0 else math.prod(self.shape)

    @property
    def data_size(self) -> int:
        is_known = self.dtype not in (DataType.UNKNOWN, DataType.INVALID)
        return self.element_num * np.dtype(self.dtype.name.lower()).itemsize if is_known else 0

    @property
    def device(self) -> str:
        return "None:-1"

    def set_data_from_numpy(self, numpy_obj: Array) -> None:
        """The array needs the tensor's type and size, but not its shape."""
        if not isinstance(numpy_obj, np.ndarray):
            raise TypeError(f"the data must be a NumPy array, not {type(numpy_obj).__name__}")
        if _type_named(numpy_obj.dtype.name) != self.dtype or numpy_obj.size != self.element_num:
            got = f"{numpy_obj.dtype} {list(numpy_obj.shape)}"
            raise InputError(f"tensor {self.name!r} is {self.dtype.name.lower()} {self.shape}, but got {got}")
        self._data = np.asarray(numpy_obj, order="C")

    def get_data_to_numpy(self) -> Array:
        """Zeros, if there are no data of the tensor's present type and size."""
        if not self._has_data():
            self._data = np.zeros(self.shape, self.dtype.name.lower())
        return self._array()

    def _has_data(self) -> bool:
        data = self._data
        return data is not None and (_type_named(data.dtype.name), data.size) == (self.dtype, self.element_num)

    def _array(self) -> Array:
        if self._data is None or not self._has_data():
            raise InputError(f"tensor {self.name!r} has no data")
        return self._data.reshape(self.shape)

    def _meta(self) -> TensorMeta:
        return TensorMeta(self.name, self.dtype, list(self.shape), self.format, self.element_num, self.data_size)

    def __str__(self) -> str:
        return ",\n".join(f"{field}: {value}" for field, value in vars(self._meta()).items()) + "."
