"""What MindSpore Lite's converter writes, against its own runtime."""

import numpy as np
import onnx
import pytest

from support.commands import assert_refused
from support.compare import assert_close, onnx_runtime_outputs
from support.corpus import arrays
from support.mindir_models import KEY
from support.ms_evaluator import compressions_in
from support.onnx_models import floats, model, node, port
from support.outside import require

IMAGE = floats(1, 16, 12, 12)
STEPS = {"strides": [2, 2], "dilations": [1, 1]}
COMPRESSIONS = ["none", "indexing", "sparse", "FSE", "packing"]
WEIGHTS = "[common_quant_param]\nquant_type=WEIGHT_QUANT\nmin_quant_weight_channel=0\n"


def save_network(path):
    """Layers whose weights are quantized along different axes."""
    shapes = {"conv": (32, 16, 3, 3), "dense": (32, 40), "last": (20, 40)}
    weights = {name: floats(*shape) * 0.2 for name, shape in shapes.items()}
    nodes = [
        node("Conv", "x conv bias", "a", **STEPS),
        node("MaxPool", "a", "b", kernel_shape=[5, 5]),
        node("Flatten", "b", "c"),
        node("MatMul", "c dense", "d"),
        node("Relu", "d", "e"),
        node("Gemm", "e last offset", "y", transB=1),
    ]
    constants = {**weights, "bias": floats(32), "offset": floats(20)}
    onnx.save(model(nodes, {"x": IMAGE}, [port("y", floats(1, 20))], constants, opset=13), path)
    return path


@pytest.fixture
def compare(lite, run_model, tmp_path):
    def check(source, inputs, tolerance=1e-4, config="", **settings):
        path = lite.convert(source, tmp_path / "converted.ms", config, input_format="NCHW", **settings)
        got = run_model(path, inputs)
        assert_close(got, lite.run(path, inputs), tolerance)
        return got

    return check


# Those that release 2.0 can convert.
@pytest.mark.parametrize("name", ["mobilenet_v2", "efficientnet_b0", "vit_tiny_patch16_224"])
def test_suite_model(compare, models_dir, name):
    source = require(models_dir / f"suite/{name}.onnx")
    compare(source, [np.load(source.with_suffix(".npy"))])


@pytest.mark.parametrize("name", ["onnx-mnist-cntk", "onnx-fada-lenet"])
def test_corpus_model(compare, corpus_dir, name):
    case = require(corpus_dir / name)
    compare(case / "model.onnx", [np.load(case / "input_0.npy")])


def test_half_precision_weights(compare, tmp_path):
    compare(save_network(tmp_path / "model.onnx"), [IMAGE], weight_fp16=True)


THINNINGS = {"dense": lambda w: w, "sparse": lambda w: np.where(np.abs(w) > 2, w, 0), "two-valued": np.sign}


@pytest.mark.parametrize(
    ("bits", "thin", "compression"),
    [(0, thin, "FSE") for thin in THINNINGS]
    + [(bits, "sparse", "sparse") for bits in (1, 4, 8, 12, 16)]
    + [(bits, "two-valued", "indexing") for bits in (4, 7, 8)]
    + [(1, "two-valued", "packing"), (7, "dense", "packing"), (12, "dense", "packing"), (16, "dense", "none")],
)
def test_quantized_weights(compare, tmp_path, bits, thin, compression):
    rows, table = np.arange(64, dtype="i"), THINNINGS[thin](floats(64, 96))
    onnx.save(
        model([node("Gather", "table rows", "y")], {"rows": rows}, "y", {"table": table}, opset=13),
        tmp_path / "model.onnx",
    )
    compare(tmp_path / "model.onnx", [rows], config=f"{WEIGHTS}bit_num={bits}\n")
    assert COMPRESSIONS.index(compression) in compressions_in(tmp_path / "converted.ms")


def test_layers_with_mixed_bits(compare, tmp_path):
    compare(save_network(tmp_path / "model.onnx"), [IMAGE], config=f"{WEIGHTS}bit_num=0\n")


def test_layers_with_scales_by_channel(lite, run_model, tmp_path):
    """This build of upstream cannot run them, so the oracle is the float model, within a few steps of 12 bits."""
    source = save_network(tmp_path / "model.onnx")
    path = lite.convert(source, tmp_path / "converted.ms", f"{WEIGHTS}bit_num=12\n", input_format="NCHW")
    assert path.stat().st_size < source.stat().st_size * 0.7
    assert_close(run_model(path, [IMAGE]), onnx_runtime_outputs(source, [IMAGE]), 2**-10)


def test_a_quantized_transposed_convolution(lite, run_model, tmp_path):
    """Upstream's runtime takes these scales along the wrong axis, so the oracle is the float model."""
    weights = floats(16, 16, 2, 2) * np.arange(1, 17, dtype="f")[:, None, None]
    made = model([node("ConvTranspose", "x w", "y", **STEPS)], {"x": IMAGE}, "y", {"w": weights}, opset=13)
    onnx.save(made, tmp_path / "model.onnx")
    path = lite.convert(
        tmp_path / "model.onnx", tmp_path / "converted.ms", f"{WEIGHTS}bit_num=8\n", input_format="NCHW"
    )
    assert path.stat().st_size < weights.nbytes
    assert_close(run_model(path, [IMAGE]), onnx_runtime_outputs(tmp_path / "model.onnx", [IMAGE]), 2**-6)


def test_dynamic_quantization(compare, tmp_path):
    compare(save_network(tmp_path / "model.onnx"), [IMAGE], config=WEIGHTS.replace("WEIGHT", "DYNAMIC") + "bit_num=8\n")


@pytest.mark.parametrize("name", ["tflite-kws-int8", "tflite-vww-int8", "tflite-person-detect-int8"])
def test_full_int8(lite, run_model, corpus_dir, tmp_path, name):
    """Rounding differs by a step in a layer, which adds up, so this asks for the same class."""
    case = require(corpus_dir / name)
    path = lite.convert(
        case / "model.tflite", tmp_path / "converted.ms", input_data_type="INT8", output_data_type="INT8"
    )
    inputs = arrays(case, "input")
    (ours,), (theirs,) = run_model(path, inputs), lite.run(path, inputs)
    assert (ours.dtype, ours.shape, ours.argmax()) == (np.int8, theirs.shape, theirs.argmax())


def test_encrypted(lite, sporeling, run_model, tmp_path):
    source = save_network(tmp_path / "model.onnx")
    path = lite.convert(source, tmp_path / "secret.ms", input_format="NCHW", enable_encryption=True, encrypt_key=KEY)
    assert_close(run_model(path, [IMAGE], "--key", KEY), onnx_runtime_outputs(source, [IMAGE]))
    assert_refused(sporeling("info", path), "encrypted")
