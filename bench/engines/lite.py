"""MindSpore Lite, in a process of its own Python. Each run's time includes one exchange on a socket."""

import io
import multiprocessing
import subprocess
from pathlib import Path

import numpy as np

from bench.convert import LITE_COMMAND
from bench.engines import Array


def version() -> str:
    program = "import mindspore_lite; print(mindspore_lite.__version__)"
    return subprocess.check_output([LITE_COMMAND[0], "-I", "-c", program], text=True).strip()


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen([*LITE_COMMAND, "serve", model, str(threads)], stdin=theirs.fileno())
        arrays = io.BytesIO()
        np.savez(arrays, *inputs)
        self._pipe.send_bytes(arrays.getvalue())

    def _ask(self, message: bytes) -> bytes:
        try:
            self._pipe.send_bytes(message)
            return self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise RuntimeError("it cannot run what its converter made") from None

    def run(self) -> None:
        self._ask(b"")

    def outputs(self) -> list[Array]:
        return list(np.load(io.BytesIO(self._ask(b"outputs"))).values())
