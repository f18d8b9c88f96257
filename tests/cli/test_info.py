"""`sporeling info`."""

import pytest

from support.commands import assert_refused, json_of, output_of
from support.small_models import difference_and_sum, two_layers


def test_text(sporeling, tmp_path):
    assert output_of(sporeling("info", two_layers(tmp_path / "model.onnx"))).splitlines() == [
        "Inputs",
        "  x  float32  [4, 32]",
        "",
        "Outputs",
        "  y  float32  [4, 16]",
        "",
        "Operators",
        "  MatMul  2",
        "  Relu    1",
        "",
        "Parameters  3,072 (12.0 KiB)",
        "FLOPs       24.6 k",
    ]


def test_json(sporeling, tmp_path):
    assert json_of(sporeling("info", two_layers(tmp_path / "model.onnx"), "--json")) == {
        "inputs": [{"name": "x", "type": "float32", "shape": [4, 32]}],
        "outputs": [{"name": "y", "type": "float32", "shape": [4, 16]}],
        "operators": [{"type": "MatMul", "count": 2}, {"type": "Relu", "count": 1}],
        "parameters": 3072,
        "parameter_bytes": 4 * 3072,
        "signatures": [],
        "flops": 2 * 4 * 3072,
    }


def test_flops_wait_for_dynamic_sizes(sporeling, tmp_path):
    model = two_layers(tmp_path / "model.onnx", batch="n")
    text = output_of(sporeling("info", model))
    assert "[?, 32]" in text
    assert "--shape" in text
    info = json_of(sporeling("info", model, "--json"))
    assert (info["inputs"][0]["shape"], info["flops"]) == ([-1, 32], None)


@pytest.mark.parametrize("shape", ["5,32", "5x32", "x=5,32"])
def test_a_shape_gives_flops_and_output_sizes(sporeling, tmp_path, shape):
    info = json_of(sporeling("info", "--shape", shape, two_layers(tmp_path / "model.onnx", batch="n"), "--json"))
    assert (info["outputs"][0]["shape"], info["flops"]) == ([5, 16], 2 * 5 * 3072)


def test_one_shape_serves_every_dynamic_input(sporeling, tmp_path):
    info = json_of(sporeling("info", difference_and_sum(tmp_path / "model.onnx", ("n",)), "--shape", 7, "--json"))
    assert [port["shape"] for port in info["inputs"]] == [[7], [7]]


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        (["5,33"], "must be float32 [?, 32]"),
        (["5"], "must be float32 [?, 32]"),
        (["z=5,32"], "'z'"),
        (["x=5,32", "x=6,32"], "twice"),
        (["5,32", "6,32"], "2 shapes"),
        ([f"{2**62},32"], ""),
    ],
)
def test_shapes_that_do_not_fit(sporeling, tmp_path, shapes, cause):
    model = two_layers(tmp_path / "model.onnx", batch="n")
    assert_refused(sporeling("info", model, *(f"--shape={shape}" for shape in shapes)), cause)
