"""OpenVINO's CPU plug-in with the latency hint, held to f32: on some CPUs it would choose bf16."""

from pathlib import Path

import openvino

from bench.engines import Array

CORE = openvino.Core()
CORE.get_versions("CPU")  # Loads the plug-in now: it is part of the library, not of opening a model.


def version() -> str:
    return str(openvino.__version__).partition("-")[0]


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": threads}
        self._request = CORE.compile_model(model, "CPU", settings).create_infer_request()
        for tensor, value in zip(self._request.input_tensors, inputs, strict=True):
            tensor.data[...] = value

    def run(self) -> None:
        self._request.infer(share_outputs=True)

    def outputs(self) -> list[Array]:
        return [tensor.data.copy() for tensor in self._request.output_tensors]
