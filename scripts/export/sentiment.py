"""DistilBERT fine-tuned on SST-2, for sentences of any length."""

import sys
from pathlib import Path

import torch
import transformers

from scripts.export.hub_transformers import Wrapper

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

if __name__ == "__main__":
    network = transformers.AutoModelForSequenceClassification.from_pretrained(NAME)
    names = ["input_ids", "attention_mask"]
    torch.onnx.export(
        Wrapper(network, lambda run, inputs: (run(*inputs).logits,)).eval(),
        (torch.arange(1000, 1016)[None], (torch.arange(16) < 12).long()[None]),
        Path(sys.argv[1]) / "distilbert_sst2.onnx",
        input_names=names,
        output_names=["logits"],
        dynamic_axes={name: {1: "length"} for name in names},
        opset_version=17,
        dynamo=False,
    )
