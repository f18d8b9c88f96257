"""MindSpore Lite's Python API, for a script that says `import sporeling.mindspore_lite as mslite`."""

from sporeling.mindspore_lite._context import Context
from sporeling.mindspore_lite._converter import Converter, FmkType
from sporeling.mindspore_lite._models import Model, ModelGroup, ModelGroupFlag, ModelParallelRunner, ModelType
from sporeling.mindspore_lite._tensor import DataType, Format, Tensor, TensorMeta

__all__ = [
    "Context",
    "Converter",
    "DataType",
    "FmkType",
    "Format",
    "Model",
    "ModelGroup",
    "ModelGroupFlag",
    "ModelParallelRunner",
    "ModelType",
    "Tensor",
    "TensorMeta",
]
