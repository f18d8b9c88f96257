import enum
from collections.abc import Mapping, Sequence

from sporeling import _core
from sporeling._arrays import Array
from sporeling._errors import InputError
from sporeling._files import AnyPath
from sporeling.mindspore_lite._context import Context
from sporeling.mindspore_lite._tensor import Tensor, TensorMeta


class ModelType(enum.Enum):
    """Either serves for any file, whose content tells its format."""

    MINDIR = 0
    MINDIR_LITE = 4


class ModelGroupFlag(enum.Enum):
    SHARE_WEIGHT = 1
    SHARE_WORKSPACE = 2
    SHARE_WEIGHT_WORKSPACE = 3


def _predict_into(given: Sequence[Tensor] | None, results: list[Tensor]) -> list[Tensor]:
    """Writes the results into the caller's tensors, if there are any."""
    if not given:
        return results
    if len(given) != len(results):
        raise InputError(f"the model has {len(results)} outputs, but got {len(given)}")
    for tensor, result in zip(given, results, strict=True):
        tensor.dtype, tensor.shape = result.dtype, result.shape
        tensor.get_data_to_numpy()[...] = result.get_data_to_numpy()
    return list(given)


def _arrays_of(inputs: Sequence[Tensor | Array]) -> list[Array]:
    return [each._array() if isinstance(each, Tensor) else each for each in inputs]


class Model:
    def __init__(self) -> None:
        self.model_path_ = ""
        self._model = _core.Model()
        self._inputs: list[Tensor] = []
        self._outputs: list[tuple[str, str, list[int], int]] = []

    def __str__(self) -> str:
        return f"model_path: {self.model_path_}."

    def build_from_file(
        self,
        model_path: AnyPath,
        model_type: ModelType,
        context: Context | None = None,
        config_path: AnyPath = "",
        config_dict: Mapping[str, Mapping[str, str]] | None = None,
        dec_key: bytes | None = None,
        dec_mode: str = "AES-GCM",
        dec_num_parallel: int = 0,
    ) -> None:
        settings = (context or Context())._native()
        self._model.build(model_path, settings, config_dict or {}, config_path or None, dec_key or b"", dec_mode)
        self.model_path_ = str(model_path)
        self._inputs = [Tensor._of(port) for port in self._model.inputs()]
        self._outputs = self._model.outputs()

    def get_inputs(self) -> list[Tensor]:
        return list(self._inputs)

    def get_outputs(self) -> tuple[TensorMeta, ...]:
        return tuple(Tensor._of(port)._meta() for port in self._model.outputs())

    def get_model_info(self, key: str) -> str:
        """Upstream's converter writes these for Ascend alone, so every key is empty."""
        return ""

    def resize(self, inputs: Sequence[Tensor], dims: Sequence[Sequence[int]]) -> None:
        if list(inputs) != self._inputs:
            raise InputError("resize takes all of the model's own inputs, in order")
        self._model.resize(dims)
        for tensor, shape in zip(self._inputs, dims, strict=True):
            tensor.shape, tensor._data = list(shape), None

    def predict(self, inputs: Sequence[Tensor | Array], outputs: Sequence[Tensor] | None = None) -> list[Tensor]:
        arrays = self._model.predict(_arrays_of(inputs))
        return _predict_into(outputs, list(map(Tensor._of, self._outputs, arrays)))

    def update_weights(self, weights: Sequence[Sequence[Tensor]]) -> None:
        self._model.update_weights({tensor.name: tensor._array() for some in weights for tensor in some})


class ModelParallelRunner:
    def __init__(self) -> None:
        self.model_path_ = ""
        self._runner: _core.Runner | None = None

    def __str__(self) -> str:
        return f"model_path: {self.model_path_}."

    def build_from_file(self, model_path: AnyPath, context: Context | None = None) -> None:
        context = context or Context()
        parallel = context.parallel
        self._runner = _core.Runner(
            model_path, context._native(), parallel.workers_num, parallel.config_info, parallel.config_path or None
        )
        self.model_path_ = str(model_path)

    def get_inputs(self) -> list[Tensor]:
        """New ones at each call, so that each thread can have its own."""
        return [Tensor._of(port) for port in self._built().inputs()]

    def predict(self, inputs: Sequence[Tensor | Array], outputs: Sequence[Tensor] | None = None) -> list[Tensor]:
        arrays = self._built().run(_arrays_of(inputs))
        return _predict_into(outputs, list(map(Tensor._of, self._built().outputs(), arrays)))

    def _built(self) -> _core.Runner:
        if self._runner is None:
            raise RuntimeError("the runner has not been built")
        return self._runner


class ModelGroup:
    def __init__(self, flags: ModelGroupFlag = ModelGroupFlag.SHARE_WORKSPACE) -> None:
        self._group = _core.Group(flags.value)

    def add_model(self, models: Sequence[Model] | Sequence[AnyPath]) -> None:
        paths = [each for each in models if not isinstance(each, Model)]
        members = [each._model for each in models if isinstance(each, Model)]
        if paths and members:
            raise TypeError("give models or paths, not both")
        if paths:
            self._group.add_paths(paths)
        else:
            self._group.add_models(members)

    def cal_max_size_of_workspace(self, model_type: ModelType, context: Context) -> None:
        self._group.take_workspace(context._native())
