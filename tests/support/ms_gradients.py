"""One node of each of MindSpore's losses and gradient operators, against finite differences of NumPy's forward pass."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import erf, expit, log_softmax, softmax

from support.ms_cases import Case
from support.ms_models import NHWC, narrowed
from support.onnx_models import floats

CASES = []


def case(name, *operands, gives, **keywords):
    expected = [np.float32(each) for each in gives]
    CASES.append(Case(name, tuple(map(narrowed, operands)), expected, 2e-5, {"results": expected, **keywords}))


def pulled(forward, dy, *operands):
    """The gradient of each operand."""
    operands = [np.float64(each) for each in operands]
    gradients = [np.zeros_like(each) for each in operands]
    for operand, gradient in zip(operands, gradients, strict=True):
        for index in np.ndindex(operand.shape):
            for step in (1e-6, -1e-6):
                operand[index] += step
                gradient[index] += np.sum(forward(*operands) * dy) / (2 * step)
                operand[index] -= step
    return gradients


X, Y, DY, ROW = floats(3, 4), floats(3, 4, seed=1), floats(3, 4, seed=2), floats(4)
POSITIVE = np.abs(X) + 0.5

case("AbsGrad", X, DY, gives=pulled(np.abs, DY, X))
case("NegGrad", DY, gives=[-DY])
case("LogGrad", DY, POSITIVE, gives=pulled(np.log, DY, POSITIVE))
case("SqrtGrad", np.sqrt(POSITIVE), DY, gives=pulled(np.sqrt, DY, POSITIVE))
case("RsqrtGrad", POSITIVE**-0.5, DY, gives=pulled(lambda x: x**-0.5, DY, POSITIVE))
case("PowerGrad", DY, X, power=3, scale=0.5, shift=1, gives=pulled(lambda x: (x / 2 + 1) ** 3, DY, X))
for kind, function in {
    1: lambda x: np.maximum(x, 0),
    3: lambda x: np.clip(x, 0, 6),
    5: lambda x: np.maximum(x, 0.3 * x),
}.items():
    case("ActivationGrad", DY, function(X * 5), activation_type=kind, alpha=0.3, gives=pulled(function, DY, X * 5))
for kind, function in {2: expit, 10: np.tanh}.items():
    case("ActivationGrad", function(X), DY, activation_type=kind, gives=pulled(function, DY, X))
case("ActivationGrad", DY, X, activation_type=19, gives=pulled(lambda x: x * (1 + erf(x / 2**0.5)) / 2, DY, X))
for name, function in {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide}.items():
    case(f"{name}Grad", DY, ROW, POSITIVE, gives=pulled(function, DY, ROW, POSITIVE))
for name, function in {"Minimum": np.minimum, "Maximum": np.maximum}.items():
    case(f"{name}Grad", X, ROW, DY, gives=pulled(function, DY, X, ROW))
case("BiasAddGrad", DY, gives=[DY.sum(0)])
case("FlattenGrad", DY, [3, 2, 2], gives=[DY.reshape(3, 2, 2)])
case("DropoutGrad", DY, np.float32(X > 0), keep_prob=0.8, gives=[DY * (X > 0) / 0.8])
case("Depend", X, Y, gives=[X])
case(
    "StridedSliceGrad",
    DY[1:, 1::2],
    [3, 4],
    [1, 1],
    [3, 4],
    [1, 2],
    gives=pulled(lambda x: x[1:, 1::2], DY[1:, 1::2], X),
)

# Losses
LABELS = np.int32([2, 0, 3])
HOT, CHANCES, WEIGHTS = np.eye(4, dtype=np.float32)[LABELS], expit(X), np.abs(ROW)


def cross_entropy(x):
    return -(log_softmax(x, 1) * HOT).sum(1)


def binary(p):
    return -(HOT * np.log(p) + (1 - HOT) * np.log(1 - p))


def smooth(x):
    return np.where(np.abs(x - Y) < 0.7, (x - Y) ** 2 / 1.4, np.abs(x - Y) - 0.35)


case("SoftmaxCrossEntropyWithLogits", X, HOT, gives=[cross_entropy(X), softmax(X, 1) - HOT])
case("SparseSoftmaxCrossEntropyWithLogits", X, LABELS, gives=[cross_entropy(X).mean()])
case("SparseSoftmaxCrossEntropyWithLogits", X, LABELS, is_grad=True, gives=pulled(cross_entropy, 1 / 3, X))
case("SigmoidCrossEntropyWithLogits", X, HOT, gives=[binary(CHANCES)])
case("SigmoidCrossEntropyWithLogitsGrad", X, HOT, DY, gives=pulled(lambda x: binary(expit(x)), DY, X))
case("SmoothL1Loss", X, Y, beta=0.7, gives=[smooth(X)])
case("SmoothL1LossGrad", X, Y, DY, beta=0.7, gives=pulled(smooth, DY, X))
for reduction, (reduce, dy) in enumerate([(np.sum, np.float32(2)), (np.mean, np.float32(2)), (np.asarray, DY)]):
    case("BinaryCrossEntropy", CHANCES, HOT, POSITIVE, reduction=reduction, gives=[reduce(binary(CHANCES) * POSITIVE)])
    gradients = pulled(lambda p, reduce=reduce: reduce(binary(p) * POSITIVE), dy, CHANCES)
    case("BinaryCrossEntropyGrad", CHANCES, HOT, dy, POSITIVE, reduction=reduction, gives=gradients)
case(
    "NLLLossGrad",
    X,
    2.0,
    LABELS,
    WEIGHTS,
    WEIGHTS[LABELS].sum(),
    reduction=1,
    gives=[-2 * HOT * WEIGHTS / WEIGHTS[LABELS].sum()],
)

# Images
IMAGE, FILTERS, SMALL = floats(2, 5, 7, 4), floats(6, 3, 2, 4), floats(2, 2, 3, 6)
WINDOW = {"kernel_size": [3, 2], "format": NHWC, "pad_mode": 2}
CONVOLUTION = {**WINDOW, "stride": [2, 2], "dilation": [1, 1], "group": 1}


def windows(x):
    return sliding_window_view(x, (3, 2), (1, 2))[:, ::2, ::2]


def normalised(axes):
    return lambda x, scale, bias: (
        (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 1e-12) * scale + bias
    )


of_image, of_filters = pulled(lambda x, w: np.einsum("nhwcij,oijc->nhwo", windows(x), w), SMALL, IMAGE, FILTERS)
case("Conv2DBackpropInputFusion", SMALL, FILTERS, IMAGE.shape, **CONVOLUTION, gives=[of_image])
case("Conv2DBackpropFilterFusion", SMALL, IMAGE, FILTERS.shape, **CONVOLUTION, gives=[of_filters])
# A transposed convolution is the other's adjoint, so its filters have the same gradient.
(of_filters,) = pulled(lambda w: np.einsum("nhwcij,oijc->nhwo", windows(IMAGE[:, :, :6]), w), SMALL, FILTERS)
case("DeConv2DGradFilter", IMAGE[:, :, :6], SMALL, **CONVOLUTION, gives=[of_filters])
for name, reduce in {"MaxPoolGrad": np.max, "AvgPoolGrad": np.mean}.items():
    gradients = pulled(lambda x, reduce=reduce: reduce(windows(x), (4, 5)), SMALL[..., :4], IMAGE)
    case(name, IMAGE, reduce(windows(IMAGE), (4, 5)), SMALL[..., :4], **WINDOW, strides=[2, 2], gives=gradients)
case(
    "ResizeGrad",
    floats(2, 4, 6, 6),
    SMALL,
    method=1,
    gives=pulled(lambda x: x.repeat(2, 1).repeat(2, 2), floats(2, 4, 6, 6), SMALL),
)
case(
    "BatchNormGrad",
    IMAGE**2,
    IMAGE,
    ROW,
    IMAGE.mean((0, 1, 2)),
    IMAGE.var((0, 1, 2)),
    epsilon=1e-12,
    is_training=True,
    gives=pulled(normalised((0, 1, 2)), IMAGE**2, IMAGE, ROW, ROW),
)
case(
    "LayerNormGrad",
    X,
    DY,
    X.var(1),
    X.mean(1),
    ROW,
    begin_norm_axis=1,
    begin_params_axis=1,
    gives=pulled(normalised(1), DY, X, ROW, ROW),
)

# Recurrence
STEPS, HIDDEN, CELL, PACKED = floats(3, 2, 2), floats(1, 2, 3), floats(1, 2, 3, seed=1), floats(12 * 6, 1, 1)
LSTM_SIZES = {"input_size": 2, "hidden_size": 3, "num_layers": 1, "num_directions": 1, "has_bias": True}
LSTM_DY = floats(5, 2, 3)


def lstm(steps, hidden, cell, packed):
    """Each step's output, and then the last two states."""
    of_input, of_hidden, bias = np.split(packed.ravel(), [24, 60])
    outputs = []
    for x in steps:
        i, f, g, o = np.split(x @ of_input.reshape(12, 2).T + hidden @ of_hidden.reshape(12, 3).T + bias, 4, -1)
        cell = expit(f) * cell + expit(i) * np.tanh(g)
        hidden = expit(o) * np.tanh(cell)
        outputs.append(hidden)
    return np.concatenate([*outputs, hidden, cell])


LSTM_GRADIENTS = pulled(lstm, LSTM_DY, STEPS, HIDDEN, CELL, PACKED)
LSTM_RESULTS = np.split(lstm(STEPS, HIDDEN, CELL, PACKED), [3, 4])
case(
    "LSTMGrad",
    STEPS,
    HIDDEN,
    CELL,
    PACKED,
    *LSTM_RESULTS,
    *np.split(LSTM_DY, [3, 4]),
    **LSTM_SIZES,
    gives=LSTM_GRADIENTS,
)
