"""What MindSpore exports, against MindSpore's own results."""

import shutil

import pytest

from support.commands import assert_refused, json_of
from support.compare import assert_close
from support.mindir_models import KEY, runs_of
from support.outside import require

NETWORKS = ["cnn", "segmenter", "lstm", "gru", "transformer", "recommender", "branches", "any_batch"]
OPERATORS = ["arithmetic", "reductions", "movement"]


@pytest.fixture
def folder(models_dir):
    return require(models_dir / "mindir")


@pytest.mark.parametrize("name", NETWORKS + OPERATORS)
def test_agrees_with_mindspore(run_model, folder, name):
    for inputs, expected in runs_of(folder / name):
        assert_close(run_model(folder / f"{name}.mindir", inputs), expected)


# .ms has no inverse or hyperbolic functions.
@pytest.mark.parametrize(
    ("name", "suffix"),
    [(n, s) for n in NETWORKS + OPERATORS for s in (".ms", ".onnx") if (n, s) != ("arithmetic", ".ms")],
)
def test_survives_conversion(run_model, converted, folder, name, suffix):
    model = converted(folder / f"{name}.mindir", suffix)
    for inputs, expected in runs_of(folder / name):
        assert_close(run_model(model, inputs), expected)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("cnn_GCM", "AES-GCM"), ("cnn_CBC", "AES-CBC"), ("external_graph", None), ("external_GCM_graph", "AES-GCM")],
)
def test_encrypted_and_external(run_model, folder, name, mode):
    ((inputs, expected),) = runs_of(folder / "cnn")
    secret = ["--key", KEY, "--key-mode", mode] if mode else []
    assert_close(run_model(folder / f"{name}.mindir", inputs, *secret), expected)


def test_missing_external_data_is_named(sporeling, folder, tmp_path):
    assert_refused(sporeling("info", shutil.copy(folder / "external_graph.mindir", tmp_path)), "external_variables")


def test_an_open_batch_stays_open(sporeling, folder):
    (port,) = json_of(sporeling("info", "--json", folder / "any_batch.mindir"))["inputs"]
    assert port["shape"] == [-1, 3, 32, 32]
