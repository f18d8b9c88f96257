"""The networks that scripts/export writes, against ONNX Runtime."""

from functools import cache

import numpy as np
import pytest

from support.commands import json_of
from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.machine import instruction_sets
from support.outside import require

MODELS = [
    "suite/mobilenet_v2",
    "suite/mobilenet_v3_small",
    "suite/efficientnet_b0",
    "suite/squeezenet1_1",
    "suite/resnet18",
    "suite/resnet50",
    "suite/vit_tiny_patch16_224",
    "suite/bert_minilm_l6",
    "held-out/shufflenet_v2_x1_0",
    "held-out/regnet_y_400mf",
    "held-out/densenet121",
    "held-out/googlenet",
    "held-out/mnasnet0_75",
    "held-out/convnext_atto",
    "held-out/lraspp_mobilenet_v3",
    "held-out/distilbert",
    "pretrained/resnet18_a1_in1k",
]


@pytest.fixture(params=MODELS)
def model(request, models_dir):
    return require(models_dir / f"{request.param}.onnx")


def inputs_of(model):
    return [np.load(model.with_suffix(".npy"))]


@cache
def expected_of(model):
    return onnx_runtime_outputs(model, inputs_of(model))


@pytest.mark.parametrize("instruction_set", instruction_sets())
def test_agrees_with_onnx_runtime(run_model, model, instruction_set):
    assert_close(run_model(model, inputs_of(model), env={"SPORELING_MAX_ISA": instruction_set}), expected_of(model))


def test_the_same_bits_at_any_thread_count(run_model, model):
    alone = run_model(model, inputs_of(model), "--threads", 1)
    assert_close(alone, expected_of(model))
    for threads in (2, 3, 7):
        assert_same_bits(run_model(model, inputs_of(model), "--threads", threads), alone)


@pytest.mark.parametrize("name", [name for name in MODELS if name.startswith("suite/")])
def test_the_gpu_runs_every_step_of_the_suite(sporeling, run_model, models_dir, name):
    model = require(models_dir / f"{name}.onnx")
    on_gpu = run_model(model, inputs_of(model), "--device", "gpu")
    assert_close(on_gpu, expected_of(model))
    assert_close(on_gpu, run_model(model, inputs_of(model)))
    steps = json_of(sporeling("bench", model, "--device", "gpu", "--runs", 1, "--profile", "--json"))["steps"]
    assert {step["device"] for step in steps} == {"gpu"}
    assert [step["kernel"] for step in steps].count("gpu wait") == 1


def test_every_exported_model_is_listed(models_dir):
    folders = {name.partition("/")[0] for name in MODELS}
    found = {f"{folder}/{path.stem}" for folder in folders for path in (models_dir / folder).glob("*.onnx")}
    assert found <= set(MODELS)
