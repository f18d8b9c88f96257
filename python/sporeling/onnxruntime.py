"""ONNX Runtime's `InferenceSession`, for a script that says `import sporeling.onnxruntime as ort`."""

import enum
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sporeling
from sporeling._arrays import Array
from sporeling._files import AnyPath

_CPU = "CPUExecutionProvider"
_TYPE_NAMES = {"float32": "float", "float64": "double", "object": "string"}


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


@dataclass(slots=True)
class SessionOptions:
    """Only `intra_op_num_threads` has an effect. Settings that would need one, such as profiling, are absent."""

    intra_op_num_threads: int = 0
    inter_op_num_threads: int = 0
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    log_severity_level: int = -1

    def add_session_config_entry(self, key: str, value: str) -> None:
        """These tune ONNX Runtime's own threads and memory, and change nothing."""


@dataclass(frozen=True)
class NodeArg:
    name: str
    type: str
    shape: list[int | None]
    """An open extent is None, whether or not the file names it."""


class InferenceSession:
    def __init__(
        self,
        path_or_bytes: AnyPath | bytes,
        sess_options: SessionOptions | None = None,
        providers: Sequence[str | tuple[str, Mapping[str, Any]]] | None = None,
        provider_options: Sequence[Mapping[str, Any]] | None = None,
    ) -> None:
        for provider in providers or ():
            name = provider if isinstance(provider, str) else provider[0]
            if name != _CPU:
                warnings.warn(f"{name} is not available, so the model runs on the CPU", stacklevel=2)
        self._options = sess_options or SessionOptions()
        self._model = sporeling.load(path_or_bytes, threads=self._options.intra_op_num_threads)

    def run(
        self, output_names: Sequence[str] | None, input_feed: Mapping[str, Any], run_options: None = None
    ) -> list[Array]:
        """No names stand for every output."""
        known = [port.name for port in self._model.outputs]
        for name in output_names or ():
            if name not in known:
                raise sporeling.InputError(f"the model's outputs are {known}, but {name!r} was asked for")
        outputs = self._model.run(input_feed)
        return [outputs[name] for name in output_names or known]

    def get_inputs(self) -> list[NodeArg]:
        return list(map(_described, self._model.inputs))

    def get_outputs(self) -> list[NodeArg]:
        return list(map(_described, self._model.outputs))

    def get_providers(self) -> list[str]:
        return [_CPU]

    def get_session_options(self) -> SessionOptions:
        return self._options


def _described(port: sporeling.Port) -> NodeArg:
    return NodeArg(port.name, f"tensor({_TYPE_NAMES.get(port.dtype.name, port.dtype.name)})", list(port.shape or ()))


def get_available_providers() -> list[str]:
    return [_CPU]


def get_device() -> str:
    return "CPU"


def set_default_logger_severity(severity: int) -> None:
    """Nothing logs."""
