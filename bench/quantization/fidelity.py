"""How close pretrained models stay to their float outputs, beside ONNX Runtime's quantizer."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx.version_converter
import onnxruntime
from onnxruntime import quantization

from bench.convert import convert
from bench.engines import Array
from bench.quantization import samples
from bench.race import relative_error

MODES = ("weight", "dynamic", "full")
CALIBRATED, MEASURED = 32, 32
PER_CHANNEL_OPSET = 13
MODELS = {
    "ResNet-18": "pretrained/resnet18_a1_in1k.onnx",
    "DistilBERT": "sentiment/distilbert_sst2.onnx",
    "MiniLM": "pretrained/all-MiniLM-L6-v2/onnx/model.onnx",
}


@dataclass(frozen=True)
class Fidelity:
    """Relative L2 distances, over samples that neither quantizer has seen."""

    ours: float
    theirs: float
    """ONNX Runtime's quantizer, with a scale for each channel or without, whichever is closer."""
    between: float
    """Of our file in ONNX Runtime with its optimisations off, from the same file in Sporeling."""


def rows_of(inputs: Sequence[Array]) -> Iterator[list[Array]]:
    return ([each[i : i + 1] for each in inputs] for i in range(len(inputs[0])))


def open_in_onnx_runtime(model: Path, optimises: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    if not optimises:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model, options)


def by_onnx_runtime(model: Path, inputs: Sequence[Array], optimises: bool = True) -> list[Array]:
    session = open_in_onnx_runtime(model, optimises)
    names = [port.name for port in session.get_inputs()]
    return [np.concatenate([session.run(None, dict(zip(names, row, strict=True)))[0] for row in rows_of(inputs)])]


def by_sporeling(model: Path, inputs: Sequence[Array]) -> list[Array]:
    from bench.engines.sporeling import Session  # Importing it loads the library.

    session, outputs = Session(model, next(rows_of(inputs)), 0), []
    for row in rows_of(inputs):
        session.set_inputs(row)
        session.run()
        outputs.append(session.outputs()[0])
    return [np.concatenate(outputs)]


class Feed(quantization.CalibrationDataReader):
    def __init__(self, names: Sequence[str], inputs: Sequence[Array]) -> None:
        self._rows = (dict(zip(names, row, strict=True)) for row in rows_of(inputs))

    def get_next(self) -> dict[str, Array] | None:
        return next(self._rows, None)


class Subject:
    def __init__(self, name: str, models: Path, folder: Path) -> None:
        self._model, self._folder = models / MODELS[name], folder
        self._names = [port.name for port in open_in_onnx_runtime(self._model).get_inputs()]
        count = CALIBRATED + MEASURED
        inputs = [samples.images(count)] if name == "ResNet-18" else samples.bert_inputs(count)
        self._calibration = [each[:CALIBRATED] for each in inputs[: len(self._names)]]
        self._measured = [each[CALIBRATED:] for each in inputs[: len(self._names)]]
        self._expected = by_onnx_runtime(self._model, self._measured)

    def _error_of_theirs(self, mode: str, per_channel: bool) -> float:
        """It has no mode for 8-bit weights alone, so its dynamic one stands in."""
        path, source = self._folder / "theirs.onnx", onnx.load(self._model)
        if source.opset_import[0].version < PER_CHANNEL_OPSET:
            source = onnx.version_converter.convert_version(source, PER_CHANNEL_OPSET)
        logging.disable(logging.WARNING)
        if mode == "full":
            feed, unsigned = Feed(self._names, self._calibration), quantization.QuantType.QUInt8
            quantization.quantize_static(source, path, feed, per_channel=per_channel, activation_type=unsigned)
        else:
            quantization.quantize_dynamic(source, path, per_channel=per_channel)
        logging.disable(logging.NOTSET)
        return relative_error(by_onnx_runtime(path, self._measured), self._expected)

    def measure(self, mode: str) -> Fidelity:
        path, flags = self._folder / "ours.onnx", ["--quantize", mode]
        for name, array in zip(self._names, self._calibration, strict=True) if mode == "full" else ():
            np.save(self._folder / f"{name}.npy", array)
            flags += ["--calibration", f"{name}={self._folder / name}.npy"]
        convert(self._model, path, *flags)
        ours = by_sporeling(path, self._measured)
        return Fidelity(
            relative_error(ours, self._expected),
            min(self._error_of_theirs(mode, per_channel) for per_channel in (False, True)),
            relative_error(by_onnx_runtime(path, self._measured, optimises=False), ours),
        )
