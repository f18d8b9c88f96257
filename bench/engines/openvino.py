"""OpenVINO's CPU plug-in with the latency hint. `Session` holds it to f32: on some CPUs it would choose bf16."""

import os
from pathlib import Path

import openvino

from bench.engines import Array

CORE = openvino.Core()
CORE.get_versions("CPU")  # Loads the plug-in now: it is part of the library, not of opening a model.


def version() -> str:
    return str(openvino.__version__).partition("-")[0]


def require_no_avx512(compiled: openvino.CompiledModel) -> None:
    """OpenVINO can be built to ignore the cap. Only the products' kernel names can be trusted to tell."""
    for node in compiled.get_runtime_model().get_ops():
        kind, kernel = (node.get_rt_info()[key].astype(str) for key in ("layerType", "primitiveType"))
        if kind in ("Convolution", "FullyConnected", "MatMul") and "avx512" in kernel:
            raise RuntimeError(f"it ignores ONEDNN_MAX_CPU_ISA, and chose {kernel}")


class Request:
    def __init__(self, compiled: openvino.CompiledModel, inputs: list[Array]) -> None:
        self._request = compiled.create_infer_request()
        for tensor, value in zip(self._request.input_tensors, inputs, strict=True):
            tensor.data[...] = value

    def run(self) -> None:
        self._request.infer(share_outputs=True)

    def outputs(self) -> list[Array]:
        return [tensor.data.copy() for tensor in self._request.output_tensors]


class Session(Request):
    reduced = False

    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
        if not self.reduced:
            settings["INFERENCE_PRECISION_HINT"] = "f32"
        compiled = CORE.compile_model(model, "CPU", settings)
        if os.environ.get("ONEDNN_MAX_CPU_ISA") == "AVX2":
            require_no_avx512(compiled)
        super().__init__(compiled, inputs)


class ReducedSession(Session):
    reduced = True


def serving_setups(model: Path, inputs: list[Array], threads: int) -> list[list[Request]]:
    """The throughput hint and a stream for each thread, with as many requests as they advise, or the latency hint."""
    setups: list[list[Request]] = [[Session(model, inputs, threads)]]
    for choice in ({"PERFORMANCE_HINT": "THROUGHPUT"}, {"NUM_STREAMS": str(threads)}):
        compiled = CORE.compile_model(
            model, "CPU", {**choice, "INFERENCE_NUM_THREADS": threads, "INFERENCE_PRECISION_HINT": "f32"}
        )
        setups.append(
            [Request(compiled, inputs) for _ in range(compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS"))]
        )
    return setups
