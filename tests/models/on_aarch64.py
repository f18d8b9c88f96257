"""An Arm build under QEMU. `make test-aarch64` names this file, which pytest does not collect by itself."""

import numpy as np
import pytest

from support.commands import json_of, output_of
from support.compare import assert_close, onnx_runtime_outputs
from support.float_networks import IMAGE, cnn
from support.onnx_models import floats
from support.outside import require
from support.small_models import two_layers

QEMU = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"]


def test_the_kernels_are_neon_in_fp32(sporeling, tmp_path):
    model = two_layers(tmp_path / "model.onnx")
    result = json_of(sporeling("bench", model, "--runs", 1, "--precision", "bf16", "--json", launcher=QEMU))
    assert (result["instruction_set"], result["precision"]) == ("neon", "fp32")


def test_a_whole_model(run_model, models_dir):
    model = require(models_dir / "suite/mobilenet_v3_small.onnx")
    inputs = [np.load(model.with_suffix(".npy"))]
    assert_close(run_model(model, inputs, "--threads", 2, launcher=QEMU), onnx_runtime_outputs(model, inputs))


@pytest.mark.parametrize("cpu", ["cortex-a53", "cortex-a76"])
def test_a_quantized_model_without_and_with_the_dot_product(sporeling, run_model, tmp_path, cpu):
    model, path, launcher = cnn(tmp_path / "model.onnx"), tmp_path / "quantized.onnx", [*QEMU[:2], cpu, *QEMU[3:]]
    inputs = [floats(1, *IMAGE)]
    np.save(tmp_path / "x.npy", inputs[0])
    output_of(
        sporeling("convert", model, path, "--quantize", "full", "--calibration", tmp_path / "x.npy", launcher=launcher)
    )
    assert_close(run_model(path, inputs, launcher=launcher), onnx_runtime_outputs(path, inputs), 1e-2)
