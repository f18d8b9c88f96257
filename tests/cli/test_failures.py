"""What every command does with a model that it cannot load, or a result that it cannot print."""

import pytest
from onnx import helper

from support.commands import assert_refused
from support.small_models import port, save_model, two_layers

pytestmark = pytest.mark.parametrize("command", ["run", "info", "bench"])


def test_a_missing_model(sporeling, tmp_path, command):
    assert_refused(sporeling(command, tmp_path / "missing.onnx"), "missing.onnx", "No such file")


def test_a_folder(sporeling, tmp_path, command):
    assert_refused(sporeling(command, tmp_path), tmp_path)


def test_foreign_and_cut_off_files(sporeling, tmp_path, command):
    whole = two_layers(tmp_path / "model.onnx").read_bytes()
    for content in (b"", b"<!DOCTYPE html><html></html>", b"\x89PNG\r\n\x1a\n", whole[:30], whole[: len(whole) // 2]):
        (tmp_path / "model.onnx").write_bytes(content)
        result = sporeling(command, tmp_path / "model.onnx")
        assert_refused(result)
        assert "input file" not in result.stderr


def test_every_unsupported_node_is_named(sporeling, tmp_path, command):
    nodes = [helper.make_node("Sprout", ["x"], ["h"], name="one"), helper.make_node("Wilt", ["h"], ["y"], name="two")]
    model = save_model(tmp_path / "model.onnx", nodes, [port("x", "float32", [1])], [port("y", "float32", [1])])
    assert_refused(sporeling(command, model), "Sprout", "one", "Wilt", "two")


def test_a_full_standard_output(sporeling, tmp_path, command):
    nodes = [helper.make_node("Constant", [], ["y"], value_float=1.0)]
    model = save_model(tmp_path / "model.onnx", nodes, [], [port("y", "float32", [])])
    options = ["--runs", 1] if command == "bench" else []
    result = sporeling(command, model, *options, cwd=tmp_path, launcher=["sh", "-c", '"$@" >/dev/full', "sh"])
    assert_refused(result, "standard output", "No space left")
