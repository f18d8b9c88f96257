"""Where and how a file keeps its tensors: external data, sparse tensors and the 16-bit floats."""

import os

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from support.commands import assert_refused
from support.onnx_models import assert_all_close, floats, model, node

X, W = floats(2, 4), floats(4, 3)


def save_with_external(path, location, **keys):
    made = model([node("MatMul", "x w", "y")], {"x": X}, "y", {"w": W})
    tensor = made.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": location, **keys}.items():
        tensor.external_data.add(key=key, value=str(value))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(made.SerializeToString())
    return path


@pytest.mark.parametrize("offset", [0, 3, 5 << 30])
def test_external_data_at_any_offset(run_model, tmp_path, offset):
    path = save_with_external(tmp_path / "model.onnx", "data/weights", offset=offset, length=W.nbytes)
    (tmp_path / "data").mkdir()
    with (tmp_path / "data/weights").open("wb") as file:
        file.seek(offset)
        file.write(W.tobytes())
    assert_all_close(run_model(path, [X]), [X @ W])


def test_a_hugging_face_cache_of_links(run_model, tmp_path):
    save_with_external(tmp_path / "blobs/1a", "model.onnx_data")
    (tmp_path / "blobs/2b").write_bytes(W.tobytes())
    folder = tmp_path / "snapshots/main/onnx"
    folder.mkdir(parents=True)
    (folder / "model.onnx").symlink_to("../../../blobs/1a")
    (folder / "model.onnx_data").symlink_to("../../../blobs/2b")
    assert_all_close(run_model(folder / "model.onnx", [X]), [X @ W])


@pytest.mark.parametrize(
    ("location", "keys", "cause"),
    [
        ("../model-secret", {}, "outside the model's folder"),
        ("inner/../../model-secret", {}, "outside the model's folder"),
        ("{root}/model-secret", {}, "outside the model's folder"),
        ("link", {}, "a link that leads outside"),
        ("up/model-secret", {}, "a link that leads outside"),
        ("pipe", {}, "not a regular file"),
        ("missing", {}, "No such file"),
        ("weights", {"offset": 1}, "has only 48"),
        ("weights", {"offset": 2**64 - 1}, "has only 48"),
        ("weights", {"offset": -1}, "the offset '-1'"),
        ("weights", {"length": 44}, "holds 44 bytes, not 48"),
    ],
)
def test_external_data_that_is_refused(sporeling, tmp_path, location, keys, cause):
    path = save_with_external(tmp_path / "model/model.onnx", location.format(root=tmp_path), **keys)
    (tmp_path / "model-secret").write_bytes(W.tobytes())
    (path.parent / "weights").write_bytes(W.tobytes())
    (path.parent / "link").symlink_to("../model-secret")
    (path.parent / "up").symlink_to("..")
    os.mkfifo(path.parent / "pipe")
    assert_refused(sporeling("info", path), "initializer 'w'", cause)


@pytest.mark.parametrize("indices", [[1, 11], [[0, 1], [3, 2]]])
def test_sparse_tensors(saved, run_model, indices):
    values = numpy_helper.from_array(np.float32([2, -3]), "w")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), [4, 3])
    made = model([node("MatMul", "x w", "y"), node("Constant", "", "z", sparse_value=sparse)], {"x": X}, "y z")
    made.graph.sparse_initializer.append(sparse)
    dense = np.zeros((4, 3), np.float32)
    dense[0, 1], dense[3, 2] = 2, -3
    assert_all_close(run_model(saved(made), [X]), [X @ dense, dense])


@pytest.mark.parametrize("half", [np.float16, ml_dtypes.bfloat16])
def test_halves_are_computed_in_float32_but_a_cast_rounds(saved, run_model, half):
    x = np.array([1, 3, 5], half)
    nodes = [
        node("Add", "x big", "sum"),
        node("Sub", "sum big", "back"),
        node("Cast", "sum", "wide", to=TensorProto.FLOAT),
        node("CastLike", "wide x", "rounded"),
        node("Sub", "rounded big", "lost"),
    ]
    got = run_model(saved(model(nodes, {"x": x}, "back lost", {"big": np.array(32768, half)})), [x])
    assert [each.view(half).tolist() for each in got] == [[1, 3, 5], [0, 0, 0]]


def test_a_newer_ir_version_alone_is_no_obstacle(saved, run_model):
    made = model([node("Neg", "x", "y")], {"x": X}, "y")
    made.ir_version = onnx.IR_VERSION + 5
    assert_all_close(run_model(saved(made), [X]), [-X])
