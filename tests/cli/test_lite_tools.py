"""converter_lite and benchmark, as scripts for MindSpore Lite call them."""

import re
import subprocess

import numpy as np
import onnx
import pytest

from support import small_models
from support.commands import json_of, output_of
from support.compare import assert_close
from support.onnx_models import floats, model, node, port
from support.outside import require

KEY = "30313233343536373839414243444546"
EXPECTED = "difference 1 2\n-2 -2\nsum 1 2\n4 6\n"
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "untidy": lambda text: ("\n" + text.replace("\n", " \t\n\n")).rstrip().encode(),
}


@pytest.fixture
def tool(build_dir, tmp_path):
    """Runs in a folder with model.onnx, which gives the difference and the sum of a.bin and b.bin."""
    small_models.difference_and_sum(tmp_path / "model.onnx", ("n",))
    np.float32([1, 2]).tofile(tmp_path / "a.bin")
    np.float32([3, 4]).tofile(tmp_path / "b.bin")

    def run(name, **flags):
        command = [build_dir / "bin" / name, *(f"--{flag}={value}" for flag, value in flags.items())]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)

    return run


@pytest.fixture
def converter(tool):
    return lambda **flags: tool(
        "converter_lite", **{"fmk": "ONNX", "modelFile": "model.onnx", "outputFile": "out", **flags}
    )


@pytest.fixture
def benchmark(tool):
    return lambda **flags: tool("benchmark", **{"modelFile": "model.onnx", "inputShapes": "2:2", **flags})


@pytest.fixture
def judge(benchmark, tmp_path):
    def run(expected, **flags):
        (tmp_path / "expected").write_bytes(expected if isinstance(expected, bytes) else expected.encode())
        return benchmark(inDataFile="a.bin,b.bin", benchmarkDataFile="expected", **flags)

    return run


def assert_fails(result, closing, *causes):
    assert result.returncode == 255, result.stderr
    assert closing in result.stdout.splitlines()[-1]
    for cause in causes:
        assert cause in result.stderr


def test_convert_and_then_check(converter, judge):
    assert output_of(converter(inputShape="a:2;b:2", encryptKey=KEY)).endswith("CONVERT RESULT SUCCESS:0\n")
    report = output_of(judge(EXPECTED, modelFile="out.ms", inputShapes="", decryptKey=KEY))
    assert "Mean bias of all nodes/tensors: 0%" in report
    assert report.endswith("Run Benchmark out.ms Success.\n")


def test_the_ports_are_those_of_upstreams_converter(converter, sporeling, lite, run_model, tmp_path):
    x, ids = floats(1, 3, 4, 5), np.int64([2, 0])
    nodes = [
        node("Conv", "x w", "y", dilations=[1, 1], strides=[1, 1]),
        node("Gather", "y ids", "z", axis=1),
        node("ArgMax", "z", "best", axis=1, keepdims=1),
    ]
    outputs = [port("z", floats(1, 2, 4, 5)), port("best", np.zeros((1, 1, 4, 5), np.int64))]
    onnx.save(model(nodes, {"x": x, "ids": ids}, outputs, {"w": floats(3, 3, 1, 1)}, opset=13), tmp_path / "model.onnx")
    output_of(converter(inputDataFormat="NHWC"))
    theirs = lite.convert(tmp_path / "model.onnx", tmp_path / "theirs.ms", input_format="NHWC")
    described = [json_of(sporeling("info", "--json", each)) for each in (tmp_path / "out.ms", theirs)]
    assert described[0]["inputs"] == described[1]["inputs"]
    inputs = [x.transpose(0, 2, 3, 1), ids.astype("i")]
    assert_close(run_model(tmp_path / "out.ms", inputs), lite.run(theirs, inputs))


def test_so_are_the_inputs_of_a_mindir_model(converter, sporeling, lite, corpus_dir, tmp_path):
    source = require(corpus_dir / "mindir-fada-lenet/model.mindir")
    output_of(converter(fmk="MINDIR", modelFile=source, infer="true"))
    ours, theirs = (
        json_of(sporeling("info", "--json", each))
        for each in (tmp_path / "out.ms", lite.convert(source, tmp_path / "theirs.ms", input_format="NHWC"))
    )
    assert ours["inputs"] == theirs["inputs"]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ({"fmk": "TF"}, "tf2onnx"),
        ({"fmk": "CAFFE"}, "to ONNX first"),
        ({"fmk": "PYTORCH"}, "torch.onnx.export"),
        ({"fmk": "onnx"}, "must be ONNX or"),
        ({"saveType": "MINDIR"}, "only .ms"),
        ({"trainModel": "true"}, "inference"),
        ({"optimize": "ascend_oriented"}, "general or none"),
        ({"inputDataType": "INT8"}, "leave the flag out"),
        ({"encryption": "true"}, "--encryptKey is required"),
        ({"inputShape": "c:2"}, "'c'"),
        ({"modelFile": "missing.onnx"}, "missing.onnx"),
        ({"colour": "red"}, "--colour"),
    ],
)
def test_the_converter_says_what_to_do(converter, tmp_path, flags, advice):
    assert_fails(converter(**flags), "CONVERT RESULT FAILED", advice)
    assert not (tmp_path / "out.ms").exists()


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_text_reads_the_same_however_it_was_saved(converter, judge, tmp_path, save):
    (tmp_path / "config").write_bytes(save("# Fusion\n[registry]\ndisable_fusion=on\n"))
    output_of(converter(configFile="config"))
    (tmp_path / "config").write_bytes(save("[common_quant_param]\nquant_type=HALF\n"))
    assert_fails(converter(configFile="config"), "FAILED", "'quant_type' in [common_quant_param]", "not 'HALF'")
    assert output_of(judge(save(EXPECTED))).endswith("Success.\n")


def test_timing(benchmark):
    *_, times, closing = output_of(benchmark(loopCount=5, numThreads=1, timeProfiling="true")).splitlines()
    pattern = r"Model = model.onnx, NumThreads = 1, MinRunTime = (\S+) ms, MaxRuntime = (\S+) ms, AvgRunTime = (\S+) ms"
    least, most, mean = map(float, re.fullmatch(pattern, times).groups())
    assert 0 < least <= mean <= most
    assert closing == "Run Benchmark model.onnx Success."


def test_parallel_timing(benchmark):
    result = benchmark(enableParallelPredict="true", workersNum=2, parallelNum=3, parallelTaskNum=4, numThreads=1)
    assert re.search(
        r"parallel predict all run time: [\d.]+ ms, for 12 calls\nRun Benchmark model.onnx Success", output_of(result)
    )


def test_the_bias_is_a_mean_over_the_elements_that_are_off_and_then_over_the_outputs(judge):
    expected = EXPECTED.replace("4 6", "5 6")
    assert "Mean bias of all nodes/tensors: 10%" in output_of(judge(expected, accuracyThreshold=10.1))
    assert_fails(judge(expected, accuracyThreshold=9.9), "Run Benchmark model.onnx Failed", "too big")


def test_the_cosine_is_a_second_condition(judge):
    expected = EXPECTED.replace("4 6", "6 -4")
    assert "Cosine distance of all nodes/tensors: 0.5" in output_of(
        judge(expected, accuracyThreshold=1000, cosineDistanceThreshold=0.49)
    )
    assert_fails(judge(expected, accuracyThreshold=1000, cosineDistanceThreshold=0.51), "Failed", "too small")


@pytest.mark.parametrize(
    ("expected", "cause"),
    [
        (EXPECTED.replace("sum", "total"), "no output 'total'"),
        (EXPECTED[: EXPECTED.index("sum")], "lacks the output 'sum'"),
        (EXPECTED.replace("4 6", "4"), "line 4"),
        (EXPECTED.replace("4 6", "4,5 6"), "'4,5'"),
        (EXPECTED.replace("4 6", "nan 6"), "'nan'"),
        (EXPECTED.replace("sum 1 2", "sum 2 1 2"), "shape"),
    ],
)
def test_a_bad_file_of_expected_outputs(judge, expected, cause):
    assert_fails(judge(expected), "Failed", cause)


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ({"device": "Ascend"}, "CPU or GPU"),
        ({"perfProfiling": "true"}, "--timeProfiling"),
        ({"inputShapes": ""}, "--inputShapes"),
        ({"inDataFile": "a.bin"}, "1 file for 2 inputs"),
        ({"inDataFile": "a.bin,b.bin", "inputShapes": "3:3"}, "12 bytes"),
        ({"loopCount": "0"}, "from 1"),
    ],
)
def test_the_benchmark_says_what_to_do(benchmark, flags, advice):
    assert_fails(benchmark(**flags), "Failed : -1", advice)
