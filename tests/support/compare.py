"""Compares a model's outputs with those of an independent runtime."""

import numpy as np
import onnxruntime

TOLERANCE = 1e-4


def onnx_runtime_outputs(model, inputs):
    """Inputs are a list in the model's order, or a dict by name. The graph runs as the file has it."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    if not isinstance(inputs, dict):
        inputs = {port.name: value for port, value in zip(session.get_inputs(), inputs, strict=True)}
    return session.run(None, inputs)


def assert_close(got, expected, tolerance=TOLERANCE):
    """Each output has the expected type and shape, and is within `tolerance` in relative L2. Integers are equal."""
    assert [(x.dtype, x.shape) for x in got] == [(x.dtype, x.shape) for x in expected]
    for index, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        if theirs.dtype.kind == "f":
            error = np.linalg.norm(ours.astype(np.float64) - theirs)
            size = np.linalg.norm(theirs.astype(np.float64))
            assert error <= tolerance * size, f"output {index} is {error / size:.1e} away, above {tolerance:.0e}"
        else:
            np.testing.assert_array_equal(ours, theirs, f"output {index}")


def assert_same_bits(got, expected):
    assert [(x.dtype, x.shape) for x in got] == [(x.dtype, x.shape) for x in expected]
    for index, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        same = ours.tobytes() == theirs.tobytes()  # Named, or pytest would try to show the difference of megabytes.
        assert same, f"output {index} differs in {np.count_nonzero(ours != theirs)} of {ours.size} elements"
