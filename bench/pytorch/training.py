"""Usage: NAME FOLDER export, or NAME FOLDER THREADS [channels-last].

The first writes NAME.onnx, x.npy and y.npy. The second trains as `sporeling train` does, and prints what that does.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from bench.courses import COURSES
from scripts.export.training import export_for_training, lenet


def small_cnn() -> nn.Module:
    def block(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]

    return nn.Sequential(*block(3, 16), *block(16, 32), *block(32, 64), nn.Flatten(), nn.Linear(1024, 10))


def mobilenet_v2() -> nn.Module:
    import torchvision  # Only a run that needs a library should pay for it in memory.

    return torchvision.models.mobilenet_v2(num_classes=10, dropout=0)


class MiniLm(nn.Module):
    def __init__(self) -> None:
        import transformers

        super().__init__()
        sizes = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
        config = transformers.BertConfig(**sizes, hidden_dropout_prob=0, attention_probs_dropout_prob=0, num_labels=10)
        self.network = transformers.BertForSequenceClassification(config)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.network(tokens).logits


NETWORKS = {"lenet": lenet, "mobilenet_v2": mobilenet_v2, "minilm": MiniLm, "small_cnn": small_cnn}


def main(name: str, folder: Path, action: str, layout: str = "") -> None:
    course = COURSES[name]
    torch.manual_seed(0)
    network = NETWORKS[name]().train()
    if action == "export":
        shape = (course.batch * course.steps, *course.row)
        rows = torch.randint(1000, 30522, shape) if len(course.row) == 1 else torch.randn(shape)
        np.save(folder / "x.npy", rows.numpy())
        np.save(folder / "y.npy", torch.randint(10, shape[:1]).numpy())
        export_for_training(network, rows[: course.batch], folder / f"{name}.onnx", has_fixed_batch=True)
        return

    torch.set_num_threads(int(action))
    rows, labels = (torch.from_numpy(np.load(folder / file)) for file in ("x.npy", "y.npy"))
    if layout:
        network, rows = network.to(memory_format=torch.channels_last), rows.to(memory_format=torch.channels_last)
    optimizer = {"sgd": torch.optim.SGD, "adamw": torch.optim.AdamW}[course.optimizer](
        network.parameters(), course.rate
    )
    print("Ready", flush=True)
    for epoch in range(course.epochs):
        total = 0.0
        for x, y in zip(rows.split(course.batch), labels.split(course.batch), strict=True):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(network(x), y)
            loss.backward()
            optimizer.step()
            total += loss.item()
        print(f"Epoch {epoch + 1}/{course.epochs}: loss {total / course.steps}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:])
