import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy.typing

def version() -> str: ...
def default_threads() -> int: ...
def read_config(arg: str | os.PathLike[str], /) -> dict[str, dict[str, str]]: ...
def set_limit(name: str, value: int) -> None:
    """
    Changes one of the process's bounds on what a file may ask for. SECURITY.md lists them.
    """

def get_limit(name: str) -> int: ...

class Context:
    def __init__(
        self, threads: int = 0, is_reduced: bool = False, affinity: int = 0, cpus: Sequence[int] = []
    ) -> None: ...

class Runner:
    def __init__(
        self,
        source: bytes | str | os.PathLike[str],
        context: Context,
        workers: int,
        config: Mapping[str, Mapping[str, str]],
        config_path: str | os.PathLike[str] | None = None,
    ) -> None: ...
    def inputs(self) -> list[tuple[str, str, list[int], int]]: ...
    def outputs(self) -> list[tuple[str, str, list[int], int]]: ...
    def run(self, arg: Sequence[numpy.typing.ArrayLike], /) -> list[numpy.typing.NDArray[Any]]: ...

class Model:
    def __init__(self) -> None: ...
    def build(
        self,
        file: str | os.PathLike[str],
        context: Context,
        config: Mapping[str, Mapping[str, str]] = {},
        config_path: str | os.PathLike[str] | None = None,
        key: bytes = ...,
        key_mode: str = "AES-GCM",
        signature: str = "",
    ) -> None: ...
    def inputs(self) -> list[tuple[str, str, list[int], int]]: ...
    def outputs(self) -> list[tuple[str, str, list[int], int]]: ...
    def resize(self, arg: Sequence[Sequence[int]], /) -> None: ...
    def predict(self, arg: Sequence[numpy.typing.ArrayLike], /) -> list[numpy.typing.NDArray[Any]]: ...
    def update_weights(self, arg: Mapping[str, numpy.typing.ArrayLike], /) -> None: ...

class Group:
    def __init__(self, arg: int, /) -> None: ...
    def add_models(self, arg: Sequence[Model], /) -> None: ...
    def add_paths(self, arg: Sequence[str | os.PathLike[str]], /) -> None: ...
    def take_workspace(self, arg: Context, /) -> None: ...

class Conversion:
    def __init__(
        self,
        is_onnx: bool,
        fp16: bool,
        outputs: Sequence[str],
        shapes: Mapping[str, Sequence[int]],
        input_format: int,
        output_format: int,
    ) -> None: ...

class Quantization:
    def __init__(
        self,
        mode: int,
        bits: int,
        is_signed: bool,
        ranges: int,
        max_error: float | None,
        keep: Sequence[str],
        input_type: numpy.typing.DTypeLike,
        output_type: numpy.typing.DTypeLike,
    ) -> None: ...

class Report:
    @property
    def outputs(self) -> list[tuple[str, float]]: ...
    @property
    def nodes(self) -> list[tuple[str, int]]: ...
    @property
    def byte_ports(self) -> list[tuple[str, float, int]]: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def were_held_out(self) -> bool: ...

def convert(arg0: Model, arg1: Conversion, /) -> tuple[bytes, list[str]]: ...
def quantize(
    arg0: Model, arg1: Conversion, arg2: Quantization, arg3: Sequence[Sequence[numpy.typing.ArrayLike]], /
) -> tuple[bytes, Report]: ...

class TrainOptions:
    def __init__(
        self,
        loss: int,
        optimizer: int,
        lr: float,
        momentum: float,
        weight_decay: float,
        clip: float,
        accumulate: int,
        schedule: int,
        period: int,
        gamma: float,
        trained: Sequence[str],
        frozen: Sequence[str],
        classes: int,
        dropout: bool,
        seed: int,
        threads: int,
    ) -> None: ...

class Trainer:
    def __init__(self) -> None: ...
    def load(self, arg: str | os.PathLike[str], /) -> None: ...
    def inputs(self) -> list[tuple[str, str, list[int], int]]: ...
    def build(self, arg0: TrainOptions, arg1: Sequence[Sequence[int]], /) -> None: ...
    def step(self, arg0: Sequence[numpy.typing.ArrayLike], arg1: numpy.typing.ArrayLike, /) -> float: ...
    def flush(self) -> None: ...
    def save_checkpoint(self, arg0: str | os.PathLike[str], arg1: Sequence[int], /) -> None: ...
    def load_checkpoint(self, arg: str | os.PathLike[str], /) -> list[int]: ...
    def export(self, arg: str | os.PathLike[str], /) -> None: ...
