"""LiteRT's interpreter with its default CPU delegate, XNNPACK, which computes a float32 model in float32."""

from pathlib import Path

import ai_edge_litert
from ai_edge_litert.interpreter import Interpreter

from bench.engines import Array


def version() -> str:
    return str(ai_edge_litert.__version__)


class Session:
    def __init__(self, model: Path, inputs: list[Array], threads: int) -> None:
        self._interpreter = Interpreter(str(model), num_threads=threads)
        self._interpreter.allocate_tensors()
        for port, value in zip(self._interpreter.get_input_details(), inputs, strict=True):
            self._interpreter.set_tensor(port["index"], value.astype(port["dtype"]))  # Token ids become int32.

    def run(self) -> None:
        self._interpreter.invoke()

    def outputs(self) -> list[Array]:
        return [self._interpreter.get_tensor(port["index"]) for port in self._interpreter.get_output_details()]
