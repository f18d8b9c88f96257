"""`sporeling convert`."""

import re

import numpy as np
import onnx
import pytest

from support.commands import assert_refused, json_of, output_of
from support.compare import assert_close, onnx_runtime_outputs
from support.onnx_models import floats, model, node, port

IMAGE = floats(2, 3, 6, 5)
KEY = "000102030405060708090a0b0c0d0e0f"
SUFFIXES = pytest.mark.parametrize("suffix", [".ms", ".onnx"])


@pytest.fixture
def source(tmp_path):
    made = model([node("Conv", "x w", "y")], {"x": IMAGE}, [port("y", IMAGE, "open")], {"w": floats(512, 3, 3, 3)})
    made.graph.input[0].CopyFrom(port("x", IMAGE, ["batch", 3, "height", "width"]))
    onnx.save(made, tmp_path / "source.onnx")
    return tmp_path / "source.onnx"


def input_shape(sporeling, path):
    return json_of(sporeling("info", "--json", path))["inputs"][0]["shape"]


def difference(report):
    return float(re.search(r"difference.*\n\s+y\s+(\S+)", report)[1])


@SUFFIXES
def test_open_sizes_stay_open(sporeling, run_model, source, suffix):
    target = source.with_name(f"target{suffix}")
    assert difference(output_of(sporeling("convert", source, target))) < 1e-6
    assert input_shape(sporeling, target) == [-1, 3, -1, -1]
    assert_close(run_model(target, [IMAGE]), onnx_runtime_outputs(source, [IMAGE]))


@SUFFIXES
def test_fp16_halves_the_file_and_reports_what_that_costs(sporeling, run_model, source, suffix):
    target = source.with_name(f"target{suffix}")
    np.save(source.with_name("x.npy"), IMAGE)
    report = output_of(sporeling("convert", source, target, "--fp16", "-i", source.with_name("x.npy")))
    assert target.stat().st_size < 0.55 * source.stat().st_size
    (got,), (exact,) = run_model(target, [IMAGE]), onnx_runtime_outputs(source, [IMAGE])
    assert difference(report) == pytest.approx(np.linalg.norm(got - exact) / np.linalg.norm(exact), rel=0.06)
    assert 0 < difference(report) < 2**-11


@SUFFIXES
def test_fixed_shape_and_layouts(sporeling, run_model, source, suffix):
    target = source.with_name(f"target{suffix}")
    flags = ["--shape", "x=2,3,6,5", "--input-layout", "NHWC", "--output-layout", "NHWC"]
    assert difference(output_of(sporeling("convert", source, target, *flags))) < 1e-6
    assert input_shape(sporeling, target) == [2, 6, 5, 3]
    (expected,) = onnx_runtime_outputs(source, [IMAGE])
    assert_close(run_model(target, [IMAGE.transpose(0, 2, 3, 1)]), [expected.transpose(0, 2, 3, 1)])


@pytest.mark.parametrize("mode", ["AES-GCM", "AES-CBC"])
@pytest.mark.parametrize("key", [KEY, 2 * KEY])
def test_encryption(sporeling, converted, run_model, source, mode, key):
    target = converted(source, ".ms", "--encrypt", key, "--encrypt-mode", mode)
    assert floats(512, 3, 3, 3)[0, 0, 0, 0].tobytes() not in target.read_bytes()
    assert sorted(each.name for each in source.parent.iterdir()) == ["converted.ms", "source.onnx"]
    assert_close(run_model(target, [IMAGE], "--key", key, "--key-mode", mode), onnx_runtime_outputs(source, [IMAGE]))
    assert_refused(sporeling("info", target), "encrypted")
    assert_refused(sporeling("info", target, "--key", key[::-1], "--key-mode", mode), "key")


def test_what_the_target_cannot_express_is_named_and_the_old_file_stays(sporeling, tmp_path):
    x = floats(3, 3)
    onnx.save(model([node("Det", "x", "y", name="volume")], {"x": x}, "y"), tmp_path / "source.onnx")
    (tmp_path / "target.ms").write_text("old")
    assert_refused(sporeling("convert", tmp_path / "source.onnx", tmp_path / "target.ms"), "volume", "Det", ".ms")
    assert (tmp_path / "target.ms").read_text() == "old"


def test_a_mean_that_drops_a_window_on_one_axis_and_gains_one_on_the_other(converted, run_model, tmp_path):
    x = floats(1, 2, 5, 6)
    window = {"kernel_shape": [2, 3], "strides": [2, 2], "pads": [1] * 4, "ceil_mode": 1, "count_include_pad": 1}
    source = tmp_path / "source.onnx"
    onnx.save(model([node("AveragePool", "x", "y", **window)], {"x": x}, "y"), source)
    assert_close(run_model(converted(source, ".ms"), [x]), onnx_runtime_outputs(source, [x]))


def test_a_full_disk_leaves_the_old_file(sporeling, source):
    target = source.with_name("target.ms")
    target.write_text("old")
    assert_refused(sporeling("convert", source, target, launcher=["prlimit", "--fsize=1000"]), target)
    assert target.read_text() == "old"
    assert sorted(each.name for each in source.parent.iterdir()) == ["source.onnx", "target.ms"]


def test_an_unknown_extension_is_refused(sporeling, source):
    assert_refused(sporeling("convert", source, source.with_suffix(".tflite")), ".ms or .onnx")
