import json
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support.outside import require

TYPES = {"bool": 30, "int8": 32, "int32": 34, "int64": 35, "uint8": 37, "uint16": 38, "uint32": 39}
TYPES |= {"float16": 42, "float32": 43, "float64": 44}
NAMES = {number: name for name, number in TYPES.items()}


def decode(tensor):
    if "strings" in tensor:
        return np.array(tensor["strings"], str).reshape(tensor["shape"])
    return np.frombuffer(bytes(tensor["bytes"]), NAMES[tensor["type"]]).reshape(tensor["shape"])


def encode(array):
    if isinstance(array, Path):
        return str(array)
    if array.dtype.kind == "U":
        return {"type": 12, "shape": array.shape, "strings": array.ravel().tolist()}
    return {"type": TYPES[array.dtype.name], "shape": array.shape, "bytes": list(array.tobytes())}


@pytest.fixture(scope="session")
def ours(build_dir):
    """Returns a transform's outputs, or raises ValueError with its message."""

    def run(name, arguments, *inputs):
        request = json.dumps({"name": name, "arguments": arguments, "inputs": inputs}, default=encode)
        done = subprocess.run(build_dir / "bin/data_driver", input=request, capture_output=True, text=True, check=False)
        if done.returncode == 1:
            raise ValueError(done.stderr)
        assert done.returncode == 0, done.stderr
        return [decode(tensor) for tensor in json.loads(done.stdout)]

    return run


@pytest.fixture(scope="session")
def theirs():
    """Returns the outputs of a MindSpore transform, which is given as Python source."""
    cache = Path(os.environ.get("SPORELING_CACHE") or Path.home() / ".cache/sporeling")
    command = [require(cache / "mindspore/bin/python"), "-P", Path(__file__).parents[1] / "support/data_oracle.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as oracle:

        def run(expression, *inputs):
            pickle.dump((expression, [(x.tobytes(), x.dtype.str, x.shape) for x in inputs]), oracle.stdin)
            oracle.stdin.flush()
            reply = pickle.load(oracle.stdout)
            assert not isinstance(reply, str), reply
            return [np.frombuffer(content, dtype).reshape(shape) for content, dtype, shape in reply]

        yield run


@pytest.fixture(scope="session")
def agree(ours, theirs):
    """Holds our outputs to MindSpore's: exactly, or for floats within `tolerance` of the largest."""

    def run(name, arguments, expression, *inputs, tolerance=0):
        for actual, expected in zip(ours(name, arguments, *inputs), theirs(expression, *inputs), strict=True):
            assert (actual.dtype.kind, actual.shape) == (expected.dtype.kind, expected.shape)
            assert actual.dtype.kind == "U" or actual.dtype == expected.dtype
            if tolerance:
                np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * abs(expected).max())
            else:
                np.testing.assert_array_equal(actual, expected)

    return run
