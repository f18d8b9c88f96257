"""Converted models, run by us, by ONNX Runtime and by MindSpore Lite."""

import numpy as np
import onnx
import pytest

from support.commands import json_of
from support.compare import assert_close, onnx_runtime_outputs
from support.corpus import arrays, cases
from support.outside import require

SUITE = (
    "mobilenet_v2 mobilenet_v3_small efficientnet_b0 squeezenet1_1 resnet18 "
    "resnet50 vit_tiny_patch16_224 bert_minilm_l6"
)  # One has control flow that waits for its input's size, and the rest have fixed-point arithmetic.
MODELS = [
    *SUITE.split(),
    *(name for name in cases() if name != "onnx-silero-vad" and not ("tflite" in name and "int8" in name)),
]
BEYOND_UPSTREAM = {
    "ms-headpose": "its approximations move the result by 5e-4",
    "onnx-silero-vad-op18": "it cannot compare int64",
    "rule-int64-div": "it cannot divide int64",
    "rule-int8-no-saturation": "it cannot multiply matrices of int32",
    "rule-layernorm-large-mean": "its variance cancels",
    "rule-resize-ties": "it ignores nearest_mode",
    "tflite-basic-pitch": "its convolution overflows an int on an image this wide",
    "tflite-kws-hybrid": "it cannot pack quantized filters, even its own converter's",
    "tflite-mnist-lstm": "it cannot size what follows a loop",
}


@pytest.fixture(params=MODELS)
def source(request):
    """A model and its inputs."""
    if request.param in SUITE.split():
        model = require(request.getfixturevalue("models_dir") / f"suite/{request.param}.onnx")
        return model, [np.load(model.with_suffix(".npy"))]
    case = require(request.getfixturevalue("corpus_dir") / request.param)
    return next(case.glob("model.*")), arrays(case, "input")


def ports(sporeling, model):
    described = json_of(sporeling("info", "--json", model))
    return described["inputs"], [(each["name"], each["type"]) for each in described["outputs"]]


def test_as_onnx(sporeling, converted, run_model, source):
    model, inputs = source
    written, expected = converted(model, ".onnx"), run_model(model, inputs)
    onnx.checker.check_model(written, full_check=True)
    assert ports(sporeling, written) == ports(sporeling, model)
    assert_close(run_model(written, inputs), expected)
    assert_close(onnx_runtime_outputs(written, inputs), expected)


def test_as_ms(sporeling, converted, run_model, request, source):
    model, inputs = source
    written, expected = converted(model, ".ms"), run_model(model, inputs)
    assert ports(sporeling, written) == ports(sporeling, model)
    assert_close(run_model(written, inputs), expected)
    if model.parent.name not in BEYOND_UPSTREAM:
        assert_close(request.getfixturevalue("lite").run(written, inputs), expected)
