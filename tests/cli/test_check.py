"""`sporeling check`."""

import json

import numpy as np
import pytest
from onnx import helper

from support.commands import assert_refused, json_of, output_of
from support.small_models import difference_and_sum, identity, port, save_model, two_layers


def ill_conditioned(path, name="cancel"):
    """Summed in float32, each product loses its fraction, which is all that the subtraction leaves."""
    weights = {"w": np.full((256, 16), 1.1, np.float32), "whole": np.float32(256 * 1.1 * 1000.1 - 0.5)}
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["product"], name="multiply"),
        helper.make_node("Sub", ["product", "whole"], ["rest"], name=name),
        helper.make_node("Neg", ["rest"], ["y"], name="negate"),
    ]
    outputs = [port(output, "float32", (4, 16)) for output in ("product", "y")]
    np.save(path.with_suffix(".npy"), np.full((4, 256), 1000.1, np.float32))
    return save_model(path, nodes, [port("x", "float32", (4, 256))], outputs, weights), "-i", path.with_suffix(".npy")


def test_a_sound_model_agrees(sporeling, tmp_path):
    model = two_layers(tmp_path / "model.onnx", batch="n")
    result = json_of(sporeling("check", model, "--shape", "5,32", "--threads", 2, "--json"))
    assert (result["agrees"], result["node"], result["tolerance"], result["threads"]) == (True, None, 1e-4, 2)
    assert result["inputs"][0]["shape"] == [5, 32]
    assert [(output["name"], 0 < output["error"] < 1e-6) for output in result["outputs"]] == [("y", True)]
    assert "agrees" in output_of(sporeling("check", model, "--shape", "5,32"))


def test_with_no_tolerance_the_first_rounding_is_named(sporeling, tmp_path):
    result = sporeling("check", two_layers(tmp_path / "model.onnx"), "--tolerance", 0)
    assert result.returncode == 1
    assert "differs" in result.stdout
    assert "node 'first' (MatMul), which gives 'product'" in result.stderr


def test_a_cancellation_that_reaches_an_output_is_named(sporeling, tmp_path):
    result = sporeling("check", *ill_conditioned(tmp_path / "model.onnx"), "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["agrees"]) == (1, False)
    assert [output["error"] > 1e-4 for output in report["outputs"]] == [False, True]
    assert (report["node"]["name"], report["node"]["type"], report["node"]["output"]) == ("cancel", "Sub", "rest")


def test_the_node_s_name_cannot_steer_the_terminal(sporeling, tmp_path):
    assert r"'\x1b[2J'" in sporeling("check", *ill_conditioned(tmp_path / "model.onnx", "\x1b[2J")).stderr


def test_nan_and_infinity_on_both_paths_agree(sporeling, tmp_path):
    np.save(tmp_path / "x.npy", np.float32([np.nan, np.inf, -np.inf, 1, 1e-42]))
    model = difference_and_sum(tmp_path / "model.onnx", (5,))
    result = json_of(sporeling("check", model, *["-i", tmp_path / "x.npy"] * 2, "--json"))
    assert [output["error"] for output in result["outputs"]] == [0, 0]


@pytest.mark.parametrize(("dtype", "size"), [("bool", 5), ("uint64", 5), ("float16", 5), ("float32", 0)])
def test_other_types_and_empty_tensors(sporeling, tmp_path, dtype, size):
    assert json_of(sporeling("check", identity(tmp_path / "model.onnx", dtype), "--shape", size, "--json"))["agrees"]


def test_a_missing_model(sporeling, tmp_path):
    assert_refused(sporeling("check", tmp_path / "none.onnx"), "none.onnx")
