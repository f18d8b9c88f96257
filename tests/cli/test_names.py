"""Names come from a model's file, so they are only ever text."""

import csv
import re

import numpy as np
import pytest
from onnx import helper

from support import processes
from support.commands import json_of, output_of
from support.small_models import identity, port, save_model

NAMES = {
    "escape sequence": (b"\x1b[2Jred\x07", r"\x1b[2Jred\x07"),
    "line breaks": (b"a\nb\rc", r"a\nb\rc"),
    "null": (b"a\0b", r"a\x00b"),
    "C1 control": ("a\x9bb".encode(), r"a\x9bb"),
    "right to left": ("a\u202eb".encode(), r"a\u202eb"),
    "invalid UTF-8": (b"a\xffb\xc3", r"a\xffb\xc3"),
    "format strings": (b"{0}%s%n", "{0}%s%n"),
    "quotes": (b'a"b\\c', 'a"b\\c'),
    "other scripts": ("größe_输出".encode(), "größe_输出"),
}


def model_with(path, name, operator="Relu"):
    """Its input, node and output have names that end in these bytes, which protobuf itself may refuse to write."""
    stand_in = "#" * len(name)
    x, y = f"x{stand_in}", f"y{stand_in}"
    node = helper.make_node(operator, [x], [y], name=f"n{stand_in}")
    save_model(path, [node], [port(x, "float32", [2])], [port(y, "float32", [2])])
    path.write_bytes(re.sub(rb"(?<=[xyn])" + stand_in.encode(), lambda _: name, path.read_bytes()))
    return path


def is_plain(text):
    return text.replace("\n", "").isprintable()


@pytest.mark.parametrize("case", NAMES)
def test_names_are_escaped_on_the_terminal(sporeling, tmp_path, case):
    name, shown = NAMES[case]
    model = model_with(tmp_path / "model.onnx", name)
    np.save(tmp_path / "x.npy", np.float32([1, 2]))
    for text in (
        output_of(sporeling("run", model, "-i", "x.npy", cwd=tmp_path)),
        output_of(sporeling("info", model)),
        output_of(sporeling("bench", model, "--runs", 1, "--profile")),
        sporeling("run", model).stderr,
    ):
        assert shown in text
        assert is_plain(text)


@pytest.mark.parametrize("case", NAMES)
def test_the_library_s_messages_are_escaped(sporeling, tmp_path, case):
    result = sporeling("info", model_with(tmp_path / "model.onnx", NAMES[case][0], "Sprout"))
    assert result.returncode == 1
    assert "Sprout" in result.stderr
    assert is_plain(result.stderr)


@pytest.mark.parametrize("case", NAMES)
def test_json_holds_any_name(sporeling, tmp_path, case):
    name = NAMES[case][0]
    model = model_with(tmp_path / "model.onnx", name)
    for result in (sporeling("info", model, "--json"), sporeling("bench", model, "--runs", 1, "--profile", "--json")):
        assert json_of(result)["inputs"][0]["name"] == "x" + name.decode(errors="replace")
        assert is_plain(result.stdout)


def test_arguments_are_escaped(sporeling):
    result = sporeling("\x1b[2J")
    assert result.returncode == 2
    assert r"\x1b[2J" in result.stderr


def test_names_never_become_paths(sporeling, tmp_path):
    np.save(tmp_path / "x.npy", np.float32([1, 2]))
    for name in ("../escaped", str(tmp_path / "absolute"), "a/b"):
        model = identity(tmp_path / "model.onnx", names=("x", name))
        assert name in output_of(sporeling("run", model, "-i", "x.npy", "-o", "out", cwd=tmp_path))
    files = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*"))
    assert files == ["model.onnx", "out", "out/output_0.npy", "x.npy"]


@pytest.mark.parametrize("name", ['=HYPERLINK("a","b")', "+1", "-1", "@A1", 'a",\n1,"b', "\t=1", "\x1b[2J"])
def test_csv_holds_any_name_as_one_field_that_is_no_formula(build_dir, tmp_path, name):
    nodes = [helper.make_node("MatMul", ["x", "w"], ["y"], name=name)]
    ports = [port(each, "float32", [1, 32]) for each in "xy"]
    save_model(tmp_path / "model.onnx", nodes, ports[:1], ports[1:], {"w": np.eye(32, dtype="f")})
    (tmp_path / "config").write_text(
        "[common_quant_param]\nquant_type=WEIGHT_QUANT\nmin_quant_weight_channel=0\ndebug_info_save_path=debug\n"
    )
    flags = ["--fmk=ONNX", "--modelFile=model.onnx", "--outputFile=out", "--configFile=config"]
    assert is_plain(processes.run(build_dir / "bin/converter_lite", *flags, cwd=tmp_path))
    _, (field, bits, _) = csv.reader((tmp_path / "debug/quantized_nodes.csv").read_text().splitlines())
    assert bits == "8"
    assert field[0] not in "=+-@"
    assert field.removeprefix("'") == name.encode("unicode_escape").decode()


def test_upstream_s_benchmark_escapes_them_too(build_dir, tmp_path):
    name, shown = NAMES["escape sequence"]
    model = model_with(tmp_path / "model.onnx", name)
    printed = processes.run(
        build_dir / "bin/benchmark", f"--modelFile={model}", "--timeProfiling=true", "--loopCount=1"
    )
    assert shown in printed
    assert is_plain(printed.replace("\t", ""))
