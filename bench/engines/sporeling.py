"""Sporeling through its C API, from the build that SPORELING_BUILD_DIR names."""

import ctypes
import os
import subprocess
from pathlib import Path

from bench import c_api
from bench.engines import Array

BUILD = Path(os.environ.get("SPORELING_BUILD_DIR", "build/release")).resolve()
LIBRARY = c_api.load(BUILD / "lib/libsporeling.so")


def version() -> str:
    return subprocess.check_output([BUILD / "bin/sporeling", "--version"], text=True).split()[-1]


class Session(c_api.Model):
    reduced = False
    device = c_api.CPU_DEVICE

    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        super().__init__(LIBRARY, model, threads, self.reduced, self.device)
        self.set_inputs(inputs)


class ReducedSession(Session):
    reduced = True


class GpuSession(Session):
    device = c_api.GPU_DEVICE


class Caller:
    def __init__(self, shim: ctypes.CDLL, runner: int, inputs: list[Array], outputs: list[Array]) -> None:
        """`outputs` has arrays like the model's."""
        self._shim = shim
        self._inputs = [value.copy() for value in inputs]
        self._outputs = outputs
        addresses = (ctypes.c_void_p * len(inputs))(*(value.ctypes.data for value in self._inputs))
        self._handle = ctypes.c_void_p(shim.add_caller(ctypes.c_void_p(runner), addresses))

    def run(self) -> None:
        if not self._shim.predict(self._handle):
            raise RuntimeError(LIBRARY.SporelingLastError().decode(errors="replace"))

    def outputs(self) -> list[Array]:
        for index, output in enumerate(self._outputs):
            self._shim.copy_output(self._handle, ctypes.c_size_t(index), ctypes.c_void_p(output.ctypes.data))
        return self._outputs


def serving_setups(model: Path, inputs: list[Array], threads: int) -> list[list[Caller]]:
    """A ModelParallelRunner with one-thread workers, and a caller for each."""
    shim = ctypes.CDLL(str(BUILD / "lib/libbench_runner.so"))
    shim.open_runner.restype = shim.add_caller.restype = ctypes.c_void_p
    shim.predict.restype = ctypes.c_bool
    alone = Session(model, inputs, 1)
    alone.run()
    runner = shim.open_runner(bytes(model), threads)
    if not runner:
        raise RuntimeError(LIBRARY.SporelingLastError().decode(errors="replace"))
    return [[Caller(shim, runner, inputs, [0 * output for output in alone.outputs()]) for _ in range(threads)]]
