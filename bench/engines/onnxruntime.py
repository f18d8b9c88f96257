"""ONNX Runtime's CPU provider, with all its graph optimisations."""

import copy
from pathlib import Path

import onnxruntime

from bench.engines import Array


def version() -> str:
    return str(onnxruntime.__version__)


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self.set_inputs(inputs)
        self._rebinds = False
        self._has_run = False

    def set_inputs(self, inputs: list[Array]) -> None:
        self._binding = self._session.io_binding()
        self._inputs = inputs  # The binding borrows their memory.
        for port, value in zip(self._session.get_inputs(), inputs, strict=True):
            self._binding.bind_cpu_input(port.name, value)
        self._bind_outputs()

    def _bind_outputs(self) -> None:
        for port in self._session.get_outputs():
            self._binding.bind_output(port.name)

    def run(self) -> None:
        if self._rebinds:
            self._bind_outputs()
        self._session.run_with_iobinding(self._binding)
        if not self._has_run:
            self._has_run = True
            # It refuses to use an output's buffer again if the file declares another shape for that.
            self._rebinds = any(
                isinstance(declared, int) and declared != actual
                for port, output in zip(self._session.get_outputs(), self._binding.get_outputs(), strict=True)
                for declared, actual in zip(port.shape, output.shape(), strict=False)
            )

    def outputs(self) -> list[Array]:
        return list(self._binding.copy_outputs_to_cpu())


def serving_setups(model: Path, inputs: list[Array], threads: int) -> list[list[Session]]:
    """One session of one thread that every caller runs, or one caller with all the threads."""
    shared = Session(model, inputs, 1)
    callers = [copy.copy(shared) for _ in range(threads)]
    for caller in callers:
        caller.set_inputs([value.copy() for value in inputs])
    return [callers] if threads == 1 else [callers, [Session(model, inputs, threads)]]
