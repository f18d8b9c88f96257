"""A model whose result is known, and checks that an installed Sporeling runs it."""

import sys

import numpy as np
import onnx
import onnx.parser

from support.processes import attempt, run

MODEL = """
<ir_version: 8, opset_import: ["": 17]>
dense (float[n, 3] x) => (float[n, 2] y) <float[3, 2] w = {1, -1, 2, 0, 0, 3}, float[2] b = {0.5, -1}> {
    product = MatMul(x, w)
    y = Add(product, b)
}
"""
# For x = (1, 1, 1), y is the sums of w's columns plus b.
PRINTED = "y [ 1 2 ] 3.5 1\n"


def write_model(folder):
    """With its input, x.npy, beside it."""
    onnx.save(onnx.parser.parse_model(MODEL), folder / "dense.onnx")
    np.save(folder / "x.npy", np.ones((1, 3), np.float32))
    return folder / "dense.onnx"


def check_example(program, model, **variables):
    assert run(program, model, **variables) == PRINTED
    failure = attempt(program, model.with_name("missing.onnx"), **variables)
    assert failure.returncode == 1
    assert "missing.onnx" in failure.stderr


def check_command(*command, folder, **variables):
    """`command` starts the command line in `folder`."""
    write_model(folder)
    run(*command, "run", "dense.onnx", "-i", "x.npy", "-o", "out", cwd=folder, **variables)
    assert np.load(folder / "out/output_0.npy").tolist() == [[3.5, 1]]


def new_environment(folder, requirement):
    """Gives the programs' folder of a virtual environment that has only that, with its dependencies."""
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", requirement, cwd=folder)
    return folder / "venv/bin"


def check_installed_package(programs, folder):
    check_command(programs / "sporeling", folder=folder)
    script = """
import sporeling
from sporeling.dataset.transforms import TypeCast
print(sporeling.load("dense.onnx")(TypeCast("float32")([[1, 1, 1]])).tolist())
"""
    assert run(programs / "python", "-c", script, cwd=folder) == "[[3.5, 1.0]]\n"
