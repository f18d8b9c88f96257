"""The command line on an OpenCL device, which on a machine without a GPU is PoCL."""

import numpy as np
import pytest

from support import processes
from support.commands import assert_refused, json_of, output_of
from support.compare import assert_close
from support.onnx_models import model, node

RANDOM = np.random.default_rng(0)
X, W = (RANDOM.standard_normal(shape, np.float32) for shape in ((128, 128), (128, 160)))
GPU = ("--device", "gpu")


@pytest.fixture
def path(tmp_path):
    nodes = [node("MatMul", "x w", "product"), node("CumSum", "product axis", "y")]
    (tmp_path / "model.onnx").write_bytes(
        model(nodes, {"x": X}, "y", {"w": W, "axis": np.array(1)}).SerializeToString()
    )
    return tmp_path / "model.onnx"


@pytest.fixture
def no_device(tmp_path):
    (tmp_path / "no-drivers").mkdir()
    return {"OCL_ICD_VENDORS": str(tmp_path / "no-drivers")}


EXPECTED = [(X @ W).cumsum(1)]


def test_devices_are_listed(sporeling, no_device):
    first = json_of(sporeling("info", "--devices", "--json"))["devices"][0]
    assert first["memory_bytes"] >= first["largest_buffer_bytes"] > 0
    assert first["name"] in output_of(sporeling("info", "--devices"))
    assert output_of(sporeling("info", "--devices", env=no_device)) == "There is no OpenCL device.\n"
    assert json_of(sporeling("info", "--devices", "--json", env=no_device)) == {"devices": []}


@pytest.mark.parametrize("command", ["run", "bench", "check"])
def test_without_a_device_nothing_falls_back(sporeling, path, no_device, command):
    assert_refused(sporeling(command, path, *GPU, env=no_device), "there is no OpenCL device")


def test_a_device_that_is_not_there(sporeling, path):
    assert_refused(sporeling("check", path, *GPU, "--device-id", 99), "there is no OpenCL device 99")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--precision", "fp16"), "fp16 needs --device gpu"),
        ((*GPU, "--precision", "bf16"), "bf16 needs --device cpu"),
        (("--device-id", 0), "needs --device gpu"),
        (("--device", "npu"), "npu"),
    ],
)
def test_flags_that_do_not_go_together(sporeling, path, flags, cause):
    assert_refused(sporeling("check", path, *flags), cause, status=2)


def test_the_cpu_never_loads_opencl(sporeling, path):
    assert "OpenCL" not in sporeling("check", path, env={"LD_DEBUG": "files"}).stderr
    assert "OpenCL" in sporeling("check", path, *GPU, env={"LD_DEBUG": "files"}).stderr


def test_the_profile_shows_where_each_step_ran(sporeling, path):
    result = json_of(sporeling("bench", path, *GPU, "--runs", 2, "--profile", "--json"))
    assert result["instruction_set"].startswith("OpenCL: ")
    steps = {step["kernel"].removeprefix("gpu ").split()[0]: step for step in result["steps"]}
    places = {"upload": "gpu", "product": "gpu", "download": "gpu", "wait": "gpu", "reference": "cpu"}
    assert {name: step["device"] for name, step in steps.items()} == places
    assert steps["product"]["median_ms"] > 0


def test_halves(sporeling, run_model, path):
    halves = (*GPU, "--precision", "fp16")
    assert_close(run_model(path, [X], *halves), EXPECTED, 2e-3)
    report = json_of(sporeling("check", path, *halves, "--tolerance", 2e-3, "--json"))
    assert report["precision"] == "fp16"
    assert report["outputs"][0]["error"] > 1e-5
    assert "(MatMul)" in sporeling("check", path, *halves, "--tolerance", 1e-5).stderr


def test_the_cache_is_used_and_a_damaged_one_is_rebuilt(run_model, path, tmp_path):
    cache = tmp_path / "cache"

    def run():
        assert_close(run_model(path, [X], *GPU, env={"SPORELING_GPU_CACHE": str(cache)}), EXPECTED)
        return {file: file.stat().st_ino for file in cache.iterdir()}

    written = run()
    assert sum(b"kernel void run" in file.read_bytes() for file in written) == 1
    assert sum(b"\0group " in file.read_bytes() for file in written) == 1
    assert run() == written
    for damage in (lambda whole: b"", lambda whole: whole[:-9], lambda whole: whole[:-10] + b"?" + whole[-9:]):
        damaged = {file: damage(file.read_bytes()) for file in written}
        for file, content in damaged.items():
            file.write_bytes(content)
        assert run().keys() == written.keys()
        assert all(file.read_bytes() != content for file, content in damaged.items())


def test_a_cache_that_cannot_be_written_is_done_without(run_model, path):
    assert_close(run_model(path, [X], *GPU, env={"SPORELING_GPU_CACHE": str(path / "below a file")}), EXPECTED)


def test_no_name_from_a_model_reaches_a_kernel(run_model, tmp_path):
    name = "*/marker#error"
    nodes = [node("MatMul", f"x {name}w", name), node("Relu", name, "y")]
    nodes[0].name = name
    (tmp_path / "named.onnx").write_bytes(model(nodes, {"x": X}, "y", {name + "w": W}).SerializeToString())
    got = run_model(tmp_path / "named.onnx", [X], *GPU, env={"SPORELING_GPU_CACHE": str(tmp_path / "cache")})
    assert_close(got, [np.maximum(X @ W, 0)])
    assert {b"marker" in file.read_bytes() for file in (tmp_path / "cache").iterdir()} == {False}


def test_too_little_memory_on_the_device(sporeling, tmp_path):
    if json_of(sporeling("info", "--devices", "--json"))["devices"][0]["is_gpu"]:
        pytest.skip("only PoCL's memory can be capped")
    column = np.ones((20_000, 1), np.float32)
    nodes = [node("MatMul", "x w", "square"), node("ReduceMax", "square", "y")]
    (tmp_path / "large.onnx").write_bytes(model(nodes, {"x": column}, "y", {"w": column.T}).SerializeToString())
    result = sporeling("bench", tmp_path / "large.onnx", *GPU, env={"POCL_MEMORY_LIMIT": "1"})
    assert_refused(result, "cannot allocate 1600000000 bytes on the GPU")


def test_the_benchmark_of_mindspore_lite_takes_the_gpu(build_dir, path):
    flags = [f"--modelFile={path}", "--device=GPU", "--timeProfiling=true", "--loopCount=1"]
    assert "gpu product" in processes.run(build_dir / "bin/benchmark", *flags)
