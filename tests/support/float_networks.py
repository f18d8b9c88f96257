"""Small networks with seeded weights, for the quantizer."""

import numpy as np
from onnx import helper

from support.onnx_models import floats
from support.small_models import port, save_model

IMAGE = (3, 12, 12)


def weights_of(**shapes):
    """Each keeps the size of what passes through it."""
    return {
        name: floats(*shape, seed=i) / np.float32(np.prod(shape[1:])) ** 0.5
        for i, (name, shape) in enumerate(shapes.items())
    }


def _node(kind, inputs, name, **attributes):
    return helper.make_node(kind, inputs.split(), [name], name, **attributes)


def cnn(path, batch=1):
    """With a depthwise layer, a gate, a residual and both pools."""
    weights = weights_of(
        w1=(64, 3, 3, 3),
        b1=(64,),
        w2=(64, 1, 3, 3),
        w3=(64, 64, 1, 1),
        w4=(64, 64, 3, 3),
        b4=(64,),
        w5=(24, 64),
        b5=(24,),
    )
    nodes = [
        _node("Conv", "x w1 b1", "stem", pads=[1] * 4),
        _node("Relu", "stem", "a"),
        _node("Conv", "a w2", "depthwise", pads=[1] * 4, group=64),
        _node("HardSwish", "depthwise", "b"),
        _node("GlobalAveragePool", "b", "squeezed"),
        _node("Conv", "squeezed w3", "excite"),
        _node("Sigmoid", "excite", "gate"),
        _node("Mul", "b gate", "gated"),
        _node("Conv", "gated w4 b4", "mix", pads=[1] * 4),
        _node("Add", "mix a", "sum"),
        _node("MaxPool", "sum", "pooled", kernel_shape=[2, 2], strides=[2, 2]),
        _node("GlobalAveragePool", "pooled", "mean"),
        _node("Flatten", "mean", "features"),
        _node("Gemm", "features w5 b5", "y", transB=1),
    ]
    return save_model(
        path, nodes, [port("x", "float32", (batch, *IMAGE))], [port("y", "float32", (batch, 24))], weights
    )


def encoder(path):
    """A table whose rows share much, and two products after a layer norm."""
    weights = weights_of(table=(300, 128), up=(256, 128), down=(128, 256), bias=(256,), gain=(128,))
    weights |= {
        "table": weights["table"] + weights["gain"] / 8,
        "up": weights["up"].T.copy(),
        "down": weights["down"].T.copy(),
    }
    nodes = [
        _node("Gather", "table ids", "embedded"),
        _node("LayerNormalization", "embedded gain", "normal"),
        _node("MatMul", "normal up", "wide"),
        _node("Add", "wide bias", "shifted"),
        _node("Relu", "shifted", "hidden"),
        _node("MatMul", "hidden down", "y"),
    ]
    return save_model(path, nodes, [port("ids", "int64", (1, "n"))], [port("y", "float32", (1, "n", 128))], weights)


def dense_layers(path, **matrices):
    """A product for each, under its name, from x to y."""
    names, first, last = ["x", *matrices], next(iter(matrices.values())), list(matrices.values())[-1]
    nodes = [_node("MatMul", f"{before} w_{name}", name) for before, name in zip(names, matrices, strict=False)]
    ports = [port("x", "float32", ("n", first.shape[0]))], [port("y", "float32", ("n", last.shape[1]))]
    weights = {f"w_{name}": np.float32(matrix) for name, matrix in matrices.items()}
    return save_model(path, [*nodes, _node("Identity", names[-1], "y")], *ports, weights)
