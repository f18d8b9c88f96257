"""`sporeling bench`. These check that the figures hang together, not how fast anything is."""

import time

import numpy as np
import pytest
from onnx import helper

from support.commands import assert_refused, json_of, output_of
from support.small_models import identity, port, save_model, two_layers


@pytest.fixture
def model(tmp_path):
    return two_layers(tmp_path / "model.onnx", batch="n")


def test_json(sporeling, model):
    result = json_of(sporeling("bench", model, "--shape", "3,32", "--runs", 200, "--threads", 3, "--json"))
    assert (result["runs"], result["threads"], result["flops"]) == (200, 3, 2 * 3 * 3072)
    assert result["inputs"] == [{"name": "x", "type": "float32", "shape": [3, 32]}]
    latency = result["latency_ms"]
    assert 0 < latency["min"] <= latency["p50"] <= latency["p90"] <= latency["p99"] <= latency["max"]
    assert latency["min"] <= latency["mean"] <= latency["max"]
    assert min(result["load_ms"], result["first_run_ms"]) > 0
    assert "steps" not in result


def test_percentiles_are_of_nearest_rank(sporeling, model):
    latency = json_of(sporeling("bench", model, "--runs", 2, "--json"))["latency_ms"]
    assert (latency["p50"], latency["p90"], latency["p99"]) == (latency["min"], latency["max"], latency["max"])


def test_text(sporeling, model):
    text = output_of(sporeling("bench", model, "--runs", 3, "--threads", 1, "--profile"))
    words = ["1 thread", "Load", "p50", "p90", "p99", "3 runs", "Peak memory", "GFLOP/s", "Median ms", "second"]
    assert [word for word in words if word not in text] == []


def test_a_duration(sporeling, model):
    start = time.monotonic()
    output_of(sporeling("bench", model, "--seconds", 0.2))
    assert time.monotonic() - start >= 0.2
    assert json_of(sporeling("bench", model, "--seconds", 1e-12, "--json"))["runs"] == 1


def test_the_profile_has_each_product_in_order(sporeling, model):
    steps = json_of(sporeling("bench", model, "--shape", "3,32", "--runs", 5, "--profile", "--json"))["steps"]
    assert [step["flops"] for step in steps if step["flops"]] == [2 * 3 * 32 * 64, 2 * 3 * 64 * 16]
    for step in steps:
        assert step["kernel"]
        assert step["best_ms"] <= step["median_ms"]
        assert step["gflops_per_second"] * step["median_ms"] * 1e6 == pytest.approx(step["flops"])


def test_peak_memory_counts_the_tensors(sporeling, tmp_path):
    model = identity(tmp_path / "model.onnx")
    small, large = (json_of(sporeling("bench", model, "--shape", n, "--runs", 1, "--json")) for n in (1, 2**23))
    assert large["peak_memory_bytes"] - small["peak_memory_bytes"] > 4 * 2**23


def test_open_sizes_are_one_and_it_says_so(sporeling, model):
    result = sporeling("bench", model, "--runs", 1, "--json")
    assert json_of(result)["inputs"][0]["shape"] == [1, 32]
    assert "--shape x=?,32" in result.stderr


def test_inputs_from_files(sporeling, model, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((6, 32), np.float32))
    assert json_of(sporeling("bench", model, "-i", tmp_path / "x.npy", "--runs", 1, "--json"))["flops"] == 2 * 6 * 3072
    np.save(tmp_path / "x.npy", np.ones((6, 32)))
    assert_refused(sporeling("bench", model, "-i", tmp_path / "x.npy"), "float32 [?, 32]", "float64 [6, 32]")


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float64"])
def test_made_up_inputs_of_other_types(sporeling, tmp_path, dtype):
    result = json_of(sporeling("bench", identity(tmp_path / "model.onnx", dtype, (5,)), "--runs", 1, "--json"))
    assert result["inputs"][0]["type"] == dtype


def test_made_up_indices_fit_the_smallest_table(sporeling, tmp_path):
    nodes = [helper.make_node("Gather", ["table", "ids"], ["y"])]
    ports = [port("ids", "int64", [100])], [port("y", "float32", [100, 4])]
    model = save_model(tmp_path / "model.onnx", nodes, *ports, {"table": np.ones((1, 4), np.float32)})
    output_of(sporeling("bench", model, "--runs", 1))
