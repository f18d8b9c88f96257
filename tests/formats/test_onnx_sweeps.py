"""The whole product of some operators' attributes, on small extents and extreme values.

The expected values follow the operators' specifications, element by element. Many nodes share one model.
"""

import math
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from support.onnx_models import assert_all_close, floats, model, node

EXTENTS = range(1, 10)
AUTO_PADS = ["VALID", "SAME_UPPER", "SAME_LOWER"]


class Sweep:
    """Collects nodes, each with its own constants and its expected result."""

    def __init__(self):
        self.nodes, self.inputs, self.constants, self.expected, self.labels = [], {}, {}, [], []

    def add(self, expected, operator, x, *constants, **attributes):
        k = len(self.nodes)
        name = next((name for name, value in self.inputs.items() if value is x), f"x{k}")
        self.inputs[name] = x
        names = ["_" if value is None else f"c{k}_{i}" for i, value in enumerate(constants)]
        self.constants.update((each, value) for each, value in zip(names, constants, strict=True) if each != "_")
        self.nodes.append(node(operator, " ".join([name, *names]), f"y{k}", **attributes))
        self.expected.append(expected)
        self.labels.append(
            f"{operator} of {x.dtype}{x.shape}, {attributes}, {[c for c in constants if np.size(c) < 9]}"
        )

    def model(self):
        return model(self.nodes, self.inputs, [each.output[0] for each in self.nodes], self.constants)


@pytest.fixture
def sweep(saved, run_model):
    made = Sweep()

    def check(**tolerances):
        assert made.nodes
        assert_all_close(run_model(saved(made.model()), made.inputs), made.expected, labels=made.labels, **tolerances)

    made.check = check
    return made


def windows(paddings):
    """Each is a size, a stride, a dilation and a padding: a pair, or a value of auto_pad."""
    return product([1, 2, 3], [1, 2, 3], [1, 2], paddings)


def window_attributes(size, stride, dilation, padding, axis):
    """For a window along one of two spatial axes."""

    def along(value, other):
        return [value, other] if axis == 0 else [other, value]

    pads = {"auto_pad": padding} if padding in AUTO_PADS else {"pads": along(padding[0], 0) + along(padding[1], 0)}
    return {"kernel_shape": along(size, 1), "strides": along(stride, 1), "dilations": along(dilation, 1), **pads}


def places_of(extent, size, stride, dilation, padding, ceil_mode=0):
    """The input positions of each output's taps, and the end of the padding."""
    span = (size - 1) * dilation + 1
    if padding in AUTO_PADS[1:]:
        count = math.ceil(extent / stride)
        total = max((count - 1) * stride + span - extent, 0)
        before = total // 2 if padding == "SAME_UPPER" else total - total // 2
        after = total - before
    else:
        before, after = (0, 0) if padding == "VALID" else padding
        if extent + before + after < span:
            return [], 0
        count = (math.ceil if ceil_mode else math.floor)((extent + before + after - span) / stride) + 1
        count -= ceil_mode and (count - 1) * stride >= extent + before
    return [[o * stride - before + tap * dilation for tap in range(size)] for o in range(count)], extent + after


def image(extent, axis, channels=4):
    x = floats(1, channels, extent, 2)
    return x, x if axis == 0 else np.ascontiguousarray(x.swapaxes(2, 3))


def oriented(rows, axis):
    y = np.stack(rows, 2).astype(np.float32)
    return y if axis == 0 else y.swapaxes(2, 3)


@pytest.mark.parametrize("extent", EXTENTS)
def test_pools(sweep, extent):
    axis = extent % 2
    x, given = image(extent, axis)
    for window, ceil_mode in product(windows([*product(range(3), repeat=2), *AUTO_PADS]), [0, 1]):
        places, end = places_of(extent, *window, ceil_mode)
        inside = [x[:, :, [i for i in taps if 0 <= i < extent]] for taps in places]
        if not places or min(each.size for each in inside) == 0:
            continue
        attributes = {**window_attributes(*window, axis), "ceil_mode": ceil_mode}
        padded = [each.sum(2) / sum(i < end for i in taps) for each, taps in zip(inside, places, strict=True)]
        sweep.add(oriented([each.max(2) for each in inside], axis), "MaxPool", given, **attributes)
        sweep.add(oriented([each.mean(2) for each in inside], axis), "AveragePool", given, **attributes)
        sweep.add(oriented(padded, axis), "AveragePool", given, count_include_pad=1, **attributes)
        sweep.add(oriented([np.linalg.norm(each, axis=2) for each in inside], axis), "LpPool", given, **attributes)
    sweep.check()


def mixed(x, weights, groups):
    """One tap, from x [1, channels, 2] and weights [outputs, channels / groups]."""
    parts = zip(np.split(weights, groups), np.split(x[0], groups), strict=True)
    return np.concatenate([w @ part for w, part in parts])[None]


@pytest.mark.parametrize("extent", EXTENTS)
def test_convolution(sweep, extent):
    axis = extent % 2
    x, given = image(extent, axis)
    for window, groups in product(windows([*product(range(3), repeat=2), *AUTO_PADS]), [1, 2, 4]):
        weights, bias = floats(4, 4 // groups, window[0]), floats(4)
        rows = [
            sum(
                (mixed(x[:, :, i], weights[..., t], groups) for t, i in enumerate(taps) if 0 <= i < extent),
                np.zeros((1, 4, 2)),
            )
            + bias[:, None]
            for taps in places_of(extent, *window)[0]
        ]
        if rows:
            filters = np.expand_dims(weights, 3 - axis)
            sweep.add(
                oriented(rows, axis), "Conv", given, filters, bias, group=groups, **window_attributes(*window, axis)
            )
    sweep.check()


@pytest.mark.parametrize("extent", EXTENTS)
def test_transposed_convolution(sweep, extent):
    axis = extent % 2
    x, given = image(extent, axis)
    for window, groups, extra, shortfall in product(
        windows([(0, 0), (1, 0), (1, 2), *AUTO_PADS]), [1, 2], [0, 1], [None, 0, 3]
    ):
        size, stride, dilation, padding = window
        reach = stride * (extent - 1) + extra + (size - 1) * dilation + 1
        attributes = {**window_attributes(*window, axis), "output_padding": [extra, 0][:: 1 - 2 * axis]}
        if shortfall is not None or padding in AUTO_PADS[1:]:
            count = extent * stride if shortfall is None else reach - shortfall
            total = max(reach - count, 0)
            before = total // 2 if padding == "SAME_UPPER" else total - total // 2
        else:
            before, after = (0, 0) if padding == "VALID" else padding
            count = reach - before - after
        if count <= 0 or extra >= max(stride, dilation):
            continue
        if shortfall is not None:
            attributes["output_shape"] = [count, 2][:: 1 - 2 * axis]
        weights, bias = floats(4, 3, size), floats(3 * groups)
        by_output = np.concatenate([part.swapaxes(0, 1) for part in np.split(weights, groups)])
        rows = np.zeros((count, 1, 3 * groups, 2)) + bias[:, None]
        for i, tap in product(range(extent), range(size)):
            if 0 <= (at := i * stride + tap * dilation - before) < count:
                rows[at] += mixed(x[:, :, i], by_output[..., tap], groups)
        filters = np.expand_dims(weights, 3 - axis)
        sweep.add(oriented(list(rows), axis), "ConvTranspose", given, filters, bias, group=groups, **attributes)
    sweep.check()


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_padding(sweep, mode):
    for extent in EXTENTS:
        x = floats(2, extent)
        for before, after in product([-2, -1, 0, 1, 2, 11], repeat=2):
            kept = x[:, max(-before, 0) : max(extent + min(after, 0), 0)]
            if kept.size:
                fill = {"constant_values": 7} if mode == "constant" else {}
                expected = np.pad(kept, [(0, 0), (max(before, 0), max(after, 0))], mode, **fill)
                sweep.add(expected, "Pad", x, np.array([before, after]), np.float32(7), np.array([-1]), mode=mode)
    sweep.check(rtol=0, atol=0)


HALF = Fraction(1, 2)
COORDINATES = {
    "half_pixel": lambda o, size, count, scale: (o + HALF) / scale - HALF,
    "half_pixel_symmetric": lambda o, size, count, scale: (
        size * HALF * (1 - count / (scale * size)) + (o + HALF) / scale - HALF
    ),
    "pytorch_half_pixel": lambda o, size, count, scale: (o + HALF) / scale - HALF if count > 1 else Fraction(0),
    "align_corners": lambda o, size, count, scale: Fraction(o and o * (size - 1) / (size * scale - 1)),
    "asymmetric": lambda o, size, count, scale: o / scale,
}
ROUNDINGS = {
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def resizings():
    """Each is an input, an output's extent, the scale, and the inputs roi, scales and sizes."""
    for size in EXTENTS:
        x = floats(2, size)
        for count in [*EXTENTS, 14]:
            yield x, count, Fraction(count, size), (None, None, np.array([2, count]))
        for scale in [0.5, 0.75, 1.5, 3]:
            if count := int(size * scale):
                yield x, count, Fraction(scale), (None, np.float32([1, scale]))


@pytest.mark.parametrize("coordinates", COORDINATES)
def test_nearest_resizing(sweep, coordinates):
    for (x, count, scale, target), (name, rounding) in product(resizings(), ROUNDINGS.items()):
        places = [rounding(COORDINATES[coordinates](o, x.shape[1], count, scale)) for o in range(count)]
        expected = x.take(places, axis=1, mode="clip")
        sweep.add(expected, "Resize", x, *target, coordinate_transformation_mode=coordinates, nearest_mode=name)
    sweep.check(rtol=0, atol=0)


def filter_weight(mode, d, a=-0.5):
    if mode == "linear":
        return max(1 - d, 0)
    return (a + 2) * d**3 - (a + 3) * d**2 + 1 if d <= 1 else a * (d**3 - 5 * d**2 + 8 * d - 4) if d < 2 else 0


@pytest.mark.parametrize("coordinates", COORDINATES)
def test_blended_resizing(sweep, coordinates):
    for (x, count, scale, target), mode, antialias, excludes in product(
        resizings(), ["linear", "cubic"], [0, 1], [0, 1]
    ):
        size, narrowing = x.shape[1], min(float(scale), 1) if antialias else 1
        taps = np.arange(size) if excludes else np.arange(-20, size + 20)
        columns = []
        for o in range(count):
            at = float(COORDINATES[coordinates](o, size, count, scale))
            weights = np.array([filter_weight(mode, abs(at - tap) * narrowing) for tap in taps.tolist()])
            columns.append(x.take(taps, axis=1, mode="clip") @ weights / weights.sum())
        attributes = {"mode": mode, "antialias": antialias, "exclude_outside": excludes, "cubic_coeff_a": -0.5}
        expected = np.stack(columns, 1).astype(np.float32)
        sweep.add(expected, "Resize", x, *target, coordinate_transformation_mode=coordinates, **attributes)
    sweep.check()


def spread_over_four_by_four(values, axis=None, block_size=0):
    if block_size:
        return values.take(np.arange(4) // block_size, axis)
    return values if axis is None else np.expand_dims(values, 1 - axis % 2)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_quantizers(sweep, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = np.float32(
        [-np.inf, -1e30, -2.5, -1.5, -0.75, -0.5, -0.0, 0.25, 0.5, 1.5, 2.5, 127.5, 128.5, 255.5, 7e4, np.inf]
    ).reshape(4, 4)
    stored = np.linspace(low, high, 16).astype(dtype).reshape(4, 4)
    forms = [((), {}), *(((4,), {"axis": axis}) for axis in (0, 1, -1, -2))]
    forms += [((2, 4), {"axis": 0, "block_size": 2}), ((4, 2), {"axis": 1, "block_size": 3})]
    for (shape, attributes), first_scale, first_zero in product(forms, [1, 0.5, 1e-3, 3e20], [low, 0, 1, high]):
        scale = np.resize(np.float32([first_scale, 2, 0.25]), shape)
        zero = np.resize(np.array([first_zero, 3, 100], dtype), shape)
        spread = partial(spread_over_four_by_four, **attributes)
        expected = np.clip(np.rint(x / spread(scale)).astype(np.float64) + spread(zero), low, high).astype(dtype)
        sweep.add(expected, "QuantizeLinear", x, scale, zero, **attributes)
        real = (stored.astype(np.int32) - spread(zero)).astype(np.float32) * spread(scale)
        sweep.add(real, "DequantizeLinear", stored, scale, zero, **attributes)
    sweep.check(rtol=0, atol=0)


def test_integer_products_are_exact_at_the_extremes(sweep):
    for left, right, depth in product([np.int8, np.uint8], [np.int8, np.uint8], [1, 2, 33, 1031]):
        for a, b in product(*([np.iinfo(each).min, np.iinfo(each).max] for each in (left, right))):
            x, w = np.full((2, depth), a, left), np.full((depth, 3), b, right)
            x_zero, w_zero = ~left(a), np.array([0, ~right(b), 1], right)
            expected = ((x.astype(np.int64) - x_zero) @ (w.astype(np.int64) - w_zero)).astype(np.int32)
            sweep.add(expected, "MatMulInteger", x, w, x_zero, w_zero)
            sweep.add(expected[..., None], "ConvInteger", x[..., None], w.T[..., None], x_zero, w_zero)
    sweep.check()


def test_dynamic_quantization(saved, run_model):
    made = model([node("DynamicQuantizeLinear", "x", "y scale zero")], {"x": floats(9)}, "y scale zero")
    for x in (floats(9), np.abs(floats(9)), -np.abs(floats(9)), floats(9) * 1e30):
        assert_all_close(run_model(saved(made), [x]), ReferenceEvaluator(made).run(None, {"x": x}), rtol=1e-6, atol=0)


def lowest(x):
    return -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min


REDUCTIONS = {
    "ReduceSum": np.sum,
    "ReduceProd": np.prod,
    "ReduceMax": lambda x, **how: np.max(x, initial=lowest(x), **how),
    "ReduceMin": lambda x, **how: np.min(x, initial=np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).max, **how),
    "ReduceL1": lambda x, **how: np.abs(x).sum(**how),
    "ReduceSumSquare": lambda x, **how: np.square(x).sum(**how),
}
FLOAT_REDUCTIONS = {
    "ReduceMean": np.mean,
    "ReduceL2": lambda x, **how: np.sqrt(np.square(x).sum(**how)),
    "ReduceLogSum": lambda x, **how: np.log(x.sum(**how)),
    "ReduceLogSumExp": lambda x, axis, keepdims: np.log(np.exp(x.astype(np.longdouble)).sum(axis, keepdims=keepdims)),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("operator", [*REDUCTIONS, *FLOAT_REDUCTIONS])
def test_reductions(sweep, operator):
    inputs = [np.abs(floats(2, 1, 19)), np.abs(floats(2, 3, 4)) + 200, -np.abs(floats(3, 2, 2)) - 200]
    inputs += [np.float32([[[1, value], [value, 2]], [[3, 4], [value, value]]]) for value in (np.inf, -np.inf, np.nan)]
    if operator != "ReduceMean":  # The mean of nothing is undefined.
        inputs.append(floats(2, 0, 3))
    if operator in REDUCTIONS:
        inputs += [np.array([[[2**60 + 1, -3], [2**53 + 1, 1]]]), np.int32([[[-7, 2**30], [5, -(2**30)]]])]
    function = {**REDUCTIONS, **FLOAT_REDUCTIONS}[operator]
    for x, axes, keeps, noop in product(inputs, [(), (0,), (1,), (-1,), (0, 2), (2, 1), (0, 1, 2)], [0, 1], [0, 1]):
        expected = np.asarray(function(x, axis=axes if axes or noop else None, keepdims=bool(keeps))).astype(x.dtype)
        sweep.add(expected, operator, x, np.array(axes, np.int64), keepdims=keeps, noop_with_empty_axes=noop)
    sweep.check()
