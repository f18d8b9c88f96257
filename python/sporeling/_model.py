"""Loading and running a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from sporeling import _core
from sporeling._arrays import Array
from sporeling._choices import index_of
from sporeling._files import AnyPath, KeptFile
from sporeling._ports import in_order, ports_of

Precision = Literal["fp32", "bf16", "fp16"]
Device = Literal["cpu", "gpu"]

MOST_WORKERS = 1024
# Callers are Python's threads, so none need be turned away.
NO_QUEUE_LIMIT = str(2**31)


@dataclass(frozen=True)
class Recipe:
    """All that it takes to load a model again, in another process or on another machine."""

    content: bytes
    beside: str
    """Where the file lay, if there was one. Its external data are looked for in that folder."""
    threads: int
    precision: Precision
    signature: str
    device: Device = "cpu"


def context_for(recipe: Recipe, threads: int) -> _core.Context:
    is_gpu = bool(index_of("device", recipe.device, Device))
    is_reduced = bool(index_of("precision", recipe.precision, Precision))
    if recipe.precision == ("bf16" if is_gpu else "fp16"):
        raise ValueError(f"precision {recipe.precision!r} needs device={'cpu' if is_gpu else 'gpu'!r}")
    context = _core.Context(threads, is_reduced=is_reduced)
    if is_gpu:
        context.prefer_gpu(0, is_reduced=is_reduced, keeps_cpu=False)
    return context


class Model:
    """What `load` gives. Threads may call it at the same time, and it pickles."""

    def __init__(self, recipe: Recipe, path: Path | None = None) -> None:
        cores = _core.default_threads()
        context = context_for(recipe, recipe.threads or cores)
        config = {"runner": {"queue_size": NO_QUEUE_LIMIT, "signature": recipe.signature}}
        if path is None:
            config["model_file"] = {"mindir_path": recipe.beside}
        self._runner = _core.Runner(path or recipe.content, context, min(cores, MOST_WORKERS), config)
        self._file = None if path is None else KeptFile(path)
        self._recipe = recipe
        self.inputs = ports_of(self._runner.inputs())
        self.outputs = ports_of(self._runner.outputs())

    def __call__(self, /, *arrays: Any, **named: Any) -> Any:
        """Takes the inputs by position or by name. Gives a new array, or a tuple for several outputs."""
        outputs = self._runner.run(in_order(self.inputs, arrays, named))
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def run(self, inputs: Mapping[str, Any]) -> dict[str, Array]:
        """The same, from names to names."""
        outputs = self._runner.run(in_order(self.inputs, (), inputs))
        return {port.name: array for port, array in zip(self.outputs, outputs, strict=True)}

    def __reduce__(self) -> tuple[type[Self], tuple[Recipe]]:
        return type(self), (recipe_of(self),)

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(repr(port.name) for port in ports) for ports in (self.inputs, self.outputs))
        return f"<sporeling.Model ({inputs}) -> ({outputs})>"


def recipe_of(model: Model) -> Recipe:
    file = model._file
    return model._recipe if file is None else replace(model._recipe, content=file.read(), beside=str(file.path))


def load(
    source: AnyPath | bytes,
    *,
    threads: int = 0,
    precision: Precision = "fp32",
    signature: str = "",
    device: Device = "cpu",
) -> Model:
    """Loads an ONNX, TFLite, .ms or .mindir model from a path, or from a file's content.

    Args:
        threads: For each call. 0 is one for each core.
        precision: "bf16" lets products round their operands, on a CPU that gains by it. "fp16" has a GPU store halves.
        signature: One of a TFLite model's, in place of its first subgraph.
        device: "gpu" is the first OpenCL device, a real GPU if there is one. With none, loading fails.
    """
    if isinstance(source, bytes):
        return Model(Recipe(source, "", threads, precision, signature, device))
    return Model(Recipe(b"", "", threads, precision, signature, device), Path(source))
