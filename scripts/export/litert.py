"""Usage: litert.py MODULE NAME FILE. Converts one recipe's network for LiteRT, with the weights of its ONNX export."""

import importlib
import sys

import litert_torch

from scripts.export.exporter import build

if __name__ == "__main__":
    module, name, file = sys.argv[1:]
    recipe = importlib.import_module(f"scripts.export.{module}").RECIPES[name]
    litert_torch.convert(build(name, recipe), (recipe.inputs.sample(1),)).export(file)
