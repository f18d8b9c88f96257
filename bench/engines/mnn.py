"""MNN's CPU back end at high precision, which rules out fp16 and bf16. It has no 64-bit integers.

This is its module API: a session would overwrite its own input while it runs.
"""

from pathlib import Path

import MNN
import numpy as np

from bench.engines import Array

CPU_BACKEND = 0
HIGH_PRECISION = 1


def version() -> str:
    return str(MNN.version())


def variable(value: Array) -> MNN.expr.Var:
    ours, theirs = (np.int32, MNN.expr.int) if value.dtype.kind == "i" else (np.float32, MNN.expr.float)
    return MNN.expr.const(value.astype(ours), value.shape, MNN.expr.NCHW, theirs)


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        settings = {"backend": CPU_BACKEND, "precision": HIGH_PRECISION, "numThread": threads}
        self._runtime = MNN.nn.create_runtime_manager((settings,))
        self._module = MNN.nn.load_module_from_file(
            str(model), [], [], runtime_manager=self._runtime, shape_mutable=False, rearrange=True
        )
        self._inputs = [variable(value) for value in inputs]
        self._outputs: list[MNN.expr.Var] = []

    def run(self) -> None:
        self._outputs = self._module.forward(self._inputs)

    def outputs(self) -> list[Array]:
        return [MNN.expr.convert(output, MNN.expr.NCHW).read().copy() for output in self._outputs]
