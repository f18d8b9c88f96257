"""One small network in each form that ONNX Runtime's quantizer writes."""

import numpy as np
import onnx
import pytest
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType

from support.compare import onnx_runtime_outputs
from support.onnx_models import assert_all_close, floats, model, node, port

X = floats(2, 3, 8, 8)
NODES = [
    node("Conv", "x filters bias", "a", pads=[1, 1, 1, 1]),
    node("LeakyRelu", "a", "b"),
    node("Sigmoid", "a", "c"),
    node("Mul", "b c", "d"),
    node("Add", "d a", "e"),
    node("Concat", "e c", "f", axis=1),
    node("AveragePool", "f", "g", kernel_shape=[2, 2], strides=[2, 2]),
    node("GlobalAveragePool", "g", "h"),
    node("Flatten", "h", "i"),
    node("MatMul", "i w", "j"),
    node("Gemm", "j v bias", "k", transB=1),
    node("Softmax", "k", "y"),
]
CONSTANTS = {"filters": floats(4, 3, 3, 3) / 5, "bias": floats(4), "w": floats(8, 6), "v": floats(4, 6) / 4}


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.rest = iter([{"x": X}])

    def get_next(self):
        return next(self.rest, None)


@pytest.fixture
def quantized(saved, tmp_path):
    def quantize(function, *arguments, **options):
        source = saved(model(NODES, {"x": X}, [port("y", floats(2, 4))], CONSTANTS))
        function(source, tmp_path / "quantized.onnx", *arguments, **options)
        return onnx.load(tmp_path / "quantized.onnx")

    return quantize


@pytest.mark.parametrize("form", [QuantFormat.QDQ, QuantFormat.QOperator])
@pytest.mark.parametrize("per_channel", [False, True])
def test_each_operator_is_within_a_step(quantized, saved, run_model, form, per_channel):
    # With 7-bit weights, ONNX Runtime's products cannot saturate on a CPU that lacks VNNI.
    options = {"activation_type": QuantType.QUInt8, "per_channel": per_channel, "reduce_range": True}
    made = quantized(quantization.quantize_static, Samples(), quant_format=form, **options)
    stored = [each.output[0] for each in made.graph.node if each.op_type.startswith("Q")]
    del made.graph.output[:]
    made.graph.output.extend(port(name, np.uint8(0), None) for name in stored)
    expected = onnx_runtime_outputs(made.SerializeToString(), [X])

    # Each operator gets the oracle's inputs, so that no difference is passed on.
    for each in made.graph.node:
        each.input[:] = [f"given {name}" if name in stored else name for name in each.input]
    made.graph.input.extend(port(f"given {name}", value) for name, value in zip(stored, expected, strict=True))
    for name, ours, theirs in zip(stored, run_model(saved(made), [X, *expected]), expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert np.abs(ours.astype(int) - theirs).max() <= (
            0 if name[0] in "ajk" and form == QuantFormat.QOperator else 1
        ), name


def test_dynamic_quantization(quantized, saved, run_model):
    path = saved(quantized(quantization.quantize_dynamic, weight_type=QuantType.QUInt8))
    assert_all_close(run_model(path, [X]), onnx_runtime_outputs(path, [X]))


@pytest.mark.parametrize("name", ["MatMulIntegerToFloat", "DynamicQuantizeMatMul"])
def test_fused_integer_products(agrees, name):
    random = np.random.default_rng(0)
    is_dynamic = name.startswith("Dynamic")
    x = floats(3, 7) if is_dynamic else random.integers(256, size=(3, 7), dtype=np.uint8)
    constants = {
        "w": random.integers(256, size=(7, 4), dtype=np.uint8),
        "ws": np.abs(floats(4)),
        "wz": np.uint8([1, 9, 0, 200]),
    }
    constants |= {"xs": np.float32(0.1), "xz": np.uint8(7), "b": floats(4)}
    nodes = [node(f"com.microsoft.{name}", "x w ws wz b" if is_dynamic else "x w xs ws xz wz b", "y")]
    agrees(model(nodes, {"x": x}, "y", constants), [x])
