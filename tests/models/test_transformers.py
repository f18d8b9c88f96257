"""Pretrained transformers, from both of PyTorch's exporters, against ONNX Runtime."""

import numpy as np
import pytest

from support.compare import assert_close, onnx_runtime_outputs
from support.outside import require

pytestmark = pytest.mark.parametrize("exporter", ["traced", "dynamo"])


def load(models_dir, name):
    model = require(models_dir / f"hub-transformers/{name}.onnx")
    return model, list(np.load(model.with_suffix(".npz")).values())


@pytest.mark.parametrize("name", ["distilbert", "gpt2", "whisper_tiny", "detr"])
def test_agrees_with_onnx_runtime(run_model, models_dir, name, exporter):
    model, inputs = load(models_dir, f"{name}_{exporter}")
    assert_close(run_model(model, inputs), onnx_runtime_outputs(model, inputs))


def test_gpt2_goes_on_from_its_own_cache_which_starts_empty(run_model, models_dir, exporter):
    model, (prompt, *past) = load(models_dir, f"gpt2_{exporter}")
    empty = [each[:, :, :0] for each in past]
    logits, *cache = run_model(model, [prompt, *empty])
    token = logits[:, -1:].argmax(-1)
    at_once = onnx_runtime_outputs(model, [np.hstack([prompt, token]), *empty])
    assert_close(run_model(model, [token, *cache]), [at_once[0][:, -1:], *at_once[1:]])
