"""Writing a model in another format, perhaps quantized."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import DTypeLike

from sporeling import _core
from sporeling._arrays import Array
from sporeling._choices import index_of
from sporeling._errors import InputError
from sporeling._files import AnyPath, replace_file, require_model_path
from sporeling._ports import Port, examples_for, ports_of

Layout = Literal["nchw", "nhwc"]
Mode = Literal["weight", "dynamic", "full"]
Ranges = Literal["min-max", "kl", "outliers"]
Shapes = Mapping[str, Sequence[int]]

SAME_LAYOUT = -1


@dataclass(frozen=True)
class QuantizeReport:
    errors: dict[str, float]
    """Each output's relative L2 distance from the float model's. Empty without calibration samples."""
    held_out: bool
    """Whether the samples that measured those had no part in calibration."""
    kept: list[str]
    """The nodes that `max_error` has kept in float."""
    scales: dict[str, tuple[float, int]]
    """The scale and the zero point of each input or output that has become bytes."""


def convert(
    source: AnyPath,
    output: AnyPath,
    *,
    fp16: bool = False,
    shapes: Shapes | None = None,
    outputs: Sequence[str] = (),
    input_layout: Layout | None = None,
    output_layout: Layout | None = None,
    signature: str = "",
) -> None:
    """Writes a model as .ms or ONNX, by the extension of `output`.

    Args:
        fp16: Stores the weights as float16.
        shapes: Fixes these inputs' extents.
        outputs: The tensors to cut the model at.
        input_layout: The order of axes for the inputs that have four. `output_layout` is the same for the outputs.
        signature: As in `load`.
    """
    path = require_model_path(output)
    layouts = [
        SAME_LAYOUT if each is None else index_of("a layout", each, Layout) for each in (input_layout, output_layout)
    ]
    conversion = _core.Conversion(path.suffix == ".onnx", fp16, outputs, dict(shapes or {}), *layouts)
    content, notes = _core.convert(_built(source, signature), conversion)
    replace_file(path, content)
    _warn(notes)


def quantize(
    source: AnyPath,
    output: AnyPath,
    mode: Mode = "weight",
    *,
    bits: int = 8,
    calibration: Any = None,
    ranges: Ranges = "min-max",
    max_error: float | None = None,
    keep: Sequence[str] = (),
    input_type: DTypeLike = "float32",
    output_type: DTypeLike = "float32",
    shapes: Shapes | None = None,
    signature: str = "",
) -> QuantizeReport:
    """As `convert`, with the weights alone quantized, the data of products too, or all.

    Args:
        bits: For each weight, from 1 to 16.
        calibration: Samples along the first axis: an array, or a tuple or a dict with one for each input. "full" and
            `max_error` need them.
        ranges: How the range of a value is chosen.
        max_error: Keeps the most harmful nodes in float until no output's relative error is above this.
        keep: Nodes to keep in float.
        input_type: In "full", int8 or uint8 may replace the float inputs. `output_type` is the same for the outputs.
    """
    path = require_model_path(output)
    if not 1 <= bits <= 16:
        raise InputError(f"bits is {bits}, and must be from 1 to 16")
    is_signed = bits >= 8 or mode != "weight"  # Narrow weights that stand alone gain by a zero point.
    settings = _core.Quantization(
        index_of("mode", mode, Mode),
        bits,
        is_signed,
        index_of("ranges", ranges, Ranges),
        max_error,
        keep,
        input_type,
        output_type,
    )
    conversion = _core.Conversion(path.suffix == ".onnx", False, [], dict(shapes or {}), SAME_LAYOUT, SAME_LAYOUT)
    model = _built(source, signature)
    samples = [] if calibration is None else _batches(ports_of(model.inputs()), calibration, shapes or {})
    content, report = _core.quantize(model, conversion, settings, samples)
    replace_file(path, content)
    _warn(report.notes)
    return QuantizeReport(
        errors=dict(report.outputs),
        held_out=report.were_held_out,
        kept=[name for name, node_bits in report.nodes if node_bits == 0],
        scales={name: (scale, zero_point) for name, scale, zero_point in report.byte_ports},
    )


def _built(source: AnyPath, signature: str) -> _core.Model:
    model = _core.Model()
    model.build(source, _core.Context(), signature=signature)
    return model


def _warn(notes: Sequence[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def _batches(ports: Sequence[Port], calibration: Any, shapes: Shapes) -> list[list[Array]]:
    """Groups the samples into the model's batch. A scalar, such as a sample rate, serves every batch."""
    columns: list[list[Array] | Array] = []
    for port, array in zip(ports, examples_for(ports, calibration), strict=True):
        shape = shapes.get(port.name, port.shape)
        size = (shape[0] if shape else None) or 1
        if array.ndim == 0:
            columns.append(array)
        elif shape is not None and array.ndim == len(shape) + 1:
            columns.append([array[index, ...] for index in range(len(array))])
        else:
            columns.append([array[first : first + size] for first in range(0, len(array) - size + 1, size)])
    counts = {port.name: len(column) for port, column in zip(ports, columns, strict=True) if isinstance(column, list)}
    count = max(counts.values(), default=1)
    if count == 0 or min(counts.values(), default=1) != count:
        raise InputError(f"the samples must fill as many batches of each input, and at least one, but fill {counts}")
    return [[column[index] if isinstance(column, list) else column for column in columns] for index in range(count)]
