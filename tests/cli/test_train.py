"""`sporeling train`, on a model so small that NumPy can do the same."""

import os
import pty
import signal
import subprocess
import time
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from PIL import Image

from support.commands import assert_refused, output_of
from support.compare import onnx_runtime_outputs
from support.onnx_models import floats, model, node

X, W, B = floats(22, 5), floats(5, 3), floats(3)
Y = X[:, :3].argmax(1)
LINEAR = [node("MatMul", "x w", "p"), node("Add", "p b", "y")]


@pytest.fixture
def command(tmp_path):
    """Writes the files, and gives the arguments."""

    def arguments(*flags, nodes=LINEAR, x=X, y=Y, shapes="open", weights=None, out="out.onnx"):
        example = {"x": np.float32(x[:1])}
        onnx.save(model(nodes, example, "y", {"w": W, "b": B, **(weights or {})}, shapes=shapes), tmp_path / "in.onnx")
        np.save(tmp_path / "x.npy", x)
        np.save(tmp_path / "y.npy", y)
        return ["train", "in.onnx", "--inputs", "x.npy", "--labels", "y.npy", "-o", out, *map(str, flags)]

    return arguments


@pytest.fixture
def train(sporeling, command, tmp_path):
    return lambda *flags, **keywords: sporeling(*command(*flags, **keywords), cwd=tmp_path)


def scores(folder, x=X):
    return onnx_runtime_outputs(folder / "out.onnx", [x])[0]


def descended(rate, batch, epochs, frozen_w=False):
    """The scores after plain SGD, and each step's loss."""
    w, b, losses = np.float64(W), np.float64(B), []
    for first in epochs * list(range(0, len(X), batch)):
        x, hot = X[first : first + batch], np.eye(3)[Y[first : first + batch]]
        chances = np.exp(x @ w + b)
        chances /= chances.sum(1, keepdims=True)
        losses.append(-(hot * np.log(chances)).sum(1).mean())
        w -= (not frozen_w) * rate * x.T @ (chances - hot) / len(x)
        b -= rate * (chances - hot).mean(0)
    return X @ w + b, losses


@pytest.mark.parametrize(
    "keywords", [{}, {"shapes": "same"}, {"x": np.float64(X)}, {"y": np.uint8(Y)[:, None]}, {"y": np.eye(3)[Y]}]
)
def test_is_the_plain_loop(train, tmp_path, keywords):
    printed = output_of(
        train(
            "--lr", 0.5, "--batch", 7, "--epochs", 3, "--no-shuffle", "--curve", "c.csv", "--curve", "c.svg", **keywords
        )
    )
    expected, losses = descended(0.5, 7, 3)
    np.testing.assert_allclose(scores(tmp_path, X[:1]), expected[:1], rtol=1e-4)
    curve = np.genfromtxt(tmp_path / "c.csv", delimiter=",", names=True)
    np.testing.assert_allclose(curve["loss"], losses, rtol=1e-4)
    assert curve["epoch"].tolist() == [1] * 4 + [2] * 4 + [3] * 4
    assert float(printed.split("Epoch 3/3: loss ")[1].split()[0]) == pytest.approx(
        np.average(losses[-4:], weights=[7, 7, 7, 1]), 1e-4
    )
    assert len(ElementTree.parse(tmp_path / "c.svg").find("{*}polyline").get("points").split()) == 12


def test_a_final_softmax_is_not_taken_twice(train, tmp_path):
    output_of(train("--lr", 0.5, nodes=[LINEAR[0], node("Add", "p b", "z"), node("Softmax", "z", "y")]))
    chances = np.exp(descended(0.5, 32, 1)[0])
    np.testing.assert_allclose(scores(tmp_path), chances / chances.sum(1, keepdims=True), rtol=1e-4)


def test_weights_may_be_stored_in_nodes(sporeling, command, tmp_path):
    arguments = command("--lr", 0.5)
    file = onnx.load(tmp_path / "in.onnx")
    while file.graph.initializer:
        weight = file.graph.initializer.pop()
        file.graph.node.insert(0, onnx.helper.make_node("Constant", [], [weight.name], value=weight))
    onnx.save(file, tmp_path / "in.onnx")
    output_of(sporeling(*arguments, cwd=tmp_path))
    np.testing.assert_allclose(scores(tmp_path), descended(0.5, 32, 1)[0], atol=1e-5)


@pytest.mark.parametrize("flags", [["--freeze", "w"], ["--train", "[a-c]*"]])
def test_frozen_weights_stay_and_cost_nothing(train, tmp_path, flags):
    assert "filter gradient" in output_of(train("--profile"))
    assert "filter gradient" not in output_of(train("--lr", 0.5, "--profile", *flags))
    np.testing.assert_allclose(scores(tmp_path), descended(0.5, 32, 1, frozen_w=True)[0], atol=1e-5)


def test_a_new_last_layer(train, tmp_path):
    output_of(train("--classes", 5, "--lr", 1, "--epochs", 300, y=X.argmax(1)))
    assert scores(tmp_path).argmax(1).tolist() == X.argmax(1).tolist()


def test_held_out_rows_are_not_learnt(train):
    """Each row has a feature of its own, so only those that are trained on can come out right."""
    weights = {"w": np.float32([[1, 0, 0]] * 20), "b": np.float32([0, 0, 0])}
    printed = output_of(
        train("--holdout", 0.25, "--freeze", "b", "--lr", 20, "--epochs", 9, x=np.eye(20), y=[1] * 20, weights=weights)
    )
    assert "Epoch 9/9: loss 0.0" in printed
    assert f"held-out loss {np.log(np.e + 2):.6g}, accuracy 0.00% (0 of 5)" in printed


def test_dropout_drops_its_share(train, tmp_path):
    """With targets of zero, the loss is the mean square: 1 / kept."""
    keywords = {
        "nodes": [node("Mul", "x s", "p"), node("Dropout", "p ratio", "y")],
        "x": np.ones((100, 100)),
        "y": np.zeros((100, 100)),
    }
    keywords["weights"] = {"s": np.ones(100, np.float32), "ratio": np.float32(0.2)}
    for flags, expected in [([], 1.25), (["--no-dropout"], 1)]:
        printed = output_of(train("--loss", "squared-error", "--lr", 0, *flags, **keywords))
        assert float(printed.split()[3]) == pytest.approx(expected, 0.02)
        assert (scores(tmp_path, np.ones((2, 100), np.float32)) == 1).all()


EVERYTHING = [
    "--optimizer",
    "adamw",
    "--batch",
    4,
    "--accumulate",
    5,
    "--schedule",
    "step",
    "--period",
    900,
    "--curve",
    "c.csv",
]
DROPPING = [node("Dropout", "x", "d"), node("MatMul", "d w", "p"), LINEAR[1]]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resuming_is_exact(build_dir, command, train, tmp_path, stop):
    flags = ["--save-every", 1] if stop == signal.SIGKILL else []
    arguments = command(*EVERYTHING, *flags, "--epochs", 10**6, "--threads", 1, nodes=DROPPING)
    with subprocess.Popen(
        [build_dir / "bin/sporeling", *arguments], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as process:
        process.stdout.readline()
        time.sleep(0.01)
        process.send_signal(stop)
        epochs = len(process.stdout.read().splitlines()) + 4
    assert process.returncode == -stop
    assert not (tmp_path / "out.onnx").exists()

    assert_refused(train("--resume", *EVERYTHING, "--seed", 1, nodes=DROPPING), "--batch 4 and --seed 0")
    assert_refused(train("--resume", nodes=DROPPING), "no checkpoint of this model and optimiser")
    results = []
    for flags in (["--resume", "--threads", 3], []):
        printed = output_of(train(*EVERYTHING, "--epochs", epochs, *flags, nodes=DROPPING))
        assert printed.startswith("Epoch 1/") == (not flags)
        results.append([(tmp_path / name).read_bytes() for name in ("out.onnx", "c.csv")])
    assert results[0] == results[1]
    assert not (tmp_path / "out.onnx.checkpoint").exists()


def test_a_checkpoint_is_an_onnx_file_of_version_1(train, tmp_path):
    output_of(train("--checkpoint", "kept", "--batch", 11))
    saved = onnx.load(tmp_path / "kept", "protobuf")
    values = dict(
        zip([port.name for port in saved.graph.output], onnx_runtime_outputs(tmp_path / "kept", []), strict=True)
    )
    assert values["checkpoint: version, runs, updates, pending"].tolist() == [1, 2, 2, 0]
    np.testing.assert_allclose(X @ values["w"] + values["b"], scores(tmp_path), atol=1e-5)
    (tmp_path / "kept").write_bytes((tmp_path / "kept").read_bytes()[:-30])
    assert_refused(train("--checkpoint", "kept", "--batch", 11, "--resume"))


def test_a_terminal_gets_a_progress_bar(build_dir, command, tmp_path):
    screen, terminal = pty.openpty()
    subprocess.run([build_dir / "bin/sporeling", *command("--batch", 11)], cwd=tmp_path, stderr=terminal, check=True)
    shown = os.read(screen, 4096).decode()
    assert "] 1/2  loss " in shown
    assert " left" in shown


@pytest.mark.parametrize(
    ("flags", "keywords", "cause"),
    [
        (
            ["--no-shuffle", "--batch", 8],
            {"x": np.where(np.arange(22)[:, None] == 9, np.nan, X)},
            "the loss is NaN at step 2",
        ),
        ([], {"y": Y + 1}, "a label is 3"),
        ([], {"y": Y[1:]}, "'x.npy' has 22 rows, but 'y.npy' has 21"),
        ([], {"x": np.uint8(X)}, "must be float32"),
        (["--train", "fc*"], {}, "no weight's name matches 'fc*'"),
        (["--freeze", "*"], {}, "every weight is frozen"),
        (["--lr", "nan"], {}, "the learning rate"),
        (["--classes", 2**20 + 1], {}, "the number of classes"),
        (["--holdout", 0.99], {}, "leaves none"),
        (["--resume"], {}, "out.onnx.checkpoint"),
        ([], {"out": "missing/out.ms"}, "cannot write 'missing/out.ms'"),
        ([], {"shapes": "same", "nodes": [LINEAR[0], node("Softmax", "p", "y", axis=0)]}, "fixes a batch of 1"),
        (
            [],
            {
                "x": floats(22, 3, 5),
                "nodes": [LINEAR[0], node("Det", "p", "d"), node("Mul", "d c", "y")],
                "weights": {"c": np.ones((1, 22), np.float32)},
            },
            "(Det)",
        ),
    ],
)
def test_what_cannot_be_trained_is_named(train, tmp_path, flags, keywords, cause):
    assert_refused(train(*flags, **keywords), cause)
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize(
    "flags", [["--batch", 0], ["--holdout", 1], ["--curve", "c.png"], ["--optimizer", "adam", "--momentum", 0.9]]
)
def test_bad_arguments(train, flags):
    assert_refused(train(*flags), flags[-2], status=2)


def test_a_folder_gives_the_classes(sporeling, tmp_path):
    nodes = [node("Flatten", "x", "f"), node("Gemm", "f w b", "y", transB=1)]
    onnx.save(model(nodes, {"x": floats(1, 1, 4, 4)}, "y", {"w": floats(3, 16), "b": B}), tmp_path / "in.onnx")
    for name, shade in [("dark", 20), ("light é", 230)]:
        (tmp_path / "images" / name).mkdir(parents=True)
        for side in range(5, 10):
            Image.new("RGB" if side % 2 else "L", (side, 9), "#" + f"{shade:02x}" * 3).save(
                tmp_path / f"images/{name}/{side}.png"
            )
    arguments = [
        "train",
        "in.onnx",
        "--data",
        "images",
        "--mean",
        0.5,
        "--lr",
        0.5,
        "--batch",
        4,
        "--epochs",
        5,
        "-o",
        "out.onnx",
    ]
    output_of(sporeling(*arguments, cwd=tmp_path))
    assert (tmp_path / "out.labels.txt").read_text() == "dark\nlight é\n"
    assert [scores(tmp_path, np.full((1, 1, 4, 4), level, np.float32)).argmax() for level in (-0.4, 0.4)] == [0, 1]
    assert [numpy_helper.to_array(each).size for each in onnx.load(tmp_path / "out.onnx").graph.initializer].count(
        32
    ) == 1
    (tmp_path / "images/dark/5.png").write_text("no picture")
    assert_refused(sporeling(*arguments, cwd=tmp_path), "5.png")
