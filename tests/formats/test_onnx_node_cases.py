"""The ONNX package's own node cases. Each one made of operators that we claim passes, or is refused as listed."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from support.commands import assert_refused
from support.compare import onnx_runtime_outputs

CLAIMED = set(
    re.findall(
        r"\w+",
        """
        Abs Add And ArgMax ArgMin AveragePool BatchNormalization Cast CastLike Ceil Celu Clip Concat Constant
        ConstantOfShape Conv Cos CumSum DepthToSpace Div Dropout Elu Equal Erf Exp Expand Flatten Floor Gather
        GatherElements Gelu Gemm GlobalAveragePool GlobalMaxPool Greater GreaterOrEqual GroupNormalization HardSigmoid
        HardSwish Identity InstanceNormalization IsInf IsNaN LRN LayerNormalization LeakyRelu Less LessOrEqual Log
        LogSoftmax MatMul Max MaxPool Mean Min Mish Mod Mul Neg Not Or PRelu Pad Pow RMSNormalization Range Reciprocal
        ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
        ReduceSumSquare Relu Reshape Resize Round ScatterND Selu Shape Sigmoid Sign Sin Size Slice Softmax Softplus
        Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Swish Tan Tanh ThresholdedRelu Tile Transpose Trilu Unsqueeze
        Upsample Where Xor
        """,
    )
)

# The cases that are refused, by name, and what the message says. The first match counts.
REFUSALS = {
    r"cast.*(FLOAT8|FLOAT4|INT4|INT2|STRING)|equal_string": "the element type",
    r"BFLOAT16|bfloat16": "has no .npy type",
    r"^test_not_[234]d": "operator set 1,",
    r"identity_sequence": "sequences are not supported",
    r"identity_opt": "optional values are not supported",
    r"scatternd_(add|multiply|max|min)": "the reduction",
    r"training_dropout(?!_zero_ratio)": "training mode is not supported",
    r"maxpool_with_argmax": "the output of indices is not supported",
    r"resize.*antialias": "antialiasing is not supported",
    r"resize.*not_(larger|smaller)": "the keep_aspect_ratio_policy",
    r"resize_tf_crop_and_resize": "'tf_crop_and_resize' is not supported",
}

# With align_corners, the specification divides by the length of the result, as ONNX Runtime does. The outputs stored
# for these cases come of dividing by that length before it is rounded down, so ONNX Runtime gives the expected ones.
DISPUTED = {"test_resize_downsample_scales_cubic_align_corners", "test_resize_downsample_scales_linear_align_corners"}

# The inputs whose values decide a shape. The cases feed them at run time, where real models hold them as constants.
SHAPE_INPUTS = {
    **{name: slice(1, None) for name in CLAIMED if name.startswith("Reduce")},
    **dict.fromkeys(["Expand", "Reshape", "Resize", "Slice", "Split", "Squeeze", "Tile"], slice(1, None)),
    **dict.fromkeys(["CumSum", "Dropout", "Unsqueeze", "Upsample"], slice(1, None)),
    **dict.fromkeys(["ConstantOfShape", "Range"], slice(None)),
    "Pad": slice(1, None, 2),
}


def claimed_cases():
    folders = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())
    return [
        folder
        for folder in folders
        if all(not node.domain and node.op_type in CLAIMED for node in onnx.load(folder / "model.onnx").graph.node)
    ]


def shape_deciding_values(graph):
    names = set()
    for node in reversed(graph.node):
        names.update(node.input[SHAPE_INPUTS.get(node.op_type, slice(0))])
        if node.op_type not in ("Shape", "Size") and names.intersection(node.output):
            names.update(node.input)
    return names


def tensors(case, role, ports):
    return {
        port.name: numpy_helper.to_array(onnx.load_tensor(case / f"test_data_set_0/{role}_{index}.pb"))
        for index, port in enumerate(ports)
        if port.type.HasField("tensor_type")
    }


@pytest.mark.parametrize("case", claimed_cases(), ids=lambda case: case.name.removeprefix("test_"))
def test_case(sporeling, run_model, tmp_path, case):
    model = onnx.load(case / "model.onnx")
    inputs = tensors(case, "input", model.graph.input)
    for name in sorted(shape_deciding_values(model.graph) & inputs.keys()):
        model.graph.initializer.append(numpy_helper.from_array(inputs.pop(name), name))
    path = tmp_path / "model.onnx"
    onnx.save(model, path)

    reason = next((reason for pattern, reason in REFUSALS.items() if re.search(pattern, case.name)), None)
    if reason:
        placeholders = [argument for _ in inputs for argument in ("-i", path)]
        assert_refused(sporeling("run", path, "-o", tmp_path, *placeholders), reason)
        return
    expected = tensors(case, "output", model.graph.output).values()
    if case.name in DISPUTED:
        expected = onnx_runtime_outputs(path, inputs)
    for ours, theirs in zip(run_model(path, inputs), expected, strict=True):
        if theirs.dtype.kind == "f":
            # The tolerances of ONNX's own runner.
            np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-7, strict=True)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def test_the_claimed_operators_are_those_that_the_reader_knows(sporeling, tmp_path):
    every = {schema.name for schema in onnx.defs.get_all_schemas_with_history() if not schema.domain}
    nodes = [helper.make_node(name, [], [name], an_attribute_that_none_has=1) for name in sorted(every)]
    graph = helper.make_graph(nodes, "every", [], [helper.make_empty_tensor_value_info("Abs")])
    onnx.save(helper.make_model(graph), tmp_path / "model.onnx")
    message = sporeling("info", tmp_path / "model.onnx").stderr
    assert set(re.findall(r"\((\w+)\): the attribute", message)) == CLAIMED
    assert set(re.findall(r"\((\w+)\): the operator is not supported", message)) == every - CLAIMED
