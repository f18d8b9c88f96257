"""Single operators against ONNX Runtime, in the forms that ONNX's node cases leave out.

Those cases use the newest operator set, feed weights as inputs and declare every extent. Here, only the first operand
is an input, and its extents are left open.
"""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from support.commands import assert_refused
from support.compare import assert_close, onnx_runtime_outputs

RANDOM = np.random.default_rng(1)


def floats(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def ints(*values):
    return np.array(values, np.int64)


def reals(*values):
    return np.array(values, np.float32)


def case(operator, opset, *operands, outputs=1, **attributes):
    """An operand of None is left out."""
    return pytest.param(operator, opset, operands, outputs, attributes, id=f"{operator}-{opset}")


IMAGE = floats(2, 4, 6, 8)
COUNTS = RANDOM.integers(-9, 9, (3, 5), np.int32)
STATISTICS = (floats(4), floats(4), floats(4), np.abs(floats(4)))

CASES = [
    case("Conv", 7, IMAGE, floats(6, 2, 3, 2), floats(6), group=2, pads=[1, 0, 2, 1], strides=[2, 1]),
    case("Conv", 11, IMAGE, floats(4, 1, 3, 3), group=4, dilations=[2, 1], pads=[2, 1, 2, 1]),
    case("Conv", 11, floats(2, 3, 11), floats(5, 3, 4), floats(5), auto_pad="SAME_LOWER", strides=[2]),
    case("Conv", 11, IMAGE, floats(3, 4, 2, 4), auto_pad="SAME_UPPER"),
    case("Conv", 11, IMAGE, floats(3, 4, 3, 3), auto_pad="VALID", kernel_shape=[3, 3]),
    case("Conv", 17, floats(1, 2, 4, 5, 6), floats(3, 2, 2, 3, 3), floats(3), pads=[0, 1, 1, 1, 1, 1]),
    case("MaxPool", 7, IMAGE, kernel_shape=[3, 2], strides=[2, 2], pads=[1, 0, 1, 1]),
    case("MaxPool", 12, IMAGE, kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1),
    case("MaxPool", 12, IMAGE, kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1, auto_pad="VALID"),
    case("MaxPool", 12, IMAGE, kernel_shape=[3, 3], strides=[2, 2], ceil_mode=1, auto_pad="SAME_UPPER"),
    case("AveragePool", 7, IMAGE, kernel_shape=[3, 3], pads=[1, 1, 1, 1], count_include_pad=1),
    case("AveragePool", 11, floats(2, 3, 9), kernel_shape=[4], strides=[2], auto_pad="SAME_LOWER"),
    case("GlobalAveragePool", 7, floats(2, 3, 4, 2, 5)),
    case("GlobalMaxPool", 7, floats(2, 3, 7)),
    case("Gemm", 7, floats(3, 5), floats(4, 5), floats(4), transB=1),
    case("Gemm", 11, floats(5, 3), floats(5, 4), floats(3, 1), transA=1, alpha=0.5, beta=-2.0),
    case("Gemm", 13, floats(3, 5), floats(5, 4), np.full(4, np.nan, np.float32), beta=0.0),
    case("MatMul", 9, floats(5), floats(2, 5, 3)),
    case("MatMul", 9, floats(2, 3, 5), floats(5)),
    case("MatMul", 9, floats(5), floats(5)),
    case("MatMul", 13, COUNTS, COUNTS.T),
    case("BatchNormalization", 7, IMAGE, *STATISTICS, spatial=1),
    case("BatchNormalization", 9, floats(3, 4), *STATISTICS, epsilon=0.1),
    case("BatchNormalization", 15, floats(3, 4, 5), *STATISTICS),
    case("InstanceNormalization", 7, floats(2, 4, 9), floats(4), floats(4)),
    case("GroupNormalization", 21, IMAGE, floats(4), floats(4), num_groups=2),
    case("LayerNormalization", 17, IMAGE, floats(8)),
    case("LayerNormalization", 17, IMAGE, floats(6, 8), floats(6, 8), axis=2, outputs=3),
    case("LRN", 7, IMAGE, size=3, alpha=0.5),
    case("Softmax", 7, IMAGE),
    case("Softmax", 11, IMAGE, axis=-2),
    case("Softmax", 11, IMAGE, axis=0),
    case("LogSoftmax", 11, IMAGE, axis=2),
    case("Softmax", 13, IMAGE, axis=1),
    case("Clip", 7, IMAGE, min=-0.5, max=0.25),
    case("Clip", 7, IMAGE, max=0.25),
    case("Clip", 11, IMAGE, None, np.float32(0.5)),
    case("Clip", 13, IMAGE, np.float32(1), np.float32(-1)),
    case("Clip", 13, ints(0, 2**40, 2**41), np.int64(1), np.int64(2**40 + 1)),
    case("Relu", 14, COUNTS),
    case("PRelu", 9, IMAGE, floats(4, 1, 1)),
    case("Dropout", 7, IMAGE, ratio=0.5),
    case("Dropout", 13, IMAGE, np.float32(0.5), np.False_, outputs=2),
    case("Greater", 9, COUNTS, np.int32(2)),
    case("Mean", 8, IMAGE, floats(8), floats(6, 1)),
    case("Div", 7, COUNTS, np.int32(-2)),
    case("Pow", 12, IMAGE, np.int64(3)),
    case("Cast", 9, IMAGE * 5, to=onnx.TensorProto.INT32),
    case("ReduceMean", 7, IMAGE, axes=[3, 2], keepdims=0),
    case("ReduceMean", 18, IMAGE, ints(-1, 0)),
    case("ReduceSum", 11, IMAGE, axes=[-1]),
    case("ReduceMax", 13, IMAGE, keepdims=0),
    case("ReduceL2", 13, COUNTS, axes=[1]),
    case("ReduceL2", 13, IMAGE.astype(np.float16) * 300, axes=[1]),
    case("ReduceLogSumExp", 13, IMAGE * 1000, axes=[1]),
    case("ArgMin", 7, IMAGE, axis=1, keepdims=0),
    case("Flatten", 7, IMAGE, axis=4),
    case("Flatten", 13, floats(0, 3, 2)),
    case("Flatten", 13, floats(2, 0, 2), axis=2),
    case("Reshape", 7, IMAGE, ints(0, -1, 8)),
    case("Shape", 15, IMAGE, start=-3, end=9),
    case("Size", 7, IMAGE),
    case("Squeeze", 11, floats(1, 3, 1, 1), axes=[-1, 0]),
    case("Unsqueeze", 11, floats(3, 2), axes=[-1, 0]),
    case("Slice", 9, IMAGE, starts=[1, -5], ends=[2**62, -1], axes=[1, 3]),
    case("Slice", 9, IMAGE, starts=[1, 1], ends=[2, 3]),
    case("Slice", 10, IMAGE, *np.array([[-1], [-99], [2], [-2]], np.int32)),
    case("Split", 11, IMAGE, axis=-1, split=[3, 0, 5], outputs=3),
    case("Split", 11, IMAGE, axis=2, outputs=3),
    case("Split", 18, IMAGE, axis=3, num_outputs=3, outputs=3),
    case("Pad", 7, IMAGE, pads=[0, 0, 1, -2, 0, 1, 2, 1], value=1.5),
    case("Pad", 7, IMAGE, pads=[0, 0, 1, 2, 0, 0, 2, 1], mode="reflect"),
    case("Pad", 18, IMAGE, ints(1, 2, 3, 0), None, ints(-1, 1)),
    case("Tile", 7, floats(2, 1, 2, 1, 2, 1, 3), ints(1, 2, 3, 1, 2, 1, 2)),
    case("Tile", 13, COUNTS, ints(2, 0)),
    case("Expand", 8, floats(3, 1), ints(2, 1, 4)),
    case("Gather", 7, IMAGE, np.int64(-1), axis=2),
    case("DepthToSpace", 7, floats(2, 18, 2, 3), blocksize=3),
    case("DepthToSpace", 11, floats(2, 8, 2, 3), blocksize=2, mode="CRD"),
    case("SpaceToDepth", 7, IMAGE, blocksize=2),
    case("Trilu", 14, IMAGE, np.int64(-1), upper=0),
    case("Upsample", 7, IMAGE, scales=[1.0, 1.0, 2.0, 1.5]),
    case("Upsample", 9, IMAGE, reals(1, 1, 2, 3), mode="linear"),
    case("Resize", 10, IMAGE, reals(1, 1, 0.6, 1.7)),
    case("Resize", 10, IMAGE, reals(1, 1, 0.6, 1.7), mode="linear"),
    case("Resize", 11, IMAGE, reals(), reals(), ints(2, 4, 9, 5), mode="linear"),
    case("Resize", 11, IMAGE, reals(), reals(1, 1, 2, 2), coordinate_transformation_mode="asymmetric"),
    case("Resize", 18, IMAGE, None, None, ints(5, 9), axes=[-1, 2], mode="cubic"),
]


@pytest.mark.parametrize(("operator", "opset", "operands", "outputs", "attributes"), CASES)
def test_operator(run_model, tmp_path, operator, opset, operands, outputs, attributes):
    x, *weights = operands
    names = ["" if weight is None else f"w{k}" for k, weight in enumerate(weights)]
    results = [f"y{k}" for k in range(outputs)]
    graph = helper.make_graph(
        [helper.make_node(operator, ["x", *names], results, **attributes)],
        operator,
        [helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), [None] * x.ndim)],
        [helper.make_empty_tensor_value_info(name) for name in results],
        [numpy_helper.from_array(np.asarray(w), name) for name, w in zip(names, weights, strict=True) if name],
    )
    path = tmp_path / "model.onnx"
    onnx.save(helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)]), path)
    assert_close(run_model(path, [x]), onnx_runtime_outputs(path, [x]))


def test_a_split_refuses_an_input_that_its_parts_do_not_add_up_to(sporeling, tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["": 11]>
        parts (float[n] x) => (float[1] a, float[2] b) { a, b = Split <split = [1, 2]> (x) }
    """)
    onnx.save(model, tmp_path / "model.onnx")
    np.save(tmp_path / "x.npy", floats(5))
    assert_refused(sporeling("run", tmp_path / "model.onnx", "-i", tmp_path / "x.npy", "-o", tmp_path), "(Split)")
