"""Operators of the v0 schema, each against its successor. Upstream no longer opens the one, and so runs the other."""

import numpy as np
import pytest

from support import ms_cases, ms_gradients, ms_schema
from support.commands import assert_refused, listed_operators
from support.ms_models import single
from support.onnx_models import assert_all_close, floats

CASES = ms_cases.CASES + ms_gradients.CASES
EFFECTS = {"Adam", "ApplyMomentum", "Assign", "AssignAdd", "Sgd"}  # test_ms_training.py has these.
# fmt: off
OLD_NAMES = {
    "Conv2DFusion": "Conv2D DepthwiseConv2D", "Conv2dTransposeFusion": "DeConv2D DeDepthwiseConv2D",
    "MaxPoolFusion": "Pooling", "AvgPoolFusion": "Pooling", "L2NormalizeFusion": "L2Norm", "LeakyRelu": "LeakyReLU",
    "LRN": "LocalResponseNormalization Lrn", "LSTM": "Lstm", "PowFusion": "Power", "ReduceFusion": "Reduce Mean",
    "ReverseV2": "Reverse", "ScatterNd": "ScatterND", "Softmax": "SoftMax", "Resize": "Resize Upsample",
    "Transpose": "Transpose Permute Nchw2Nhwc Nhwc2Nchw", "BatchNormGrad": "BNGrad", "BiasAddGrad": "BiasGrad",
    "Conv2DBackpropFilterFusion": "Conv2DGradFilter", "Depend": "Depend ControlDepend", "MaxPoolGrad": "PoolingGrad",
    "Conv2DBackpropInputFusion": "Conv2DGradInput GroupConv2DGradInput", "AvgPoolGrad": "PoolingGrad",
    "SoftmaxCrossEntropyWithLogits": "SoftmaxCrossEntropy",
    "SparseSoftmaxCrossEntropyWithLogits": "SparseSoftmaxCrossEntropy",
}
# An option's old names, if they differ by more than their case. Several take its entries.
OLD_OPTIONS = {
    "activation_type": ["type"], "kernel_size": ["kernelH kernelW", "windowH windowW"], "stride": ["strideH strideW"],
    "strides": ["strideH strideW"], "dilation": ["dilateH dilateW"], "pad_list": ["padUp padDown padLeft padRight"],
    "pad": ["padUp padDown padLeft padRight"], "in_channel": ["channelIn"], "out_channel": ["channelOut"],
    "is_global": ["is_global"], "axis": ["splitDim"], "output_num": ["numberSplit"], "block_size": ["blockShape"],
    "seq_dim": ["seqAxis"], "batch_dim": ["batchAxis"], "bidirectional": ["bidirection"], "shape": ["dst_shape"],
    "scale": ["hScale wScale xScale yScale"], "epsilon": ["eps"], "keep_prob": ["ratio"],
}
# The options that stood for the inputs after the first.
OLD_INPUTS = {
    "Cast": "dstT", "ExpandDims": "dim", "Fill": "dims", "Gather": "- axis", "Mean": "axis", "Pad": "paddings",
    "Permute": "order", "PReLU": "slope", "Reduce": "axes", "Reshape": "shape", "Slice": "begin size",
    "StridedSlice": "begin end stride", "Tile": "multiples", "TopK": "k", "Transpose": "perm",
    "GroupConv2DGradInput": "- input_shape", "UnsortedSegmentSum": "- numSegments",
}
# fmt: on
KEYWORDS = {"results", "inputs"}


def old_options(name, options):
    fields = {key.replace("_", "").lower(): (key, kind) for key, kind in ms_schema.V0[name]}
    fields["isglobal"] = ("is_global", "b")
    result = {}
    for option, value in options.items():
        for spelling in [option, *OLD_OPTIONS.get(option, [])]:
            keys = [fields.get(each.replace("_", "").lower()) for each in spelling.split()]
            if not all(keys) or (len(keys) == 1 and keys[0][1].islower() and np.size(value) > 1):
                continue
            for (key, kind), part in zip(keys, value if len(keys) > 1 else [value], strict=True):
                result[key] = part if kind.isupper() else np.ravel(part)[0].item()
    return result


def as_v0(name, case):
    """The operands and the keywords of the old node, or None if it could not say this."""
    options = {key: value for key, value in case.keywords.items() if key not in KEYWORDS}
    operands, extra = list(case.operands), {}
    if name.endswith("Conv2D") and (
        ("Depthwise" in name) != (options["group"] == 4) or any(options.get("output_paddings", []))
    ):
        return None
    if (name, options.get("activation_type")) in [
        ("Activation", 19),
        ("ActivationGrad", 19),
    ] or "zoneout_cell" in options:
        return None
    if name in ("Adder", "LayerNorm"):
        return None
    if name == "MatMul" and "activation_type" in options:
        return None
    if name == "Mean" and (options["mode"] != 0 or "reduce_to_end" in options):
        return None
    if (name == "StridedSlice" and len(operands) == 5) or (name == "TopK" and options["axis"] != -1):
        return None
    if name in OLD_INPUTS:
        stand_ins = OLD_INPUTS[name].split()
        options |= {key: value for key, value in zip(stand_ins, operands[1:], strict=True) if key != "-"}
        operands = operands[: 1 + stand_ins.count("-")]
    if name.startswith("Pooling"):
        extra = {"poolingMode": case.name.startswith("Avg")}
    if name.startswith("BinaryCrossEntropy"):
        options["reduction"] = 2 - options["reduction"]
    if name == "Power":
        options = {"scale": 1, **options}
    if name == "PriorBox":
        options = {"clip": False, "flip": False, **options}
    if name == "Lrn":
        extra = {"size": 2 * options["depth_radius"] + 1}
        options["alpha"] *= extra["size"]
    if name == "Resize":
        extra = {"coordinateTransformMode": [0, 5, 1][options.pop("coordinate_transform_mode", 0)]}
    if name == "Upsample":
        if len(operands[1]) != 4:
            return None
        extra = {"mode": "nearest", "scales": np.take(operands.pop(), [0, 3, 1, 2])}
    if name in ("Nchw2Nhwc", "Nhwc2Nchw") and operands.pop() != ([0, 2, 3, 1] if name == "Nchw2Nhwc" else [0, 3, 1, 2]):
        return None
    return operands, {
        **old_options(name, options),
        **extra,
        **{key: case.keywords[key] for key in KEYWORDS & set(case.keywords)},
    }


def old_names(name):
    return [each for each in OLD_NAMES.get(name, name.removesuffix("Fusion")).split() if each in ms_schema.V0]


PAIRS = [(old, case) for case in CASES if case.name != "Custom" for old in old_names(case.name) if as_v0(old, case)]


@pytest.mark.parametrize(("name", "case"), PAIRS, ids=[name for name, _ in PAIRS])
def test_operator(name, case, saved, run_model, request):
    operands, keywords = as_v0(name, case)
    content, inputs = single(case.name, case.operands, **case.keywords)
    expected = case.expected or request.getfixturevalue("lite").run(saved(content), inputs)
    content, inputs = single(name, operands, schema=ms_schema.V0, version="MindSpore Lite 1.0.0", **keywords)
    assert_all_close(run_model(saved(content), inputs), expected, atol=case.atol)


def test_what_is_listed_as_tested_is(sporeling):
    listed = listed_operators(sporeling, ".ms, v0 schema")
    assert sorted(listed) == sorted(ms_schema.V0)
    assert {name for name, status in listed.items() if status == "tested"} == {name for name, _ in PAIRS} | EFFECTS


def test_any_other_is_refused_by_name(sporeling, saved):
    content, _ = single("MatrixDiag", [floats(2)], schema=ms_schema.V0)
    assert_refused(sporeling("info", saved(content)), "MatrixDiag", "not supported")
