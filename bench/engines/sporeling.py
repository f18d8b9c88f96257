"""Sporeling through its C API, from the build that SPORELING_BUILD_DIR names."""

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

    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        super().__init__(LIBRARY, model, threads, self.reduced)
        self.set_inputs(inputs)


class ReducedSession(Session):
    reduced = True
