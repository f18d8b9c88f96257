"""Puts a model into the format of an engine that cannot read ONNX, with the converter of that engine's makers."""

import hashlib
import importlib.metadata
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import onnx

from bench.versus import program

ROOT = Path(__file__).resolve().parents[1]
TIME_LIMIT_SECONDS = 1200
CACHE = Path(os.environ.get("SPORELING_CACHE") or Path.home() / ".cache/sporeling")
LITE_COMMAND = [str(CACHE / "lite/bin/python"), "-I", str(ROOT / "bench/lite_process.py")]


def pnnx(model: Path) -> list[str]:
    """The program itself, since its Python wrapper imports PyTorch."""
    return [str(importlib.metadata.distribution("pnnx").locate_file("pnnx/pnnx")), "model.onnx", "fp16=0"]


def mnnconvert(model: Path) -> list[str]:
    """The call that the `mnnconvert` command wraps, without the usage report that the wrapper sends."""
    call = "import sys, _tools; _tools.mnnconvert(sys.argv)"
    return [sys.executable, "-c", call, "-f", "ONNX", "--modelFile", "model.onnx", "--MNNModel", "model.mnn"]


def litert_torch(model: Path) -> list[str]:
    return [str(ROOT / "scripts/convert_litert.sh"), model.parent.name, model.stem, "model.tflite"]


def converter_lite(model: Path) -> list[str]:
    return [*LITE_COMMAND, "convert", "model.onnx", "model"]


def link(model: Path, target: Path) -> None:
    target.symlink_to(model.resolve())


def copy_without_plain_dilations(model: Path, target: Path) -> None:
    """MindSpore Lite's converter refuses a pool that has the attribute, even at its default."""
    content = onnx.load(model)
    for node in content.graph.node:
        for attribute in list(node.attribute):
            if node.op_type == "MaxPool" and attribute.name == "dilations" and set(attribute.ints) == {1}:
                node.attribute.remove(attribute)
    onnx.save(content, target)


@dataclass(frozen=True)
class Converter:
    command: Callable[[Path], list[str]]
    """It runs in a folder where the model is model.onnx."""
    product: str
    requirements: str
    """The list that pins its version."""
    provide: Callable[[Path, Path], None] = link
    """Makes that model.onnx."""


CONVERTERS = {
    "ncnn": Converter(pnnx, "model.ncnn.param", "peers.txt"),
    "mnn": Converter(mnnconvert, "model.mnn", "peers.txt"),
    "litert": Converter(litert_torch, "model.tflite", "litert.txt"),
    "lite": Converter(converter_lite, "model.ms", "lite.txt", copy_without_plain_dilations),
}


def file_for(engine: str, model: Path) -> Path:
    """The file that the engine opens. A converted one is kept beside the model, until that or the converter changes."""
    converter = CONVERTERS.get(engine)
    if converter is None or model.suffix != ".onnx":
        return model
    folder = model.parent / engine / model.stem
    product, stamp = folder / converter.product, folder / "converted.sha256"
    digest = hashlib.sha256()
    for source in (model, ROOT / "requirements" / converter.requirements, Path(__file__)):
        digest.update(source.read_bytes())
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return product

    print(f"Converting into {folder}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    converter.provide(model, folder / "model.onnx")
    with (folder / "converter.log").open("w") as log:
        result = subprocess.run(
            converter.command(model), cwd=folder, stdout=log, stderr=log, timeout=TIME_LIMIT_SECONDS
        )
    for by_product in folder.glob("model.pnnx*"):  # Three more copies of the weights.
        by_product.unlink()
    if result.returncode != 0 or not product.exists():
        raise RuntimeError("its converter fails on this model")
    stamp.write_text(digest.hexdigest())
    return product


@cache
def quantized(model: Path) -> Path:
    """In full, to QDQ ONNX, on the inputs beside it. Each run of the benchmark makes it anew."""
    product = model.parent / "int8" / model.name
    product.parent.mkdir(exist_ok=True)
    convert(model, product, "--quantize", "full", "--calibration", model.with_suffix(".npy"))
    return product


def convert(model: Path, product: Path, *flags: object) -> None:
    command = [program("sporeling"), "convert", model, product, "--no-compare", *flags]
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
