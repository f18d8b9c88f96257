"""ncnn, with fp16 and bf16 off. Its tensors have no batch axis and no 64-bit integers."""

from pathlib import Path

import ncnn
import numpy as np

from bench.engines import Array


def version() -> str:
    return str(ncnn.__version__)


def check(status: int, action: str) -> None:
    if status != 0:
        raise RuntimeError(f"cannot {action} (status {status})")


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        self._net = ncnn.Net()
        options = self._net.opt
        options.num_threads = threads
        options.use_fp16_packed = options.use_fp16_storage = options.use_fp16_arithmetic = False
        options.use_bf16_packed = options.use_bf16_storage = False
        check(self._net.load_param(str(model)), "load the converted graph")
        check(self._net.load_model(str(model.with_suffix(".bin"))), "load the converted weights")
        arrays = [value[0].astype(np.int32 if value.dtype.kind == "i" else np.float32) for value in inputs]
        self._inputs = [ncnn.Mat(array).clone() for array in arrays]
        self._input_names, self._output_names = self._net.input_names(), sorted(self._net.output_names())
        self._outputs: list[ncnn.Mat] = []

    def run(self) -> None:
        with self._net.create_extractor() as extractor:
            for name, value in zip(self._input_names, self._inputs, strict=True):
                extractor.input(name, value)
            self._outputs = []
            for name in self._output_names:
                status, output = extractor.extract(name)
                check(status, "run")
                self._outputs.append(output)

    def outputs(self) -> list[Array]:
        return [np.array(output)[np.newaxis] for output in self._outputs]
