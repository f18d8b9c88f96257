"""Exports training graphs with MindSpore: NAME.mindir, and NAME.npz with a batch and the scores after some steps on it.

Usage: python -m scripts.export.mindir_training FOLDER
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import Tensor, nn

STEPS, BATCH, CLASSES = 5, 6, 4


def convolutional() -> nn.Cell:
    return nn.SequentialCell(
        *(nn.Conv2d(3, 8, 3, 2), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(
            nn.Conv2d(8, 8, 3, group=8, has_bias=True),
            nn.HSwish(),
            nn.AvgPool2d(2, 2),
            nn.Flatten(),
            nn.Dense(32, CLASSES),
        ),
    )


def dense() -> nn.Cell:
    return nn.SequentialCell(
        *(nn.Flatten(), nn.Dense(768, 16), nn.LayerNorm((16,)), nn.GELU(), nn.Dense(16, 16), nn.Tanh()),
        *(nn.Dense(16, 16), nn.ELU(), nn.Dense(16, 16), nn.Sigmoid(), nn.Dense(16, CLASSES)),
    )


def courses() -> Iterator[tuple[str, nn.Cell, nn.Cell, Callable[..., nn.Cell]]]:
    sparse, spelt_out = (nn.SoftmaxCrossEntropyWithLogits(each, "mean") for each in (True, False))
    # On the CPU, MindSpore's Momentum ignores `use_nesterov`.
    yield "momentum", convolutional(), sparse, partial(nn.Momentum, learning_rate=0.02, momentum=0.9)
    yield "adam", dense(), spelt_out, partial(nn.Adam, learning_rate=0.003, use_nesterov=True)
    yield (
        "sgd",
        convolutional(),
        nn.MSELoss(),
        partial(nn.SGD, learning_rate=0.02, momentum=0.8, dampening=0.2, weight_decay=0.01),
    )
    yield "adamw", dense(), nn.L1Loss(), partial(nn.AdamWeightDecay, learning_rate=0.003, weight_decay=0.1)


def main(folder: Path) -> None:
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_device("CPU")
    ms.set_seed(0)
    random = np.random.default_rng(0)
    for name, network, loss, optimizer in courses():
        rows = random.standard_normal((BATCH, 3, 16, 16), np.float32)
        labels: Any = random.integers(CLASSES, size=BATCH, dtype=np.int32)
        if not getattr(loss, "sparse", False):
            labels = np.eye(CLASSES, dtype=np.float32)[labels]
        step = nn.TrainOneStepCell(nn.WithLossCell(network, loss), optimizer(network.trainable_params()))
        step.set_train()
        ms.export(step, Tensor(rows), Tensor(labels), file_name=str(folder / name), file_format="MINDIR")
        for _ in range(STEPS):
            step(Tensor(rows), Tensor(labels))
        network.set_train(False)
        np.savez(folder / name, rows=rows, labels=labels, steps=STEPS, scores=network(Tensor(rows)).asnumpy())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
