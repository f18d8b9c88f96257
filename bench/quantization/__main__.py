"""Prints the sizes of quantized files, their errors beside ONNX Runtime's, and the speed of a quantized GPT-2."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.convert import convert
from bench.engines import OURS
from bench.markdown import layout
from bench.quantization import decoder, fidelity

Rows = Iterator[list[str]]


def sizes(models: Path, folder: Path) -> Rows:
    kinds = [(mode, suffix) for suffix in (".onnx", ".ms") for mode in fidelity.MODES]
    yield ["Share of the float file", *(f"{mode}, {suffix}" for mode, suffix in kinds)]
    for model in sorted((models / "suite").glob("*.onnx")):
        row = [model.stem]
        for mode, suffix in kinds:
            product = folder / f"quantized{suffix}"
            convert(model, product, "--quantize", mode, "--calibration", model.with_suffix(".npy"))
            row.append(f"{product.stat().st_size / model.stat().st_size:.3f}")
        yield row


def errors(models: Path, folder: Path) -> Rows:
    yield ["Relative L2 error", "Sporeling", "ONNX Runtime's quantizer", "Our file in ONNX Runtime, from ours"]
    for name in fidelity.MODELS:
        subject = fidelity.Subject(name, models, folder)
        for mode in fidelity.MODES:
            found = subject.measure(mode)
            yield [f"{name}, {mode}", *(f"{each:.1e}" for each in (found.ours, found.theirs, found.between))]


def decoding(models: Path, folder: Path) -> Rows:
    model = models / "hub-transformers/gpt2_traced.onnx"
    inputs = model.with_suffix(".npz")
    yield ["GPT-2", "Tokens a second, 1 thread", "2 threads", "Perplexity", "MiB"]
    for bits in (32, 8, 4):
        field = {"Sporeling": (OURS, model)} if bits == 32 else decoder.entrants(model, bits, folder)
        rates = [decoder.tokens_a_second(field, inputs, threads) for threads in (1, 2)]
        for title, entrant in field.items():
            figures = [f"{decoder.perplexity(entrant, inputs):.2f}", f"{entrant[1].stat().st_size / 2**20:.0f}"]
            yield [f"{bits} bits, {title}", *(f"{each[title]:.1f}" for each in rates), *figures]


if __name__ == "__main__":
    for table in (sizes, errors, decoding):
        if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                print(layout(list(table(Path(os.environ["SPORELING_MODELS"]), Path(scratch)))), end="\n\n", flush=True)
