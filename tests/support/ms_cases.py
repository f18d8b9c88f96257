"""One node of each .ms operator, in its main forms.

A case takes its expected values from MindSpore Lite 2.0. It has its own, by the operator's definition, where that
release lacks the operator, approximates it, or gets it wrong.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from support.ms_models import NCHW, Tensor, like, narrowed
from support.onnx_models import floats


@dataclass
class Case:
    name: str
    operands: tuple
    expected: list
    atol: float
    keywords: dict


CASES = []


def case(name, *operands, gives=(), atol=1e-5, **keywords):
    """Only the first operand is an input, unless `inputs` says more. `gives` is one array, or a tuple."""
    expected = [narrowed(each) for each in (gives if isinstance(gives, tuple) else [gives])]
    results = [each.astype("S") if each.dtype.kind == "U" else each for each in expected]
    CASES.append(Case(name, operands, expected, atol, {"results": results or 1, **keywords}))


X, Y, ROW = floats(2, 3, 4), floats(2, 3, 4, seed=1), floats(4)
POSITIVE = np.abs(X) + 0.5
WHOLE = np.int32([[7, -7, 7, -7], [6, 0, 1, 9]])
DIVISORS = np.int32([2, 2, -2, -2])
IMAGE = floats(2, 7, 6, 4)
TRUTHS = X > 0
RELU, RELU6 = 1, 3
SAME, VALID = 1, 2

# Arithmetic
for name in ["Abs", "Ceil", "Erf", "Floor", "Neg", "Sin", "Square", "ZerosLike"]:
    case(name, X * 3)
for name in ["Log", "Reciprocal", "Sqrt"]:
    case(name, POSITIVE)
case("Cos", X * 3, gives=np.cos(X * 3))
case("Rsqrt", POSITIVE, gives=POSITIVE**-0.5)
case("Dropout", X, keep_prob=0.5, gives=X)
case("Log1p", [1e-9, 0.5, 30.0], gives=np.log1p(np.float32([1e-9, 0.5, 30])), atol=0)
case("OnesLike", X, gives=np.ones_like(X))
case("Round", [-2.5, -0.5, 0.4, 0.5, 1.5, 2.5], gives=[-3.0, -1, 0, 1, 2, 3])
case("IsFinite", [1, np.inf, -np.inf, np.nan], gives=[True, False, False, False])
for kind in (1, 2, 3, 4, 5, 9, 10, 12, 13, 16, 18):
    case("Activation", X * 4, activation_type=kind, alpha=0.3, min_val=-1, max_val=2, atol=1e-4)
case("Activation", X, activation_type=19, approximate=True)
case("Activation", X, activation_type=19)
case("Activation", X, activation_type=8, gives=X / (1 + np.abs(X)))
for name in ["AddFusion", "SubFusion", "MulFusion", "DivFusion"]:
    case(name, X, Y, inputs=2)
    case(name, X * 4, ROW)
for name, result in (("Add", X + Y), ("Sub", X - Y), ("Mul", X * Y), ("Div", X / Y)):
    case(f"{name}Fusion", X, Y, activation_type=RELU6, gives=result.clip(0, 6))
case("SubFusion", WHOLE, DIVISORS)
case("DivFusion", WHOLE, DIVISORS, gives=np.trunc(WHOLE / DIVISORS).astype("i"))
for name in ["FloorDiv", "FloorMod", "Mod", "Maximum", "Minimum", "RealDiv", "SquaredDifference"]:
    case(name, X * 5, ROW)
case("FloorDiv", WHOLE, DIVISORS, gives=WHOLE // DIVISORS)
case("FloorMod", WHOLE, DIVISORS, gives=WHOLE % DIVISORS)
for name in ["Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"]:
    case(name, np.round(X), np.round(ROW))
case("LogicalAnd", TRUTHS, Y > 0)
case("LogicalOr", TRUTHS, Y > 0)
case("LogicalNot", TRUTHS)
case("AddN", X, Y, POSITIVE, inputs=2)
for mode in range(3):
    case("Eltwise", X, Y, mode=mode, inputs=2)
case("Elu", X, alpha=0.7, gives=np.where(X > 0, X, 0.7 * np.expm1(X)))
case("LeakyRelu", X, negative_slope=0.2, gives=np.where(X > 0, X, 0.2 * X))
case("ExpFusion", X)
case("ExpFusion", X, base=2, scale=0.5, shift=1, gives=2 ** (0.5 * X + 1))
case("PowFusion", POSITIVE, [2.5], scale=2, shift=1)
case("PowFusion", POSITIVE, Y, inputs=2)
case("Clip", X, min=-0.5, max=1, gives=X.clip(-0.5, 1))
case("Clip", WHOLE, [0], [6], gives=WHOLE.clip(0, 6))
case("Cast", X * 5, [34], results=[like("i")])
case("Cast", WHOLE, [43])
case("GLU", X, axis=2)

# Layers
WINDOW = {"kernel_size": [3, 2], "stride": [2, 1], "dilation": [1, 1], "pad_list": [0, 0, 0, 0], "format": 1}
for group, options in [
    (1, {"pad_list": [1, 2, 0, 1]}),
    (1, {"pad_mode": SAME, "activation_type": RELU}),
    (1, {"pad_mode": VALID, "dilation": [2, 2]}),
    (2, {"pad_mode": SAME}),
    (4, {"pad_list": [1, 1, 1, 0], "activation_type": RELU6}),
]:
    count = 4 if group == 4 else 6
    options = {**WINDOW, **options, "group": group, "in_channel": 4, "out_channel": count}
    case("Conv2DFusion", IMAGE, floats(count, 3, 2, 4 // group), floats(count), **options)
for options in ({"pad_list": [1, 0, 0, 1]}, {"pad_mode": SAME}, {"pad_mode": VALID}, {"output_paddings": [1, 0]}):
    options = {**WINDOW, "output_paddings": [0, 0], **options, "in_channel": 4}
    case("Conv2dTransposeFusion", IMAGE, floats(4, 3, 2, 5), floats(5), group=1, out_channel=5, **options)
    case("Conv2dTransposeFusion", IMAGE, floats(4, 3, 2, 1), floats(4), group=4, out_channel=4, **options)
PATCHES = np.lib.stride_tricks.sliding_window_view(IMAGE, (3, 2, 4), (1, 2, 3))[:, ::2]
DISTANCES = np.abs(PATCHES - floats(5, 3, 2, 4)).sum((4, 5, 6))
case("AdderFusion", IMAGE, floats(5, 3, 2, 4), floats(5), **WINDOW, group=1, gives=floats(5) - DISTANCES)
for name in ("MaxPoolFusion", "AvgPoolFusion"):
    case(name, IMAGE, kernel_size=[3, 3], strides=[2, 2], pad=[1, 1, 1, 0])
    case(name, IMAGE, kernel_size=[2, 3], strides=[2, 2], pad=[0, 0, 0, 0], round_mode=1)
    case(name, IMAGE, kernel_size=[3, 3], strides=[2, 2], pad_mode=SAME, activation_type=RELU)
    case(name, IMAGE, kernel_size=[1, 1], strides=[1, 1], is_global=True)
case("MatMulFusion", X, floats(4, 5), floats(5), activation_type=RELU)
case("MatMulFusion", X, floats(5, 4), transpose_b=True)
case("MatMulFusion", X, Y, transpose_a=True, inputs=2)
case("MatMulFusion", X, Y, transpose_b=True, inputs=2)
case("FullConnection", X, floats(5, 12), floats(5), has_bias=True, activation_type=RELU)
case("FullConnection", X, floats(5, 4), use_axis=True, axis=2)
case("Splice", floats(1, 4, 3), context=[-1, 1], forward_indexes=[0, 2, 1, 3], output_dim=6)
SPLICED = np.concatenate([X[:1, :1], X[:1, 2:]], 2)
case("Affine", X[:1], floats(8, 4), ROW, context=[-1, 1], output_dim=8, gives=SPLICED @ floats(8, 4) + ROW)

# Normalization
case("BatchNorm", IMAGE, ROW, np.abs(ROW), epsilon=0.01)
case("FusedBatchNorm", IMAGE, floats(4, seed=1), floats(4, seed=2), ROW, np.abs(ROW), epsilon=0.01)
case("BiasAdd", IMAGE, ROW)
case("ScaleFusion", IMAGE, ROW, floats(4, seed=1), axis=-1, activation_type=RELU)
case("ScaleFusion", X, floats(3), axis=1)
case("PReLUFusion", IMAGE, ROW)
case("PReLUFusion", IMAGE, [0.2], channel_shared=True)
case("LayerNormFusion", X, ROW, floats(4, seed=1), begin_norm_axis=2, begin_params_axis=2, elementwise_affine=True)
case("LayerNormFusion", X, ROW, floats(4, seed=1), begin_norm_axis=1, begin_params_axis=-1, elementwise_affine=True)
case("InstanceNorm", Tensor(floats(2, 4, 5, 3), layout=NCHW), ROW, floats(4, seed=1), epsilon=0.01)
GROUPS = floats(2, 2, 30)
STANDARD = ((GROUPS - GROUPS.mean(2, keepdims=True)) / np.sqrt(GROUPS.var(2, keepdims=True) + 1e-5)).reshape(2, 4, 5, 3)
case(
    "GroupNormFusion",
    Tensor(GROUPS.reshape(2, 4, 5, 3), layout=NCHW),
    ROW,
    X[0, 0],
    num_groups=2,
    gives=STANDARD * ROW[:, None, None] + X[0, 0, :, None, None],
)
case("L2NormalizeFusion", X, axis=[-1], epsilon=1e-6)
case("LRN", IMAGE, depth_radius=1, bias=2, alpha=0.3, beta=0.75)
case("Softmax", X, axis=[1])
case("LogSoftmax", X, axis=-1)

# Reductions
for mode in (0, 2, 3, 4, 5, 6, 8):
    case("ReduceFusion", X, [1], mode=mode, keep_dims=True, coeff=1)
case("ReduceFusion", X, [1], mode=1, gives=X.max(1))
case("ReduceFusion", X, [0, -1], mode=4, coeff=1)
case("ReduceFusion", X, [1], mode=0, reduce_to_end=True, coeff=2)
case("ReduceFusion", TRUTHS, [1], mode=7, gives=TRUTHS.all(1))
for name in ("ArgMaxFusion", "ArgMinFusion"):
    case(name, X, axis=1, top_k=1, results=[like("i")])
    case(name, X, axis=-1, top_k=2, keep_dims=True, out_max_value=True)
    case(name, X, axis=0, top_k=1, keep_dims=True, results=[like("i"), like("f")])
for exclusive, reverse in itertools.product((0, 1), repeat=2):
    case("CumSum", X, [1], exclusive=exclusive, reverse=reverse)
for reduction in range(3):
    case("NLLLoss", X[0], [3, 0, 1], np.abs(ROW), reduction=reduction, results=2)

# Movement
case("Shape", X)
case("Rank", X, gives=[3])
case("Size", X, gives=[24])
case("Reshape", X, [0, -1, 2])
case("Flatten", X)
case("Squeeze", floats(1, 3, 1, 2))
case("Squeeze", floats(1, 3, 1, 2), axis=[2])
case("Unsqueeze", X, axis=[0, 3])
case("ExpandDims", X, [-1])
for order in ([2, 0, 3, 1], [0, 2, 3, 1], [0, 3, 1, 2]):
    case("Transpose", IMAGE, order)
case("FormatTranspose", IMAGE, src_format=1, dst_format=0, gives=IMAGE.transpose(0, 3, 1, 2))
case("Concat", X, Y, X[:, :1], axis=-2, inputs=2)
case("Stack", X, Y, axis=1, inputs=2)
case("Unstack", X, axis=1, results=3)
case("Split", X, axis=2, output_num=2, results=2)
case("Split", IMAGE, axis=1, output_num=3, size_splits=[1, 4, -1], results=3)
OVERLAP = {"number_split": 2, "ratio": [1, 2], "extend_top": [0, 1], "extend_bottom": [1, 0]}
case("SplitWithOverlap", IMAGE, split_dim=1, **OVERLAP, results=2)
case("SliceFusion", X, [0, 1, 1], [-1, 2, 2], axes=[0, 1, 2])
case("StridedSlice", IMAGE, [0, 5, 1, 0], [2, 0, 6, 4], [1, -2, 2, 1])
case("StridedSlice", X, [1, 1, 2], [2, 2, 0], [1, 1, 1], begin_mask=2, end_mask=4, shrink_axis_mask=1)
case("StridedSlice", X, [1], [2**31 - 1], [2], [2])
case("Crop", IMAGE, floats(2, 7, 3, 2), axis=2, offsets=[2, 1], inputs=2)
for mode in range(3):
    case("PadFusion", IMAGE, [[0, 0], [1, 2], [2, 0], [0, 1]], padding_mode=mode, constant_value=3)
case("TileFusion", X, [2, 1, 3], dims=[0, 1, 2])
case("ReverseV2", X, axis=[0, 2])
case("BroadcastTo", floats(3, 1), shape=[2, 3, 4])
case("BroadcastTo", floats(3, 1), [2, -1, 4])
case("Fill", [1.5], [2, 3])
case("FillV2", [2, 3], 1.5, gives=np.full((2, 3), 1.5, "f"))
case("ConstantOfShape", [2, 3], data_type=34, value=[7], gives=np.full((2, 3), 7, "i"))
case("Range", [2], [11], [3], gives=[2, 5, 8])
case("Range", [0.5], [-1.0], [-0.5], gives=[0.5, 0, -0.5])
for suffix, block in (("", "block_size"), ("ND", "block_shape")):
    case(f"SpaceToBatch{suffix}", IMAGE, paddings=[[1, 0], [0, 3]], **{block: [2, 3]})
    BLOCKS = floats(2, 3, 2, 3, 2)
    WHOLE_IMAGE = BLOCKS.transpose(2, 0, 3, 1, 4).reshape(1, 4, 9, 2)
    case(
        f"BatchToSpace{suffix}",
        BLOCKS.reshape(6, 2, 3, 2),
        crops=[[1, 0], [0, 2]],
        **{block: [2, 3]},
        gives=WHOLE_IMAGE[:, 1:, :-2],
    )
case("DepthToSpace", floats(1, 2, 3, 8), block_size=2)
case("SpaceToDepth", floats(1, 4, 6, 3), block_size=2, format=1)

# Indexing
PLACES = np.int32([[1, 2], [0, 1]])


def scattered(start, combine):
    result = start.copy()
    combine.at(result, tuple(PLACES.T), Y[0, :2])
    return result


case("Gather", X, [[2, 0], [-1, 1]], [1])
case(
    "GatherD",
    X[0],
    [1],
    [[3, 0], [1, 1], [2, 0]],
    gives=np.take_along_axis(X[0], np.array([[3, 0], [1, 1], [2, 0]]), 1),
)
case("GatherNd", X, PLACES)
case("EmbeddingLookupFusion", X[0], X[1], [5, 0, 3])
case("ScatterNd", PLACES, Y[0, :2], [2, 3, 4], gives=scattered(np.zeros_like(X), np.add))
case("ScatterNdUpdate", X, PLACES, Y[0, :2])
case("TensorScatterAdd", X, PLACES, Y[0, :2], gives=scattered(X, np.add))
case("Custom", X, PLACES, Y[0, :2], type="TensorScatterMax", gives=scattered(X, np.maximum))
case("Custom", X, TRUTHS, 2.0, type="MaskedFill", gives=np.where(TRUTHS, 2, X))
case("Custom", [1, np.inf, -np.inf, np.nan], type="IsInf", gives=[False, True, True, False])
case("UnsortedSegmentSum", X[0], [2, 0, 2], [3], gives=np.stack([X[0, 1], 0 * ROW, X[0, 0] + X[0, 2]]))
case("OneHot", [[1, 0], [3, 2]], [4], [5.0], [-1.0], axis=-1)
case("OneHot", [1, -1], [4], [0.5, 2.0], axis=0)
case("Where", TRUTHS, X, Y)
case("Where", TRUTHS, gives=np.argwhere(TRUTHS).astype("i"))
case("NonZero", TRUTHS, gives=np.int32(np.nonzero(TRUTHS)))
case("Select", TRUTHS, X, Y, gives=np.where(TRUTHS, X, Y))
case("Select", [False], X, ROW, gives=ROW)
case("Unique", [3.0, 1, 3, 2, 1], gives=([3.0, 1, 2], [0, 1, 0, 2, 1]))
case("TopKFusion", X, [2], axis=-1, largest=1, results=[like("f"), like("i")])
case("TopKFusion", X, [2], axis=1, largest=1, results=[like("f"), like("i")])
case("InvertPermutation", [2, 0, 3, 1], gives=[1, 3, 0, 2])
case("ReverseSequence", X, [2, 3], seq_dim=1, batch_dim=0)
case("Triu", X, [1], gives=np.triu(X, 1))
case("Tril", X, gives=np.tril(X))

# Sparse tensors
case("SparseToDense", PLACES, [2, 3], [5.0, 6.0], [-1.0], gives=[[-1.0, 6, -1], [-1, -1, 5]])
case(
    "SparseFillEmptyRows",
    *([[0, 1], [2, 0], [2, 3]], [1.0, 2, 3], [4, 5], 9.0),
    gives=([[0, 1], [1, 0], [2, 0], [2, 3], [3, 0]], [1.0, 9, 2, 3, 9], [False, True, False, True], [0, 2, 3]),
)
case("SparseReshape", [[0, 0, 1], [1, 2, 3]], [2, 3, 6], [9, -1], gives=([[0, 1], [8, 1]], [9, 4]))
case("SparseSegmentSum", X[0], [0, 1, 2], [0, 0, 2], gives=np.stack([X[0, 0] + X[0, 1], 0 * ROW, X[0, 2]]))
case("RaggedRange", [2, 5, 8], [3, 5, 12], [1, 1, 2], gives=([0, 1, 1, 3], [2, 8, 10]))

# Recurrence
for directions in (1, 2):
    steps, states = floats(5, 2, 3), [floats(directions, 2, 4, seed=k) for k in (1, 2)]
    sizes = {"bidirectional": directions == 2, "input_size": 3, "hidden_size": 4, "num_layers": 1, "has_bias": True}
    weights = [floats(directions, 16, 3), floats(directions, 16, 4), floats(directions, 32)]
    case("LSTM", steps, *weights, *states, **sizes, results=3, atol=1e-4)
    case("LSTM", steps, *weights, *states, **sizes, zoneout_cell=0.2, zoneout_hidden=0.1, results=3, atol=1e-4)
    case("LSTM", steps, *states, floats(directions * 16 * 8, 1, 1), **sizes, results=3, atol=1e-4)
    # Upstream misplaces the gates unless their width is a multiple of its tile's.
    weights = [floats(directions, 48, 3), floats(directions, 48, 16) / 4, floats(directions, 96)]
    case("GRU", steps, *weights, floats(directions, 2, 16), bidirectional=directions == 2, results=2, atol=1e-4)

# Vision
for method, transform in itertools.product((0, 1), range(3)):
    case("Resize", IMAGE, [10, 5], method=method, coordinate_transform_mode=transform)
case("Resize", IMAGE, [1.0, 2, 2, 1], method=1)
case("Resize", IMAGE, [9, 11], method=2, coordinate_transform_mode=1, cubic_coeff=-0.75, atol=1e-4)
case("CropAndResize", IMAGE, [[0.1, 0.2, 0.8, 0.9], [0.0, 0.0, 1.0, 0.5]], [1, 0], [3, 4], method=0)
case("ROIPooling", IMAGE, [[1.0, 0, 2, 10, 8], [0, 4, 0, 12, 6]], pooled_h=2, pooled_w=2, scale=0.5)
ANCHORS = {"min_sizes": [4], "max_sizes": [9], "aspect_ratios": [2], "variances": [0.1, 0.1, 0.2, 0.2], "offset": 0.5}
case("PriorBox", floats(1, 2, 3, 1), floats(1, 20, 30, 1), **ANCHORS, flip=True, clip=True, inputs=2)
BOXES = np.float32([[[0, 0, 1, 1], [0, 0.1, 1, 1.1], [0, 10, 1, 11], [0, 10.1, 1, 11.1], [0, 100, 1, 101]]])
SCORES = np.float32([[[0.9, 0.75, 0.95, 0.5, 0.3], [0.1, 0.8, 0.2, 0.7, 0.6]]])
case("NonMaxSuppression", BOXES, SCORES, [2], [0.5], [0.0], gives=[[0, 0, 2], [0, 0, 0], [0, 1, 1], [0, 1, 3]])
DETECTOR = {"nms_iou_threshold": 0.5, "max_detections": 3, "detections_per_class": 2, "max_classes_per_detection": 1}
for is_regular in (False, True):
    case(
        "DetectionPostProcess",
        *(floats(1, 12, 4), np.abs(floats(1, 12, 3)) / 4, np.abs(floats(12, 4)) + 0.5),
        **{**DETECTOR, "scale": [5, 4, 10, 8], "num_classes": 2, "use_regular_nms": is_regular},
        inputs=2,
        results=4,
    )

# Quantization
case("QuantDTypeCast", X, src_t=43, dst_t=32, results=[like("b", scale=0.01, zero_point=-3)])
case("QuantDTypeCast", Tensor(np.int8([-128, 0, 5, 127]), 0.5, 3), src_t=32, dst_t=43)

# With one device
case("AllGather", X, group="g", rank_size=2, gives=np.concatenate([X, X]))
case("ReduceScatter", X, group="g", rank_size=2, mode=4, gives=2 * X[1:])

# Text
SENTENCE = np.array([b"The quick brown fox"])
case("SkipGram", SENTENCE, ngram_size=2, gives=["The quick", "quick brown", "brown fox"])
case("CustomNormalize", np.array([b"I'm here, aren't you?"]), gives=["<S> i am here, are not you ? <E>"])
case("HashtableLookup", [7, 2, 9], [2, 5, 9], X[0], gives=(np.stack([0 * ROW, X[0, 0], X[0, 2]]), np.uint8([0, 1, 1])))
for kind in (1, 2):
    case("LshProjection", floats(3, 2), [12345, 54321, 67890, 9876], np.abs(ROW), type=kind, results=[like("i")])
VOTES = ([1, 2, 4], [[10, 11], [11, 12], [13, 10]], [[0.5, 0.25], [0.5, 0.125], [1.0, 1.0]])
case("CustomPredict", [1, 2], *VOTES, output_num=4, weight_threshold=0.1, gives=([11, 10, -1, -1], [0.375, 0.25, 0, 0]))
