"""One binary picks its kernels at run time, and runs on any x86-64 CPU."""

import platform
import shutil

import numpy as np
import pytest

from support.commands import json_of
from support.compare import assert_close, onnx_runtime_outputs
from support.machine import instruction_sets
from support.outside import require, skip_unless_in_ci
from support.small_models import two_layers


@pytest.fixture
def chosen_set(sporeling, tmp_path):
    model = two_layers(tmp_path / "model.onnx")
    return lambda **options: json_of(sporeling("bench", model, "--runs", 1, "--json", **options))["instruction_set"]


@pytest.fixture
def oldest_cpu():
    """Emulates a CPU with nothing past SSE3, and stops at any later instruction."""
    if platform.machine() != "x86_64":
        pytest.skip("this is not an x86-64 build")
    if not shutil.which("qemu-x86_64"):
        skip_unless_in_ci("qemu-x86_64 is not installed")
    return ["qemu-x86_64", "-cpu", "qemu64"]


@pytest.mark.parametrize("name", instruction_sets())
def test_the_cap_chooses_the_kernels(chosen_set, name):
    assert chosen_set(env={"SPORELING_MAX_ISA": name}) == name


def test_the_cap_cannot_exceed_the_cpu(chosen_set, oldest_cpu):
    assert chosen_set(env={"SPORELING_MAX_ISA": "avx512"}, launcher=oldest_cpu) == "baseline"


def test_a_whole_model_on_the_oldest_cpu(run_model, models_dir, oldest_cpu):
    model = require(models_dir / "suite/mobilenet_v3_small.onnx")
    inputs = [np.load(model.with_suffix(".npy"))]
    assert_close(run_model(model, inputs, launcher=oldest_cpu), onnx_runtime_outputs(model, inputs))
