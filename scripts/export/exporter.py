"""Gives a PyTorch network seeded weights that behave like trained ones, and exports it as its users would."""

import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

FITTING_BATCH = 16


@dataclass(frozen=True)
class Images:
    """Random images with detail at every scale. White noise would look the same to any network that pools."""

    height: int
    width: int
    name: str = "input"

    def sample(self, batch: int) -> torch.Tensor:
        size = (self.height, self.width)
        octaves = [
            nn.functional.interpolate(torch.randn(batch, 3, side, side), size, mode="bilinear")
            for side in (1, 4, 16, 64, 256)
        ]
        return nn.functional.group_norm(sum(octaves), 1)


@dataclass(frozen=True)
class Tokens:
    length: int
    vocabulary: int = 30522
    name: str = "input_ids"

    def sample(self, batch: int) -> torch.Tensor:
        return torch.randint(self.vocabulary, (batch, self.length))


@dataclass(frozen=True)
class Recipe:
    build: Callable[[], nn.Module]
    inputs: Images | Tokens
    pretrained: bool = False


class OneOutput(nn.Module):
    """Keeps one entry of the dictionary that a network returns."""

    def __init__(self, network: nn.Module, key: str) -> None:
        super().__init__()
        self.network = network
        self.key = key

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.network(x)[self.key]


def randomise(network: nn.Module) -> None:
    """Leaves no parameter at 0 or 1, where an engine could ignore it and still be right."""
    for name, parameter in network.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(std=0.1)
        elif parameter.dim() == 1:
            parameter.uniform_(0.5, 1.0)
        else:
            parameter.normal_(std=parameter[0].numel() ** -0.5)


def normalise_output(layer: nn.Module, inputs: tuple[torch.Tensor, ...], output: torch.Tensor) -> torch.Tensor:
    """Scales a layer to unit variance and, where there are enough samples, centres each channel."""
    rows = (output.movedim(1, -1) if isinstance(layer, nn.Conv2d) else output).flatten(end_dim=-2)
    if layer.bias is not None and len(rows) > FITTING_BATCH:
        layer.bias -= rows.mean(0)
        rows = rows - rows.mean(0)
    scale = rows.std()
    for parameter in layer.parameters():
        parameter /= scale
    return layer.forward(*inputs)


def fit_statistics(network: nn.Module, batch: torch.Tensor) -> None:
    """Fits batch norms, and the scale of each convolution and linear layer, to keep activations of order 1."""
    hooks = []
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            layer.train()
        elif isinstance(layer, nn.Conv2d | nn.Linear):
            hooks.append(layer.register_forward_hook(normalise_output))
    network(batch)
    for hook in hooks:
        hook.remove()
    network.eval()


def check_output_is_telling(name: str, network: nn.Module, pair: torch.Tensor) -> None:
    """A comparison of outputs proves little if they vanish, explode or ignore the input."""
    first, second = network(pair)
    size = float(first.square().mean().sqrt())
    change = float((first - second).norm() / first.norm())
    if not (0.1 < size < 10 and change > 0.1):
        sys.exit(f"{name} is a poor test: its output has RMS {size:.2g} and moves by {change:.0%} with the input")


@torch.no_grad()
def build(name: str, recipe: Recipe) -> nn.Module:
    """The network, with the same weights every time."""
    torch.manual_seed(0)
    network = recipe.build().eval()
    if not recipe.pretrained:
        randomise(network)
        fit_statistics(network, recipe.inputs.sample(FITTING_BATCH))
        check_output_is_telling(name, network, recipe.inputs.sample(2))
    return network


@torch.no_grad()
def export(name: str, recipe: Recipe, folder: Path, batch: int) -> None:
    """Writes NAME.onnx, and an input for it as NAME.npy."""
    network = build(name, recipe)
    example = recipe.inputs.sample(batch)
    np.save(folder / f"{name}.npy", example.numpy())
    with warnings.catch_warnings(action="ignore"):  # The tracer warns about every branch on a shape.
        torch.onnx.export(
            network,
            (example,),
            folder / f"{name}.onnx",
            input_names=[recipe.inputs.name],
            output_names=["output"],
            opset_version=17,
            dynamo=False,
        )


def main(recipes: Mapping[str, Recipe]) -> None:
    """Exports every recipe into the folder, and at the batch size, that the command line gives."""
    for name, recipe in recipes.items():
        print(f"Exporting {name}", flush=True)
        export(name, recipe, Path(sys.argv[1]), int(sys.argv[2]))
