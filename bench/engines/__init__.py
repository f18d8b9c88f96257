"""One module an engine. Importing it loads the engine's library, and it defines `version()` and `Session`."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, cast

from numpy.typing import NDArray

Array = NDArray[Any]

OURS = "sporeling"
OURS_IN_FLOAT = "sporeling_fp32"
OURS_ON_CPU = "sporeling_cpu"
ORACLE = "onnxruntime"
TITLES = {
    OURS: "Sporeling",
    OURS_IN_FLOAT: "Sporeling in fp32",
    OURS_ON_CPU: "Sporeling on the CPU",
    ORACLE: "ONNX Runtime",
    "openvino": "OpenVINO",
    "ncnn": "ncnn",
    "mnn": "MNN",
    "litert": "LiteRT",
    "lite": "MindSpore Lite",
    "opencv": "OpenCV on OpenCL",
}


class Session(Protocol):
    """A model that is ready to run on the inputs that it was opened with."""

    def run(self) -> None:
        """The call that is timed. It copies no input and no output, where the engine's API allows that."""

    def outputs(self) -> list[Array]:
        """The last run's outputs, in the model's order."""


class Resizable(Session, Protocol):
    def set_inputs(self, values: list[Array]) -> None:
        """Of any shapes that the model takes."""


Opener = Callable[[Path, list[Array], int], Session]
"""Takes the model's file in the engine's format, its inputs in order, and the number of threads."""
SetupsOpener = Callable[[Path, list[Array], int], list[list[Session]]]


class Engine(Protocol):
    version: Callable[[], str]
    Session: Opener
    """In fp32."""
    ReducedSession: Opener
    """The same at the precision that the engine picks when it may. Only those in the `reduced` figure have it."""
    GpuSession: Opener
    """The same on an OpenCL device. Only ours has it."""
    serving_setups: SetupsOpener
    """Each way to serve with so many threads in all, as its callers. Only those in the `serving` figure have it."""


def load(name: str) -> Engine:
    return cast(Engine, importlib.import_module(f"{__name__}.{name}"))
