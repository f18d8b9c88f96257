"""Published files from the corpus, whose cases each hold a model, its inputs and its expected outputs."""

import json

import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator

from support.compare import TOLERANCE, assert_close, assert_same_bits, onnx_runtime_outputs
from support.corpus import arrays, cases
from support.machine import instruction_sets
from support.ms_evaluator import evaluate
from support.outside import require


def evaluated(request, case, model):
    """For a case that comes with no expected outputs."""
    inputs = arrays(case, "input")
    if case.name == "ms-headpose":  # Upstream's approximations move it by 7e-4.
        return evaluate(model, inputs)
    lite = request.getfixturevalue("lite")
    if model.suffix == ".mindir":
        model = lite.convert(model, request.getfixturevalue("tmp_path") / "model.ms")
        inputs = [x.astype(np.int32) if x.dtype == np.int64 else x for x in inputs]
    return lite.run(model, inputs)


def check_case(request, run_model, corpus_dir, name, *flags, env=None):
    case = require(corpus_dir / name)
    tolerance = json.loads((case / "case.json").read_text()).get("tolerance", {"relative_l2": TOLERANCE})
    (model,) = case.glob("model.*")
    got = run_model(model, arrays(case, "input"), *flags, env=env)
    expected = arrays(case, "expected") or evaluated(request, case, model)
    if "relative_l2" in tolerance:
        assert_close(got, expected, tolerance["relative_l2"])
        return
    assert [(x.dtype, x.shape) for x in got] == [(x.dtype, x.shape) for x in expected]
    for ours, theirs in zip(got, expected, strict=True):
        limits = {"rtol": tolerance.get("relative", 0), "atol": tolerance["max_abs"]}
        np.testing.assert_allclose(ours.astype(np.float64), theirs.astype(np.float64), **limits)


@pytest.mark.parametrize("instruction_set", instruction_sets())
@pytest.mark.parametrize("name", cases())
def test_case(request, run_model, corpus_dir, name, instruction_set):
    check_case(request, run_model, corpus_dir, name, env={"SPORELING_MAX_ISA": instruction_set})


@pytest.mark.parametrize("name", cases())
def test_case_on_the_gpu(request, run_model, corpus_dir, name):
    check_case(request, run_model, corpus_dir, name, "--device", "gpu")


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
