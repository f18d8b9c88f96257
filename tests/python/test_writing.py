"""`convert`, `quantize` and `train`."""

import numpy as np
import onnx
import pytest
from onnx import helper

import sporeling
from support.compare import assert_close, onnx_runtime_outputs
from support.float_networks import IMAGE, cnn, weights_of
from support.onnx_models import floats
from support.small_models import difference_and_sum, port, save_model, two_layers

SAMPLES = floats(16, *IMAGE)


def distance(got, expected):
    return np.linalg.norm(got - expected) / np.linalg.norm(expected)


@pytest.fixture
def source(tmp_path):
    return cnn(tmp_path / "source.onnx")


def test_upstream_runs_what_convert_writes(tmp_path, lite):
    source, x = two_layers(tmp_path / "source.onnx", "n"), floats(3, 32)
    sporeling.convert(source, tmp_path / "model.ms", shapes={"x": (3, 32)})
    assert_close(lite.run(tmp_path / "model.ms", [x]), onnx_runtime_outputs(source, [x]))


def test_the_options_of_convert(source, tmp_path):
    path, x = tmp_path / "model.onnx", SAMPLES[:1]
    sporeling.convert(source, path, fp16=True, input_layout="nhwc")
    assert path.stat().st_size < 0.6 * source.stat().st_size
    assert_close(onnx_runtime_outputs(path, [x.transpose(0, 2, 3, 1).copy()]), onnx_runtime_outputs(source, [x]), 3e-3)
    sporeling.convert(two_layers(source), path, outputs=["hidden"])
    assert [each.name for each in onnx.load(path).graph.output] == ["hidden"]


@pytest.mark.parametrize("mode", ["weight", "dynamic", "full"])
def test_quantize(source, tmp_path, mode):
    path = tmp_path / "model.onnx"
    report = sporeling.quantize(source, path, mode, calibration=SAMPLES)
    assert path.stat().st_size < 0.45 * source.stat().st_size
    got, expected = (
        np.array([onnx_runtime_outputs(each, [x[None]]) for x in SAMPLES[3::4]]) for each in (path, source)
    )
    assert 0 < distance(got, expected) < 0.03
    assert report.held_out
    assert report.errors == {"y": pytest.approx(distance(got, expected), rel=0.3)}


def test_an_error_budget_and_byte_ports(source, tmp_path):
    path = tmp_path / "model.onnx"
    plain = sporeling.quantize(source, path, bits=4, calibration={"x": SAMPLES})
    tight = sporeling.quantize(source, path, bits=4, calibration=SAMPLES, max_error=plain.errors["y"] / 2)
    assert (plain.kept, bool(tight.kept)) == ([], True)
    assert tight.errors["y"] <= plain.errors["y"] / 2
    scale, zero_point = sporeling.quantize(source, path, "full", calibration=SAMPLES, input_type=np.uint8).scales["x"]
    steps = np.clip(np.rint(SAMPLES[:1] / scale) + zero_point, 0, 255).astype(np.uint8)
    assert_close(onnx_runtime_outputs(path, [steps]), onnx_runtime_outputs(source, [SAMPLES[:1]]), 0.03)


def test_a_refusal_leaves_the_old_file(source, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_text("old")
    pair = difference_and_sum(tmp_path / "pair.onnx", (1, 2))
    for cause, call in {
        "samples": lambda: sporeling.quantize(source, path, "full"),
        "bits is 17": lambda: sporeling.quantize(source, path, bits=17),
        "mode is 'static'": lambda: sporeling.quantize(source, path, "static"),
        "'a': 3, 'b': 2": lambda: sporeling.quantize(pair, path, calibration=(floats(3, 2), floats(2, 2))),
        "end it in .ms or .onnx": lambda: sporeling.convert(source, tmp_path / "model.pb"),
        "folder is missing": lambda: sporeling.convert(source, tmp_path / "missing/model.ms"),
        r"\[3, 2\]": lambda: sporeling.train(source, path, SAMPLES[:3], [0, 1]),
    }.items():
        with pytest.raises(sporeling.InputError, match=cause):
            call()
    assert path.read_text() == "old"
    assert not list(tmp_path.glob("*.tmp"))


WEIGHTS = weights_of(w=(3, 5))
ROWS, LABELS = floats(10, 5), np.arange(10) % 3


@pytest.fixture
def linear(tmp_path):
    nodes = [helper.make_node("Gemm", ["x", "w"], ["y"], transB=1)]
    return save_model(
        tmp_path / "linear.onnx", nodes, [port("x", "float32", (1, 5))], [port("y", "float32", (1, 3))], WEIGHTS
    )


def test_training_follows_the_definition_of_sgd(linear, tmp_path):
    w, velocity, expected = WEIGHTS["w"].astype(float), 0, []
    for rate in (0.5, 0.05):
        total = 0
        for first in range(0, 10, 4):
            x, wanted = ROWS[first : first + 4], np.eye(3)[LABELS[first : first + 4]]
            chances = np.exp(x @ w.T) / np.exp(x @ w.T).sum(1, keepdims=True)
            total -= (wanted * np.log(chances)).sum()
            velocity = 0.9 * velocity + (chances - wanted).T @ x / len(x)
            w = w - rate * velocity
        expected.append(total / 10)
    path = tmp_path / "tuned.onnx"
    losses = sporeling.train(
        linear, path, ROWS, LABELS, lr=0.5, momentum=0.9, batch=4, epochs=2, shuffle=False, schedule="step"
    )
    assert losses == pytest.approx(expected, rel=1e-5)
    assert_close(onnx_runtime_outputs(path, [ROWS[:1]]), [np.float32(ROWS[:1] @ w.T)])


def test_training_goes_on_from_a_checkpoint(linear, tmp_path):
    def stop(epoch, loss):
        if epoch == 2:
            raise KeyboardInterrupt

    settings = {"optimizer": "adam", "lr": 0.1, "batch": 4, "epochs": 4, "classes": 4}
    whole = sporeling.train(linear, tmp_path / "whole.onnx", ROWS, LABELS, **settings)
    arguments, settings["checkpoint"] = (linear, tmp_path / "parts.onnx", ROWS, LABELS), tmp_path / "checkpoint"
    with pytest.raises(KeyboardInterrupt):
        sporeling.train(*arguments, **settings, on_epoch=stop)
    with pytest.raises(sporeling.InputError, match="other rows"):
        sporeling.train(*arguments, **settings, shuffle=False)
    assert sporeling.train(*arguments, **settings) == whole[2:]
    assert (tmp_path / "parts.onnx").read_bytes() == (tmp_path / "whole.onnx").read_bytes()
    assert onnx_runtime_outputs(tmp_path / "parts.onnx", [ROWS[:1]])[0].shape == (1, 4)
