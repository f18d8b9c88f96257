"""Evaluates a float .ms model of a few plain operators, in float64 with NumPy."""

import numpy as np
from flatbuffers.table import Table
from numpy.lib.stride_tricks import sliding_window_view

from support import ms_schema
from support.ms_models import SCALARS, TYPE_IDS

ACTIVATIONS = {0: lambda x: x, 1: lambda x: np.maximum(x, 0), 10: np.tanh}


def _field(table, slot, kind):
    """An absent one is zero, or empty."""
    at = table.Offset(4 + 2 * slot)
    if kind == "t":
        return Table(table.Bytes, table.Indirect(table.Pos + at))
    if kind == "T":
        return [Table(table.Bytes, table.Indirect(table.Vector(at) + 4 * i)) for i in range(table.VectorLen(at))]
    dtype = SCALARS[kind.lower()].lower()
    if kind.isupper():
        return np.frombuffer(table.Bytes, dtype, table.VectorLen(at), table.Vector(at)) if at else np.zeros(0, dtype)
    return np.frombuffer(table.Bytes, dtype, 1, table.Pos + at).item() if at else 0


def _windows(x, size, strides, pads):
    """[batch, height, width, channels, rows, columns]"""
    padded = np.pad(x, [(0, 0), pads[:2], pads[2:], (0, 0)])
    return sliding_window_view(padded, size, (1, 2))[:, :: strides[0], :: strides[1]]


def _convolution(o, x, filters, bias=0):
    windows = _windows(x, o["kernel_size"], o["stride"], o["pad_list"])
    return np.einsum("nhwcyx,oyxc->nhwo" if o["group"] == 1 else "nhwcyx,cyxo->nhwc", windows, filters) + bias


def _strided_slice(o, x, *bounds):
    def index(axis, begin, end, step):
        is_whole, is_endless, is_single = (o[f"{mask}_mask"] >> axis & 1 for mask in ("begin", "end", "shrink_axis"))
        return begin if is_single else slice(None if is_whole else begin, None if is_endless else end, step)

    return x[tuple(index(axis, *each) for axis, each in enumerate(zip(*bounds, strict=True)))]


OPERATORS = {
    "Activation": lambda o, x: x,
    "AddFusion": lambda o, a, b: a + b,
    "AvgPoolFusion": lambda o, x: _windows(x, o["kernel_size"], o["strides"], o["pad"]).mean((4, 5)),
    "Conv2DFusion": _convolution,
    "DivFusion": lambda o, a, b: a / b,
    "FullConnection": lambda o, x, weights, bias: x.reshape(-1, weights.shape[1]) @ weights.T + bias,
    "MaxPoolFusion": lambda o, x: _windows(x, o["kernel_size"], o["strides"], o["pad"]).max((4, 5)),
    "MulFusion": lambda o, a, b: a * b,
    "Reshape": lambda o, x, shape: x.reshape(shape),
    "Rsqrt": lambda o, x: x**-0.5,
    "StridedSlice": _strided_slice,
    "SubFusion": lambda o, a, b: a - b,
}


def _root(path):
    content = path.read_bytes()
    return Table(content, int.from_bytes(content[:4], "little"))


def compressions_in(path):
    return {_field(tensor, 11, "i") for tensor in _field(_root(path), 7, "T")}


def evaluate(path, inputs):
    root = _root(path)
    dtypes = {number: name for name, number in TYPE_IDS.items()}
    values = {}
    for index, tensor in enumerate(_field(root, 7, "T")):
        if (data := _field(tensor, 6, "B")).size:
            values[index] = data.view(dtypes[_field(tensor, 1, "i")]).reshape(_field(tensor, 2, "I"))
    values |= {index: x.astype(np.float64) for index, x in zip(_field(root, 3, "I"), inputs, strict=True)}
    for node in _field(root, 6, "T"):
        primitive = _field(node, 2, "t")
        name, fields = list(ms_schema.CURRENT.items())[_field(primitive, 0, "b") % 256 - 1]
        options = {key: _field(_field(primitive, 1, "t"), slot, kind) for slot, (key, kind) in enumerate(fields)}
        result = OPERATORS[name](options, *(values[index] for index in _field(node, 3, "I")))
        values[_field(node, 4, "I").item()] = ACTIVATIONS[options.get("activation_type", 0)](result)
    return [values[index].astype(np.float32) for index in _field(root, 4, "I")]
