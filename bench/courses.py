"""What both sides of the training race do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Course:
    row: tuple[int, ...]
    batch: int
    steps: int
    """Of an epoch."""
    epochs: int
    optimizer: str = "sgd"
    rate: float = 0.002


COURSES = {
    "lenet": Course((1, 32, 32), 32, 100, 8),
    "mobilenet_v2": Course((3, 224, 224), 16, 1, 6),
    "minilm": Course((128,), 8, 2, 6, "adamw", 2e-5),
    "small_cnn": Course((3, 32, 32), 32, 125, 3),
}
