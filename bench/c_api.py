"""The part of the C API (`include/c_api/`) that runs a model, bound with ctypes."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

from bench.engines import Array

CPU_DEVICE = 0
GPU_DEVICE = 1
MINDIR_MODEL_TYPE = 0  # Any type will do: the file's content tells its format.
MAX_RANK = 32
DATA_TYPES = {
    30: "bool",
    32: "int8",
    33: "int16",
    34: "int32",
    35: "int64",
    37: "uint8",
    38: "uint16",
    39: "uint32",
    40: "uint64",
    42: "float16",
    43: "float32",
    44: "float64",
}


class TensorArray(ctypes.Structure):
    _fields_ = (("count", c_size_t), ("handles", POINTER(c_void_p)))


class ShapeInfo(ctypes.Structure):
    _fields_ = (("rank", c_size_t), ("sizes", c_int64 * MAX_RANK))


# The result's type, then the arguments'.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "MSContextCreate": (c_void_p,),
    "MSContextSetThreadNum": (None, c_void_p, c_int32),
    "MSContextAddDeviceInfo": (None, c_void_p, c_void_p),
    "MSDeviceInfoCreate": (c_void_p, c_int),
    "MSDeviceInfoSetEnableFP16": (None, c_void_p, c_bool),
    "MSModelCreate": (c_void_p,),
    "MSModelDestroy": (None, POINTER(c_void_p)),
    "MSModelBuildFromFile": (c_int, c_void_p, c_char_p, c_int, c_void_p),
    "MSModelGetInputs": (TensorArray, c_void_p),
    "MSModelResize": (c_int, c_void_p, TensorArray, POINTER(ShapeInfo), c_size_t),
    "MSModelPredict": (c_int, c_void_p, TensorArray, POINTER(TensorArray), c_void_p, c_void_p),
    "MSTensorGetDataType": (c_int, c_void_p),
    "MSTensorGetShape": (POINTER(c_int64), c_void_p, POINTER(c_size_t)),
    "MSTensorGetDataSize": (c_size_t, c_void_p),
    "MSTensorGetMutableData": (c_void_p, c_void_p),
    "SporelingLastError": (c_char_p,),
}


def load(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


class Model:
    def __init__(
        self, library: ctypes.CDLL, path: Path, threads: int, reduced: bool = False, device: int = CPU_DEVICE
    ) -> None:
        self._library = library
        self._handle = c_void_p(library.MSModelCreate())
        context = library.MSContextCreate()
        library.MSContextSetThreadNum(context, threads)
        info = library.MSDeviceInfoCreate(device)
        library.MSDeviceInfoSetEnableFP16(info, reduced)
        library.MSContextAddDeviceInfo(context, info)
        self._check(library.MSModelBuildFromFile(self._handle, bytes(path), MINDIR_MODEL_TYPE, context))
        self._inputs = library.MSModelGetInputs(self._handle)
        self._outputs = TensorArray()

    def __del__(self) -> None:
        self._library.MSModelDestroy(byref(self._handle))

    def set_inputs(self, values: Sequence[Array]) -> None:
        """Copies the values into the model's own tensors, which it first resizes if their shapes differ."""
        tensors = self._inputs.handles[: self._inputs.count]
        if [self._shape(tensor) for tensor in tensors] != [value.shape for value in values]:
            shapes = (ShapeInfo * len(values))(*(ShapeInfo(value.ndim, value.shape) for value in values))
            self._check(self._library.MSModelResize(self._handle, self._inputs, shapes, len(values)))
        for tensor, value in zip(tensors, values, strict=True):
            np.copyto(self._view(tensor), value, casting="no")

    def run(self) -> None:
        self._check(self._library.MSModelPredict(self._handle, self._inputs, self._outputs, None, None))

    def outputs(self) -> list[Array]:
        return [self._view(tensor).copy() for tensor in self._outputs.handles[: self._outputs.count]]

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._library.SporelingLastError().decode(errors="replace"))

    def _shape(self, tensor: int) -> tuple[int, ...]:
        rank = c_size_t()
        sizes = self._library.MSTensorGetShape(tensor, byref(rank))
        return tuple(sizes[: rank.value])

    def _view(self, tensor: int) -> Array:
        memory = ctypes.c_char * self._library.MSTensorGetDataSize(tensor)
        data = memory.from_address(self._library.MSTensorGetMutableData(tensor) or 0)
        data_type = DATA_TYPES[self._library.MSTensorGetDataType(tensor)]
        return np.frombuffer(memoryview(data), data_type).reshape(self._shape(tensor))
