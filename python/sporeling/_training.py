"""Fine-tuning a model on arrays."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sporeling import _core
from sporeling._arrays import Array, as_array
from sporeling._choices import index_of
from sporeling._errors import InputError
from sporeling._files import AnyPath, require_model_path, require_place
from sporeling._ports import examples_for, ports_of

Loss = Literal["cross-entropy", "binary-cross-entropy", "squared-error"]
Optimizer = Literal["sgd", "adam", "adamw"]
Schedule = Literal["constant", "step", "cosine"]


def train(
    source: AnyPath,
    output: AnyPath,
    inputs: Any,
    labels: Any,
    *,
    loss: Loss = "cross-entropy",
    optimizer: Optimizer = "sgd",
    lr: float = 0.001,
    batch: int = 32,
    epochs: int = 1,
    shuffle: bool = True,
    momentum: float = 0,
    weight_decay: float | None = None,
    clip: float = 0,
    accumulate: int = 1,
    schedule: Schedule = "constant",
    period: int | None = None,
    gamma: float = 0.1,
    train: Sequence[str] = (),
    freeze: Sequence[str] = (),
    classes: int = 0,
    dropout: bool = True,
    seed: int = 0,
    threads: int = 0,
    checkpoint: AnyPath | None = None,
    on_epoch: Callable[[int, float], object] | None = None,
) -> list[float]:
    """Fine-tunes a model by its first output, and writes it as .ms or ONNX. Gives each epoch's mean loss.

    The settings are those of `sporeling train`.

    Args:
        inputs: An array with a row for each example, or a tuple or a dict with one for each input.
        labels: Class numbers, or targets in the output's shape.
        train: Patterns, such as "fc.*", for the names of the weights to train. `freeze` leaves some out.
        classes: Replaces the last layer by one with so many outputs.
        checkpoint: Is saved after each epoch. If it exists, training goes on from it.
        on_epoch: Gets each epoch's number, from 1, and its loss.
    """
    path = require_model_path(output)
    if checkpoint is not None:
        require_place(Path(checkpoint))
    if min(batch, epochs, accumulate) < 1:
        raise InputError("batch, epochs and accumulate must be at least 1")
    trainer = _core.Trainer()
    trainer.load(source)
    arrays = examples_for(ports_of(trainer.inputs()), inputs)
    targets = as_array(labels)
    rows = _count_rows([*arrays, targets])
    period_steps = (period or (1 if schedule == "step" else epochs)) * math.ceil(rows / batch)
    options = _core.TrainOptions(
        loss=index_of("loss", loss, Loss),
        optimizer=index_of("optimizer", optimizer, Optimizer),
        lr=lr,
        momentum=momentum,
        weight_decay=(0.01 if optimizer == "adamw" else 0) if weight_decay is None else weight_decay,
        clip=clip,
        accumulate=accumulate,
        schedule=index_of("schedule", schedule, Schedule),
        period=math.ceil(period_steps / accumulate),
        gamma=gamma,
        trained=train,
        frozen=freeze,
        classes=classes,
        dropout=dropout,
        seed=seed,
        threads=threads,
    )
    trainer.build(options, [(min(batch, rows), *array.shape[1:]) for array in arrays])

    course = [rows, batch, int(shuffle), seed]
    losses = []
    for epoch in range(_epochs_done(trainer, checkpoint, course, epochs), epochs):
        order = np.random.default_rng([seed, epoch]).permutation(rows) if shuffle else np.arange(rows)
        parts = (order[first : first + batch] for first in range(0, rows, batch))
        total = sum(len(part) * trainer.step([array[part] for array in arrays], targets[part]) for part in parts)
        losses.append(total / rows)
        if checkpoint is not None:
            trainer.save_checkpoint(checkpoint, [*course, epoch + 1])
        if on_epoch is not None:
            on_epoch(epoch + 1, losses[-1])
    trainer.flush()
    trainer.export(path)
    return losses


def _count_rows(arrays: Sequence[Array]) -> int:
    counts = [len(array) if array.ndim else 0 for array in arrays]
    if min(counts) == 0 or len(set(counts)) > 1:
        raise InputError(f"the inputs and the labels must have a row for each example, but have {counts}")
    return counts[0]


def _epochs_done(trainer: _core.Trainer, checkpoint: AnyPath | None, course: list[int], epochs: int) -> int:
    if checkpoint is None or not Path(checkpoint).exists():
        return 0
    position = trainer.load_checkpoint(checkpoint)
    if position[:-1] != course or position[-1] > epochs:
        raise InputError(f"{str(checkpoint)!r} is of a run with other rows, batch, order or seed, or with more epochs")
    return position[-1]
