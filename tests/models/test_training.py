"""`sporeling train` against PyTorch's loop, and on real data."""

import re

import numpy as np
import onnx
import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images

from support.commands import output_of
from support.compare import assert_close, onnx_runtime_outputs
from support.outside import require

NETWORKS = ["cnn", "lstm", "transformer"]


@pytest.fixture
def folder(models_dir):
    return require(models_dir / "training")


@pytest.fixture
def train(sporeling, tmp_path):
    def run(model, rows, labels, *flags, out="out.onnx"):
        np.save(tmp_path / "x.npy", rows)
        np.save(tmp_path / "y.npy", labels)
        return output_of(
            sporeling("train", model, "--inputs", "x.npy", "--labels", "y.npy", "-o", out, *flags, cwd=tmp_path)
        )

    return run


def last_accuracy(printed):
    return float(re.findall(r"accuracy ([\d.]+)%", printed)[-1])


@pytest.mark.parametrize("name", [*NETWORKS, *(f"{each}_of_one" for each in NETWORKS), "momentum", "adam", "adamw"])
def test_follows_pytorch(train, folder, tmp_path, name):
    course = dict(np.load(folder / f"{name}.npz"))
    train(folder / f"{name}.onnx", course["rows"], course["labels"], *course["flags"], "--curve", "curve.csv")
    losses = np.genfromtxt(tmp_path / "curve.csv", delimiter=",", names=True)["loss"]
    assert len(losses) == 100
    np.testing.assert_allclose(losses, course["losses"], rtol=0.01)
    outputs = [onnx_runtime_outputs(tmp_path / "out.onnx", [row[None]])[0] for row in course["rows"][:8]]
    assert_close([np.concatenate(outputs)], [course["outputs"]], 0.01)

    def interface(path):
        graph = onnx.load(path).graph
        weights = {each.name for each in graph.initializer}
        ports = [port for port in [*graph.input, *graph.output] if port.name not in weights]
        return [(port.name, [each.dim_value for each in port.type.tensor_type.shape.dim]) for port in ports]

    assert interface(tmp_path / "out.onnx") == interface(folder / f"{name}.onnx")


@pytest.mark.parametrize("name", NETWORKS)
def test_saves_ms(train, run_model, folder, tmp_path, name):
    course = dict(np.load(folder / f"{name}.npz"))
    train(folder / f"{name}.onnx", course["rows"], course["labels"], *course["flags"], out="out.ms")
    assert_close(run_model(tmp_path / "out.ms", [course["rows"][:8]]), [course["outputs"]], 0.01)


@pytest.mark.parametrize("name", NETWORKS)
def test_bits_do_not_depend_on_the_threads(train, folder, tmp_path, name):
    course = dict(np.load(folder / f"{name}.npz"))
    for threads in (1, 3):
        train(
            folder / f"{name}.onnx",
            course["rows"],
            course["labels"],
            "--batch",
            128,
            "-t",
            threads,
            out=f"{threads}.onnx",
        )
    assert (tmp_path / "1.onnx").read_bytes() == (tmp_path / "3.onnx").read_bytes()


def test_lenet_learns_real_digits(train, folder):
    digits = load_digits()
    rows = np.kron(digits.images / 8 - 1, np.ones((4, 4)))[:, None]
    flags = ["--optimizer", "adam", "--lr", 0.003, "--schedule", "cosine", "--epochs", 15, "--holdout", 0.2]
    assert last_accuracy(train(folder / "lenet.onnx", rows, digits.target, *flags)) > 95


@pytest.mark.parametrize("case", ["ms-lenet-infer", "onnx-yunet-dynamic", "tflite-resnet8-float"])
def test_other_formats_learn_what_they_are_shown(train, corpus_dir, tmp_path, case):
    (model,) = require(corpus_dir / case).glob("model.*")
    rows, outputs = (np.load(model.with_name(f"{kind}_0.npy")) for kind in ("input", "expected"))
    flags = ["--loss", "squared-error", "--optimizer", "adam", "--lr", 1e-6, "--epochs", 20, "--curve", "curve.csv"]
    train(model, rows, outputs / 2 + 0.1, *flags)
    losses = np.genfromtxt(tmp_path / "curve.csv", delimiter=",", names=True)["loss"]
    assert losses[-1] < losses[0]


def test_a_pretrained_network_learns_a_folder(sporeling, models_dir, tmp_path):
    random = np.random.default_rng(0)
    for name, pixels in zip(["temple", "flower"], load_sample_images().images, strict=True):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number, (top, left) in enumerate(random.integers([127, 340], size=(12, 2))):
            Image.fromarray(pixels[top : top + 300, left : left + 300]).save(tmp_path / f"photos/{name}/{number}.jpg")
    model = require(models_dir / "pretrained/resnet18_a1_in1k.onnx")
    flags = [
        "--preset",
        "imagenet",
        "--train",
        "fc.*",
        "--optimizer",
        "adam",
        "--lr",
        0.01,
        "--batch",
        8,
        "--epochs",
        3,
    ]
    printed = output_of(
        sporeling("train", model, "--data", "photos", *flags, "--holdout", 0.25, "-o", "ours.onnx", cwd=tmp_path)
    )
    assert last_accuracy(printed) == 100
    flags = ["-i", "photos/temple/0.jpg", "--preset", "imagenet", "--labels", "ours.labels.txt", "--top", 1]
    assert "temple" in output_of(sporeling("run", "ours.onnx", *flags, cwd=tmp_path))


@pytest.mark.parametrize("name", ["momentum", "adam", "sgd", "adamw"])
def test_a_mindir_training_graph_follows_mindspore(benchmark_train, run_model, models_dir, tmp_path, name):
    model = require(models_dir / f"mindir-training/{name}.mindir")
    course = dict(np.load(model.with_suffix(".npz")))
    output_of(
        benchmark_train(model, [course["rows"], course["labels"]], f"--epochs={course['steps']}", "--inferenceFile=out")
    )
    assert_close(run_model(tmp_path / "out.ms", [course["rows"]]), [course["scores"]], 1e-3)
