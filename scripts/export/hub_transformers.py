"""Pretrained transformers from Hugging Face, by each of PyTorch's exporters. NAME.npz holds a model's inputs."""

import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import transformers
from torch import nn

from scripts.export.exporter import Images

Tensors = tuple[torch.Tensor, ...]


@dataclass(frozen=True)
class Input:
    name: str
    example: torch.Tensor
    open_axes: dict[int, str]


class Wrapper(nn.Module):
    """Takes and gives plain tensors."""

    def __init__(self, network: nn.Module, call: Callable[[nn.Module, Tensors], Tensors]) -> None:
        super().__init__()
        self.network = network
        self.call = call

    def forward(self, *inputs: torch.Tensor) -> Tensors:
        return self.call(self.network, inputs)


Subject = tuple[Wrapper, list[Input]]


def tokens(name: str, length: int, axis_name: str = "length") -> Input:
    return Input(name, torch.randint(1000, 30000, (1, length)), {1: axis_name})


def distilbert() -> Subject:
    network = transformers.AutoModel.from_pretrained("distilbert/distilbert-base-uncased")
    mask = Input("attention_mask", (torch.arange(128) < 120).long()[None], {1: "length"})
    return Wrapper(network, lambda run, inputs: (run(*inputs).last_hidden_state,)), [tokens("input_ids", 128), mask]


def gpt2() -> Subject:
    """Takes and gives the keys and the values of each layer, after the tokens and the logits."""

    def call(run: nn.Module, inputs: Tensors) -> Tensors:
        cache = transformers.DynamicCache()
        for layer, (keys, values) in enumerate(zip(inputs[1::2], inputs[2::2], strict=True)):
            cache.update(keys, values, layer)
        mask = torch.ones(1, inputs[1].shape[2] + inputs[0].shape[1], dtype=torch.long)
        logits = run(inputs[0], past_key_values=cache, attention_mask=mask, use_cache=True).logits
        return logits, *(each for layer in cache.layers for each in (layer.keys, layer.values))

    network = transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2").eval()
    layers = network(tokens("", 16).example, use_cache=True).past_key_values.layers
    past = [each.contiguous() for layer in layers for each in (layer.keys, layer.values)]
    cache = [Input(f"past_{k}", each, {2: "past"}) for k, each in enumerate(past)]
    return Wrapper(network, call), [tokens("input_ids", 3), *cache]


def whisper_tiny() -> Subject:
    def call(run: nn.Module, inputs: Tensors) -> Tensors:
        return (
            run(
                inputs[0],
                decoder_input_ids=inputs[1],
                decoder_attention_mask=torch.ones_like(inputs[1]),
                use_cache=False,
            ).logits,
        )

    network = transformers.WhisperForConditionalGeneration.from_pretrained("openai/whisper-tiny")
    return Wrapper(network, call), [Input("features", torch.randn(1, 80, 3000) / 2, {}), tokens("input_ids", 8)]


def detr() -> Subject:
    def call(run: nn.Module, inputs: Tensors) -> Tensors:
        found = run(*inputs)
        return found.logits, found.pred_boxes

    network = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    return Wrapper(network, call), [Input("pixel_values", Images(480, 640).sample(1), {})]


@torch.no_grad()
def export(make: Callable[[], Subject], folder: Path) -> None:
    torch.manual_seed(0)
    network, inputs = make()
    examples = tuple(each.example for each in inputs)
    exporters = {
        "traced": {
            "dynamo": False,
            "opset_version": 17,
            "dynamic_axes": {each.name: each.open_axes for each in inputs},
        },
        "dynamo": {"dynamo": True, "dynamic_shapes": (tuple(each.open_axes for each in inputs),), "verbose": False},
    }
    for exporter, options in exporters.items():
        path = folder / f"{make.__name__}_{exporter}.onnx"
        print(f"Exporting {path.stem}", flush=True)
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(network.eval(), examples, path, input_names=[each.name for each in inputs], **options)
        np.savez(path.with_suffix(".npz"), *(example.numpy() for example in examples))


if __name__ == "__main__":
    for subject in (distilbert, gpt2, whisper_tiny, detr):
        export(subject, Path(sys.argv[1]))
