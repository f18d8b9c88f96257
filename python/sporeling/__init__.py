"""Runs, converts, quantizes and fine-tunes ONNX, TFLite and MindSpore models."""

from sporeling import _core
from sporeling._core import get_limit, set_limit
from sporeling._errors import Error, InputError, OutOfMemoryError
from sporeling._model import Model, load
from sporeling._ports import Port
from sporeling._training import train
from sporeling._writing import QuantizeReport, convert, quantize

__all__ = [
    "Error",
    "InputError",
    "Model",
    "OutOfMemoryError",
    "Port",
    "QuantizeReport",
    "convert",
    "get_limit",
    "load",
    "quantize",
    "set_limit",
    "train",
]
__version__ = _core.version()
