"""Networks as they are before training, with their data and what PyTorch's loop makes of them.

For each course it writes NAME.onnx, and NAME.npz with the rows, the flags, each step's loss and the final outputs.
"""

import copy
import shlex
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn, optim
from torch.optim import lr_scheduler

BATCH, ROWS, EPOCHS = 16, 16 * 19 + 9, 5
STEPS_PER_EPOCH = -(-ROWS // BATCH)
CLASSES, VOCABULARY, LENGTH = 4, 20, 12
CONSTANT_RATE = partial(lr_scheduler.ConstantLR, factor=1)


def lenet() -> nn.Module:
    return nn.Sequential(
        *(
            nn.Conv2d(1, 6, 5),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(6, 16, 5),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Flatten(),
        ),
        *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )


class Residual(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            nn.Conv2d(3, 16, 3, 2, 1, bias=False), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        )
        self.block = nn.Sequential(
            nn.Conv2d(16, 16, 3, 1, 1, groups=16, bias=False), nn.BatchNorm2d(16), nn.SiLU(), nn.Conv2d(16, 16, 1)
        )
        self.fc = nn.Linear(16, CLASSES)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.stem(x)
        return self.fc(nn.functional.adaptive_avg_pool2d(x + self.block(x), 1).view(x.size(0), -1))


class Recurrent(nn.Module):
    def __init__(self, layer: type[nn.RNNBase]) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, 8)
        self.layer = layer(8, 16, 2, batch_first=True, bidirectional=True)
        self.fc = nn.Linear(32, CLASSES)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.fc(self.layer(self.embedding(tokens))[0].mean(1))


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, 32)
        self.positions = nn.Parameter(torch.randn(LENGTH, 32) / 10)
        self.layers = nn.Sequential(
            *(nn.TransformerEncoderLayer(32, 4, 64, 0.0, "gelu", batch_first=True) for _ in range(2))
        )
        self.fc = nn.Linear(32, CLASSES)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.fc(self.layers(self.embedding(tokens) + self.positions)[:, 0])


def images(labels: torch.Tensor) -> torch.Tensor:
    return torch.randn(CLASSES, 3, 16, 16)[labels] + torch.randn(len(labels), 3, 16, 16)


def sentences(labels: torch.Tensor) -> torch.Tensor:
    return torch.multinomial(torch.rand(CLASSES, VOCABULARY)[labels] ** 3, LENGTH, replacement=True)


@dataclass(frozen=True)
class Course:
    network: Callable[[], nn.Module]
    rows: Callable[[torch.Tensor], torch.Tensor]
    flags: str
    optimizer: Callable[..., optim.Optimizer]
    loss: Callable[..., torch.Tensor] = nn.functional.cross_entropy
    schedule: Callable[..., Any] = CONSTANT_RATE
    clip: float = float("inf")
    accumulate: int = 1
    has_fixed_batch: bool = False


def courses() -> Iterator[tuple[str, Course]]:
    plain = "--loss cross-entropy --optimizer sgd --lr 0.05", partial(optim.SGD, lr=0.05)
    networks: list[tuple[str, Callable[[], nn.Module], Callable[..., torch.Tensor]]] = [
        ("cnn", Residual, images),
        ("lstm", partial(Recurrent, nn.LSTM), sentences),
        ("transformer", Transformer, sentences),
    ]
    for name, network, rows in networks:
        yield name, Course(network, rows, *plain)
        yield f"{name}_of_one", Course(network, rows, *plain, has_fixed_batch=True)
    yield (
        "momentum",
        Course(
            Residual,
            images,
            "--lr 0.02 --momentum 0.9 --weight-decay 0.01 --schedule step --period 2 --gamma 0.5 --clip 0.3",
            partial(optim.SGD, lr=0.02, momentum=0.9, weight_decay=0.01),
            schedule=partial(lr_scheduler.StepLR, step_size=2 * STEPS_PER_EPOCH, gamma=0.5),
            clip=0.3,
        ),
    )
    yield (
        "adam",
        Course(
            partial(Recurrent, nn.GRU),
            sentences,
            "--optimizer adam --lr 0.003 --weight-decay 0.001 --loss binary-cross-entropy",
            partial(optim.Adam, lr=0.003, weight_decay=0.001),
            nn.functional.binary_cross_entropy_with_logits,
        ),
    )
    yield (
        "adamw",
        Course(
            Transformer,
            sentences,
            "--optimizer adamw --lr 0.003 --loss squared-error --schedule cosine --accumulate 2",
            partial(optim.AdamW, lr=0.003),
            nn.functional.mse_loss,
            partial(lr_scheduler.CosineAnnealingLR, T_max=EPOCHS * STEPS_PER_EPOCH // 2),
            accumulate=2,
        ),
    )


def export_for_training(network: nn.Module, example: torch.Tensor, path: Path, has_fixed_batch: bool = False) -> None:
    """Folding would merge batch norms into their convolutions, and equal weights into one."""
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            copy.deepcopy(network).eval(),
            (example,),
            path,
            input_names=["x"],
            output_names=["y"],
            dynamic_axes=None if has_fixed_batch else {"x": {0: "batch"}, "y": {0: "batch"}},
            do_constant_folding=False,
            keep_initializers_as_inputs=True,
            opset_version=17,
            dynamo=False,
        )


def follow(course: Course, path: Path) -> None:
    torch.manual_seed(0)
    network = course.network()
    classes = torch.randint(CLASSES, (ROWS,))
    rows = course.rows(classes)
    labels = classes if course.loss is nn.functional.cross_entropy else torch.eye(CLASSES)[classes]
    export_for_training(network, rows[:1], path.with_suffix(".onnx"), course.has_fixed_batch)
    optimizer = course.optimizer(network.parameters())
    schedule = course.schedule(optimizer)
    losses = []
    for x, y in EPOCHS * list(zip(rows.split(BATCH), labels.split(BATCH), strict=True)):
        loss = course.loss(network(x), y)
        losses.append(loss.item())
        (loss / course.accumulate).backward()
        if len(losses) % course.accumulate == 0:
            nn.utils.clip_grad_norm_(network.parameters(), course.clip)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    flags = shlex.split(f"{course.flags} --batch {BATCH} --epochs {EPOCHS} --no-shuffle")
    outputs = network.eval()(rows[:8]).detach()
    np.savez(path, rows=rows.numpy(), labels=labels.numpy(), flags=flags, losses=losses, outputs=outputs.numpy())


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, course in courses():
        follow(course, folder / name)
    export_for_training(lenet(), torch.zeros(1, 1, 32, 32), folder / "lenet.onnx")
