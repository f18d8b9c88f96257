"""The models from which each release has written its files in tests/released. They must never change."""

import numpy as np

from support.onnx_models import graph, model, node, port

KEY = b"0123456789ABCDEF".hex()


def waves(*shape):
    """The same numbers under any version of NumPy."""
    return np.sin(np.arange(np.prod(shape)) ** 2 % 101).reshape(shape).astype(np.float32)


IMAGE = waves(1, 3, 6, 6)


def line():
    return model(
        [node("MatMul", "x w", "y")], {"x": waves(1, 2)}, [port("y", waves(1, 1))], {"w": np.float32([[1], [-2]])}
    )


def network():
    nodes = [
        node("Conv", "x filters bias", "a", pads=[1, 1, 1, 1]),
        node("Relu", "a", "b"),
        node("MaxPool", "b", "c", kernel_shape=[2, 2], strides=[2, 2]),
        node("Flatten", "c", "d"),
        node("MatMul", "d weights", "y"),
    ]
    weights = {"filters": waves(8, 3, 3, 3), "bias": waves(8), "weights": waves(72, 8)}
    return model(nodes, {"x": IMAGE}, [port("y", waves(1, 8))], weights)


def loop():
    ports = [port("i", np.int64(0)), port("on", True), port("a", IMAGE)]
    body = graph(
        [node("Identity", "on", "next"), node("Add", "a x", "b")], ports, [port("next", True), port("b", IMAGE)]
    )
    return model([node("Loop", "count _ x", "y", body=body)], {"x": IMAGE}, [port("y", IMAGE)], {"count": np.int64(3)})
