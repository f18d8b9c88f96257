"""`sporeling run`: matching files to inputs, saving and showing outputs, and failing."""

import os

import numpy as np
import pytest
from onnx import helper

from support.commands import assert_refused, output_of
from support.small_models import difference_and_sum, identity, port, save_model


@pytest.fixture
def run(sporeling, tmp_path):
    """Runs in a folder that holds a.npy, b.npy and model.onnx, which gives a - b and a + b."""
    np.save(tmp_path / "a.npy", np.float32([10, 20]))
    np.save(tmp_path / "b.npy", np.float32([1, 2]))
    difference_and_sum(tmp_path / "model.onnx")
    return lambda arguments, **options: sporeling("run", *arguments.split(), cwd=tmp_path, **options)


def saved(folder):
    return [np.load(path).tolist() for path in sorted(folder.glob("output_*"))]


@pytest.mark.parametrize(
    "arguments",
    [
        "model.onnx -i a.npy -i b.npy",
        "-i a.npy -i b.npy model.onnx",
        "model.onnx -i b=b.npy -i a=a.npy",
        "model.onnx -i b.npy -i a=a.npy",
        "model.onnx --input=b=b.npy --input a.npy --threads 3",
    ],
)
def test_inputs_by_position_or_name(run, tmp_path, arguments):
    printed = output_of(run(arguments))
    assert saved(tmp_path) == [[9, 18], [11, 22]]
    assert printed == "output_0.npy  difference  float32 [2]\n  9 18\noutput_1.npy  sum  float32 [2]\n  11 22\n"


def test_equals_signs_in_names_and_paths(run, tmp_path):
    difference_and_sum(tmp_path / "model.onnx", names=("k", "k=v"))
    (tmp_path / "a.npy").rename(tmp_path / "seed=1.npy")
    for first in ("seed=1.npy", "k=seed=1.npy"):
        assert "9 18" in output_of(run(f"model.onnx -i k=v=b.npy -i {first}"))


def test_the_output_folder_is_made_and_reused(run, tmp_path):
    output_of(run("model.onnx -i a.npy -i b.npy -o new/folder"))
    output_of(run("model.onnx -i b.npy -i a.npy -o new/folder"))
    assert saved(tmp_path / "new/folder") == [[-9, -18], [11, 22]]


def test_files_give_dynamic_inputs_their_sizes(run_model, tmp_path):
    model = difference_and_sum(tmp_path / "model.onnx", shape=("rows", 3))
    for rows in (0, 1, 5):
        a = np.arange(rows * 3, dtype=np.float32).reshape(rows, 3)
        difference, total = run_model(model, [a, 2 * a])
        np.testing.assert_array_equal(difference, -a, strict=True)
        np.testing.assert_array_equal(total, 3 * a, strict=True)


def test_a_model_without_inputs(run_model, tmp_path):
    nodes = [helper.make_node("Neg", ["w"], ["y"])]
    model = save_model(tmp_path / "model.onnx", nodes, [], [port("y", "float32", [2])], {"w": np.float32([1, -2])})
    assert [y.tolist() for y in run_model(model, [])] == [[-1, 2]]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (np.array([True, False]), "true false"),
        (np.int8([-128, 127]), "-128 127"),
        (np.int64([-(2**63)]), "-9223372036854775808"),
        (np.uint64([2**64 - 1]), "18446744073709551615"),
        (np.float16([-1.5, 65504, 2**-24, np.inf, np.nan]), "-1.5 65504 5.96046e-08 inf nan"),
        (np.float32([0.1, -np.inf]), "0.1 -inf"),
        (np.float64([1e300]), "1e+300"),
        (np.arange(9), "0 1 2 3 4 5 6 7 ..."),
        (np.float32([]), "(empty)"),
    ],
)
def test_first_values(run, tmp_path, values, shown):
    identity(tmp_path / "model.onnx", values.dtype)
    np.save(tmp_path / "x.npy", values)
    assert output_of(run("model.onnx -i x.npy")) == f"output_0.npy  y  {values.dtype} [{values.size}]\n  {shown}\n"


@pytest.mark.parametrize(
    ("inputs", "causes"),
    [
        ("", ["got 0 input files", "2 inputs", "'a' float32 [2]"]),
        ("-i a.npy", ["got 1 input file", "2 inputs"]),
        ("-i a.npy -i b.npy -i b.npy", ["got 3 input files", "2 inputs"]),
        ("-i a=a.npy -i a=b.npy", ["'a' is given twice"]),
        ("-i a.npy -i c=b.npy", ["c=b.npy", "'b' float32 [2]"]),
        ("-i a.npy -i missing.npy", ["missing.npy"]),
        ("-i a.npy -i b=missing.npy", ["missing.npy", "No such file"]),
        ("-i a.npy -i .", ["Is a directory"]),
    ],
)
def test_wrong_files(run, tmp_path, inputs, causes):
    assert_refused(run(f"model.onnx {inputs}"), *causes)
    assert saved(tmp_path) == []


@pytest.mark.parametrize(
    ("value", "actual"),
    [(np.zeros(2), "float64 [2]"), (np.zeros(3, "f4"), "float32 [3]"), (np.zeros((1, 2), "f4"), "float32 [1, 2]")],
)
def test_a_wrong_input_gives_both_types(run, tmp_path, value, actual):
    np.save(tmp_path / "b.npy", value)
    assert_refused(run("model.onnx -i a.npy -i b.npy"), "'b' must be float32 [2]", actual)


def test_dynamic_sizes_that_disagree(run, tmp_path):
    difference_and_sum(tmp_path / "model.onnx", shape=("n",))
    np.save(tmp_path / "b.npy", np.zeros(3, np.float32))
    assert_refused(run("model.onnx -i a.npy -i b.npy"), "2", "3")


def test_an_output_folder_that_is_a_file(run):
    assert_refused(run("model.onnx -i a.npy -i b.npy -o a.npy"), "cannot create", "a.npy")


def test_an_output_that_cannot_be_replaced(run, tmp_path):
    (tmp_path / "out/output_0.npy").mkdir(parents=True)
    assert_refused(run("model.onnx -i a.npy -i b.npy -o out"), "cannot write", "output_0.npy")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["output_0.npy"]


def test_a_read_only_folder(run, tmp_path):
    (tmp_path / "out").mkdir(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    assert_refused(run("model.onnx -i a.npy -i b.npy -o out", launcher=as_a_user), "cannot write", "Permission denied")


def test_running_out_of_space_keeps_the_earlier_output(run, tmp_path):
    output_of(run("model.onnx -i a.npy -i b.npy -o out"))
    result = run("model.onnx -i b.npy -i a.npy -o out", launcher=["prlimit", "--fsize=130"])
    assert_refused(result, "cannot write", "output_0.npy")
    assert saved(tmp_path / "out") == [[9, 18], [11, 22]]
