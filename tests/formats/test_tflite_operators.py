"""Single TFLite operators against LiteRT's reference kernels. Only the first tensor operand is an input."""

from itertools import product

import numpy as np
import pytest

from support.onnx_models import assert_all_close, floats
from support.tflite_models import REFERENCE, USUAL, Model, Tensor, like, litert_outputs

RANDOM = np.random.default_rng(2)
IMAGE, ROWS = floats(2, 5, 6, 4), floats(3, 4)
FLOAT, INT, BOOL = like(np.float32), like(np.int32), like(bool)


words = str.split


def ints(*values):
    return np.array(values, np.int32)


def case(name, *operands, out=(FLOAT,), given=0, steps=0, **options):
    """Operand `given` is the input. An integer output may be `steps` away."""
    return pytest.param(name, operands, out, given, steps, options, id=name)


def window(options, stride, padding, **more):
    return {"options": options, "strideH": stride, "strideW": 1 + stride % 2, "padding": padding, **more}


WINDOWS = list(product([1, 2, 3], [0, 1]))
COUNTS = ints(-7, -1, 0, 5, 9)


def lstm_operands(x, size=5, *, has_input_gate=True, peepholes=False, projection=0, norms=False, batch=2):
    def gates(*shape, seed, count=4):
        return [floats(*shape, seed=seed + k) / 2 if k or has_input_gate else None for k in range(count)]

    output = projection or size
    operands = [x, *gates(size, x.shape[-1], seed=0), *gates(size, output, seed=4)]
    operands += [*(gates(size, seed=8, count=3) if peepholes else [None] * 3), *gates(size, seed=12)]
    operands += [floats(output, size), floats(output)] if projection else [None, None]
    operands += [like(np.float32, batch, output, is_variable=True), like(np.float32, batch, size, is_variable=True)]
    return operands + (gates(size, seed=16) if norms else [None] * 4)


def bidirectional_operands(x):
    forward, backward = lstm_operands(x), lstm_operands(x, peepholes=True)
    return [*forward[:18], *backward[1:18], *forward[18:20], *backward[18:20], *[None] * 9]


CORNERS = np.float32(np.hstack([RANDOM.random((30, 2)), RANDOM.random((30, 2)) + 1]))
SEQUENCE_LSTM = {"options": "UnidirectionalSequenceLSTM", "fusedActivationFunction": 4}

FLOAT_CASES = [
    *(case(name, ROWS * 3) for name in words("ABS CEIL COS ELU EXP FLOOR HARD_SWISH LOGISTIC NEG RELU RELU6")),
    *(
        case(name, ROWS * 3)
        for name in words("RELU_0_TO_1 RELU_N1_TO_1 ROUND SIGN SIN SQUARE TANH ZEROS_LIKE LOG_SOFTMAX")
    ),
    *(case(name, np.abs(ROWS)) for name in ["LOG", "SQRT", "RSQRT"]),
    *(
        case(name, IMAGE, floats(6, 1))
        for name in words("FLOOR_DIV FLOOR_MOD MAXIMUM MINIMUM PRELU SQUARED_DIFFERENCE")
    ),
    *(case(name, COUNTS, ints(-2), out=[INT]) for name in ["FLOOR_DIV", "FLOOR_MOD"]),
    *(case(name, COUNTS, ints(1, 2, 3, 1, 0), out=[INT]) for name in ["BITWISE_XOR", "RIGHT_SHIFT"]),
    *(
        case(name, COUNTS, ints(0), out=[BOOL])
        for name in words("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
    ),
    *(case(name, ROWS > 0, ROWS[0] < 0, out=[BOOL]) for name in ["LOGICAL_AND", "LOGICAL_OR"]),
    *(
        case(name.upper(), IMAGE, floats(4), options=name, fusedActivationFunction=2)
        for name in ["Add", "Sub", "Mul", "Div"]
    ),
    case("LOGICAL_NOT", ROWS > 0, out=[BOOL]),
    case("POW", np.abs(ROWS), floats(4)),
    case("ATAN2", ROWS, floats(3, 4, seed=1)),
    case("ADD_N", ROWS, ROWS * 2, ROWS * 4),
    *(case("GELU", ROWS, options="Gelu", approximate=each) for each in (False, True)),
    case("LEAKY_RELU", ROWS, options="LeakyRelu", alpha=0.3),
    case("SOFTMAX", ROWS, options="Softmax", beta=0.7),
    case("L2_NORMALIZATION", ROWS, options="L2Norm"),
    case(
        "LOCAL_RESPONSE_NORMALIZATION",
        IMAGE,
        options="LocalResponseNormalization",
        radius=1,
        bias=2,
        alpha=0.5,
        beta=0.7,
    ),
    case("CAST", ROWS * 9, out=[INT]),
    case("BITCAST", ROWS, out=[INT]),
    case("BUCKETIZE", np.float32([-1, 0, 0.5, 3]), out=[INT], options="Bucketize", boundaries=[0, 1, 3]),
    case("SELECT", np.array([True, False, True]), ROWS, -ROWS, given=1),
    case("SELECT_V2", ROWS[0] > 0, ROWS, np.float32(7), given=1),
    *(
        case("CONV_2D", IMAGE, floats(3, 3, 2, 4), floats(3), **window("Conv2D", *each, fusedActivationFunction=3))
        for each in WINDOWS
    ),
    case("CONV_2D", IMAGE, floats(6, 2, 2, 2), floats(6), **window("Conv2D", 1, 0, dilationHFactor=2)),
    *(
        case(
            "DEPTHWISE_CONV_2D",
            IMAGE,
            floats(1, 3, 3, 4 * n),
            floats(4 * n),
            **window("DepthwiseConv2D", n, 0, depthMultiplier=n),
        )
        for n in (1, 2)
    ),
    *(
        case(name, IMAGE, **window("Pool2D", *each, filterWidth=2, filterHeight=3))
        for name in ["AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"]
        for each in WINDOWS
    ),
    case(
        "TRANSPOSE_CONV",
        ints(2, 10, 6, 3),
        floats(3, 3, 3, 4),
        IMAGE,
        floats(3),
        given=2,
        **window("TransposeConv", 2, 0, fusedActivationFunction=1),
    ),
    case("TRANSPOSE_CONV", ints(2, 9, 6, 3), floats(3, 4, 2, 4), IMAGE, given=2, **window("TransposeConv", 2, 0)),
    case("TRANSPOSE_CONV", ints(2, 15, 13, 3), floats(3, 2, 3, 4), IMAGE, given=2, **window("TransposeConv", 3, 1)),
    case("CONV_3D", IMAGE[None], floats(2, 3, 2, 4, 3), floats(3), **window("Conv3D", 2, 0, strideD=1)),
    case(
        "CONV_3D_TRANSPOSE",
        ints(1, 2, 10, 6, 3),
        floats(2, 3, 2, 3, 4),
        IMAGE[None],
        given=2,
        **window("Conv3D", 2, 0, strideD=1),
    ),
    case("FULLY_CONNECTED", IMAGE, floats(3, 24), None, options="FullyConnected", fusedActivationFunction=1),
    case("FULLY_CONNECTED", IMAGE, floats(3, 4), floats(3), options="FullyConnected", keepNumDims=True),
    case("BATCH_MATMUL", IMAGE, floats(5, 4, 3), options="BatchMatMul"),
    case("BATCH_MATMUL", IMAGE, floats(3, 6), options="BatchMatMul", adjX=True, adjY=True),
    *(
        case(name, IMAGE, ints(*size), options=options, alignCorners=aligns, halfPixelCenters=centres)
        for name, options in [
            ("RESIZE_BILINEAR", "ResizeBilinear"),
            ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"),
        ]
        for size in [(10, 9), (3, 1), (9, 14)]
        for aligns, centres in [(False, False), (True, False), (False, True)]
    ),
    *(
        case(name, IMAGE, ints(1, -2, 1), options="Reducer", keepDims=name == "SUM")
        for name in words("MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD")
    ),
    *(case(name, ROWS > 0, ints(0), out=[BOOL], options="Reducer") for name in ["REDUCE_ANY", "REDUCE_ALL"]),
    case("ARG_MAX", IMAGE, ints(-2), out=[INT], options="ArgMax", outputType=2),
    case("ARG_MIN", IMAGE, ints(1), out=[like(np.int64)], options="ArgMin", outputType=4),
    case("CUMSUM", IMAGE, np.int32(1), options="Cumsum", exclusive=True, reverse=True),
    case("RESHAPE", IMAGE, ints(-1, 8)),
    case("RESHAPE", IMAGE, options="Reshape", newShape=[4, -1]),
    case("SQUEEZE", floats(1, 3, 1), options="Squeeze"),
    case("SQUEEZE", floats(1, 3, 1), options="Squeeze", squeezeDims=[-1]),
    case("EXPAND_DIMS", ROWS, np.int32(-1)),
    case("TRANSPOSE", IMAGE, ints(2, 0, 3, 1)),
    case("SHAPE", IMAGE, out=[INT], options="Shape", outType=2),
    case("RANK", IMAGE, out=[INT]),
    case("CONCATENATION", ROWS, floats(3, 2), options="Concatenation", axis=-1),
    case("PACK", ROWS, -ROWS, options="Pack", valuesCount=2, axis=1),
    case("UNPACK", ROWS, out=[FLOAT] * 3, options="Unpack", num=3),
    case("SPLIT", np.int32(2), IMAGE, given=1, out=[FLOAT] * 3, options="Split", numSplits=3),
    case("SPLIT_V", IMAGE, ints(1, -1, 2), np.int32(1), out=[FLOAT] * 3, options="SplitV", numSplits=3),
    case("SLICE", IMAGE, ints(0, 1, 2, 0), ints(-1, 3, -1, 2)),
    case(
        "STRIDED_SLICE",
        IMAGE,
        ints(0, -1, 4),
        ints(1, 0, 0),
        ints(1, 1, -2),
        options="StridedSlice",
        beginMask=1,
        endMask=4,
        shrinkAxisMask=2,
    ),
    case(
        "STRIDED_SLICE",
        IMAGE,
        ints(0, 0, 1),
        ints(0, 0, 3),
        ints(1, 1, 1),
        options="StridedSlice",
        ellipsisMask=1,
        newAxisMask=2,
    ),
    case("STRIDED_SLICE", ROWS, ints(1, 1), ints(2, 2), ints(1, 1), options="StridedSlice", offset=True),
    case("PAD", IMAGE, np.int32([[0, 1], [2, 0], [1, 1], [0, 3]])),
    case("PADV2", ROWS, np.int32([[0, 1], [2, 0]]), np.float32(7)),
    *(case("MIRROR_PAD", ROWS, np.int32([[2, 1], [0, 3]]), options="MirrorPad", mode=mode) for mode in (0, 1)),
    case("SPACE_TO_BATCH_ND", IMAGE, ints(2, 3), np.int32([[1, 0], [1, 2]])),
    case("BATCH_TO_SPACE_ND", floats(12, 2, 3, 2), ints(2, 3), np.int32([[1, 0], [1, 2]])),
    case("DEPTH_TO_SPACE", floats(1, 2, 3, 8), options="DepthToSpace", blockSize=2),
    case("SPACE_TO_DEPTH", floats(1, 4, 6, 3), options="SpaceToDepth", blockSize=2),
    case("TILE", ROWS, ints(2, 3)),
    case("REVERSE_V2", IMAGE, ints(1, 2)),
    case("REVERSE_SEQUENCE", ROWS, ints(2, 4, 1), options="ReverseSequence", seqDim=1, batchDim=0),
    case("BROADCAST_TO", ROWS, ints(2, 3, 4)),
    case("BROADCAST_ARGS", ints(3, 1), ints(2, 1, 4), out=[INT]),
    case("FILL", ints(2, 3), np.float32(1.5)),
    case("RANGE", np.int32(9), np.int32(-3), np.int32(-4), out=[INT]),
    case("GATHER", IMAGE, np.int32([[1, 0], [3, 3]]), options="Gather", axis=-2),
    case("GATHER", IMAGE, np.int32([[1, 0, 2], [3, 3, 5]]), options="Gather", axis=2, batchDims=1),
    case("GATHER_ND", IMAGE, np.int32([[1, 0], [0, 3]])),
    case("EMBEDDING_LOOKUP", ints(2, 0, 2), ROWS),
    case("SCATTER_ND", np.int32([[1], [4], [1]]), ROWS, ints(5, 4), given=1),
    case(
        "SPARSE_TO_DENSE",
        np.int32([[0, 1], [2, 2]]),
        ints(3, 3),
        floats(2),
        np.float32(7),
        given=2,
        options="SparseToDense",
    ),
    case("DYNAMIC_UPDATE_SLICE", ROWS, floats(2, 2), ints(5, 1)),
    case("SEGMENT_SUM", ROWS, ints(0, 0, 1)),
    *(case(f"UNSORTED_SEGMENT_{kind}", ROWS, ints(2, -1, 2), ints(4)) for kind in ["SUM", "PROD", "MAX", "MIN"]),
    case("ONE_HOT", ints(0, 2, -1, 7), np.int32(3), np.float32(5), np.float32(1), options="OneHot", axis=0),
    case("MATRIX_DIAG", ROWS),
    case("MATRIX_SET_DIAG", IMAGE, floats(2, 5, 4)),
    case("WHERE", ROWS > 0, out=[like(np.int64)]),
    case("UNIQUE", ints(4, 1, 4, 9, 1), out=[INT, INT], options="Unique"),
    case("TOPK_V2", np.round(IMAGE), np.int32(3), out=[FLOAT, INT]),
    case("NON_MAX_SUPPRESSION_V4", CORNERS, floats(30), np.int32(20), np.float32(0.4), np.float32(0), out=[INT, INT]),
    case("NON_MAX_SUPPRESSION_V5", CORNERS, floats(30), np.int32(3), *np.float32([0.4, 0, 0]), out=[INT, FLOAT, INT]),
    *(
        case(
            "UNIDIRECTIONAL_SEQUENCE_LSTM",
            *lstm_operands(floats(2, 4, 3), **form),
            **SEQUENCE_LSTM,
            cellClip=0.8,
            projClip=1.0,
        )
        for form in [
            {},
            {"has_input_gate": False, "peepholes": True},
            {"projection": 3, "peepholes": True},
            {"norms": True, "has_input_gate": False},
        ]
    ),
    case("UNIDIRECTIONAL_SEQUENCE_LSTM", *lstm_operands(floats(4, 2, 3)), **SEQUENCE_LSTM, timeMajor=True),
    case("LSTM", *lstm_operands(floats(2, 3)), options="LSTM", fusedActivationFunction=1),
    case(
        "BIDIRECTIONAL_SEQUENCE_LSTM",
        *bidirectional_operands(floats(4, 2, 3)),
        options="BidirectionalSequenceLSTM",
        fusedActivationFunction=4,
        mergeOutputs=True,
    ),
    *(
        case(
            name,
            x,
            floats(5, 3),
            floats(5, 5),
            floats(5),
            like(np.float32, 2, 5, is_variable=True),
            options=options,
            fusedActivationFunction=4,
        )
        for name, options, x in [
            ("RNN", "RNN", floats(2, 3)),
            ("UNIDIRECTIONAL_SEQUENCE_RNN", "SequenceRNN", floats(2, 4, 3)),
        ]
    ),
    case(
        "SVDF",
        ROWS,
        floats(6, 4),
        floats(6, 5),
        floats(3),
        like(np.float32, 3, 30, is_variable=True),
        options="SVDF",
        rank=2,
    ),
    *(
        case(
            "TFLite_Detection_PostProcess",
            floats(1, 30, 4),
            np.float32(RANDOM.random((1, 30, 4))),
            CORNERS - np.float32([0, 0, 0.9, 0.9]),
            out=[FLOAT] * 4,
            max_detections=5,
            max_classes_per_detection=classes,
            use_regular_nms=regular,
            num_classes=3,
            nms_score_threshold=0.3,
            nms_iou_threshold=0.3,
            y_scale=10.0,
            x_scale=9.0,
            h_scale=5.0,
            w_scale=4.0,
        )
        for classes, regular in [(1, False), (2, False), (1, True)]
    ),
]


def quantized_cases(dtype):
    info, is_wide = np.iinfo(dtype), dtype == np.int16
    unit = 256 if is_wide else 1

    def zero(offset):
        return 0 if is_wide else (info.min + info.max + 1) // 2 + offset

    def stored(*shape, scale=0.02, offset=-9):
        return Tensor(RANDOM.integers(info.min, info.max, shape, dtype, endpoint=True), scale / unit, zero(offset))

    def result(scale=0.02, offset=-9):
        return [like(dtype, scale=scale / unit, zero_point=zero(offset))]

    def layer(*shape, axis=0):
        """Weights and a bias."""
        scale = np.float32(0.01 if dtype == np.uint8 or axis is None else RANDOM.uniform(0.005, 0.01, shape[axis]))
        weights = stored(*shape).value if dtype == np.uint8 else RANDOM.integers(-127, 128, shape, np.int8)
        bias = RANDOM.integers(-3000, 3000, shape[axis or 0], np.int64 if is_wide else np.int32)
        return Tensor(weights, scale, 120 if dtype == np.uint8 else 0, axis or 0), Tensor(
            bias, scale * np.float32(0.02 / unit)
        )

    image, out = stored(2, 5, 6, 4), result(0.07, 5)
    probability = [like(dtype, scale=2**-15 if is_wide else 2**-8, zero_point=0 if is_wide else info.min)]
    table_steps = 8 if is_wide else 1  # The kernels for int16 interpolate in tables.
    return [
        *(
            case(name.upper(), image, stored(4, scale=0.03, offset=4), out=out, options=name, fusedActivationFunction=3)
            for name in ["Add", "Sub", "Mul"]
        ),
        case("CONV_2D", image, *layer(3, 3, 2, 4), out=out, **window("Conv2D", 2, 0, fusedActivationFunction=1)),
        case(
            "DEPTHWISE_CONV_2D",
            image,
            *layer(1, 3, 3, 8, axis=3),
            out=out,
            **window("DepthwiseConv2D", 1, 0, depthMultiplier=2),
        ),
        case(
            "TRANSPOSE_CONV",
            ints(2, 10, 6, 3),
            layer(3, 3, 3, 4)[0],
            image,
            given=2,
            out=out,
            **window("TransposeConv", 2, 0),
        ),
        case("FULLY_CONNECTED", image, *layer(7, 24, axis=None), out=out, steps=1, options="FullyConnected"),
        *(
            case(name, image, out=result(), **window("Pool2D", 2, 0, filterWidth=2, filterHeight=3))
            for name in ["AVERAGE_POOL_2D", "MAX_POOL_2D"]
        ),
        case("MEAN", image, ints(1, 2), out=result(0.01), steps=1, options="Reducer"),
        case("SOFTMAX", image, out=probability, steps=table_steps, options="Softmax", beta=1),
        case("LOGISTIC", image, out=probability, steps=table_steps),
        case("RELU", image, out=out, steps=1),
        case("LEAKY_RELU", image, out=out, steps=1, options="LeakyRelu", alpha=0.2),
        case("PAD", image, np.int32([[0, 1], [2, 0], [1, 1], [0, 3]]), out=result()),
        case("CONCATENATION", image, stored(2, 5, 6, 1), out=result(), options="Concatenation", axis=3),
        case(
            "RESIZE_BILINEAR",
            image,
            ints(10, 12),
            out=result(),
            steps=1,
            options="ResizeBilinear",
            halfPixelCenters=True,
        ),
        case("QUANTIZE", np.float32(np.arange(-300, 300) / 8), out=result(0.25)),
        case("QUANTIZE", image, out=[like(np.int8, scale=0.03, zero_point=3)]),
        case("DEQUANTIZE", image),
    ]


CASES = [*FLOAT_CASES, *(each for dtype in (np.int8, np.uint8, np.int16) for each in quantized_cases(dtype))]


@pytest.mark.parametrize(("name", "operands", "out", "given", "steps", "options"), CASES)
def test_operator(saved, run_model, name, operands, out, given, steps, options):
    made, operands = Model(), list(operands)
    x = operands[given].value if isinstance(operands[given], Tensor) else np.asarray(operands[given])
    operands[given] = made.main.input(operands[given])
    made.main.table.outputs = made.main.node(name, operands, out, **options)
    # The reference kernel leaves the last channel out of each window, unlike TensorFlow and the usual kernel.
    resolver = USUAL if name == "LOCAL_RESPONSE_NORMALIZATION" else REFERENCE
    got, expected = run_model(saved(made.bytes()), [x]), litert_outputs(made.bytes(), [x], resolver)
    if steps:
        assert [(each.dtype, each.shape) for each in got] == [(each.dtype, each.shape) for each in expected]
        assert np.abs(got[0].astype(int) - expected[0]).max() <= steps
    else:
        assert_all_close(got, expected)
