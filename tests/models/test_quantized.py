"""Published and pretrained models in integers."""

import re

import numpy as np
import pytest
from onnxruntime import quantization

from bench.quantization import fidelity
from support import float_networks
from support.commands import json_of, output_of
from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.machine import integer_instruction_sets
from support.onnx_models import floats
from support.outside import require


@pytest.fixture
def kernels_of(sporeling):
    return lambda model: [
        step["kernel"] for step in json_of(sporeling("bench", model, "--runs", 1, "--profile", "--json"))["steps"]
    ]


def assert_all_in_integers(kernels):
    layers = [each for each in kernels if any(word in each.lower() for word in ("conv", "product", "matmul", "pool"))]
    assert layers
    assert all(each.startswith("int8") for each in layers), layers


@pytest.mark.parametrize("name", ["anomaly", "kws", "person-detect", "vww"])
def test_tflite_models_have_the_same_bits_everywhere(run_model, kernels_of, corpus_dir, name):
    case = require(corpus_dir / f"tflite-{name}-int8")
    model, inputs = case / "model.tflite", [np.load(case / "input_0.npy")]
    assert_all_in_integers(kernels_of(model))
    first, *others = (run_model(model, inputs, env={"SPORELING_MAX_ISA": each}) for each in integer_instruction_sets())
    for outputs in others:
        assert_same_bits(outputs, first)


@pytest.mark.parametrize("form", ["QDQ", "QOperator", "dynamic"])
@pytest.mark.parametrize("kind", [quantization.QuantType.QInt8, quantization.QuantType.QUInt8], ids=str)
def test_what_onnx_runtimes_quantizer_makes_runs_in_integers(run_model, kernels_of, tmp_path, form, kind):
    model, path, samples = (
        float_networks.cnn(tmp_path / "float.onnx"),
        tmp_path / "quantized.onnx",
        floats(4, *float_networks.IMAGE),
    )
    if form == "dynamic":
        quantization.quantize_dynamic(model, path, weight_type=kind)
    else:
        feed, options = fidelity.Feed(["x"], [samples]), {"activation_type": kind, "weight_type": kind}
        quantization.quantize_static(model, path, feed, quantization.QuantFormat[form], **options)
    assert_all_in_integers([each for each in kernels_of(path) if form != "dynamic" or not each.startswith("pool")])
    assert_close(run_model(path, [samples[:1]]), onnx_runtime_outputs(model, [samples[:1]]), 0.03)


@pytest.mark.parametrize("suffix", [".onnx", ".ms"])
@pytest.mark.parametrize("mode", fidelity.MODES)
def test_lenet_reads_the_same_digits(converted, run_model, corpus_dir, mode, suffix):
    case = require(corpus_dir / "onnx-fada-lenet")
    calibration = ["--calibration", case / "input_0.npy"] if mode == "full" else []
    path = converted(case / "model.onnx", suffix, "--quantize", mode, *calibration)
    assert path.stat().st_size < 0.4 * (case / "model.onnx").stat().st_size
    (scores,) = run_model(path, [np.load(case / "input_0.npy")])
    np.testing.assert_array_equal(scores.argmax(1), np.load(case / "expected_0.npy").argmax(1))


@pytest.mark.parametrize(("name", "mode"), [("ResNet-18", "full"), ("MiniLM", "full")])
def test_as_close_to_float_as_onnx_runtimes_quantizer(build_dir, models_dir, tmp_path, monkeypatch, name, mode):
    require(models_dir / fidelity.MODELS[name])
    monkeypatch.setenv("SPORELING_BUILD_DIR", str(build_dir))
    found = fidelity.Subject(name, models_dir, tmp_path).measure(mode)
    assert found.between <= found.ours <= found.theirs


@pytest.mark.parametrize("flags", [[], ["--quantize", "weight"]])
def test_a_training_graph_is_compared_without_its_labels(sporeling, corpus_dir, tmp_path, flags):
    model = require(corpus_dir / "ms-lenet-train-v2.1/model.ms")
    report = output_of(sporeling("convert", model, tmp_path / "out.ms", *flags))
    errors = [float(each) for each in re.findall(r"\d\.\de[-+]\d+", report)]
    assert max(errors) < (0.03 if flags else 1e-5)


def test_mindspore_lites_own_int8_files_run_in_integers(lite, kernels_of, corpus_dir, tmp_path):
    path = lite.convert(require(corpus_dir / "tflite-vww-int8/model.tflite"), tmp_path / "converted.ms")
    assert_all_in_integers(kernels_of(path))
