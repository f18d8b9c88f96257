"""Short ways to write ONNX models, and to compare what they give."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

DOMAINS = {"com.microsoft": 1, "ai.onnx.ml": 3}


def node(op_type, inputs, outputs, **attributes):
    """Names are separated by spaces, with "_" for one that is left out. A domain goes before the type, with a dot."""
    domain, _, name = op_type.rpartition(".")

    def names(text):
        return ["" if each == "_" else each for each in text.split()]

    return helper.make_node(name, names(inputs), names(outputs), domain=domain or None, **attributes)


def port(name, value, shape="same"):
    """With the type of `value`. A `shape` of "open" leaves every extent open, and None the rank too."""
    value = np.asarray(value)
    shape = value.shape if shape == "same" else [None] * value.ndim if shape == "open" else shape
    element = onnx.TensorProto.STRING if value.dtype.kind in "OU" else helper.np_dtype_to_tensor_dtype(value.dtype)
    return helper.make_tensor_value_info(name, element, shape)


def graph(nodes, inputs, outputs, constants=None):
    """A port may be a name alone, which declares no type."""

    def ports(given):
        given = given.split() if isinstance(given, str) else given
        return [helper.make_empty_tensor_value_info(each) if isinstance(each, str) else each for each in given]

    initializers = [numpy_helper.from_array(np.asarray(value), name) for name, value in (constants or {}).items()]
    return helper.make_graph(nodes, "graph", ports(inputs), ports(outputs), initializers)


def model(nodes, inputs, outputs, constants=None, *, opset=21, shapes="same", functions=()):
    """`inputs` maps names to example values."""
    main = graph(nodes, [port(name, value, shapes) for name, value in inputs.items()], outputs, constants)
    domains = {"": opset, **DOMAINS, **{function.domain: 1 for function in functions}}
    imports = [helper.make_opsetid(*each) for each in domains.items()]
    return helper.make_model(main, opset_imports=imports, ir_version=10, functions=functions)


def assert_all_close(got, expected, rtol=1e-4, atol=1e-5, labels=None):
    """Element by element, with equal types and shapes. Anything but floats is equal."""
    assert len(got) == len(expected)
    for index, (ours, theirs) in enumerate(zip(got, map(np.asarray, expected), strict=True)):
        label = f"output {labels[index] if labels else index}"
        if theirs.dtype.kind in "OU":
            assert ours.tolist() == theirs.tolist(), label
        elif theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=rtol, atol=atol, strict=True, err_msg=label)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True, err_msg=label)


def floats(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)
