"""Fixtures that run a model which a test has just made."""

import pytest

from support.compare import onnx_runtime_outputs
from support.onnx_models import assert_all_close


@pytest.fixture
def saved(tmp_path):
    """Takes a ModelProto or a file's bytes, and returns the path."""

    def save(model):
        path = tmp_path / "model"
        path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        return path

    return save


@pytest.fixture
def agrees(saved, run_model):
    """Asserts that an ONNX model gives what ONNX Runtime does, on each set of inputs."""

    def check(model, *input_sets, **tolerances):
        path = saved(model)
        for inputs in input_sets:
            assert_all_close(run_model(path, inputs), onnx_runtime_outputs(path, inputs), **tolerances)

    return check
