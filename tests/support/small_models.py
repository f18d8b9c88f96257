"""Small ONNX files whose results and costs can be worked out by hand."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def port(name, dtype, shape):
    """A string in the shape is a dynamic extent."""
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)


def save_model(path, nodes, inputs, outputs, weights=None):
    initializers = [numpy_helper.from_array(value, name) for name, value in (weights or {}).items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs, initializers)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


def identity(path, dtype="float32", shape=("n",), names=("x", "y")):
    ports = [port(name, dtype, shape) for name in names]
    return save_model(path, [helper.make_node("Identity", names[:1], names[1:])], ports[:1], ports[1:])


def difference_and_sum(path, shape=(2,), names=("a", "b")):
    nodes = [helper.make_node("Add", names, ["sum"]), helper.make_node("Sub", names, ["difference"])]
    inputs = [port(name, "float32", shape) for name in names]
    return save_model(path, nodes, inputs, [port(name, "float32", shape) for name in ("difference", "sum")])


def two_layers(path, batch=4):
    """[batch, 32] to [batch, 64] to [batch, 16], with no biases: 3072 weights, each used once a row."""
    random = np.random.default_rng(0)
    weights = {"w1": random.standard_normal((32, 64), np.float32), "w2": random.standard_normal((64, 16), np.float32)}
    nodes = [
        helper.make_node("MatMul", ["x", "w1"], ["product"], name="first"),
        helper.make_node("Relu", ["product"], ["hidden"], name="relu"),
        helper.make_node("MatMul", ["hidden", "w2"], ["y"], name="second"),
    ]
    return save_model(path, nodes, [port("x", "float32", (batch, 32))], [port("y", "float32", (batch, 16))], weights)
