"""Published files from the corpus, whose cases each hold a model, its inputs and its expected outputs."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.machine import instruction_sets
from support.outside import require

CORPUS = Path(os.environ.get("SPORELING_CORPUS", "/nonexistent"))
# Without the corpus, one case stands for all, and says why it is skipped.
CASES = sorted(case.name for kind in ("onnx", "tflite", "rule") for case in CORPUS.glob(f"{kind}-*")) or ["none"]


def arrays(case, prefix):
    return [np.load(case / f"{prefix}_{k}.npy") for k in range(len(list(case.glob(f"{prefix}_*.npy"))))]


@pytest.mark.parametrize("instruction_set", instruction_sets())
@pytest.mark.parametrize("name", CASES)
def test_case(run_model, corpus_dir, name, instruction_set):
    case = require(corpus_dir / name)
    tolerance = json.loads((case / "case.json").read_text())["tolerance"]
    (model,) = case.glob("model.*")
    got = run_model(model, arrays(case, "input"), env={"SPORELING_MAX_ISA": instruction_set})
    expected = arrays(case, "expected")
    if "relative_l2" in tolerance:
        assert_close(got, expected, tolerance["relative_l2"])
        return
    assert [(x.dtype, x.shape) for x in got] == [(x.dtype, x.shape) for x in expected]
    for ours, theirs in zip(got, expected, strict=True):
        limits = {"rtol": tolerance.get("relative", 0), "atol": tolerance["max_abs"]}
        np.testing.assert_allclose(ours.astype(np.float64), theirs.astype(np.float64), **limits)


def onnx_reference_outputs(model, inputs):
    evaluator = ReferenceEvaluator(str(model))
    return evaluator.run(None, dict(zip(evaluator.input_names, inputs, strict=True)))


@pytest.mark.parametrize(
    ("batch", "height", "width", "oracle"),
    [
        # Here one output is a single score near 3e-4, and ONNX Runtime's sigmoid is only good to about 1e-7.
        (1, 32, 32, onnx_reference_outputs),
        (1, 96, 224, onnx_runtime_outputs),
        (3, 160, 64, onnx_runtime_outputs),
        (1, 480, 640, onnx_runtime_outputs),
    ],
)
def test_yunet_at_other_sizes(run_model, corpus_dir, batch, height, width, oracle):
    case = require(corpus_dir / "onnx-yunet-dynamic")
    (photo,) = arrays(case, "input")
    rows, columns = np.arange(height) * photo.shape[2] // height, np.arange(width) * photo.shape[3] // width
    scaled = photo[:, :, rows][..., columns]
    inputs = [np.concatenate([np.roll(scaled, 11 * k, axis=3) for k in range(batch)])]

    alone = run_model(case / "model.onnx", inputs, "--threads", 1)
    assert_close(alone, oracle(case / "model.onnx", inputs))
    for threads in (2, 3, 7):
        assert_same_bits(run_model(case / "model.onnx", inputs, "--threads", threads), alone)
