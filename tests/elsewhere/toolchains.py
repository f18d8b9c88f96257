"""The builds with Clang, and with MinGW for Windows, which runs under Wine."""

import json
import re
import shutil

import numpy as np
import onnx
import pytest

from support.compare import assert_close, assert_same_bits, onnx_runtime_outputs
from support.float_networks import IMAGE, cnn
from support.installing import PRINTED, check_command, write_model
from support.machine import integer_instruction_sets
from support.onnx_models import floats
from support.outside import require
from support.package import CHECKOUT
from support.processes import attempt, run
from support.small_models import two_layers

MINGW = ["--toolchain", CHECKOUT / "cmake/mingw/toolchain.cmake"]
CLANG = ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++"]


def installed(name, settings, folder):
    build = CHECKOUT / "build" / name
    run("cmake", "-S", CHECKOUT, "-B", build, "-G", "Ninja", *settings)
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", folder / name)
    return folder / name


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    prefix = f"WINEPREFIX={tmp_path_factory.mktemp('wine')}"
    yield ["env", prefix, "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "wine"]
    attempt("env", prefix, "wineserver", "--kill")


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    return installed("mingw", MINGW, tmp_path_factory.mktemp("mingw"))


@pytest.fixture(scope="module", params=["clang", "mingw"])
def command(request, tmp_path_factory):
    if request.param == "clang":
        return [installed("clang", CLANG, tmp_path_factory.mktemp("clang")) / "bin/sporeling"]
    return [*request.getfixturevalue("wine"), request.getfixturevalue("windows") / "bin/sporeling.exe"]


def outputs_of(command, model, x, folder, **variables):
    np.save(folder / "x.npy", x)
    run(*command, "run", model, "-i", "x.npy", "--threads", 2, cwd=folder, **variables)
    return [np.load(folder / "output_0.npy")]


def test_a_file_is_replaced(command, tmp_path):
    for _ in range(2):
        check_command(*command, folder=tmp_path)


@pytest.mark.parametrize("instruction_set", ["baseline", "avx2", ""])
@pytest.mark.parametrize("name", ["mobilenet_v3_small", "resnet18", "bert_minilm_l6"])
def test_a_whole_model(command, name, instruction_set, models_dir, tmp_path):
    model = require(models_dir / f"suite/{name}.onnx")
    x = np.load(model.with_suffix(".npy"))
    assert_close(
        outputs_of(command, model, x, tmp_path, SPORELING_MAX_ISA=instruction_set), onnx_runtime_outputs(model, [x])
    )


def test_integers_have_the_same_bits_as_with_gcc(command, run_model, tmp_path):
    model, x = cnn(tmp_path / "model.onnx"), floats(1, *IMAGE)
    np.save(tmp_path / "samples.npy", x)
    run(
        *command,
        "convert",
        "model.onnx",
        "small.onnx",
        "--quantize",
        "full",
        "--calibration",
        "samples.npy",
        cwd=tmp_path,
    )
    expected = run_model(tmp_path / "small.onnx", [x])
    assert_close(expected, onnx_runtime_outputs(model, [x]), 0.03)
    for name in integer_instruction_sets():
        assert_same_bits(outputs_of(command, "small.onnx", x, tmp_path, SPORELING_MAX_ISA=name), expected)


def test_a_path_in_any_script_with_external_data(command, tmp_path):
    model, x = two_layers(tmp_path / "model.onnx"), floats(4, 32)
    (tmp_path / "模型 é").mkdir()
    onnx.save(onnx.load(model), tmp_path / "模型 é/ü.onnx", save_as_external_data=True, location="δ.bin")
    assert_close(outputs_of(command, "模型 é/ü.onnx", x, tmp_path), onnx_runtime_outputs(model, [x]))
    run(*command, "convert", "模型 é/ü.onnx", "模型 é/ß.ms", cwd=tmp_path)
    run(*command, "run", "模型 é/ß.ms", "-i", "x.npy", "-o", "模型 é/出", cwd=tmp_path)
    assert_close([np.load(tmp_path / "模型 é/出/output_0.npy")], onnx_runtime_outputs(model, [x]))
    refusal = attempt(*command, "info", "模型.onnx", cwd=tmp_path)
    assert (refusal.returncode, "cannot read '模型.onnx'" in refusal.stderr) == (1, True)


@pytest.mark.parametrize(("pattern", "trained"), [("*", "w1 w2"), ("?2", "w2"), ("w[0-1]", "w1"), ("*[!1]", "w2")])
def test_training_by_a_pattern(command, pattern, trained, tmp_path):
    model = two_layers(tmp_path / "model.onnx")
    np.save(tmp_path / "x.npy", floats(4, 32))
    np.save(tmp_path / "y.npy", np.arange(4))
    run(
        *command,
        "train",
        "model.onnx",
        "-i",
        "x.npy",
        "--labels",
        "y.npy",
        "--train",
        pattern,
        "-o",
        "out.onnx",
        cwd=tmp_path,
    )
    after = [each.raw_data for each in onnx.load(tmp_path / "out.onnx").graph.initializer]
    assert [each.name for each in onnx.load(model).graph.initializer if each.raw_data not in after] == trained.split()


def test_the_machine_is_seen(command, sporeling, tmp_path):
    arguments = ["bench", two_layers(tmp_path / "model.onnx"), "--runs", 1, "--json"]
    ours, native = json.loads(run(*command, *arguments)), json.loads(sporeling(*arguments).stdout)
    assert (ours["instruction_set"], ours["threads"]) == (native["instruction_set"], native["threads"])
    assert ours["peak_memory_bytes"] > 0


def test_the_dll_destroys_no_condition_variable_at_exit(windows):
    """That can hang, since Windows first kills the pool's threads, wherever they are."""
    assert "__waiter_pool" not in run("x86_64-w64-mingw32-nm", "--demangle", windows / "bin/libsporeling.dll")


def test_the_dll_exports_the_api_alone(windows):
    table = run("x86_64-w64-mingw32-objdump", "-p", windows / "bin/libsporeling.dll").split(
        "[Ordinal/Name Pointer] Table"
    )[1]
    names = re.findall(r"\] (\w+)", table.split("\n\n")[0])
    assert "MSModelPredict" in names
    assert [
        name
        for name in names
        if not re.match(r"MS|Sporeling|_Z(T[ISV])?NK?(9mindspore|9sporeling|5Model|8MSTensor)", name)
    ] == []
    assert [name for name in names if "sporeling3api" in name] == []


@pytest.mark.parametrize("target", ["sporeling", "static"])
@pytest.mark.parametrize("language", ["c", "cpp"])
def test_a_program_for_windows(language, target, windows, wine, tmp_path):
    lists = shutil.copytree(CHECKOUT / "examples" / language, tmp_path / "source") / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("sporeling::sporeling", f"sporeling::{target}"))
    run("cmake", "-S", lists.parent, "-B", tmp_path / "build", *MINGW, f"-DCMAKE_PREFIX_PATH={windows}")
    run("cmake", "--build", tmp_path / "build")
    assert run(*wine, tmp_path / "build/predict.exe", write_model(tmp_path), WINEPATH=windows / "bin") == PRINTED
